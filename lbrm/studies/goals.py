"""The terms of a goal, as the command line, Python and the app take them."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from lbrm._utils.errors import InputError, option, quote
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.promise import Promise
from lbrm.dataset.dataset import Dataset
from lbrm.io.prices import read_prices

CONFIDENCE = 0.95


class Term(NamedTuple):
    """A term's flag, and the label of its control, are both made from this."""

    label: str
    help: str
    type: type = float
    default: Any = None
    #: What stands for its value in the command's help, if not its type.
    value: str | None = None


#: By the keyword that gives it. Those of a promise are the fields of `Promise`, whose names are
#: also their keys in JSON and in the app's addresses.
TERMS = {
    "rule": Term("Rule", "A rule’s id, or “best”.", str, Goal.rule),
    "alpha": Term("α", "Weight of wrong answers, from 0 to 2.", default=Goal.alpha),
    "price_wrong": Term("Price of a wrong answer", "What a wrong answer costs."),
    "price_review": Term("Price of a review", "What a person costs, for a row with no answer."),
    "prices": Term(
        "Branches with prices of their own",
        "A table of answer, truth and price that overrules them.",
        str,
        value="FILE",
    ),
    "parameter": Term("Parameter", "Fix the rule’s parameter."),
    "accuracy": Term(
        "Not wrong, at least (%)", "Promise this share of answers that are not wrong."
    ),
    "confidence": Term("With confidence (%)", "Of that promise.", default=CONFIDENCE),
    "depth": Term(
        "Among", "It is for the rows answered this deep: a level, or “leaf”.", str, value="D"
    ),
    "each_branch": Term("In every top-level branch", "It holds in every top-level branch.", bool),
}
PROMISE_TERMS = tuple(each.name for each in fields(Promise))


def changed_goal(
    goal: Goal,
    hierarchy: Hierarchy,
    *,
    rule: str | None = None,
    alpha: float | None = None,
    price_wrong: float | None = None,
    price_review: float | None = None,
    prices: Any = None,
    **promised: Any,
) -> Goal:
    """Each term that is given replaces its own, and the others stay.

    ``promised`` are the fields of a `Promise`.
    """
    promise = goal.promise
    if promised := {name: value for name, value in promised.items() if value is not None}:
        if not (promise or "accuracy" in promised):
            what = option(next(iter(promised)))
            raise InputError(what + " belongs to a promise. Give " + option("accuracy") + " too.")
        promise = replace(promise or Promise(promised["accuracy"], CONFIDENCE), **promised)
    if promise:
        promise.check_depth(hierarchy)
    return Goal(
        goal.rule if rule is None else rule,
        goal.alpha if alpha is None else alpha,
        read_prices(hierarchy, price_wrong, price_review, prices, goal.prices),
        promise,
    )


def check_promise(goal: Goal, dataset: Dataset, seed: int) -> None:
    """Refuse a promise that the validation rows could not support even if none were wrong.

    It needs their labels alone, so it comes before any training.
    """
    if goal.promise:
        goal.promise.check_depth(dataset.hierarchy)
    if not goal.promise:
        return
    promise = goal.promise.shared_among(len(goal.rules)) if goal.rule == BEST_RULE else goal.promise
    tree, rows = dataset.hierarchy, dataset.split(seed).rows("validation")
    # A rule that learns does so on one half of the rows.
    needed = promise.rows_needed * (2 if all(rule.learns for rule in goal.rules) else 1)
    branches = [top for top in tree.children[ROOT] if tree.is_under(top)[dataset.labels].any()]
    groups, short = dataset.units_of(rows), {}
    for stratum in promise.strata(tree, dataset.truth[rows], branches):
        # Without a depth, which rows a stratum takes depends on the row drawn from each group.
        counted = (
            stratum.rows if promise.depth else tree.is_under(stratum.branch)[dataset.truth[rows]]
        )
        found = counted.sum() if groups is None else len(np.unique(groups[counted]))
        if found < needed:
            short[stratum.branch] = int(found)
    if not short:
        return
    words = (
        f"a promise of {100 * promise.accuracy:.12g}% accuracy at this confidence needs at least "
        f"{needed:,} validation rows"
    )
    if promise.depth and not tree.is_leaf[dataset.truth[rows]].all():
        words += " whose label goes deep enough"
    if promise.each_branch:
        named = ", ".join(f"{quote(tree.names[node])} has {size:,}" for node, size in short.items())
        words += f" in each branch, and {named}."
    else:
        words += f", and there are {short[ROOT]:,}."
    if groups is not None:
        words += " Only one row of each group is counted."
    raise InputError(
        words + " Ask for less, add rows, or hold out more with " + option("shares") + "."
    )
