"""What changes, row by row, from one policy to another."""

import numpy as np
import pandas as pd

from lbrm.core.metrics import judge
from lbrm.core.policy import Policy
from lbrm.studies.study import Study

#: Each kind of change, with what it means.
CHANGES = {
    "Rescued": "was wrong, and no longer is",
    "Lost": "was not wrong, and now is",
    "Made vaguer": "still not wrong, but broader",
    "Made sharper": "still not wrong, and at least as specific",
    "Still wrong": "one wrong answer for another",
}


def have_common_rows(one: Study, other: Study) -> bool:
    """Whether the two are tested on the same rows, as two models of one dataset are."""
    return one.hierarchy == other.hierarchy and (
        np.array_equal(one.test.rows, other.test.rows)
        and np.array_equal(one.test.truth, other.test.truth)
    )


def changes(
    study: Study, before: Policy, after: Policy, earlier: Study | None = None
) -> pd.DataFrame:
    """The test rows whose answer differs. ``before`` may be the policy of an ``earlier`` study."""
    tree, old, new = (
        study.hierarchy,
        (earlier or study).test.answers(before),
        study.test.answers(after),
    )
    moved = np.flatnonzero(old != new)
    old, new, truth = old[moved], new[moved], study.test.truth[moved]
    was, now = (judge(tree, answers, truth).wrong > 0 for answers in (old, new))
    vaguer = tree.ancestor_counts[new] < tree.ancestor_counts[old]
    kinds = [was & ~now, ~was & now, ~now & vaguer, ~now, now]
    return pd.DataFrame(
        {
            "Change": np.select(kinds, list(CHANGES), ""),
            "Row": study.dataset.titles(study.test.rows[moved]),
            "Before": tree.paths[old],
            "After": tree.paths[new],
            "Truth": tree.paths[truth],
        }
    )
