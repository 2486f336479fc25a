"""A coding index: texts that get their class, whatever the model would say."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import regex

from lbrm._utils.arrays import Floats, Ints, groups
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.features import Features, folded

NO_MATCH = -1
#: Spaces and punctuation, but not in C# or between digits.
_IGNORED = regex.compile(r"(?!#)((?<!\d)[\p{P}\s]|[\p{P}\s](?!\d))")


def spelling(text: str) -> str:
    """
    >>> spelling("Shop-keeper (retail)"), spelling("C# coder, grade 1.5")
    ('shopkeeperretail', 'c#codergrade1.5')
    """
    return _IGNORED.sub("", folded(text))


@dataclass(frozen=True, eq=False)
class Index:
    column: str
    #: The `spelling` of each entry that has one leaf, as a hash, in rising order; and that leaf.
    hashes: Ints
    leaves: Ints

    @classmethod
    def of(cls, tree: Hierarchy, column: str, texts: "pd.Series[str]", nodes: Ints) -> Self:
        classes = pd.Series(nodes).groupby(_hashes(texts))
        single = classes.first()[classes.nunique() == 1].drop(_hashes([""]), errors="ignore")
        single = single[tree.is_leaf[single]]
        return cls(column, single.index.to_numpy(np.int64), single.to_numpy(np.int64))

    def match(self, features: Features) -> Ints:
        """Each row's leaf, or `NO_MATCH`."""
        hashes = _hashes(features.cells(self.column))
        at = np.searchsorted(self.hashes, hashes)
        is_entry = np.append(self.hashes, 0)[at] == hashes
        return np.where(is_entry, np.append(self.leaves, NO_MATCH)[at], NO_MATCH)

    def overrule(
        self, outputs: Floats, tree: Hierarchy, features: Features, per_edge: bool
    ) -> None:
        """Make a model's outputs sure of the leaf of each row that matches."""
        matched = self.match(features)
        found = np.flatnonzero(matched != NO_MATCH)
        for leaf, some in groups(matched[found]):
            rows, path = found[some], tree.lineage(leaf)
            if not per_edge:
                outputs[rows] = tree.leaves == leaf
                continue
            for parent, child in itertools.pairwise(path):
                edges = slice(*tree.first_edge[parent : parent + 2])
                outputs[rows, edges] = tree.children[parent] == child


def _hashes(texts: Iterable[str]) -> Ints:
    return pd.util.hash_array(np.array(list(map(spelling, texts)), object)).view(np.int64)
