"""What a log states of its sureness, as the columns of a regression."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from lbrm._utils.arrays import Floats

_KNOTS = 6
#: No stated share counts as nearer than this to 0 or 1.
_NEAREST = 1e-6


@dataclass(frozen=True)
class Sureness:
    """A number gets a trend in its log odds, and a broken line through the ``knots``. Each word
    gets a column of its own, and so does a blank. The values are those of `LogColumns`."""

    knots: tuple[float, ...]
    codes: tuple[float, ...]
    #: What stands in for a kind of value that no learning row had.
    least_trusted: float = 0.0

    @classmethod
    def of(cls, values: Floats) -> Self:
        odds = _log_odds(values[values >= 0])
        knots = np.quantile(odds, np.linspace(0, 1, _KNOTS), method="nearest") if len(odds) else ()
        return cls(tuple(np.unique(knots).tolist()), tuple(np.unique(values[values < 0]).tolist()))

    def columns(self, values: Floats) -> Floats:
        is_known = np.where(values < 0, np.isin(values, self.codes), bool(self.knots))
        values = np.where(is_known, values, self.least_trusted)
        found = [values == code for code in self.codes]
        if self.knots:
            knots, odds = np.array(self.knots), _log_odds(values)
            trend = (knots - knots.mean()) / (knots.std() or 1)
            lines = (trend, *np.eye(len(knots)))
            found += [np.interp(odds, knots, line) * (values >= 0) for line in lines]
        return np.array(found, float).reshape(len(found), len(values)).T

    @property
    def width(self) -> int:
        return len(self.codes) + len(self.knots) + bool(self.knots)

    def weighed(self, weights: Floats) -> Self:
        """With the value that these weights of its columns trust least."""
        known = np.array([*self.codes, *special.expit(self.knots)])
        return replace(self, least_trusted=float(known[np.argmin(self.columns(known) @ weights)]))


def _log_odds(shares: Floats) -> Floats:
    return special.logit(np.clip(shares, _NEAREST, 1 - _NEAREST))
