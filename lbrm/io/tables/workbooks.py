"""Excel and OpenDocument workbooks."""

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
from lbrm.io.tables.table import Table, check_shape
from lbrm.io.writing import join_long_cells

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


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
        sheets = {
            each: _cells(book.get_sheet_by_name(each)) for each in ([name] if name else shown)
        }
    sheets = {each: cells for each, cells in sheets.items() if cells}
    if not sheets:
        raise InputError("the file is empty.")
    return sheets


def _cells(sheet: Any) -> list[list[Any]]:
    check_shape(sheet.height, sheet.width)
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:  # a cell merged down holds for each of its rows
            if left < len(row):
                row[left] = grid[top][left]
    while grid and not filled(list(map(cell_text, grid[-1]))):
        grid.pop()
    return grid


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
