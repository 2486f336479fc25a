"""Writing a table, in the format that its file's name asks for, so that it reads back as it was."""

import codecs
import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd

from lbrm._utils import limits
from lbrm._utils.errors import InputError, quote
from lbrm._utils.formulas import guard

#: Takes the table in chunks of rows.
Writer: TypeAlias = Callable[[Iterable[pd.DataFrame], IO[bytes]], None]

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LETTERS = 1_048_575, 16_384, 32_767
#: Of a text that is too long for a cell. A spreadsheet counts an emoji as two letters.
_PIECE_LETTERS = 16_000
_CONTINUED = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)
#: A spreadsheet keeps 15 digits of a number.
LONG_INTEGER = 10**15
#: A sheet spells these as in ``_x001B_``: what XML cannot hold, what would read as such a code, and
#: the start of a text of spaces alone, which would be dropped.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})|\A[ \t\n](?=\s*\Z)")
SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t"}


def to_csv(frame: pd.DataFrame, header: bool = True, separator: str = ",") -> bytes:
    """Without a byte order mark. A NUL would make it no text file, and becomes U+FFFD."""
    guarded = _with_cells(frame, lambda cell: guard(_flat(cell))).rename(columns=guard)
    # Outside quotes, spaces before a cell are taken for padding, and a lone CR ends the line.
    texts = (text for _, cells in guarded.items() for text in _texts(cells))
    needs_quotes = any(text.startswith(" ") or "\r" in text for text in texts)
    quoting = csv.QUOTE_NONNUMERIC if needs_quotes else csv.QUOTE_MINIMAL
    text = guarded.to_csv(sep=separator, index=False, header=header, quoting=quoting)
    return text.replace("\0", "\ufffd").encode()


def _texts(cells: "pd.Series[Any]") -> list[str]:
    if cells.dtype.kind in "iufb":
        return []
    return [cell for cell in cells.tolist() if isinstance(cell, str)]


