"""Moving a class, merging two, and dropping a level."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import InputError, count, quote
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.io.cells import fold
from lbrm.io.labels.lookup import NodeLookup


@dataclass(frozen=True, eq=False)
class Draft:
    """A hierarchy after some edits. Each edit gives a new draft."""

    hierarchy: Hierarchy
    #: For each node of the original hierarchy, the node that its rows are now labelled with.
    numbers: Ints
    #: For each of those, whether it is still there, alone or merged with another.
    is_kept: Bools
    #: For each node of this hierarchy, the original one whose place and id it has.
    originals: Ints
    #: The edits so far, in words.
    edits: tuple[str, ...] = ()

    @classmethod
    def of(cls, tree: Hierarchy) -> Self:
        return cls(tree, np.arange(len(tree)), np.ones(len(tree), bool), np.arange(len(tree)))

    def level_of(self, originals: Ints) -> int:
        """The level at which most of these nodes of the original hierarchy now lie."""
        return int(np.bincount(self.hierarchy.levels[self.numbers[originals]]).argmax())

    def move(self, node: int, parent: int) -> "Draft":
        """With all that lies below it. In a DAG it loses its other parents."""
        tree = self.hierarchy
        name, place = quote(tree.names[node]), quote(tree.paths[parent])
        if tree.is_under(node)[parent]:
            raise InputError(f"{name} cannot move under {place}, which lies within it.")
        if tree.is_leaf[parent]:
            raise InputError(
                f"{name} cannot move under {place}, which is a leaf. Merge the two, or choose a "
                "class that has others under it."
            )
        if tree.parents[node] == (parent,):
            raise InputError(f"{name} is already under {place}.")
        links = _Links(tree)
        links.parents[node] = [parent]
        links.remove_emptied(node)
        return self._then(links, f"Moved {name} under {place}")

    def merge(self, node: int, into: int) -> "Draft":
        """Two leaves, or two branches. The new class has the place and the id of the second."""
        tree = self.hierarchy
        both = f"{quote(tree.names[node])} and {quote(tree.names[into])}"
        if tree.is_under(node)[into] or tree.is_under(into)[node]:
            raise InputError(f"{both} cannot be merged, since one is, or lies within, the other.")
        if tree.is_leaf[node] != tree.is_leaf[into]:
            raise InputError(
                f"{both} cannot be merged, since only one is a leaf. Move it under the other."
            )
        links = _Links(tree)
        if fold(tree.names[node]) != fold(tree.names[into]):
            links.names[into] = f"{tree.names[into]} + {tree.names[node]}"
        links.remove(node, heir=into, adoptive=[into])
        links.merged.add(node)
        links.remove_emptied(into)
        return self._then(links, f"Merged {both}")

    def drop_level(self, level: int) -> "Draft":
        """Its branches go, and their children move up. The last level merges into its parents."""
        tree = self.hierarchy
        if tree.depth < 2:
            raise InputError("the hierarchy has one level, which cannot be dropped.")
        if not 1 <= level <= tree.depth:
            levels = count(tree.depth, "level")
            raise InputError(f"the hierarchy has {levels}, so there is no level {level}.")
        links, is_last = _Links(tree), level == tree.depth
        for node in np.flatnonzero((tree.levels == level) & (is_last | ~tree.is_leaf)).tolist():
            links.remove(node, int(tree.main_parents[node]), list(tree.parents[node]))
        return self._then(links, f"Dropped level {level}")

    def _then(self, links: "_Links", edit: str) -> "Draft":
        tree, numbers, was = links.hierarchy()
        if len(tree.leaves) < 2:
            raise InputError("that would leave only one class, and nothing to tell apart.")
        is_kept = np.isin(self.numbers, [*links.parents, *links.merged]) & self.is_kept
        return Draft(tree, numbers[self.numbers], is_kept, self.originals[was], (*self.edits, edit))


def named_edits(
    source: Dataset,
    moves: Iterable[Sequence[str]],
    merges: Iterable[Sequence[str]],
    levels: Iterable[int],
) -> Draft:
    """Moves, then merges, then dropped levels. Classes are named as in the source's hierarchy."""
    lookup = NodeLookup(source.hierarchy, source.spec.labels.aliases if source.spec else None)
    draft = Draft.of(source.hierarchy)
    for edit, pairs in ((Draft.move, moves), (Draft.merge, merges)):
        for pair in pairs:
            if isinstance(pair, str) or len(pair) != 2:
                raise InputError(f"classes are merged in pairs, and {quote(pair)} is not one.")
            first, second = (lookup.named(str(name)) for name in pair)
            draft = edit(draft, int(draft.numbers[first]), int(draft.numbers[second]))
    for level in sorted(set(levels), reverse=True):
        draft = draft.drop_level(level)
    return draft


class _Links:
    """A hierarchy while it is edited. Nodes keep their numbers until it is built again."""

    def __init__(self, tree: Hierarchy) -> None:
        self.tree = tree
        self.parents = {node: list(above) for node, above in enumerate(tree.parents)}
        self.names = dict(enumerate(tree.names))
        #: For each node, the one that takes its rows.
        self.heirs = np.arange(len(tree))
        self.merged: set[int] = set()

    def remove(self, node: int, heir: int, adoptive: list[int]) -> None:
        """Its rows go to the ``heir``, and its children to the ``adoptive`` parents."""
        del self.parents[node]
        self.heirs[node] = heir
        for child in self.tree.children[node].tolist():
            if child in self.parents:
                others = [parent for parent in self.parents[child] if parent != node]
                self.parents[child] = others + adoptive

    def remove_emptied(self, heir: int) -> None:
        """Branches that have lost their last child. A row labelled with one was of that child."""
        children = Counter(parent for above in self.parents.values() for parent in above)
        for node in sorted(self.parents, reverse=True):
            if not (children[node] or self.tree.is_leaf[node]):
                children.subtract(self.parents[node])
                self.remove(node, heir, [])

    def hierarchy(self) -> tuple[Hierarchy, Ints, list[int]]:
        """With the new node that has each old one's rows, and each new node's old number."""
        old, names = self.tree, self._distinct_names()
        edges = [(parent, node) for node, above in self.parents.items() for parent in above]
        shape = Hierarchy.from_edges(edges, names)
        was = [int(key) for key in shape.ids]
        numbers = np.zeros(len(old), int)
        numbers[was] = np.arange(len(shape))
        others = [
            int(numbers[node])
            for node in old.others
            if self._has_stayed(node) and names[node] == old.names[node]
        ]
        ids = tuple(old.ids[node] for node in was)
        tree = Hierarchy(shape.names, shape.parents, ids, tuple(others))
        texts = ((int(numbers[self.heirs[v]]), old.descriptions[v]) for v in (*was, *self.merged))
        return tree.described(texts), numbers[self.heirs], was

    def _has_stayed(self, node: int) -> bool:
        return tuple(self.parents.get(node, [-1])) == self.tree.parents[node]

    def _distinct_names(self) -> Mapping[int, str]:
        """A class that arrives beside a namesake is called after the place that it comes from."""
        names = {node: self.names[node] for node in self.parents}
        siblings = Counter(
            (parent, fold(names[node])) for node in names for parent in set(self.parents[node])
        )
        for node, above in self.parents.items():
            has_namesake = any(siblings[parent, fold(names[node])] > 1 for parent in above)
            if node != ROOT and has_namesake and not self._has_stayed(node):
                names[node] += f" ({self.tree.names[self.tree.main_parents[node]]})"
        return names
