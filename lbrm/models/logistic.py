"""Multinomial logistic regression that chooses its own regularisation and temperature.

A study fits hundreds of small models here before its first page is drawn, and scikit-learn's
import and per-fit checks alone would take longer than that page may. The tests hold this
solver to scikit-learn's result.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm._utils.parallel import heartbeat
from lbrm.dataset.features import dense
from lbrm.models.classifiers import Linear
from lbrm.models.design import Design

FOLDS = 3
# One fold is enough to choose two numbers, where there are many rows and a fit is slow.
_MANY_ROWS, _SLOW_FIT = 2_000, 2_000_000  # the latter in stored inputs × classes
#: A fit ends with the step that promised less than this share of the loss: in a fold, and on all
#: rows. Little is left after such a step, and held-out rows gain nothing by it.
_ROUGH, _FINE = 0.15, 0.01
_LEAST_LOG = -40.0  # smaller probabilities would be subnormal in 32 bits, and slow
_DIRECT_UP_TO = 200  # weights; beyond that, conjugate gradients are cheaper than the Hessian


def _softmax(scores: Floats, targets: Matrix) -> tuple[Floats, float]:
    """The probabilities, in the scores' own memory, and the targets' cross-entropy."""
    scores -= scores.max(axis=1, keepdims=True)
    hits = scores[targets.coords]
    np.exp(np.maximum(scores, _LEAST_LOG, out=scores), out=scores)
    totals = scores.sum(axis=1)
    scores /= totals[:, None]
    return scores, float(targets.data @ (np.log(totals)[targets.row] - hits))


def _row_dots(one: Floats, other: Floats) -> Floats:
    return np.einsum("ij,ij->i", one, other)


def with_intercept(inputs: Matrix) -> Matrix:
    ones = np.ones((inputs.shape[0], 1), dtype=inputs.dtype)
    return (
        sparse.hstack([inputs, ones], "csr")
        if sparse.issparse(inputs)
        else np.hstack([inputs, ones])
    )


def solve(design: Design, targets: Matrix, c: float, weights: Floats, tolerance: float) -> Floats:
    """Minimise C · cross-entropy + ½‖W‖² by Newton's method, starting from ``weights``.

    It works in the precision of the inputs. The intercept is hardly penalised. ``targets`` is
    rows × classes in COO form, and a row's sum is its weight.
    """
    (rows, classes), precision = targets.shape, design.common.dtype
    penalty = np.full(design.size, 1 / c, precision)
    penalty[design.common_size - classes : design.common_size] = min(1 / c, 1e-3)
    row_weights: Floats = np.bincount(targets.row, targets.data, rows).astype(precision)[:, None]

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        fitted, surprise = _softmax(design.scores(weights), targets)
        return float(weights @ (penalty * weights)) / 2 + surprise, fitted

    def gradient_at(weights: Floats, fitted: Floats) -> Floats:
        residuals = row_weights * fitted
        residuals[targets.coords] -= targets.data
        return design.transposed(residuals) + penalty * weights

    loss, fitted = evaluate(weights)
    for _ in range(100):
        heartbeat()
        gradient = gradient_at(weights, fitted)
        newton = _direct_step if math.prod(design.shape) <= _DIRECT_UP_TO else _conjugate_step
        step = newton(design, fitted, row_weights, penalty, gradient)
        promised, length, before = float(gradient @ step), 1.0, loss
        del gradient
        while True:
            del fitted  # the largest array, of which one is enough
            loss, fitted = evaluate(trial := weights - length * step)
            if loss <= before or length < 1e-6:
                break
            length /= 2
        weights = trial
        if promised <= tolerance * loss:
            break
    return weights


def _direct_step(
    design: Design, fitted: Floats, row_weights: Floats, penalty: Floats, gradient: Floats
) -> Floats:
    inputs, (width, classes) = dense(design.common), design.shape
    spread = (inputs[:, :, None] * fitted[:, None, :]).reshape(len(inputs), width * classes)
    weighted = row_weights * spread
    hessian = np.diag(penalty) - weighted.T @ spread
    own = (inputs.T @ weighted).reshape(width, width, classes).transpose(2, 0, 1)
    each = np.arange(classes)
    hessian.reshape(width, classes, width, classes)[:, each, :, each] += own
    return np.linalg.solve(hessian, gradient)


def _conjugate_step(
    design: Design, fitted: Floats, row_weights: Floats, penalty: Floats, gradient: Floats
) -> Floats:
    """Conjugate gradients, preconditioned by the Hessian's diagonal: without that, common words
    and the intercept make them take five times as many steps."""
    variances = 1 - fitted
    variances *= fitted
    variances *= row_weights
    diagonal = design.squared.transposed(variances) + penalty
    del variances
    step, residual, direction = np.zeros_like(gradient), gradient.copy(), gradient / diagonal
    size = first_size = float(residual @ direction)
    for _ in range(60):
        if size <= 0.1 * first_size:
            break
        change = design.scores(direction)
        change -= _row_dots(fitted, change)[:, None]
        change *= fitted
        change *= row_weights
        curved = design.transposed(change)
        del change
        curved += penalty * direction
        length = size / float(direction @ curved)
        step += length * direction
        residual -= length * curved
        scaled = residual / diagonal
        size, previous = float(residual @ scaled), size
        direction *= size / previous
        direction += scaled
    return step


def folds_of(classes: Ints, number: int, seed: int, groups: Ints | None = None) -> Ints:
    """A fold for each row, with every class spread evenly. A group's rows share a fold, unless
    there is only one group."""
    if groups is not None and np.ptp(groups):
        _, first, of_row = np.unique(groups, return_index=True, return_inverse=True)
        return folds_of(classes[first], number, seed)[of_row]
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    folds = np.empty(len(classes), dtype=int)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % number
    return folds


def _calibrate(scores: Floats, targets: Matrix) -> tuple[float, float]:
    """The factor on the scores (one over the temperature) of least loss, and that loss.

    A weak pull towards 1 keeps a node that made no mistake from becoming certain.
    """
    hits = targets.data @ scores[targets.coords]
    row_weights, factor = np.bincount(targets.row, targets.data, len(scores)), 1.0
    for _ in range(12):
        weighted = _softmax(factor * scores, targets)[0] * scores
        mean = weighted.sum(axis=1)
        slope = row_weights @ mean - hits + 2 * (1 - 1 / factor)
        curvature = row_weights @ (_row_dots(weighted, scores) - mean**2).clip(0) + 2 / factor**2
        factor, before = float(np.clip(factor - slope / curvature, factor / 3, factor * 3)), factor
        if abs(factor - before) < 0.01 * factor:
            break
    return factor, 2 * (factor - 1 - math.log(factor)) + _softmax(factor * scores, targets)[1]


@dataclass(frozen=True, eq=False)
class Tuned:
    on_all_rows: Linear
    #: For each fold that was tried, the fit without its rows.
    by_fold: list[Linear]

    def probabilities(self, inputs: Matrix) -> Floats:
        return self.on_all_rows.probabilities(inputs)


def fit_tuned(inputs: Matrix, targets: Matrix, seed: int, groups: Ints | None = None) -> Linear:
    """A learner that draws its own folds."""
    fold = folds_of(_main_classes(targets), FOLDS, seed, groups)
    return _tune(inputs, targets, fold, fold.max() + 1, np.ones(len(fold), bool)).on_all_rows


def fit_in_folds(inputs: Matrix, targets: Matrix, seed: int, fold: Ints | None) -> Tuned:
    """A learner whose rows' groups are their folds, so that all nodes hold out the same rows.

    A row whose class has no rows in other folds could only ever be wrong, so it tunes nothing.
    """
    assert fold is not None
    classes = _main_classes(targets)
    counts = np.zeros((targets.shape[1], FOLDS), int)
    np.add.at(counts, (classes, fold), 1)
    return _tune(inputs, targets, fold, FOLDS, counts.sum(axis=1)[classes] > counts[classes, fold])


def _main_classes(targets: Matrix) -> Ints:
    """Each row's first greatest target. SciPy's own argmax loops over the rows in Python."""
    cells = targets.tocoo()
    order = np.lexsort((cells.col, -cells.data, cells.row))
    return cells.col[order[np.searchsorted(cells.row[order], np.arange(targets.shape[0]))]]


def _tune(inputs: Matrix, targets: Matrix, fold: Ints, folds: int, tunes: Bools) -> Tuned:
    """Raise C while the calibrated out-of-fold loss falls, then fit on all rows."""
    (rows, classes), width = targets.shape, inputs.shape[1] + 1
    precision = np.float64 if width * classes <= _DIRECT_UP_TO else np.float32
    inputs = with_intercept(inputs.astype(precision, copy=False))
    is_large = rows > _MANY_ROWS and inputs.size * classes > _SLOW_FIT
    tried = range(1 if is_large else folds)
    kept = [targets[fold != k].tocoo() for k in tried]
    designs = [Design.of(inputs[fold != k], kept[k]) for k in tried]
    held_rows = [np.flatnonzero(tunes & (fold == k)) for k in tried]
    held, held_targets = (
        [inputs[own] for own in held_rows],
        targets[np.concatenate(held_rows)].tocoo(),
    )
    # C acts through the rows' squared length, so the path starts from that.
    c = 1.5 / max(float((inputs * inputs).sum()) / rows - 1, 1.0)
    fits: list[Floats] = [np.zeros(design.size, precision) for design in designs]
    best = (np.inf, c, 1.0)
    for _ in range(7):
        found = [solve(designs[k], kept[k], c, fits[k], _ROUGH) for k in tried]
        scores = np.concatenate([dense(held[k] @ designs[k].matrix(found[k])) for k in tried])
        factor, loss = _calibrate(scores, held_targets)
        if loss > 0.995 * best[0]:
            break
        best, fits, c = (loss, c, factor), found, c * 5
    (_, c, factor), by_fold = best, [designs[k].matrix(fits[k]) for k in tried]
    del designs, held, found, fits, scores
    design = Design.of(inputs, targets)
    on_all_rows = design.matrix(solve(design, targets.tocoo(), c, design.vector(by_fold[0]), _FINE))
    return Tuned(_linear(factor * on_all_rows), [_linear(factor * each) for each in by_fold])


def _linear(weights: Matrix) -> Linear:
    """The last input's weights are the intercept's."""
    return Linear(weights[:-1], dense(weights[-1:])[0])
