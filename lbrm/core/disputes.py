"""What several decisions on one row come to."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from lbrm._utils.arrays import Ints
from lbrm.core.hierarchy import ROOT, Hierarchy


def no_class(tree: Hierarchy) -> int:
    """The truth of a row that cannot be coded: as in `new_class_under`, any class is wrong."""
    return ROOT - len(tree)


def lowest_above(tree: Hierarchy, nodes: Iterable[int]) -> int:
    """The deepest class that holds all of these."""
    shared = reduce(np.intersect1d, (_with_ancestors(tree, node) for node in nodes))
    return int(shared[tree.levels[shared].argmax()])


def joint_truth(tree: Hierarchy, decided: Iterable[int]) -> int:
    """The deepest decision, if the others lie above it.

    Otherwise the row is disputed, and only what holds of every decision is right. Such a truth is
    negative, as in `new_class_under`.

    >>> tree = Hierarchy.from_paths(["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> joint_truth(tree, [1, 2]), joint_truth(tree, [2, 3]) + len(tree)
    (2, 1)
    """
    nodes = set(decided)
    deepest = max(nodes)  # a node comes after its parents
    if len(nodes) == 1 or nodes <= set(_with_ancestors(tree, deepest).tolist()):
        return deepest
    return lowest_above(tree, nodes) - len(tree)


def _with_ancestors(tree: Hierarchy, node: int) -> Ints:
    sets, node = tree.ancestors, node % len(tree)
    return sets.indices[sets.indptr[node] : sets.indptr[node + 1]]
