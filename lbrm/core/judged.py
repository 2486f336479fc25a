"""A policy's answers to some labelled rows. Every figure with an interval comes from here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import Estimate, Weighting
from lbrm.core.looks import ONLY_LOOK, Look
from lbrm.core.metrics import Outcome, Scores, Totals, judge, score
from lbrm.core.policy import Policy
from lbrm.core.promise import Promise
from lbrm.core.setbacks import NAMED, WRONG, Shares, setbacks

#: The verdicts on a promise, the worst first.
BROKEN, UNDECIDED, HELD = VERDICTS = "broken", "undecided", "held"


@dataclass(frozen=True)
class Verdict:
    word: str
    #: As the promise counts it, at its confidence; None if it counts no row.
    accuracy: Estimate | None = None
    #: For a promise in each branch, the name of the branch that `accuracy` is for: the worst.
    branch: str = ""


@dataclass(frozen=True, eq=False)
class Judged:
    """Made by `Part.judged`, so that no caller has to remember the rows' weights and groups."""

    policy: Policy
    hierarchy: Hierarchy
    answers: Ints
    truth: Ints
    weighting: Weighting

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Bools | Ints) -> "Judged":
        weighting = self.weighting.take(rows)
        return Judged(self.policy, self.hierarchy, self.answers[rows], self.truth[rows], weighting)

    @cached_property
    def rows(self) -> Totals:
        """Each row's own totals."""
        return judge(self.hierarchy, self.answers, self.truth, self.policy.prices)

    @property
    def losses(self) -> Floats:
        """For each row, what tuning makes least: its cost if there are prices, else its error."""
        return self.rows.loss(self.policy.alpha, self.policy.prices)

    @property
    def loss(self) -> Estimate:
        """The interval of a cost allows for dear mistakes that these rows happen to lack."""
        if self.policy.prices:
            return self.weighting.bounded_mean(self.losses, *self.cost_limits)
        return self.mean(self.losses)

    @property
    def cost_limits(self) -> tuple[float, float]:
        """The least and the most that a row could cost under this rule."""
        tree, rule, prices = self.hierarchy, self.policy.rule, self.policy.prices
        assert prices
        says_nothing = rule.id == "rej-rt"
        possible = prices.stop_prices(tree)[[ROOT]] if says_nothing else prices.possible(tree)
        least, most = float(possible.min()), float(possible.max())
        return min(least, float(self.losses.min())), max(most, float(self.losses.max()))

    def gap_limits(self, other: "Judged") -> tuple[float, float]:
        """The least and the most by which a row's cost could exceed that under another policy."""
        (least, most), (other_least, other_most) = self.cost_limits, other.cost_limits
        return least - other_most, most - other_least

    @property
    def wtie(self) -> Estimate:
        return self.mean(self.rows.wtie(self.policy.alpha))

    @property
    def ha(self) -> Estimate:
        return self.weighting.proportion(self.rows.wrong == 0)

    def mean(self, values: Floats) -> Estimate:
        """Of values that cannot be negative."""
        found = self.weighting.mean(values)
        return found._replace(low=max(found.low, 0.0))

    def gap(self, other: "Judged") -> Estimate:
        """By how much the loss exceeds another policy's on the same rows, paired row by row."""
        gaps = self.losses - other.losses
        if self.policy.prices and other.policy.prices:
            return self.weighting.bounded_mean(gaps, *self.gap_limits(other))
        return self.weighting.mean(gaps)

    @property
    def watched(self) -> dict[str, Floats]:
        """For each share that a verdict watches, 1 for the rows that are in it."""
        outcomes = {WRONG: Outcome.WRONG, NAMED: Outcome.RIGHT}
        return {name: (self.rows.outcomes == own).astype(float) for name, own in outcomes.items()}

    def got_worse(self, other: "Judged") -> dict[str, Shares]:
        """The shares in which it does worse than another policy on the same rows."""
        old, new = other.watched, self.watched
        return setbacks({name: Shares.of(self.weighting, old[name], new[name]) for name in new})

    def scores(self, twins: Bools | None = None) -> Scores:
        policy, tree, weights = self.policy, self.hierarchy, self.weighting.weights
        scores = score(tree, self.answers, self.truth, policy.alpha, weights, twins, policy.prices)
        if not (policy.promise and policy.promise.depth):
            return scores
        answered = self.weighting.average(policy.promise.is_deep(tree, self.answers))
        return replace(scores, answered=answered, answered_accuracy=self.accuracy(policy.promise))

    def accuracy(self, promise: Promise) -> float | None:
        """As the promise counts it, over all branches; None if it counts no row."""
        found = self.verdict(replace(promise, each_branch=False), []).accuracy
        return found.value if found else None

    def verdict(self, promise: Promise, branches: Sequence[int], look: Look = ONLY_LOOK) -> Verdict:
        """It held if every stratum's lower bound passes, and is broken if some upper bound fails.

        Any one stratum can break it, so for that they share the risk (Bonferroni). Rows that were
        skipped widen the bounds, as each may be right or wrong.
        """
        tree, weighting = self.hierarchy, self.weighting.per_group()
        promise, skipped = look.test_of(promise), look.skipped
        marks = promise.marks(tree, self.answers, self.truth)
        strata = promise.strata(tree, self.truth, branches)
        shared = promise.shared_among(max(len(strata), 1))
        verdicts = []
        for stratum in strata:
            name = "" if stratum.branch == ROOT else tree.names[stratum.branch]
            rows = stratum.rows & marks.counted & (weighting.weights > 0)
            if not rows.any():
                verdicts.append(Verdict(UNDECIDED, None, name))
                continue
            own, right = weighting.take(rows), ~marks.wrong[rows]
            at_worst = np.append(~stratum.errors(marks)[rows], np.zeros(skipped, bool))
            at_best = np.append(right, np.ones(skipped, bool))
            accuracy = Estimate(
                own.average(right),
                own.extended(skipped).proportion(at_worst, promise.confidence).low,
                own.extended(skipped).proportion(at_best, shared.confidence).high,
            )
            verdicts.append(Verdict(_word(promise, accuracy), accuracy, name))
        return min(verdicts, key=_worst_first, default=Verdict(UNDECIDED))


def _word(promise: Promise, accuracy: Estimate) -> str:
    if accuracy.high < promise.accuracy:
        return BROKEN
    return HELD if accuracy.low >= promise.accuracy else UNDECIDED


def _worst_first(verdict: Verdict) -> tuple[int, float]:
    return VERDICTS.index(verdict.word), verdict.accuracy.value if verdict.accuracy else -np.inf
