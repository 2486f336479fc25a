"""The Bayes decision for the user's own prices."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Ints, Matrix
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.prices import Prices
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, envelope

# Expected prices that differ only by rounding are ties.
_DECIMALS = 12
_TRACE = 1e-100


@dataclass(frozen=True)
class Priced(Rule):
    """The node of least k·E[price of being wrong] + E[price of being too cautious]."""

    prices: Prices | None = None

    id = "priced"
    title = "Priced"
    summary = (
        "Answers the node with the least expected price, counting that of wrong answers k times. "
        "With true probabilities, nothing beats k = 1."
    )
    stops_because = "every other answer has a higher expected price"
    symbol = "k"
    high = math.inf

    def staircase(self, beliefs: Beliefs) -> Staircase:
        assert self.prices
        tree, prices, mass = beliefs.hierarchy, self.prices, beliefs.mass
        wrong = prices.wrong * (1 - mass)
        if any(line.truth is not None for line in prices.lines):
            group, surcharges, not_wrong = _surcharges(prices, tree)
            leaves = beliefs.leaves.T
            wrong += ((surcharges @ leaves)[group] - not_wrong @ leaves).T
        scale = max(prices.wrong, prices.review, *(line.price for line in prices.lines)) or 1.0
        cautious = (mass * prices.stop_prices(tree) / scale).round(_DECIMALS)
        wrong = (wrong / scale).round(_DECIMALS).clip(0)
        deepest_first = np.argsort(np.argsort(-tree.levels, kind="stable"))
        # At k = 0 all leaves are free. A trace of the other price breaks that tie as any k would.
        return envelope(-cautious - _TRACE * wrong, -wrong, deepest_first)


@lru_cache(maxsize=4)
def _surcharges(prices: Prices, tree: Hierarchy) -> tuple[Ints, Matrix, Matrix]:
    """What the lines add to the price of a wrong answer, with no nodes × nodes matrix.

    Answers that the same lines apply to share a group. Gives each node's group; the surcharges, as
    groups × leaves; and as nodes × leaves, those for a node's own leaves, where it is not wrong.
    """
    lines = [
        (line.answer, line.truth, line.price) for line in prices.lines if line.truth is not None
    ]
    applying = tree.ancestors[:, [answer for answer, _, _ in lines]].tocsr().sorted_indices()
    numbers: dict[tuple[int, ...], int] = {}
    of_node = np.split(applying.indices, applying.indptr[1:-1])
    group = np.array([numbers.setdefault(tuple(each), len(numbers)) for each in of_node])
    rows = []
    for own in numbers:
        row = np.zeros(len(tree.leaves))
        for _, truth, price in (lines[at] for at in own):
            row[tree.is_under(truth)[tree.leaves]] = price - prices.wrong
        rows.append(sparse.csr_array(row[None]))
    surcharges = sparse.vstack(rows, "csr")
    nodes, leaves = tree.leaf_sets.nonzero()
    own_leaves = (surcharges[group[nodes], leaves], (nodes, leaves))
    return group, surcharges, sparse.csr_array(own_leaves, tree.leaf_sets.shape)
