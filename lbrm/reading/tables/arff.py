"""ARFF, with the ``hierarchical`` attribute of Clus, which other readers reject."""

import csv
import re

import numpy as np
import pandas as pd

from lbrm.base.errors import InputError, quote
from lbrm.core.hierarchy import Hierarchy
from lbrm.reading.files import File
from lbrm.reading.tables.table import Table, column_names

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|\S+)\s+(.*)""", re.I)
_COMMENT = re.compile(r"""^((?:'[^']*'|"[^"]*"|[^'"%])*)%.*""")


def read_arff(file: File, encoding: str | None) -> Table:
    kinds: list[tuple[str, str]] = []
    rows: dict[int, list[str]] = {}
    omitted: list[str] = []
    in_data = False
    for number, line in enumerate(map(str.strip, file.text(encoding).splitlines()), 1):
        if not (line := _COMMENT.sub(r"\1", line).rstrip() if "%" in line else line):
            continue
        if in_data:
            rows[number] = _cells(line, number, omitted)
        elif attribute := _ATTRIBUTE.match(line):
            kinds.append((attribute[1].strip("'\""), attribute[2]))
            # A sparse row leaves out zeros, and for a nominal attribute its first value.
            omitted.append([*_split(attribute[2]), ""][0] if attribute[2].startswith("{") else "0")
        else:
            in_data = line.lower().startswith("@data")
    if not rows:
        raise InputError("it is not ARFF, or is empty: no rows follow an @DATA line.")
    names = column_names([name for name, _ in kinds])
    frame = pd.DataFrame(list(rows.values()), list(rows), names, dtype="str").replace("?", "")
    roles, label, hierarchy = {}, None, None
    for name, (_, kind) in zip(names, kinds, strict=True):
        if kind.lower().startswith("hierarchical"):
            label, hierarchy = name, _hierarchy(kind[len("hierarchical") :])
            frame[name] = _deepest(frame[name], hierarchy)
        elif kind.startswith("{"):
            roles[name] = "category"
    return Table(file.name, frame, None, "line", (), label, hierarchy, roles)


def _split(line: str) -> list[str]:
    mark = '"' if '"' in line else "'"
    return next(csv.reader([line.strip("{} ")], quotechar=mark, skipinitialspace=True), [])


def _cells(line: str, number: int, omitted: list[str]) -> list[str]:
    cells, width = _split(line), len(omitted)
    if line.startswith("{"):
        given = dict(cell.strip().partition(" ")[::2] for cell in cells)
        cells = [given.pop(str(at), omitted[at]).strip("'\"") for at in range(width)] + list(given)
    if len(cells) != width:
        raise InputError(f"line {number} has {len(cells)} values for {width} attributes.")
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
