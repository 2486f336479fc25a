"""Every metric at every value of a rule's parameter, from one sort of the breakpoints."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import Totals, check_alpha, judge_pairs
from lbrm.core.prices import Prices
from lbrm.core.rules import Rule
from lbrm.core.staircase import Staircase

_BLOCK = 1 << 14  # steps whose changes fit in the processor's cache


@dataclass(frozen=True, eq=False)
class Curve:
    """The intervals of the parameter over which no answer changes, and their totals."""

    rule: Rule
    starts: Floats  # rising; the first is the rule's lowest value
    totals: Totals
    _best: dict[float, float] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def parameters(self) -> Floats:
        """A value inside each interval: its middle, or twice its start where it has no end."""
        last = self.rule.high if self.rule.high < np.inf else 3 * self.starts[-1]
        ends = np.append(self.starts[1:], last)
        middles = self.starts / 2 + ends / 2
        if self.rule.high == np.inf and self.starts[-1] < np.finfo(float).tiny:
            middles[-1] = 1.0
        # An interval may be a single float wide.
        return np.where((middles < self.starts) | (middles == ends), self.starts, middles)

    @property
    def boldest_first(self) -> Ints:
        """The intervals, from the boldest setting to the most cautious."""
        return np.arange(len(self))[:: -1 if self.rule.deeper_as_it_grows else 1]

    def locate(self, parameters: Floats) -> Ints:
        """The interval that holds each value."""
        return np.searchsorted(self.starts, parameters, side="right") - 1

    def at(self, parameters: Floats) -> Totals:
        return self.totals.take(self.locate(parameters))

    def best(self, alpha: float) -> float:
        """The parameter with the least WTIE; of tied intervals, the boldest."""
        if alpha not in self._best:
            self._best[alpha] = self._least(self.totals.wtie(check_alpha(alpha)))
        return self._best[alpha]

    def cheapest(self, prices: Prices) -> float:
        """Likewise, with the least mean price."""
        return self._least(self.totals.cost(prices))

    def tuned(self, alpha: float, prices: Prices | None) -> float:
        return self.cheapest(prices) if prices else self.best(alpha)

    def _least(self, losses: Floats) -> float:
        tied = np.flatnonzero(losses <= losses.min() + 1e-12 * max(1.0, abs(losses.min())))
        return float(self.parameters[tied[-1 if self.rule.deeper_as_it_grows else 0]])

    def landmarks(self, number: int) -> Floats:
        """Up to ``number`` parameters. From each to the next, about as many answers change."""
        ranks = np.linspace(0, len(self) - 1, min(number, len(self))).round().astype(int)
        values = self.parameters[ranks]
        ends = [end for end in (self.rule.low, self.rule.high) if end < np.inf]
        return np.unique(np.append(values, ends))


def sweep(
    rule: Rule,
    staircase: Staircase,
    hierarchy: Hierarchy,
    truth: Ints,
    weights: Floats | None = None,
    prices: Prices | None = None,
) -> Curve:
    """The exact curve: start from every row's first stair, and add each step's change."""
    stair_truth = np.repeat(truth, np.diff(staircase.offsets))
    pair, pairs = judge_pairs(hierarchy, staircase.answers, stair_truth, prices)
    steps = np.flatnonzero(staircase.starts > -np.inf)
    breakpoints = staircase.starts.take(steps)
    order = breakpoints.argsort()
    starts = np.append(rule.low, breakpoints.take(order).clip(rule.low, out=breakpoints))
    distinct = np.append(starts[1:] > starts[:-1], True) & (starts <= rule.high)
    kept = slice(None) if distinct.all() else distinct  # a slice copies nothing
    # Side by side in 32 bits, so that a step costs one visit to far memory, which is the slow part.
    moves = np.stack([pair[:-1], pair[1:]], axis=1, dtype=np.int32).take(steps - 1, axis=0)
    before, after = moves.take(order, axis=0).T
    at_first = np.bincount(pair.take(staircase.offsets[:-1]), weights, len(pairs.wrong))
    if weights is not None:
        step_weights = np.repeat(weights, np.diff(staircase.offsets)).take(steps).take(order)

    def running(values: NDArray[Any]) -> NDArray[Any]:
        values = values.astype(np.result_type(values, at_first))
        sums = np.empty(len(starts), values.dtype)
        sums[0] = (values * at_first).sum()
        for at in range(0, len(after), _BLOCK):
            block = slice(at, at + _BLOCK)
            np.subtract(values.take(after[block]), values.take(before[block]), out=sums[1:][block])
        if weights is not None:
            sums[1:] *= step_weights
        return sums.cumsum(out=sums)[kept]

    return Curve(rule, starts[kept], pairs.map(running, at_first.sum().item()))
