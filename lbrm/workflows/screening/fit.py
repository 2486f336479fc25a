"""Does the tree fit? It does where the model's mistakes stay within its branches."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import Estimate, Weighting
from lbrm.workflows.screening.predictions import Predictions

_MOST_SHOWN = 150  # classes in the picture


@dataclass(frozen=True)
class LevelFit:
    level: int
    #: The share of mistakes whose answer lies in the label's branch at this level.
    within: Estimate
    #: That share, on average, if the leaves were shuffled.
    chance: float


def is_mistake(found: Predictions) -> Bools:
    return found.leaves[:, 0] != found.labels


def fit_by_level(tree: Hierarchy, found: Predictions, weighting: Weighting) -> list[LevelFit]:
    """From rows that are labelled with a leaf. A level that parts no two leaves is left out."""
    wrong = is_mistake(found)
    if not wrong.any():
        return []
    labels, answers = found.labels[wrong], found.leaves[wrong, 0]
    used, fits = np.union1d(found.labels, answers), []
    for level in range(1, tree.depth):
        branches = tree.ancestors[:, np.flatnonzero(tree.levels == level)]
        if 0 < (chance := _share_of_pairs_together(branches[used])) < 1:
            stays = branches[labels].multiply(branches[answers]).sum(axis=1) > 0
            fits.append(LevelFit(level, weighting.take(wrong).proportion(stays), chance))
    return fits


def _share_of_pairs_together(branches: Matrix) -> float:
    """Of all pairs of two leaves, from leaves × branches. In a DAG a leaf may lie in several.

    Leaves with the same branches are counted together, so no pair of leaves is looked at.
    """
    spans = pairwise(branches.indptr)
    kinds = [tuple(branches.indices[start:end]) for start, end in spans]
    example_of = {kind: leaf for leaf, kind in enumerate(kinds)}
    sizes = np.array(list(Counter(kinds).values()), float)
    examples = branches[list(example_of.values())]
    overlap = (examples @ examples.T) > 0
    with_itself = sizes @ overlap.diagonal()
    return float((sizes @ (overlap @ sizes) - with_itself) / (len(kinds) * (len(kinds) - 1)))


@dataclass(frozen=True, eq=False)
class Confusions:
    """What each class is taken for. A large hierarchy is shown by its upper levels."""

    hierarchy: Hierarchy
    #: The classes, in the tree's order.
    nodes: Ints
    #: Labels × answers, each as a share of its label's rows.
    shares: Floats
    #: Whether some of the classes stand for all leaves below them, or some are left out.
    is_coarse: bool

    @classmethod
    def of(cls, tree: Hierarchy, found: Predictions, weights: Floats) -> "Confusions":
        pairs = leaves = np.stack([found.labels, found.leaves[:, 0]])
        level = tree.depth
        while level > 1 and len(np.unique(pairs)) > _MOST_SHOWN:
            level -= 1
            pairs = tree.cut(pairs, level)
        counts = sparse.csr_array((weights, tuple(pairs)), (len(tree), len(tree)))
        used, sizes = np.unique(pairs), counts.sum(axis=1)
        largest = used[np.argsort(-sizes[used], kind="stable")[:_MOST_SHOWN]]
        nodes = np.array(sorted(largest, key=tree.lineage), int)
        shares = counts[nodes][:, nodes].toarray() / np.where(sizes > 0, sizes, 1)[nodes, None]
        return cls(tree, nodes, shares, not np.array_equal(np.sort(nodes), np.unique(leaves)))

    def branches(self) -> dict[int, range]:
        """Each branch above the classes, with the places that they take."""
        spans: dict[int, range] = {}
        for place, node in enumerate(self.nodes):
            for above in self.hierarchy.lineage(node)[:-1]:
                first = spans[above].start if above in spans else place
                spans[above] = range(first, place + 1)
        spans.pop(ROOT, None)
        return spans
