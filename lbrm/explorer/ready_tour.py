"""The five-step tour that every study has. Its settings are chosen on the validation rows, and
every figure in a caption is that of its own screen, on the test rows. No caption quotes a row."""

from dataclasses import replace
from typing import Any

import numpy as np

from lbrm._utils.errors import InputError, count, quote
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import ROOT
from lbrm.core.metrics import Outcome
from lbrm.core.policy import Policy
from lbrm.core.promise import Promise
from lbrm.display import outcomes
from lbrm.display.numbers import amount, exact_percent, percent, price
from lbrm.explorer.money import Month
from lbrm.explorer.rows import matching
from lbrm.explorer.thumbnails import has_pictures
from lbrm.explorer.verdict import verdicts
from lbrm.explorer.view import View
from lbrm.studies.promise_words import claim
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep

#: Tried in turn, for a policy so bold that few dots would move.
_CAUTIOUS_ALPHAS = (1.5, 1.8, 1.95)
#: Of the wrong guesses.
_LEAST_RESCUED = 0.25
_USUAL_PROMISE = _CONFIDENCE = 0.95


def ready_tour(study: Study, policy: Policy) -> tuple[TourStep, ...]:
    """About this policy: its rule, its costs, and its promise and prices if it has them."""
    guessing = study.tune(Goal(study.baseline, policy.alpha, policy.prices))
    careful = _stopping(study, policy, guessing)
    row, rescue = _rescue(study, guessing, careful)
    promised, promise = _promise(study, policy, careful, guessing)

    def step(shown: Policy, caption: str, listed: tuple[int, ...] = (), **look: Any) -> TourStep:
        view = replace(View.setting_of(shown), baseline=study.baseline, part="test", row=row)
        return TourStep(caption, replace(view, follow=False, **look).recorded(), listed)

    curve = study.curve(careful.rule)
    if policy.prices:
        month = Month.of(study, policy)
        last = step(policy, _month(study, policy, month), month=(month.reviewing, month.stopping))
    else:
        tuned = Policy(careful.rule, curve.best(policy.alpha), policy.alpha)
        last = step(tuned, _verdict(study, tuned), picture="curves")
    boldest = float(curve.parameters[curve.boldest_first[0]])
    gallery = (ROOT,) if has_pictures(study.dataset) else ()
    return (
        step(guessing, _guessing(study, guessing)),
        step(careful, rescue, picture="row"),
        step(careful, _moving(study, careful), gallery, start=boldest),
        step(promised, promise),
        last,
    )


def _stopping(study: Study, policy: Policy, guessing: Policy) -> Policy:
    """The policy, unless it has little to show: no slider, or few rows that it rescues."""
    enough = _LEAST_RESCUED * len(matching(study, guessing, "validation", "wrong"))

    def shows(each: Policy) -> bool:
        return len(matching(study, each, "validation", "rescued")) > enough

    if policy.rule.tunable and shows(policy):
        return policy
    for alpha in _CAUTIOUS_ALPHAS:
        cautious = replace(study.choose(alpha=alpha), prices=policy.prices, basis=None)
        if shows(cautious):
            break
    return cautious


def _of_hundred(study: Study, policy: Policy) -> list[str]:
    """For each outcome, the number that the explorer's sentence has."""
    counts = study.curve(policy.rule, "test").at(np.array([policy.parameter])).outcome_counts[0]
    return [each.removesuffix("%") for each in outcomes.percents(counts)]


def _are(number: str) -> str:
    return f"{number} {'is' if number == '1' else 'are'}"


def _guessing(study: Study, guessing: Policy) -> str:
    wrong = _of_hundred(study, guessing)[Outcome.WRONG]
    classes = count(len(study.hierarchy.leaves), "class", "classes")
    return (
        f"Take 100 {study.dataset.card.noun} that the model has never seen. Made to pick one of "
        f"{classes}, it gets {wrong} wrong{'' if wrong == '0' else ': the red dots'}."
    )


