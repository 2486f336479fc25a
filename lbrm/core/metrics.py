"""WTIE, HA and HF: how far answers are from the truth."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from lbrm.base.arrays import Floats, Ints
from lbrm.base.errors import InputError
from lbrm.core.hierarchy import Hierarchy


class Outcome(IntEnum):
    RIGHT = 0
    TOO_CAUTIOUS = 1
    WRONG = 2

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True, eq=False)
class Totals:
    """Sums over ``rows`` rows, from which the metrics follow for any α.

    The arrays hold one entry for each of several cases: the settings along a curve, or
    single rows (``rows`` is then 1).
    """

    rows: int
    wrong: Ints
    too_cautious: Ints
    wrong_distance: Ints  # T_M
    cautious_distance: Ints  # T_G
    hf_sum: Floats

    def wtie(self, alpha: float | Floats) -> Floats:
        """The weighted tree-induced error, equation (11), with β = 2 − α."""
        return (alpha * self.wrong_distance + (2.0 - alpha) * self.cautious_distance) / self.rows

    @property
    def ha(self) -> Floats:
        return 1 - self.wrong / self.rows

    @property
    def hf(self) -> Floats:
        return self.hf_sum / self.rows

    @property
    def outcomes(self) -> Ints:
        """For single rows, each one's `Outcome`."""
        return self.too_cautious * Outcome.TOO_CAUTIOUS + self.wrong * Outcome.WRONG

    def take(self, cases: Ints) -> "Totals":
        return Totals(
            self.rows,
            self.wrong[cases],
            self.too_cautious[cases],
            self.wrong_distance[cases],
            self.cautious_distance[cases],
            self.hf_sum[cases],
        )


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

    @property
    def rows(self) -> int:
        return self.right + self.too_cautious + self.wrong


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


def judge_pairs(hierarchy: Hierarchy, answers: Ints, truth: Ints) -> tuple[Ints, Totals]:
    """Judge each distinct (answer, truth) pair once: each row's pair, and each pair's totals."""
    pair_of_row, pairs = pd.factorize(answers.astype(np.int64) * len(hierarchy) + truth)
    answers, truth = np.divmod(pairs, len(hierarchy))
    shared = hierarchy.shared_ancestors(answers, truth)
    sizes = hierarchy.ancestor_counts[answers] + hierarchy.ancestor_counts[truth]
    distance = sizes - 2 * shared
    wrong = (shared < hierarchy.ancestor_counts[answers]).astype(np.int32)
    cautious = (1 - wrong) * (distance > 0)
    totals = Totals(1, wrong, cautious, distance * wrong, distance * cautious, 2 * shared / sizes)
    return pair_of_row, totals


def judge(hierarchy: Hierarchy, answers: Ints, truth: Ints) -> Totals:
    """Each row's own totals."""
    pair_of_row, pairs = judge_pairs(hierarchy, answers, truth)
    return pairs.take(pair_of_row)


def score(hierarchy: Hierarchy, answers: Ints, truth: Ints, alpha: float = 1.0) -> Scores:
    """The metrics over all rows."""
    rows = judge(hierarchy, answers, truth)
    below_root = hierarchy.ancestor_counts - 1
    sizes = int(below_root[answers].sum() + below_root[truth].sum())
    distance = int(rows.wrong_distance.sum() + rows.cautious_distance.sum())
    return Scores(
        float(rows.wtie(check_alpha(alpha)).mean()),
        float(rows.ha.mean()),
        float(rows.hf.mean()),
        1 - distance / sizes if sizes else 1.0,
        *np.bincount(rows.outcomes, minlength=len(Outcome)).tolist(),
    )
