"""Fitting a blend's members, with no scikit-learn. Classes are numbered from 0, without gaps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import linalg, sparse

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm._utils.parallel import heartbeat
from lbrm.dataset.features import dense
from lbrm.models import trees
from lbrm.models.classifiers import Forest, FourierLinear, Linear, Network

_BLOCK_ROWS = 4_000
_RIDGE = 0.1
_FEATURES_A_ROW = 4  # more Fourier features than that add little
_CELLS_AT_ONCE = 400_000  # trees × rows that grow together


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Linear | Forest | Network | FourierLinear
    #: From some training rows to the scores that each would get had it been left out, where
    #: that costs next to nothing.
    left_out: Callable[[Ints], Floats] | None = None


#: From inputs, classes, the rows' weights and a seed.
MemberLearner: TypeAlias = Callable[[Matrix, Ints, Floats, int], Fitted]


def extra_trees(
    inputs: Matrix,
    classes: Ints,
    weights: Floats,
    seed: int,
    *,
    number: int,
    bag: float,
    most_tries: int,
) -> Fitted:
    """Each row trains the share ``bag`` of the trees, and is out of bag for the others."""
    random, (rows, width) = np.random.default_rng(seed), inputs.shape
    inputs = np.ascontiguousarray(dense(inputs), np.float32)
    has_row = np.arange(number) < round(bag * number)
    in_bag = random.permuted(np.repeat(has_row[:, None], rows, axis=1), axis=0)
    tries = int(np.clip(math.sqrt(width), 5, most_tries))
    fewest = 2 + rows // 3_000  # so that trees stop growing with the rows
    batches = np.array_split(in_bag, min(number, math.ceil(in_bag.size / _CELLS_AT_ONCE)))
    own = weights.astype(np.float32)
    forest = Forest.join(
        [trees.grow(inputs, classes, own, batch, tries, fewest, random) for batch in batches]
    )
    return Fitted(forest, lambda held: forest.scores(inputs[held], ~in_bag.T[held]))


def fourier_ridge(
    inputs: Matrix,
    classes: Ints,
    weights: Floats,
    seed: int,
    *,
    kernel: Literal["gauss", "laplace"],
    most_features: int,
) -> Fitted:
    """Ridge regression on random Fourier features, which stands in for a kernel machine.

    Unlike one, it keeps no training rows.
    """
    random, (rows, width) = np.random.default_rng(seed), inputs.shape
    size = min(most_features, _FEATURES_A_ROW * rows)
    if kernel == "gauss":
        frequencies = random.normal(size=(width, size)) * math.sqrt(2 / width)
    else:
        frequencies = random.standard_cauchy((width, size)) / width
    angles = Linear(frequencies.astype(np.float32), random.uniform(0, 2 * np.pi, size))
    prior = np.bincount(classes, weights) / weights.sum()
    roots = np.sqrt(weights).astype(np.float32)

    def weighted_features(some: Ints | slice) -> Floats:
        """In 32 bits, which halves the time of the products below."""
        phases = inputs[some].astype(np.float32, copy=False) @ angles.weights
        phases += angles.bias.astype(np.float32)
        np.cos(phases, out=phases)
        phases *= roots[some, None] * math.sqrt(2 / size)
        return phases

    targets = sparse.csr_array((roots, (np.arange(rows), classes)))
    gram, sums = np.zeros((size, size), np.float32), np.zeros((len(prior), size), np.float32)
    for start in range(0, rows, _BLOCK_ROWS):
        heartbeat()
        values = weighted_features(block := slice(start, start + _BLOCK_ROWS))
        gram += values.T @ values
        sums += targets[block].T @ values
    # With very many rows, the ridge must outweigh the rounding of 32 bits.
    gram[np.diag_indices(size)] += max(_RIDGE, 1e-5 * rows)
    factor = linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    sums -= np.outer(prior.astype(np.float32), sums.sum(axis=0))
    slopes = linalg.cho_solve((factor, True), sums.T, overwrite_b=True, check_finite=False)

    def left_out(held: Ints) -> Floats:
        """A row's leverage is the share of its fitted value that its own target makes."""
        values = weighted_features(held)
        fitted = values @ slopes / roots[held, None]
        whitened = linalg.solve_triangular(factor, values.T, lower=True, check_finite=False)
        leverage = np.einsum("ij,ij->j", whitened, whitened).clip(max=0.999)[:, None]
        own_targets = (classes[held, None] == np.arange(len(prior))) - prior
        return prior + (fitted - leverage * own_targets) / (1 - leverage)

    return Fitted(FourierLinear(angles, Linear(slopes, prior)), left_out)


def naive_bayes(
    inputs: Matrix, classes: Ints, weights: Floats, seed: int, *, complement: bool = False
) -> Fitted:
    """Multinomial naive Bayes; or its complement form, which counts the other classes' terms."""
    targets = sparse.csr_array((weights, (np.arange(len(classes)), classes)))
    counts = dense((inputs.T @ targets).astype(np.float32))  # terms × classes
    if complement:
        counts = counts.sum(axis=1, keepdims=True) - counts + 0.2
        logs = -np.log(counts / counts.sum(axis=0))
    else:
        counts += 0.01
        logs = np.log(counts / counts.sum(axis=0))
    return Fitted(Linear(logs - logs.mean(axis=1, keepdims=True), np.zeros(logs.shape[1])))
