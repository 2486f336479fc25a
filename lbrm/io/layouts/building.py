"""From what layouts find, which is links, depths or paths, to a hierarchy."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lbrm._utils.notes import as_warning, note
from lbrm.core.hierarchy import Hierarchy
from lbrm.io.hierarchy_formats.source import Fields, HierarchySource, check_depth

NO_NODE = -1
#: Joins the parts of a key that is not the file's own. No text that is read holds it.
_MADE_UP = "\0"
#: Where more of the ids than this share a class, they number something else, such as specimens.
_FEW_NAMESAKES = 0.2


@dataclass(frozen=True)
class Reading:
    """What a layout makes of a hierarchy's file."""

    hierarchy: Hierarchy
    notes: list[str] = field(default_factory=list)
    #: Former ids, each with the present one.
    aliases: dict[str, str] = field(default_factory=dict)
    #: The node that each row stands for, or `NO_NODE`.
    row_nodes: Sequence[int] = ()
    #: The columns of the table that were used; none, if the file was not read as one.
    columns: frozenset[int] = frozenset()
    #: Completes "The links were inferred from …", unless the file states them.
    inferred_from: str = ""
    #: What else the file says of its classes, if it was not read as a table.
    fields: Fields = field(default_factory=dict)

    def using(self, *columns: int | None, inferred_from: str = "") -> "Reading":
        used = frozenset(at for at in columns if at is not None)
        return replace(self, columns=used, inferred_from=inferred_from)


class Step(NamedTuple):
    """A class on a path. Namesakes with different ids are different classes."""

    name: str
    id: str = ""


def from_links(
    links: Sequence[tuple[str, str]], names: Mapping[str, str], row_keys: Iterable[str] = ()
) -> Reading:
    """From (parent, child) pairs. A top node has "" or itself as its parent.

    ``names`` are those of keys that are mere codes. A layout that reads the table must also give
    ``row_keys``: the class for which each of its rows stands.
    """
    keys, notes = [key for link in links for key in link if key], list[str]()
    # Codes have names of their own, and their case may matter.
    usual = {key: key for key in keys} if names else _usual_spellings(keys, notes)
    edges = [(usual[parent], usual[child]) for parent, child in links if parent]
    has_parent = {child for parent, child in edges if parent != child}
    edges = [(parent, child) for parent, child in edges if parent != child or child in has_parent]
    tree = Hierarchy.from_edges(edges, {key: names.get(key) or key for key in usual.values()})
    node_of = {key: node for node, key in enumerate(tree.ids)}
    rows = [node_of[usual[key]] if key in usual else NO_NODE for key in row_keys]
    ids = tuple("" if _MADE_UP in key else key for key in tree.ids)
    return Reading(replace(tree, ids=ids), notes, row_nodes=rows)


def _usual_spellings(keys: list[str], notes: list[str]) -> dict[str, str]:
    spellings: dict[str, Counter[str]] = {}
    for key in keys:
        spellings.setdefault(key.casefold(), Counter())[key] += 1
    usual = {key: found.most_common(1)[0][0] for found in spellings.values() for key in found}
    if merged := [key for key in usual if usual[key] != key]:
        what = "Names that differ only in letter case were merged"
        notes.append(note(what, len(merged), "name", merged[0]))
    return usual


def from_titled_links(
    links: Sequence[tuple[str, str]], row_keys: Sequence[str], titles: Sequence[str]
) -> Reading:
    """As `from_links`, with each row's key and its title, if it has one."""
    titled = [(key, title) for key, title in zip(row_keys, titles, strict=True) if key and title]
    names = dict(titled)
    reading = from_links(links, names, row_keys)
    if twice := list(dict.fromkeys(key for key, title in titled if names[key] != title)):
        remark = note("An id with several names is one class", len(twice), "id", twice[0])
        # Throughout a file they are translations or synonyms. A few are two classes with one id.
        reading.notes.append(as_warning(remark) if len(twice) < len(names) / 2 else remark)
    return reading


