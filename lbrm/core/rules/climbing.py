"""Start at the likeliest leaf and climb until sure enough.

Goren, Galil and El-Yaniv, "Hierarchical selective classification", NeurIPS 2024.
"""

import numpy as np

from lbrm._utils.arrays import groups
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, descend


class Climbing(Rule):
    id = "climbing"
    title = "Climbing"
    summary = (
        "Starts at the likeliest leaf and climbs until the answer’s probability is at least t."
    )
    stops_because = "nothing nearer the likeliest leaf reaches the probability t"

    def staircase(self, beliefs: Beliefs) -> Staircase:
        tree = beliefs.hierarchy
        path = np.full((len(beliefs), tree.depth + 1), ROOT)
        path[:, -1] = tree.leaves[beliefs.leaves.argmax(axis=1)]
        for step in range(tree.depth, 0, -1):
            path[:, step - 1] = np.maximum(tree.main_parents[path[:, step]], ROOT)
            for node, rows in () if tree.is_tree else groups(path[:, step]):
                if len(above := np.array(tree.parents[node])) > 1:
                    path[rows, step - 1] = above[beliefs.mass[np.ix_(rows, above)].argmax(axis=1)]
        return descend(path, np.take_along_axis(beliefs.mass, path[:, 1:], axis=1))
