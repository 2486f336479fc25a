"""What a model believes about some rows, at every node of the hierarchy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from lbrm._utils.arrays import Bools, Floats, Ints, groups
from lbrm.core.hierarchy import ROOT, Hierarchy

#: From a node and row numbers to weights for its children, rows × children.
ChildWeights: TypeAlias = Callable[[int, Ints], Floats]
Rows: TypeAlias = Sequence[int] | Ints


@dataclass(frozen=True, eq=False)
class Descent:
    """Each row's walk from the root to a leaf, always to the likeliest child.

    A row that has reached its leaf stays there, with probability 1 and no entropy.
    """

    nodes: Ints  # rows × (depth + 1)
    probability: Floats  # rows × depth; p = P(u) / P(v)
    entropy: Floats  # rows × depth; H, equation (5)
    gain: Floats  # rows × depth; G, equation (6)


class Beliefs(ABC):
    """A model's probabilities for a batch of rows, at every node. A `Rule` is given them.

    No row's values depend on the other rows. Its length is the number of rows, and it has:

    - ``hierarchy``, the `Hierarchy`.
    - ``mass``, the probability P(v) that a node holds the truth, as rows × nodes.
    - ``leaves``, each leaf's probability, as rows × leaves.
    - ``descent``, each row's walk along the likeliest children. It has the ``nodes``, as rows ×
      (depth + 1), and each step's ``probability``, ``entropy`` and ``gain``, as rows × depth.

    >>> import lbrm
    >>> import numpy as np
    >>> @lbrm.register
    ... class Top(lbrm.Rule):
    ...     id, title, summary = "top", "Top", "Names a top-level class if its share is at least t."
    ...
    ...     def staircase(self, beliefs):
    ...         shares = beliefs.children(0, np.arange(len(beliefs)))
    ...         return lbrm.descend(beliefs.descent.nodes[:, :2], shares.max(1, keepdims=True))
    >>> study = lbrm.study("foods")
    >>> study.score(study.choose("top")).named
    0.0
    """

    #: Whether no rule may answer more than is `named`.
    keeps_to_named = False

    def __init__(self, hierarchy: Hierarchy, rows: int, unlike: Rows = ()) -> None:
        self.hierarchy = hierarchy
        #: The rows that are unlike the training rows. Under every rule they stay at the root.
        self.unlike: Ints = np.asarray(unlike, int)
        self._rows = rows

    def __len__(self) -> int:
        return self._rows

    @property
    @abstractmethod
    def mass(self) -> Floats:
        """P(v), the probability that a node holds the truth; rows × nodes."""

    @property
    @abstractmethod
    def reach(self) -> Floats:
        """The probability of arriving at a node. On a tree it equals `mass`."""

    @cached_property
    def named(self) -> Bools:
        """Rows × nodes: those for which the model gives some ground. No other is ever proposed."""
        return np.broadcast_to(True, (len(self), len(self.hierarchy)))

    def if_named(self, values: Floats, rows: Ints, nodes: Ints) -> Floats:
        """Values for ``rows`` × ``nodes``, with -1 where the node is not `named`."""
        if type(self).named is Beliefs.named:  # all are
            return values
        return np.where(self.named[rows[:, None], nodes], values, -1)

    def nearest_named(self, rows: Ints, nodes: Ints) -> Ints:
        """For each pair of a row and a node: that node, or the nearest named one above it."""
        above = self.hierarchy.ancestors[nodes]
        is_named = self.named[np.repeat(rows, np.diff(above.indptr)), above.indices]
        return np.maximum.reduceat(above.indices * is_named, above.indptr[:-1])

    @property
    def allowed_descent(self) -> Ints:
        """The nodes of the `descent`, as far as a rule may answer them."""
        nodes = self.descent.nodes
        if not self.keeps_to_named:
            return nodes
        return np.column_stack([self.nearest_named(np.arange(len(self)), at) for at in nodes.T])

    @abstractmethod
    def _child_weights(self, node: int, rows: Ints) -> Floats: ...

    def children(self, node: int, rows: Ints) -> Floats:
        """Give p(child | node) for some rows, as rows × children.

        Where the node has no chance, its children share evenly.

        :param node: an inner node.
        :param rows: an array of positions in the batch.
        """
        weights = np.array(self._child_weights(node, rows), dtype=np.float64, order="C")
        total = weights.sum(axis=1, keepdims=True)
        if total.all():
            return np.divide(weights, total, out=weights)
        even = np.full_like(weights, 1 / weights.shape[1])
        return np.divide(weights, total, out=even, where=total > 0)

    def child_shares(self, node: int, rows: Ints) -> Floats:
        """P(child) / P(node). In a DAG these can sum to more than 1."""
        if self.hierarchy.is_tree:
            return self.children(node, rows)
        below = self.mass[np.ix_(rows, self.hierarchy.children[node])]
        return below / np.maximum(self.mass[rows, node], np.finfo(float).tiny)[:, None]

    @cached_property
    def leaves(self) -> Floats:
        """Each leaf's probability; rows × leaves."""
        return self.mass[:, self.hierarchy.leaves]

    def probability(self, nodes: Ints) -> Floats:
        """P(v) of one node a row."""
        return self.mass[np.arange(len(self)), nodes]

    @cached_property
    def descent(self) -> Descent:
        nodes, probability, entropy = self._walk_alone() if len(self) == 1 else self._walk()
        counts = self.hierarchy.leaf_counts[nodes]
        return Descent(nodes, probability, entropy, np.log(counts[:, :-1] / counts[:, 1:]))

    def _walk(self) -> tuple[Ints, Floats, Floats]:
        tree = self.hierarchy
        nodes = np.full((len(self), tree.depth + 1), ROOT, dtype=np.int32)
        probability = np.ones((len(self), tree.depth))
        entropy = np.zeros_like(probability)
        for step in range(tree.depth):
            nodes[:, step + 1] = nodes[:, step]
            for node, rows in groups(nodes[:, step]):
                if tree.is_leaf[node]:
                    continue
                choice = self.children(node, rows)
                shares = choice if tree.is_tree else self.child_shares(node, rows)
                best = shares.argmax(axis=1)
                nodes[rows, step + 1] = tree.children[node][best]
                probability[rows, step] = shares[np.arange(len(rows)), best]
                entropy[rows, step] = _entropy(choice)
        return nodes, probability, entropy

    def _walk_alone(self) -> tuple[Ints, Floats, Floats]:
        """The same for one row, to the last bit, in a fraction of the calls."""
        tree, node, row = self.hierarchy, ROOT, np.arange(1)
        nodes, probability, entropy = [ROOT], [1.0] * tree.depth, [0.0] * tree.depth
        for step in range(tree.depth):
            if len(below := tree.children[node]):
                choice = self._children_alone(node)
                shares = choice if tree.is_tree else self.child_shares(node, row)[0]
                best = shares.argmax()
                node, probability[step], entropy[step] = (
                    below.item(best),
                    shares[best],
                    _entropy(choice),
                )
            nodes.append(node)
        return np.array([nodes], np.int32), np.array([probability]), np.array([entropy])

    def _children_alone(self, node: int) -> Floats:
        return self.children(node, np.arange(1))[0]

    def _sum_upwards(self, leaves: Floats) -> Floats:
        """P(v) from leaves × rows. Nodes with the same leaves get exactly the same value."""
        mass = self.hierarchy.leaf_sets @ leaves
        mass /= mass[ROOT].copy()
        return mass.T


