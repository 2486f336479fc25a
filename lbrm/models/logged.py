"""From a language model's log to probabilities, by a conditional logit.

At each node, a child starts from its share of the labels. If an answer lies at or below it, its
log odds rise by a weighted sum of its votes and of the sureness stated with them. Each weight is
one for all levels plus one for the child's level, and each class above the child adds a constant.
All are pulled towards 0, so a class with few rows is trusted as its branch is.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm._utils.errors import count
from lbrm.core.beliefs import Beliefs, NodeBeliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features
from lbrm.dataset.spec import LogColumns
from lbrm.models.model import Model
from lbrm.models.sureness import Sureness

_MOST_ROWS = 20_000
#: The columns of `_Named.columns` that come before those of the sureness.
_OF_VOTES = 6
#: The standard deviations of the weights' normal priors.
_CONSTANT, _SHARED, _OF_LEVEL, _OF_CLASS = 3.0, 1.0, 0.5, 0.3
_LARGEST_GAIN = 30.0


def _edges(tree: Hierarchy) -> tuple[Ints, Ints]:
    """Each edge's parent and child."""
    return np.repeat(np.arange(len(tree)), np.diff(tree.first_edge)), np.concatenate(tree.children)


def _as_shares(tree: Hierarchy, weights: Floats) -> Floats:
    """Along the last axis, which has the edges, so that those of each parent sum to 1."""
    first, sizes = tree.first_edge[:-1][~tree.is_leaf], np.diff(tree.first_edge)[~tree.is_leaf]
    return weights / np.repeat(np.add.reduceat(weights, first, axis=-1), sizes, axis=-1)


class _Named:
    """The edges that lead to some rows' answers: one entry for each row and such edge."""

    def __init__(self, tree: Hierarchy, log: LogColumns, features: Features) -> None:
        self._log, self._stated = log, log.stated(features)
        answers = log.nodes(features)
        rows, slots = np.nonzero(answers != ROOT)
        broadest_first = np.argsort(tree.levels[answers[rows, slots]], kind="stable")
        rows, slots = rows[broadest_first], slots[broadest_first]
        # An answer claims its class, and every class above it.
        claims = tree.ancestors[answers[rows, slots]].tocoo()
        rows, slots, nodes = rows[claims.row], slots[claims.row], claims.col
        keys, first, of_claim, votes = np.unique_all(rows * len(tree) + nodes)
        counts: Floats = np.ones(len(rows))
        if log.by_level:  # each level's column speaks for its own class
            counts, votes = np.isin(np.arange(len(rows)), first) * 1.0, np.ones_like(votes)
        parents, children = _edges(tree)
        into = sparse.csr_array((np.ones(len(children)), (children, np.arange(len(children)))))
        entries = into[nodes[first]].tocoo()
        self.rows, self.edges = rows[first][entries.row], entries.col
        self.parents, self.children = parents[self.edges], children[self.edges]
        self._votes = votes[entries.row]
        self._parent_votes = votes[np.searchsorted(keys, self.rows * len(tree) + self.parents)]
        means = (counts / votes[of_claim], (of_claim, np.arange(len(rows))))
        self._mean_of_claims = sparse.csr_array(means, (len(keys), len(rows)))[entries.row]
        self._claims = rows, slots

    @property
    def sureness(self) -> list[Floats]:
        """For each kind that the log states, its value for each claim."""
        rows, slots = self._claims
        return [self._stated[rows, slots]] if self._log.is_paired else list(self._stated[rows].T)

    def columns(self, prior: Floats, kinds: tuple[Sureness, ...]) -> Floats:
        most = 1 if self._log.by_level else self._log.slots
        share, own = self._votes / most, prior[self.edges].clip(1e-6, 1 - 1e-6)
        of_votes = (
            np.ones(len(share)),
            np.log((1 - own) / own),
            2 * (share - 1),
            np.log(share),
            share < 1,
            2 * (self._parent_votes / most - 1),
        )
        stated = (
            self._mean_of_claims @ kind.columns(values)
            for kind, values in zip(kinds, self.sureness, strict=True)
        )
        return np.column_stack([*of_votes, *stated])


class LoggedBeliefs(NodeBeliefs):
    """From a probability for each edge, which is negated where no answer lies that way."""

    keeps_to_named = True

    def __init__(self, hierarchy: Hierarchy, outputs: Floats) -> None:
        first, self._outputs = hierarchy.first_edge, outputs
        super().__init__(
            hierarchy, len(outputs), lambda v, rows: abs(outputs[rows, first[v] : first[v + 1]])
        )

    @cached_property
    def named(self) -> Bools:
        named = np.ones((len(self), len(self.hierarchy)), bool)
        named[:, _edges(self.hierarchy)[1]] = self._outputs > 0
        return named


