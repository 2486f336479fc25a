"""From what layouts find, which is links, depths or paths, to a hierarchy."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from lbrm.base import limits
from lbrm.base.errors import note
from lbrm.core.hierarchy import Hierarchy
from lbrm.reading.hierarchies.evidence import Document

#: A path, and the id of its last node or "".
Entry = tuple[list[str], str]


def from_links(
    links: Sequence[tuple[str, str]], names: Mapping[str, str], notes: list[str]
) -> Hierarchy:
    """From (parent, child) pairs. A top node has "" or itself as its parent."""
    spellings: dict[str, Counter[str]] = {}
    for key in (key for link in links for key in link if key):
        # Codes have names of their own, and their case may matter.
        spellings.setdefault(key if names else key.casefold(), Counter())[key] += 1
    usual = {key: found.most_common(1)[0][0] for found in spellings.values() for key in found}
    if merged := [key for key in usual if usual[key] != key]:
        what = "Names that differ only in letter case were merged"
        notes.append(note(what, len(merged), "name", merged[0]))
    edges = [(usual[parent], usual[child]) for parent, child in links if parent]
    has_parent = {child for parent, child in edges if parent != child}
    edges = [(parent, child) for parent, child in edges if parent != child or child in has_parent]
    return Hierarchy.from_edges(edges, {key: names.get(key) or key for key in usual.values()})


def from_depths(rows: Iterable[tuple[int, str, str]]) -> Hierarchy:
    """From each row's depth, name and id. Its parent is the nearest shallower row above it."""
    above: list[tuple[int, str]] = []
    links, names = [], {}
    for depth, name, key in rows:
        while above and above[-1][0] >= depth:
            above.pop()
        parent = above[-1][1] if above else ""
        # A node without an id is known by its path, so that names may repeat.
        key = key or f"{parent}\0{name}"
        links.append((parent, key))
        names[key] = name
        above.append((depth, key))
        limits.at_most(len(above) - 1, limits.DEPTH, "levels", limits.PRUNE)
    tree = from_links(links, names, [])
    return Hierarchy(
        tree.names, tree.parents, tuple("" if "\0" in key else key for key in tree.ids)
    )


def without_titles(entries: list[Entry], document: Document, notes: list[str]) -> list[Entry]:
    """First lines that are no labels and have nothing under them, where all other tops have."""
    parents = {path[0] for path, _ in entries if len(path) > 1}
    lone = [
        at
        for at, (path, key) in enumerate(entries)
        if path[0] not in parents and not key and not document.is_label(path[0])
    ]
    if parents and lone and lone == list(range(len(lone))):
        notes.append(note("Skipped as a title", len(lone), "line", entries[0][0][0]))
        return entries[len(lone) :]
    return entries