def _entropy(shares: Floats) -> Any:
    """Along the last axis."""
    return 0.0 - np.add.reduce(shares * np.log(shares + (shares == 0)), axis=-1)


class LeafBeliefs(Beliefs):
    """Beliefs from one probability a leaf (rows × leaves), summed upwards."""

    def __init__(self, hierarchy: Hierarchy, probabilities: Floats, unlike: Rows = ()) -> None:
        super().__init__(hierarchy, len(probabilities), unlike)
        self._given = probabilities

    @cached_property
    def mass(self) -> Floats:
        return self._sum_upwards(np.array(self._given.T, dtype=np.float64, order="C"))

    @cached_property
    def reach(self) -> Floats:
        tree = self.hierarchy
        if tree.is_tree:
            return self.mass
        reach = np.array(self.mass.T * tree.is_leaf[:, None], order="C")
        for node in range(len(tree) - 1, ROOT, -1):
            above = list(tree.parents[node])
            reach[above] += reach[node] / len(above)
        return reach.T

    def _child_weights(self, node: int, rows: Ints) -> Floats:
        below = self.hierarchy.children[node]
        if self.hierarchy.is_tree:
            return self.mass[rows[:, None], below]
        parent_counts = [len(self.hierarchy.parents[child]) for child in below]
        return self.reach[np.ix_(rows, below)] / parent_counts

    def _children_alone(self, node: int) -> Floats:
        if not self.hierarchy.is_tree:
            return super()._children_alone(node)
        weights = self.mass[0][self.hierarchy.children[node]]
        return weights / np.add.reduce(weights)  # the likeliest child of a node always has mass


class NodeBeliefs(Beliefs):
    """Beliefs from a classifier at each node, which is asked only about the rows that need it."""

    def __init__(
        self, hierarchy: Hierarchy, rows: int, weights: ChildWeights, unlike: Rows = ()
    ) -> None:
        super().__init__(hierarchy, rows, unlike)
        self._weights = weights

    @classmethod
    def from_edges(cls, hierarchy: Hierarchy, edges: Floats, unlike: Rows = ()) -> "NodeBeliefs":
        """From p(child | node) for every edge; rows × edges."""
        first = hierarchy.first_edge
        return cls(
            hierarchy, len(edges), lambda v, rows: edges[rows, first[v] : first[v + 1]], unlike
        )

    def _child_weights(self, node: int, rows: Ints) -> Floats:
        return self._weights(node, rows)

    @cached_property
    def reach(self) -> Floats:
        rows = np.arange(len(self))
        reach = np.zeros((len(self.hierarchy), len(self)))
        reach[ROOT] = 1
        for node, below in enumerate(self.hierarchy.children):
            if len(below):
                reach[below] += reach[node] * self.children(node, rows).T
        return reach.T

    @cached_property
    def mass(self) -> Floats:
        if self.hierarchy.is_tree:
            return self.reach
        return self._sum_upwards(self.reach.T[self.hierarchy.leaves])

    def probability(self, nodes: Ints) -> Floats:
        # On a tree, an answer on the row's own descent needs no classifier off that path.
        if self.hierarchy.is_tree:
            rows, levels = np.arange(len(self)), self.hierarchy.levels[nodes]
            if (self.descent.nodes[rows, levels] == nodes).all():
                steps = np.column_stack([np.ones(len(self)), self.descent.probability])
                return steps.cumprod(axis=1)[rows, levels]
        return super().probability(nodes)
