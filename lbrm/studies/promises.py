"""Finding the setting of a rule that keeps a promise, or saying what can be promised instead."""

import math
from dataclasses import replace

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError, quote
from lbrm.core.curve import Curve
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise
from lbrm.core.rules import Rule
from lbrm.studies.part import Part

_ROUNDING = 1e-6


def keep(promise: Promise, rule: Rule, rows: Part, prices: Prices | None) -> tuple[Rule, float]:
    """The fitted rule, and the boldest parameter that keeps it; with prices, the cheapest.

    With weights the walk counts effective rows, and is no longer an exact test.
    """
    tree, independent, promise = rows.hierarchy, rows.independent(), rows.look.test_of(promise)
    promise.check_depth(tree)
    walked = independent
    if rule.learns and len(independent) > 1:
        fitting, walked = independent.halves()
        rule = fitting.fitted(rule)
    curve = walked.curve(rule, prices)
    cautious_first = curve.boldest_first[::-1]
    trials, errors = (counts[:, cautious_first] for counts in _counts(promise, curve, walked))
    passed = cautious_first[promise.walk(trials, errors)]
    if not len(passed):
        cause = _too_few(promise, rule, independent) or _too_wrong(promise, rule, trials, errors)
        if len(independent) < len(rows):
            cause += " Rows of one group, or with the same values, count once."
        if rows.look.skipped:
            cause += f" Skipped audit rows count as wrong, and there are {rows.look.skipped:,}."
        if rows.look.is_early:
            cause += " The test is stricter until the whole sample is labelled."
        raise InputError(f"{cause} {_what_can(promise, trials, errors)}")
    boldest_first = passed[::-1]
    best = curve.totals.cost(prices)[boldest_first].round(12).argmin() if prices else 0
    return rule, float(curve.parameters[boldest_first[best]])


def _counts(promise: Promise, curve: Curve, part: Part) -> tuple[Ints, Ints]:
    """The effective numbers of rows counted and of rows wrong, as strata × settings."""
    stairs = part.staircase(curve.rule)
    row_of_stair = np.repeat(np.arange(len(part)), np.diff(stairs.offsets))
    marks = promise.marks(part.hierarchy, stairs.answers, part.truth[row_of_stair])
    enters = curve.locate(stairs.starts.clip(curve.rule.low))
    enters[stairs.starts > curve.rule.high] = len(curve)
    leaves = np.append(enters[1:], 0)
    leaves[stairs.offsets[1:] - 1] = len(curve)

    def along_curve(values: Floats) -> Floats:
        """At each setting, the sum over the stairs on which the rows then stand."""
        entered, left = (np.bincount(ends, values, len(curve) + 1) for ends in (enters, leaves))
        return (entered - left).cumsum()[:-1].clip(0)

    trials, errors = [], []
    for stratum in promise.strata(part.hierarchy, part.truth, part.branches):
        is_counted = stratum.rows[row_of_stair] & marks.counted
        weights = np.where(is_counted, part.weighting.weights[row_of_stair], 0.0)
        total, squares = along_curve(weights), along_curve(weights**2)
        has_rows = along_curve(np.sign(weights)) > 0
        rows_per_weight = np.divide(total, squares, out=np.zeros(len(curve)), where=has_rows)
        wrong = along_curve(np.where(stratum.errors(marks), weights, 0.0))
        trials.append(np.floor(total * rows_per_weight + _ROUNDING))
        errors.append(np.minimum(np.ceil(wrong * rows_per_weight - _ROUNDING), trials[-1]))
    if not trials:
        raise InputError("no row belongs to a top-level branch.")
    skipped = part.look.skipped
    return np.array(trials, int) + skipped, np.array(errors, int) + skipped


def _too_few(promise: Promise, rule: Rule, part: Part) -> str:
    tree, needed = part.hierarchy, promise.rows_needed * (2 if rule.learns else 1)
    strata = promise.strata(tree, part.truth, part.branches)
    short = {each.branch: rows for each in strata if (rows := each.rows.sum()) < needed}
    if not short:
        return ""
    words = (
        f"a promise of {100 * promise.accuracy:.12g}% accuracy at this confidence needs at least "
        f"{needed:,} {part.name} rows"
    )
    if sum(each.rows.sum() for each in strata) != len(part) and not tree.is_leaf[part.truth].all():
        words += " whose label goes deep enough"
    if not promise.each_branch:
        return f"{words} with {rule.title}, and there are {min(short.values()):,}."
    named = ", ".join(f"{quote(tree.names[node])} has {rows:,}" for node, rows in short.items())
    return f"{words} in each branch with {rule.title}, and {named}."


def _too_wrong(promise: Promise, rule: Rule, trials: Ints, errors: Ints) -> str:
    start = promise.walk(trials, errors).start
    worst = int(np.argmax(errors[:, start] / np.maximum(trials[:, start], 1)))
    setting = "where enough rows are answered" if promise.depth else "even at its most cautious"
    rows = "rows of one branch" if promise.each_branch else "rows"
    return (
        f"{rule.title} cannot promise {100 * promise.accuracy:.12g}% accuracy: {setting} it is "
        f"wrong on {errors[worst, start]:,} of {trials[worst, start]:,} {rows}."
    )


def _what_can(promise: Promise, trials: Ints, errors: Ints) -> str:
    for percent in range(math.ceil(100 * promise.accuracy) - 1, 0, -1):
        kept = replace(promise, accuracy=percent / 100).walk(trials, errors)
        if kept.stop > kept.start:
            return f"It can promise {percent}%. Ask for that, add rows, or use another rule."
    return "Add rows, or use another rule."
