"""Several classifiers' scores, added with fitted weights and turned into leaf probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from lbrm.base.arrays import Floats, Ints, Matrix
from lbrm.core.hierarchy import Hierarchy
from lbrm.data.features import Features
from lbrm.models.classifiers import Forest, FourierLinear, Linear, Network
from lbrm.models.encoder import Categories, Encoder, Vocabulary, side_by_side
from lbrm.models.evidence import Evidence
from lbrm.models.model import Model
from lbrm.models.per_node import Routers


@dataclass(frozen=True, eq=False)
class Member:
    blocks: tuple[int, ...]  # which of the blend's blocks of inputs it reads
    classifier: Linear | Forest | Network | FourierLinear | Routers
    classes: Ints  # the nodes that it was trained on

    def scores(self, hierarchy: Hierarchy, blocks: list[Matrix], classes: Ints) -> Floats:
        """Rows × ``classes``, at most 0. A class that it never saw gets the row's lowest."""
        inputs = side_by_side([blocks[block] for block in self.blocks])
        if isinstance(self.classifier, Routers):
            own = np.log(self.classifier.beliefs(hierarchy, inputs).mass[:, self.classes] + 1e-5)
        else:
            own = self.classifier.scores(inputs)
        scores = np.repeat(own.min(axis=1, keepdims=True), len(classes), axis=1)
        scores[:, np.searchsorted(classes, self.classes)] = own
        return scores - own.max(axis=1, keepdims=True)


def branch_scores(scores: Floats, branches: Ints) -> Floats:
    """For each class, the best score in its branch, averaged over the levels of ``branches``.

    This lets a class borrow from its relatives, which sharpens the broad answers.
    """
    total = np.zeros_like(scores)
    for branch in branches:
        order = np.argsort(branch, kind="stable")
        _, first, of_class = np.unique(branch[order], return_index=True, return_inverse=True)
        total[:, order] += np.maximum.reduceat(scores[:, order], first, axis=1)[:, of_class]
    return total / max(len(branches), 1)


@dataclass(frozen=True, eq=False)
class BlendModel(Model):
    blocks: tuple[Encoder | Vocabulary, ...]
    members: tuple[Member, ...]
    classes: Ints
    branches: Ints  # levels × classes: each class's ancestor at that level
    weights: Floats  # members × 2: of its scores, and of its branch scores
    bias: Floats
    evidence: Evidence | None = None

    @property
    def categories(self) -> tuple[Categories, ...]:
        return next(each.categories for each in self.blocks if isinstance(each, Encoder))

    @property
    def words(self) -> tuple[Vocabulary, ...]:
        return tuple(b for b in self.blocks if isinstance(b, Vocabulary) and b.analyser == "words")

    def _outputs(self, hierarchy: Hierarchy, features: Features) -> Floats:
        blocks = [block.encode(features) for block in self.blocks]
        total = np.tile(self.bias, (len(features), 1))
        for member, (own, shared) in zip(self.members, self.weights, strict=True):
            scores = member.scores(hierarchy, blocks, self.classes)
            total += own * scores + shared * branch_scores(scores, self.branches)
        return self._onto_leaves(hierarchy, special.softmax(total, axis=1)).astype(np.float32)

    def _onto_leaves(self, hierarchy: Hierarchy, probabilities: Floats) -> Floats:
        """A class that is an inner node passes its mass to its leaves, in proportion to theirs."""
        is_leaf = hierarchy.is_leaf[self.classes]
        leaves = np.zeros((len(hierarchy.leaves), len(probabilities)))
        columns = np.searchsorted(hierarchy.leaves, self.classes[is_leaf])
        leaves[columns] = probabilities[:, is_leaf].T + np.finfo(np.float32).tiny
        if not is_leaf.all():
            below = sparse.csr_array(hierarchy.leaf_sets[self.classes[~is_leaf]])
            leaves[below.T @ (below @ leaves[:, :1] == 0)[:, 0] > 0] = np.finfo(np.float32).tiny
            extra = leaves * (below.T @ (probabilities[:, ~is_leaf].T / (below @ leaves)))
            leaves = np.where(leaves > np.finfo(np.float32).tiny, leaves, 0) + extra
        return leaves.T
