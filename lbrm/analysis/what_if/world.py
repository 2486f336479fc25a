"""A changed world, and how three policies fare in it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lbrm.analysis.assessment import Assessment, Sample, assess, promised_rows
from lbrm.base.arrays import Floats
from lbrm.base.errors import InputError
from lbrm.core.curve import Curve, sweep
from lbrm.core.policy import Policy
from lbrm.core.promise import Promise
from lbrm.core.rules import RULES
from lbrm.studies.part import Part
from lbrm.studies.study import Study

PRESENT, NEVER_STOP, RETUNED = "present", "never_stop", "retuned"
_SETTINGS_WALKED = 300


@dataclass(frozen=True, eq=False)
class Comparison:
    """On test rows."""

    #: `PRESENT`, `NEVER_STOP`, and `RETUNED` unless no setting keeps the present promise.
    policies: dict[str, Assessment]
    effective_rows: float

    @property
    def retuned(self) -> Policy | None:
        return self.policies[RETUNED].policy if RETUNED in self.policies else None

    @property
    def table(self) -> pd.DataFrame:
        figures = {name: each.figures() for name, each in self.policies.items()}
        return pd.DataFrame.from_dict(figures, orient="index")


@dataclass(frozen=True, eq=False)
class World:
    """A study whose rows have other weights, or whose model was trained on other rows."""

    study: Study
    present: Policy
    #: For each of the study's rows.
    weights: Floats
    #: From a policy of the real study to the same for this one, whose nodes may differ.
    translate: Callable[[Policy], Policy] = lambda policy: policy

    def sample(self, part: Part) -> Sample:
        return Sample(self.weights[part.rows], part.groups)

    @property
    def never_stop(self) -> Policy:
        return replace(self.present, rule=RULES[self.study.baseline], parameter=0.0, promise=None)

    def at(self, parameter: float) -> Policy:
        """Another setting of the present rule; of LBRM, if that rule has no parameter."""
        rule = self.present.rule if self.present.rule.tunable else RULES["lbrm"]
        return replace(self.present, rule=rule, parameter=float(parameter), promise=None)

    @cached_property
    def curve(self) -> Curve:
        """Of the rule that `at` sets, on the weighted validation rows."""
        part, policy = self.study.validation, self.translate(self.at(self._some_parameter))
        stairs, weights = part.staircase(policy.rule), self.weights[part.rows]
        return sweep(policy.rule, stairs, part.hierarchy, part.truth, weights, policy.prices)

    @property
    def _some_parameter(self) -> float:
        return self.present.parameter if self.present.rule.tunable else RULES["lbrm"].low

    def retune(self) -> Policy | None:
        """On validation rows: for the present promise if there is one, else for the least loss."""
        if promise := self.present.promise:
            parameter = self._keeping(promise)
            return None if parameter is None else self.at(parameter)
        return self.at(self.curve.tuned(self.present.alpha, self.present.prices))

    def compare(self) -> Comparison:
        test, promise = self.study.test, self.present.promise
        for part in (self.study.validation, test):
            if not self.weights[part.rows].any():
                raise InputError(f"that leaves no {part.name} row. Give more branches a weight.")

        def assessed(policy: Policy) -> Assessment:
            own = self.translate(policy)
            sample = self.sample(test)
            found = assess(test.hierarchy, own, test.answers(own), test.truth, sample, promise)
            return replace(found, policy=policy)

        policies = {PRESENT: self.present, NEVER_STOP: self.never_stop, RETUNED: self.retune()}
        return Comparison(
            {name: assessed(policy) for name, policy in policies.items() if policy},
            self.sample(test).effective_rows,
        )

    def _keeping(self, promise: Promise) -> float | None:
        """The promise's own walk, over effective numbers of rows: no longer an exact test."""
        part, curve, prices = self.study.validation, self.curve, self.present.prices
        landmarks = np.append(curve.landmarks(_SETTINGS_WALKED), self._some_parameter)
        settings = curve.parameters[np.unique(curve.locate(landmarks))]
        settings = settings[:: 1 if curve.rule.deeper_as_it_grows else -1]
        stairs, sample = part.staircase(curve.rule), self.sample(part)
        stair_truth = np.repeat(part.truth, np.diff(stairs.offsets))
        counted, wrong = promise.judge(part.hierarchy, stairs.answers, stair_truth)
        numbered = replace(stairs, answers=np.arange(len(stairs.answers)))
        branches = promised_rows(promise, part.hierarchy, part.truth, sample).values()
        if not branches:
            return None
        trials, errors = np.zeros((2, len(branches), len(settings)), int)
        for setting, stair in enumerate(map(numbered.at, settings)):
            for branch, members in enumerate(branches):
                rows = members & counted[stair]
                misses, size = sample.take(rows).counts(wrong[stair[rows]])
                trials[branch, setting] = whole = math.floor(size + 1e-6)
                errors[branch, setting] = min(math.ceil(misses - 1e-6), whole)
        if not len(kept := settings[promise.walk(trials, errors)][::-1]):
            return None
        return float(kept[curve.at(kept).cost(prices).round(12).argmin() if prices else 0])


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
