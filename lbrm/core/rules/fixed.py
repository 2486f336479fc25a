"""The two extremes, which have no parameter."""

import numpy as np

from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase


class Standard(Rule):
    id = "std"
    title = "STD"
    summary = "Never stops: takes the likeliest child all the way to a leaf."
    high = 0.0

    def staircase(self, beliefs: Beliefs) -> Staircase:
        return Staircase.constant(beliefs.descent.nodes[:, -1])


class RejectToRoot(Rule):
    id = "rej-rt"
    title = "REJ-RT"
    summary = "Never starts: answers the root, which is never wrong and says nothing."
    stops_because = "this rule always answers the root"
    high = 0.0

    def staircase(self, beliefs: Beliefs) -> Staircase:
        return Staircase.constant(np.full(len(beliefs), ROOT))
