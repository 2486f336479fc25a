"""A promised accuracy, and the test behind it.

The test is Learn then Test with a fixed sequence (Angelopoulos et al., 2021): a rule's settings are
walked from the most cautious, for as long as an exact binomial bound holds.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lbrm._utils.arrays import Bools, Ints, leading_true_count
from lbrm._utils.errors import InputError, count, quote
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import lower_bound
from lbrm.core.metrics import is_partial, judge

LEAF = "leaf"
_ERRORS_AT_THE_START = 8


class Marks(NamedTuple):
    """What a promise makes of each answer."""

    counted: Bools
    wrong: Bools
    #: Wrong, or deeper than its label can confirm.
    unconfirmed: Bools


class Stratum(NamedTuple):
    """Rows on which, taken alone, a promise must hold."""

    branch: int
    rows: Bools
    #: Whether an answer that its label cannot confirm counts against the promise.
    strict: bool = False

    def errors(self, marks: Marks) -> Bools:
        return marks.unconfirmed if self.strict else marks.wrong


@dataclass(frozen=True)
class Promise:
    """With this confidence, this share of rows like those that chose the setting is not wrong.

    Where rows have groups, the share is the mean over the groups, each of which counts once.
    """

    accuracy: float
    confidence: float
    #: Counts only the rows that are answered this deep or with a leaf, and judges them there.
    depth: int | str | None = None
    #: It holds for the rows of each top-level branch, taken alone.
    each_branch: bool = False

    def __post_init__(self) -> None:
        for name, value in (("accuracy", self.accuracy), ("confidence", self.confidence)):
            if not 0 < value < 1:
                raise InputError(
                    f"the {name} must lie strictly between 0 and 1, such as 0.95; "
                    f"{value:g} does not."
                )
        if isinstance(self.depth, int | np.integer) and self.depth > 0:
            object.__setattr__(self, "depth", int(self.depth))
        elif self.depth not in (None, LEAF):
            raise InputError(f"the depth is a number from 1, or {LEAF}; not {quote(self.depth)}.")

    def shared_among(self, rules: int) -> "Promise":
        """What each of several rules must promise, so that any one may be picked (Bonferroni)."""
        return replace(self, confidence=1 - (1 - self.confidence) / rules)

    @property
    def rows_needed(self) -> int:
        """The fewest rows that can support it, even if none of them is wrong.

        >>> Promise(0.95, 0.95).rows_needed
        59
        """
        return math.ceil(math.log(1 - self.confidence) / math.log(self.accuracy))

    @property
    def ample_rows(self) -> int:
        """The fewest rows that can support it although a few of them are wrong.

        >>> Promise(0.9, 0.95).ample_rows
        142
        """

        def is_enough(rows: int) -> bool:
            right = np.array(rows - _ERRORS_AT_THE_START)
            return bool(lower_bound(right, rows, self.confidence) >= self.accuracy)

        most = 20 * (_ERRORS_AT_THE_START + self.rows_needed)
        return bisect_left(range(most), True, _ERRORS_AT_THE_START + 1, key=is_enough)

    def marks(self, tree: Hierarchy, answers: Ints, truth: Ints) -> Marks:
        if self.depth is not None:
            counted = self.is_deep(tree, answers) & self._can_judge(tree, truth)
            wrong = judge(tree, tree.cut(answers, self._level(tree)), truth).wrong > 0
            return Marks(counted, counted & wrong, counted & wrong)
        wrong = judge(tree, answers, truth).wrong > 0
        past_label = is_partial(tree, truth) & (tree.levels[answers] > tree.levels[truth])
        return Marks(np.ones(len(answers), bool), wrong, wrong | past_label)

    def strata(self, tree: Hierarchy, truth: Ints, branches: Sequence[int]) -> list[Stratum]:
        """For each of the top-level ``branches`` if it is made for each, and else for the root.

        A label above a leaf hides the errors below it. So the promise must also hold on the fully
        labelled rows alone; or, if those are few, with every unconfirmed answer taken as wrong.
        """
        can_judge, strata = self._can_judge(tree, truth), []
        for branch in branches if self.each_branch else [ROOT]:
            rows = tree.is_under(branch)[truth]
            judged = rows & can_judge
            if self.depth is not None or judged.sum() == rows.sum():
                strata.append(Stratum(branch, judged))
            elif judged.sum() >= min(self.ample_rows, rows.sum() / 2):
                strata += [Stratum(branch, rows), Stratum(branch, judged)]
            else:
                strata.append(Stratum(branch, rows, strict=True))
        return strata

    def check_depth(self, tree: Hierarchy) -> None:
        if isinstance(self.depth, int) and self.depth > tree.depth:
            raise InputError(
                f"the hierarchy has only {count(tree.depth, 'level')}, not {self.depth}."
            )

    def is_deep(self, tree: Hierarchy, nodes: Ints) -> Bools:
        """Whether each node is a leaf, or lies at least at the promise's depth."""
        return tree.is_leaf[nodes] | (tree.levels[nodes] >= self._level(tree))

    def walk(self, trials: Ints, errors: Ints) -> slice:
        """The settings that keep it. The counts are strata × settings, the most cautious first.

        Where few rows are answered, one error would end the walk. So it starts where each stratum
        can carry a few, which does not depend on which answers are right.
        """
        enough = np.minimum(self.ample_rows, trials.max(axis=1, keepdims=True))
        start = int((trials >= enough).all(axis=0).argmax())
        pairs, of_cell = np.unique(trials * (trials.max() + 1) + errors, return_inverse=True)
        rows, wrong = np.divmod(pairs, trials.max() + 1)
        holds = lower_bound(rows - wrong, rows, self.confidence) >= self.accuracy
        passed = np.logical_and.reduce(holds[of_cell].reshape(trials.shape))
        return slice(start, start + leading_true_count(passed[start:]))

    def _level(self, tree: Hierarchy) -> int:
        return self.depth if isinstance(self.depth, int) else tree.depth

    def _can_judge(self, tree: Hierarchy, truth: Ints) -> Bools:
        """Whether each label reaches as deep as the promise does."""
        return ~is_partial(tree, truth) | self.is_deep(tree, truth)


def parse_depth(text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() and len(text) < 9 else text or None
