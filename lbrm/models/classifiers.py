"""Fitted classifiers as plain arrays, so that they can be stored and outlive scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse, special

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm.dataset.features import dense

_CACHED_CELLS = 64_000
_LEVELS_AT_ONCE = 4  # that rows go down a tree before those at a leaf are set aside
LEAST_EXPONENT = -20.0  # of a kernel; products of smaller values would be subnormal, and slow


def row_blocks(matrix: Floats) -> list[slice]:
    """Runs of rows that fit in the processor's cache."""
    step = _CACHED_CELLS // max(matrix.shape[1], 1) + 1
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


class Classifier(Protocol):
    def probabilities(self, inputs: Matrix) -> Floats:
        """Rows × the classes that it was trained on."""


@dataclass(frozen=True, eq=False)
class Constant:
    shares: Floats

    def probabilities(self, inputs: Matrix) -> Floats:
        return np.tile(self.shares, (inputs.shape[0], 1))


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Matrix  # inputs × classes
    bias: Floats
    #: Sigmoids scaled to sum to 1, as liblinear gives them, rather than a softmax.
    one_vs_rest: bool = False

    def scores(self, inputs: Matrix) -> Floats:
        """In 64 bits, so that a row's scores hardly depend on the rows beside it."""
        weights = self.weights
        if sparse.issparse(inputs):
            inputs, weights = inputs[:, used := np.unique(inputs.indices)], weights[used]
        # Transposed, the product is faster, and so are sums over its few classes.
        weights = weights.T.astype(np.float64, copy=False)
        if sparse.issparse(inputs) or inputs.dtype == np.float64:
            return dense(weights @ inputs.T).T + self.bias
        products = np.empty((weights.shape[0], len(inputs)))
        for block in row_blocks(inputs):
            products[:, block] = weights @ inputs[block].astype(np.float64).T
        return products.T + self.bias

    def probabilities(self, inputs: Matrix) -> Floats:
        scores = self.scores(inputs)
        return special.softmax(special.log_expit(scores) if self.one_vs_rest else scores, axis=1)


@dataclass(frozen=True, eq=False)
class Forest:
    """Decision trees end to end. A leaf is its own left and right child."""

    roots: Ints
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    shares: Matrix  # sparse, tree nodes × classes; filled for leaves only
    #: Scores are the votes' square roots, in which a few votes are less noisy than in logarithms.
    by_root: bool = False

    def __post_init__(self) -> None:
        own = np.arange(len(self.left))
        if not len(own) == len(self.right) == len(self.feature) == len(self.threshold):
            raise ValueError("each node of a tree needs a column, a threshold and two children")
        if not np.all((self.left == own) | ((self.left > own) & (self.right > own))):
            raise ValueError("a tree’s children must come after their parent")
        nodes = np.concatenate([self.roots, self.left, self.right])
        if nodes.min() < 0 or nodes.max() >= len(own) or self.feature.min() < 0:
            raise ValueError("a tree names a node or a column that does not exist")

    @classmethod
    def from_tree(cls, tree: Any) -> Self:
        """From the ``tree_`` of a fitted scikit-learn tree."""
        leaf, own = tree.children_left < 0, np.arange(tree.node_count)
        return cls(
            np.zeros(1, np.int32),
            np.maximum(tree.feature, 0).astype(np.int32),
            tree.threshold.copy(),
            np.where(leaf, own, tree.children_left).astype(np.int32),
            np.where(leaf, own, tree.children_right).astype(np.int32),
            sparse.csr_array(tree.value[:, 0] * leaf[:, None]),
        )

    @classmethod
    def join(cls, forests: list["Forest"]) -> Self:
        starts = np.cumsum([0, *(len(forest.left) for forest in forests[:-1])], dtype=np.int32)
        placed = list(zip(starts, forests, strict=True))
        return cls(
            np.concatenate([start + forest.roots for start, forest in placed]),
            np.concatenate([forest.feature for forest in forests]),
            np.concatenate([forest.threshold for forest in forests]),
            np.concatenate([start + forest.left for start, forest in placed]),
            np.concatenate([start + forest.right for start, forest in placed]),
            sparse.vstack([forest.shares for forest in forests], format="csr"),
        )

    def scores(self, inputs: Matrix) -> Floats:
        votes = self.probabilities(inputs)
        return np.sqrt(votes) if self.by_root else np.log(votes + 3e-3)  # none is not certainty

    def probabilities(self, inputs: Matrix) -> Floats:
        """The mean vote of the trees."""
        rows, trees = inputs.shape[0], len(self.roots)
        (used, column), children = self._columns, self._children
        values = dense(inputs[:, used]).astype(np.float32).ravel()  # as the trees saw them
        at, moving = np.tile(self.roots, rows), np.arange(rows * trees)
        node, first_cell = at, moving // trees * len(used)
        while len(moving):
            for _ in range(_LEVELS_AT_ONCE):
                goes_left = values.take(first_cell + column.take(node)) <= self.threshold.take(node)
                node = children.take(2 * node + goes_left)
            at[moving], still = node, np.flatnonzero(self.left.take(node) != node)
            moving, node, first_cell = moving[still], node[still], first_cell[still]
        cells = np.full(len(at), 1 / trees), at, np.arange(rows + 1) * trees
        votes = sparse.csr_array(cells, (rows, len(self.feature)))
        return (votes @ self.shares).toarray()

    @cached_property
    def _columns(self) -> tuple[Ints, Ints]:
        """The columns that are used, and each node's position among them."""
        return np.unique(self.feature, return_inverse=True)

    @cached_property
    def _children(self) -> Ints:
        """Each node's right one, and then its left one."""
        is_leaf = self.left == np.arange(len(self.left))
        return (
            np.column_stack([np.where(is_leaf, self.left, self.right), self.left])
            .ravel()
            .astype(int)
        )


