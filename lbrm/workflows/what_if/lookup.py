"""Totals by stratum, from which a browser gets the figures for any weights of the strata."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Ints
from lbrm.core.policy import Policy
from lbrm.studies.part import Part
from lbrm.workflows.what_if.world import World

_SETTINGS = 100


class StratumTotals:
    """``strata`` numbers each of the world's rows, from 0 to below ``size``."""

    def __init__(self, world: World, strata: Ints, size: int) -> None:
        self.world, self._members = world, {}
        for part in (world.validation, world.test):
            cells = strata[part.rows], np.arange(len(part))
            self._members[part] = sparse.csr_array((part.weights, cells), (size, len(part)))
        #: Each stratum's sum of squared weights, on test rows.
        self.squares = self._members[world.test].power(2).sum(axis=1).tolist()
        #: The settings among which to retune, boldest first. A promise needs more than totals, as
        #: does a rule that learns.
        self.settings = []
        policy = world.tunable
        if not (policy.promise or policy.rule.learns):
            curve = world.validation.curve(world.translate(policy).rule)
            parameters = curve.landmarks(_SETTINGS).tolist()
            if policy.rule.deeper_as_it_grows:
                parameters.reverse()
            self.settings = [self.of(replace(policy, parameter=each)) for each in parameters]

    def of(self, policy: Policy) -> dict[str, Any]:
        """``what-if.js`` describes it, as a Setting."""
        world, own = self.world, self.world.translate(policy)
        return {
            "title": str(policy),
            "validation": self._sums(world.validation, own)[:, -1].tolist(),
            "test": self._sums(world.test, own).tolist(),
        }

    def _sums(self, part: Part, policy: Policy) -> Any:
        """Strata × (each `Outcome`, then the loss)."""
        judged = part.judged(policy)
        return self._members[part] @ np.column_stack([judged.rows.outcome_counts, judged.losses])
