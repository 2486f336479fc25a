"""What a policy costs in money, beside what people do without it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lbrm.analysis.experiment import margin_of
from lbrm.base.arrays import Floats, leading_true_count
from lbrm.core.metrics import Totals, judge
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.studies.study import Study

NEAR = 0.02
CUT_OFF, THIS_POLICY = "The best plain cut-off", "This policy"
_FACTORS = 2 ** (np.arange(-40, 41) / 8)  # from a 32nd to 32 times


@dataclass(frozen=True, eq=False)
class Costs:
    """On test rows, and for one row."""

    #: By way of working: the shares automated, reviewed and wrong; the cost and its 95% margin.
    table: pd.DataFrame
    #: Against the cut-off, paired row by row.
    saving: float
    saving_margin: float
    #: The same, if every answer that needs a person cost a whole review.
    saving_at_whole_reviews: float


def compare_costs(study: Study, policy: Policy, prices: Prices) -> Costs:
    ways = {
        "Review everything": study.choose("rej-rt", prices=prices),
        "Never stop": study.choose(study.baseline, prices=prices),
        CUT_OFF: study.choose("th-rej", prices=prices),
        THIS_POLICY: policy,
    }
    judged = {
        name: judge(study.hierarchy, study.test.answers(way), study.test.truth, prices)
        for name, way in ways.items()
    }
    table = pd.DataFrame(
        [
            (
                r.automated.mean(),
                r.reviewed.mean(),
                r.wrong.mean(),
                (c := r.cost(prices)).mean(),
                margin_of(c, study.test.groups),
            )
            for r in judged.values()
        ],
        list(judged),
        ["automated", "reviewed", "wrong", "cost", "cost_margin"],
    )

    def at_whole_reviews(rows: Totals) -> float:
        assert rows.review_share is not None
        return float(replace(rows, review_share=np.ceil(rows.review_share)).cost(prices).mean())

    savings = judged[CUT_OFF].cost(prices) - judged[THIS_POLICY].cost(prices)
    harsh = at_whole_reviews(judged[CUT_OFF]) - at_whole_reviews(judged[THIS_POLICY])
    return Costs(table, float(savings.mean()), margin_of(savings, study.test.groups), harsh)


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
