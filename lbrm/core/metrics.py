"""WTIE, HA and HF: how far answers are from the truth."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm._utils.errors import InputError
from lbrm._utils.html_summary import html_summary
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.prices import Prices, needs_review


class Outcome(IntEnum):
    RIGHT = 0
    #: True, and broader than the truth, but not the root.
    TOO_CAUTIOUS = 1
    NO_ANSWER = 2
    WRONG = 3

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True, eq=False)
class Totals:
    """Sums over ``rows`` rows, from which the metrics follow for any α.

    The arrays hold one entry for each of several cases: the settings along a curve, or
    single rows (``rows`` is then 1). Where rows have weights, the sums are weighted.
    """

    rows: float
    wrong: Ints
    #: As the paper has it, these include the answers at the root.
    too_cautious: Ints
    no_answer: Ints
    wrong_distance: Ints  # T_M
    cautious_distance: Ints  # T_G
    hf_sum: Floats
    #: Only where there are prices. The first three are `Prices.components`.
    review_share: Floats | None = None
    plain_wrong: Ints | None = None
    fixed_price: Floats | None = None
    in_review: Ints | None = None

    def cost(self, prices: Prices) -> Floats:
        """The mean price of a row. ``prices`` has the lines with which the rows were judged."""
        assert self.review_share is not None
        assert self.plain_wrong is not None
        assert self.fixed_price is not None
        total = (
            prices.review * self.review_share + prices.wrong * self.plain_wrong + self.fixed_price
        )
        return total / self.rows

    @property
    def reviewed(self) -> Floats:
        assert self.in_review is not None
        return self.in_review / self.rows

    @property
    def automated(self) -> Floats:
        """The share of rows that no person sees."""
        return 1 - self.reviewed

    def wtie(self, alpha: float | Floats) -> Floats:
        """The weighted tree-induced error, equation (11), with β = 2 − α."""
        return (alpha * self.wrong_distance + (2.0 - alpha) * self.cautious_distance) / self.rows

    def loss(self, alpha: float, prices: Prices | None) -> Floats:
        """What tuning makes least: the cost if there are prices, and else WTIE."""
        return self.cost(prices) if prices else self.wtie(alpha)

    @property
    def ha(self) -> Floats:
        return 1 - self.wrong / self.rows

    @property
    def hf(self) -> Floats:
        return self.hf_sum / self.rows

    @property
    def outcome_counts(self) -> Ints:
        """Cases × `Outcome`."""
        right = self.rows - self.wrong - self.too_cautious
        return np.column_stack(
            [right, self.too_cautious - self.no_answer, self.no_answer, self.wrong]
        )

    @property
    def outcomes(self) -> Ints:
        """For single rows, each one's `Outcome`."""
        return self.too_cautious + self.no_answer + self.wrong * Outcome.WRONG

    @property
    def sums(self) -> list[Any]:
        """Those that it has, in order."""
        found = (getattr(self, each.name) for each in fields(self)[1:])
        return [each for each in found if each is not None]

    def map(self, change: Callable[[Any], Any], rows: float) -> "Totals":
        """With each of the sums changed in one way."""
        return Totals(rows, *map(change, self.sums))

    def take(self, cases: Ints) -> "Totals":
        return self.map(lambda sums: sums[cases], self.rows)


@dataclass(frozen=True)
class Scores:
    """How one set of answers did."""

    wtie: float
    ha: float
    hf: float
    #: HF from sums over all rows and without the root, as HiClass reports it.
    pooled_hf: float
    right: int
    too_cautious: int
    wrong: int
    #: Those of the too cautious answers that are the root, and so say nothing.
    no_answer: int
    #: HA on the rows that duplicate no training row; None unless some rows do, and others not.
    ha_without_twins: float | None = None
    #: With prices: the mean price of a row, and the share of rows that need no review.
    cost: float | None = None
    automated: float | None = None
    #: With a promise at a depth: the share of rows answered that deep, and of those, right there.
    answered: float | None = None
    answered_accuracy: float | None = None
    #: The share of rows answered with a leaf; and of those with a full label, the share right.
    named: float = 0.0
    named_accuracy: float | None = None

    def _repr_html_(self) -> str:
        facts = {
            "Error (WTIE)": self.wtie,
            "Not wrong (HA)": self.ha,
            "Overlap (HF)": self.hf,
            "Cost of a row": self.cost,
            "Share automated": self.automated,
        }
        counts = zip(
            (each.words.capitalize() for each in Outcome), self.outcome_counts, strict=True
        )
        return html_summary(f"Scores on {self.rows:,} rows", facts | dict(counts))

    @property
    def rows(self) -> int:
        return self.right + self.too_cautious + self.wrong

    @property
    def outcome_counts(self) -> tuple[int, ...]:
        return self.right, self.too_cautious - self.no_answer, self.no_answer, self.wrong


def check_alpha(alpha: float) -> float:
    if not 0 <= alpha <= 2:
        raise InputError(f"α must lie between 0 and 2, because α + β = 2; {alpha:g} does not.")
    return float(alpha)


def alpha_from_costs(wrong: float, vague: float = 1.0) -> float:
    """The α at which a wrong step and a vague one cost in this proportion.

    >>> alpha_from_costs(3)
    1.5
    """
    return check_alpha(2 * wrong / (wrong + vague))


