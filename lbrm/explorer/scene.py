"""Exact totals at a few hundred slider positions. Their size does not depend on the rows.

``types.js`` describes the result.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.metrics import judge_pairs
from lbrm.core.policy import Policy
from lbrm.core.rules import Rule, rules_for
from lbrm.dataset.split import HeldOut
from lbrm.display import outcomes, palette
from lbrm.display.rule_names import OTHER_READINGS, full_name, plain_name
from lbrm.explorer import dots, money
from lbrm.explorer.verdict import verdicts
from lbrm.studies.part import Part
from lbrm.studies.study import Study

ALPHAS = tuple(step / 20 for step in range(41))
_POSITIONS = 240


def positions(study: Study, rule: Rule, part: HeldOut) -> Floats:
    """Quantiles of the breakpoints, in few digits, and the optimum for each of `ALPHAS`."""
    if not rule.tunable:
        return np.array([rule.low])
    marks = study.curve(rule, part).landmarks(_POSITIONS)
    short = np.array([float(f"{mark:.4g}") for mark in marks]).clip(rule.low, rule.high)
    return np.unique([*short, marks[-1], *map(study.curve(rule).best, ALPHAS)])


def rules_with(study: Study, policy: Policy) -> list[Rule]:
    """Every rule as the study fits it, but the policy's own as the policy has it."""
    return [
        policy.rule if each == policy.rule.id else study.rule(each, policy.prices)
        for each in rules_for(policy.prices)
    ]


def scene(
    study: Study, policy: Policy, part: HeldOut, with_stops: Collection[str], baseline: str
) -> dict[str, Any]:
    """The policy's α and parameter are among the positions. Only some rules get the tree's data.

    It holds no id, value or picture of a row.
    """
    tree, alphas = study.hierarchy, sorted({*ALPHAS, policy.alpha})
    for each in dict.fromkeys(("validation", part)):
        study.part(each).prepare(study.rules(policy.prices))
    held_out = study.part(part)
    sample = dots.sampled(study.dataset, len(held_out), study.seed)
    rules, noun, prices = [], study.dataset.card.noun, policy.prices
    for rule in rules_with(study, policy):
        optima = [study.curve(rule).best(alpha) for alpha in alphas]
        own = [policy.parameter] if rule is policy.rule else []
        cheapest = (
            money.cheapest_by_prices(study.curve(rule, prices=prices), prices) if prices else []
        )
        parameters = np.unique([*positions(study, rule, part), *optima, *own, *np.ravel(cheapest)])
        totals = study.curve(rule, part, prices).at(parameters)
        colour, dashes = palette.rule_style(rule.id)
        rules.append(
            {
                "id": rule.id,
                "title": rule.title,
                "name": plain_name(rule),
                "fullName": full_name(rule),
                "isOtherReading": rule.id in OTHER_READINGS,
                "stopsBecause": rule.stops_because,
                "summary": rule.summary,
                "symbol": rule.symbol,
                "low": rule.low,
                "high": rule.high if np.isfinite(rule.high) else None,
                "deeperAsItGrows": rule.deeper_as_it_grows,
                "colour": colour,
                "dashes": dashes,
                "isMainRival": rule.id in palette.PAPER_RULES or rule.id == "priced",
                "parameters": parameters.tolist(),
                "best": np.searchsorted(parameters, optima).tolist(),
                "money": prices
                and money.components(totals)
                | {"best": np.searchsorted(parameters, cheapest).tolist()},
                "counts": totals.outcome_counts.tolist(),
                "wrongDistance": totals.wrong_distance.tolist(),
                "cautiousDistance": totals.cautious_distance.tolist(),
                "hf": totals.hf.round(9).tolist(),
                "sentences": [outcomes.sentence(each, noun) for each in totals.outcome_counts]
                if rule.id in with_stops
                else None,
            }
            | (_for_tree(held_out, rule, parameters, sample) if rule.id in with_stops else {})
        )
    return {
        "outcomes": outcomes.PLAIN_WORDS,
        "noun": noun,
        "prices": prices and money.sliders(prices),
        "neverStops": study.baseline,
        "verdicts": {
            "rule": policy.rule.id,
            "baseline": baseline,
            "prices": prices and [prices.wrong, prices.review],
            "sentences": verdicts(study, policy.rule, study.rule(baseline, prices), alphas, prices),
        },
        "part": part,
        "rows": len(held_out),
        "alphas": alphas,
        "rules": rules,
        "tree": dots.outline(tree, held_out.truth),
        "sample": {
            "rows": held_out.rows[sample].tolist(),
            "truths": (held_out.truth[sample] % len(tree)).tolist(),
        },
    }


def _for_tree(rows: Part, rule: Rule, parameters: Floats, sample: Ints) -> dict[str, Any]:
    tree, stairs = rows.hierarchy, rows.staircase(rule)
    pair, pairs = judge_pairs(tree, stairs.answers, np.repeat(rows.truth, np.diff(stairs.offsets)))
    return dots.stops_and_steps(tree, stairs, pairs.outcomes[pair], parameters, sample)
