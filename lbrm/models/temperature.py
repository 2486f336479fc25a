"""Calibrating a model that was trained elsewhere, by one temperature (Guo et al., 2017)."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, option
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import dense
from lbrm.dataset.split import TRAIN, Split
from lbrm.models import logistic
from lbrm.models.model import ImportedModel

_ONE_IN = 4  # of the validation rows, or of their groups, is taken to calibrate
_ENOUGH_ROWS, _FEWEST_ROWS, _MOST_CELLS = 1_000, 100, 1_000_000  # cells are rows × leaves
_WIDEST = 10.0  # the logarithm of the temperature stays within this of 0
#: Calibrating clearly helps where it saves this share of the log loss, and this much in all,
#: which chance does for calibrated scores about once in 200 times.
_CLEAR_SHARE, _CLEAR_LOSS = 0.15, 4.0


@dataclass(frozen=True)
class _Fit:
    temperature: float
    loss: float
    loss_as_given: float
    #: The rows, or their groups, for each unit of weight in the losses.
    evidence: float

    @property
    def is_clear_gain(self) -> bool:
        saved = self.loss_as_given - self.loss
        return saved >= _CLEAR_SHARE * self.loss_as_given and saved * self.evidence >= _CLEAR_LOSS

    @classmethod
    def on(cls, model: ImportedModel, data: Dataset, rows: Ints) -> Self:
        """The temperature of least log loss. A row whose truth has no chance says nothing of it."""
        from scipy.optimize import minimize_scalar  # slow to import, and needed by no sample

        some = data.take(rows)
        logits = model.logits_of(some.features.loaded())
        is_true = dense(data.hierarchy.leaf_sets[some.labels][:, list(model.leaves)]) > 0
        true_logits = np.where(is_true, logits, -np.inf)
        usable = np.isfinite(true_logits).any(axis=1)
        logits, true_logits = logits[usable], true_logits[usable]
        weights = np.ones(len(logits)) if some.weights is None else some.weights[usable]

        def loss(log_temperature: float) -> float:
            factor = np.exp(-log_temperature)
            total = special.logsumexp(factor * logits, axis=1)
            surprise = weights @ (total - special.logsumexp(factor * true_logits, axis=1))
            # A weak pull towards 1 keeps a model that made no mistake from becoming certain.
            return float(surprise + log_temperature**2 / 8)

        found = minimize_scalar(loss, bounds=(-_WIDEST, _WIDEST), options={"xatol": 2e-3})
        evidence = _independent_rows(data, rows[usable]) / (weights.sum() or 1)
        return cls(float(np.exp(found.x)), float(found.fun), loss(0), float(evidence))


def calibrate(
    model: ImportedModel, data: Dataset, split: Split, seed: int, always: bool
) -> tuple[ImportedModel, Split]:
    """Fitted on some validation rows, which leave that part. The test rows stay as they are.

    Unless ``always``, the same rows decide: without a clear gain on them, nothing changes.
    """
    rows = split.rows("validation")
    if _independent_rows(data, rows) < 2:
        if not always:
            return model, split
        raise InputError(
            "there are too few validation rows to spare some for "
            + option("calibrate", True)
            + ". Add rows, or leave it out."
        )
    folds = max(_ONE_IN, len(rows) // _most_rows(data))
    taken = rows[logistic.folds_of(data.labels[rows], folds, seed, data.units_of(rows)) == 0]
    fit = _Fit.on(model, data, taken)
    if not (always or fit.is_clear_gain):
        return model, split
    parts = split.parts.copy()
    parts[taken] = TRAIN
    return replace(model, temperature=fit.temperature, calibration_rows=len(taken)), Split(parts)


def miscalibration(model: ImportedModel, data: Dataset, split: Split) -> list[str]:
    """A warning, if the scores are used as given and a temperature would clearly help."""
    if model.calibration_rows:
        return []
    rows = split.rows("validation")
    fit = _Fit.on(model, data, rows[:: math.ceil(len(rows) / _most_rows(data))])
    if not fit.is_clear_gain:
        return []
    return [
        f"The model’s scores are {'less' if fit.temperature < 1 else 'more'} sure than its answers "
        "deserve, which misleads the rules and their ranking. "
        + option("calibrate", True)
        + f" fits a temperature, which would save about {1 - fit.loss / fit.loss_as_given:.0%} "
        "of the log loss."
    ]


def _independent_rows(data: Dataset, rows: Ints) -> int:
    return len(np.unique(rows if data.units is None else data.units[rows]))


def _most_rows(data: Dataset) -> int:
    return int(np.clip(_MOST_CELLS // len(data.hierarchy.leaves), _FEWEST_ROWS, _ENOUGH_ROWS))
