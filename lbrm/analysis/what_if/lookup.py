"""Totals by stratum, from which a browser gets the figures for any weights of the strata."""

from typing import Any

import numpy as np
from scipy import sparse

from lbrm.analysis.what_if.world import World
from lbrm.base.arrays import Ints
from lbrm.core.metrics import judge
from lbrm.core.policy import Policy
from lbrm.studies.part import Part

_SETTINGS = 100


class StratumTotals:
    """``strata`` numbers each of the world's rows, from 0 to below ``size``."""

    def __init__(self, world: World, strata: Ints, size: int) -> None:
        self.world, self._members = world, {}
        for part in (world.study.validation, world.study.test):
            cells = strata[part.rows], np.arange(len(part))
            self._members[part] = sparse.csr_array(
                (world.weights[part.rows], cells), (size, len(part))
            )
        #: Each stratum's sum of squared weights, on test rows.
        self.squares = self._members[world.study.test].power(2).sum(axis=1).tolist()
        #: The settings among which to retune, boldest first. A promise needs more than totals.
        self.settings = []
        if not world.present.promise:
            order = -1 if world.curve.rule.deeper_as_it_grows else 1
            parameters = world.curve.landmarks(_SETTINGS)[::order]
            self.settings = [self.of(world.at(parameter)) for parameter in parameters]

    def of(self, policy: Policy) -> dict[str, Any]:
        """``what-if.js`` describes it, as a Setting."""
        study, own = self.world.study, self.world.translate(policy)
        return {
            "title": str(policy),
            "validation": self._sums(study.validation, own)[:, -1].tolist(),
            "test": self._sums(study.test, own).tolist(),
        }

    def _sums(self, part: Part, policy: Policy) -> Any:
        """Strata × (each `Outcome`, then the loss)."""
        rows = judge(part.hierarchy, part.answers(policy), part.truth, policy.prices)
        losses = rows.loss(policy.alpha, policy.prices)
        return self._members[part] @ np.column_stack([rows.outcome_counts, losses])
