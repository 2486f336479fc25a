"""What if the mix of classes changes? The held-out rows are weighted by branch."""

from collections.abc import Mapping, Sequence

import numpy as np

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import InputError, quote
from lbrm.core.policy import Policy
from lbrm.studies.study import Study
from lbrm.workflows.what_if.world import World, row_weights

_HEAVIEST = 1e6


def mixed_world(study: Study, policy: Policy, factors: Mapping[int, float]) -> World:
    """Each node's rows count so many times. In a DAG, a row under two nodes gets both factors."""
    tree, weights = study.hierarchy, row_weights(study)
    for node, factor in factors.items():
        if not 0 <= factor <= _HEAVIEST:
            raise InputError(
                f"the weight of {quote(tree.names[node])} must lie between 0 and "
                f"{_HEAVIEST:,.0f}; {factor:g} does not."
            )
        weights[tree.is_under(node)[study.dataset.labels]] *= factor
    return World(study, policy, weights)


def branch_strata(study: Study, branches: Sequence[int]) -> tuple[Bools, Ints]:
    """Rows under the same branches share a stratum. Gives branches × strata, and each row's."""
    tree = study.hierarchy
    is_under = np.array([tree.is_under(node) for node in branches], bool).reshape(-1, len(tree))
    members, of_node = np.unique(is_under, axis=1, return_inverse=True)
    return members, of_node[study.dataset.labels]
