"""What a policy costs a month, for the Decide page and the report."""

import math

import pandas as pd

from lbrm._utils.errors import count
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.display.markup import tag
from lbrm.display.numbers import amount, price
from lbrm.display.results import Paragraph, Section, Table
from lbrm.display.setbacks import setback_clause
from lbrm.studies.study import Study
from lbrm.workflows.report.costs import (
    CUT_OFF,
    NEAR,
    NEVER_STOP,
    REVIEW_ALL,
    THIS_POLICY,
    Costs,
    compare_costs,
    near_best_range,
)

_RIVALS = {
    REVIEW_ALL: "reviewing everything",
    NEVER_STOP: "never stopping",
    CUT_OFF: "the best plain cut-off",
}


def comparison(study: Study, policy: Policy) -> list[Section]:
    """Nothing, for a policy without prices."""
    if not (prices := policy.prices):
        return []
    costs, rows = compare_costs(study, policy, prices), prices.monthly_rows

    def monthly(cost: float) -> str:
        return amount(cost * rows, prices.currency)

    lines = []
    for name, way in costs.table.iterrows():
        shares = (f"{way[key] * rows:,.0f}" for key in ("automated", "reviewed", "wrong"))
        low, high = way["cost_low"], way["cost_high"]
        cells = [name, *shares, monthly(way["cost"]), f"{monthly(low)} to {monthly(high)}"]
        lines.append([tag("b", cell) for cell in cells] if name == THIS_POLICY else cells)
    columns = ["Way of working", "Automated", "Reviewed", "Wrong", "Cost a month", "95% interval"]
    gloss = (
        f"Of {rows:,} {study.dataset.card.noun} a month, judged by "
        f"{count(len(study.test), 'test row')}. The cut-off answers the likeliest class if "
        "it is sure enough and sends the rest for review, and is tuned for the same prices. The "
        "intervals allow for mistakes that these rows happen to lack."
    )
    return [
        Paragraph(_lead(costs, prices), is_lead=True),
        Table(pd.DataFrame(lines, columns=columns, dtype=object), "What each way costs"),
        Paragraph(f"{gloss} {_assumption(costs, prices)}", is_quiet=True),
        Paragraph(_ranges(study, policy, prices)),
        *([_own_prices(study.hierarchy, prices)] if prices.lines else []),
    ]


def headline(study: Study, policy: Policy, prices: Prices) -> str:
    return _lead(compare_costs(study, policy, prices), prices)


def _lead(costs: Costs, prices: Prices) -> str:
    def monthly(cost: float) -> str:
        return amount(abs(cost) * prices.monthly_rows, prices.currency)

    def saved(gap: float) -> str:
        return f"{monthly(gap)} {'less' if gap >= 0 else 'more'}"

    saving, setback = costs.saving, setback_clause(costs.got_worse, costs.saving.value < 0)
    unclear = " That is no clear difference." if saving.low <= 0 <= saving.high else ""
    return (
        f"This policy costs {monthly(costs.table['cost'][THIS_POLICY])} a month: "
        f"{saved(saving.value)} than {_RIVALS[costs.rival]}, the cheapest other way{setback}. "
        f"It may cost from {saved(saving.high)} to {saved(saving.low)}.{unclear}"
    )


def _assumption(costs: Costs, prices: Prices) -> str:
    gap = costs.saving_at_whole_reviews * prices.monthly_rows
    exception = ", except where a branch has its own price" if prices.lines else ""
    return (
        f"A wrong answer costs {price(prices.wrong, prices.currency)}, and a review from scratch "
        f"{price(prices.review, prices.currency)}{exception}. A narrower answer is "
        "assumed to be cheaper to finish, in proportion to the levels left. If each took a whole "
        f"review, also the wrong ones, this policy would cost {amount(abs(gap), prices.currency)} "
        f"{'less' if gap >= 0 else 'more'} than {_RIVALS[costs.rival]}."
    )


def _own_prices(tree: Hierarchy, prices: Prices) -> Table:
    lines = []
    for line in prices.lines:
        what = f"Stopping at {tree.paths[line.answer]}"
        if line.truth is not None:
            what = f"{tree.paths[line.truth]} taken for {tree.paths[line.answer]}"
        lines.append((what, price(line.price, prices.currency)))
    columns = ["The branches’ own prices (a later line wins)", "Price"]
    return Table(pd.DataFrame(lines, columns=columns), "The branches’ own prices")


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
