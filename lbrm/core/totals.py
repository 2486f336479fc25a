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
    """All are weighted, and over the rows of one domain."""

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
    #: The sampled rows that stand for the rest, and truth minus prediction for each.
    sample: Weighting
    residuals: Floats
    #: As many rows of equal weight would tell as much as the sample does.
    effective_rows: float


def estimate(tree: Hierarchy, sums: Sums, skipped_share: float = 0.0) -> Shares:
    """With 95% intervals. Any class may hold the ``skipped_share`` of the sample."""
    rest, rows = float(sums.rest.weights.sum()), sums.effective_rows
    raw, margin = sums.settled + sums.predicted, np.full(len(sums.settled), rest)
    shift = np.zeros(len(raw))
    if rest and rows:
        mean = np.average(sums.residuals, 0, sums.sample.weights)
        seen, third = (
            np.average((sums.residuals - mean) ** x, 0, sums.sample.weights) for x in (2, 3)
        )
        variance = np.maximum(seen, sums.variance / rest) + _UNSEEN_MISTAKES / rows
        error = np.sqrt(variance * (1 / rows + 1 / sums.rest.effective_rows))
        raw, margin = raw + rest * mean, rest * (_Z * error + 0.5 / rows)
        # A few mistakes of one sign understate their own variance (Cornish–Fisher).
        shift = rest * (2 * _Z**2 + 1) / 6 * third / variance / rows
    of_open = raw - sums.decided
    share = _adding_up(tree, of_open, sums.open_weight)
    low = np.minimum(of_open, share) - margin + shift
    high = np.maximum(of_open, share) + margin + shift
    low, high = low * (1 - skipped_share), high + skipped_share * (rest - high).clip(0)
    bounded = (each.clip(0, sums.open_weight) for each in (share, low, high))
    return Shares(*((sums.decided + each) / sums.total for each in bounded))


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
