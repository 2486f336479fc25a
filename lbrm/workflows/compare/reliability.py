"""Whether the probabilities mean what they say, level by level."""

import numpy as np
import pandas as pd

from lbrm.core.metrics import judge
from lbrm.studies.study import Study

_BINS = 10


def reliability(study: Study) -> pd.DataFrame:
    """For each level and tenth of probability: test rows, their mean P(v), and how often v held.

    v is the node at that level on each row's way down.
    """
    tree, walks, stated = study.hierarchy, [], []
    for beliefs in study.test.beliefs():
        walks.append(beliefs.descent.nodes)
        stated.append(np.take_along_axis(beliefs.mass, walks[-1], axis=1))
    nodes = np.concatenate(walks)
    rows, steps = np.nonzero(nodes[:, 1:] != nodes[:, :-1])
    reached, probability = nodes[rows, steps + 1], np.concatenate(stated)[rows, steps + 1]
    table = pd.DataFrame(
        {
            "level": tree.levels[reached],
            "bin": np.minimum((probability * _BINS).astype(int), _BINS - 1),
            "stated": probability,
            "observed": judge(tree, reached, study.test.truth[rows]).ha,
        }
    )
    return table.groupby(["level", "bin"], as_index=False).agg(
        rows=("stated", "size"), stated=("stated", "mean"), observed=("observed", "mean")
    )
