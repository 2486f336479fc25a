"""From a file, a DataFrame, a graph, or lists and dicts, to a `Hierarchy`."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from lbrm._utils import limits
from lbrm._utils.errors import InputError, option, quote, within
from lbrm.core.hierarchy import Hierarchy
from lbrm.io.cells import cell_text, fold
from lbrm.io.files import File, line_count
from lbrm.io.hierarchies.accounting import account_for
from lbrm.io.hierarchies.class_table import ClassTable
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.hierarchies.grids import class_table_of
from lbrm.io.hierarchies.layouts import HIERARCHY_LAYOUTS
from lbrm.io.hierarchies.lines import text_rows
from lbrm.io.hierarchies.records import json_table
from lbrm.io.hierarchies.skos import is_rdf
from lbrm.io.hierarchies.xml_records import is_xml, xml_content
from lbrm.io.labels.paths import SEPARATORS, split_path
from lbrm.io.layouts import choose
from lbrm.io.options import Options
from lbrm.io.tables import workbooks
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.json_lines import parse_json
from lbrm.io.tables.table import Table

_COLUMNS = (
    " Columns are named with "
    + option("code_column")
    + ", "
    + option("parent_column")
    + " and "
    + option("name_column")
    + "."
)


def read_hierarchy(options: Options, labels: Iterable[str], table: Table) -> tuple[str, Found]:
    """The name of the layout, if the source has one, and what was found."""
    source = table.hierarchy if options.hierarchy is None else options.hierarchy
    if isinstance(source, Hierarchy):
        return "", Found(source)
    if hasattr(source, "is_directed") and not isinstance(source, pd.DataFrame):
        return "", Found(Hierarchy.from_graph(source))
    names = _names_in(labels)
    notes: list[str] = []
    file = File.of(source) if isinstance(source, File | str | os.PathLike) else None
    with within(file.name if file else "the hierarchy"):
        document = (
            _file(file, names, options, table, notes) if file else _value(source, names, options)
        )
        name = options.layout or ("edges" if options.parent_column else None)
        layout, found = choose(HIERARCHY_LAYOUTS, document, name, _paths, _COLUMNS)
        notes += account_for(document, found)
    return layout.name, replace(found, notes=notes)


def _names_in(labels: Iterable[str]) -> frozenset[str]:
    """However they may be split."""
    marks = (None, *SEPARATORS)
    paths = (split_path(fold(label), mark) for label in labels for mark in marks)
    return frozenset(name for path in paths for name in path if name)


def _paths(found: Found) -> frozenset[str]:
    return frozenset(found.hierarchy.paths)


def _value(source: Any, labels: frozenset[str], options: Options) -> Document:
    if isinstance(source, pd.DataFrame | pd.Series):
        return _frame(pd.DataFrame(source), labels, options)
    if isinstance(source, Mapping):
        return _json(dict(source), labels, options)
    if not isinstance(source, Iterable):
        raise InputError(
            f"it must be a file, a table, a graph, a dict or a list, not {quote(source)}."
        )
    items = [
        item if isinstance(item, dict | str) or not isinstance(item, Iterable) else list(item)
        for item in source
    ]
    return _json(items, labels, options)


def _frame(frame: pd.DataFrame, labels: frozenset[str], options: Options) -> Document:
    frame = frame.reset_index(drop=not any(frame.index.names))
    header = [name if isinstance(name, str) else "" for name in frame.columns]
    rows = [
        (n, list(map(cell_text, row))) for n, row in enumerate(frame.astype(object).to_numpy(), 1)
    ]
    return Document(cache(lambda: class_table_of(rows, labels, header)), labels, options)


def _json(content: Any, labels: frozenset[str], options: Options) -> Document:
    return Document(cache(lambda: json_table(content, labels)), labels, options, json=content)


def _file(
    file: File, labels: frozenset[str], options: Options, table: Table, notes: list[str]
) -> Document:
    if file.suffix in workbooks.SUFFIXES:
        sheets = workbooks.read_sheets(file, options.hierarchy_sheet)
        # The workbook may be the table's own, with the hierarchy on another sheet.
        spare = [name for name in sheets if (file.name, name) != (table.name, table.sheet)]
        chosen = max(spare or sheets, key=lambda name: _labels_on(sheets[name], labels))
        notes += workbooks.left_out(spare, chosen, "hierarchy_sheet")
        rows = workbooks.text_rows(sheets[chosen])
        return Document(cache(lambda: class_table_of(rows, labels)), labels, options)
    if file.suffix in (".parquet", ".pq"):
        return _frame(read_table(file).frame, labels, options)
    # NCBI's dump is large, but only the labels' part of it is kept.
    most = limits.FILE_BYTES if file.suffix == ".dmp" else limits.HIERARCHY_BYTES
    text = file.text(options.encoding, notes, most, allowed=(b"<?xml", b"<!DOCTYPE"))
    return _text(file, text, labels, options)


def _text(file: File, text: str, labels: frozenset[str], options: Options) -> Document:
    if is_xml(text) and not is_rdf(text):
        return _json(xml_content(text, labels), labels, options)
    if file.suffix in (".jsonl", ".ndjson"):
        lines = enumerate(text.splitlines(), 1)
        return _json([parse_json(line, n) for n, line in lines if line.strip()], labels, options)
    if file.suffix == ".json" or re.match(r'\s*(\{\s*"|\[\s*[{\["])', text):
        return _json(parse_json(text), labels, options)

    @cache
    def class_table() -> ClassTable:
        limits.at_most(line_count(text), 4 * limits.NODES, "lines", limits.PRUNE)
        return class_table_of(text_rows(text, file.suffix in (".csv", ".tsv"), labels), labels)

    path = file.content if isinstance(file.content, Path) else None
    return Document(class_table, labels, options, file.suffix, text, path=path)


def _labels_on(cells: list[list[Any]], labels: frozenset[str]) -> tuple[int, int]:
    return len(labels & {fold(cell_text(cell)) for row in cells for cell in row}), len(cells)
