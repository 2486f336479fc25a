"""A changed world: other weights for the held-out rows, or another model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm._utils.errors import InputError, quote
from lbrm.core.policy import Policy
from lbrm.core.rules import RULES
from lbrm.studies.assessment import Assessment
from lbrm.studies.part import Part
from lbrm.studies.study import Study
from lbrm.studies.tuning import retune
from lbrm.workflows.what_if.comparison import NEVER_STOP, PRESENT, RETUNED, Comparison

_HEAVIEST = 1e6


@dataclass(frozen=True, eq=False)
class World:
    """A study whose rows have other weights, or whose model was trained on other rows."""

    study: Study
    present: Policy
    #: For each of the study's rows.
    weights: Floats
    #: What differs from today, as `Basis.world` has it.
    words: str
    #: From a policy of the real study to the same for this one, whose nodes may differ.
    translate: Callable[[Policy], Policy] = lambda policy: policy

    @cached_property
    def validation(self) -> Part:
        return self._reweighted(self.study.validation)

    @cached_property
    def test(self) -> Part:
        return self._reweighted(self.study.test)

    @property
    def never_stop(self) -> Policy:
        present = self.present
        return Policy(RULES[self.study.baseline], 0.0, present.alpha, None, present.prices)

    @property
    def tunable(self) -> Policy:
        """The present policy; with LBRM for its rule, if that has no parameter."""
        if self.present.rule.tunable:
            return self.present
        return replace(self.present, rule=RULES["lbrm"], parameter=0.0)

    def retune(self) -> Policy | None:
        """For the present goal. It carries no promise, as the test for one is inexact here."""
        try:
            tuned = retune(self.translate(self.tunable), self.validation)
        except InputError:
            return None
        rule = tuned.rule if tuned.rule.learns else self.tunable.rule
        basis = replace(self.validation.basis, world=self.words)
        return Policy(rule, tuned.parameter, tuned.alpha, None, self.present.prices, basis)

    def compare(self) -> Comparison:
        policies = {PRESENT: self.present, NEVER_STOP: self.never_stop}
        for part in (self.study.validation, self.study.test):
            if not self.weights[part.rows].any():
                raise InputError(f"that leaves no {part.name} row. Give more branches a weight.")
        if retuned := self.retune():
            policies[RETUNED] = retuned
        assessed = {name: self._assessed(policy) for name, policy in policies.items()}
        return Comparison(self.study, assessed, self.test.weighting.effective_rows)

    def _assessed(self, policy: Policy) -> Assessment:
        found = Assessment.of(self.translate(policy), self.test, self.present.promise)
        return replace(found, policy=policy)

    def _reweighted(self, part: Part) -> Part:
        classes = np.unique(self.study.dataset.labels[self.weights > 0])
        return part.reweighted(self.weights[part.rows], classes)


def mixed_world(study: Study, policy: Policy, factors: Mapping[int, float]) -> World:
    """Each node's rows count so many times. In a DAG, a row under two nodes gets both factors."""
    tree, weights = study.hierarchy, row_weights(study)
    for node, factor in factors.items():
        if not 0 <= factor <= _HEAVIEST:
            raise InputError(
                f"the weight of {quote(tree.names[node])} must lie between 0 and "
                f"{_HEAVIEST:,.0f}; {factor:g} does not."
            )
        weights[tree.is_under(node)[study.dataset.labels]] *= factor
    changed = [f"{quote(tree.names[node])} × {x:.3g}" for node, x in factors.items() if x != 1]
    words = f"a mix with {', '.join(changed)}" if changed else "today’s mix"
    return World(study, policy, weights, words)


def branch_strata(study: Study, branches: Sequence[int]) -> tuple[Bools, Ints]:
    """Rows under the same branches share a stratum. Gives branches × strata, and each row's."""
    tree = study.hierarchy
    is_under = np.array([tree.is_under(node) for node in branches], bool).reshape(-1, len(tree))
    members, of_node = np.unique(is_under, axis=1, return_inverse=True)
    return members, of_node[study.dataset.labels]


def row_weights(study: Study) -> Floats:
    """A copy of those that the rows have today."""
    given = study.dataset.weights
    return np.ones(len(study.dataset)) if given is None else given.astype(float)


def require_retraining(study: Study) -> None:
    if study.dataset.imported:
        raise InputError(
            "this question trains the model again, and imported probabilities cannot be "
            "retrained. Only the mix of classes can be changed for them."
        )
    if not study.has_rows:
        raise InputError(
            "this question trains the model again, and the study was saved without its rows. "
            "Only the mix of classes can be changed for it."
        )
