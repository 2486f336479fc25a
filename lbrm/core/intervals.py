"""Means and proportions with their intervals, for rows that may have weights and groups."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from lbrm._utils.arrays import Bools, Floats, Ints

#: With no more skew than this, a gamma distribution is as good as normal.
_LEAST_SKEW = 0.01


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The longer side of the interval."""
        return max(self.high - self.value, self.value - self.low)


@dataclass(frozen=True, eq=False)
class Weighting:
    """How much each row counts, and which rows belong together."""

    weights: Floats
    #: The rows of one group are one observation.
    groups: Ints | None = None

    @classmethod
    def of(
        cls, rows: int, weights: Floats | None = None, groups: Ints | None = None
    ) -> "Weighting":
        return cls(np.ones(rows) if weights is None else weights, groups)

    def take(self, rows: Bools | Ints) -> "Weighting":
        return Weighting(self.weights[rows], None if self.groups is None else self.groups[rows])

    def extended(self, rows: int) -> "Weighting":
        """With so many more rows, each of weight 1 and in a group of its own."""
        weights = np.append(self.weights, np.ones(rows))
        if self.groups is None:
            return Weighting(weights)
        return Weighting(weights, np.append(self.groups, self.groups.max() + 1 + np.arange(rows)))

    def per_group(self) -> "Weighting":
        """With a large group counting no more than a small one."""
        if self.groups is None:
            return self
        return Weighting(self.weights / np.bincount(self.groups)[self.groups], self.groups)

    @property
    def effective_rows(self) -> float:
        """Kish's: as many independent rows of equal weight would give a mean as sure.

        >>> Weighting(np.array([3.0, 3.0, 0.0])).effective_rows
        2.0
        """
        if not self.weights.any():
            return 0.0
        totals = self.weights if self.groups is None else np.bincount(self.groups, self.weights)
        scaled = totals / totals.max()
        return float(scaled.sum() ** 2 / (scaled**2).sum())

    def average(self, values: Floats | Ints | Bools) -> float:
        return float(np.average(values, weights=self.weights))

    def proportion(self, flags: Bools, confidence: float = 0.975) -> Estimate:
        """Clopper–Pearson bounds, each with this confidence. They are exact at equal weights."""
        share, trials = self.average(flags), self.effective_rows
        low, missed = lower_bound(trials * np.array([share, 1 - share]), trials, confidence)
        return Estimate(share, min(float(low), share), max(1 - float(missed), share))

    def mean(self, values: Floats) -> Estimate:
        """With Student's 95% interval, which is cluster-robust where there are groups."""
        mean, is_counted = self.average(values), self.weights > 0
        counted = self.take(is_counted)
        residuals = (values[is_counted] - mean) * counted.weights / counted.weights.mean()
        if counted.groups is not None:
            totals = np.bincount(np.unique(counted.groups, return_inverse=True)[1], residuals)
            residuals = totals * len(totals) / len(residuals)
        margin = margin_of(residuals)
        return Estimate(mean, mean - margin, mean + margin)

    def bounded_mean(self, values: Floats, least: float, most: float) -> Estimate:
        """With a 95% interval that allows for values not yet seen, from ``least`` to ``most``.

        Each end counts one more observation at its extreme, as Clopper and Pearson's do.

        >>> round(Weighting.of(663).bounded_mean(np.zeros(663), 0, 1000).high, 1)
        5.6
        """
        mean, units = self.average(values), self.groups
        units = np.arange(len(values)) if units is None else units
        weights = self.weights / self.weights.sum()
        shares, sums = np.bincount(units, weights), np.bincount(units, weights * values)
        means = sums[shares > 0] / shares[shares > 0]
        with_one_more = np.append(shares[shares > 0].astype(float), 1 / self.effective_rows)
        low = -_upper_end(np.append(-means, -least), with_one_more)
        high = _upper_end(np.append(means, most), with_one_more)
        return Estimate(mean, min(max(low, least), mean), max(min(high, most), mean))


def _upper_end(values: Floats, weights: Floats) -> float:
    """The 97.5% point of a weighted mean under the Bayesian bootstrap.

    It is read from the shifted gamma distribution that has the same first three moments.
    """
    shares = weights / weights.sum()
    mean = float(shares @ values)
    residuals = shares * (values - mean)
    if not (spread := float(np.linalg.norm(residuals))):
        return mean
    skew = max(2 * float(((residuals / spread) ** 3).sum()), _LEAST_SKEW)
    shape = 4 / skew**2
    return float(mean + spread * (special.gammaincinv(shape, 0.975) - shape) / shape**0.5)


def margin_of(values: Floats) -> float:
    """Half the width of Student's 95% interval for the mean of independent values; 0 for one."""
    if len(values) < 2:
        return 0.0
    return float(special.stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5)


def lower_bound(
    successes: Floats | Ints, trials: Floats | Ints | float, confidence: float
) -> Floats:
    """The exact one-sided (Clopper–Pearson) lower bound on a binomial proportion."""
    bound = special.betaincinv(
        np.where(successes > 0, successes, 1), trials - successes + 1, 1 - confidence
    )
    return np.where(successes > 0, bound, 0.0)


def group_order(groups: Ints, random: np.random.Generator) -> Ints:
    """All rows at random, but with one of each group before a second of any.

    Every group has the same chance of each place, whatever its size.
    """
    shuffled = random.permutation(len(groups))
    by_group = shuffled[np.argsort(groups[shuffled], kind="stable")]
    turn = np.arange(len(groups)) - np.searchsorted(groups[by_group], groups[by_group])
    return by_group[np.lexsort((random.random(len(groups)), turn))]


def one_of_each(groups: Ints, seed: int) -> Ints:
    """The rising positions of one random row of each group. Those rows are independent."""
    shuffled = np.random.default_rng(seed).permutation(len(groups))
    return np.sort(shuffled[np.unique(groups[shuffled], return_index=True)[1]])
