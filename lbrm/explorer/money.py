"""What lets the explorer count in money: a part of its scene, and a month's cost for its tour."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np

from lbrm.core.curve import Curve
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.judged import Judged
from lbrm.core.metrics import Totals
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices, needs_review
from lbrm.display import numbers
from lbrm.studies.study import Study

_POSITIONS = [round(step * 10**power, 2) for power in range(-1, 3) for step in (1, 1.5, 2, 3, 5, 7)]


def sliders(prices: Prices) -> dict[str, Any]:
    """The positions of the two, among which are the present prices."""
    positions = {
        "wrong": sorted({*_POSITIONS, 1000, prices.wrong}),
        "review": sorted({*_POSITIONS, prices.review}),
    }
    labels = {
        name: [numbers.price(each, prices.currency) for each in own]
        for name, own in positions.items()
    }
    return {**positions, "labels": labels, "currency": prices.currency}


def cheapest_by_prices(curve: Curve, prices: Prices) -> list[list[float]]:
    """The parameter of least cost, for each position of the first slider and of the second."""

    @cache
    def cheapest(wrong: float, review: float) -> float:
        return curve.cheapest(replace(prices, wrong=wrong, review=review))

    def at(wrong: float, review: float) -> float:
        is_own = (wrong, review) == (prices.wrong, prices.review)
        if is_own or prices.lines or not review:
            return cheapest(wrong, review)
        return cheapest(round(wrong / review, 9), 1.0)  # only their ratio matters

    positions = sliders(prices)
    return [[at(wrong, review) for review in positions["review"]] for wrong in positions["wrong"]]


def components(totals: Totals) -> dict[str, Any]:
    """For each position, the sums from which its cost follows at any two prices."""
    sums = (totals.review_share, totals.plain_wrong, totals.fixed_price, totals.automated)
    names = ("reviews", "wrong", "fixed", "automated")
    return {
        name: each.round(9).tolist()
        for name, each in zip(names, sums, strict=True)
        if each is not None
    }


def at_whole_reviews(tree: Hierarchy, way: Judged, prices: Prices) -> float:
    """A row's mean cost, if every answer that needs a person took a whole review.

    Nobody knows beforehand that a broader answer is wrong, so it is reviewed too.
    """
    stops = prices.whole_review_prices(tree)[way.answers]
    if_wrong = way.losses + stops * needs_review(tree, prices)[way.answers]
    return way.weighting.average(np.where(way.rows.wrong, if_wrong, stops))


@dataclass(frozen=True)
class Month:
    """Costs a month, judged by the test rows, and counted as everywhere else."""

    #: Of the best plain cut-off, which sends every unsure row for a whole review.
    reviewing: float
    #: Of the policy.
    stopping: float
    #: Of the policy, if a broader answer took a whole review too.
    at_worst: float
    #: Whether the first two differ by more than chance.
    is_clear: bool
    #: What a broader answer is assumed to take, on average. None if there is no such answer.
    share_of_review: float | None

    @classmethod
    def of(cls, study: Study, policy: Policy) -> Self:
        tree, prices = study.hierarchy, policy.prices
        assert prices
        own = study.test.judged(policy)
        cut_off = study.test.judged(study.tune(Goal("th-rej", policy.alpha, prices)))
        per_row = cut_off.loss.value, own.loss.value, at_whole_reviews(tree, own, prices)
        reviewing, stopping, at_worst = (each * prices.monthly_rows for each in per_row)
        gap, stops = cut_off.gap(own), prices.stop_prices(tree)
        is_broader = needs_review(tree, prices)[own.answers] & (own.answers != ROOT)
        share = None
        if is_broader.any() and prices.review:
            broader = own.take(is_broader)
            share = broader.weighting.average(stops[broader.answers]) / prices.review
        return cls(reviewing, stopping, at_worst, not gap.low <= 0 <= gap.high, share)
