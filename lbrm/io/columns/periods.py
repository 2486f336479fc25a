"""Columns that say which month, wave or day their rows are of."""

import re

from lbrm.io.cells import as_text, fold
from lbrm.io.tables.table import Table

_PERIOD = re.compile(r"(.*[ _-])?(year|quarter|month|week|date|period|wave)", re.I)
#: Such a date is the file's, and changes with each export of the same rows.
_OF_THE_FILE = re.compile("export|extract|download|update|modif|run|load", re.I)


def names_a_period(header: str) -> bool:
    return bool(_PERIOD.fullmatch(header) and not _OF_THE_FILE.search(header))


def are_of_other_periods(one: Table, other: Table) -> bool:
    """Whether both have such a column, and no value of it in common."""
    names = list(filter(names_a_period, one.frame))
    pairs = ((x, y) for x, y in zip(names, other.match(names), strict=True) if y)
    both = [(_values(one, x), _values(other, y)) for x, y in pairs if y in other.frame]
    return any(first and second and first.isdisjoint(second) for first, second in both)


def _values(table: Table, column: str) -> set[str]:
    return set(map(fold, as_text(table.frame[column].drop_duplicates()))) - {""}
