"""Two ridge regressions that stand in for a kernel machine. Unlike one, they keep no rows."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy import linalg, sparse

from lbrm._utils.arrays import Floats, Ints, Matrix, groups
from lbrm._utils.parallel import heartbeat
from lbrm.dataset.features import dense
from lbrm.models.classifiers import LEAST_EXPONENT, FourierLinear, Linear, RadialLinear
from lbrm.models.members import Examples

_BLOCK_ROWS = 4_000
_RIDGE = 0.1
#: Shares by which a diagonal is raised, of which the first that outweighs rounding is taken.
_ROUNDING = (2e-5, 2e-4, 2e-3, 2e-2)
_WAVES_A_ROW = 4  # more Fourier features than that add little
_MEAN_SQUARED_DISTANCE = 3  # between two rows, as the Gaussian kernel sees them
_FEWEST_IN_CENTRE = 3  # distinct rows
_MOST_COMPARED = 2_000  # rows of a class, each with each
_ROWS_A_CENTRE = 4  # at most; a larger table's centres come from a sample
_OVERLAP = 1.5  # about so many centres share a row
_LEAST_RELEVANCE = 0.05  # of the mean


def radial_ridge(examples: Examples, seed: int, *, most_centres: int) -> RadialLinear:
    """A Gaussian kernel by Nyström's method, on centres that are means of neighbouring rows.

    Means do far better than as many rows would, or as many random features.
    """
    relevance = _relevance(examples)
    centres = _centres(examples, np.sqrt(relevance), most_centres, np.random.default_rng(seed))
    weights = (2 * relevance[:, None] * centres.T).astype(np.float32)
    bias = -(centres**2 @ relevance)

    def nearness(inputs: Matrix) -> Floats:
        exponents = inputs.astype(np.float32, copy=False) @ weights
        exponents += bias.astype(np.float32)
        exponents -= (inputs**2 @ relevance).astype(np.float32)[:, None]
        return np.exp(exponents.clip(LEAST_EXPONENT, 0, out=exponents), out=exponents)

    output = _ridge(examples, nearness, _RIDGE * nearness(centres))
    return RadialLinear(relevance, Linear(weights, bias), output)


def _relevance(examples: Examples) -> Floats:
    """A column counts by the share of its variance that lies between the classes.

    Each counts a little in any case, since it may tell only together with others.
    """
    inputs, targets = examples.inputs, examples.targets / examples.weights.sum()
    sums, shares = dense(targets.T @ inputs), targets.sum(axis=0)
    squared_means = sums.sum(axis=0) ** 2
    variances = (targets.sum(axis=1) @ inputs**2 - squared_means).clip(0)
    between = ((1 / shares) @ sums**2 - squared_means).clip(0)
    told = np.divide(between, variances, out=np.zeros(len(between)), where=variances > 1e-9)
    told += _LEAST_RELEVANCE * told.mean() + 1e-9
    return told * _MEAN_SQUARED_DISTANCE / max(2 * told @ variances, 1e-9)


def _centres(examples: Examples, scales: Floats, most: int, random: np.random.Generator) -> Floats:
    """At most so many means of a class's rows. Every row is near one, if there is room."""
    drawn = random.permutation(len(examples.classes))[: _ROWS_A_CENTRE * most]
    size = max(_FEWEST_IN_CENTRE, math.ceil(_OVERLAP * len(drawn) / most))
    centres: list[Floats] = [np.empty((0, len(scales)))]
    for _, of_class in groups(examples.classes[drawn]):
        for rows in np.array_split(drawn[of_class], math.ceil(len(of_class) / _MOST_COMPARED)):
            heartbeat()
            points = dense(examples.inputs[rows])
            distinct = list({point.tobytes(): at for at, point in enumerate(points)}.values())
            owners = (rows if examples.groups is None else examples.groups[rows])[distinct]
            points = points[distinct]
            centres.append(_local_means(points, scales, owners, size))
    return random.permutation(np.concatenate(centres))[:most]


def _local_means(points: Floats, scales: Floats, owners: Ints, size: int) -> Floats:
    """Each point that is in no mean yet makes one with its nearest points of other owners."""
    scaled = (points * scales).astype(np.float32)
    distances = np.einsum("ij,ij->i", scaled, scaled) - 2 * scaled @ scaled.T
    distances[owners[:, None] == owners] = np.inf
    np.fill_diagonal(distances, -np.inf)
    size = min(size, len(points))
    nearest = np.argpartition(distances, size - 1, axis=1)[:, :size]
    is_usable = np.take_along_axis(distances, nearest, axis=1) < np.inf
    is_usable &= is_usable.sum(axis=1, keepdims=True) >= _FEWEST_IN_CENTRE
    is_covered, firsts = np.count_nonzero(is_usable, axis=1) == 0, []
    for point in range(len(points)):
        if not is_covered[point]:
            is_covered[nearest[point, is_usable[point]]] = True
            firsts.append(point)
    shares = is_usable[firsts] / is_usable[firsts].sum(axis=1, keepdims=True)
    return np.einsum("mp,mpc->mc", shares, points[nearest[firsts]])


def fourier_ridge(examples: Examples, seed: int, *, most_waves: int) -> FourierLinear:
    """The Laplace kernel, by random Fourier features."""
    random, (rows, width) = np.random.default_rng(seed), examples.inputs.shape
    size = min(most_waves, _WAVES_A_ROW * rows)
    frequencies = (random.standard_cauchy((width, size)) / width).astype(np.float32)
    angles = Linear(frequencies, random.uniform(0, 2 * np.pi, size))

    def waves(inputs: Matrix) -> Floats:
        phases = inputs.astype(np.float32, copy=False) @ frequencies
        phases += angles.bias.astype(np.float32)
        return np.cos(phases, out=phases) * math.sqrt(2 / size)

    penalty = _RIDGE * np.eye(size, dtype=np.float32)
    return FourierLinear(angles, _ridge(examples, waves, penalty))


def _ridge(examples: Examples, features: Callable[[Matrix], Floats], penalty: Floats) -> Linear:
    """Least squares on the ``features``, in 32 bits, which halves the time of the products."""
    classes, weights = examples.classes, examples.weights
    prior, roots = np.bincount(classes, weights) / weights.sum(), np.sqrt(weights, dtype=np.float32)
    targets = sparse.csr_array((roots, (np.arange(len(classes)), classes)))
    gram, sums = penalty, np.zeros((len(prior), len(penalty)), np.float32)
    for start in range(0, len(classes), _BLOCK_ROWS):
        heartbeat()
        values = features(examples.inputs[block := slice(start, start + _BLOCK_ROWS)])
        values *= roots[block, None]
        gram += values.T @ values
        sums += targets[block].T @ values
    sums -= np.outer(prior.astype(np.float32), sums.sum(axis=0))
    return Linear(_solve(gram, sums.T), prior)


def _solve(gram: Floats, sums: Floats) -> Floats:
    """Where features are nearly alike, 32 bits can leave ``gram`` short of positive definite."""
    diagonal = gram.diagonal().copy()
    for share in _ROUNDING:
        np.fill_diagonal(gram, (1 + share) * diagonal)
        with suppress(linalg.LinAlgError):
            return linalg.cho_solve(linalg.cho_factor(gram.T, lower=True), sums)
    return np.zeros_like(sums)
