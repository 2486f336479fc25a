"""Writing a table that comes in chunks, in the format that its file's name asks for."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import PurePath
from typing import IO, Any, TypeAlias

import pandas as pd

from lbrm.base import limits
from lbrm.display.export import to_csv

Writer: TypeAlias = Callable[[Iterable[pd.DataFrame], IO[bytes]], None]

_SHEET_ROWS = 1_048_575
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _csv(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    for number, chunk in enumerate(chunks):
        stream.write(to_csv(chunk, header=number == 0))


def _json_lines(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    for chunk in filter(len, chunks):
        lines = chunk.to_json(orient="records", lines=True, double_precision=15, force_ascii=False)
        stream.write(lines.encode())


def _parquet(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
    first = next(tables)
    with parquet.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _workbook(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\ufffd", value))
        text.data_type = "s"  # never a formula
        return text

    table = pd.concat(chunks)  # first, so that a refused row leaves no sheet half written
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Answers")
    for row in chain([table.columns], table.itertuples(index=False)):
        sheet.append(list(map(cell, row)))
    workbook.save(stream)


_WRITERS = {".parquet": _parquet, ".xlsx": _workbook, ".jsonl": _json_lines}


def writer_for(name: str, rows: int = 0) -> Writer:
    """CSV, unless the name asks for another."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".xlsx":
        limits.at_most(rows, _SHEET_ROWS, "rows for a sheet", "Write .csv or .parquet.")
    return _WRITERS.get(suffix, _csv)
