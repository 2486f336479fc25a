"""The class hierarchy: a rooted DAG whose nodes are topologically ordered integers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy import sparse

from lbrm._utils import limits
from lbrm._utils.arrays import Bools, Ints, Matrix
from lbrm._utils.errors import InputError, quote

ROOT = 0
ADDED_ROOT = "All"
SEPARATOR = " > "


@dataclass(frozen=True, repr=False)
class Hierarchy:
    """Classes and the broader classes above them: a tree, or a DAG if some have several parents.

    `lbrm.read` makes one, and so do the three methods below. Nodes are integers. Node 0 is the
    root, and every node comes after its parents. Several top nodes get an added root, "All". A
    hierarchy's length is its number of nodes, and it has:

    - For each node, its entry in ``names``, ``paths``, ``parents``, ``children`` and ``levels``.
    - ``descriptions``: for each node, the definitions, synonyms and examples that its file gave.
    - ``leaves``, the nodes without children.
    - ``depth``, the number of steps on its longest path.
    - ``is_tree``, which is false for a DAG.

    >>> import lbrm
    >>> tree = lbrm.Hierarchy.from_paths(["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> tree.names
    ('All', 'Meat', 'Beef', 'Lamb', 'Fish')
    >>> tree.paths[3]
    'Meat > Lamb'
    """

    names: tuple[str, ...]
    parents: tuple[tuple[int, ...], ...]
    #: The id that the source gave each node, or "".
    ids: tuple[str, ...]
    #: Leaves that stand for "my parent, but none of its other children".
    others: tuple[int, ...] = ()
    #: For each node, texts that say what belongs in it. They play no part in equality.
    descriptions: tuple[tuple[str, ...], ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not self.descriptions:
            object.__setattr__(self, "descriptions", ((),) * len(self))
        if len(self.descriptions) != len(self):
            raise InputError("a hierarchy has descriptions for each of its nodes, or for none.")
        limits.at_most(len(self), limits.NODES, "nodes", limits.PRUNE)
        ordered = all(
            min(above) >= 0 and max(above) < node if above else node == ROOT
            for node, above in enumerate(self.parents)
        )
        if not (ordered and 0 < len(self.names) == len(self.parents) == len(self.ids)) or not all(
            0 < node < len(self) for node in self.others
        ):
            raise InputError("a hierarchy starts at its root, and lists parents before children.")
        limits.at_most(self.depth, limits.DEPTH, "levels", limits.PRUNE)

    @classmethod
    def from_paths(cls, paths: Iterable[str | Sequence[str]]) -> Self:
        """Make a tree from paths.

        :param paths: each is a sequence of names, or names joined by `` > ``.

        >>> import lbrm
        >>> lbrm.Hierarchy.from_paths([["Meat", "Beef"], "Meat > Lamb"])
        Hierarchy(3 nodes, 2 leaves, depth 1)
        """
        return cls.from_named_paths((path, "") for path in paths)

    @classmethod
    def from_named_paths(cls, paths: Iterable[tuple[str | Sequence[str], str]]) -> Self:
        """As `from_paths`, from pairs of a path and the id of its last node."""
        nodes: dict[tuple[int, str], int] = {}
        ids: dict[Hashable, str] = {}
        for path, node_id in paths:
            names = path.split(SEPARATOR) if isinstance(path, str) else path
            limits.at_most(len(names) - 1, limits.DEPTH, "levels", limits.PRUNE)
            node = -1
            for name in names:
                node = nodes.setdefault((node, name), len(nodes))
            if node_id:
                ids[node] = node_id
            limits.at_most(len(nodes), limits.NODES, "nodes", limits.PRUNE)
        edges = [(parent, node) for (parent, _), node in nodes.items() if parent >= 0]
        return cls._link(edges, {node: name for (_, name), node in nodes.items()}, ids)

    @classmethod
    def from_edges(
        cls, edges: Iterable[tuple[Any, Any]], names: Mapping[Any, str] | None = None
    ) -> Self:
        """Make a tree or a DAG from its links.

        :param edges: pairs of a parent's id and a child's.
        :param names: a dict from ids to names. An id that it lacks is its own name.

        >>> import lbrm
        >>> lbrm.Hierarchy.from_edges([(1, 11), (1, 12)], {1: "Meat", 11: "Beef"}).names
        ('Meat', 'Beef', '12')
        """
        pairs = list(edges)
        keys = dict.fromkeys(chain(chain.from_iterable(pairs), names or ()))
        named = {key: str((names or {}).get(key, key)) for key in keys}
        return cls._link(pairs, named, {key: str(key) for key in keys})

    @classmethod
    def from_graph(cls, graph: Any) -> Self:
        """Make a tree or a DAG from a networkx graph.

        :param graph: a ``DiGraph`` whose edges run from parent to child. A node's attribute
            ``name`` names it.

        >>> import lbrm
        >>> import networkx
        >>> lbrm.Hierarchy.from_graph(networkx.DiGraph([("Meat", "Beef"), ("Meat", "Lamb")])).names
        ('Meat', 'Beef', 'Lamb')
        """
        if not graph.is_directed():
            raise InputError("the graph has no directions. Use a DiGraph, from parent to child.")
        names = {node: data.get("name", node) for node, data in graph.nodes(data=True)}
        return cls.from_edges(graph.edges(), names)

    @classmethod
    def _link(
        cls, edges: Sequence[tuple[Any, Any]], names: Mapping[Any, str], ids: Mapping[Any, str]
    ) -> Self:
        """Number the nodes depth first, each as soon as all its parents have a number."""
        if not names:
            raise InputError("the hierarchy is empty.")
        limits.at_most(len(names), limits.NODES, "nodes", limits.PRUNE)
        below: dict[Any, list[Any]] = {key: [] for key in names}
        above: dict[Any, list[Any]] = {key: [] for key in names}
        for parent, child in dict.fromkeys(map(tuple, edges)):
            below[parent].append(child)
            above[child].append(parent)
        tops = [key for key in names if not above[key]]
        if len(tops) > 1:
            root = object()
            below[root], above[root] = tops, []
            above.update({top: [root] for top in tops})
            tops = [root]
        waiting = {key: len(parents) for key, parents in above.items()}
        number: dict[Any, int] = {}
        while tops:
            key = tops.pop()
            number[key] = len(number)
            for child in reversed(below[key]):
                waiting[child] -= 1
                if not waiting[child]:
                    tops.append(child)
        if len(number) < len(above):
            raise _cycle_error(edges, names)
        return cls(
            tuple(names.get(key, ADDED_ROOT) for key in number),
            tuple(tuple(sorted(number[parent] for parent in above[key])) for key in number),
            tuple(ids.get(key, "") for key in number),
        )

    def with_other_leaves(self, nodes: Iterable[int]) -> tuple["Hierarchy", Ints]:
        """With one more leaf under each of these inner nodes; and each node's number there."""
        names: dict[Any, str] = dict(enumerate(self.names))
        edges: list[tuple[Any, Any]] = [
            (up, v) for v, above in enumerate(self.parents) for up in above
        ]
        for node in nodes:
            names["other", node] = f"{self.names[node]} (other)"
            edges.append((node, ("other", node)))
        # For the moment a node's id is its old number, and a new leaf has none.
        grown = self._link(edges, names, {node: str(node) for node in range(len(self))})
        ids = tuple(self.ids[int(old)] if old else "" for old in grown.ids)
        others = tuple(node for node, old in enumerate(grown.ids) if not old)
        numbers = np.argsort([int(old) if old else len(self) for old in grown.ids])[: len(self)]
        tree = Hierarchy(grown.names, grown.parents, ids, others)
        return tree.described(zip(numbers.tolist(), self.descriptions, strict=True)), numbers

    def described(self, texts: Iterable[tuple[int, Iterable[str]]]) -> Self:
        """With more descriptions, from pairs of a node and some texts. Each is kept once."""
        more: dict[int, dict[str, None]] = {}
        for node, added in texts:
            if node not in more:
                more[node] = dict.fromkeys(self.descriptions[node])
            more[node].update(dict.fromkeys(added))
        if not more:
            return self
        merged = (tuple(more.get(node, own)) for node, own in enumerate(self.descriptions))
        return replace(self, descriptions=tuple(merged))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Hierarchy({len(self)} nodes, {len(self.leaves)} leaves, depth {self.depth})"

    @cached_property
    def children(self) -> tuple[Ints, ...]:
        """Each node's children, in the hierarchy's order."""
        below: list[list[int]] = [[] for _ in self.names]
        for node, above in enumerate(self.parents):
            for parent in above:
                below[parent].append(node)
        return tuple(np.array(nodes, dtype=np.intp) for nodes in below)

    @cached_property
    def first_edge(self) -> Ints:
        """Edges are numbered by parent, then child: node v has ``[v]`` up to ``[v + 1]``."""
        return np.cumsum([0, *map(len, self.children)])

    @cached_property
    def is_leaf(self) -> Any:
        return np.diff(self.first_edge) == 0

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(self.is_leaf)

    @cached_property
    def is_tree(self) -> bool:
        return all(len(above) <= 1 for above in self.parents)

    @cached_property
    def levels(self) -> Ints:
        """Each node's depth, along its longest path from the root."""
        levels: list[int] = []
        for above in self.parents:
            levels.append(max(map(levels.__getitem__, above)) + 1 if above else 0)
        return np.array(levels)

    @cached_property
    def depth(self) -> int:
        """The number of edges on the longest path."""
        return int(self.levels.max())

    @cached_property
    def heights(self) -> Ints:
        """Each node's longest way down to a leaf."""
        heights = [0] * len(self)
        for node in reversed(range(len(self))):
            for parent in self.parents[node]:
                heights[parent] = max(heights[parent], heights[node] + 1)
        return np.array(heights)

    @cached_property
    def main_parents(self) -> Ints:
        """Each node's parent on its longest path; -1 for the root."""
        levels = self.levels.tolist()
        return np.array([max(above, key=levels.__getitem__, default=-1) for above in self.parents])

    def lineage(self, node: int) -> list[int]:
        """The longest path from the root to ``node``, with both ends."""
        path = [int(node)]
        while path[-1] != ROOT:
            path.append(int(self.main_parents[path[-1]]))
        return path[::-1]

    @cached_property
    def paths(self) -> Any:
        """Each node's path from below the root, as an array; for the root, its own name."""
        paths = list(self.names)
        for node, parent in enumerate(self.main_parents.tolist()):
            if parent > ROOT:
                paths[node] = paths[parent] + SEPARATOR + paths[node]
        return np.array(paths, dtype=object)

    @cached_property
    def answer_nodes(self) -> Ints:
        """The node by whose name each is answered: itself, or the parent of one of `others`."""
        nodes = np.arange(len(self))
        nodes[list(self.others)] = self.main_parents[list(self.others)]
        return nodes

    @cached_property
    def label_nodes(self) -> Ints:
        """The class that a label means: the node that it names, or that node's one of `others`."""
        nodes = np.arange(len(self))
        nodes[self.main_parents[list(self.others)]] = self.others
        return nodes

    @cached_property
    def answer_ids(self) -> Any:
        return np.array(self.ids, dtype=object)[self.answer_nodes]

    @cached_property
    def answer_paths(self) -> Any:
        return self.paths[self.answer_nodes]

    @cached_property
    def ancestors(self) -> Matrix:
        """Sparse, nodes × nodes: row v marks A(v), which is v and all above it."""
        sets: list[list[int]] = []
        total = 0
        for node, above in enumerate(self.parents):
            sets.append([*sorted(set().union(*(sets[parent] for parent in above))), node])
            total += len(sets[-1])
            limits.at_most(total, limits.ANCESTOR_LINKS, "links to ancestors", limits.PRUNE)
        columns = np.fromiter(chain.from_iterable(sets), np.int32, total)
        starts = np.cumsum([0, *map(len, sets)], dtype=np.int32)
        return sparse.csr_array((np.ones(total), columns, starts), shape=(len(self), len(self)))

    @cached_property
    def ancestor_counts(self) -> Ints:
        """|A(v)| for each node."""
        return np.diff(self.ancestors.indptr)

    @cached_property
    def descendants(self) -> Matrix:
        """Sparse, nodes × nodes: row v marks v and all below it."""
        return self.ancestors.T.tocsr()

    @cached_property
    def leaf_sets(self) -> Matrix:
        """Sparse, nodes × leaves: row v marks L(v), the leaves at or below v."""
        return self.ancestors[self.leaves].T.tocsr()

    @cached_property
    def leaf_counts(self) -> Ints:
        """|L(v)| for each node."""
        return np.diff(self.leaf_sets.indptr)

    def is_under(self, node: int) -> Bools:
        """For each node, whether it is this one or lies below it."""
        below = self.descendants
        marked = np.zeros(len(self), bool)
        marked[below.indices[below.indptr[node] : below.indptr[node + 1]]] = True
        return marked

    def cut(self, nodes: Ints, levels: Ints | int) -> Ints:
        """Each node, or its ancestor at that level if it lies deeper."""
        while (too_deep := self.levels[nodes] > levels).any():
            nodes = np.where(too_deep, self.main_parents[nodes], nodes)
        return nodes

    def shared_ancestors(self, first: Ints, second: Ints) -> Ints:
        """|A(a) ∩ A(b)| for each pair of nodes."""
        return np.diff(self.ancestors[first].multiply(self.ancestors[second]).tocsr().indptr)


def _cycle_error(edges: Sequence[tuple[Any, Any]], names: Mapping[Any, str]) -> InputError:
    import networkx  # slow to import, and needed only here

    cycle = [parent for parent, _ in networkx.find_cycle(networkx.DiGraph(edges))]
    route = " → ".join(quote(names[key]) for key in [*cycle[:20], cycle[0]])
    return InputError(f"the hierarchy has a cycle: {route}. Remove the link that points back up.")
