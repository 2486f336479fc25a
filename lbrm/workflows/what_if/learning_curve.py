"""What if I had fewer or more labels? The model is trained on growing shares of its rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.draws import random_source
from lbrm._utils.errors import count
from lbrm._utils.parallel import Workers
from lbrm.core.intervals import Estimate
from lbrm.core.policy import Policy
from lbrm.dataset.split import TRAIN, Split
from lbrm.display.numbers import mean_in_words
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.what_if.comparison import Comparison
from lbrm.workflows.what_if.world import World, require_retraining, row_weights

_SHARES = (1 / 8, 1 / 4, 1 / 2)


@dataclass(frozen=True, eq=False)
class LearningCurve(Result):
    #: By the number of training rows, rising. The last is the study's own.
    sizes: dict[int, Comparison]
    #: By how much the last step lowered the present policy's loss, paired row by row.
    last_gain: Estimate
    notes: tuple[str, ...] = field(default=(), repr=False)

    @property
    def table(self) -> pd.DataFrame:
        tables = {rows: each.table for rows, each in self.sizes.items()}
        return pd.concat(tables, names=["training_rows", "policy"])

    def figures(self) -> dict[str, Any]:
        sizes = [{"training_rows": n} | each.policy_figures() for n, each in self.sizes.items()]
        alpha = self.sizes[max(self.sizes)].present.alpha
        return {"alpha": alpha, "sizes": sizes, "last_gain": self.last_gain._asdict()}

    def sections(self) -> Iterator[Section]:
        yield Paragraph(self.sentence(), is_lead=True)
        yield Table(self.readable(), "The learning curve")

    def sentence(self) -> str:
        """What the last doubling bought. The curve is not extrapolated."""
        gain, rows = self.last_gain, max(self.sizes)
        loss = "cost" if self.sizes[rows].present.prices else "error"
        if gain.low > 0:
            effect = f"lowered the {loss} by {mean_in_words(gain)}. More labels may well help"
        else:
            effect = f"did not clearly lower the {loss}. More labels may not help"
        return f"The last doubling, to {rows:,} rows, {effect}, but the curve ends here."

    def readable(self) -> pd.DataFrame:
        """`table` as it is printed."""
        tables = {f"{rows:,}": each.readable() for rows, each in self.sizes.items()}
        return pd.concat(tables, names=["Training rows"]).reset_index(0)


def smaller_studies(study: Study, seed: int, workers: Workers) -> list[Study]:
    """Each one's training rows are among the next one's, and all have the same held-out rows."""
    require_retraining(study)
    parts, subsets = study.split.parts, _growing_subsets(study, seed)
    sizes = list(map(len, subsets))
    studies, ends = [], np.cumsum([0, *sizes]) / sum(sizes)
    for at, subset in enumerate(subsets):
        rows = np.union1d(subset, np.flatnonzero(parts > TRAIN))
        stage = workers.stage(ends[at], ends[at + 1], f"With {len(subset):,} rows: ")
        data, split = study.dataset.take(rows), Split(parts[rows])
        studies.append(build_study(data, study.recipe, study.seed, stage, split))
    return studies


def _growing_subsets(study: Study, seed: int) -> list[Ints]:
    """Of the training rows. More labels would come as more groups, so groups are drawn whole."""
    rows = study.split.rows("train")
    units = rows if study.dataset.units is None else study.dataset.units[rows]
    shuffled = random_source(seed).permutation(np.unique(units))
    sizes = sorted({math.ceil(share * len(shuffled)) for share in _SHARES})
    return [rows[np.isin(units, shuffled[:size])] for size in sizes]


def learning_curve(study: Study, smaller: list[Study], policy: Policy) -> LearningCurve:
    def compared(trained: Study, rows: int) -> Comparison:
        words = f"a model of {count(rows, 'training row')}"
        return World(trained, policy, row_weights(trained), words).compare()

    by_size = {len(each.split.rows("train")): each for each in (*smaller, study)}
    return LearningCurve(
        {rows: compared(each, rows) for rows, each in by_size.items()},
        smaller[-1].test.judged(policy).gap(study.test.judged(policy)),
    )
