"""A promised accuracy, and the test behind it.

The test is Learn then Test with a fixed sequence (Angelopoulos et al., 2021): a rule's settings are
walked from the most cautious, for as long as an exact binomial bound holds.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from lbrm.base.arrays import Bools, Floats, Ints, leading_true_count
from lbrm.base.errors import InputError, quote
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import judge

LEAF = "leaf"
_ERRORS_AT_THE_START = 8


@dataclass(frozen=True)
class Promise:
    """With this confidence, this share of rows like the validation rows is not wrong."""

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
        is_level = isinstance(self.depth, int) and self.depth > 0
        if not (is_level or self.depth in (None, LEAF)):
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

    def judge(self, tree: Hierarchy, answers: Ints, truth: Ints) -> tuple[Bools, Bools]:
        """For each row, whether the promise counts it, and whether it then counts against it."""
        if self.depth is None:
            return np.ones(len(answers), bool), judge(tree, answers, truth).wrong > 0
        depth = tree.depth if isinstance(self.depth, str) else self.depth
        counted = tree.is_leaf[answers] | (tree.levels[answers] >= depth)
        return counted, counted & (judge(tree, tree.cut(answers, depth), truth).wrong > 0)

    def walk(self, trials: Ints, errors: Ints) -> slice:
        """The settings that keep it. The counts are groups × settings, the most cautious first.

        Where few rows are answered, one error would end the walk. So it starts where each group
        can carry a few, which the labels have no part in.
        """
        enough = np.minimum(self._rows_for(_ERRORS_AT_THE_START), trials.max(axis=1, keepdims=True))
        start = int((trials >= enough).all(axis=0).argmax())
        pairs, of_cell = np.unique(trials * (trials.max() + 1) + errors, return_inverse=True)
        rows, wrong = np.divmod(pairs, trials.max() + 1)
        holds = lower_bound(rows - wrong, rows, self.confidence) >= self.accuracy
        passed = np.logical_and.reduce(holds[of_cell].reshape(trials.shape))
        return slice(start, start + leading_true_count(passed[start:]))

    def _rows_for(self, errors: int) -> int:
        rows = np.arange(errors + 1, 20 * (errors + self.rows_needed))
        return int(
            rows[np.argmax(lower_bound(rows - errors, rows, self.confidence) >= self.accuracy)]
        )


def parse_depth(text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() and len(text) < 9 else text or None


def lower_bound(successes: Ints, trials: Ints | int, confidence: float) -> Floats:
    """The exact one-sided (Clopper–Pearson) lower bound on a binomial proportion."""
    bound = special.betaincinv(
        np.where(successes > 0, successes, 1), trials - successes + 1, 1 - confidence
    )
    return np.where(successes > 0, bound, 0.0)
