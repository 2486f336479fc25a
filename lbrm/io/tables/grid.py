"""From rows of cells as people lay them out, with titles, gaps and totals, to a table."""

import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, count, quote
from lbrm._utils.notes import note
from lbrm.io.cells import as_text, fold
from lbrm.io.tables.margins import (
    FOOTERS_WITHIN,
    Cells,
    count_footers,
    count_titles,
    filled,
    first_cell,
    is_total,
)
from lbrm.io.tables.table import Table, check_shape, column_names

#: A row's number in its file, and its cells.
Row: TypeAlias = tuple[int, list[str]]

LOOK_AT = 200  # rows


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
    top = _header([row for row in start if filled(row[1])], expected, word, notes)
    header = top[1]
    check_shape(0, len(header))
    if (frame := quick_body(top)) is None:
        frame = _body(chain(start[start.index(top) + 1 :], rows), top, word, notes)
    if not every_row:
        frame = _without_total(frame, word, notes)
    used = [c for c, cell in enumerate(header) if cell.strip() or frame[c].str.strip().any()]
    names = column_names([header[c] for c in used])
    roles = {} if header[used[0]].strip() else {names[0]: "id"}  # a saved index
    frame = pd.DataFrame({name: typed(c, frame[c]) for name, c in zip(names, used, strict=True)})
    return Table(name, frame, place_word=word, notes=tuple(notes), roles=roles)


def _header(rows: list[Row], expected: Sequence[str], word: str, notes: list[str]) -> Row:
    """The first row that names the expected columns, or else that spans the table."""
    if not rows:
        raise InputError("the file is empty.")
    grid, wanted = [cells for _, cells in rows], set(map(fold, expected))
    usual = statistics.mode(map(filled, grid))

    def names_them(at: int) -> bool:
        return bool(wanted) and 2 * filled(grid[at]) > usual and wanted <= set(map(fold, grid[at]))

    titles = count_titles(grid, names_them, is_data=lambda _: False)
    if titles:
        notes.append(note("Skipped above the header", titles, word, first_cell(grid[0])))
    return rows[titles]


def _without_total(frame: pd.DataFrame, word: str, notes: list[str]) -> pd.DataFrame:
    """Before cells are typed, since a total's cells may not be like the others."""
    last = frame.iloc[-1].tolist()
    if not is_total(last) or (frame == first_cell(last)).to_numpy().sum() > 1:
        return frame
    notes.append(note("A total under the table was skipped", 1, word, first_cell(last)))
    return frame.iloc[:-1]


def without_footers(table: Table, notes: list[str]) -> Table:
    """Set aside last rows that fill only the first cell, with something that no other row has."""
    frame = table.frame
    if table.block is not None or frame.shape[1] < 2:
        return table

    def is_data(cells: Cells) -> bool:
        return filled(cells[1:]) > 0 or (frame.iloc[:, 0] == cells[0].strip()).sum() > 1

    last = range(max(1, len(table) - FOOTERS_WITHIN), len(table))
    footers = count_footers([as_text(frame.iloc[row]).tolist() for row in last], is_data)
    if footers:
        what = "Notes under the table were set aside"
        notes.append(note(what, footers, "row", frame.iloc[-footers, 0]))
    return table.take(np.arange(len(table) - footers))


def _body(rows: Iterator[Row], top: Row, word: str, notes: list[str]) -> pd.DataFrame:
    header = top[1]
    width, pieces = len(header), []
    repeats, short = [], []
    while batch := list(islice(rows, max(1, 1_000_000 // width))):
        for number, cells in batch:
            if len(cells) > width and filled(cells[width:]):
                raise InputError(
                    f"{word} {number} has {count(len(cells), 'cell')}, but the header has {width}: "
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
