"""From any supported source to a `Table`."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from lbrm.base.errors import InputError, quote, within
from lbrm.reading.files import File
from lbrm.reading.tables.arff import read_arff
from lbrm.reading.tables.array_files import read_matlab, read_npz
from lbrm.reading.tables.grid import read_delimited, read_workbook
from lbrm.reading.tables.table import Table, check_shape, from_frame, from_matrix, with_column

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
JSON_LINES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*DELIMITED, *WORKBOOKS, *JSON_LINES, ".parquet", ".npz", ".mat", ".arff")


def read_table(
    source: Any,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
    every_row: bool = False,
) -> Table:
    """From a file, a DataFrame or a matrix. ``expected`` columns help to find the header.

    With ``every_row``, a row of blank cells or of totals is a row like any other.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame | pd.Series):
        return from_frame("the table", pd.DataFrame(source))
    if not isinstance(source, File | str | os.PathLike):
        return from_matrix("the array", source)
    file = File.of(source)
    with within(file.name):
        if file.suffix in DELIMITED or not file.suffix:
            return read_delimited(file, encoding, expected, every_row)
        if file.suffix in WORKBOOKS:
            return read_workbook(file, sheet, expected, every_row)
        if file.suffix in JSON_LINES:
            return _read_json_lines(file, encoding)
        if file.suffix == ".arff":
            return read_arff(file, encoding)
        if file.suffix == ".npz":
            return read_npz(file)
        if file.suffix == ".mat":
            return read_matlab(file)
        if file.suffix in (".parquet", ".pq"):
            from lbrm.reading.tables.parquet import read_parquet  # slow to import

            return read_parquet(file)
        raise InputError(
            f"{quote(file.suffix)} files cannot be read as tables. Use {', '.join(SUFFIXES)}."
        )


def read_labelled(table: Table, y: Any) -> tuple[Table, tuple[str, ...]]:
    """A table with the labels ``y`` added, and the names of their columns."""
    levels = pd.DataFrame(y)
    names = tuple(f"y, level {level}" for level in range(1, levels.shape[1] + 1))
    for name, (_, values) in zip(names, levels.items(), strict=True):
        table = with_column(table, name, values)
    return table, names


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_int=_whole_number)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {first_line + error.lineno - 1}, column {error.colno} is not valid JSON: "
            f"{error.msg}. JSON allows no comments, single quotes or trailing commas."
        ) from None
    except RecursionError:
        raise InputError("its JSON is nested too deeply: far past the limit on levels.") from None


def _whole_number(digits: str) -> int | str:
    """A long id stays text, since beside a blank it would become a float and lose digits."""
    return int(digits) if len(digits) < 16 else digits


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value and value == value:
            raise InputError(f"the key {quote(key)} appears twice in one object. Merge the two.")
    return found


def _read_json_lines(file: File, encoding: str | None) -> Table:
    """One object a line, or one array of objects."""
    text = file.text(encoding)
    if text.lstrip().startswith("["):
        word, records = "record", dict(enumerate(parse_json(text), 1))
    else:
        check_shape(text.count("\n") - 1, 0)
        lines = enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
        word, records = "line", {n: parse_json(line, n) for n, line in lines if line.strip()}
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"{word} {number} is not a JSON object of column names and values.")
    table = from_frame(file.name, pd.json_normalize(list(records.values())))
    return replace(table, frame=table.frame.set_axis(list(records)), place_word=word)
