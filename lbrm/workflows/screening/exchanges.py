"""Which classes the model takes for each other: misplaced classes, and pairs that look alike.

Only each row's likeliest leaves count, so all matrices here are sparse.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import lower_bound
from lbrm.workflows.screening.predictions import Predictions

MOST_KEPT, _EXAMPLES = 20, 3
#: Added to a class's exchange with its own branch, so that next to nothing is no divisor.
_SLIGHT_EXCHANGE = 0.001
_CLEARLY_MORE = 1.2
#: A pair is listed if the model surely chooses wrongly this often. A coin does half the time.
_HARD_TO_TELL = 0.15


@dataclass(frozen=True)
class Misplaced:
    leaf: int
    branch: int
    #: How many times more it exchanges with each leaf of that branch than with each of its own.
    ratio: float
    examples: tuple[int, ...]


@dataclass(frozen=True)
class Pair:
    #: The one with fewer rows comes first.
    leaves: tuple[int, int]
    #: How often the model prefers the other of the two, as a mean over both classes.
    error: float
    examples: tuple[int, ...]


def misplaced(tree: Hierarchy, found: Predictions, weights: Floats) -> list[Misplaced]:
    """From rows that are labelled with a leaf. The strongest case comes first."""
    if not len(found):
        return []
    weights = weights / weights.mean()
    given = _by_pair(tree, found, found.leaf_probabilities * weights[:, None])
    exchanged = (given + given.T).tocoo()
    sizes = np.bincount(found.labels, weights, len(tree))
    rates = exchanged.copy()
    rates.data = exchanged.data / (sizes[exchanged.row] + sizes[exchanged.col])

    with_branch = (rates @ tree.ancestors).tocoo()
    leaves, branches = with_branch.coords
    if not len(leaves):
        return []
    is_own = tree.ancestors[leaves, branches] > 0
    members = tree.descendants @ (sizes > 0)
    for_each_leaf = with_branch.data / (members[branches] - is_own).clip(1)
    at_home = np.zeros(len(tree))
    np.maximum.at(at_home, leaves[is_own], for_each_leaf[is_own])

    ratios = for_each_leaf / (at_home[leaves] + _SLIGHT_EXCHANGE)
    holds_leaves = np.isin(branches, tree.main_parents[tree.leaves]) & (branches != ROOT)
    is_a_rows_worth = (exchanged @ tree.ancestors).tocsr()[leaves, branches] >= 1
    is_case = (
        ~is_own & holds_leaves & is_a_rows_worth & (ratios >= _CLEARLY_MORE) & (sizes[leaves] > 0)
    )
    cases = pd.DataFrame({"leaf": leaves, "branch": branches, "ratio": ratios})[is_case]
    best = cases.sort_values("ratio", ascending=False, kind="stable").drop_duplicates("leaf")
    return [
        Misplaced(leaf, branch, ratio, _examples(found, tree.is_under(leaf), tree.is_under(branch)))
        for leaf, branch, ratio in best.head(MOST_KEPT).itertuples(index=False)
    ]


def alike(tree: Hierarchy, found: Predictions, weights: Floats) -> list[Pair]:
    """From rows that are labelled with a leaf. The pair that is surest to be alike comes first."""
    own = found.label_probability.astype(np.float32)[:, None]
    others = found.leaf_probabilities
    preferred = np.where(others == own, 0.5, others > own)
    preferred[others == 0] = 0
    sizes = np.bincount(found.labels, weights, len(tree))
    shares = _by_pair(tree, found, preferred * (weights / sizes[found.labels])[:, None])
    errors = sparse.triu(shares + shares.T).tocoo() / 2

    rows = np.bincount(found.labels, minlength=len(tree))
    first, second = errors.coords
    # So many rows, were they of both classes alike, would give a mean that is as sure.
    trials = 4 * rows[first] * rows[second] / (rows[first] + rows[second])
    at_least = lower_bound(errors.data.clip(0, 1) * trials, trials, 0.95)
    pairs = []
    for at in np.argsort(-at_least, kind="stable")[:MOST_KEPT]:
        if at_least[at] >= _HARD_TO_TELL:
            one, other = sorted((int(first[at]), int(second[at])), key=rows.__getitem__)
            examples = _examples(found, tree.is_under(one), tree.is_under(other))
            pairs.append(Pair((one, other), float(errors.data[at]), examples))
    return pairs


def _by_pair(tree: Hierarchy, found: Predictions, values: Floats) -> Matrix:
    """Labels × other leaves: the sums of one value for each of a row's likeliest leaves."""
    labels = np.broadcast_to(found.labels[:, None], found.leaves.shape)
    is_kept = (labels != found.leaves) & (values > 0)
    cells = labels[is_kept], found.leaves[is_kept]
    return sparse.csr_array((values[is_kept], cells), (len(tree), len(tree)))


def _examples(found: Predictions, one: Bools, other: Bools) -> tuple[int, ...]:
    """Of two sets of nodes, the rows of each that the model most takes for the other, in turn."""
    first, second = _taken_for(found, one, other), _taken_for(found, other, one)
    turns = np.concatenate([np.arange(len(first)), np.arange(len(second))])
    rows = np.concatenate([first, second])[np.argsort(turns, kind="stable")]
    return tuple(rows[:_EXAMPLES].tolist())


def _taken_for(found: Predictions, labels: Bools, answers: Bools) -> Ints:
    own = found.take(labels[found.labels])
    probability = (own.leaf_probabilities * answers[own.leaves]).sum(axis=1)
    best = np.argsort(-probability, kind="stable")[:_EXAMPLES]
    return own.rows[best[probability[best] > 0]]
