"""From a file, a DataFrame, or lists and dicts, to what the layouts are shown."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from lbrm._utils import limits
from lbrm._utils.errors import InputError, quote
from lbrm.io.cells import cell_text, fold
from lbrm.io.files import File, line_count
from lbrm.io.hierarchy_formats.class_table import ClassTable
from lbrm.io.hierarchy_formats.json_records import json_table
from lbrm.io.hierarchy_formats.rows import class_table_of, split_lines
from lbrm.io.hierarchy_formats.skos import is_rdf
from lbrm.io.hierarchy_formats.source import HierarchySource
from lbrm.io.hierarchy_formats.xml_records import is_xml, xml_content
from lbrm.io.options import Options
from lbrm.io.tables import workbooks
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.json_lines import parse_json, parse_json_lines
from lbrm.io.tables.table import Table


def open_hierarchy(
    given: Any, labels: frozenset[str], options: Options, table: Table, notes: list[str]
) -> HierarchySource:
    """``table`` holds the labels, and may be another sheet of the same workbook."""
    if isinstance(given, File):
        return _file(given, labels, options, table, notes)
    if isinstance(given, pd.DataFrame | pd.Series):
        return _frame(pd.DataFrame(given), labels, options)
    if isinstance(given, Mapping):
        return _json(dict(given), labels, options)
    if not isinstance(given, Iterable):
        raise InputError(
            f"it must be a file, a table, a graph, a dict or a list, not {quote(given)}."
        )
    items = [
        item if isinstance(item, dict | str) or not isinstance(item, Iterable) else list(item)
        for item in given
    ]
    return _json(items, labels, options)


def _frame(frame: pd.DataFrame, labels: frozenset[str], options: Options) -> HierarchySource:
    frame = frame.reset_index(drop=not any(frame.index.names))
    header = [name if isinstance(name, str) else "" for name in frame.columns]
    rows = workbooks.text_rows(frame.astype(object).to_numpy().tolist())
    return HierarchySource(cache(lambda: class_table_of(rows, labels, header)), labels, options)


def _json(content: Any, labels: frozenset[str], options: Options) -> HierarchySource:
    return HierarchySource(
        cache(lambda: json_table(content, labels)), labels, options, json=content
    )


def _file(
    file: File, labels: frozenset[str], options: Options, table: Table, notes: list[str]
) -> HierarchySource:
    if file.suffix in workbooks.SUFFIXES:
        sheets = workbooks.read_sheets(file, options.hierarchy_sheet)
        # The workbook may be the table's own, with the hierarchy on another sheet.
        spare = [name for name in sheets if (file.name, name) != (table.name, table.sheet)]
        chosen = max(spare or sheets, key=lambda name: _labels_on(sheets[name], labels))
        notes += workbooks.left_out(spare, chosen, "hierarchy_sheet")
        rows = workbooks.text_rows(sheets[chosen])
        return HierarchySource(cache(lambda: class_table_of(rows, labels)), labels, options)
    if file.suffix in (".parquet", ".pq"):
        return _frame(read_table(file).frame, labels, options)
    # NCBI's dump is large, but only the labels' part of it is kept.
    most = limits.FILE_BYTES if file.suffix == ".dmp" else limits.HIERARCHY_BYTES
    text = file.text(options.encoding, notes, most, allowed=(b"<?xml", b"<!DOCTYPE"))
    return _text(file, text, labels, options)


def _text(file: File, text: str, labels: frozenset[str], options: Options) -> HierarchySource:
    if is_xml(text) and not is_rdf(text):
        return _json(xml_content(text, labels), labels, options)
    if file.suffix in (".jsonl", ".ndjson"):
        return _json(list(parse_json_lines(text).values()), labels, options)
    if file.suffix == ".json" or re.match(r'\s*(\{\s*"|\[\s*[{\["])', text):
        return _json(parse_json(text), labels, options)

    @cache
    def class_table() -> ClassTable:
        limits.at_most(line_count(text), 4 * limits.NODES, "lines", limits.PRUNE)
        return class_table_of(split_lines(text, file.suffix in (".csv", ".tsv"), labels), labels)

    path = file.content if isinstance(file.content, Path) else None
    return HierarchySource(class_table, labels, options, file.suffix, text, path=path)


def _labels_on(cells: list[list[Any]], labels: frozenset[str]) -> tuple[int, int]:
    return len(labels & {fold(cell_text(cell)) for row in cells for cell in row}), len(cells)
