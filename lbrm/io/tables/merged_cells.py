"""The cells that a workbook merges across rows."""

import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from defusedxml import ElementTree

from lbrm.io.files import File

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb"number-rows-spanned=.(?!1\D)")


class Merge(NamedTuple):
    column: int
    top: int
    bottom: int


def merges_in_ods(file: File, sheet: str) -> Iterator[Merge]:
    """Calamine knows only those of Excel's formats."""
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        content = archive.read("content.xml")
    if not _SPANS_ROWS.search(content):
        return
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    table = next(each for each in tables if each.get(f"{_TABLE}name") == sheet)
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                yield Merge(column, top, top + height - 1)
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
