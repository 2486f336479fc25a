"""Every metric at every value of a rule's parameter, from one sort of the breakpoints."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lbrm._utils.arrays import Floats, Ints, sorted_with_order
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import Totals, check_alpha, judge, judge_pairs
from lbrm.core.prices import Prices
from lbrm.core.rules import Rule
from lbrm.core.staircase import Staircase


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
    pair, pairs = judge_pairs(hierarchy, staircase.answers[staircase.offsets[:-1]], truth, prices)
    at_first = np.bincount(pair, weights, len(pairs.wrong))
    moves, move = _moves(staircase, truth, len(hierarchy))
    before, after = (judge(hierarchy, answers, moves[0], prices) for answers in moves[1:])
    order, starts = _in_order(staircase.breakpoints, rule.low)
    distinct = np.append(starts[1:] > starts[:-1], True) & (starts <= rule.high)
    kept = slice(None) if distinct.all() else distinct  # a slice copies nothing
    if weights is not None:
        step_weights = np.repeat(weights, np.diff(staircase.offsets) - 1).take(order)
    move = move.take(order).astype(np.intp)

    def running(first: NDArray[Any], old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
        sums = np.empty(len(starts), np.result_type(first, at_first))
        sums[0] = (first * at_first).sum()
        np.subtract(new, old, dtype=sums.dtype).take(move, out=sums[1:], mode="clip")
        if weights is not None:
            sums[1:] *= step_weights
        return sums.cumsum(out=sums)[kept]

    sums = map(running, pairs.sums, before.sums, after.sums)
    return Curve(rule, starts[kept], Totals(at_first.sum().item(), *sums))


def _moves(staircase: Staircase, truth: Ints, nodes: int) -> tuple[tuple[Ints, Ints, Ints], Ints]:
    """The few distinct moves, by their truth, old answer and new answer; and each step's move."""
    dtype = np.int32 if nodes**3 < 2**31 else np.int64
    keys = np.repeat(truth.astype(dtype) * nodes, np.diff(staircase.offsets))[1:]
    keys += staircase.answers[:-1]
    keys *= nodes
    keys += staircase.answers[1:]
    move, moves = pd.factorize(keys.compress(staircase.starts[1:] > -np.inf), size_hint=nodes)
    # In few bytes, they fit in the processor's cache while they are put in order.
    small = move.astype(np.min_scalar_type(len(moves)))
    return (moves // nodes**2, moves // nodes % nodes, moves % nodes), small


def _in_order(breakpoints: Floats, low: float) -> tuple[Ints, Floats]:
    """The order of the steps, and the starts of the intervals between them."""
    order, ordered = sorted_with_order(breakpoints.clip(low, out=breakpoints))
    return order, np.append(low, ordered)
