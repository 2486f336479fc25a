"""Local Bayes risk minimisation, in the three ways that the paper can be read."""

import math

import numpy as np

from lbrm._utils.arrays import Floats
from lbrm.core.beliefs import Beliefs
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, descend


class Lbrm(Rule):
    """Stop when λ·R^M > R^G, with each loss weighted by the chance of incurring it."""

    id = "lbrm"
    title = "LBRM"
    summary = "Steps down until λ × the risk of going on outweighs the risk of stopping."
    stops_because = "the risk of going on, weighted by λ, outweighs the risk of stopping"
    symbol = "λ"
    high = math.inf

    def risks(self, beliefs: Beliefs) -> tuple[Floats, Floats]:
        """R^M = H·(1 − p) and R^G = G·p."""
        walk = beliefs.descent
        return walk.entropy * (1 - walk.probability), walk.gain * walk.probability

    def staircase(self, beliefs: Beliefs) -> Staircase:
        precipitance_risk, conservative_risk = self.risks(beliefs)
        with np.errstate(all="ignore"):
            critical = conservative_risk / precipitance_risk
        # With no risk either way, the step is taken at every λ.
        critical[np.isnan(critical)] = -np.inf if self.deeper_as_it_grows else np.inf
        return descend(beliefs.descent.nodes, critical, deeper_as_it_grows=self.deeper_as_it_grows)


class LbrmPrinted(Lbrm):
    """Stop when R^G − λ·R^M > 0: equations (7) to (10), to the letter."""

    id = "lbrm-printed"
    title = "LBRM as printed"
    summary = (
        "The paper’s equations to the letter. They are sound, but a larger λ goes deeper, "
        "against the paper’s own prose."
    )
    stops_because = "the conservative risk exceeds λ times the precipitance risk"
    deeper_as_it_grows = True

    def risks(self, beliefs: Beliefs) -> tuple[Floats, Floats]:
        """R^M = H·p and R^G = G·(1 − p)."""
        walk = beliefs.descent
        return walk.entropy * walk.probability, walk.gain * (1 - walk.probability)


class LbrmReversed(LbrmPrinted):
    """Stop when R^G − λ·R^M < 0, as section IV-C has it."""

    id = "lbrm-reversed"
    title = "LBRM reversed"
    summary = (
        "The printed risks with the test turned round, as the paper’s section IV-C has it. "
        "The most confident rows stop first."
    )
    stops_because = "λ times the precipitance risk exceeds the conservative risk"
    deeper_as_it_grows = False
