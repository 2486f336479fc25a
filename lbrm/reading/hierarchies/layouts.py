"""From any supported source to a `Hierarchy`."""

import io
import os
import re
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import Any

from lbrm.base import limits
from lbrm.base.errors import InputError, note, within
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.reading.files import File, damaged_as
from lbrm.reading.hierarchies.edge_lists import from_rows
from lbrm.reading.hierarchies.json_trees import from_json
from lbrm.reading.labels.paths import find_separator, mend_spacing, split_path, without_rank
from lbrm.reading.tables.formats import WORKBOOKS, parse_json
from lbrm.reading.tables.grid import delimited_rows, sheet_rows
from lbrm.reading.tables.table import cell_text, tidy

_NEWICK = (".nwk", ".newick", ".tre", ".tree")
_BULLET = re.compile(r"^[-*•+] ")
_SMALLER = "Keep only the part of the hierarchy that the labels use."


def read_hierarchy(
    source: Any, labels: Collection[str], encoding: str | None, notes: list[str]
) -> Hierarchy:
    """From a file, a networkx graph, a DataFrame, or the lists and dicts that JSON would give.

    ``labels``, folded, are the data's. They tell a header from a class, and which way links run.
    """
    if isinstance(source, Hierarchy):
        return source
    if hasattr(source, "is_directed"):
        return Hierarchy.from_graph(source)
    if hasattr(source, "columns"):
        rows = [list(source.columns), *source.to_numpy().tolist()]
        return from_rows(
            [(n, list(map(cell_text, row))) for n, row in enumerate(rows)], labels, notes
        )
    if not isinstance(source, File | str | os.PathLike):
        content = (
            dict(source)
            if isinstance(source, Mapping)
            else [list(i) if isinstance(i, tuple) else i for i in source]
        )
        return from_json(content, labels, notes)
    file = File.of(source)
    with within(file.name):
        if file.suffix in WORKBOOKS:
            return from_rows(sheet_rows(file, None)[0], labels, notes)
        text = file.text(encoding, limits.HIERARCHY_BYTES)
        if file.suffix == ".json" or re.match(r'\s*(\{\s*"|\[\s*[{\["])', text):
            return from_json(parse_json(text), labels, notes)
        if file.suffix == ".obo":
            return _from_obo(text, notes)
        if file.suffix in _NEWICK or re.fullmatch(r"\s*\(.*;\s*", text, re.S):
            return _from_newick(text)
        limits.at_most(text.count("\n"), 4 * limits.NODES, "lines", _SMALLER)
        if file.suffix == ".md":
            return _from_outline(_markdown_outline(text))
        return _from_text(text, file.suffix in (".csv", ".tsv"), labels, notes)


def _from_text(text: str, tabular: bool, labels: Collection[str], notes: list[str]) -> Hierarchy:
    lines = [line.rstrip() for line in text.splitlines() if line.strip() and line[0] != "#"]
    if not lines:
        raise InputError("the file is empty but for comments.")
    rows = list(delimited_rows(text))
    split = sum(len(cells) > 1 for _, cells in rows) >= 0.9 * len(lines)
    if tabular and split:
        return from_rows(rows, labels, notes)
    if tabular:
        lines = [cells[0] for _, cells in rows if cells and cells[0].strip()]
    is_outline = len(set(map(_indent, lines))) > 1 or all(map(_BULLET.match, lines))
    if is_outline and not any(SEPARATOR in line for line in lines):
        return _from_outline(lines)
    numbered = [re.fullmatch(r"(\S*\d\S*)(?: [-–] |\t)(.+)", line.strip()) for line in lines]
    entries = (
        [(tidy(m[2]), m[1]) for m in numbered if m]
        if all(numbered)
        else [(tidy(line), "") for line in lines]
    )
    separator = find_separator({path for path, _ in entries})
    if separator is None and split:
        return from_rows(rows, labels, notes)
    if separator is None and all(
        len(line.split()) == 2 and tidy(line).casefold() not in labels for line in lines
    ):
        return from_rows([(n, line.split()) for n, line in enumerate(lines, 1)], labels, notes)
    if entries[0][0].lower() in ("path", "paths", "category", "label", "taxonomy", "lineage"):
        entries = entries[1:]
    paths = mend_spacing([split_path(path, separator) for path, _ in entries])
    paths = [[name for name in map(without_rank, path) if name] for path in paths]
    return Hierarchy.from_named_paths(zip(paths, (node_id for _, node_id in entries), strict=True))


