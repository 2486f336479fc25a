"""Fitting a blend's members, with no scikit-learn. Classes are numbered from 0, without gaps."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm.dataset.features import dense
from lbrm.models import trees
from lbrm.models.blend import Scorer
from lbrm.models.classifiers import Forest, Linear

_CELLS_AT_ONCE = 400_000  # trees × rows that grow together


@dataclass(frozen=True, eq=False)
class Examples:
    """The rows that a member learns from."""

    inputs: Matrix
    classes: Ints
    weights: Floats
    groups: Ints | None = None

    @property
    def targets(self) -> Matrix:
        """Sparse, rows × classes: each row's weight, in its class."""
        return sparse.csr_array((self.weights, (np.arange(len(self.classes)), self.classes)))


#: From the examples and a seed.
MemberLearner: TypeAlias = Callable[[Examples, int], Scorer]


def extra_trees(examples: Examples, seed: int, *, number: int, most_tries: int) -> Forest:
    random, (rows, width) = np.random.default_rng(seed), examples.inputs.shape
    inputs = np.ascontiguousarray(dense(examples.inputs), np.float32)
    classes, weights = examples.classes, examples.weights.astype(np.float32)
    tries = int(np.clip(math.sqrt(width), 5, most_tries))
    fewest = 2 + rows // 3_000  # so that trees stop growing with the rows
    batches = np.array_split(range(number), min(number, math.ceil(number * rows / _CELLS_AT_ONCE)))
    forest = Forest.join(
        [trees.grow(inputs, classes, weights, len(each), tries, fewest, random) for each in batches]
    )
    return replace(forest, by_root=True)


def naive_bayes(examples: Examples, seed: int, *, complement: bool = False) -> Linear:
    """Multinomial naive Bayes; or its complement form, which counts the other classes' terms."""
    counts = dense((examples.inputs.T @ examples.targets).astype(np.float32))  # terms × classes
    if complement:
        counts = counts.sum(axis=1, keepdims=True) - counts + 0.2
        logs = -np.log(counts / counts.sum(axis=0))
    else:
        counts += 0.01
        logs = np.log(counts / counts.sum(axis=0))
    return Linear(logs - logs.mean(axis=1, keepdims=True), np.zeros(logs.shape[1]))
