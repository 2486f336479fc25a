"""Choosing the policy of a study that has learned from a queue, on the right rows."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, quote_all
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.judged import BROKEN
from lbrm.core.looks import ONLY_LOOK, Look
from lbrm.core.policy import Basis, Policy
from lbrm.dataset.telling import telling_columns
from lbrm.display.numbers import exact_percent
from lbrm.studies.part import Part
from lbrm.studies.queue_keys import unlabelled_at_first
from lbrm.studies.study import Study
from lbrm.studies.tuning import tune
from lbrm.workflows.review.parts import TEST_ONE_IN

#: A promise at a depth is taken to count at least this share of the rows.
_LEAST_ANSWERED = 0.2


@dataclass(frozen=True)
class Renewal:
    policy: Policy
    #: What a promise rests on, or why there is none.
    words: str = ""
    #: For a promise that could not be made.
    more_audit_rows: int = 0
    look: Look = ONLY_LOOK


def audit_rows_needed(goal: Goal, earlier: Study | None) -> int:
    """How many suffice for a promise by themselves. No label of theirs has a part in this count."""
    if not (promise := goal.promise):
        return 0
    needed: float = promise.shared_among(len(goal.rules)).ample_rows
    if goal.rule != BEST_RULE and goal.rules[0].learns:
        needed *= 2
    if earlier and promise.each_branch:
        tree, labels = earlier.hierarchy, earlier.dataset.labels
        needed /= min(tree.is_under(top)[labels].mean() for top in earlier.validation.branches)
    if earlier and earlier.policy and promise.depth:
        is_deep = promise.is_deep(earlier.hierarchy, earlier.validation.answers(earlier.policy))
        needed /= max(is_deep.mean(), _LEAST_ANSWERED)
    return math.ceil(needed)


def renew(study: Study, goal: Goal, audited: Ints, look: Look, earlier: Study | None) -> Renewal:
    """``audited`` are the validation rows that the present queues drew at random."""
    if not goal.promise:
        return Renewal(study.tune(goal))
    study.check_goal(goal)
    needed, validation = audit_rows_needed(goal, earlier), study.validation
    audit = study.new_part(Basis("audit", len(audited)), study.dataset, audited, look)
    if _independent_rows(audit) >= needed or len(audit) == len(validation):
        rows, words = audit, f"The promise rests on {audit.basis} alone."
    else:
        rows, others = validation, count(len(validation) - len(audit), "earlier validation row")
        few = f"{audit.basis} are" if len(audit) != 1 else "1 audit row is"
        words = (
            f"The promise also rests on {others}, as {few} too few alone; that takes {needed:,}. "
            "It assumes that the earlier rows are still like new ones."
        )
        if earlier and (change := _sign_of_change(earlier, study, audited)):
            why = f"The earlier validation rows cannot help: {change}."
            return unmet(goal, audit if len(audit) else validation, why, needed)
    try:
        return Renewal(tune(goal, rows), words)
    except InputError as refusal:
        missing = needed - _independent_rows(rows)
        more = math.ceil(missing * TEST_ONE_IN / (TEST_ONE_IN - 1)) if missing > 0 else needed
        return unmet(goal, rows, refusal.message[0].upper() + refusal.message[1:], more)


def _independent_rows(part: Part) -> int:
    return len(part if part.groups is None else np.unique(part.groups))


def is_retuned(study: Study) -> bool:
    """Whether its policy was chosen on rows that are newer than its own."""
    return bool(study.policy and study.policy.basis and study.policy.basis.fingerprints is not None)


def _sign_of_change(earlier: Study, study: Study, audited: Ints) -> str:
    """That the earlier validation rows do not speak for new ones."""
    if study.rounds[-1].awaits_audit:
        return "they are from before the classification was revised"
    if study.rounds[-1].mended:
        return "they had a part in mending labels, with a release up to 1.1"
    if lacking := _lacked_by_new_rows(study):
        return f"they have {quote_all(lacking)}, which new rows lack"
    policy = earlier.policy
    if not policy:
        return ""
    if is_retuned(earlier):
        return "the policy had to be retuned on newer rows"
    if policy.promise and len(audited):
        rows = earlier.new_part(Basis("audit", len(audited)), study.dataset, audited)
        if rows.judged(policy).verdict(policy.promise, rows.branches).word == BROKEN:
            return "the audit shows that the earlier promise is broken"
    return ""


def _lacked_by_new_rows(study: Study) -> list[str]:
    """Of the columns that tell the first rows' classes: those that most later rows leave blank."""
    data = study.dataset
    later = unlabelled_at_first(data)
    if data.imported or not 0 < len(later) < len(data):
        return []
    telling = telling_columns(data.take(np.setdiff1d(np.arange(len(data)), later)))
    new = data.features.take(later)

    def is_blank(name: str) -> Any:
        return new.words[name] == "" if name in new.words else np.isnan(new.number_column(name))

    return [name for name in telling if is_blank(name).mean() > 0.5]


def unmet(goal: Goal, rows: Part, why: str, more: int) -> Renewal:
    """The setting that seems to reach the accuracy, with no promise; the goal is remembered."""
    assert goal.promise
    hoped, plain = replace(goal.promise, confidence=0.5), rows.as_if_complete()
    try:
        policy = tune(replace(goal, promise=hoped), plain)
    except InputError:
        policy = tune(replace(goal, promise=None), plain)
        curve = plain.curve(policy.rule, goal.prices)
        policy = replace(policy, parameter=float(curve.parameters[curve.boldest_first[-1]]))
    policy = replace(policy, promise=None, basis=replace(rows.basis, unmet=goal.promise))
    words = (
        f"No promise of {exact_percent(goal.promise.accuracy)} can be made yet. One with room for "
        f"a few errors takes about {count(more, 'more audit row')}. {why}"
    )
    return Renewal(policy, words, more)
