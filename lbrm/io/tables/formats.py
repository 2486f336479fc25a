"""From any supported source to a `Table`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from lbrm._utils.errors import InputError, quote, within
from lbrm.io import pictures
from lbrm.io.files import File
from lbrm.io.folders import DiskFolder, OneFile, ZipFolder
from lbrm.io.tables import json_lines, picture_folders, picture_tables, workbooks
from lbrm.io.tables.arff import read_arff
from lbrm.io.tables.array_files import read_matlab, read_npz
from lbrm.io.tables.delimited import read_delimited
from lbrm.io.tables.table import Table, from_frame, from_matrix, with_column

DELIMITED = (".csv", ".tsv", ".tab", ".txt")
SUFFIXES = (
    *DELIMITED,
    *workbooks.SUFFIXES,
    *json_lines.SUFFIXES,
    ".parquet",
    ".npz",
    ".mat",
    ".arff",
)


def read_table(
    source: Any,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
    every_row: bool = False,
) -> Table:
    """From a file, a folder, a DataFrame or a matrix. ``expected`` columns help to find the header.

    With ``every_row``, a row of blank cells or of totals is a row like any other.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame | pd.Series):
        return from_frame("the table", pd.DataFrame(source), expected, folder=DiskFolder(Path()))
    if not isinstance(source, File | str | os.PathLike):
        return from_matrix("the array", source)
    read = partial(
        _read_file, encoding=encoding, sheet=sheet, expected=expected, every_row=every_row
    )
    if not isinstance(source, File) and os.path.isdir(source):  # noqa: PTH112  (names may be overlong)
        path = Path(source).resolve()
        return picture_tables.read_folder(path.name, DiskFolder(path), read, expected, every_row)
    file = File.of(source)
    if file.suffix == ".zip":
        return picture_tables.read_folder(
            file.name, ZipFolder(file, "", encoding), read, expected, every_row
        )
    if file.suffix in pictures.SUFFIXES:
        return picture_folders.list_pictures(file.name, OneFile(file), [file.name], [])
    beside = DiskFolder(file.content.parent) if isinstance(file.content, Path) else None
    return replace(read(file), folder=beside)


def _read_file(
    file: File, encoding: str | None, sheet: str | None, expected: Sequence[str], every_row: bool
) -> Table:
    with within(file.name):
        if file.suffix in DELIMITED or not file.suffix:
            return read_delimited(file, encoding, expected, every_row)
        if file.suffix in workbooks.SUFFIXES:
            return workbooks.read_workbook(file, sheet, expected, every_row)
        if file.suffix in json_lines.SUFFIXES:
            return json_lines.read_json_lines(file, encoding, expected)
        if file.suffix == ".arff":
            return read_arff(file, encoding)
        if file.suffix == ".npz":
            return read_npz(file)
        if file.suffix == ".mat":
            return read_matlab(file)
        if file.suffix in (".parquet", ".pq"):
            from lbrm.io.tables.parquet import read_parquet  # slow to import

            return read_parquet(file, expected)
        raise InputError(
            f"{quote(file.suffix)} files cannot be read as tables. Use {', '.join(SUFFIXES)}, or "
            "a zip of pictures."
        )


def read_labelled(table: Table, y: Any) -> tuple[Table, tuple[str, ...]]:
    """A table with the labels ``y`` added, and the names of their columns."""
    levels = pd.DataFrame(y)
    names = tuple(f"y, level {level}" for level in range(1, levels.shape[1] + 1))
    for name, (_, values) in zip(names, levels.items(), strict=True):
        table = with_column(table, name, values)
    return table, names
