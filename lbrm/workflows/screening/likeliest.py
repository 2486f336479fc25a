"""Each row's likeliest leaves, and the probability of its label.

A large tree with a classifier at each node is searched from the top. Asking every classifier about
every row would take far longer than training them did.
"""

from typing import NamedTuple

import numpy as np

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints, groups
from lbrm.core.beliefs import Beliefs, NodeBeliefs
from lbrm.core.hierarchy import ROOT, Hierarchy

_KEPT = 10
_SEARCHED_FROM = 500  # leaves
#: The search does not look into a branch that is less likely, unless it is the row's best.
_NEGLIGIBLE = 1e-4


class Likeliest(NamedTuple):
    """Rows × a few nodes, the likeliest first. A place with probability 0 means nothing."""

    nodes: Ints
    probabilities: Floats

    def best(self) -> "Likeliest":
        kept = min(_KEPT, self.nodes.shape[1])
        places = np.sort(np.argpartition(-self.probabilities, kept - 1)[:, :kept])
        order = np.argsort(-np.take_along_axis(self.probabilities, places, 1), kind="stable")
        places = np.take_along_axis(places, order, 1)
        nodes, probabilities = (np.take_along_axis(each, places, 1) for each in self)
        return Likeliest(nodes.astype(np.int32), probabilities.astype(np.float32))


def is_searched(tree: Hierarchy, per_edge: bool) -> bool:
    return per_edge and tree.is_tree and len(tree.leaves) >= _SEARCHED_FROM


def rows_searched_at_once(tree: Hierarchy, columns: int) -> int:
    widest = int(np.diff(tree.first_edge).max())
    return max(1, limits.CHUNK_CELLS // max(widest, columns, 4 * _KEPT**2))


def likeliest_leaves(beliefs: Beliefs) -> Likeliest:
    tree = beliefs.hierarchy
    if not is_searched(tree, isinstance(beliefs, NodeBeliefs)):
        return _among(tree.leaves, np.ascontiguousarray(beliefs.leaves))
    beam = Likeliest(np.full((len(beliefs), 1), ROOT), np.ones((len(beliefs), 1)))
    for _ in range(tree.depth):
        beam = _one_step_down(beliefs, beam)
    return beam


def _among(nodes: Ints, probabilities: Floats) -> Likeliest:
    return Likeliest(np.broadcast_to(nodes, probabilities.shape), probabilities).best()


def _one_step_down(beliefs: Beliefs, beam: Likeliest) -> Likeliest:
    """Each inner node gives way to its children, and a leaf stays."""
    tree, shape = beliefs.hierarchy, (*beam.nodes.shape, _KEPT)
    nodes, probabilities = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    is_inner = ~tree.is_leaf[beam.nodes]
    nodes[..., 0], probabilities[..., 0] = beam.nodes, np.where(is_inner, 0, beam.probabilities)
    is_worth_a_look = beam.probabilities >= np.minimum(_NEGLIGIBLE, beam.probabilities[:, :1])
    rows, places = np.nonzero(is_inner & is_worth_a_look)
    for node, at in groups(beam.nodes[rows, places]):
        here = rows[at], places[at]
        reach = beliefs.children(node, rows[at]) * beam.probabilities[here][:, None]
        below = _among(tree.children[node], reach)
        cells = (*here, slice(below.nodes.shape[1]))
        nodes[cells], probabilities[cells] = below
    return Likeliest(
        nodes.reshape(len(beliefs), -1), probabilities.reshape(len(beliefs), -1)
    ).best()


def label_probability(beliefs: Beliefs, labels: Ints) -> Floats:
    tree = beliefs.hierarchy
    if not is_searched(tree, isinstance(beliefs, NodeBeliefs)):
        return beliefs.mass[np.arange(len(labels)), labels]
    probability = np.ones(len(labels))
    for level in range(1, tree.depth + 1):
        rows = np.flatnonzero(tree.levels[labels] >= level)
        steps = tree.cut(labels[rows], level)
        for parent, at in groups(tree.main_parents[steps]):
            child = np.searchsorted(tree.children[parent], steps[at])
            probability[rows[at]] *= beliefs.children(parent, rows[at])[np.arange(len(at)), child]
    return probability
