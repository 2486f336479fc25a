"""From rows of cells as people lay them out, with titles, gaps and totals, to a table."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any, TypeAlias

import pandas as pd

from lbrm.base.errors import InputError, note, quote
from lbrm.reading.cells import fold
from lbrm.reading.tables.table import Table, check_shape, column_names

#: A row's number in its file, and its cells.
Row: TypeAlias = tuple[int, list[str]]

LOOK_AT = 200  # rows
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d\s*")
TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum|summe|gesamt|average|mean)\s*:?\s*", re.I)


def filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _header_position(rows: Sequence[Row], expected: Sequence[str] = ()) -> int:
    """The first row that names the expected columns, or else that spans the table."""
    wanted = set(map(fold, expected))
    counts = [filled(cells) for _, cells in rows]
    usual = Counter(counts).most_common(1)[0][0]
    wide = [at for at, number in enumerate(counts) if 2 * number > usual]
    for at in wide[:30]:
        if wanted and wanted <= set(map(fold, rows[at][1])):
            return at
    for at, following in pairwise(wide):
        cells = rows[following][1]
        # A row of words that is fuller than the one before makes that one a title.
        is_title = counts[following] > counts[at] and not any(map(_NUMBER.fullmatch, cells))
        if not (is_title or rows[at][1][0].startswith("# ")):
            return at
    return wide[0]


def from_rows(
    name: str,
    rows: Iterable[Row],
    word: str,
    expected: Sequence[str],
    every_row: bool,
    notes: list[str],
    typed: Callable[[int, "pd.Series[str]"], "pd.Series[Any]"] = lambda _, texts: texts,
    quick_body: Callable[[Row], pd.DataFrame | None] = lambda _: None,
) -> Table:
    """``typed`` gives the cells of the column at a position, where the file has more than text.

    ``quick_body`` gives the rows below a header, if they are regular and so need no repair.
    """
    rows = (row for row in rows if any(map(str.strip, row[1])) or (every_row and row[1]))
    start = list(islice(rows, LOOK_AT))
    top = [row for row in start if any(map(str.strip, row[1]))]
    if not top:
        raise InputError("the file is empty.")
    at = _header_position(top, expected)
    header = top[at][1]
    check_shape(0, len(header))
    if at:
        title = next(cell for cell in top[0][1] if cell.strip())
        notes.append(note("Skipped above the header", at, word, title))
    if (frame := quick_body(top[at])) is None:
        frame = _body(chain(start[start.index(top[at]) + 1 :], rows), top[at], word, notes)
    first = next(filter(str.strip, (frame[c].iloc[-1] for c in frame)), "")
    if not every_row and TOTAL.fullmatch(first) and (frame == first).to_numpy().sum() == 1:
        notes.append(note("A total under the table was skipped", 1, word, first))
        frame = frame.iloc[:-1]
    used = [c for c, cell in enumerate(header) if cell.strip() or frame[c].str.strip().any()]
    names = column_names([header[c] for c in used])
    roles = {} if header[used[0]].strip() else {names[0]: "id"}  # a saved index
    frame = pd.DataFrame({name: typed(c, frame[c]) for name, c in zip(names, used, strict=True)})
    return Table(name, frame, place_word=word, notes=tuple(notes), roles=roles)


def _body(rows: Iterator[Row], top: Row, word: str, notes: list[str]) -> pd.DataFrame:
    header = top[1]
    width, pieces = len(header), []
    repeats, short = [], []
    while batch := list(islice(rows, max(1, 1_000_000 // width))):
        for number, cells in batch:
            if len(cells) > width and filled(cells[width:]):
                raise InputError(
                    f"{word} {number} has {len(cells)} cells, but the header has {width}: "
                    f"{quote(cells[width])} is extra. Put quotes round values that hold the "
                    "separator, or name the extra column."
                )
            if len(cells) < width and filled(header[len(cells) :]):
                short.append(number)
            cells[width:] = []
            cells += [""] * (width - len(cells))
        repeats += [number for number, cells in batch if cells == header]
        kept = {number: cells for number, cells in batch if cells != header}
        pieces.append(pd.DataFrame(list(kept.values()), list(kept), range(width), dtype="str"))
    if not sum(map(len, pieces)):
        raise InputError(f"the table is empty: {word} {top[0]} is a header, but no rows follow.")
    if repeats:
        notes.append(
            note("Repeats of the header were skipped", len(repeats), word, f"{word} {repeats[0]}")
        )
    if short:
        what = "Cells missing at the end were read as blank"
        notes.append(note(what, len(short), word, f"{word} {short[0]}"))
    return pd.concat(pieces)
