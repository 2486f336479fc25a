"""A rule with its parameter settled."""

from dataclasses import dataclass

from lbrm.base.arrays import Ints
from lbrm.base.html_summary import html_summary
from lbrm.core.beliefs import Beliefs
from lbrm.core.metrics import check_alpha
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise
from lbrm.core.rules import Rule


@dataclass(frozen=True)
class Policy:
    """What gets shipped: a rule, its parameter, and the α and the prices at which it is scored."""

    rule: Rule
    parameter: float = 0.0
    alpha: float = 1.0
    promise: Promise | None = None
    prices: Prices | None = None

    def __post_init__(self) -> None:
        self.rule.check(self.parameter)
        check_alpha(self.alpha)

    def answers(self, beliefs: Beliefs) -> Ints:
        return self.rule.staircase(beliefs).at(self.parameter)

    def _repr_html_(self) -> str:
        promise, prices = self.promise, self.prices
        facts = {
            "Rule": self.rule.summary,
            "Cost of a wrong step (α)": self.alpha,
            "Promise": promise
            and f"{promise.accuracy:.1%}, with {promise.confidence:.1%} confidence",
            "Prices": prices and f"{prices.wrong:g} a wrong answer, {prices.review:g} a review",
        }
        return html_summary(str(self), facts)

    def __str__(self) -> str:
        setting = f" at {self.rule.symbol} = {self.parameter:.4g}" if self.rule.tunable else ""
        return self.rule.title + setting
