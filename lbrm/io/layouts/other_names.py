"""A class has many names: codes, addresses and synonyms. The labels show which are in use."""

from collections.abc import Set
from dataclasses import replace
from typing import TypeAlias

from lbrm._utils.errors import InputError, option, quote, quote_all
from lbrm.core.hierarchy import Hierarchy
from lbrm.io.cells import fold, tidy
from lbrm.io.descriptions import items
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import is_code
from lbrm.io.hierarchy_formats.source import Cells, Fields
from lbrm.io.layouts.building import Reading

#: For each folded name, the nodes that have it, with their own spelling of it.
Index: TypeAlias = dict[str, dict[int, str]]

#: A field names classes, and does not group them, if this share of its values has one class.
_OWN_VALUES = 0.9


def with_other_names(
    reading: Reading, fields: Fields, labels: Set[str], code_column: str | None
) -> Reading:
    """The codes that the labels use become the ids. Other names that they use become aliases."""
    indexes = {h: _index(h, cells) for h, cells in fields.items() if labels and _may_name(h)}
    indexes = {h: index for h, index in indexes.items() if _is_in_use(h, index, labels)}
    if not indexes:
        return reading
    tree = _with_ids_in_use(reading.hierarchy, indexes, labels, code_column)
    known = {*map(fold, (*tree.names, *tree.ids, *reading.aliases))}
    others: Index = {}
    for index in indexes.values():
        # A number may stand in any column by accident.
        new = {name for name in index.keys() - known if not name.replace(".", "").isdigit()}
        for name in sorted(new) if new & labels else ():
            others.setdefault(name, {}).update(index[name])
    if shared := sorted(name for name in labels & others.keys() if len(others[name]) > 1):
        nodes = others[shared[0]]
        raise InputError(
            f"the label {quote(next(iter(nodes.values())))} is another name of several classes: "
            f"{quote_all(tree.paths[list(nodes)])}. Write the one that you mean."
        )
    renamed = dict(zip(reading.hierarchy.ids, tree.ids, strict=True))
    aliases = {old: renamed.get(key, key) for old, key in reading.aliases.items()} | {
        name: tree.ids[node] or tree.paths[node]
        for nodes in others.values()
        if len(nodes) == 1
        for node, name in nodes.items()
    }
    return replace(reading, hierarchy=tree, aliases=aliases)


def _may_name(header: str) -> bool:
    others = (headers.PARENT, headers.CHILD, headers.RELATED, headers.EXCLUSION)
    is_other = headers.describes(header) or any(headers.means(each, header) for each in others)
    return headers.means(headers.SYNONYM, header) or not is_other


def _index(header: str, cells: Cells) -> Index:
    index: Index = {}
    is_list = header != headers.ANY_NAME and headers.means(headers.SYNONYM, header)
    for node, cell in cells:
        for name in filter(None, map(tidy, items(cell, is_list))):
            index.setdefault(name.casefold(), {})[node] = name
    return index


def _is_in_use(header: str, index: Index, labels: Set[str]) -> bool:
    are_own = sum(len(nodes) == 1 for nodes in index.values()) >= _OWN_VALUES * len(index)
    return not labels.isdisjoint(index) and (are_own or headers.means(headers.SYNONYM, header))


def _with_ids_in_use(
    tree: Hierarchy, indexes: dict[str, Index], labels: Set[str], code_column: str | None
) -> Hierarchy:
    """Of the fields of codes, the one that places most labels, and most of them on leaves."""
    own = _index("", [*enumerate(tree.names), *enumerate(tree.ids)])
    ways = {"": own} | {h: index for h, index in indexes.items() if _holds_ids(h, index)}
    placed = {h: {name: max(ways[h][name]) for name in labels & ways[h].keys()} for h in ways}

    def merit(header: str) -> tuple[bool, int, int]:
        is_given = bool(code_column) and fold(header) == fold(code_column or "")
        return is_given, len(placed[header]), tree.is_leaf[list(placed[header].values())].sum()

    best = max(ways, key=merit)
    for rival in () if code_column else ways:
        both = sorted(placed[best].keys() & placed[rival].keys())
        differing = [name for name in both if placed[best][name] != placed[rival][name]]
        if differing and merit(rival) == merit(best) and headers.means(headers.ID, rival):
            one, other = (tree.paths[placed[each][differing[0]]] for each in (best, rival))
            raise InputError(
                f"the labels fit two kinds of code: {quote(differing[0])} is {quote(one)}, but by "
                f"{quote(rival)} it is {quote(other)}. Name the one that you mean with "
                + option("code_column")
                + "."
            )
    if not best:
        return tree
    # The last for each node is the one that a label uses.
    in_order = sorted(ways[best], key=labels.__contains__)
    ids = {node: code for name in in_order for node, code in ways[best][name].items()}
    kept = ("" if fold(key) in ways[best] else key for key in tree.ids)
    return replace(tree, ids=tuple(ids.get(node, key) for node, key in enumerate(kept)))


def _holds_ids(header: str, index: Index) -> bool:
    """A column that counts or sorts the rows holds none."""
    if headers.means(headers.ID, header):
        return True
    is_measure = headers.means(headers.MEASURE, header) and all(map(str.isdigit, index))
    return all(map(is_code, index)) and not (is_measure or headers.means(headers.SYNONYM, header))
