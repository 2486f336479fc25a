"""One entry a row, in the column of its level, and perhaps its title beside it."""

from lbrm.io.hierarchies.building import from_depths
from lbrm.io.hierarchies.class_table import ClassTable, is_code, is_section
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.layouts import MismatchError


def read(document: Document) -> Found:
    table, options = document.table(), document.options
    if rows := _codes_with_titles(table):
        return from_depths(rows).using(*range(table.width))
    depths = _depths(table)
    steps = sorted(set(depths))
    document.require(depths[0] == steps[0], "its first row is not in the first column")
    entries = [table.columns[depth][row] for row, depth in enumerate(depths)]
    are_adjacent = steps == list(range(steps[0], steps[-1] + 1))
    document.require(are_adjacent or any(map(document.is_label, entries)))
    if options.name_column or all(map(table.holds_codes, steps[1:])):
        beside = table.name_column(steps, options.name_column)
        titles = zip(table.cells(beside), entries, strict=True)
        names, keys = [title or entry for title, entry in titles], entries
    else:
        beside = table.id_column(steps, options.code_column)
        names, keys = entries, table.cells(beside)
    return from_depths(zip(depths, names, keys, strict=True)).using(*steps, beside)


def _depths(table: ClassTable) -> list[int]:
    """For each row, the column of its entry, among columns that never fill the same row."""
    depths: dict[int, int] = {}
    for at, cells in enumerate(table.columns):
        rows = [row for row, cell in enumerate(cells) if cell]
        if len(rows) < len(table) and depths.keys().isdisjoint(rows):
            depths |= dict.fromkeys(rows, at)
    if len(set(depths.values())) < 2 or len(depths) < len(table):
        raise MismatchError
    return [depths[row] for row in range(len(table))]


def _codes_with_titles(table: ClassTable) -> list[tuple[int, str, str]]:
    """Each row's depth, title and code, if the titles step to the right with their codes."""
    rows = []
    for cells in zip(*table.columns, strict=True):
        at, *others = (at for at, cell in enumerate(cells) if cell)
        if others != [at + 1] or not (is_code(cells[at]) or is_section(cells[at])):
            return []
        rows.append((at, cells[at + 1], cells[at]))
    return rows if len({depth for depth, *_ in rows}) > 1 else []
