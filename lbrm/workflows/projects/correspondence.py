"""Where each class of a hierarchy lies in its revision: by a table, by id, or by path."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from lbrm._utils.errors import InputError, option, quote
from lbrm.core.disputes import lowest_above
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.io.cells import fold
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.formats import read_table
from lbrm.workflows.projects.correspondence_table import read_successors

SAME, RENAMED, MOVED, MERGED, SPLIT, NEW, GONE = KINDS = (
    "same",
    "renamed",
    "moved",
    "merged",
    "split",
    "new",
    "gone",
)


@dataclass(frozen=True, eq=False)
class Correspondence:
    old: Hierarchy
    new: Hierarchy
    #: From an old node to the new ones that it has become. One that is gone has none.
    successors: Mapping[int, Sequence[int]]

    @classmethod
    def find(cls, old: NodeLookup, new: NodeLookup, source: Any, notes: list[str]) -> Self:
        """A class that no table in ``source`` lists matches by its id, or else by its path."""
        listed = {} if source is None else read_successors(read_table(source), old, new, notes)
        before, after = old.hierarchy, new.hierarchy
        by_id = {each: node for node, each in enumerate(after.ids) if each}
        by_path = {fold(path): node for node, path in enumerate(after.paths)}
        successors = {ROOT: [ROOT]}
        for node in sorted(set(range(1, len(before))) - {*listed, *before.others}):
            path, code = before.paths[node], before.ids[node]
            found = list(dict.fromkeys(filter(None, (by_id.get(code), by_path.get(fold(path))))))
            if listed and not before.is_leaf[node]:  # a table may list the leaves alone
                found = found[-1:]
            if len(found) > 1 and fold(after.paths[found[0]]) != fold(path):
                raise InputError(
                    f"the class {quote(path)} has another id now, and its id {quote(code)} is that "
                    f"of {quote(after.paths[found[0]])}. Say which is which with "
                    + option("correspondence")
                    + "."
                )
            successors[node] = found[:1]
        return cls(before, after, successors | listed)

    @cached_property
    def places(self) -> list[list[int]]:
        """For each old node, the new ones that take its labels.

        A leaf's labels go to leaves. A broader label stays above all that was below it.
        """
        old, new, places = self.old, self.new, list[list[int]]([] for _ in self.old.names)
        for node in reversed(range(len(old))):
            own = list(self.successors.get(int(old.answer_nodes[node]), ()))
            if node in old.others:
                places[node] = [int(new.label_nodes[each]) for each in own]
            elif old.is_leaf[node]:
                below = new.leaf_sets[own].sum(axis=0) if own else []
                places[node] = new.leaves[np.flatnonzero(below)].tolist()
            elif spread := [*own, *(x for child in old.children[node] for x in places[child])]:
                places[node] = [lowest_above(new, spread)]
        return places

    @cached_property
    def kinds(self) -> dict[int, str]:
        """Of each old class. The first that applies: gone, split, merged, moved, renamed."""
        old, new, kinds = self.old, self.new, {}
        after = {
            node: self.places[node] if old.is_leaf[node] else self.successors.get(node, ())
            for node in range(1, len(old))
            if node not in old.others
        }
        takers = Counter((x, bool(old.is_leaf[node])) for node, own in after.items() for x in own)
        for node, own in after.items():
            if len(own) != 1:
                kinds[node] = SPLIT if own else GONE
            elif (
                takers[own[0], bool(old.is_leaf[node])] > 1
                or new.is_leaf[own[0]] > old.is_leaf[node]
            ):
                kinds[node] = MERGED
            elif self._has_moved(node, own[0]):
                kinds[node] = MOVED
            else:
                kinds[node] = SAME if old.names[node] == new.names[own[0]] else RENAMED
        return kinds

    def _has_moved(self, node: int, successor: int) -> bool:
        """A parent that has no successor is followed to the class above its leaves."""
        parents = self.old.parents[node]
        above = {x for each in parents for x in self.successors.get(each) or self.places[each]}
        now = set(self.new.parents[successor])
        has_left_one = any(own and now.isdisjoint(own) for own in map(self.successors.get, parents))
        return has_left_one or not now <= above

    @property
    def added(self) -> list[int]:
        """The new nodes that come from no old one."""
        taken = {x for own in (*self.successors.values(), *self.places) for x in own}
        return sorted(set(range(len(self.new))) - taken - set(self.new.others))
