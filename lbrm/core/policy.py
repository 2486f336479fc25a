"""A rule with its parameter settled, and the rows that settled it."""

from dataclasses import dataclass, field
from typing import Annotated

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import count
from lbrm._utils.html_summary import html_summary
from lbrm._utils.plain_numbers import plain
from lbrm._utils.stored import Stored
from lbrm.core.beliefs import Beliefs
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.metrics import check_alpha
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise
from lbrm.core.rules import Rule
from lbrm.core.staircase import Staircase


def staircase_of(rule: Rule, beliefs: Beliefs) -> Staircase:
    """The rule's own, except that a row that is unlike the training rows gets no answer, and
    that no answer says more than a language model's log did."""
    stairs = rule.staircase(beliefs).held_at_root(beliefs.unlike)
    return stairs.changed(beliefs.nearest_named) if beliefs.keeps_to_named else stairs


@dataclass(frozen=True, eq=False)
class Basis:
    """The rows that chose a policy's setting.

    >>> print(Basis("validation", 530))
    530 validation rows
    """

    #: Which rows they were, in a word or two: "validation", "checked".
    origin: str
    rows: int
    #: Of rows that are not the study's own, as `lbrm.dataset.matching.fingerprints` gives them.
    fingerprints: Ints | None = None
    #: How many of them are also the study's test rows, whose figures then flatter.
    test_rows: int = 0
    #: A promise that was wanted, and that they could not support.
    unmet: Promise | None = None
    #: The what-if that they stood for, as in "a mix with “Meat” × 4"; empty for rows as they are.
    world: str = ""

    def __str__(self) -> str:
        rows = count(self.rows, f"{self.origin} row")
        return f"{rows}, for {self.world}" if self.world else rows


@dataclass(frozen=True)
class Policy:
    """What gets shipped: a rule, its parameter, and the terms for which they were chosen.

    `Study.choose` and `Study.promise` make one. It never changes, and has:

    - ``rule``, a `Rule`, with its ``id``.
    - ``parameter``, the rule's setting, such as LBRM's λ.
    - ``alpha``, the weight of a wrong step in its scores.
    - ``promise``, with ``accuracy``, ``confidence``, ``depth`` and ``each_branch``; or None.
    - ``prices``, with ``wrong`` and ``review``; or None.

    >>> import lbrm
    >>> policy = lbrm.study("foods").choose("climbing", parameter=0.8)
    >>> print(policy)
    Climbing at t = 0.8
    """

    rule: Annotated[Rule, Stored("rule")]
    parameter: float = 0.0
    alpha: float = 1.0
    promise: Promise | None = None
    prices: Prices | None = None
    #: None if the parameter was set by hand, or by a release that did not record it.
    basis: Basis | None = field(default=None, compare=False, repr=False)
    #: Whether the rule was chosen too, as the best of all.
    best_of_rules: bool = field(default=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.rule.check(self.parameter)
        check_alpha(self.alpha)

    @property
    def goal(self) -> Goal:
        rule = BEST_RULE if self.best_of_rules else self.rule.id
        return Goal(rule, self.alpha, self.prices, self.promise)

    def answers(self, beliefs: Beliefs) -> Ints:
        return staircase_of(self.rule, beliefs).at(self.parameter)

    def _repr_html_(self) -> str:
        facts = {"Rule": self.rule.summary, "Cost of a wrong step (α)": self.alpha}
        if promise := self.promise:
            accuracy, confidence = 100 * promise.accuracy, 100 * promise.confidence
            facts["Promise"] = f"{accuracy:.12g}%, with {confidence:.12g}% confidence"
        if prices := self.prices:
            facts["Prices"] = f"{prices.wrong:.15g} a wrong answer, {prices.review:.15g} a review"
        return html_summary(str(self), facts | {"Chosen on": self.basis})

    def __str__(self) -> str:
        if not self.rule.tunable:
            return self.rule.title
        return f"{self.rule.title} at {self.rule.symbol} = {plain(self.parameter, 4)}"
