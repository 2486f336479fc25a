"""Several classifiers' scores, added with fitted weights and turned into leaf probabilities."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.features import Features
from lbrm.models.classifiers import Forest, FourierLinear, Linear, Network, RadialLinear
from lbrm.models.evidence import Evidence
from lbrm.models.model import Model
from lbrm.models.per_node import Routers
from lbrm.models.preprocessing import Categories, Columns, Preprocessor, Vocabulary, side_by_side

Block: TypeAlias = Preprocessor | Vocabulary | Columns
Scorer: TypeAlias = Linear | Forest | Network | FourierLinear | RadialLinear

_TINY = np.finfo(np.float32).tiny


@dataclass(frozen=True, eq=False)
class Member:
    blocks: tuple[int, ...]  # which of the blend's blocks of inputs it reads
    classifier: Scorer | Routers
    classes: Ints  # the nodes that it scores

    def scores(self, hierarchy: Hierarchy, inputs: Matrix, classes: Ints) -> Floats:
        """Rows × ``classes``, at most 0, from its blocks. A class it lacks gets the lowest."""
        if isinstance(self.classifier, Routers):
            own = np.log(self.classifier.beliefs(hierarchy, inputs).mass[:, self.classes] + 1e-5)
        else:
            own = self.classifier.scores(inputs)
        # Row by row in memory, as `_Level.best` and the blend's sums read it.
        own = np.subtract(own, own.max(axis=1, keepdims=True), order="C")
        if classes is self.classes or np.array_equal(classes, self.classes):
            return own
        scores = np.repeat(own.min(axis=1, keepdims=True), len(classes), axis=1)
        _, wanted, had = np.intersect1d(classes, self.classes, return_indices=True)
        scores[:, wanted] = own[:, had]
        return scores


def branches_of(hierarchy: Hierarchy, classes: Ints) -> Ints:
    """Levels × classes: each class's ancestor at that level."""
    lineages = [hierarchy.lineage(node) for node in classes]
    levels = range(1, max(map(len, lineages)) - 1)
    table = [[lineage[min(level, len(lineage) - 1)] for lineage in lineages] for level in levels]
    return np.array(table, dtype=int).reshape(len(levels), len(classes))


def branch_scores(scores: Floats, branches: Ints) -> Floats:
    """For each class, the best score in its branch, averaged over the levels of ``branches``.

    This lets a class borrow from its relatives, which sharpens the broad answers.
    """
    levels = [_Level.of(each) for each in branches]
    total = np.zeros(scores.shape, scores.dtype)
    for level in levels:
        total += level.best(scores).take(level.of_class, 1)
    return total / max(len(levels), 1)


class _Level(NamedTuple):
    #: The classes by branch; None if they are in that order already.
    order: Ints | None
    #: Where each branch starts in that order, and each class's branch.
    starts: Ints
    of_class: Ints

    @classmethod
    def of(cls, branches: Ints) -> Self:
        _, of_class, sizes = np.unique(branches, return_inverse=True, return_counts=True)
        order = np.argsort(branches) if (np.diff(branches) < 0).any() else None
        return cls(order, sizes.cumsum() - sizes, of_class)

    def best(self, scores: Floats) -> Floats:
        """Rows × branches."""
        by_branch = scores if self.order is None else scores.take(self.order, 1)
        return np.maximum.reduceat(by_branch, self.starts, axis=1)


@dataclass(frozen=True, eq=False)
class BlendModel(Model):
    blocks: tuple[Block, ...]
    members: tuple[Member, ...]
    classes: Ints
    branches: Ints  # see `branches_of`
    weights: Floats  # members × 2: of its scores, and of its branch scores
    bias: Floats
    #: A blend of the class names alone, which says how likely the leaves without rows are.
    by_name: "BlendModel | None" = None
    evidence: Evidence | None = None
    has_rare_terms: bool = True

    @property
    def categories(self) -> tuple[Categories, ...]:
        return next((each.categories for each in self.blocks if isinstance(each, Preprocessor)), ())

    @property
    def vocabularies(self) -> tuple[Vocabulary, ...]:
        found = list(self.by_name.vocabularies if self.by_name else ())
        for block in self.blocks:
            if isinstance(block, Preprocessor):
                found += block.texts
            elif isinstance(block, Vocabulary):
                found.append(block)
        return tuple(found)

    @property
    def knows_names(self) -> bool:
        return self.by_name is not None

    @cached_property
    def _levels(self) -> list[_Level]:
        return [_Level.of(each) for each in self.branches]

    def _logits(self, hierarchy: Hierarchy, features: Features) -> Floats:
        """The `branch_scores` are added up by branch, which are far fewer than the classes."""
        blocks, levels = [block.encode(features) for block in self.blocks], self._levels
        total, by_branch = self.bias[None].repeat(len(features), axis=0), [0.0] * len(levels)
        for member, (own, shared) in zip(self.members, self.weights.tolist(), strict=True):
            inputs = side_by_side([blocks[block] for block in member.blocks])
            scores = member.scores(hierarchy, inputs, self.classes)
            for at, level in enumerate(levels):
                by_branch[at] += level.best(scores) * (shared / len(levels))
            scores *= own
            total += scores
        for level, best in zip(levels, by_branch, strict=True):
            total += np.take(best, level.of_class, 1)
        return total

    def _outputs(self, hierarchy: Hierarchy, features: Features) -> Floats:
        odds = self._logits(hierarchy, features)
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        leaves = self._onto_leaves(hierarchy, odds)
        if self.by_name:
            untrained = ~np.isin(hierarchy.leaves, self.classes)
            named = self.by_name.outputs(hierarchy, features)[:, untrained]
            leaves *= (1 - named.sum(axis=1, keepdims=True, dtype=float)).clip(0)
            leaves[:, untrained] += named
        return leaves.astype(np.float32)

    def _onto_leaves(self, hierarchy: Hierarchy, probabilities: Floats) -> Floats:
        """A class that is an inner node passes its mass to its leaves, in proportion to theirs."""
        if np.array_equal(self.classes, hierarchy.leaves):
            return probabilities + _TINY
        is_leaf = hierarchy.is_leaf[self.classes]
        leaves = np.zeros((len(hierarchy.leaves), len(probabilities)))
        columns = np.searchsorted(hierarchy.leaves, self.classes[is_leaf])
        leaves[columns] = probabilities[:, is_leaf].T + _TINY
        if not is_leaf.all():
            below = sparse.csr_array(hierarchy.leaf_sets[self.classes[~is_leaf]])
            leaves[below.T @ (below @ leaves[:, :1] == 0)[:, 0] > 0] = _TINY
            extra = leaves * (below.T @ (probabilities[:, ~is_leaf].T / (below @ leaves)))
            leaves = np.where(leaves > _TINY, leaves, 0) + extra
        return leaves.T
