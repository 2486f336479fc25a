"""The check after any layout: what it left unused is held against the tree that it found."""

from collections import Counter

import numpy as np

from lbrm._utils.errors import option, quote
from lbrm._utils.notes import Note, as_warning, note
from lbrm.core.hierarchy import ROOT, SEPARATOR, Hierarchy
from lbrm.io.cells import BLANKS, fold
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable, is_code
from lbrm.io.hierarchy_formats.source import Cells, Fields, HierarchySource
from lbrm.io.layouts.building import NO_NODE, Reading
from lbrm.io.layouts.codes import seem_nested

_NEARLY_ALL = 0.9
#: A level has at most this many classes for each one below it.
_BROADER = 0.8


def other_fields(source: HierarchySource, reading: Reading) -> Fields:
    """What the file says of its classes, besides what the layout has used."""
    if not reading.columns:
        return reading.fields
    table = source.table
    rows = [(row, node) for row, node in enumerate(reading.row_nodes) if node != NO_NODE]
    return {
        table.title(at): [(node, table.written(at)[row]) for row, node in rows]
        for at in range(table.width)
        if at not in reading.columns
    }


def account_for(source: HierarchySource, reading: Reading) -> list[str]:
    """The notes on a reading, with a warning for each column that tells another story."""
    if not reading.columns:
        return reading.notes
    assert reading.row_nodes, "a layout that uses columns must say which class each row stands for"
    table = source.table
    unused = [at for at in range(table.width) if at not in reading.columns]
    notes = [*table.notes, *reading.notes, *_inference(reading), *_skipped_lines(table, reading)]
    if _starts_with_a_stray(source, reading):
        stray = _name(reading.hierarchy, reading.row_nodes[0])
        doubt = f"The hierarchy’s first line, {stray}, was read as a class, but may be a header."
        notes.append(as_warning(doubt))
    if idle := [at for at in unused if not headers.describes(table.header[at])]:
        notes.append(note("Not used for the hierarchy", len(idle), "column", table.title(idle[0])))
    for at in unused:
        if objection := _objection(table, at, reading):
            notes.append(as_warning(f"The hierarchy’s column {quote(table.title(at))} ", objection))
    return [*notes, *_unread_codes(source, reading)]


def _unread_codes(source: HierarchySource, reading: Reading) -> list[Note]:
    """A list that was read as flat may have too many gaps to prove that its codes nest."""
    table = source.table
    columns = range(table.width) if reading.hierarchy.depth == 1 and not source.named else ()
    return [
        as_warning(
            f"The hierarchy was read as flat, but the codes in {quote(table.title(at))} may nest. "
            "If they do, pass ",
            option("layout", "codes") + ".",
        )
        for at in columns
        if table.holds_codes(at) and table.is_unique(at) and seem_nested(table.columns[at])
    ][:1]


def _inference(reading: Reading) -> list[str]:
    tree = reading.hierarchy
    if not reading.inferred_from or tree.depth < 1:
        return []
    link = _link(tree, int(tree.levels.argmax()))
    return [f"The hierarchy’s links were inferred from {reading.inferred_from}: {link}."]


def _skipped_lines(table: ClassTable, reading: Reading) -> list[str]:
    rows = [row for row, node in enumerate(reading.row_nodes) if node == NO_NODE]
    if not rows:
        return []
    example = next(column[rows[0]] for column in table.columns if column[rows[0]])
    return [note("Skipped as a title, or for naming no class", len(rows), "line", example)]


def _starts_with_a_stray(source: HierarchySource, reading: Reading) -> bool:
    """Whether the first line is a branch of its own, as no other is, and no label names it."""
    tree, first = reading.hierarchy, reading.row_nodes[0]
    if any(source.table.header) or first in (NO_NODE, ROOT) or is_code(tree.ids[first]):
        return False
    tops = tree.cut(np.array([node for node in reading.row_nodes if node != NO_NODE]), 1)
    alone = [top for top, lines in Counter(tops.tolist()).items() if lines == 1]
    is_named = any(source.is_label(tree.names[node]) for node in tree.lineage(first)[1:])
    return alone == [tops[0]] and not is_named


def _objection(table: ClassTable, at: int, reading: Reading) -> str:
    """Completes "The column …", if it does not fit the tree."""
    rows = zip(reading.row_nodes, table.columns[at], strict=True)
    cells = [(node, cell) for node, cell in rows if node != NO_NODE and cell.lower() not in BLANKS]
    if 2 * len(cells) <= len(table):
        return ""
    tree = reading.hierarchy
    depths = [(node, cell) for node, cell in cells if cell.isdecimal()]
    if at in table.headed(headers.DEPTH) and len(depths) >= _NEARLY_ALL * len(cells):
        return _other_depths(tree, depths)
    objection = _other_parents(tree, cells, at in table.headed(headers.PARENT))
    if objection or table.is_aside(at):
        return objection
    return _level_above(tree, cells) or ("" if table.holds_codes(at) else _level_below(tree, cells))


