"""The Bayes decision for WTIE itself."""

import numpy as np

from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, envelope

# Costs that differ only by rounding are ties.
_DECIMALS = 12


class ExpectedCost(Rule):
    id = "expected-cost"
    title = "Expected cost"
    summary = (
        "Answers the node with the least expected error, weighing wrong steps by a and vague "
        "ones by 2 − a. With true probabilities, nothing beats a = α."
    )
    stops_because = "every other answer has a higher expected error"
    symbol = "a"
    high = 2.0

    def staircase(self, beliefs: Beliefs) -> Staircase:
        tree = beliefs.hierarchy
        mass = beliefs.mass.T  # nodes × rows, as are the expectations below
        sizes = tree.ancestor_counts[:, None]
        truth_size = tree.leaf_sets @ (mass[tree.leaves] * sizes[tree.leaves])
        cautious = truth_size - sizes * mass  # E[T_G]
        # E|A(v) ∩ A(y)| is the sum of P(u) over A(v).
        distance = sizes + truth_size[ROOT] - 2 * (tree.ancestors @ mass)
        wrong = (distance - cautious).round(_DECIMALS)  # E[T_M]
        cautious = cautious.round(_DECIMALS)
        return envelope(-2 * cautious.T, (cautious - wrong).T, np.arange(len(tree)), self.high)
