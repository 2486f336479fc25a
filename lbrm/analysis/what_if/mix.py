"""What if the mix of classes changes? The held-out rows are weighted by branch."""

from collections.abc import Mapping

from lbrm.analysis.what_if.world import World, row_weights
from lbrm.base.errors import InputError, quote
from lbrm.core.policy import Policy
from lbrm.studies.study import Study

_HEAVIEST = 1e6


def mixed_world(study: Study, policy: Policy, factors: Mapping[int, float]) -> World:
    """Each node's rows count so many times. In a DAG, a row belongs to its longest path."""
    tree, weights = study.hierarchy, row_weights(study)
    for node, factor in factors.items():
        if not 0 <= factor <= _HEAVIEST:
            raise InputError(
                f"the weight of {quote(tree.names[node])} must lie between 0 and "
                f"{_HEAVIEST:,.0f}; {factor:g} does not."
            )
        weights[tree.cut(study.dataset.labels, int(tree.levels[node])) == node] *= factor
    return World(study, policy, weights)
