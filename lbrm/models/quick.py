"""The members of the ``quick`` blend, which are fitted in a moment."""

from functools import partial

from lbrm.models.blocks import Blocks, Plan
from lbrm.models.kernels import fourier_ridge, radial_ridge
from lbrm.models.members import extra_trees, naive_bayes

_MOST_BAYES_WEIGHTS = 10_000_000
_FEW_COLUMNS = 50  # which a thousand random waves can cover


def quick_plans(blocks: Blocks) -> list[Plan]:
    plans = []
    if blocks.is_narrow(standard := blocks.table("standard")):
        ranks, trees = blocks.table("ranks"), partial(extra_trees, most_tries=8)
        plans += [
            Plan(standard, partial(trees, number=60), in_folds=partial(trees, number=25)),
            Plan(ranks, partial(radial_ridge, most_centres=2_000)),
        ]
        if blocks.width(ranks) <= _FEW_COLUMNS:
            plans.append(Plan(ranks, partial(fourier_ridge, most_waves=1_000)))
    terms = blocks.texts("phrases") + blocks.texts("ends") + blocks.texts("letters")
    if blocks.width(terms) * len(blocks.rows.classes) <= _MOST_BAYES_WEIGHTS:
        plans += [Plan(terms, naive_bayes), Plan(terms, partial(naive_bayes, complement=True))]
    return plans


def scouting_plans(blocks: Blocks) -> list[Plan]:
    """Small members, which show whether a large table has more to it than linear models find."""
    if not blocks.is_narrow(standard := blocks.table("standard")):
        return []
    return [
        Plan(standard, partial(extra_trees, number=12, most_tries=8)),
        Plan(standard, partial(radial_ridge, most_centres=700)),
    ]
