"""How a policy did on some labelled rows, with intervals, and whether its promise held there."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lbrm.analysis.experiment import margin_of
from lbrm.base.arrays import Bools, Floats, Ints
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.metrics import judge
from lbrm.core.policy import Policy
from lbrm.core.promise import Promise, lower_bound

HELD, BROKEN, UNDECIDED = "held", "broken", "undecided"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows, and how much each counts. Every interval of `assess` comes from here."""

    weights: Floats
    #: The rows of one group count as one observation.
    groups: Ints | None = None

    def take(self, rows: Bools) -> "Sample":
        return Sample(self.weights[rows], None if self.groups is None else self.groups[rows])

    @property
    def effective_rows(self) -> float:
        """Kish's: as many rows of equal weight would give a mean as sure.

        >>> Sample(np.array([3.0, 3.0, 0.0])).effective_rows
        2.0
        """
        if not self.weights.any():
            return 0.0
        totals = self.weights if self.groups is None else np.bincount(self.groups, self.weights)
        scaled = totals / totals.max()
        return float(scaled.sum() ** 2 / (scaled**2).sum())

    def counts(self, flags: Bools) -> tuple[float, float]:
        """The effective number of rows that are flagged, and of all rows."""
        trials = self.effective_rows
        return trials and trials * float(np.average(flags, weights=self.weights)), trials

    def proportion(self, flags: Bools, confidence: float = 0.975) -> Estimate:
        """Clopper–Pearson bounds, each with this confidence. They are exact at equal weights."""
        hits, trials = self.counts(flags)
        low, missed = lower_bound(np.array([hits, trials - hits]), np.array(trials), confidence)
        share = hits / trials
        return Estimate(share, min(float(low), share), max(1 - float(missed), share))

    def mean(self, values: Floats) -> Estimate:
        """With Student's 95% interval."""
        counted = self.weights > 0
        values, weights = values[counted], self.weights[counted]
        mean = float(np.average(values, weights=weights))
        margin = margin_of((values - mean) * weights / weights.mean(), self.take(counted).groups)
        return Estimate(mean, mean - margin, mean + margin)


@dataclass(frozen=True)
class Verdict:
    """On a promise: `HELD`, `BROKEN` or `UNDECIDED`."""

    word: str
    #: As the promise counts it, at its confidence; None if it counts no row.
    accuracy: Estimate | None = None
    #: For a promise in each branch, the name of the branch that `accuracy` is for: the worst.
    branch: str = ""


@dataclass(frozen=True)
class Assessment:
    policy: Policy
    ha: Estimate
    wtie: Estimate
    cost: Estimate | None
    #: The share of rows with each `Outcome`.
    outcomes: tuple[float, ...]
    verdict: Verdict | None

    @property
    def loss(self) -> Estimate:
        """What tuning makes least."""
        return self.cost or self.wtie

    def figures(self) -> dict[str, Any]:
        """As plain values, for a table or for JSON."""
        rule = self.policy.rule
        found: dict[str, Any] = {
            "rule": rule.id,
            "parameter": self.policy.parameter if rule.tunable else None,
        }
        for name in ("ha", "wtie", "cost"):
            names = (name, f"{name}_low", f"{name}_high")
            found |= zip(names, getattr(self, name) or (None,) * 3, strict=True)
        return found | {"promise": self.verdict.word if self.verdict else None}


def assess(
    tree: Hierarchy,
    policy: Policy,
    answers: Ints,
    truth: Ints,
    sample: Sample,
    promise: Promise | None,
) -> Assessment:
    """The policy's ``answers``, held to a promise that need not be its own."""
    rows = judge(tree, answers, truth, policy.prices)

    def mean(losses: Floats) -> Estimate:
        found = sample.mean(losses)
        return found._replace(low=max(found.low, 0.0))

    return Assessment(
        policy,
        sample.proportion(rows.wrong == 0),
        mean(rows.wtie(policy.alpha)),
        mean(rows.cost(policy.prices)) if policy.prices else None,
        tuple(np.average(rows.outcome_counts, axis=0, weights=sample.weights).tolist()),
        _verdict(promise, tree, answers, truth, sample) if promise else None,
    )


def promised_rows(
    promise: Promise, tree: Hierarchy, truth: Ints, sample: Sample
) -> dict[int, Bools]:
    """The rows of each node for which the promise is made, if any of them counts."""
    nodes = tree.children[ROOT].tolist() if promise.each_branch else [ROOT]
    found = {node: tree.is_under(node)[truth] & (sample.weights > 0) for node in nodes}
    return {node: rows for node, rows in found.items() if rows.any()}


def _verdict(
    promise: Promise, tree: Hierarchy, answers: Ints, truth: Ints, sample: Sample
) -> Verdict:
    """It held if every branch's lower bound passes, and is broken if some upper bound fails.

    Any one branch can break it, so for that the branches share the risk (Bonferroni).
    """
    counted, wrong = promise.judge(tree, answers, truth)
    branches = promised_rows(promise, tree, truth, sample)
    verdicts = []
    for node, members in branches.items():
        if (rows := members & counted).any():
            own, right = sample.take(rows), ~wrong[rows]
            high = own.proportion(right, promise.shared_among(len(branches)).confidence).high
            accuracy = own.proportion(right, promise.confidence)._replace(high=high)
            word = HELD if accuracy.low >= promise.accuracy else UNDECIDED
            word = BROKEN if high < promise.accuracy else word
            verdicts.append(Verdict(word, accuracy, tree.names[node] * promise.each_branch))
    order = (BROKEN, UNDECIDED, HELD)
    return min(
        verdicts,
        key=lambda each: (order.index(each.word), each.accuracy),
        default=Verdict(UNDECIDED),
    )
