"""A policy and its results on test rows, for someone who has never heard of WTIE."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lbrm._utils.errors import count
from lbrm.core.metrics import Outcome, Scores
from lbrm.core.policy import Policy
from lbrm.display import outcomes, palette
from lbrm.display.markup import Markup, join, split_bar, table, tag, tile
from lbrm.display.numbers import figure, percent
from lbrm.display.results import Drawing, Heading, Paragraph, Section, Table
from lbrm.studies import promise_words as promises
from lbrm.studies.study import Study
from lbrm.workflows.report.failure_tables import culprits, readable_groups
from lbrm.workflows.report.failures import MAYBE_UNDER, UNDER

_MOST_GROUPS = 100
_FLAG_COLOURS = {
    "": palette.OUTCOMES[Outcome.RIGHT],
    MAYBE_UNDER: palette.OUTCOMES[Outcome.TOO_CAUTIOUS],
    UNDER: palette.OUTCOMES[Outcome.WRONG],
}


def outcome_bar(outcome_counts: Sequence[int]) -> Markup:
    return split_bar(list(zip(outcome_counts, palette.OUTCOMES, outcomes.PLAIN_WORDS, strict=True)))


def summary(study: Study, policy: Policy) -> list[Section]:
    scores = study.score(policy)
    sentence = outcomes.sentence(scores.outcome_counts, study.dataset.card.noun)
    figures = (
        ("ha", "Not wrong (HA)", "The share of answers that are true, however broad."),
        ("wtie", "Error (WTIE)", "Weighted steps in the tree from answer to truth."),
        ("hf", "Overlap (HF)", "How much of the true path the answer shares."),
    )
    tiles = (
        tile(name, figure(getattr(scores, metric), 3), gloss, data_decided=metric)
        for metric, name, gloss in figures
    )
    basis = (
        f", scored at α = {policy.alpha:.3g} on {count(scores.rows, 'test row')} that the "
        f"model never saw.{_retuned_for(policy)}{_chosen_on_test_rows(policy)} "
        f"{promises.statement(study, policy)}{_without_twins(scores)}"
    )
    return [
        Paragraph(sentence, is_lead=True),
        Drawing(outcome_bar(scores.outcome_counts)),
        Drawing(tag("div", *tiles, class_="figures")),
        Drawing(tag("p", "The policy is ", tag("b", str(policy)), basis)),
    ]


def _without_twins(scores: Scores) -> str:
    if scores.ha_without_twins is None:
        return ""
    return (
        " Of the test rows that duplicate no training row, "
        f"{percent(scores.ha_without_twins, 1)} are not wrong."
    )


def _retuned_for(policy: Policy) -> str:
    if not (policy.basis and policy.basis.world):
        return ""
    return (
        f" It was retuned for a what-if: {policy.basis.world}. The figures here are for the rows "
        "and the model as they are today."
    )


def _chosen_on_test_rows(policy: Policy) -> str:
    if not (policy.basis and policy.basis.test_rows):
        return ""
    return (
        f" The setting was retuned on {policy.basis.test_rows:,} of these test rows, so their "
        "figures flatter it."
    )


def default_target(study: Study, policy: Policy) -> float:
    """The promise or, without one, what the policy reaches over all test rows."""
    promise = policy.promise
    return promise.accuracy if promise and not promise.depth else study.score(policy).ha


def trade_off(study: Study, policy: Policy) -> Table:
    """The policy among bolder and more cautious settings of its rule, and the two extremes."""
    never = study.choose(study.baseline, alpha=policy.alpha)
    others = {f"Never stop ({never})": never}
    if policy.rule.tunable:
        curve = study.curve(policy.rule)
        settings = curve.parameters[curve.boldest_first]
        at = int(
            np.flatnonzero(curve.boldest_first == curve.locate(np.array([policy.parameter]))[0])[0]
        )
        places = {"Bolder": at // 2, "This policy": at, "More cautious": (at + len(curve)) // 2}
        for name, place in places.items():
            if place != at or name == "This policy":
                other = Policy(
                    policy.rule,
                    policy.parameter if place == at else float(settings[place]),
                    policy.alpha,
                )
                others[f"{name}: {other}"] = other
    others["Say nothing (REJ-RT)"] = study.choose("rej-rt", alpha=policy.alpha)
    rows = []
    for name, other in others.items():
        scores = study.score(other)
        cells = [
            name,
            *outcomes.percents(scores.outcome_counts),
            figure(scores.wtie, 3),
        ]
        chosen = (other.rule, other.parameter) == (policy.rule, policy.parameter)
        rows.append([tag("b", cell) for cell in cells] if chosen else cells)
    columns = ["Setting", *map(str.capitalize, outcomes.PLAIN_WORDS), "Error (WTIE)"]
    return Table(pd.DataFrame(rows, columns=columns, dtype=object), "Other settings")


def groups(found: pd.DataFrame, heading: str, target: float) -> Markup:
    """A table from ``failures.py``, with each HA's interval drawn against the target."""
    under, clearly = int((found["flag"] != "").sum()), int((found["flag"] == UNDER).sum())
    verdict = f"Under the target of {percent(target, 1)}: {under} of {len(found)}" + (
        f", and {clearly} of those beyond noise." if under else "."
    )
    if len(found) > _MOST_GROUPS:
        verdict += f" These are the {_MOST_GROUPS} least accurate."
    found = found.head(_MOST_GROUPS)
    least = min(found["ha_low"].min(), target) - 0.02

    def drawn(low: float, ha: float, high: float, flag: str) -> Markup:
        start, dot, end, goal = (96 * (x - least) / (1 - least) for x in (low, ha, high, target))
        return tag(
            "span",
            tag("span", class_="goal", style=f"left:{goal:.1f}%"),
            tag("span", class_="span", style=f"left:{start:.1f}%;width:{end - start:.1f}%"),
            tag("span", class_="dot", style=f"left:{dot:.1f}%"),
            class_="interval",
            style=f"color:{_FLAG_COLOURS[flag]}",
        )

    shown = readable_groups(found, heading)
    marks = [drawn(*row) for row in found[["ha_low", "ha", "ha_high", "flag"]].to_numpy()]
    shown.insert(3, "Against the target", pd.Series(marks, dtype=object))
    gloss = "Intervals are 95%. Depth is how many levels down the answers go, on average."
    return join(
        tag("p", tag("b", verdict), " ", gloss), table(shown, f"Results by {heading.lower()}")
    )


def worst_nodes(study: Study, policy: Policy) -> list[Section]:
    title = "The nodes that cause most error"
    gloss = "A row’s error falls to the node at which it left the true path, or stopped."
    return [
        Heading(title),
        Paragraph(gloss, is_quiet=True),
        Table(culprits(study, policy), title, "Every test row is named exactly."),
    ]
