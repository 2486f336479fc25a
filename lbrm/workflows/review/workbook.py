"""A review queue as a workbook that is ready to work in."""

from collections.abc import Iterable
from itertools import takewhile
from typing import IO, Any

import numpy as np
import pandas as pd

from lbrm.core.hierarchy import Hierarchy
from lbrm.io.cells import as_text, fold
from lbrm.io.writing import add_sheet, split_long_cells
from lbrm.studies.queue_file import ANSWER, CANDIDATE_COLUMNS, CLASSES_SHEET, DECISION, EARLIER

_NARROWEST, _WIDEST, _WIDEST_BEFORE = 9, 44, 26  # letters
_LINE_HEIGHT, _MOST_LINES = 15, 8
_SPARE_LETTERS = 4  # at the end of a line that wraps between words
_MEASURED_ROWS = 500
_TO_FILL_IN = "FFF8DC"


def write_workbook(
    hierarchy: Hierarchy, hidden: Iterable[str], chunks: Iterable[pd.DataFrame], stream: IO[bytes]
) -> None:
    from openpyxl import Workbook

    queue, classes = split_long_cells(pd.concat(chunks)), split_long_cells(_classes(hierarchy))
    unseen = set(map(fold, hidden))
    front = _in_view(queue, unseen)
    queue = queue[[*front, *queue.columns.drop(front)]]
    workbook = Workbook()
    workbook.remove(workbook.active)
    sheet = add_sheet(workbook, "Queue", queue)
    _lay_out(sheet, queue)
    _prepare_decisions(sheet, queue, len(classes))
    sheet.freeze_panes = sheet.cell(2, len(front) + 1).coordinate
    for header, name in zip(sheet[1], queue, strict=True):
        sheet.column_dimensions[header.column_letter].hidden = fold(name) in unseen
    _lay_out(add_sheet(workbook, CLASSES_SHEET, classes), classes)
    workbook.save(stream)


def _in_view(queue: pd.DataFrame, unseen: set[str]) -> list[str]:
    """The frozen columns: the row's text, with those before it if they are narrow; the decision."""
    own = list(takewhile(lambda name: name not in (EARLIER, ANSWER), queue))
    text = wordiest(queue[[name for name in own if fold(name) not in unseen]].head(_MEASURED_ROWS))
    before = own[: own.index(text[0])] if text else own[:1]
    is_narrow = sum(min(_width(queue[name]), _WIDEST) for name in before) <= _WIDEST_BEFORE
    return [*(before if is_narrow else []), *text, DECISION]


def wordiest(rows: pd.DataFrame) -> list[str]:
    """The column with the most letters, if any has one."""
    letters = {name: as_text(rows[name]).str.count(r"[^\W\d]").mean() for name in rows}
    return sorted((name for name in letters if letters[name] > 0), key=letters.__getitem__)[-1:]


def _width(cells: "pd.Series[Any]") -> int:
    longest = as_text(cells.head(_MEASURED_ROWS)).str.len().max() if len(cells) else 0
    return int(max(len(str(cells.name)) + 2, longest, _NARROWEST)) + 2


def _classes(tree: Hierarchy) -> pd.DataFrame:
    """Its headers are unlike a model's columns, so that this sheet is never taken for the rows."""
    table = pd.DataFrame(
        {
            "Path of the class": tree.paths,
            "Name of the class": tree.names,
            "Id of the class": tree.ids,
        }
    )
    table = table.drop(index=[0, *tree.others])
    has_ids = any(each not in ("", name) for each, name in zip(tree.ids, tree.names, strict=True))
    return table if has_ids else table.iloc[:, :2]


def _lay_out(sheet: Any, table: pd.DataFrame) -> None:
    """A frozen header with filters, and columns as wide as their texts, which wrap if need be."""
    from openpyxl.styles import Alignment, Font

    bold, wrapped = Font("Calibri", 11, bold=True), Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    lines = np.ones(len(table))
    for header, (_, cells) in zip(sheet[1], table.items(), strict=True):
        header.font, width = bold, _width(cells)
        sheet.column_dimensions[header.column_letter].width = min(width, _WIDEST)
        if width > _WIDEST:
            for cell in sheet[header.column_letter][1:]:
                cell.alignment = wrapped
            needed = np.ceil(as_text(cells).str.len().to_numpy() / (_WIDEST - _SPARE_LETTERS))
            lines = np.maximum(lines, needed.clip(max=_MOST_LINES))
    # Not every spreadsheet makes a row as high as its texts need.
    for row in np.flatnonzero(lines > 1):
        sheet.row_dimensions[int(row) + 2].height = _LINE_HEIGHT * float(lines[row])


def _prepare_decisions(sheet: Any, queue: pd.DataFrame, classes: int) -> None:
    """Each cell offers its row's candidates, and takes any other class too."""
    from openpyxl.styles import Alignment, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    first, last, decision = (
        get_column_letter(queue.columns.get_loc(name) + 1)
        for name in (CANDIDATE_COLUMNS[0], CANDIDATE_COLUMNS[-1], DECISION)
    )
    offered = f"${first}2:${last}2"
    if not queue[CANDIDATE_COLUMNS[0]].any():
        offered = f"'{CLASSES_SHEET}'!$A$2:$A${classes + 1}"
    choices = DataValidation("list", formula1=offered, allow_blank=True, showErrorMessage=False)
    choices.add(f"{decision}2:{decision}{max(len(queue) + 1, 2)}")
    sheet.add_data_validation(choices)
    widths = sheet.column_dimensions
    widths[decision].width = max(widths[first].width, 0.75 * _WIDEST)
    fill, wrapped = PatternFill("solid", _TO_FILL_IN), Alignment(wrap_text=True, vertical="top")
    for cell in sheet[decision][1:]:
        # As text, so that the code 0110 stays whole, and 1.2 does not become a date.
        cell.number_format, cell.fill, cell.alignment = "@", fill, wrapped
