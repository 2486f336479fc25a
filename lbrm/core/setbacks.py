"""What got worse from one set of answers to another. A lower mean error can hide it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lbrm._utils.arrays import Bools, Floats
from lbrm.core.intervals import Estimate, Weighting

WRONG, NAMED = "wrong", "named_exactly"
#: The shares of rows that every verdict watches, each with the sign of a change for the worse.
WORSE_SIGNS = {WRONG: 1, NAMED: -1}
_ROUNDING = 1e-12


class Shares(NamedTuple):
    """Of the same rows, under two sets of answers."""

    old: float
    new: float
    #: Paired row by row.
    change: Estimate

    @classmethod
    def of(cls, weighting: Weighting, old: Bools | Floats, new: Bools | Floats) -> "Shares":
        change = weighting.mean(new.astype(float) - old)
        return cls(weighting.average(old), weighting.average(new), change)

    @property
    def is_clear(self) -> bool:
        return abs(self.change.value) > self.change.margin + _ROUNDING


def setbacks(shares: Mapping[str, Shares]) -> dict[str, Shares]:
    """Those of the watched shares that got worse, clearly or not."""
    return {
        name: shares[name]
        for name, sign in WORSE_SIGNS.items()
        if sign * shares[name].change.value > _ROUNDING
    }


def as_plain_values(shares: Mapping[str, Shares]) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "old": each.old,
            "new": each.new,
            "margin": each.change.margin,
            "clear": each.is_clear,
        }
        for name, each in shares.items()
    }