@dataclass(frozen=True, eq=False)
class LogModel(Model):
    """The features are a language model's answers, and what it stated of its sureness."""

    log: LogColumns
    #: For each edge, the child's share of its parent's labels.
    prior: Floats
    kinds: tuple[Sureness, ...]
    weights: Floats  # levels × columns
    #: For each node, what is added to the log odds of an answer at or below it.
    constants: Floats
    learned_rows: int
    per_edge = True

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        """On all of these rows, or on some thousands, evenly spread."""
        log = data.log
        assert log
        data = data.take(np.linspace(0, len(data) - 1, min(len(data), _MOST_ROWS)).astype(int))
        tree, named = data.hierarchy, _Named(data.hierarchy, log, data.features)
        weights = np.ones(len(data)) if data.weights is None else data.weights
        weights = weights / (weights.mean() or 1)
        below = tree.descendants @ np.bincount(data.labels, weights, len(tree))
        prior = _as_shares(tree, (below + tree.leaf_counts)[_edges(tree)[1]])
        kinds = tuple(map(Sureness.of, named.sureness))
        columns = named.columns(prior, kinds)
        width, levels = columns.shape[1], tree.levels[named.children]
        blocks = (columns * (levels == level)[:, None] for level in range(1, tree.depth + 1))
        design = [sparse.csr_array(columns), *map(sparse.csr_array, blocks)]
        design.append(tree.ancestors[named.children])
        spreads = np.repeat(
            [_CONSTANT, _SHARED, _OF_LEVEL, _OF_CLASS],
            [1, width - 1, width * tree.depth, len(tree)],
        )
        choices = _Choices(tree, named, prior, data.labels, weights)
        found = choices.likeliest(sparse.hstack(design, "csr"), spreads)
        shared, of_level, of_class = np.split(found, [width, len(found) - len(tree)])
        ends = _OF_VOTES + np.cumsum([0, *(kind.width for kind in kinds)])
        if len(named.rows):
            kinds = tuple(map(Sureness.weighed, kinds, np.split(shared, ends)[1:-1]))
        by_level = shared + of_level.reshape(tree.depth, width)
        return cls(log, prior, kinds, by_level, tree.ancestors @ of_class, len(data))

    def _outputs(self, hierarchy: Hierarchy, features: Features) -> Floats:
        named = _Named(hierarchy, self.log, features)
        weights = self.weights[hierarchy.levels[named.children] - 1]
        gains = (named.columns(self.prior, self.kinds) * weights).sum(axis=1)
        gains = (gains + self.constants[named.children]).clip(-_LARGEST_GAIN, _LARGEST_GAIN)
        odds = np.tile(self.prior, (len(features), 1))
        odds[named.rows, named.edges] *= np.exp(gains)
        outputs = -_as_shares(hierarchy, odds)
        outputs[named.rows, named.edges] *= -1
        return outputs

    def read(self, hierarchy: Hierarchy, outputs: Floats) -> Beliefs:
        return LoggedBeliefs(hierarchy, outputs)

    def without_evidence(self, features: Features) -> Ints:
        return np.flatnonzero((self.log.nodes(features) == ROOT).all(axis=1))

    def notes(self, hierarchy: Hierarchy, trained: Ints) -> list[str]:
        return [
            "How often the log’s answers are right at each level was learned on "
            f"{count(self.learned_rows, 'row')} that tune and test nothing."
        ]


class _Choices:
    """One for each row and node above its label, where the log names some of the children.

    In a DAG, any child that leads to the label is right.
    """

    def __init__(
        self, tree: Hierarchy, named: _Named, prior: Floats, labels: Ints, weights: Floats
    ) -> None:
        parents, children = _edges(tree)
        places = (prior, (children, parents))
        of_child = sparse.csr_array(places, (len(tree), len(tree)))
        truth = tree.ancestors[labels]
        keys, self._of_entry = np.unique(
            named.rows * len(tree) + named.parents, return_inverse=True
        )
        rows, nodes = np.divmod(keys, len(tree))
        self._prior = prior[named.edges]
        self._is_true = _cells(truth, named.rows, named.children)
        true_share = _cells(truth @ of_child, rows, nodes) * _cells(truth, rows, nodes)
        self._weights = weights[rows] * (true_share > 0)
        self._rest = (1 - self._sums(self._prior)).clip(0)
        true_rest = (true_share - self._sums(self._prior * self._is_true)).clip(0)
        self._true_rest = np.where(true_share > 0, true_rest, 1)

    def likeliest(self, design: Matrix, spreads: Floats) -> Floats:
        """The weights of greatest posterior probability."""
        from scipy.optimize import minimize  # slow to import, and not needed to answer rows

        def loss(scaled: Floats) -> tuple[float, Floats]:
            gains = (design @ (scaled * spreads)).clip(-_LARGEST_GAIN, _LARGEST_GAIN)
            odds = self._prior * np.exp(gains)
            total = self._sums(odds) + self._rest
            true = self._sums(odds * self._is_true) + self._true_rest
            at = self._of_entry
            slopes = self._weights[at] * odds * (1 / total[at] - self._is_true / true[at])
            surprise = self._weights @ np.log(total / true)
            return surprise + scaled @ scaled / 2, spreads * (slopes @ design) + scaled

        start = np.zeros(len(spreads))
        return spreads * minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-11).x

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self._of_entry, values).astype(float)


def _cells(matrix: Matrix, rows: Ints, columns: Ints) -> Floats:
    return matrix[rows, columns] if len(rows) else np.empty(0)