@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer of rectified units."""

    hidden: Linear
    output: Linear

    def scores(self, inputs: Matrix) -> Floats:
        scores = self.output.scores(np.maximum(self.hidden.scores(inputs), 0))
        return np.logaddexp(special.log_softmax(scores, axis=1), np.log(1e-5))


@dataclass(frozen=True, eq=False)
class FourierLinear:
    """A linear model on random Fourier features."""

    angles: Linear
    output: Linear

    def scores(self, inputs: Matrix) -> Floats:
        return _on_features(self.output, self._features, inputs)

    def _features(self, inputs: Matrix) -> Floats:
        cosines = np.cos(
            self.angles.scores(inputs), dtype=np.float32
        )  # ten times faster than in 64
        return np.multiply(cosines, np.sqrt(2 / len(self.angles.bias)), dtype=np.float64)


@dataclass(frozen=True, eq=False)
class RadialLinear:
    """A linear model on a row's nearness to some centres, by a Gaussian kernel."""

    #: What each column's squared difference counts in the squared distance.
    relevance: Floats
    #: Gives minus the squared distance to each centre, but for the row's own squared length.
    centres: Linear
    output: Linear

    def scores(self, inputs: Matrix) -> Floats:
        return _on_features(self.output, self._features, inputs)

    def _features(self, inputs: Matrix) -> Floats:
        exponents = self.centres.scores(inputs)
        exponents -= (inputs**2 @ self.relevance)[:, None]
        return np.exp(exponents.clip(LEAST_EXPONENT, 0, out=exponents), out=exponents)


def _on_features(output: Linear, features: Callable[[Matrix], Floats], inputs: Matrix) -> Floats:
    step = limits.CHUNK_CELLS // max(output.weights.shape[0], 1) + 1
    blocks = (inputs[start : start + step] for start in range(0, inputs.shape[0], step))
    return np.concatenate([output.scores(features(block)) for block in blocks])


@dataclass(frozen=True, eq=False)
class ExternalClassifier:
    """Any scikit-learn classifier. It cannot be stored."""

    estimator: Any

    def probabilities(self, inputs: Matrix) -> Floats:
        from sklearn import config_context

        with config_context(assume_finite=True):  # the readers have checked, once for all nodes
            return self._probabilities(inputs_for(self.estimator, inputs))

    def _probabilities(self, inputs: Matrix) -> Floats:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(inputs)
        if not hasattr(self.estimator, "decision_function"):
            return (self.estimator.predict(inputs)[:, None] == self.estimator.classes_).astype(
                float
            )
        scores = self.estimator.decision_function(inputs)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros_like(scores), scores])
        return special.softmax(scores, axis=1)


def inputs_for(estimator: Any, inputs: Matrix) -> Matrix:
    """The inputs, made dense if the estimator needs them so."""
    from sklearn.utils import get_tags

    return (
        dense(inputs)
        if sparse.issparse(inputs) and not get_tags(estimator).input_tags.sparse
        else inputs
    )


def linear_from(weights: Floats, bias: Floats) -> Linear:
    """From scikit-learn's classes × inputs weights, which for two classes are one row only."""
    if len(bias) == 1:
        weights, bias = np.vstack([-weights, weights]) / 2, np.append(-bias, bias) / 2
    return Linear(np.array(weights.T, np.float32, order="C"), bias)
