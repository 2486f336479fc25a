"""A path a line, perhaps with its id: ``12 - Meat > Beef``, or ``id : Meat > Beef``."""

import re

from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.hierarchies import headers
from lbrm.io.hierarchies.building import from_names
from lbrm.io.hierarchies.class_table import ClassTable
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.labels.inputs import without_rank
from lbrm.io.labels.paths import find_separator, mend_spacing, split_path
from lbrm.io.layouts import MismatchError

#: Of the rows, at least this share has a path of its own.
_DISTINCT_PATHS = 0.8
#: Paths share their tops. Titles that happen to hold the mark have more than this many each.
_MOST_TOPS = 0.7
_FILE_ENDING = re.compile(r"\.[a-z]{3,4}$")


def read(document: Document) -> Found:
    table = document.table()
    separators = {at: mark for at in range(table.width) if (mark := _separator(table, at))}
    if not separators:
        raise MismatchError
    at = min(
        separators,
        key=lambda at: (
            not _has_a_path_a_row(table, at),
            separators[at] != SEPARATOR,
            table.holds_codes(at),
        ),
    )
    split = mend_spacing([split_path(cell, separators[at]) for cell in table.columns[at]])
    paths = [list(filter(None, map(without_rank, path))) for path in split]
    if separators[at] != SEPARATOR:
        document.require(table.width == 1 or _forks(paths) > 1)
        document.require(len(table.headed(headers.LEVEL)) < 2)
    name_at = _names_below(document, at, paths)
    if name_at is not None:
        paths = [[*path, name] for path, name in zip(paths, table.columns[name_at], strict=True)]
    elif not _has_a_path_a_row(table, at):
        raise MismatchError
    id_at = table.id_column([at], document.options.code_column)
    if id_at is None and name_at is None and table.width == 2 and table.is_unique(1 - at):
        id_at = 1 - at
    return from_names(document, paths, table.cells(id_at)).using(at, id_at, name_at)


def _has_a_path_a_row(table: ClassTable, at: int) -> bool:
    # A table of sequences gives many rows the same lineage.
    has_lineages = any(";" in cell and without_rank(cell) != cell for cell in table.values(at))
    return has_lineages or len(table.values(at)) > _DISTINCT_PATHS * len(table)


def _names_below(document: Document, at: int, paths: list[list[str]]) -> int | None:
    """The column of the classes' own names, if the paths are those of their parents."""
    table = document.table()
    if _has_a_path_a_row(table, at):
        return None
    name_at = table.name_column([at], document.options.name_column)
    names = table.cells(name_at)
    are_ends = any(path[-1:] == [name] for path, name in zip(paths, names, strict=True))
    return name_at if all(names) and not are_ends and table.width <= 3 else None


def _separator(table: ClassTable, at: int) -> str | None:
    """The mark that makes a column's cells paths, if any."""
    values = table.values(at)
    if not (separator := find_separator(values)):
        return None
    if not (
        _has_a_path_a_row(table, at)
        or separator == SEPARATOR
        or all(separator in v for v in values)
    ):
        return None
    if separator == SEPARATOR and 2 * sum(SEPARATOR in value for value in values) > len(values):
        return separator
    if any("://" in value for value in values) or all(map(_FILE_ENDING.search, values)):
        return None
    tops = {split_path(value, separator)[0] for value in values}
    return separator if len(tops) <= _MOST_TOPS * len(values) or table.width == 1 else None


def _forks(paths: list[list[str]]) -> int:
    """Ids such as /m/0dgw9r share their first part, and have no other structure."""
    return len({path[0] for path in paths if path} | {tuple(p[:2]) for p in paths if p[2:]})
