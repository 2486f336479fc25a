"""A rule with its parameter settled, and the test behind a promised accuracy."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from lbrm.base.arrays import Floats, Ints, leading_true_count
from lbrm.base.errors import InputError
from lbrm.core.beliefs import Beliefs
from lbrm.core.curve import Curve
from lbrm.core.metrics import check_alpha
from lbrm.core.rules import Rule


@dataclass(frozen=True)
class Promise:
    """With this confidence, rows drawn like the validation rows reach this HA, taken together.

    The test is Learn then Test with a fixed sequence (Angelopoulos et al., 2021).
    """

    accuracy: float
    confidence: float

    def __post_init__(self) -> None:
        for name, value in (("accuracy", self.accuracy), ("confidence", self.confidence)):
            if not 0 < value < 1:
                raise InputError(
                    f"the {name} must lie strictly between 0 and 1, such as 0.95; "
                    f"{value:g} does not."
                )

    def shared_among(self, rules: int) -> "Promise":
        """What each of several rules must promise, so that any one may be picked (Bonferroni)."""
        return Promise(self.accuracy, 1 - (1 - self.confidence) / rules)

    @property
    def rows_needed(self) -> int:
        """The fewest rows that can support it, even if none of them is wrong.

        >>> Promise(0.95, 0.95).rows_needed
        59
        """
        return math.ceil(math.log(1 - self.confidence) / math.log(self.accuracy))


@dataclass(frozen=True)
class Policy:
    """What gets shipped: a rule, its parameter, and the α at which it is scored."""

    rule: Rule
    parameter: float = 0.0
    alpha: float = 1.0
    promise: Promise | None = None

    def __post_init__(self) -> None:
        self.rule.check(self.parameter)
        check_alpha(self.alpha)

    def answers(self, beliefs: Beliefs) -> Ints:
        return self.rule.staircase(beliefs).at(self.parameter)

    def __str__(self) -> str:
        setting = f" at {self.rule.symbol} = {self.parameter:.4g}" if self.rule.tunable else ""
        return self.rule.title + setting


def lower_bound(successes: Ints, trials: Ints | int, confidence: float) -> Floats:
    """The exact one-sided (Clopper–Pearson) lower bound on a binomial proportion."""
    bound = special.betaincinv(np.maximum(successes, 1), trials - successes + 1, 1 - confidence)
    return np.where(successes > 0, bound, 0.0)


def boldest_keeping(promise: Promise, curve: Curve) -> float:
    """Walk from the most cautious setting, and keep the last before the bound first fails."""
    order = curve.boldest_first[::-1]
    rows = int(curve.totals.rows)
    wrong, of_setting = np.unique(curve.totals.wrong[order], return_inverse=True)
    bounds = lower_bound(rows - wrong, rows, promise.confidence)[of_setting]
    kept = leading_true_count(bounds >= promise.accuracy)
    if kept == 0:
        raise InputError(
            f"{curve.rule.title} cannot promise {100 * promise.accuracy:g}% accuracy: even at its "
            "most "
            f"cautious it is wrong on {wrong[of_setting[0]]:,} of {rows:,} validation rows, which "
            f"supports only {bounds[0]:.1%}. Ask for less, or use another rule."
        )
    return float(curve.parameters[order[kept - 1]])
