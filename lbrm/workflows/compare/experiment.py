"""The paper's experiment: every rule, tuned and then tested, over repeated splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm._utils.errors import InputError
from lbrm._utils.notes import Note
from lbrm._utils.parallel import Workers
from lbrm.core.curve import sweep
from lbrm.core.goal import BEST_RULE
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.intervals import Weighting, margin_of
from lbrm.core.judged import Judged
from lbrm.core.metrics import Totals, check_alpha
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.core.rules import RULES, Rule
from lbrm.core.rules.local_risk import Lbrm
from lbrm.core.setbacks import WORSE_SIGNS
from lbrm.core.staircase import Staircase
from lbrm.dataset.dataset import Dataset
from lbrm.studies.genetic import genetic_search
from lbrm.studies.study import Study
from lbrm.studies.training import build_study

MOST_RUNS = 100
#: The best rule is chosen on validation rows. The others are set against it on test rows.
BEST, UNCLEAR, WORSE, BETTER = "best", "no clear difference", "worse", "better on test rows"
_TRACE_POINTS = 120


@dataclass(frozen=True, eq=False)
class Trial:
    """One rule in one run. The parameters and the totals have an entry for each α."""

    rule: Rule
    parameters: Floats
    validation: Totals
    test: Totals
    #: The test curve, at evenly spaced quantiles of its breakpoints.
    trace: Totals
    staircase: Staircase


@dataclass(frozen=True, eq=False)
class Run:
    rows: Ints  # the test rows
    truth: Ints
    weighting: Weighting
    twins: Bools
    trials: dict[str, Trial]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Experiment:
    hierarchy: Hierarchy
    alphas: tuple[float, ...]
    runs: tuple[Run, ...]
    #: If there are any, rules are tuned and compared by cost, and not by WTIE.
    prices: Prices | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """With the warnings."""
        first, *others = self.runs
        if others and np.array_equal(first.rows, others[0].rows):
            same = "The test rows are fixed, so the runs differ only in how the others are used."
            return (*first.notes, Note(same, kind="fixed-test-rows"))
        return first.notes

    @property
    def rules(self) -> list[str]:
        return list(self.runs[0].trials)

    def rule(self, rule_id: str) -> Rule:
        return self.runs[0].trials[rule_id].rule

    def _validation_loss(self, trial: Trial, at: int) -> float:
        return float(trial.validation.loss(self.alphas[at], self.prices)[at])

    def best(self, alpha: float) -> str:
        """The rule with the least error on the validation rows."""
        at = self.alphas.index(alpha)

        def error(rule: str) -> tuple[float, bool]:
            """A rule that only ties with never stopping has not won."""
            mean = np.mean([self._validation_loss(run.trials[rule], at) for run in self.runs])
            return round(float(mean), 12), self.rule(rule).tunable

        return min(self.rules, key=error)

    def table(self, alpha: float) -> pd.DataFrame:
        """Table II: means over the runs, with 95% margins, and each rule's gap to the best."""
        at = self.alphas.index(alpha)
        best = self.best(alpha)
        winners = self._judged(best, at)
        table = {}
        for rule in self.rules:
            trials, by_run = [run.trials[rule] for run in self.runs], self._judged(rule, at)
            judged, losses = [each.rows for each in by_run], [each.losses for each in by_run]
            gaps = [own - winner.losses for own, winner in zip(losses, winners, strict=True)]
            limits = by_run[0].gap_limits(winners[0]) if self.prices and rule != best else None
            gap, margin = self._estimate(gaps, limits)
            parameter = np.mean([trial.parameters[at] for trial in trials])
            row: dict[str, Any] = {
                "parameter": parameter if self.rule(rule).tunable else None,
                "validation_wtie": np.mean([trial.validation.wtie(alpha)[at] for trial in trials]),
            }
            row["wtie"], row["wtie_margin"] = self._estimate([rows.wtie(alpha) for rows in judged])
            row["ha"], row["ha_margin"] = self._estimate([rows.ha for rows in judged])
            row["hf"], row["hf_margin"] = self._estimate([rows.hf for rows in judged])
            if self.prices:
                row["validation_cost"] = np.mean([self._validation_loss(t, at) for t in trials])
                row["cost"], row["cost_margin"] = self._estimate(losses, by_run[0].cost_limits)
                row["automated"] = self._estimate([rows.automated for rows in judged])[0]
            verdict = UNCLEAR if abs(gap) <= margin + 1e-12 else WORSE if gap > 0 else BETTER
            verdict = BEST if rule == best else verdict
            table[rule] = row | {"gap": gap, "gap_margin": margin, "verdict": verdict}
            table[rule] |= self._clear_differences(by_run, winners)
            pairs = zip(by_run, (run.twins for run in self.runs), strict=True)
            unseen = [each.take(~twins) for each, twins in pairs if twins.any()]
            if known := [each.ha.value for each in unseen if len(each)]:
                table[rule]["ha_without_twins"] = np.mean(known)
        return (
            pd.DataFrame.from_dict(table, orient="index")
            .astype({"parameter": float})
            .rename_axis("rule")
        )

    def _clear_differences(self, by_run: list[Judged], winners: list[Judged]) -> dict[str, str]:
        """The names of the shares in which a rule is clearly worse than the best, and better."""
        found: dict[str, list[str]] = {"worse_in": [], "better_in": []}
        for name, sign in WORSE_SIGNS.items():
            pairs = zip(by_run, winners, strict=True)
            gap, margin = self._estimate([a.watched[name] - b.watched[name] for a, b in pairs])
            if abs(gap) > margin + 1e-12:
                found["worse_in" if sign * gap > 0 else "better_in"].append(name)
        return {column: " ".join(names) for column, names in found.items()}

    def wtie_by_alpha(self) -> pd.DataFrame:
        """Mean test WTIE, α × rules, each rule tuned anew at each α."""
        alphas = np.array(self.alphas)
        means = {
            r: np.mean([run.trials[r].test.wtie(alphas) for run in self.runs], 0)
            for r in self.rules
        }
        return pd.DataFrame(means, index=alphas)

    def trace(self, rule: str, alpha: float) -> pd.DataFrame:
        """A rule's test curve, averaged over the runs at matching quantiles."""
        traces = [run.trials[rule].trace for run in self.runs]
        metrics = np.mean([[t.ha, t.wtie(alpha), t.hf] for t in traces], axis=0)
        return pd.DataFrame(metrics.T, columns=["ha", "wtie", "hf"]).drop_duplicates()

    def error_of(self, rule: str, alpha: float) -> tuple[float, float]:
        """Test WTIE and its margin. With "best", each run uses its validation rows' winner."""
        at, costs = self.alphas.index(alpha), []
        for run in self.runs:
            trials = run.trials.values() if rule == BEST_RULE else [run.trials[rule]]
            trial = min(trials, key=lambda each: round(self._validation_loss(each, at), 12))
            costs.append(self._judge(run, trial, at).rows.wtie(alpha))
        return self._estimate(costs)

    def _judge(self, run: Run, trial: Trial, at: int) -> Judged:
        policy = Policy(trial.rule, trial.parameters[at], self.alphas[at], None, self.prices)
        answers = trial.staircase.at(policy.parameter)
        return Judged(policy, self.hierarchy, answers, run.truth, run.weighting)

    def _judged(self, rule: str, at: int) -> list[Judged]:
        return [self._judge(run, run.trials[rule], at) for run in self.runs]

    def _estimate(
        self, values: Sequence[Floats], limits: tuple[float, float] | None = None
    ) -> tuple[float, float]:
        """The mean of per-row values over the runs, and its 95% margin.

        Runs share rows, so their spread alone would promise too much. The margin also holds
        the error of having only these rows, each counted once however often it was tested.
        With ``limits``, it allows for values up to them that no row had.
        """
        of_row, times, weighting = self._tested
        by_row = np.bincount(of_row, np.concatenate(values)) / times
        pairs = zip(self.runs, values, strict=True)
        by_run = np.array([run.weighting.average(each) for run, each in pairs])
        of_rows = weighting.bounded_mean(by_row, *limits) if limits else weighting.mean(by_row)
        margin = np.hypot(of_rows.margin, margin_of(by_run))
        return float(by_run.mean()), float(margin)

    @cached_property
    def _tested(self) -> tuple[Ints, Ints, Weighting]:
        """Of the distinct test rows: which is each run's, how often it is, and how they count."""
        rows = np.concatenate([run.rows for run in self.runs])
        _, first, of_row, times = np.unique_all(rows)
        weights = np.concatenate([run.weighting.weights for run in self.runs])
        groups = [run.weighting.groups for run in self.runs if run.weighting.groups is not None]
        weighting = Weighting(weights, np.concatenate(groups) if groups else None)
        return of_row, times, weighting.take(first)


