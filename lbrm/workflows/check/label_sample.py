"""A random sample of a table's rows, for a person to label and hand back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lbrm._utils.arrays import Bools
from lbrm._utils.draws import random_source
from lbrm._utils.errors import InputError, count
from lbrm.core.intervals import Weighting, group_order
from lbrm.dataset.spec import TableSpec
from lbrm.io.tables.table import Table
from lbrm.studies import targets
from lbrm.studies.handout import Handout
from lbrm.studies.new_data import NewData
from lbrm.studies.queue_file import DECISION, is_queue


@dataclass(frozen=True, eq=False)
class RowsToLabel:
    rows: Handout
    #: The widest 95% margin on accuracy that labels for them can leave.
    margin: float

    @property
    def precision_in_words(self) -> str:
        rows, points = count(len(self.rows), "row"), 100 * self.margin
        return f"Labels for {rows} give the accuracy to within {points:.1f} points."


def draw_sample(data: NewData, left_out: Bools, size: int, seed: int) -> RowsToLabel:
    """Where rows have groups, the groups are drawn. Rows that are ``left_out`` come last."""
    if size < 1:
        raise InputError(f"a sample needs at least 1 row, not {size}.")
    random, groups = random_source(seed), data.dataset.groups
    order = random.permutation(len(data)) if groups is None else group_order(groups, random)
    drawn = np.sort(order[np.argsort(left_out[order], kind="stable")][:size])
    rows = Handout.of(data.table, data.spec, drawn, data.rows.features)
    found = zip(data.label_columns, data.table.match(data.label_columns), strict=True)
    rows = rows.assign({name: "" for name, column in found if column is None})
    counted = drawn[~left_out[drawn]]
    units = counted if groups is None else np.unique(groups[counted])
    return RowsToLabel(rows, widest_margin(len(units)))


def sample_output(spec: TableSpec, table: Table, label: Sequence[str]) -> targets.Output:
    """What kind of file a sample of this table is. ``label`` is as for `lbrm.check`."""
    labels = label or spec.labels.columns or ("label",)
    if not label and is_queue(table):
        labels = (DECISION,)
    return targets.sample(table, labels, spec.picture.name if spec.picture else None)


def widest_margin(rows: int) -> float:
    """
    >>> round(widest_margin(400), 2)
    0.05
    """
    if not rows:
        return 1.0
    half = Weighting.of(rows).proportion(np.arange(rows) % 2 == 0)
    return max(half.high - half.value, half.value - half.low)
