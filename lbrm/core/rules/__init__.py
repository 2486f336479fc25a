"""The registry of stopping rules. Everything else iterates it."""

from typing import TypeVar

from lbrm._utils.errors import InputError, option, quote, suggest
from lbrm.core.prices import Prices
from lbrm.core.rules.by_step import StepScore, rule_from
from lbrm.core.rules.climbing import Climbing
from lbrm.core.rules.darts import Darts
from lbrm.core.rules.expected_cost import ExpectedCost
from lbrm.core.rules.fixed import LikeliestLeaf, RejectToRoot, Standard
from lbrm.core.rules.local_risk import Lbrm, LbrmPrinted, LbrmReversed
from lbrm.core.rules.priced import Priced
from lbrm.core.rules.rule import Rule
from lbrm.core.rules.th_rej import ThresholdRejection
from lbrm.core.rules.th_tie import ThresholdTie

__all__ = ["RULES", "Rule", "find_rule", "register", "rules_for"]

RuleType = TypeVar("RuleType", bound=type[Rule] | StepScore)

RULES: dict[str, Rule] = {
    rule.id: rule
    for rule in (
        Lbrm(),
        LbrmPrinted(),
        LbrmReversed(),
        Darts(),
        ThresholdTie(),
        ThresholdRejection(),
        Climbing(),
        ExpectedCost(),
        Standard(),
        LikeliestLeaf(),
        RejectToRoot(),
    )
}
_BUILT_IN = {*RULES, Priced.id}


def register(rule: RuleType) -> RuleType:
    """Add a rule to the library, the command line and the app. Use it as a decorator.

    :param rule: a subclass of `Rule`, or a function from the children's probabilities at one step,
        likeliest first, to a score of 0 or more. A function's rule steps down while the score is at
        least its parameter.

    >>> import lbrm
    >>> @lbrm.register
    ... def lead(p):
    ...     return p[0] - p[1]
    >>> lbrm.study("foods").choose("lead").rule.id
    'lead'
    """
    _add(rule if isinstance(rule, type) else rule_from(rule))
    return rule


def _add(rule: type[Rule]) -> None:
    for name in ("id", "title", "summary"):
        if not hasattr(rule, name):
            raise InputError(f"the rule {rule.__name__} needs the attribute {quote(name)}.")
    if rule.id in _BUILT_IN:
        raise InputError(f"{quote(rule.id)} is the id of a built-in rule. Choose another.")
    RULES[rule.id] = rule()


def rules_for(prices: Prices | None) -> dict[str, Rule]:
    """Every rule, with the one that exists only where there are prices."""
    return RULES | ({Priced.id: Priced(prices=prices)} if prices else {})


def find_rule(rule_id: str, prices: Prices | None = None) -> Rule:
    rules = rules_for(prices)
    if rule_id == Priced.id and rule_id not in rules:
        raise InputError(
            f"the rule {quote(rule_id)} needs prices. Give "
            + option("price_wrong")
            + " and "
            + option("price_review")
            + "."
        )
    if rule_id not in rules:
        raise InputError(
            f"there is no rule {quote(rule_id)}.{suggest(rule_id, rules)} "
            f"The rules are {', '.join(rules)}."
        )
    return rules[rule_id]