def repeat(
    dataset: Dataset,
    recipe: Any,
    runs: int,
    seed: int,
    alphas: Sequence[float],
    workers: Workers,
    genetic: bool = False,
    first: Study | None = None,
    prices: Prices | None = None,
) -> Experiment:
    """Run k splits and trains with ``seed + k``. ``first`` is run 0, if it is at hand."""
    alphas = tuple(dict.fromkeys(map(check_alpha, alphas)))
    if not 1 <= runs <= MOST_RUNS:
        raise InputError(f"the number of runs must lie between 1 and {MOST_RUNS}; {runs} does not.")
    if genetic and prices:
        raise InputError("the genetic search is for the paper’s error, not for prices.")
    tuning = _Tuning(alphas, genetic, prices)
    one = partial(_train_and_run, dataset, recipe, tuning, dict(RULES))
    done = [] if first is None else [_run(first, tuning, workers.stage(0, 1 / runs))]
    todo = range(len(done), runs)
    if workers.remote and len(todo) > 1:
        tasks = (partial(one, seed + run, Workers(1)) for run in todo)
        done += workers.run(tasks, len(todo), "Repeating the experiment")
    else:  # one machine's cores are better spent inside each run, which can then report progress
        for run in todo:
            prefix = f"Run {run + 1} of {runs}: " if runs > 1 else ""
            done.append(one(seed + run, workers.stage(run / runs, (run + 1) / runs, prefix)))
    return Experiment(dataset.hierarchy, alphas, tuple(done), prices)


