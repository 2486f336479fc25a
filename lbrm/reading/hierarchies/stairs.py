"""One entry a row, in the column of its level, and perhaps a column of titles beside them."""

from lbrm.reading.hierarchies.building import from_depths
from lbrm.reading.hierarchies.evidence import Document, Found
from lbrm.reading.layouts import MismatchError


def read(document: Document) -> Found:
    sheet, options = document.sheet(), document.options
    steps: list[int] = []
    depths: dict[int, int] = {}
    for at, cells in enumerate(sheet.columns):
        rows = [row for row, cell in enumerate(cells) if cell]
        if len(rows) < len(sheet) and depths.keys().isdisjoint(rows):
            steps.append(at)
            depths |= dict.fromkeys(rows, at)
    if len(steps) < 2 or len(depths) < len(sheet):
        raise MismatchError
    document.require(depths[0] == steps[0], "its first row is not in the first column")
    document.require(steps == list(range(steps[0], steps[-1] + 1)))
    entries = [sheet.columns[depths[row]][row] for row in range(len(sheet))]
    if options.name_column or all(map(sheet.holds_codes, steps[1:])):
        titles = sheet.cells(sheet.name_column(steps, options.name_column))
        names = [title or entry for title, entry in zip(titles, entries, strict=True)]
        keys = entries
    else:
        names, keys = entries, sheet.cells(sheet.id_column(steps, options.code_column))
    rows_in_order = (depths[row] for row in range(len(sheet)))
    return Found(from_depths(zip(rows_in_order, names, keys, strict=True)), sheet.notes)
