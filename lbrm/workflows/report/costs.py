"""What a policy costs in money, beside what people do without it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats, leading_true_count
from lbrm.core.intervals import Estimate
from lbrm.core.judged import Judged
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.core.setbacks import Shares
from lbrm.explorer.money import at_whole_reviews
from lbrm.studies.study import Study

NEAR = 0.02
REVIEW_ALL, NEVER_STOP = "Review everything", "Never stop"
CUT_OFF, THIS_POLICY = "The best plain cut-off", "This policy"
_FACTORS = 2 ** (np.arange(-40, 41) / 8)  # from a 32nd to 32 times


@dataclass(frozen=True, eq=False)
class Costs:
    """On test rows, and for one row."""

    #: By way of working: the shares automated, reviewed and wrong; the cost and its 95% range.
    table: pd.DataFrame
    #: The cheapest way but the policy.
    rival: str
    #: Against that way, paired row by row.
    saving: Estimate
    #: The same, if every answer that needs a person cost a whole review.
    saving_at_whole_reviews: float
    #: Against that way.
    got_worse: dict[str, Shares]


def compare_costs(study: Study, policy: Policy, prices: Prices) -> Costs:
    others = {REVIEW_ALL: "rej-rt", NEVER_STOP: study.baseline, CUT_OFF: "th-rej"}
    ways = {
        name: study.test.judged(study.choose(rule, prices=prices)) for name, rule in others.items()
    }
    rival = min(ways, key=lambda name: ways[name].loss.value)
    own = ways[THIS_POLICY] = study.test.judged(replace(policy, prices=prices))

    def line(way: Judged) -> dict[str, float]:
        average, cost = way.weighting.average, way.loss
        return {
            "automated": average(way.rows.automated),
            "reviewed": average(way.rows.reviewed),
            "wrong": average(way.rows.wrong),
            "cost": cost.value,
            "cost_low": cost.low,
            "cost_high": cost.high,
        }

    table = pd.DataFrame(map(line, ways.values()), list(ways))
    theirs, ours = (at_whole_reviews(study.hierarchy, way, prices) for way in (ways[rival], own))
    return Costs(table, rival, ways[rival].gap(own), theirs - ours, own.got_worse(ways[rival]))


def near_best_range(
    study: Study, policy: Policy, prices: Prices, name: str
) -> tuple[float, float] | None:
    """The range of the price ``name`` over which no rule is `NEAR` cheaper on validation rows.

    None if one already is. An end that is not found within `_FACTORS` is 0, or infinite.
    """
    own = study.curve(policy.rule, prices=prices).at(np.array([policy.parameter]))
    rivals = [study.curve(rule, prices=prices).totals for rule in study.rules(prices)]
    values: Floats = getattr(prices, name) * _FACTORS

    def is_near(value: float) -> bool:
        changed = replace(prices, **{name: value})  # type: ignore[arg-type]
        least = min(totals.cost(changed).min() for totals in rivals)
        return bool(own.cost(changed)[0] <= (1 + NEAR) * least + 1e-12)

    near, middle = np.array(list(map(is_near, values))), len(values) // 2
    if not near[middle]:
        return None
    low = middle + 1 - leading_true_count(near[middle::-1])
    high = middle - 1 + leading_true_count(near[middle:])
    values[[0, -1]] = 0, np.inf
    return float(values[low]), float(values[high])