def _name(tree: Hierarchy, node: int) -> str:
    return quote(tree.names[node])


def _link(tree: Hierarchy, node: int) -> str:
    return f"{_name(tree, node)} lies under {_name(tree, tree.main_parents[node])}"


def _other_depths(tree: Hierarchy, cells: Cells) -> str:
    """Levels may be counted from the top or from the leaves, but they change along each link."""
    level = {node: int(cell) for node, cell in cells}
    below = [node for node in level if node != ROOT and tree.parents[node] != (ROOT,)]
    steps = {v: level[v] - level[up] for v in below if (up := int(tree.main_parents[v])) in level}
    against = min(([v for v in steps if sign * steps[v] <= 0] for sign in (1, -1)), key=len)
    if tree.depth == 1 and len({level[node] for node in level if node != ROOT}) > 1:
        return "has several levels, but no class was found to lie under another."
    if len(against) <= (1 - _NEARLY_ALL) * len(steps):
        return ""
    return f"gives other levels than the links do: as it was read, {_link(tree, against[0])}."


def _other_parents(tree: Hierarchy, cells: Cells, says_parent: bool) -> str:
    """Whether its cells name classes, other than the row's own or those above that."""
    nodes_called: dict[str, set[int]] = {}
    for node in range(len(tree)):
        for key in (tree.names[node], tree.ids[node]):
            nodes_called.setdefault(fold(key), set()).add(node)
    # Of a path, the last name but one is the parent's.
    named = [(v, nodes_called.get(fold(cell.split(SEPARATOR)[-2:][0]))) for v, cell in cells]
    claims = [(node, above) for node, above in named if above]
    against = [(node, min(above)) for node, above in claims if not _has_above(tree, node, above)]
    if len(claims) < _NEARLY_ALL * len(cells) or not against:
        return ""
    # Counts and ranks are ids by chance, and a cross-reference names another class on each row.
    values = {cell for _, cell in cells}
    could_be_parents = len(values) < _BROADER * len(cells) and not _are_counts(values)
    if not (says_parent or could_be_parents or 2 * len(against) < len(claims) > 2 * len(values)):
        return ""
    node, other = against[0]
    return (
        f"gives other parents: by it, {_name(tree, node)} lies under {_name(tree, other)}, but as "
        f"it was read, {_link(tree, node)}. If the column is right, name it with "
        + option("parent_column")
        + "."
    )


def _has_above(tree: Hierarchy, node: int, others: set[int]) -> bool:
    lineage = tree.ancestors.indices[tree.ancestors.indptr[node] : tree.ancestors.indptr[node + 1]]
    return node == ROOT or not others.isdisjoint(lineage.tolist())


def _are_counts(values: set[str]) -> bool:
    return all(map(str.isdecimal, values)) and max(map(int, values)) <= 10 * len(values)


def _level_above(tree: Hierarchy, cells: Cells) -> str:
    """Whether each value heads whole branches of one class, and the values divide that class."""
    value_of = dict(cells)
    heads: dict[str, list[int]] = {}
    for node, value in value_of.items():
        if node != ROOT and (
            tree.parents[node] == (ROOT,) or value_of.get(tree.main_parents[node]) != value
        ):
            heads.setdefault(value, []).append(node)
    parents = {value: {tree.main_parents[node] for node in nodes} for value, nodes in heads.items()}
    nested = [value for value in heads if len(parents[value]) == 1]
    branches = sum(len(heads[value]) for value in nested)
    groups_them = _NEARLY_ALL * len(heads) <= len(nested) <= _BROADER * branches
    if not (groups_them and len(nested) > len(set().union(*parents.values()))):
        return ""
    value = max(nested, key=lambda value: len(heads[value]))
    one, other, *_ = heads[value]
    return (
        f"was not used, but may be another level: it puts {_name(tree, one)} and "
        f"{_name(tree, other)} together under {quote(value)}."
    )


def _level_below(tree: Hierarchy, cells: Cells) -> str:
    """Whether it tells apart the rows that were read as one leaf."""
    leaves = [pair for pair in cells if tree.is_leaf[pair[0]] and len(tree.parents[pair[0]]) == 1]
    values = Counter(node for node, _ in dict.fromkeys(leaves))
    if not values or len(values) > _BROADER * len({cell for _, cell in leaves}):
        return ""
    leaf, number = values.most_common(1)[0]
    return f"was not used, but may be another level: it divides {_name(tree, leaf)} into {number}."
