"""The extremes, which have no parameter."""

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


class LikeliestLeaf(Rule):
    """A flat classifier's own answer. STD differs: the likeliest branch may not hold this leaf."""

    id = "likeliest-leaf"
    title = "Likeliest leaf"
    summary = "Never stops: answers the leaf of greatest probability, as a flat classifier does."
    high = 0.0

    def staircase(self, beliefs: Beliefs) -> Staircase:
        return Staircase.constant(beliefs.hierarchy.leaves[beliefs.leaves.argmax(axis=1)])


class RejectToRoot(Rule):
    id = "rej-rt"
    title = "REJ-RT"
    summary = "Never starts: answers the root, which is never wrong and says nothing."
    stops_because = "this rule always answers the root"
    high = 0.0

    def staircase(self, beliefs: Beliefs) -> Staircase:
        return Staircase.constant(np.full(len(beliefs), ROOT))
