"""Fitted classifiers as plain arrays, so that they can be stored and outlive scikit-learn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from scipy import sparse, special

from lbrm._utils import limits
from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm.dataset.features import dense

_CACHED_CELLS = 64_000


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

    def scores(self, inputs: Matrix, asked: Bools | None = None) -> Floats:
        return np.log(self.probabilities(inputs, asked) + 3e-3)  # no votes is not certainty

    def probabilities(self, inputs: Matrix, asked: Bools | None = None) -> Floats:
        """The mean vote of all trees, or of those that are ``asked``, which is rows × trees."""
        if asked is None:
            asked = np.ones((inputs.shape[0], len(self.roots)), bool)
        used, column = self._columns
        values = dense(inputs[:, used]).astype(np.float32)  # as the trees saw them
        row, tree = np.nonzero(asked)
        at = self.roots[tree]
        moving = np.flatnonzero(self.left[at] != at)
        while len(moving):
            node = at[moving]
            goes_left = values[row[moving], column[node]] <= self.threshold[node]
            at[moving] = node = np.where(goes_left, self.left[node], self.right[node])
            moving = moving[self.left[node] != node]
        voters = asked.sum(axis=1)
        votes = sparse.csr_array(
            (1 / voters[row], at, np.append(0, voters.cumsum())), (len(asked), len(self.feature))
        )
        return (votes @ self.shares).toarray()

    @cached_property
    def _columns(self) -> tuple[Ints, Ints]:
        """The columns that are used, and each node's position among them."""
        return np.unique(self.feature, return_inverse=True)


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
        step = limits.CHUNK_CELLS // len(self.angles.bias) + 1
        blocks = (inputs[start : start + step] for start in range(0, inputs.shape[0], step))
        return np.concatenate([self.output.scores(self._features(block)) for block in blocks])

    def _features(self, inputs: Matrix) -> Floats:
        cosines = np.cos(
            self.angles.scores(inputs), dtype=np.float32
        )  # ten times faster than in 64
        return np.multiply(cosines, np.sqrt(2 / len(self.angles.bias)), dtype=np.float64)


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
