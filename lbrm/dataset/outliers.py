"""Numbers that lie far outside the rest of their column, as codes such as 99999 and -999 do."""

import re

import numpy as np

from lbrm._utils.arrays import Floats

_GAP = 5  # times the spread of the values before it
_MOST_STRAY = 0.1  # of the rows; more are a cluster of their own
_MOST_CODES = 3  # distinct values; likewise
_TAIL, _FENCE = 0.01, 3  # the fences stand this many spreads beyond these tails
_LOOK_AT = 5_000  # rows, evenly spread, for the quantiles


def fences(numbers: Floats) -> Floats:
    """2 × columns: limits within which a long tail cannot set its column's scale."""
    low, high = quantiles(numbers, _TAIL)
    reach = np.where(high > low, _FENCE * (high - low), np.inf)
    return np.array([np.fmax(low - reach, -np.inf), np.fmin(high + reach, np.inf)])


def without_strays(numbers: Floats, usual: Floats) -> Floats:
    """With NaN in their place."""
    if not np.isfinite(usual).any():
        return numbers
    return np.where((numbers < usual[0]) | (numbers > usual[1]), np.nan, numbers)


def usual_range(numbers: Floats) -> Floats:
    """2 × columns: the limits beyond which a value is a stray; infinite if none is.

    >>> usual_range(np.array([[*range(20), 99999.0], [*range(21)]]).T).tolist()
    [[-inf, -inf], [36.0, inf]]
    """
    bounds = np.repeat([[-np.inf], [np.inf]], numbers.shape[1], axis=1)
    if not numbers.size:
        return bounds
    low, high = quantiles(numbers, _MOST_STRAY)
    reach = _GAP * (high - low)
    for column in np.flatnonzero(np.fmin.reduce(numbers) < low - reach):
        bounds[0, column] = -_before_gap(-numbers[:, column])
    for column in np.flatnonzero(np.fmax.reduce(numbers) > high + reach):
        bounds[1, column] = _before_gap(numbers[:, column])
    return bounds


def quantiles(numbers: Floats, tail: float) -> tuple[Floats, Floats]:
    """Each column's values at ``tail`` and at 1 − ``tail``, missing ones aside."""
    sample = np.array(numbers[:: max(1, len(numbers) // _LOOK_AT)], order="F")
    sample.sort(axis=0)  # NaN comes last
    last = np.maximum((~np.isnan(sample)).sum(axis=0) - 1, 0)
    ranks = np.outer([tail, 1 - tail], last).round().astype(int)
    low, high = np.take_along_axis(sample, ranks, axis=0)
    return low, high


def _before_gap(column: Floats) -> float:
    """A limit in the wide gap after which a few values follow, or a code of nines does."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    spread = values[:-1] - values[len(values) // 10]
    factor = np.full(len(spread), _GAP)
    factor[-1:] = 1 if re.fullmatch(r"9{3,}(\.9*)?", f"{values[-1]:.15g}") else _GAP
    few_beyond = counts.cumsum()[:-1] >= (1 - _MOST_STRAY) * counts.sum()
    in_upper_half = np.arange(1, len(values)) > len(values) / 2
    gaps = (np.diff(values) > factor * spread) & (spread > 0) & few_beyond & in_upper_half
    gaps[:-_MOST_CODES] = False
    return float((values[:-1] + factor * spread)[gaps.argmax()]) if gaps.any() else np.inf
