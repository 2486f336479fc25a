"""Finding the setting of a rule that keeps a promise, or saying what can be promised instead."""

import math
from dataclasses import replace

import numpy as np

from lbrm.base.arrays import Bools, Ints
from lbrm.base.errors import InputError, quote
from lbrm.core.curve import Curve, sweep
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise
from lbrm.core.rules import Rule
from lbrm.core.staircase import Staircase
from lbrm.studies.part import Part


def keep(
    promise: Promise, rule: Rule, validation: Part, seed: int, prices: Prices | None
) -> tuple[Rule, float]:
    """The fitted rule, and the boldest parameter that keeps it; with prices, the cheapest."""
    tree, validation = validation.hierarchy, validation.independent(seed)
    if validation.weights is not None:
        raise InputError("a promise counts every row alike, so its rows cannot have weights.")
    if isinstance(promise.depth, int) and promise.depth > tree.depth:
        raise InputError(f"the hierarchy has only {tree.depth} levels, not {promise.depth}.")
    if rule.learns:
        rule, stairs, truth = validation.on_unseen_half(rule, seed)
        curve = sweep(rule, stairs, tree, truth, prices=prices)
    else:
        stairs, truth = validation.staircase(rule), validation.truth
        curve = validation.curve(rule, prices)
    branches = _branches(promise, tree, validation.labels)
    trials, errors = _counts(promise, curve, stairs, tree, truth, branches)
    kept = curve.boldest_first[::-1][promise.walk(trials, errors)][::-1]
    if not len(kept):
        sizes = {node: int(tree.is_under(node)[validation.truth].sum()) for node in branches}
        cause = _too_few(promise, rule, tree, sizes) or _too_wrong(promise, rule, trials, errors)
        grouped = "" if validation.groups is None else " Only one row of each group is counted."
        raise InputError(f"{cause}{grouped} {_what_can(promise, trials, errors)}")
    cheapest = curve.totals.cost(prices)[kept].round(12).argmin() if prices else 0
    return rule, float(curve.parameters[kept[cheapest]])


def _branches(promise: Promise, tree: Hierarchy, labels: Ints) -> list[int]:
    """Those that have any row, in whichever part."""
    if not promise.each_branch:
        return [ROOT]
    return [int(node) for node in tree.children[ROOT] if tree.is_under(node)[labels].any()]


def _counts(
    promise: Promise,
    curve: Curve,
    stairs: Staircase,
    tree: Hierarchy,
    truth: Ints,
    branches: list[int],
) -> tuple[Ints, Ints]:
    """The rows counted and the rows wrong, as branches × settings, the most cautious first."""
    stair_truth = np.repeat(truth, np.diff(stairs.offsets))
    enters = curve.locate(stairs.starts.clip(curve.rule.low))
    enters[stairs.starts > curve.rule.high] = len(curve)
    leaves = np.append(enters[1:], 0)
    leaves[stairs.offsets[1:] - 1] = len(curve)

    def along_curve(flags: Bools) -> Ints:
        size = len(curve) + 1
        entered, left = (np.bincount(ends[flags], minlength=size) for ends in (enters, leaves))
        return (entered - left).cumsum()[curve.boldest_first[::-1]]

    trials, errors = (
        np.array([along_curve(flags & tree.is_under(node)[stair_truth]) for node in branches])
        for flags in promise.judge(tree, stairs.answers, stair_truth)
    )
    return trials, errors


def _too_few(promise: Promise, rule: Rule, tree: Hierarchy, sizes: dict[int, int]) -> str:
    needed = promise.rows_needed * (2 if rule.learns else 1)
    if not (short := {node: rows for node, rows in sizes.items() if rows < needed}):
        return ""
    start = f"a promise of {100 * promise.accuracy:g}% accuracy at this confidence needs at least "
    if not promise.each_branch:
        return (
            start + f"{needed:,} validation rows with {rule.title}, and there are {short[ROOT]:,}."
        )
    named = ", ".join(f"{quote(tree.names[node])} has {rows:,}" for node, rows in short.items())
    return start + f"{needed:,} validation rows in each branch with {rule.title}, and {named}."


def _too_wrong(promise: Promise, rule: Rule, trials: Ints, errors: Ints) -> str:
    start = promise.walk(trials, errors).start
    worst = int(np.argmax(errors[:, start] / np.maximum(trials[:, start], 1)))
    setting = "where enough rows are answered" if promise.depth else "even at its most cautious"
    return (
        f"{rule.title} cannot promise {100 * promise.accuracy:g}% accuracy: {setting} it is "
        f"wrong on {errors[worst, start]:,} of {trials[worst, start]:,} validation rows"
        f"{' of one branch' * promise.each_branch}."
    )


def _what_can(promise: Promise, trials: Ints, errors: Ints) -> str:
    for percent in range(math.ceil(100 * promise.accuracy) - 1, 0, -1):
        kept = replace(promise, accuracy=percent / 100).walk(trials, errors)
        if kept.stop > kept.start:
            return f"It can promise {percent}%. Ask for that, add rows, or use another rule."
    return "Add rows, or use another rule."
