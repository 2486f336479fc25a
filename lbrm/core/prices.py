"""What answers cost in money: a wrong one, and a broad one that a person must finish."""

import math
from dataclasses import dataclass, field

import numpy as np

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm._utils.errors import InputError
from lbrm.core.hierarchy import ROOT, Hierarchy


def check_price(price: float) -> float:
    if not (math.isfinite(price) and price >= 0):
        raise InputError(f"a price must be a number from 0 upwards; {price:g} is not.")
    return float(price)


@dataclass(frozen=True)
class PriceLine:
    """With no ``truth``, the price of stopping at the node ``answer``, rightly.

    With one, the price of any wrong answer in the first branch, for a row of the second.
    """

    answer: int
    truth: int | None
    price: float

    def __post_init__(self) -> None:
        check_price(self.price)


@dataclass(frozen=True)
class Prices:
    """A right answer is free, and a too cautious one costs its node's share of a ``review``."""

    wrong: float
    review: float
    #: They overrule the two above, and a later line overrules an earlier one.
    lines: tuple[PriceLine, ...] = ()
    #: These only say how costs are shown.
    currency: str = field(default="", compare=False)
    monthly_rows: int = field(default=10_000, compare=False)

    def __post_init__(self) -> None:
        check_price(self.wrong)
        check_price(self.review)

    def stop_prices(self, tree: Hierarchy) -> Floats:
        """For each node, the price of answering it rightly for a row of a leaf."""
        shares, fixed = self._stops(tree)
        return self.review * shares + fixed

    def whole_review_prices(self, tree: Hierarchy) -> Floats:
        """The same, if no answer were cheaper to finish for being narrower."""
        shares, fixed = self._stops(tree)
        return self.review * np.ceil(shares) + fixed

    def possible(self, tree: Hierarchy) -> Floats:
        """Every price that a row may come to."""
        return np.array([*self.stop_prices(tree), self.wrong, *(each.price for each in self.lines)])

    def _stops(self, tree: Hierarchy) -> tuple[Floats, Floats]:
        """Each node's share of a review, and the price that a line gives it instead."""
        shares, fixed = tree.heights / max(tree.heights[ROOT], 1), np.zeros(len(tree))
        for line in self.lines:
            if line.truth is None:
                shares[line.answer], fixed[line.answer] = 0, line.price
        return shares, fixed

    def components(
        self, tree: Hierarchy, answers: Ints, truth: Ints, wrong: Bools, cautious: Bools
    ) -> tuple[Floats, Ints, Floats]:
        """Of each pair's price: the multiples of ``review`` and of ``wrong``, and the rest."""
        shares, fixed = self._stops(tree)
        rest, overruled = np.where(wrong, 0, fixed[answers]), np.zeros(len(answers), bool)
        for line in self.lines:
            if line.truth is not None:
                hit = wrong & tree.is_under(line.answer)[answers] & tree.is_under(line.truth)[truth]
                rest[hit], overruled[hit] = line.price, True
        return np.where(cautious, shares[answers], 0), (wrong & ~overruled).astype(np.int32), rest


def needs_review(tree: Hierarchy, prices: Prices | None) -> Bools:
    """For each node: all but the leaves, and those at which a line says that stopping is free."""
    needed = ~tree.is_leaf
    for line in prices.lines if prices else ():
        if line.truth is None:
            needed[line.answer] = line.price > 0 and not tree.is_leaf[line.answer]
    return needed