def _markdown_outline(text: str) -> list[str]:
    """Headings are indented by their rank, and all else further than any heading."""
    lines = (re.match(r"(#{1,6}(?= ))?(.*)", line) for line in text.splitlines() if line.strip())
    return [" " * len(m[1]) + m[2].strip() if m[1] else " " * 8 + m[2] for m in lines if m]


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip(" \u00a0│├└─"))


def _from_outline(lines: list[str]) -> Hierarchy:
    open_levels: list[tuple[int, str]] = []
    paths = []
    for line in lines:
        indent, closed = _indent(line), None
        while open_levels and open_levels[-1][0] >= indent:
            closed = open_levels.pop()[0]
        name = _BULLET.sub("", tidy(line.expandtabs(4)[indent:]))
        if closed is not None and closed != indent:
            raise InputError(
                f"the indent of “{name}” matches no level above it. Line it up with its siblings."
            )
        open_levels.append((indent, name))
        limits.at_most(len(open_levels) - 1, limits.DEPTH, "levels", _SMALLER)
        paths.append([part for _, name in open_levels for part in name.split(SEPARATOR)])
    return Hierarchy.from_paths(paths)


def _from_newick(text: str) -> Hierarchy:
    import newick

    marks = re.findall(r"[(),]", re.sub(r"'[^']*'", "", text))
    limits.at_most(len(marks) - marks.count(")"), limits.NODES, "nodes", _SMALLER)
    depths = accumulate({"(": 1, ")": -1, ",": 0}[mark] for mark in marks)
    limits.at_most(max(depths, default=0), limits.DEPTH, "levels", _SMALLER)
    with damaged_as("Newick tree"):
        (root,) = newick.loads(re.sub(r"\s*[\r\n]\s*", "", text), strip_comments=True)
    names: dict[int, str] = {}
    nodes = list(root.walk())
    for node in reversed(nodes):
        name = tidy(node.unquoted_name or "")
        below = [leaf.unquoted_name or "?" for leaf in node.get_leaves()[:3]] if not name else []
        names[id(node)] = name or (
            "All" if node is root else " + ".join(below[:2]) + " …" * (len(below) > 2)
        )
    edges = [(id(node), id(child)) for node in nodes for child in node.descendants]
    tree = Hierarchy.from_edges(edges, {id(node): names[id(node)] for node in nodes})
    # Without quotes, Newick writes a space as an underscore: let labels use either.
    ids = tuple(name.replace("_", " ") if "_" in name else "" for name in tree.names)
    return Hierarchy(tree.names, tree.parents, ids)


def _from_obo(text: str, notes: list[str]) -> Hierarchy:
    import obonet

    limits.at_most(text.count("[Term]"), limits.NODES, "terms", _SMALLER)
    with damaged_as("OBO file"):
        graph = obonet.read_obo(io.StringIO("ontology: any\n" + text, newline=None))
    links = list(graph.edges(keys=True))  # from child to parent
    if others := [kind for _, _, kind in links if kind != "is_a"]:
        notes.append(
            note("Only is_a links make the hierarchy. Left out", len(others), "link", others[0])
        )
    names = {term: tidy(data.get("name", term)) for term, data in graph.nodes(data=True)}
    return Hierarchy.from_edges(
        [(parent, child) for child, parent, kind in links if kind == "is_a"], names
    )
