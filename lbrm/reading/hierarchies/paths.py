"""A path a line, perhaps with its id: ``12 - Meat > Beef``, or ``id : Meat > Beef``."""

from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.reading.hierarchies import headers
from lbrm.reading.hierarchies.building import without_titles
from lbrm.reading.hierarchies.evidence import Document, Found
from lbrm.reading.labels.evidence import without_rank
from lbrm.reading.labels.paths import find_separator, mend_spacing, split_path
from lbrm.reading.layouts import MismatchError


def read(document: Document) -> Found:
    sheet, options = document.sheet(), document.options
    separators = {}
    for at in range(sheet.width):
        values = sheet.values(at)
        # A table of sequences gives many rows the same lineage.
        has_lineages = any(";" in value and without_rank(value) != value for value in values)
        may_be_paths = has_lineages or len(values) > 0.8 * len(sheet)
        if may_be_paths and (separator := find_separator(values)):
            tops = {split_path(value, separator)[0] for value in values}
            # Addresses all start alike, and titles that happen to hold the mark never do.
            is_address = any("://" in value for value in values)
            if (not is_address and (len(tops) <= 0.7 * len(values) or sheet.width == 1)) or (
                separator == SEPARATOR and 2 * sum(SEPARATOR in v for v in values) > len(values)
            ):
                separators[at] = separator
    if not separators:
        raise MismatchError
    at = min(separators, key=lambda at: (separators[at] != SEPARATOR, sheet.holds_codes(at)))
    split = mend_spacing([split_path(cell, separators[at]) for cell in sheet.columns[at]])
    paths = [[name for name in map(without_rank, path) if name] for path in split]
    # Ids such as /m/0dgw9r share their first part, and have no other structure.
    forks = {path[0] for path in paths if path} | {tuple(path[:2]) for path in paths if path[2:]}
    document.require(sheet.width == 1 or separators[at] == SEPARATOR or len(forks) > 1)
    document.require(separators[at] == SEPARATOR or len(sheet.headed(headers.LEVEL)) < 2)
    id_at = sheet.id_column([at], options.code_column)
    if id_at is None and sheet.width == 2 and sheet.is_unique(1 - at):
        id_at = 1 - at
    entries = [entry for entry in zip(paths, sheet.cells(id_at), strict=True) if entry[0]]
    notes = list(sheet.notes)
    return Found(Hierarchy.from_named_paths(without_titles(entries, document, notes)), notes)
