"""What stands round the rows of a table or a hierarchy: titles, the header and footers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

Cells: TypeAlias = Sequence[str]

HEADER_WITHIN = 30  # rows
FOOTERS_WITHIN = 10
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d\s*")
_TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum|summe|gesamt|average|mean)\s*:?\s*", re.I)


def filled(cells: Cells) -> int:
    return sum(map(bool, map(str.strip, cells)))


def first_cell(cells: Cells) -> str:
    return next(filter(str.strip, cells), "")


def count_titles(
    rows: Sequence[Cells], as_header: Callable[[int], float], is_data: Callable[[int], bool]
) -> int:
    """How many rows stand above the header or, if there is none, above the data.

    The header is the row that scores most ``as_header``. If all score 0, it is the first that spans
    the table, or that the caller knows to be data.
    """
    best = max(range(min(len(rows), HEADER_WITHIN)), key=as_header)
    if as_header(best):
        return best
    counts = list(map(filled, rows))
    usual = Counter(counts).most_common(1)[0][0]
    wide = [at for at, number in enumerate(counts) if 2 * number > usual or is_data(at)]
    for at, following in pairwise(wide):
        # A row of words that is fuller than the one before makes that one a title.
        is_worded = not any(map(_NUMBER.fullmatch, rows[following]))
        is_title = (counts[following] > counts[at] and is_worded) or rows[at][0].startswith("# ")
        if is_data(at) or not is_title:
            return at
    return wide[0]


def is_total(cells: Cells) -> bool:
    return bool(_TOTAL.fullmatch(first_cell(cells)))


def count_footers(last_rows: Sequence[Cells], is_data: Callable[[Cells], bool]) -> int:
    """How many rows at the end are totals or remarks in one cell, and not known to be data."""
    for number, cells in enumerate(reversed(last_rows)):
        if not (is_total(cells) or filled(cells) == 1) or is_data(cells):
            return number
    return len(last_rows)
