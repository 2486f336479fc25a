"""A classifier at each node that has a choice to make."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints, Matrix, groups
from lbrm._utils.parallel import Workers
from lbrm._utils.stored import StoredAs
from lbrm.core.beliefs import Beliefs, NodeBeliefs
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.features import Features
from lbrm.models.classifiers import Classifier, Constant, ExternalClassifier, Forest, Linear
from lbrm.models.evidence import Evidence
from lbrm.models.learners import Learner
from lbrm.models.model import Model
from lbrm.models.preprocessing import Categories, Preprocessor, Vocabulary


@dataclass(frozen=True, eq=False)
class Router:
    """A node's classifier, and how its classes map to the node's children."""

    classifier: Annotated[Classifier, StoredAs(Constant | Linear | Forest)]
    shares: Matrix  # sparse, the classifier's classes × children
    #: For sparse inputs, the columns that the node's training rows used.
    columns: Ints | None = None

    def probabilities(self, inputs: Matrix) -> Floats:
        if self.columns is not None:
            inputs = inputs[:, self.columns]
        return (self._to_children @ self.classifier.probabilities(inputs).T).T

    @cached_property
    def _to_children(self) -> Matrix:
        return self.shares.T


def fit_router(
    learner: Learner,
    inputs: Matrix,
    targets: Matrix,
    shares: Matrix,
    seed: int,
    row_groups: Ints | None = None,
) -> Router:
    """Fit on the classes that have rows; the others get probability 0."""
    seen = np.flatnonzero(targets.sum(axis=0))
    if len(seen) == 0:
        return Router(Constant(np.full(shares.shape[0], 1 / shares.shape[0])), shares)
    targets, shares, columns = targets[:, seen], shares[seen], None
    if sparse.issparse(inputs):
        columns = np.unique(inputs.indices)
        inputs = inputs[:, columns]
    if len(seen) == 1 or inputs.shape[1] == 0:
        return Router(Constant(targets.mean(axis=0)), shares)
    return Router(learner(inputs, targets, seed, row_groups), shares, columns)


@dataclass(frozen=True, eq=False)
class Routers:
    by_node: tuple[Router | None, ...]  # None where a node has no choice

    def weights(self, inputs: Matrix, node: int, rows: Ints) -> Floats:
        router = self.by_node[node]
        if router is None:
            return np.ones((len(rows), 1), dtype=np.float32)
        inputs = inputs if len(rows) == inputs.shape[0] else inputs[rows]
        # Rounding to 32 bits hides the last-digit noise that the batch's size leaves in BLAS.
        return router.probabilities(inputs).astype(np.float32)

    def beliefs(self, hierarchy: Hierarchy, inputs: Matrix) -> Beliefs:
        return NodeBeliefs(hierarchy, inputs.shape[0], partial(self.weights, inputs))


@dataclass(frozen=True, eq=False)
class NodeModel(Model):
    preprocessor: Preprocessor
    routers: Routers
    evidence: Evidence | None = None
    has_rare_terms: bool = True
    per_edge = True

    @property
    def categories(self) -> tuple[Categories, ...]:
        return self.preprocessor.categories

    @property
    def vocabularies(self) -> tuple[Vocabulary, ...]:
        return self.preprocessor.texts

    @property
    def is_storable(self) -> bool:
        routers = filter(None, self.routers.by_node)
        return not any(isinstance(router.classifier, ExternalClassifier) for router in routers)

    def _outputs(self, hierarchy: Hierarchy, features: Features) -> Floats:
        inputs, rows = self.preprocessor.encode(features), np.arange(len(features))
        inner = np.flatnonzero(~hierarchy.is_leaf).tolist()
        return np.hstack([self.routers.weights(inputs, node, rows) for node in inner])

    def beliefs(self, hierarchy: Hierarchy, features: Features) -> Beliefs:
        """A node's classifier is asked only when a rule needs it."""
        if self.evidence and self.evidence.index:
            return super().beliefs(hierarchy, features)
        inputs, unlike = self.preprocessor.encode(features), list(self.unlike(features))
        blank = [*self.without_evidence(features), *unlike]

        def weights(node: int, rows: Ints) -> Floats:
            found = self.routers.weights(inputs, node, rows)
            if self.evidence and len(blank):
                edges = slice(*hierarchy.first_edge[node : node + 2])
                found[np.isin(rows, blank)] = self.evidence.prior[edges]
            return found

        return NodeBeliefs(hierarchy, len(features), weights, unlike)


def fit_routers(
    hierarchy: Hierarchy,
    inputs: Matrix,
    labels: Ints,
    learner: Learner,
    seed: int,
    workers: Workers,
    by_class_up_to: float = 0,
    weights: Floats | None = None,
    row_groups: Ints | None = None,
) -> Routers:
    """Train every node's classifier, the largest first.

    It learns to tell the node's children apart or, while its rows × labels stay within
    ``by_class_up_to``, the labels under them. A child then gets the probability of its labels,
    each shared among the children above it.
    """
    rows_with = dict(groups(labels))
    classes = np.array(list(rows_with))
    above = hierarchy.ancestors[classes].T.tocsr()  # nodes × classes
    load = above @ [len(rows) for rows in rows_with.values()]
    choosers = [node for node, below in enumerate(hierarchy.children) if len(below) > 1]
    choosers.sort(key=lambda node: -load[node] * len(hierarchy.children[node]))

    def tasks() -> Iterator[Callable[[], Router]]:
        for node in choosers:
            under = above[hierarchy.children[node]].T.tocsr()  # classes × children
            present = np.flatnonzero(np.diff(under.indptr))
            under = under[present]
            under.data /= np.repeat(np.diff(under.indptr), np.diff(under.indptr))
            rows = np.sort(np.concatenate([labels[:0], *(rows_with[c] for c in classes[present])]))
            class_of_row = np.searchsorted(classes[present], labels[rows])
            if 0 < len(rows) * len(present) <= by_class_up_to:
                targets, shares = sparse.eye_array(len(present), format="csr"), under
            else:
                targets, shares = under, sparse.eye_array(under.shape[1], format="csr")
            own = inputs if len(rows) == len(labels) else inputs[rows]
            targets = targets[class_of_row]
            if weights is not None:
                targets = sparse.diags_array(weights[rows], format="csr") @ targets
            own_groups = None if row_groups is None else row_groups[rows]
            yield partial(fit_router, learner, own, targets, shares, seed, own_groups)

    routers = workers.run(tasks(), len(choosers), "Training a classifier at each node")
    fitted = dict(zip(choosers, routers, strict=True))
    return Routers(tuple(fitted.get(node) for node in range(len(hierarchy))))
