"""The columns in which rows are answered."""

from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats, Ints, greatest, groups
from lbrm.core.beliefs import Beliefs
from lbrm.core.explanation import reasons
from lbrm.core.policy import Policy
from lbrm.core.prices import needs_review

CANDIDATES = 3


def answer_table(policy: Policy, beliefs: Beliefs, levels: bool = False) -> pd.DataFrame:
    tree, nodes = beliefs.hierarchy, policy.answers(beliefs)
    columns = {
        "answer": tree.answer_paths[nodes],
        "depth": tree.levels[tree.answer_nodes[nodes]],
        "probability": beliefs.probability(nodes),
        "reason": reasons(policy.rule, beliefs, nodes),
        "needs_review": needs_review(tree, policy.prices)[nodes],
        "answer_id": tree.answer_ids[nodes],
    }
    return pd.DataFrame(
        columns | _candidates(beliefs, nodes) | (_levels(beliefs) if levels else {})
    )


def likeliest_leaves(beliefs: Beliefs, answers: Ints) -> tuple[Ints, Floats]:
    """Rows × `CANDIDATES`: the likeliest leaves below each answer, and their probabilities.

    Only those count that the model names, and a leaf has none below it. Where there is none, they
    are -1 and NaN.
    """
    nodes = np.full((len(answers), CANDIDATES), -1)
    chances = np.full(nodes.shape, np.nan)
    for node, rows in groups(answers):
        if not beliefs.hierarchy.is_leaf[node]:
            leaves, own = likeliest_below(beliefs, node, rows)
            nodes[rows, : leaves.shape[1]], chances[rows, : leaves.shape[1]] = leaves, own
    return np.where(chances >= 0, nodes, -1), np.where(chances >= 0, chances, np.nan)


def likeliest_below(beliefs: Beliefs, node: int, rows: Ints) -> tuple[Ints, Floats]:
    """For some rows that stop at one inner node. A leaf that is not named has the chance -1."""
    tree, sets = beliefs.hierarchy, beliefs.hierarchy.leaf_sets
    below = tree.leaves[np.sort(sets.indices[sets.indptr[node] : sets.indptr[node + 1]])]
    mass = beliefs.if_named(beliefs.mass[rows[:, None], below], rows, below)
    likeliest = greatest(mass, CANDIDATES)
    return below[likeliest], mass[np.arange(len(rows))[:, None], likeliest]


def _candidates(beliefs: Beliefs, answers: Ints) -> dict[str, Any]:
    nodes, chances = likeliest_leaves(beliefs, answers)
    names = np.where(nodes < 0, "", beliefs.hierarchy.answer_paths[nodes])
    columns = {}
    for rank in range(CANDIDATES):
        columns[f"candidate_{rank + 1}"] = names[:, rank]
        columns[f"candidate_{rank + 1}_probability"] = chances[:, rank]
    return columns


def _levels(beliefs: Beliefs) -> dict[str, Any]:
    """The likeliest named class at each level; none, where a leaf above that level is likelier."""
    tree, columns = beliefs.hierarchy, {}
    names = np.array(tree.names, dtype=object)
    for level in range(1, tree.depth + 1):
        nodes = np.flatnonzero((tree.levels == level) | (tree.is_leaf & (tree.levels < level)))
        is_named = beliefs.named[:, nodes]
        best = nodes[np.where(is_named, beliefs.mass[:, nodes], -1).argmax(axis=1)]
        found = (tree.levels[tree.answer_nodes[best]] == level) & is_named.any(axis=1)
        columns[f"level_{level}"] = np.where(found, names[best], "")
        columns[f"level_{level}_probability"] = np.where(found, beliefs.probability(best), np.nan)
    return columns
