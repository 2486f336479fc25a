"""Each class's share of some rows, from predictions that a random sample corrects.

This is the difference estimator of survey statistics, also called prediction-powered inference.
Arrays have a column for each node, and a last one for rows that have no class.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from lbrm._utils.arrays import Floats
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import Weighting

_Z = float(special.ndtri(0.975))
#: The variance counts so many mistakes more than were seen. A small class may show none by luck.
_UNSEEN_MISTAKES = 1.0


class Shares(NamedTuple):
    share: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Sums:
    """All are weighted, and over the rows of one domain.

    A broad or disputed decision leaves a row's class open. So what rests on decisions comes three
    times, as in `Shares`: shared out by the model, at the least, and at the most.
    """

    total: float
    #: Of the truth: where it is known whatever the sample says, and wherever people have told it.
    settled: Floats
    decided: Floats
    #: Of the rows that nobody has decided.
    open_weight: float
    #: The rest are the rows that are not settled. Of those: the predictions p, and p(1 − p).
    rest: Weighting
    predicted: Floats
    variance: Floats
    #: The sampled rows that stand for the rest, and truth minus prediction: 3 × rows × columns.
    sample: Weighting
    residuals: Floats
    #: As many rows of equal weight would tell as much as the sample does.
    effective_rows: float


def estimate(tree: Hierarchy, sums: Sums, skipped_share: float = 0.0) -> Shares:
    """With 95% intervals. Any class may hold the ``skipped_share`` of the sample."""
    raw, low, high = _corrected(sums)
    decided, least, most = sums.decided
    share = decided + _adding_up(tree, raw - decided, sums.open_weight)
    # Where adding up has moved a share, its interval grows with it.
    low, high = low + (share - raw).clip(max=0), high + (share - raw).clip(0)
    most = most + sums.open_weight
    low, high = low.clip(least, share), high.clip(share, most)
    low, high = low - skipped_share * (low - least), high + skipped_share * (most - high)
    return Shares(*(each / sums.total for each in (share, low.clip(max=share), high.clip(share))))


def _corrected(sums: Sums) -> tuple[Floats, Floats, Floats]:
    """The estimated total, and the ends of its interval."""
    rest, rows = float(sums.rest.weights.sum()), sums.effective_rows
    raw = sums.settled + sums.predicted
    if not (rest and rows):
        return raw[0], raw[1] - rest, raw[2] + rest

    def mean(values: Floats) -> Floats:
        return np.average(values, 1, sums.sample.weights)

    bias = mean(sums.residuals)
    spread = sums.residuals - bias[:, None]
    variance = np.maximum(mean(spread**2), sums.variance / rest) + _UNSEEN_MISTAKES / rows
    margin = _Z * np.sqrt(variance * (1 / rows + 1 / sums.rest.effective_rows)) + 0.5 / rows
    # A few mistakes of one sign understate their own variance (Cornish–Fisher).
    shift = (2 * _Z**2 + 1) / 6 * mean(spread**3) / variance / rows
    raw = raw + rest * bias
    return raw[0], (raw + rest * (shift - margin))[1], (raw + rest * (shift + margin))[2]


def with_nodes(tree: Hierarchy, leaves: Floats) -> Floats:
    """From a column for each leaf and one for no class, to the columns of this module."""
    return np.column_stack([leaves[:, :-1] @ tree.leaf_sets.T, leaves[:, -1]])


def _adding_up(tree: Hierarchy, raw: Floats, total: float) -> Floats:
    """None is negative. From the top down, so that a small leaf's noise moves no branch."""
    parents = np.append(tree.main_parents, ROOT)
    own = np.append(np.where(tree.is_leaf, raw[:-1], 0), raw[-1])
    has_leaves = np.append(tree.is_leaf, False).astype(float)
    levels = np.append(tree.levels, 1)
    # In a DAG, a class counts towards its main parent alone.
    for level in range(levels.max(), 0, -1):
        for sums in (own, has_leaves):
            np.add.at(sums, parents[levels == level], sums[levels == level])
    wanted = own.clip(0) + np.finfo(float).eps * total * has_leaves
    siblings = np.bincount(parents[1:], wanted[1:], len(parents))
    given = np.full(len(parents), total)
    for level in range(1, levels.max() + 1):
        nodes = np.flatnonzero(levels == level)
        above = parents[nodes]
        given[nodes] = given[above] * wanted[nodes] / np.maximum(siblings[above], 1e-300)
    return with_nodes(tree, given[None, [*tree.leaves, -1]])[0]


def rows_to_halve(audit_rows: int, rows: int) -> int:
    """How many more halve a margin, whose square goes with 1/audit_rows − 1/rows.

    >>> rows_to_halve(300, 10**9), rows_to_halve(300, 1200)
    (900, 386)
    """
    return round(4 / (1 / audit_rows + 3 / rows)) - audit_rows
