"""What a policy costs a month, for the Decide page and the report."""

import math

import pandas as pd

from lbrm.analysis.costs import NEAR, THIS_POLICY, Costs, compare_costs, near_best_range
from lbrm.base.errors import count
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.display.markup import Markup, join, table, tag
from lbrm.display.money import amount
from lbrm.studies.study import Study


def comparison(study: Study, policy: Policy) -> Markup:
    """Nothing, for a policy without prices."""
    if not (prices := policy.prices):
        return Markup("")
    costs, rows = compare_costs(study, policy, prices), prices.monthly_rows

    def monthly(cost: float) -> str:
        return amount(cost * rows, prices.currency)

    lines = []
    for name, way in costs.table.iterrows():
        shares = (f"{way[key] * rows:,.0f}" for key in ("automated", "reviewed", "wrong"))
        low, high = max(way["cost"] - way["cost_margin"], 0), way["cost"] + way["cost_margin"]
        cells = [name, *shares, monthly(way["cost"]), f"{monthly(low)} to {monthly(high)}"]
        lines.append([tag("b", cell) for cell in cells] if name == THIS_POLICY else cells)
    columns = ["Way of working", "Automated", "Reviewed", "Wrong", "Cost a month", "95% interval"]
    gloss = (
        f"Of {rows:,} {study.dataset.card.noun} a month, judged by "
        f"{count(len(study.test), 'test row')}. The cut-off answers the likeliest class if "
        "it is sure enough and sends the rest for review, and is tuned for the same prices."
    )
    return join(
        tag("p", _lead(costs, prices), class_="lead"),
        table(pd.DataFrame(lines, columns=columns, dtype=object), "What each way costs"),
        tag("p", gloss, " ", _assumption(costs, prices), class_="quiet"),
        tag("p", _ranges(study, policy, prices)),
    )


def _lead(costs: Costs, prices: Prices) -> str:
    cost, gap, margin = (
        amount(abs(each) * prices.monthly_rows, prices.currency)
        for each in (costs.table["cost"][THIS_POLICY], costs.saving, costs.saving_margin)
    )
    difference = (
        f"{gap} ± {margin} {'less' if costs.saving >= 0 else 'more'} than the best plain cut-off"
    )
    unclear = ", which is no clear difference" if abs(costs.saving) <= costs.saving_margin else ""
    return f"This policy costs {cost} a month: {difference}{unclear}."


def _assumption(costs: Costs, prices: Prices) -> str:
    gap = costs.saving_at_whole_reviews * prices.monthly_rows
    return (
        f"A wrong answer costs {amount(prices.wrong, prices.currency)}, and a review from scratch "
        f"{amount(prices.review, prices.currency)}"
        f"{', except where a branch has its own price' * bool(prices.lines)}. A narrower answer is "
        "assumed to be cheaper to finish, in proportion to the levels left. If each took a whole "
        f"review, this policy would cost {amount(abs(gap), prices.currency)} "
        f"{'less' if gap >= 0 else 'more'} than the cut-off."
    )


def _ranges(study: Study, policy: Policy, prices: Prices) -> str:
    phrases = []
    for name, words in (("wrong", "a wrong answer"), ("review", "a review")):
        if (found := near_best_range(study, policy, prices, name)) is None:
            return f"On the validation rows, another policy is over {NEAR:.0%} cheaper."
        low, high = (amount(end, prices.currency) for end in found)
        phrases.append(
            f"{words} costs " + (f"{low} or more" if math.isinf(found[1]) else f"{low} to {high}")
        )
    return (
        f"On the validation rows it stays within {NEAR:.0%} of the best policy while "
        f"{', or while '.join(phrases)}."
    )
