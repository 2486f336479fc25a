"""What if I had fewer or more labels? The model is trained on growing shares of its rows."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lbrm.analysis.assessment import Estimate
from lbrm.analysis.draws import random_source
from lbrm.analysis.what_if.world import Comparison, World, require_retraining, row_weights
from lbrm.base.parallel import Workers
from lbrm.core.metrics import judge
from lbrm.core.policy import Policy
from lbrm.data.split import TRAIN, Split
from lbrm.studies.study import Study
from lbrm.studies.training import build_study

_SHARES = (1 / 8, 1 / 4, 1 / 2)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    #: By the number of training rows, rising. The last is the study's own.
    sizes: dict[int, Comparison]
    #: By how much the last step lowered the present policy's loss, paired row by row.
    last_gain: Estimate

    @property
    def table(self) -> pd.DataFrame:
        tables = {rows: each.table for rows, each in self.sizes.items()}
        return pd.concat(tables, names=["training_rows", "policy"])


def smaller_studies(study: Study, seed: int, workers: Workers) -> list[Study]:
    """Each one's training rows are among the next one's, and all have the same held-out rows."""
    require_retraining(study)
    parts, shuffled = study.split.parts, random_source(seed).permutation(study.split.rows("train"))
    sizes = sorted({math.ceil(share * len(shuffled)) for share in _SHARES})
    studies, ends = [], np.cumsum([0, *sizes]) / sum(sizes)
    for at, size in enumerate(sizes):
        rows = np.union1d(shuffled[:size], np.flatnonzero(parts > TRAIN))
        stage = workers.stage(ends[at], ends[at + 1], f"With {size:,} rows: ")
        data, split = study.dataset.take(rows), Split(parts[rows])
        studies.append(build_study(data, study.recipe, study.seed, stage, split))
    return studies


def learning_curve(study: Study, smaller: list[Study], policy: Policy) -> LearningCurve:
    worlds = [World(each, policy, row_weights(each)) for each in (*smaller, study)]
    before, after = (
        judge(test.hierarchy, test.answers(policy), test.truth, policy.prices).loss(
            policy.alpha, policy.prices
        )
        for test in (smaller[-1].test, study.test)
    )
    return LearningCurve(
        {len(world.study.split.rows("train")): world.compare() for world in worlds},
        worlds[-1].sample(study.test).mean(before - after),
    )