@dataclass(frozen=True)
class _Tuning:
    alphas: tuple[float, ...]
    genetic: bool
    prices: Prices | None


def _train_and_run(
    dataset: Dataset,
    recipe: Any,
    tuning: _Tuning,
    rules: dict[str, Any],
    seed: int,
    workers: Workers,
) -> Run:
    RULES.update(rules)  # a cluster's worker has not seen the user's own
    trained = 0.05 if dataset.imported else 0.9
    study = build_study(dataset, recipe, seed, workers.stage(0, trained))
    return _run(study, tuning, workers.stage(trained, 1))


def _run(study: Study, tuning: _Tuning, workers: Workers) -> Run:
    # Each part is scored on a copy, so that what it keeps goes as soon as it has served.
    tuned = _tune(replace(study), tuning, workers.stage(0, 0.5))
    test, trials = replace(study).test, {}
    test.prepare(tuned, workers.stage(0.5, 1))
    for rule, (parameters, validation) in tuned.items():
        stairs = test.staircase(rule)
        curve = sweep(rule, stairs, study.hierarchy, test.truth, test.weights)
        trace = curve.totals.take(np.linspace(0, len(curve) - 1, _TRACE_POINTS).round().astype(int))
        trials[rule.id] = Trial(rule, parameters, validation, curve.at(parameters), trace, stairs)
    twins = study.pitfalls.twins[test.rows]
    return Run(test.rows, test.truth, test.weighting, twins, trials, study.notes)


def _tune(study: Study, tuning: _Tuning, workers: Workers) -> dict[Rule, tuple[Floats, Totals]]:
    """Each fitted rule, with its parameter and its validation totals at each α."""
    rows, prices, tuned = study.validation, tuning.prices, {}
    rows.prepare(study.rules(prices), workers)
    for rule in study.rules(prices):
        curve = sweep(rule, rows.staircase(rule), study.hierarchy, rows.truth, rows.weights, prices)
        if tuning.genetic and isinstance(rule, Lbrm):
            best = [genetic_search(study, rule.id, alpha).parameter for alpha in tuning.alphas]
        else:
            best = [curve.tuned(alpha, prices) for alpha in tuning.alphas]
        tuned[rule] = np.array(best), curve.at(np.array(best))
    return tuned
