"""Tasks for Explore. Each is judged on validation rows, against what the study allows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from lbrm.core.hierarchy import ROOT
from lbrm.core.metrics import alpha_from_costs
from lbrm.core.policy import Policy
from lbrm.studies.study import BEST_RULE, Study

_NEAR = 1.01  # an error within this factor of the least counts as the least


@dataclass(frozen=True)
class Challenge:
    sample: str
    task: str
    #: The URL's parameters with which Explore opens.
    start: Mapping[str, str]
    #: Whether a setting solves it, and a sentence on how it stands.
    check: Callable[[Study, Policy], tuple[bool, str]]


def _accuracy(study: Study, policy: Policy) -> tuple[bool, str]:
    scores, totals = study.score(policy, "validation"), study.curve().totals
    most = int((totals.rows - totals.wrong - totals.too_cautious)[totals.ha >= 0.95].max(initial=0))
    if scores.ha < 0.95:
        return False, f"Now {scores.ha:.1%} are not wrong: be more cautious."
    if scores.right < 0.9 * most:
        return False, f"Accurate enough, but only {scores.right} are exact: be bolder."
    return (
        True,
        f"{scores.ha:.1%} are not wrong, and {scores.right} are exact. LBRM’s record is {most}.",
    )


def _costs(study: Study, policy: Policy) -> tuple[bool, str]:
    alpha = alpha_from_costs(3)
    if policy.alpha != alpha:
        return (
            False,
            f"Now α is {policy.alpha:g} and β is {2 - policy.alpha:g}: α must be three times β.",
        )
    return _near_least(study, policy, study.choose(alpha=alpha), "The costs are right; now move λ.")


def _rule(study: Study, policy: Policy) -> tuple[bool, str]:
    if policy.alpha != 1:
        return False, "Put α back at 1."
    return _near_least(
        study,
        policy,
        study.choose(BEST_RULE),
        "Some rule does better: try the list under “When to stop”.",
    )


def _near_least(study: Study, policy: Policy, best: Policy, hint: str) -> tuple[bool, str]:
    own, least = (study.score(each, "validation").wtie for each in (policy, best))
    solved = own <= _NEAR * least
    return solved, f"Your error is {own:.3f}. " + (
        f"{best.rule.title} at its best has {least:.3f}." if solved else hint
    )


def _root(study: Study, policy: Policy) -> tuple[bool, str]:
    def at_root(each: Policy) -> float:
        return float(np.mean(study.validation.answers(each) == ROOT))

    ha, curve = study.score(policy, "validation").ha, study.curve("climbing")
    boldest = float(curve.parameters[np.argmax(curve.totals.ha >= 0.9)])
    if ha < 0.9:
        return False, f"Now {ha:.1%} are not wrong: be more cautious."
    solved = at_root(policy) <= at_root(Policy(curve.rule, boldest)) + 0.03
    return (
        solved,
        f"{at_root(policy):.0%} stop at the root."
        + " A rule that can stop halfway needs fewer." * (not solved),
    )


CHALLENGES = {
    "accuracy": Challenge(
        "foods",
        "Reach 95% not wrong, with as many exact answers as you can.",
        {"rule": "lbrm", "lambda": "0"},
        _accuracy,
    ),
    "costs": Challenge(
        "foods",
        "A wrong step costs three times a vague one. Set α, then find the best λ.",
        {"rule": "lbrm", "lambda": "0"},
        _costs,
    ),
    "rule": Challenge(
        "bacteria", "At α = 1, find the rule with the least error.", {"rule": "std"}, _rule
    ),
    "root": Challenge(
        "things",
        "Reach 90% not wrong, and leave as few at the root as you can.",
        {"rule": "th-rej", "lambda": "0"},
        _root,
    ),
}