def parent_rows(depths: Sequence[int]) -> list[int | None]:
    """For each row of an outline, the nearest shallower row above it.

    >>> parent_rows([0, 2, 4, 2, 0])
    [None, 0, 1, 0, None]
    """
    above: list[int] = []
    parents = []
    for row, depth in enumerate(depths):
        while above and depths[above[-1]] >= depth:
            above.pop()
        check_depth(len(above))
        parents.append(above[-1] if above else None)
        above.append(row)
    return parents


def from_depths(rows: Iterable[tuple[int, str, str]]) -> Reading:
    """From each row's depth, name and id."""
    depths, names, ids = zip(*rows, strict=True)
    links: list[tuple[str, str]] = []
    for above, name, key in zip(parent_rows(depths), names, ids, strict=True):
        parent = "" if above is None else links[above][1]
        # A node without an id is known by its path, so that names may repeat.
        links.append((parent, key or parent + _MADE_UP + name))
    return from_titled_links(links, [key for _, key in links], names)


def tree_of_paths(paths: Sequence[tuple[str, ...]]) -> tuple[Hierarchy, list[int]]:
    """The tree, and the node at the end of each path. An empty path has `NO_NODE`."""
    keys = {path: str(at) for at, path in enumerate(dict.fromkeys(paths)) if path}
    tree = Hierarchy.from_named_paths(keys.items())
    node_of = {key: node for node, key in enumerate(tree.ids)}
    nodes = [node_of[keys[path]] if path else NO_NODE for path in paths]
    return replace(tree, ids=("",) * len(tree)), nodes


def from_paths(
    source: HierarchySource, paths: Sequence[Sequence[Step]], row_ids: list[str]
) -> Reading:
    """From a path for each row, which may be empty, and the id of the class at its end or ""."""
    notes: list[str] = []
    rows = _told_apart(source, list(map(tuple, paths)), row_ids, notes)
    shape, row_nodes = tree_of_paths([tuple(map(_MADE_UP.join, path)) for path in rows])
    names, _, ids = zip(*(name.partition(_MADE_UP) for name in shape.names), strict=True)
    own = {node: key for node, key in zip(row_nodes, row_ids, strict=True) if key}
    ids = tuple(own.get(node, key) for node, key in enumerate(ids))
    return Reading(Hierarchy(names, shape.parents, ids), notes, row_nodes=row_nodes)


def _told_apart(
    source: HierarchySource, paths: list[tuple[Step, ...]], ids: list[str], notes: list[str]
) -> list[tuple[Step, ...]]:
    """Two ids with one path are two classes, unless the ids are of things that lie in a class."""
    first: dict[tuple[Step, ...], str] = {}
    rows = [(path, key) for path, key in zip(paths, ids, strict=True) if path and key]
    later = {(path, key): None for path, key in rows if first.setdefault(path, key) != key}
    if not later:
        return paths
    is_named = any(source.is_label(path[-1].name) for path, _ in later)
    are_few = len(later) <= _FEW_NAMESAKES * len(rows)
    if any(map(source.is_label, ids)) or (are_few and not is_named):
        return [
            (*path[:-1], Step(path[-1].name, key)) if (path, key) in later else path
            for path, key in zip(paths, ids, strict=True)
        ]
    what = "Ids that share a name and a place were read as one class, since no label is an id"
    notes.append(note(what, len(later), "id", next(iter(later))[1]))
    return paths


def from_names(source: HierarchySource, paths: list[list[str]], row_ids: list[str]) -> Reading:
    """As `from_paths`, less any titles: first lines that are no labels and have no children."""
    parents = {path[0] for path in paths if len(path) > 1}
    lone = [
        at
        for at, (path, key) in enumerate(zip(paths, row_ids, strict=True))
        if path and path[0] not in parents and not key and not source.is_label(path[0])
    ]
    titles = len(lone) if parents and lone == list(range(len(lone))) else 0
    # Without labels to tell, a single word is likelier a class that sorts first.
    if not source.labels and all(" " not in path[0] for path in paths[:titles]):
        titles = 0
    steps = [list(map(Step, path)) if at >= titles else [] for at, path in enumerate(paths)]
    return from_paths(source, steps, row_ids)
