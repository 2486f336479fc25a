"""Codes that number places in a tree, while a class may stand at several of them."""

import re
from collections.abc import Reversible

from lbrm._utils.notes import note
from lbrm.io.cells import fold
from lbrm.io.hierarchy_formats.source import HierarchySource

#: Under two parents, such a name means two classes.
_CATCH_ALL = re.compile(
    r"(others?|misc\w*|general|various|unspecified|unknown|none|rest|sonstige\w*|autres?|otr[oa]s)"
    r"\W*|.*\b(n\.?e\.?[cs]\.?|not elsewhere \w+)",
    re.I,
)


def same_classes(
    source: HierarchySource, at: int, parents: dict[str, str], titles: dict[str, str]
) -> dict[str, str]:
    """For each further place of a class, its first. The labels show what a class is."""
    table = source.table
    used = max(range(table.width), key=lambda each: (table.count_labels(each), each == at))
    if used != at and table.holds_codes(used):
        same = _first_places(
            parents, dict(zip(table.columns[at], table.columns[used], strict=True))
        )
        return same if all(titles[code] == titles[same[code]] != "" for code in same) else {}
    are_paths = all(code[len(parent) :][:1] == "." for code, parent in parents.items() if parent)
    same = _first_places(parents, titles)
    apart = {titles[code] for code in same if titles.get(parents[code]) != titles[code]}
    if not are_paths or any(map(source.is_label, parents)) or any(map(_CATCH_ALL.fullmatch, apart)):
        return {}
    return same if any(fold(name) in source.whole_labels for name in apart) else {}


def _first_places(codes: Reversible[str], key_of: dict[str, str]) -> dict[str, str]:
    first = {key_of[code]: code for code in reversed(codes)}
    return {c: first[key_of[c]] for c in codes if key_of[c] and first[key_of[c]] != c}


def joined(
    links: list[tuple[str, str]], same: dict[str, str], notes: list[str]
) -> list[tuple[str, str]]:
    """The links between classes, from those between places."""
    import networkx as nx  # slow to import

    links = [(same.get(parent, parent), same.get(child, child)) for parent, child in links]
    graph = nx.DiGraph(links)
    what = "A name at several places is one class, since the labels name no place"
    notes.append(note(what, len(same), "further place", next(iter(same))))
    # Two names may each stand above the other somewhere. The way from the top settles it.
    tops = [key for key, parents in graph.in_degree if not parents]
    depth = {key: at for at, keys in enumerate(nx.bfs_layers(graph, tops)) for key in keys}
    ring = {
        v: at for at, nodes in enumerate(nx.strongly_connected_components(graph)) for v in nodes
    }
    back = {(a, b) for a, b in graph.edges if ring[a] == ring[b] and (depth[a], a) >= (depth[b], b)}
    if back:
        what = "Links that would put a class above itself were left out"
        notes.append(note(what, len(back), "link", " to ".join(min(back))))
    return [link for link in links if link not in back]
