"""Whether new rows are like the validation rows, from the model's probabilities alone.

A new class may make the model less sure, or sure of the wrong leaves. So one permutation test
joins two statistics by Fisher's method: the rank sum of the likeliest leaf's probability, and the
distance between the mean square roots of all the leaves' probabilities.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lbrm.base import limits
from lbrm.base.arrays import Floats, Ints
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.policy import Policy

#: The p-value up to which the alarm goes off, and so its greatest rate on unchanged rows.
LEVEL = 0.04
GREW, SHRANK = "grew", "shrank"
_PERMUTATIONS = 500
_MOST_TESTED, _FEWEST_TESTED = 2_000, 100


@dataclass(frozen=True, eq=False)
class Profile:
    """What can be known of some rows without their labels."""

    answers: Ints
    #: The top-level branch of each row's likeliest leaf.
    branches: Ints
    #: Rows × leaves. Of many rows, only a random sample is here.
    probabilities: Floats

    @classmethod
    def of(cls, policy: Policy, beliefs: Beliefs) -> Self:
        tree, leaves = beliefs.hierarchy, beliefs.leaves
        branches = tree.cut(tree.leaves[leaves.argmax(axis=1)], 1)
        return cls(policy.answers(beliefs), branches, leaves.astype(np.float32))

    @classmethod
    def join(cls, chunks: Iterable["Profile"], tree: Hierarchy, rows: int) -> Self:
        """From chunks that hold so many rows in all."""
        most = np.clip(limits.CHUNK_CELLS // len(tree.leaves), _FEWEST_TESTED, _MOST_TESTED)
        is_tested, start, kept = np.random.default_rng(0).permutation(rows) < most, 0, []
        for chunk in chunks:
            tested = chunk.probabilities[is_tested[start : start + len(chunk)]]
            kept.append((chunk.answers, chunk.branches, tested))
            start += len(chunk)
        return cls(*map(np.concatenate, zip(*kept, strict=True)))

    def __len__(self) -> int:
        return len(self.answers)


@dataclass(frozen=True, eq=False)
class Shift:
    """From the validation rows to new rows."""

    p_value: float
    #: The share of answers at each `depth`, among the `validation` and the `new` rows.
    stops: pd.DataFrame
    #: Likewise for each top-level `branch`, the most grown first; with any clear `change`.
    branches: pd.DataFrame

    @property
    def drift(self) -> bool:
        return self.p_value <= LEVEL


def shift(tree: Hierarchy, before: Profile, now: Profile) -> Shift:
    depths = tree.levels[tree.answer_nodes]
    stops = {
        name: np.bincount(depths[each.answers], minlength=tree.depth + 1) / len(each)
        for name, each in (("validation", before), ("new", now))
    }
    return Shift(
        p_value(before.probabilities, now.probabilities),
        pd.DataFrame({"depth": np.arange(tree.depth + 1)} | stops),
        _branches(tree, before, now),
    )


def p_value(before: Floats, now: Floats) -> float:
    """That two sets of leaf probabilities differ this much by chance."""
    from scipy.stats import rankdata  # slow to import

    pooled = np.concatenate([before, now])
    is_new = np.arange(len(pooled)) >= len(before)
    shuffled = np.random.default_rng(0).permuted(np.tile(is_new, (_PERMUTATIONS - 1, 1)), axis=1)
    splits = np.vstack([is_new, shuffled]).astype(float)  # the first is the real one

    def distances(columns: Floats) -> Floats:
        columns = columns[:, np.ptp(columns, axis=0) > 0].astype(float)
        standard = (columns - columns.mean(axis=0)) / columns.std(axis=0)
        return ((splits @ standard) ** 2).sum(axis=1)

    def share_as_large(values: Floats) -> Floats:
        return rankdata(-values.round(6), method="max") / len(values)

    statistics = distances(rankdata(pooled.max(axis=1))[:, None]), distances(np.sqrt(pooled))
    joined = -sum(np.log(share_as_large(each)) for each in statistics)
    return float(share_as_large(np.asarray(joined))[0])


def _branches(tree: Hierarchy, before: Profile, now: Profile) -> pd.DataFrame:
    """Fisher's exact test for each branch and direction, all sharing `LEVEL` (Bonferroni)."""
    from scipy.stats import hypergeom

    nodes = tree.children[ROOT]
    old, new = (np.bincount(each.branches, minlength=len(tree))[nodes] for each in (before, now))
    chance, level = (len(before) + len(now), old + new, len(now)), LEVEL / (2 * len(nodes))
    changes = [hypergeom.sf(new - 1, *chance) < level, hypergeom.cdf(new, *chance) < level]
    table = pd.DataFrame(
        {
            "branch": tree.paths[nodes],
            "validation": old / len(before),
            "new": new / len(now),
            "change": np.select(changes, [GREW, SHRANK], ""),
        }
    )
    order = np.argsort(table["validation"] - table["new"], kind="stable")
    return table.iloc[order].reset_index(drop=True)
