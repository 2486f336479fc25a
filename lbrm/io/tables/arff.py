"""ARFF, with the ``hierarchical`` attribute of Clus, which other readers reject."""

import re

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, count, quote
from lbrm._utils.notes import note
from lbrm.core.hierarchy import Hierarchy
from lbrm.io.files import File, line_count, numbered_lines
from lbrm.io.tables.table import Table, check_shape, column_names

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|\S+)\s+(.*)", re.I)
_COMMENT = re.compile(rf"""^((?:{_QUOTED}|[^'"%])*)%.*""")
_WEIGHT = re.compile(r"[,\s]\s*\{\s*[\d.eE+-]+\s*\}$")
# A value ends at a comma or a tab. In a sparse row it follows its column's number.
_VALUE = re.compile(rf" *({_QUOTED}|[^,\t]*?) *(?:\s*,\s*|\t+|$)")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,]*)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_arff(file: File, encoding: str | None) -> Table:
    notes: list[str] = []
    text = file.text(encoding, notes)
    start = re.search(r"(?i)(?:^|[\r\n])\s*@data\b.*?[\r\n]", text)
    if not start:
        raise InputError("it is not ARFF, or is empty: no rows follow an @DATA line.")
    header, data = text[: start.end()], text[start.end() :]
    check_shape(line_count(data.strip()), 0)
    attributes = [found for _, line in _lines(header, 1) if (found := _ATTRIBUTE.match(line))]
    kinds = [attribute[2] for attribute in attributes]
    # A sparse row leaves out zeros, and for a nominal attribute its first value.
    omitted = [_values(kind.strip("{} "))[0] if kind.startswith("{") else "0" for kind in kinds]
    rows, weighted = {}, []
    for number, line in _lines(data, line_count(header) + 1 - data.startswith("\n")):
        line, weights = _WEIGHT.subn("", line)
        if weights:
            weighted.append(number)
        rows[number] = _cells(line, number, omitted)
    if not rows:
        raise InputError("it is empty: no rows follow the @DATA line.")
    if weighted:
        notes.append(note("Row weights are not used", len(weighted), "line", f"line {weighted[0]}"))
    names = column_names([_unquoted(attribute[1]) for attribute in attributes])
    frame = pd.DataFrame(list(rows.values()), list(rows), names, dtype="str")
    roles, label, hierarchy = {}, None, None
    for name, kind in zip(names, kinds, strict=True):
        if kind.lower().startswith("hierarchical"):
            label, hierarchy = name, _hierarchy(kind[len("hierarchical") :])
            frame[name] = _deepest(frame[name], hierarchy)
        elif kind.startswith("{"):
            roles[name] = "category"
    return Table(file.name, frame, None, "line", tuple(notes), label, hierarchy, roles)


def _lines(text: str, first: int) -> list[tuple[int, str]]:
    """Numbered, and without comments."""
    lines = (
        (number, (_COMMENT.sub(r"\1", line) if "%" in line else line).strip())
        for number, line in numbered_lines(text, first)
    )
    return [(number, line) for number, line in lines if line]


def _unquoted(value: str) -> str:
    """A bare ? is a missing value."""
    if not re.fullmatch(_QUOTED, value):
        return "" if value == "?" else value
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])


def _values(line: str) -> list[str]:
    if not re.search(r"""['"\t]""", line):  # most lines, and much faster
        return ["" if value == "?" else value for value in map(str.strip, line.split(","))]
    return [_unquoted(found[1]) for found in _VALUE.finditer(line) if found[0]]


def _cells(line: str, number: int, omitted: list[str]) -> list[str]:
    if line.startswith("{"):
        given = {int(at): _unquoted(v.strip()) for at, v in _SPARSE_VALUE.findall(line.strip("{}"))}
        cells = [given.pop(at, absent) for at, absent in enumerate(omitted)] + list(given.values())
    else:
        cells = _values(line)
    if len(cells) != len(omitted):
        values, attributes = count(len(cells), "value"), count(len(omitted), "attribute")
        raise InputError(f"line {number} has {values} for {attributes}.")
    return cells


def _hierarchy(declared: str) -> Hierarchy:
    """Clus lists a tree's paths, or a DAG's ``parent/child`` links from a node called root."""
    paths = [item.strip().split("/") for item in declared.split(",") if item.strip()]
    if all(len(path) == 2 for path in paths) and any(path[0] == "root" for path in paths):
        return Hierarchy.from_edges((parent, child) for parent, child in paths)
    prefixes = (path[: end + 1] for path in paths for end in range(len(path)))
    return Hierarchy.from_named_paths((prefix, "/".join(prefix)) for prefix in prefixes)


def _deepest(labels: "pd.Series[str]", hierarchy: Hierarchy) -> "pd.Series[str]":
    """A label lists its nodes, joined by @; all must lie above the deepest."""
    node_of = {node_id: node for node, node_id in enumerate(hierarchy.ids)}
    deepest = {}
    for line, label in labels.drop_duplicates().items():
        listed = [part.strip() for part in label.split("@")]
        if unknown := [part for part in listed if part not in node_of]:
            deepest[label] = unknown[0]  # refused later, as any unknown label is
            continue
        nodes = np.array([node_of[part] for part in listed])
        if not np.isin(nodes, hierarchy.ancestors[[nodes.max()]].indices).all():
            raise InputError(
                f"line {line} has more than one label, {quote(label)}. Multi-label rows are not "
                "supported: keep one path a row."
            )
        deepest[label] = hierarchy.ids[nodes.max()]
    return labels.map(deepest)
