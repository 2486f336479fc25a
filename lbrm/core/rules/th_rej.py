"""Threshold rejection: a leaf, or nothing."""

import numpy as np

from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, descend


class ThresholdRejection(Rule):
    id = "th-rej"
    title = "TH-REJ"
    summary = "Answers the likeliest leaf if its probability is at least t, and otherwise the root."
    stops_because = "no leaf reaches the probability t"

    def staircase(self, beliefs: Beliefs) -> Staircase:
        leaf = beliefs.hierarchy.leaves[beliefs.leaves.argmax(axis=1)]
        path = np.column_stack([np.full_like(leaf, ROOT), leaf])
        return descend(path, beliefs.probability(leaf)[:, None])
