"""One probability threshold a level, fitted to the tree-induced error."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.beliefs import Beliefs
from lbrm.core.metrics import judge
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, descend

_FINEST = 2**4 * 3**3 * 5**4 * 7  # the heaviest row's weight; small ratios divide it exactly


class ThresholdTie(Rule):
    """Go down while p is at least the level's threshold t, which `learned` holds.

    The parameter s bounds all thresholds: max(t, s) for s ≥ 0, and min(t, 1 + s) below.
    """

    id = "th-tie"
    title = "TH-TIE"
    summary = (
        "Steps down while the likeliest child passes its level’s threshold. The thresholds are "
        "fitted on validation rows, and s raises or lowers them all."
    )
    stops_because = "the likeliest child is under this level’s threshold"
    symbol = "s"
    low = -1.0

    def staircase(self, beliefs: Beliefs) -> Staircase:
        walk, tree = beliefs.descent, beliefs.hierarchy
        thresholds = np.zeros(tree.depth + 1)
        thresholds[: len(self.learned)] = self.learned
        passes = walk.probability >= thresholds[tree.levels[walk.nodes[:, :-1]]]
        return descend(walk.nodes, np.where(passes, walk.probability, walk.probability - 1))

    def fit(self, chunks: Iterable[Beliefs], truth: Ints) -> Self:
        return self.fit_weighted(chunks, truth, None)

    def fit_weighted(self, chunks: Iterable[Beliefs], truth: Ints, weights: Floats | None) -> Self:
        """Coordinate descent from 0, deepest level first, until nothing improves."""
        walks = []
        for beliefs in chunks:
            tree = beliefs.hierarchy
            walks.append(beliefs.descent)
        nodes = np.concatenate([walk.nodes for walk in walks])
        # A last column of certainty lets every row end at its leaf.
        probability = np.ones(nodes.shape)
        probability[:, :-1] = np.concatenate([walk.probability for walk in walks])
        judged = judge(tree, nodes.ravel(), np.repeat(truth, nodes.shape[1]))
        errors = (judged.wrong_distance + judged.cautious_distance).reshape(nodes.shape)
        if weights is not None and weights.any():
            # Whole numbers, so that rounding cannot make the descent go round in circles.
            errors = errors * np.rint(_FINEST * weights / weights.max()).astype(np.int64)[:, None]
        levels = np.where(tree.is_leaf[nodes], tree.depth, tree.levels[nodes])
        thresholds = np.zeros(tree.depth + 1)
        improved = True
        while improved:
            improved = False
            for level in reversed(range(tree.depth)):
                best = _best_threshold(level, thresholds, levels, probability, errors)
                improved |= best != thresholds[level]
                thresholds[level] = best
        return replace(self, learned=tuple(thresholds[:-1].tolist()))


def _best_threshold(
    level: int, thresholds: Floats, levels: Ints, probability: Floats, errors: Ints
) -> float:
    """The lowest threshold for one level that beats the present one, or else the present one."""
    stops = (probability < thresholds[levels]) & (levels != level)
    stops[:, -1] = True
    end = stops.argmax(axis=1)
    rows, steps = np.nonzero((levels == level) & (np.arange(levels.shape[1]) < end[:, None]))
    order = np.argsort(probability[rows, steps])
    rows, steps = rows[order], steps[order]
    observed = probability[rows, steps]
    # change[k]: what stopping the k least sure rows at this level adds to the error
    change = np.append(0, np.cumsum(errors[rows, steps] - errors[rows, end[rows]]))
    candidates = np.append(thresholds[level], np.unique(np.append(probability[levels == level], 0)))
    return float(candidates[change[np.searchsorted(observed, candidates)].argmin()])
