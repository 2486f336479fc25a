"""The tours that come with two samples. Every figure in a caption is the study's own."""

from dataclasses import replace
from typing import Any

import numpy as np

from lbrm.core.hierarchy import ROOT
from lbrm.core.metrics import Scores
from lbrm.core.policy import Policy
from lbrm.explorer.rows import matching
from lbrm.explorer.thumbnails import has_pictures
from lbrm.explorer.view import View
from lbrm.io.samples import sample_card
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep

_WITH_TOURS = ("foods", "drawings")


def sample_tour(study: Study) -> tuple[TourStep, ...]:
    """Empty for other data."""
    if study.dataset.card not in map(sample_card, _WITH_TOURS):
        return ()
    return tour_of(study)


def tour_of(study: Study) -> tuple[TourStep, ...]:
    noun, tree = study.dataset.card.noun, study.hierarchy
    bold, even, careful = study.choose(parameter=0), study.choose(), study.choose(alpha=1.5)
    timid = study.choose(alpha=1.5, parameter=study.choose(alpha=1.9).parameter)
    rescued = matching(study, careful, "validation", "rescued")
    row = int(study.validation.rows[rescued[0] if len(rescued) else 0])
    stops = study.validation.answers(careful)
    inner = stops[~tree.is_leaf[stops] & (stops != ROOT)]
    busiest = int(np.bincount(inner).argmax()) if len(inner) else ROOT
    gallery = (ROOT,) if has_pictures(study.dataset) else ()

    def step(policy: Policy, caption: str, listed: tuple[int, ...] = (), **look: Any) -> TourStep:
        look.setdefault("row", row)
        view = replace(View.of(study, policy), **look)
        return TourStep(caption, view.to_url(), listed)

    def wrong(policy: Policy) -> str:
        return f"{1 - study.score(policy, 'validation').ha:.0%}"

    def answer(policy: Policy) -> str:
        return "“{}”".format(study.explain(policy, row).answer.rpartition(" > ")[2])

    exact: Scores = study.score(timid, "validation")
    guessing, tested = map(study.score, (study.choose(study.baseline, alpha=1.5), careful))
    return (
        step(
            bold,
            f"A classifier sorts {noun} into {len(tree.leaves)} classes. Made to name one every "
            f"time, it is wrong for {wrong(bold)} of them: the red in the tree.",
        ),
        step(
            even,
            "Now it may stop at a broader class when it is unsure. The slider λ sets how cautious "
            f"it is, and at its best {wrong(even)} of the answers are wrong.",
            gallery,
        ),
        step(
            careful,
            "Say a wrong step costs three times a vague one. More caution then pays: doubtful "
            f"{noun} move up the tree, and {wrong(careful)} are wrong.",
            gallery,
        ),
        step(
            careful,
            f"Take one of them. Made to guess, the classifier says "
            f"{answer(bold)}. Allowed to stop, it says {answer(careful)}.",
            picture="row",
        ),
        step(
            careful,
            f"Here are the {noun} that stop at “{tree.names[busiest]}”. A person can finish these "
            "from there, and need not start from scratch.",
            (busiest,),
            zoom=busiest,
        ),
        step(
            timid,
            f"Caution has its price. Here only {wrong(timid)} are wrong, but just "
            f"{exact.right / exact.rows:.0%} are still named exactly.",
            gallery,
        ),
        step(
            careful,
            f"So λ is tuned to your costs. On {tested.rows:,} {noun} that played no part in that, "
            f"the error goes from {guessing.wtie:.2f} to {tested.wtie:.2f}. Now drag it yourself.",
            picture="curves",
            part="test",
            row=None,
        ),
    )
