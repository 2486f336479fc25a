"""DARTS, the dual accuracy–reward trade-off search, as the LBRM paper compares with it.

Deng, Krause, Berg and Fei-Fei, "Hedging your bets", CVPR 2012.
"""

import math

import numpy as np

from lbrm.core.beliefs import Beliefs
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, envelope


class Darts(Rule):
    id = "darts"
    title = "DARTS"
    summary = "Answers the node with the greatest (information + λ) × probability."
    stops_because = "no narrower answer is likely enough to earn more"
    symbol = "λ"
    high = math.inf

    def staircase(self, beliefs: Beliefs) -> Staircase:
        tree = beliefs.hierarchy
        information = np.log(len(tree.leaves) / tree.leaf_counts)
        # Ties go to the deeper node, or chains of single children would hold rows back.
        ranks = np.argsort(np.argsort(-tree.levels, kind="stable"))
        return envelope(beliefs.mass * information, beliefs.mass, ranks)
