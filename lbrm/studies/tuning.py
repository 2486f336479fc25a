"""From a goal and some labelled rows to a policy. All tuning comes through here."""

from dataclasses import replace

from lbrm._utils.errors import InputError
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.policy import Policy
from lbrm.studies.part import Part
from lbrm.studies.promises import keep


def tune(goal: Goal, part: Part) -> Policy:
    """Each of the goal's rules at its best setting on these rows; and of those, the best."""
    part.prepare([rule for rule in goal.rules if not rule.learns])
    policies, refusals = [], []
    for rule in goal.rules:
        untuned = Policy(rule, rule.low, goal.alpha, goal.promise, goal.prices)
        try:
            policies.append(retune(replace(untuned, best_of_rules=goal.rule == BEST_RULE), part))
        except InputError as refusal:
            refusals.append(refusal)
    if not policies:
        raise refusals[0]
    if len(policies) == 1:
        return policies[0]
    return min(policies, key=lambda policy: _loss(policy, part))


def retune(policy: Policy, part: Part) -> Policy:
    """The policy's rule at its best setting on these rows, for the same goal."""
    rule = replace(policy.rule, learned=()) if policy.rule.learns else policy.rule
    if policy.promise:
        rivals = len(policy.goal.rules) if policy.best_of_rules else 1
        rule, parameter = keep(policy.promise.shared_among(rivals), rule, part, policy.prices)
    else:
        rule = part.fitted(rule)
        parameter = part.curve(rule, policy.prices).tuned(policy.alpha, policy.prices)
    return replace(policy, rule=rule, parameter=parameter, basis=part.basis)


def _loss(policy: Policy, part: Part) -> float:
    """Under a promise at a depth, the best rule answers most rows that deep."""
    judged = part.judged(policy)
    if policy.promise and policy.promise.depth and not policy.prices:
        return -judged.weighting.average(policy.promise.is_deep(part.hierarchy, judged.answers))
    return round(judged.weighting.average(judged.losses), 12)
