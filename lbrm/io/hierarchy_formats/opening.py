"""From a file, a DataFrame, or lists and dicts, to what the layouts are shown."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from lbrm._utils import limits
from lbrm._utils.errors import InputError, quote
from lbrm.io.cells import cell_text, fold
from lbrm.io.files import File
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
    named = options.layout or ("edges" if options.parent_column else None)
    source = HierarchySource(labels, options, named=named)
    if not isinstance(given, File):
        return _with_value(source, given)
    if given.suffix in (".parquet", ".pq"):
        return _with_value(source, read_table(given).frame)
    if given.suffix not in workbooks.SUFFIXES:
        return _with_text(source, given, notes)
    sheets = workbooks.read_sheets(given, options.hierarchy_sheet)
    spare = [name for name in sheets if (given.name, name) != (table.name, table.sheet)]
    chosen = max(spare or sheets, key=lambda name: _labels_on(sheets[name], labels))
    notes += workbooks.left_out(spare, chosen, "hierarchy_sheet")
    return replace(
        source, rows=workbooks.text_rows(workbooks.as_shown(given, chosen, sheets[chosen]))
    )


def _with_value(source: HierarchySource, given: Any) -> HierarchySource:
    if isinstance(given, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(given).reset_index(drop=not any(given.index.names))
        header = [name if isinstance(name, str) else "" for name in frame.columns]
        rows = workbooks.text_rows(frame.astype(object).to_numpy().tolist())
        return replace(source, rows=rows, header=header)
    if isinstance(given, Mapping):
        return replace(source, json=dict(given))
    if not isinstance(given, Iterable):
        raise InputError(
            f"it must be a file, a table, a graph, a dict or a list, not {quote(given)}."
        )
    items = [
        item if isinstance(item, dict | str) or not isinstance(item, Iterable) else list(item)
        for item in given
    ]
    return replace(source, json=items)


def _with_text(source: HierarchySource, file: File, notes: list[str]) -> HierarchySource:
    # NCBI's dump is large, but only the labels' part of it is kept.
    most = limits.FILE_BYTES if file.suffix == ".dmp" else limits.HIERARCHY_BYTES
    text = file.text(source.options.encoding, notes, most, allowed=(b"<?xml", b"<!DOCTYPE"))
    if is_xml(text) and not is_rdf(text):
        return replace(source, json=xml_content(text, source.labels))
    if file.suffix in (".jsonl", ".ndjson"):
        return replace(source, json=list(parse_json_lines(text).values()))
    if file.suffix in (".json", ".jsonld") or re.match(r'\s*(\{\s*"|\[\s*[{\["])', text):
        return replace(source, json=parse_json(text))
    path = file.content if isinstance(file.content, Path) else None
    return replace(source, text=text, suffix=file.suffix, path=path)


def _labels_on(cells: list[list[Any]], labels: frozenset[str]) -> tuple[int, int]:
    return len(labels & {fold(cell_text(cell)) for row in cells for cell in row}), len(cells)