def _rescue(study: Study, guessing: Policy, careful: Policy) -> tuple[int, str]:
    """A test row, and its story."""
    tree, test = study.hierarchy, study.test
    rescued = matching(study, careful, "test", "rescued")
    # A risk path ends at the top-down guess, which should be the one that the caption names.
    is_aside = test.answers(guessing) != test.answers(study.choose("std"))
    at = int(rescued[is_aside[rescued].argmin()]) if len(rescued) else 0
    guess, answer = (test.answers(each)[at] for each in (guessing, careful))
    says = "gives no answer" if answer == ROOT else f"says {quote(tree.names[answer])}"
    if not len(rescued):
        story = f"Stopping rescues none of these rows. Here is how it decides one: it {says}."
        return int(test.rows[at]), story
    gain = "and leaves it to a person" if answer == ROOT else "which is broader, and true"
    return int(test.rows[at]), (
        f"Here is one of them. Made to guess, the model says {quote(tree.names[guess])}, which is "
        f"wrong. Allowed to stop when unsure, it {says}, {gain}."
    )


def _moving(study: Study, careful: Policy) -> str:
    exact, _, _, wrong = _of_hundred(study, careful)
    where = "up to broader classes" if study.hierarchy.depth > 1 else "back, to get no answer"
    return (
        f"One slider sets how cautious it is. As it moves, doubtful {study.dataset.card.noun} move "
        f"{where}. Of 100, {_are(wrong)} then wrong, and {_are(exact)} still named exactly."
    )


def _promise(study: Study, policy: Policy, careful: Policy, guessing: Policy) -> tuple[Policy, str]:
    """The policy's own promise, or else a usual one, or why there is none."""
    if not policy.promise:
        is_easy = study.validation.judged(guessing).ha.value > _USUAL_PROMISE
        # A rule that learns is fitted anew for a promise, and a view cannot say so.
        rule = "lbrm" if careful.rule.learns else careful.rule.id
        for accuracy in (0.99, _USUAL_PROMISE, 0.9)[0 if is_easy else 1 :]:
            try:
                promise = Promise(accuracy, _CONFIDENCE)
                policy = study.tune(Goal(rule, careful.alpha, careful.prices, promise))
                break
            except InputError as error:
                refusal = error.message
        else:
            return careful, f"No accuracy of 90% or more can be promised yet: {refusal}"
    assert policy.promise
    exact, _, _, wrong = _of_hundred(study, policy)
    return policy, (
        f"At this setting it can promise, with {exact_percent(policy.promise.confidence)} "
        f"confidence and for {study.dataset.card.noun} like these, that "
        f"{claim(study, policy.promise)}. Of 100, {_are(wrong)} wrong here, and {_are(exact)} "
        "named exactly."
    )


def _verdict(study: Study, tuned: Policy) -> str:
    (verdict,) = verdicts(study, tuned.rule, study.rule(study.baseline), [tuned.alpha])
    return f"The best setting depends on what mistakes cost you. {verdict} Now drag it yourself."


def _month(study: Study, policy: Policy, month: Month) -> str:
    prices = policy.prices
    assert prices
    reviewing, stopping, at_worst = (
        amount(each, prices.currency) for each in (month.reviewing, month.stopping, month.at_worst)
    )
    own_prices = ", but for the branches’ own prices" if prices.lines else ""
    broader = (
        f" A broader answer is taken to need {percent(month.share_of_review)} of a review on "
        f"average; if each took a whole one, the cost would be {at_worst}."
        if month.share_of_review is not None
        else ""
    )
    return (
        f"For {prices.monthly_rows:,} {study.dataset.card.noun} a month, reviewing every unsure "
        f"one costs {reviewing}, and this policy {stopping}"
        f"{'' if month.is_clear else ', which is no clear difference'}. That assumes "
        f"{price(prices.wrong, prices.currency)} for a wrong answer and "
        f"{price(prices.review, prices.currency)} for a review{own_prices}.{broader}"
    )
