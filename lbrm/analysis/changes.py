"""What changes, row by row, from one policy to another."""

import numpy as np
import pandas as pd

from lbrm.core.metrics import judge
from lbrm.core.policy import Policy
from lbrm.data.split import HeldOut
from lbrm.studies.study import Study

#: Each kind of change, with what it means.
CHANGES = {
    "Rescued": "was wrong, and no longer is",
    "Lost": "was not wrong, and now is",
    "Made vaguer": "still not wrong, but broader",
    "Made sharper": "still not wrong, and at least as specific",
    "Still wrong": "one wrong answer for another",
}


def changes(study: Study, before: Policy, after: Policy, part: HeldOut = "test") -> pd.DataFrame:
    """The rows whose answer differs."""
    tree, old, new = (
        study.hierarchy,
        study.part(part).answers(before),
        study.part(part).answers(after),
    )
    moved = np.flatnonzero(old != new)
    old, new, truth = old[moved], new[moved], study.part(part).truth[moved]
    was, now = (judge(tree, answers, truth).wrong > 0 for answers in (old, new))
    vaguer = tree.ancestor_counts[new] < tree.ancestor_counts[old]
    kinds = [was & ~now, ~was & now, ~now & vaguer, ~now, now]
    return pd.DataFrame(
        {
            "Change": np.select(kinds, list(CHANGES), ""),
            "Row": study.dataset.titles(study.part(part).rows[moved]),
            "Before": tree.paths[old],
            "After": tree.paths[new],
            "Truth": tree.paths[truth],
        }
    )
