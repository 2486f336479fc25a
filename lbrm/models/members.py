"""Ways to fit the members of the ``auto`` blend. Classes are numbered from 0, without gaps."""

import math
import threading
from typing import Literal

import numpy as np
from scipy import linalg
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import ExtraTreeClassifier

from lbrm.base.arrays import Floats, Ints, Matrix
from lbrm.models.classifiers import (
    Forest,
    FourierLinear,
    Linear,
    Network,
    linear_from,
)

_TREES = 150
_FOURIER_FEATURES = 3_000
_BLOCK_ROWS = 4_000
# liblinear has one random generator a process, so two fits at once would not be repeatable.
_liblinear_lock = threading.Lock()


def trees(
    inputs: Matrix, classes: Ints, weights: Floats | None, seed: int, share: float = 0.0
) -> Forest:
    """Extra trees, trying a ``share`` of the columns at each split, or their square root."""
    tree = ExtraTreeClassifier(
        max_features=share or "sqrt", min_samples_leaf=1 + len(classes) // 12_000
    )
    inputs, grown = inputs.astype(np.float32), []
    # One at a time, since scikit-learn holds each tree's nodes × classes shares densely.
    for state in np.random.default_rng(seed).integers(2**32, size=_TREES):
        tree.set_params(random_state=state).fit(inputs, classes, weights)
        grown.append(Forest.from_tree(tree.tree_))
    return Forest.join(grown)


def network(inputs: Matrix, classes: Ints, weights: Floats | None, seed: int) -> Network:
    passes = int(np.clip(3e10 / (len(classes) * (inputs.shape[1] + classes.max()) * 256), 15, 150))
    fitted = MLPClassifier(
        (256,), alpha=0.05, learning_rate_init=0.002, max_iter=passes, tol=2e-3, random_state=seed
    ).fit(inputs.astype(np.float32), classes, weights)
    slopes, bias = fitted.coefs_, fitted.intercepts_
    return Network(Linear(slopes[0], bias[0]), linear_from(slopes[1].T, bias[1]))


def fourier_ridge(
    inputs: Matrix,
    classes: Ints,
    weights: Floats | None,
    seed: int,
    kernel: Literal["gauss", "laplace"],
) -> FourierLinear:
    """Ridge regression on random Fourier features, which stands in for a kernel machine.

    Unlike one, it keeps no training rows.
    """
    random, (rows, width) = np.random.default_rng(seed), inputs.shape
    if kernel == "gauss":
        frequencies = random.normal(size=(width, _FOURIER_FEATURES)) * math.sqrt(2 / width)
    else:
        frequencies = random.standard_cauchy((width, _FOURIER_FEATURES)) / width
    angles = Linear(frequencies.astype(np.float32), random.uniform(0, 2 * np.pi, _FOURIER_FEATURES))
    prior, ridge = np.bincount(classes, weights) / rows, 0.1
    scales = np.ones((rows, 1)) if weights is None else np.sqrt(weights)[:, None]
    targets = scales * ((classes[:, None] == np.arange(len(prior))) - prior)

    def values_of(block: slice) -> Floats:
        """In 32 bits, which halves the time of the products below."""
        phases = inputs[block].astype(np.float32) @ angles.weights + angles.bias.astype(np.float32)
        lengths = scales[block] * math.sqrt(2 / _FOURIER_FEATURES)
        return np.cos(phases) * lengths.astype(np.float32)

    def solve(gram: Floats, right: Floats) -> Floats:
        gram[np.diag_indices_from(gram)] += ridge
        factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
        return linalg.cho_solve(factor, right.astype(np.float32), check_finite=False)

    if rows < _FOURIER_FEATURES:
        values = values_of(slice(None))
        return FourierLinear(angles, Linear(values.T @ solve(values @ values.T, targets), prior))
    gram = np.zeros((_FOURIER_FEATURES, _FOURIER_FEATURES))
    moments = np.zeros((_FOURIER_FEATURES, len(prior)))
    for start in range(0, rows, _BLOCK_ROWS):
        values = values_of(block := slice(start, start + _BLOCK_ROWS))
        gram += values.T @ values
        moments += values.T @ targets[block].astype(np.float32)
    return FourierLinear(angles, Linear(solve(gram, moments), prior))


def linear_svm(
    inputs: Matrix, classes: Ints, weights: Floats | None, seed: int, c: float
) -> Linear:
    """A linear support vector machine."""
    with _liblinear_lock:
        fitted = LinearSVC(C=c, dual=True, tol=0.1, max_iter=200, random_state=seed)
        fitted.fit(inputs, classes, weights)
    return linear_from(fitted.coef_, fitted.intercept_)


def naive_bayes(
    inputs: Matrix, classes: Ints, weights: Floats | None, seed: int, complement: bool = False
) -> Linear:
    bayes = ComplementNB(alpha=0.2) if complement else MultinomialNB(alpha=0.01)
    logs = bayes.fit(inputs, classes, weights).feature_log_prob_
    return linear_from(logs - logs.mean(axis=0), np.zeros(len(logs)))
