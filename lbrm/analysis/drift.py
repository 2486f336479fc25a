"""Whether new rows are like the validation rows, from the model's probabilities alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lbrm.base.arrays import Floats, Ints
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.policy import Policy

#: For each of the two tests, the p-value under which it raises the alarm.
LEVEL = 0.01
GREW, SHRANK = "grew", "shrank"


@dataclass(frozen=True, eq=False)
class Profile:
    """For each of some rows, what can be known of it without a label."""

    answers: Ints
    #: The likeliest leaf's probability, and its top-level branch.
    confidence: Floats
    branches: Ints

    @classmethod
    def of(cls, policy: Policy, beliefs: Beliefs) -> Self:
        tree, leaves = beliefs.hierarchy, beliefs.leaves
        branches = tree.cut(tree.leaves[leaves.argmax(axis=1)], 1)
        return cls(policy.answers(beliefs), leaves.max(axis=1), branches)

    @classmethod
    def join(cls, chunks: Iterable["Profile"]) -> Self:
        columns = zip(*((c.answers, c.confidence, c.branches) for c in chunks), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.answers)


@dataclass(frozen=True, eq=False)
class Shift:
    """From the validation rows to new rows."""

    #: Of the two-sample Kolmogorov–Smirnov test on the likeliest leaf's probability.
    p_value: float
    #: That probability's mean, before and now.
    confidence: tuple[float, float]
    #: The share of answers at each `depth`, among the `validation` and the `new` rows.
    stops: pd.DataFrame
    #: Likewise for each top-level `branch`, the most grown first; with any clear `change`.
    branches: pd.DataFrame

    @property
    def drift(self) -> bool:
        return self.p_value < LEVEL or bool((self.branches["change"] != "").any())


def shift(tree: Hierarchy, before: Profile, now: Profile) -> Shift:
    from scipy import stats  # slow to import

    # Rounded, so that the noise in the last digits of a probability of 1 is no difference.
    old, new = (each.confidence.round(6) for each in (before, now))
    depths = tree.levels[tree.answer_nodes]
    stops = {
        name: np.bincount(depths[each.answers], minlength=tree.depth + 1) / len(each)
        for name, each in (("validation", before), ("new", now))
    }
    return Shift(
        float(stats.ks_2samp(old, new, method="asymp").pvalue),
        (float(old.mean()), float(new.mean())),
        pd.DataFrame({"depth": np.arange(tree.depth + 1)} | stops),
        _branches(tree, before, now),
    )


def _branches(tree: Hierarchy, before: Profile, now: Profile) -> pd.DataFrame:
    """Fisher's exact test for each branch and direction, all sharing `LEVEL` (Bonferroni)."""
    from scipy import stats

    nodes = tree.children[ROOT]
    old, new = (np.bincount(each.branches, minlength=len(tree))[nodes] for each in (before, now))
    by_chance = stats.hypergeom(len(before) + len(now), old + new, len(now))
    level = LEVEL / (2 * len(nodes))
    changes = [by_chance.sf(new - 1) < level, by_chance.cdf(new) < level]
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
