"""Delimited text and workbooks: cells as people lay them out, with titles, gaps and totals."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any, TypeAlias

import pandas as pd

from lbrm.base import limits
from lbrm.base.errors import InputError, note, quote, quote_all
from lbrm.reading.files import File, damaged_as
from lbrm.reading.tables.table import Table, cell_text, check_shape, column_names, fold

#: A row's number in its file, and its cells.
Row: TypeAlias = tuple[int, list[str]]

_DELIMITERS = "\t;,|"
_LOOK_AT = 200  # rows
_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d\s*")
_TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum|summe|gesamt|average|mean)\s*:?\s*", re.I)
csv.field_size_limit(1 << 24)


def delimited_rows(text: str, expected: Sequence[str] = ()) -> Iterator[Row]:
    """Split on whichever of tab ; , | gives the most rows of one width.

    ``expected`` names columns: a delimiter that brings them out comes first.
    """
    limits.at_most(text.count("\n") - 1, limits.ROWS, "rows", "Use a sample of them.")
    if declared := re.match(r'"?sep=(.)"?[,;]*(?=[\r\n])', text):
        return _split(text[declared.end() :], declared[1])
    start, wanted = text[:2_000_000], set(map(fold, expected))

    def merit(delimiter: str) -> tuple[bool, bool, int]:
        reader = csv.reader(
            io.StringIO(start, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        rows = [row for row in islice(reader, _LOOK_AT) if filled(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        headers = (row for row in rows[:30] if len(row) > 1 or not widths)
        named = bool(wanted) and any(wanted <= set(map(fold, row)) for row in headers)
        return named, 2 * widths.total() >= len(rows), max(widths.values(), default=0)

    return _split(text, max(_DELIMITERS, key=merit))


def _split(text: str, delimiter: str) -> Iterator[Row]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_rows(cells, delimiter):
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'line {line} opens a quotation mark (") that swallows the lines after it. Close it, '
            "or save the file from a spreadsheet."
        ) from None


def _swallowed_rows(cells: list[str], delimiter: str) -> bool:
    """Whether a cell of several lines is really rows that an unclosed quote ran over."""
    for at, cell in enumerate(cells):
        first, *rest = cell.splitlines() or [""]
        whole_row = len(cells) - 1 if at < len(cells) - 1 else at + first.count(delimiter)
        inner = [line.count(delimiter) for line in rest[:-1] or rest]
        if (
            inner
            and whole_row
            and all(number >= whole_row for number in inner)
            and (len(rest) > 1 or first.count(delimiter) >= whole_row - at)
        ):
            return True
    return False


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def read_delimited(
    file: File, encoding: str | None, expected: Sequence[str], every_row: bool
) -> Table:
    text = file.text(encoding)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError("it is not the type of file that its name says: it looks like JSON.")
    return _table(file.name, delimited_rows(text, expected), "line", expected, every_row)


def sheet_rows(
    file: File, sheet: str | None, expected: Sequence[str] = ()
) -> tuple[list[Row], list[str]]:
    """The named sheet; or else the longest that has the expected columns. Also any notes."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    file.expect(b"\xd0\xcf\x11\xe0" if file.suffix == ".xls" else b"PK\x03\x04")
    if file.suffix != ".xls":
        file.check_archive()
    with damaged_as("workbook"), file.open() as stream:
        book = CalamineWorkbook.from_filelike(stream)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(
                f"there is no sheet {quote(sheet)}, only {quote_all(book.sheet_names)}."
            )
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {
            name: _cells(book.get_sheet_by_name(name)) for name in ([sheet] if sheet else shown)
        }
    wanted = set(map(fold, expected))

    def merit(name: str) -> tuple[bool, int]:
        rows = sheets[name]
        return any(wanted <= set(map(fold, cells)) for _, cells in rows[:30]), len(rows)

    chosen = max(sheets, key=merit)
    others = [name for name, rows in sheets.items() if rows and name != chosen]
    what = f"Only the sheet {quote(chosen)} was read (see --sheet). Left out"
    return sheets[chosen], [note(what, len(others), "sheet", others[0])] if others else []


def _cells(sheet: Any) -> list[Row]:
    check_shape(sheet.height, sheet.width)
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:  # a cell merged down holds for each of its rows
            if left < len(row):
                row[left] = grid[top][left]
    rows = ([cell_text(cell) for cell in row] for row in grid)
    numbered = list(enumerate(rows, 1))
    used = [at for at, (_, cells) in enumerate(numbered) if filled(cells)]
    return numbered[used[0] : used[-1] + 1] if used else []


def read_workbook(file: File, sheet: str | None, expected: Sequence[str], every_row: bool) -> Table:
    rows, notes = sheet_rows(file, sheet, expected)
    table = _table(file.name, rows, "row", expected, every_row)
    return replace(table, notes=(*notes, *table.notes))


def header_position(rows: Sequence[Row], expected: Sequence[str] = ()) -> int:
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


def _table(
    name: str, rows: Iterable[Row], word: str, expected: Sequence[str], every_row: bool
) -> Table:
    rows = (row for row in rows if any(map(str.strip, row[1])) or (every_row and row[1]))
    start = list(islice(rows, _LOOK_AT))
    top = [row for row in start if filled(row[1])]
    if not top:
        raise InputError("the file is empty.")
    at = header_position(top, expected)
    header = top[at][1]
    check_shape(0, len(header))
    notes = []
    if at:
        title = next(cell for cell in top[0][1] if cell.strip())
        notes.append(note("Skipped above the header", at, word, title))
    frame = _body(chain(start[start.index(top[at]) + 1 :], rows), header, word, notes)
    first = next((cell for cell in frame.iloc[-1] if cell.strip()), "")
    if not every_row and _TOTAL.fullmatch(first) and (frame == first).to_numpy().sum() == 1:
        notes.append(note("A total under the table was skipped", 1, word, first))
        frame = frame.iloc[:-1]
    used = [c for c, cell in enumerate(header) if cell.strip() or frame[c].str.strip().any()]
    names = column_names([header[c] for c in used])
    roles = {} if header[used[0]].strip() else {names[0]: "id"}  # a saved index
    frame = frame[used].set_axis(names, axis=1)
    return Table(name, frame, place_word=word, notes=tuple(notes), roles=roles)


def _body(rows: Iterator[Row], header: list[str], word: str, notes: list[str]) -> pd.DataFrame:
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
        raise InputError("the table is empty: it has a header, but no rows.")
    if repeats:
        notes.append(
            note("Repeats of the header were skipped", len(repeats), word, f"{word} {repeats[0]}")
        )
    if short:
        what = "Cells missing at the end were read as blank"
        notes.append(note(what, len(short), word, f"{word} {short[0]}"))
    return pd.concat(pieces)
