"""Multinomial logistic regression that chooses its own regularisation and temperature.

A study fits hundreds of small models here before its first page is drawn, and scikit-learn's
import and per-fit checks alone would take longer than that page may. The tests hold this
solver to scikit-learn's result.
"""

import numpy as np
from scipy import sparse

from lbrm.base.arrays import Floats, Ints, Matrix
from lbrm.models.classifiers import Linear

_FOLDS = 3
_ONE_FOLD_ABOVE = 20_000  # rows
_DIRECT_UP_TO = 200  # weights; beyond that, conjugate gradients are cheaper than the Hessian


def _log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def with_intercept(inputs: Matrix) -> Matrix:
    ones = np.ones((inputs.shape[0], 1), dtype=inputs.dtype)
    return (
        sparse.hstack([inputs, ones], "csr")
        if sparse.issparse(inputs)
        else np.hstack([inputs, ones])
    )


def solve(
    inputs: Matrix, targets: Floats, c: float, start: Floats | None = None, tolerance: float = 1e-4
) -> Floats:
    """Minimise C · cross-entropy + ½‖W‖² by Newton's method.

    The last input is the intercept, which is hardly penalised. ``targets`` is rows × classes,
    and a row's sum is its weight.
    """
    penalty = np.full((inputs.shape[1], 1), 1 / c)
    penalty[-1] = min(1 / c, 1e-3)
    row_weights = targets.sum(axis=1, keepdims=True)

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        logs = _log_softmax(inputs @ weights)
        return float((penalty * weights**2).sum() / 2 - (targets * logs).sum()), logs

    weights = np.zeros((inputs.shape[1], targets.shape[1])) if start is None else start
    loss, logs = evaluate(weights)
    for _ in range(100):
        fitted = np.exp(logs)
        gradient = inputs.T @ (row_weights * fitted - targets) + penalty * weights
        newton = _direct_step if weights.size <= _DIRECT_UP_TO else _conjugate_step
        step = newton(inputs, fitted, row_weights, penalty, gradient)
        promised, length = float((gradient * step).sum()), 1.0
        while (trial := evaluate(weights - length * step))[0] > loss and length > 1e-6:
            length /= 2
        weights, (loss, logs) = weights - length * step, trial
        if promised <= tolerance * loss:
            break
    return weights


def _direct_step(
    inputs: Matrix, fitted: Floats, row_weights: Floats, penalty: Floats, gradient: Floats
) -> Floats:
    inputs = inputs.toarray() if sparse.issparse(inputs) else inputs
    width, classes = gradient.shape
    spread = (fitted[:, :, None] * inputs[:, None, :]).reshape(len(inputs), -1)
    weighted = row_weights * spread
    hessian = -(weighted.T @ spread)
    own = (weighted.T @ inputs).reshape(classes, width, width) + np.diag(penalty[:, 0])
    each = np.arange(classes)
    hessian.reshape(classes, width, classes, width)[each, :, each, :] += own
    return np.linalg.solve(hessian, gradient.T.ravel()).reshape(classes, width).T


def _conjugate_step(
    inputs: Matrix, fitted: Floats, row_weights: Floats, penalty: Floats, gradient: Floats
) -> Floats:
    step, residual, direction = np.zeros_like(gradient), gradient.copy(), gradient.copy()
    size = first_size = float(np.vdot(residual, residual))
    for _ in range(60):
        if size <= 0.02 * first_size:
            break
        change = inputs @ direction
        change -= (fitted * change).sum(axis=1, keepdims=True)
        curved = inputs.T @ (row_weights * fitted * change) + penalty * direction
        length = size / float(np.vdot(direction, curved))
        step += length * direction
        residual -= length * curved
        size, previous = float(np.vdot(residual, residual)), size
        direction *= size / previous
        direction += residual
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


def _calibrate(scores: Floats, targets: Floats) -> tuple[float, float]:
    """The factor on the scores (one over the temperature) of least loss, and that loss.

    A weak pull towards 1 keeps a node that made no mistake from becoming certain.
    """
    hits, row_weights = (targets * scores).sum(), targets.sum(axis=1)
    factor = 1.0
    for _ in range(12):
        fitted = np.exp(_log_softmax(factor * scores))
        mean = (fitted * scores).sum(axis=1)
        slope = row_weights @ mean - hits + 2 * (1 - 1 / factor)
        curvature = row_weights @ ((fitted * scores**2).sum(axis=1) - mean**2) + 2 / factor**2
        factor, before = float(np.clip(factor - slope / curvature, factor / 3, factor * 3)), factor
        if abs(factor - before) < 0.01 * factor:
            break
    pull = 2 * (factor - 1 - np.log(factor))
    return factor, float(pull - (targets * _log_softmax(factor * scores)).sum())


def fit_tuned(inputs: Matrix, targets: Floats, seed: int, groups: Ints | None = None) -> Linear:
    """Raise C while the calibrated out-of-fold loss falls, then fit on all rows."""
    inputs = with_intercept(inputs)
    fold = folds_of(targets.argmax(axis=1), _FOLDS, seed, groups)
    tried = range(1 if len(fold) > _ONE_FOLD_ABOVE else fold.max() + 1)
    splits = [(inputs[fold != k], targets[fold != k], inputs[fold == k]) for k in tried]
    held_targets = np.concatenate([targets[fold == k] for k in tried])
    # C acts through the rows' squared length, so the path starts from that.
    c = 0.3 / max(float((inputs * inputs).sum()) / len(fold) - 1, 1.0)
    fits: list[Floats | None] = [None] * len(splits)
    best = (np.inf, c, 1.0, fits[0])
    for _ in range(8):
        found = [solve(x, t, c, start, 1e-2) for (x, t, _), start in zip(splits, fits, strict=True)]
        scores = np.concatenate([held @ w for (*_, held), w in zip(splits, found, strict=True)])
        factor, loss = _calibrate(scores, held_targets)
        if loss > 0.995 * best[0]:
            break
        best, fits, c = (loss, c, factor, found[0]), list(found), c * 5
    _, c, factor, start = best
    weights = factor * solve(inputs, targets, c, start)
    return Linear(weights[:-1], weights[-1])
