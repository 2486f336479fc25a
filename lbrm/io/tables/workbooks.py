"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from lbrm._utils.errors import InputError, option, quote, quote_all
from lbrm._utils.notes import Note, note
from lbrm.io.cells import cell_text, fold, is_number
from lbrm.io.files import File, damaged_as
from lbrm.io.tables.grid import Row, from_rows
from lbrm.io.tables.margins import filled
from lbrm.io.tables.merged_cells import Merge, merges_in_ods
from lbrm.io.tables.table import Table, check_shape
from lbrm.io.writing import join_long_cells

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
#: A format of the workbook's own that starts with a zero, or the built-in 0.00.
_ADDS_ZEROS = re.compile(rb'formatCode="0|numFmtId="2"')


def read_sheets(file: File, name: str | None) -> dict[str, list[list[Any]]]:
    """The typed cells of the named sheet, or else of each visible one that has any."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    file.expect(b"\xd0\xcf\x11\xe0" if file.suffix == ".xls" else b"PK\x03\x04")
    if file.suffix != ".xls":
        file.check_archive()
    with damaged_as("workbook"), file.open() as stream:
        book = CalamineWorkbook.from_filelike(stream)
        if name is not None and name not in book.sheet_names:
            raise InputError(
                f"there is no sheet {quote(name)}, only {quote_all(book.sheet_names)}."
            )
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {each: _cells(file, book, each) for each in ([name] if name else shown)}
    sheets = {each: cells for each, cells in sheets.items() if cells}
    if not sheets:
        raise InputError("the file is empty.")
    return sheets


def _cells(file: File, book: Any, name: str) -> list[list[Any]]:
    is_excel = file.suffix != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=is_excel)
    check_shape(sheet.height, sheet.width)
    grid = sheet.to_python(skip_empty_area=False)
    if is_excel:
        merges = [Merge(left, top, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
    else:
        merges = list(merges_in_ods(file, name))
    for left, top, bottom in merges:
        for row in grid[top + 1 : bottom + 1]:  # a cell merged down holds for each of its rows
            if left < len(row):
                row[left] = grid[top][left]
    while grid and not filled(list(map(cell_text, grid[-1]))):
        grid.pop()
    return grid


def as_shown(file: File, sheet: str, cells: list[list[Any]]) -> list[list[Any]]:
    """With the zeros that a number's format shows, as in 0110 or 10.20."""
    if file.suffix not in (".xlsx", ".xlsm"):
        return cells
    with damaged_as("workbook"), file.open() as stream:
        with zipfile.ZipFile(stream) as archive:
            styles = [archive.read(name) for name in archive.namelist() if "styles" in name]
        if not any(map(_ADDS_ZEROS.search, styles)):
            return cells
        import openpyxl  # slow, but calamine keeps no formats

        shown = [list(row) for row in cells]
        page = openpyxl.load_workbook(stream, read_only=True, data_only=True)[sheet]
        page.reset_dimensions()
        for row, formatted in zip(shown, page.iter_rows(), strict=False):
            for at, (value, cell) in enumerate(zip(row, formatted, strict=False)):
                if is_number(value) and value >= 0:
                    row[at] = _padded(value, cell.number_format or "")
    return shown


def _padded(value: float, pattern: str) -> float | str:
    """
    >>> _padded(110, "0000"), _padded(1.1, "00.00"), _padded(111, r"00\\.00"), _padded(1.25, "0.0")
    ('0110', '01.10', '01.11', 1.25)
    """
    if found := re.fullmatch(r"(0+)(?:\.(0+))?", pattern):
        text = f"{value:0{len(pattern)}.{len(found[2] or '')}f}"
        return text if float(text) == value else value
    mask = re.sub(r'["\\]', "", pattern)
    digits = list(cell_text(value).zfill(mask.count("0")))
    if not re.fullmatch(r"0[-0. ]+", mask) or len(digits) > mask.count("0") or "." in digits:
        return value
    return "".join(digits.pop(0) if mark == "0" else mark for mark in mask)


def text_rows(cells: list[list[Any]]) -> list[Row]:
    return [(number, list(map(cell_text, row))) for number, row in enumerate(cells, 1)]


def left_out(names: Sequence[str], chosen: str, option_name: str) -> list[str]:
    """A note on the sheets that were not read, if there are any."""
    if not (others := [name for name in names if name != chosen]):
        return []
    what = f"Only the sheet {quote(chosen)} was read (see " + option(option_name) + "). Left out"
    return [Note(note(what, len(others), "sheet", others[0]), kind="other-sheets")]


def read_workbook(file: File, sheet: str | None, expected: Sequence[str], every_row: bool) -> Table:
    """The named sheet; or else the longest that has the expected columns."""
    sheets, wanted = read_sheets(file, sheet), set(map(fold, expected))

    def merit(name: str) -> tuple[bool, int]:
        top = text_rows(sheets[name][:30])
        return any(wanted <= set(map(fold, cells)) for _, cells in top), len(sheets[name])

    chosen = max(sheets, key=merit)
    cells, notes = sheets[chosen], left_out(list(sheets), chosen, "sheet")

    def typed(at: int, texts: "pd.Series[str]") -> "pd.Series[Any]":
        """A cell that holds a number keeps it, so that no decimal mark is ever applied to it."""
        values = [cells[number - 1][at] for number in texts.index]
        pairs = zip(values, texts, strict=True)
        kept = [value if is_number(value) else text or None for value, text in pairs]
        return pd.Series(kept, texts.index) if any(map(is_number, values)) else texts

    table = from_rows(file.name, text_rows(cells), "row", expected, every_row, notes, typed)
    return replace(table, frame=join_long_cells(table.frame), sheet=chosen)
