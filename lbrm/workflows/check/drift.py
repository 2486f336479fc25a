"""Whether new rows are like the validation rows, from the model's probabilities alone.

A new class may make the model less sure, or sure of the wrong leaves. So one permutation test
joins two statistics by Fisher's method: the rank sum of the likeliest leaf's probability, and the
distance between the mean square roots of all the leaves' probabilities.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints, first_of_each
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import one_of_each
from lbrm.core.policy import Policy
from lbrm.dataset.copies import equal_rows
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import join_features
from lbrm.studies.study import Study

#: The p-value up to which the alarm goes off, and so its greatest rate on unchanged rows.
LEVEL = 0.04
GREW, SHRANK = "grew", "shrank"
_PERMUTATIONS = 500
_MOST_TESTED, _FEWEST_TESTED = 2_000, 100
#: With fewer values that occur once, a table is a smaller one repeated.
_FEWEST_SINGLE = 10


@dataclass(frozen=True, eq=False)
class Profile:
    """What can be known of some rows without their labels."""

    answers: Ints
    #: The top-level branch of each row's likeliest leaf.
    branches: Ints
    #: Rows × leaves. Of many rows, only a random sample is here.
    probabilities: Floats
    #: The positions of the rows that the tests use, which take them as independent.
    independent: Ints | slice = field(default_factory=lambda: slice(None))

    @classmethod
    def of(cls, policy: Policy, beliefs: Beliefs) -> Self:
        tree, leaves = beliefs.hierarchy, beliefs.leaves
        branches = tree.cut(tree.leaves[leaves.argmax(axis=1)], 1)
        return cls(policy.answers(beliefs), branches, leaves.astype(np.float32))

    @classmethod
    def join(
        cls, chunks: Iterable["Profile"], tree: Hierarchy, rows: Ints, independent: Ints
    ) -> Self:
        """Of some rising ``rows`` of the chunks."""
        most = np.clip(limits.CHUNK_CELLS // len(tree.leaves), _FEWEST_TESTED, _MOST_TESTED)
        is_tested = np.random.default_rng(0).permutation(len(independent)) < most
        tested, start, kept = rows[independent[is_tested]], 0, []
        for chunk in chunks:
            own = tested[(start <= tested) & (tested < start + len(chunk))] - start
            kept.append((chunk.answers, chunk.branches, chunk.probabilities[own]))
            start += len(chunk)
        answers, branches, probabilities = map(np.concatenate, zip(*kept, strict=True))
        return cls(answers[rows], branches[rows], probabilities, independent)

    def __len__(self) -> int:
        return len(self.answers)


def comparable_rows(study: Study, new: Dataset, rows: Ints) -> tuple[Ints, Ints]:
    """Among the validation rows and among some ``new`` rows: those that the tests may compare.

    A model is surer of a text that it has learned, which no validation row has. So where values
    repeat, those that the study has just once stand against those that it does not have.
    """
    old, held = study.dataset, study.validation.rows
    before, now = np.arange(len(held)), np.arange(len(rows))
    groups = study.validation.groups, new.groups_of(rows)
    if study.has_rows and not old.imported and _has_repeats(old):
        features = join_features([old.features, new.features.take(rows)])
        labels = np.full(len(features), ROOT)
        values = equal_rows(Dataset(old.hierarchy, labels, features, spec=old.spec))
        times, fresh = np.bincount(values[: len(old)], minlength=len(values)), values[len(old) :]
        if np.sum(times[values[held]] == 1) >= _FEWEST_SINGLE:
            before = np.flatnonzero(times[values[held]] == 1)
            now = np.intersect1d(np.flatnonzero(times[fresh] == 0), first_of_each(fresh))
    return _one_of_each_group(before, groups[0]), _one_of_each_group(now, groups[1])


def _has_repeats(dataset: Dataset) -> bool:
    return dataset.copies is not None and len(np.unique(dataset.copies)) < len(dataset)


def _one_of_each_group(rows: Ints, groups: Ints | None) -> Ints:
    return rows if groups is None or not len(rows) else rows[one_of_each(groups[rows], 0)]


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


def clear_changes(before: Ints, now: Ints, kinds: Ints, level: float) -> Any:
    """For each of the ``kinds`` of independent rows: whether its share `GREW`, `SHRANK`, or "".

    Fisher's exact test for each kind and direction, all sharing the ``level`` (Bonferroni).
    """
    from scipy.stats import hypergeom

    old, new = (np.bincount(each, minlength=kinds.max() + 1)[kinds] for each in (before, now))
    chance, level = (len(before) + len(now), old + new, len(now)), level / (2 * len(kinds))
    changes = [hypergeom.sf(new - 1, *chance) < level, hypergeom.cdf(new, *chance) < level]
    return np.select(changes, [GREW, SHRANK], "")


def _branches(tree: Hierarchy, before: Profile, now: Profile) -> pd.DataFrame:
    nodes = tree.children[ROOT]
    old, new = (np.bincount(each.branches, minlength=len(tree))[nodes] for each in (before, now))
    independent = before.branches[before.independent], now.branches[now.independent]
    table = pd.DataFrame(
        {
            "branch": tree.paths[nodes],
            "validation": old / len(before),
            "new": new / len(now),
            "change": clear_changes(*independent, nodes, LEVEL),
        }
    )
    order = np.argsort(table["validation"] - table["new"], kind="stable")
    return table.iloc[order].reset_index(drop=True)