def _with_cells(frame: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    """In the columns that hold anything but numbers."""
    frame = frame.copy()
    for name, cells in frame.items():
        if isinstance(cells.dtype, pd.StringDtype):
            frame[name] = cells.map({cell: change(cell) for cell in cells.dropna().unique()})
        elif cells.dtype.kind not in "iufb":
            frame[name] = pd.Series(list(map(change, cells)), cells.index, object)
    return frame


def plain_cell(cell: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(cell, dict):
        return {str(key): plain_cell(each) for key, each in cell.items()}
    if isinstance(cell, list | tuple | np.ndarray):
        return [plain_cell(each) for each in cell]
    cell = cell.item() if isinstance(cell, np.number | np.bool_) else cell
    if pd.isna(cell):
        return None
    is_plain = isinstance(cell, str | int) or (isinstance(cell, float) and np.isfinite(cell))
    return cell if is_plain else str(cell)


def _flat(cell: Any) -> Any:
    """With a list or an object as JSON."""
    cell = plain_cell(cell)
    return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell


def write_csv(chunks: Iterable[pd.DataFrame], stream: IO[bytes], separator: str = ",") -> None:
    """For a program to read, and so without a byte order mark."""
    for number, chunk in enumerate(chunks):
        stream.write(to_csv(chunk, number == 0, separator))


def _csv_file(chunks: Iterable[pd.DataFrame], stream: IO[bytes], separator: str) -> None:
    stream.write(codecs.BOM_UTF8)  # or Excel misreads UTF-8
    write_csv(chunks, stream, separator)


def _records(chunks: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    for chunk in chunks:
        for record in chunk.to_dict("records"):
            yield json.dumps(plain_cell(record), ensure_ascii=False, separators=(",", ":")).encode()


def _json_lines(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    stream.writelines(record + b"\n" for record in _records(chunks))


def _json(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    stream.write(b"[\n" + b",\n".join(_records(chunks)) + b"\n]\n")


def _parquet(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    def column(cells: "pd.Series[Any]") -> Any:
        try:
            return pa.array(cells, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # a workbook's may mix numbers and texts
            return pa.array([None if cell is None else str(cell) for cell in map(_flat, cells)])

    tables = (pa.table({name: column(cells) for name, cells in each.items()}) for each in chunks)
    first = next(tables)
    with parquet.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def split_long_cells(table: pd.DataFrame) -> pd.DataFrame:
    """A text that is too long for a sheet's cell goes on in further columns, at the far right."""
    table = _with_cells(table, _flat)
    for name, cells in list(table.items()):
        pieces = {text: _pieces(text) for text in _texts(cells) if not _fits_a_cell(text)}
        for at in range(max(map(len, pieces.values()), default=0)):
            piece = {text: each[at] for text, each in pieces.items() if at < len(each)}
            column = [piece.get(cell, None if at else cell) for cell in cells]
            table[f"{name} (continued {at})" if at else name] = pd.Series(
                column, table.index, object
            )
    return table


def join_long_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Undoes `split_long_cells`, however the rows were sorted."""
    for column in list(table):
        if (found := _CONTINUED.fullmatch(column)) and found[1] in table:
            rest, starts = table[column].fillna("").astype(str), table[found[1]]
            has_more = rest != ""
            # A column that only has such a name follows no text that was cut.
            if (starts[has_more].astype(str).str.len() >= _PIECE_LETTERS // 2).all():
                table = table.drop(columns=column)
                table[found[1]] = starts.mask(has_more, starts.astype(str) + rest)
    return table


def is_continued(column: str) -> bool:
    return bool(_CONTINUED.fullmatch(column))


def _fits_a_cell(text: str) -> bool:
    return len(text.encode("utf-16-le", "replace")) <= 2 * _CELL_LETTERS


def _pieces(text: str) -> list[str]:
    return [text[start : start + _PIECE_LETTERS] for start in range(0, len(text), _PIECE_LETTERS)]


def add_sheet(workbook: Any, title: str, table: pd.DataFrame) -> Any:
    """To an openpyxl workbook. The table has been through `split_long_cells`."""
    from openpyxl.cell import WriteOnlyCell

    def spelled(text: str, data_type: str) -> Any:
        """Past openpyxl's setter, which would cut an escaped text, and take "=1" for a formula."""
        exact = WriteOnlyCell(sheet)
        exact._value, exact.data_type = text, data_type
        return exact

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return spelled(repr(value), "n")  # openpyxl would drop the 17th digit
        if isinstance(value, int) and abs(value) >= LONG_INTEGER:
            return spelled(str(value), "s")
        if isinstance(value, str) and value:
            return spelled(_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", value), "s")
        return None if value == "" else value

    limits.at_most(table.shape[1], _SHEET_COLUMNS, "columns for a sheet", "Write .csv or .parquet.")
    sheet = workbook.create_sheet(title)
    for row in chain([table.columns], table.itertuples(index=False)):
        sheet.append([cell(plain_cell(value)) for value in row])
    return sheet


def _workbook(chunks: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    from openpyxl import Workbook

    table, workbook = pd.concat(chunks), Workbook(write_only=True)
    add_sheet(workbook, "Answers", split_long_cells(table))
    workbook.save(stream)


_WRITERS: dict[str, Writer] = {
    **{suffix: partial(_csv_file, separator=mark) for suffix, mark in SEPARATORS.items()},
    ".parquet": _parquet,
    ".pq": _parquet,
    ".xlsx": _workbook,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
}


def writer_for(name: str, rows: int = 0) -> Writer:
    """By the name's ending. A name without one, such as a pipe's, gets CSV."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in _WRITERS:
        raise InputError(
            f"{name}: {quote(suffix)} files cannot be written. Use .csv, .xlsx, .parquet or .jsonl."
        )
    if suffix == ".xlsx":
        limits.at_most(rows, _SHEET_ROWS, "rows for a sheet", "Write .csv or .parquet.")
    return _WRITERS[suffix]