def nearest_known(hierarchy: Hierarchy, nodes: Ints, is_known: Bools) -> Ints:
    """Each node if it is known, or else the first known one on its longest path to the root."""
    while not is_known[nodes].all():
        nodes = np.where(is_known[nodes], nodes, hierarchy.main_parents[nodes])
    return nodes


def new_class_under(hierarchy: Hierarchy, nodes: Ints) -> Ints:
    """The truth of rows whose class the hierarchy lacks, from their nearest known ancestors.

    Stopping at that node is right, and going deeper is wrong. Such a truth is the node counted
    from the end: negative, and yet the same index into any array of nodes.

    >>> tree = Hierarchy.from_paths(["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> goat = new_class_under(tree, np.array([1, 1, 1]))
    >>> [Outcome(each).words for each in judge(tree, np.array([0, 1, 2]), goat).outcomes]
    ['no answer', 'right', 'wrong']
    """
    return hierarchy.label_nodes[nodes] - len(hierarchy)


def is_partial(hierarchy: Hierarchy, truth: Ints) -> Bools:
    """Whether each label stops above the leaves, and is not known further."""
    return ~hierarchy.is_leaf[truth] & (truth >= 0)


def as_judged(hierarchy: Hierarchy, answers: Ints, truth: Ints) -> Ints:
    """A label above a leaf says nothing of what lies below: cut a deeper answer to its depth."""
    levels = hierarchy.levels
    deeper = np.flatnonzero(is_partial(hierarchy, truth) & (levels[answers] > levels[truth]))
    if not len(deeper):
        return answers
    cut, label = answers[deeper], truth[deeper]
    inside = hierarchy.shared_ancestors(cut, label) == hierarchy.ancestor_counts[label]
    answers = answers.copy()
    answers[deeper] = np.where(inside, label, hierarchy.cut(cut, levels[label]))
    return answers


def judge_pairs(
    hierarchy: Hierarchy, answers: Ints, truth: Ints, prices: Prices | None = None
) -> tuple[Ints, Totals]:
    """Judge each distinct (answer, truth) pair once: each row's pair, and each pair's totals."""
    pair_of_row, pairs = pd.factorize(truth.astype(np.int64) * len(hierarchy) + answers)
    truth, given = np.divmod(pairs, len(hierarchy))
    answers = as_judged(hierarchy, given, truth)
    shared = hierarchy.shared_ancestors(answers, truth)
    sizes = hierarchy.ancestor_counts[answers] + hierarchy.ancestor_counts[truth]
    distance = sizes - 2 * shared
    is_wrong = shared < hierarchy.ancestor_counts[answers]
    is_cautious = ~is_wrong & (distance > 0)
    totals = Totals(
        rows=1,
        wrong=is_wrong.astype(np.int32),
        too_cautious=is_cautious.astype(np.int32),
        no_answer=(is_cautious & (answers == ROOT)).astype(np.int32),
        wrong_distance=np.where(is_wrong, distance, 0),
        cautious_distance=np.where(is_cautious, distance, 0),
        hf_sum=2 * shared / sizes,
    )
    if prices:
        review, plain, fixed = prices.components(hierarchy, given, truth, is_wrong, is_cautious)
        in_review = needs_review(hierarchy, prices)[given].astype(np.int32)
        totals = replace(
            totals, review_share=review, plain_wrong=plain, fixed_price=fixed, in_review=in_review
        )
    return pair_of_row, totals


def judge(hierarchy: Hierarchy, answers: Ints, truth: Ints, prices: Prices | None = None) -> Totals:
    """Each row's own totals."""
    pair_of_row, pairs = judge_pairs(hierarchy, answers, truth, prices)
    return pairs.take(pair_of_row)


def score(
    hierarchy: Hierarchy,
    answers: Ints,
    truth: Ints,
    alpha: float = 1.0,
    weights: Floats | None = None,
    twins: Bools | None = None,
    prices: Prices | None = None,
) -> Scores:
    """The metrics over all rows. ``weights`` count in the means, not in the numbers of rows."""
    rows = judge(hierarchy, answers, truth, prices)
    weights = np.ones(len(truth)) if weights is None else weights

    def mean(values: Any) -> float:
        return float(np.average(values, weights=weights))

    def ha_among(chosen: Bools) -> float | None:
        counted = np.where(chosen, weights, 0)
        return float(np.average(rows.ha, weights=counted)) if counted.any() else None

    is_named = hierarchy.is_leaf[answers]
    below_root = hierarchy.ancestor_counts - 1
    size = mean(below_root[as_judged(hierarchy, answers, truth)] + below_root[truth])
    return Scores(
        wtie=mean(rows.wtie(check_alpha(alpha))),
        ha=mean(rows.ha),
        hf=mean(rows.hf),
        pooled_hf=1 - mean(rows.wrong_distance + rows.cautious_distance) / size if size else 1.0,
        right=int((rows.outcomes == Outcome.RIGHT).sum()),
        too_cautious=int(rows.too_cautious.sum()),
        wrong=int(rows.wrong.sum()),
        no_answer=int(rows.no_answer.sum()),
        ha_without_twins=ha_among(~twins) if twins is not None and twins.any() else None,
        cost=mean(rows.cost(prices)) if prices else None,
        automated=mean(rows.automated) if prices else None,
        named=mean(is_named),
        named_accuracy=ha_among(is_named & ~is_partial(hierarchy, truth)),
    )
