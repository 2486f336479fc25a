"""A random sample of a table's rows, for a person to label and hand back."""

import json
import re
from collections import UserString
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lbrm.analysis.assessment import Sample
from lbrm.analysis.draws import random_source
from lbrm.base.errors import InputError
from lbrm.display import export
from lbrm.reading.cells import is_list
from lbrm.reading.tables.table import Table

_SIGNED_NUMBER = re.compile(r"[-+][\d.,]+([eE][-+]?\d+)? ?%?")


def draw_sample(table: Table, label_columns: Sequence[str], size: int, seed: int) -> pd.DataFrame:
    if size < 1:
        raise InputError(f"a sample needs at least 1 row, not {size}.")
    drawn = table.take(np.sort(random_source(seed).permutation(len(table))[:size]))
    rows = drawn.frame.reset_index(drop=True)
    if drawn.block is not None:
        rows = pd.concat([rows, drawn.block.frame()], axis=1)
    found = zip(label_columns, drawn.match(label_columns), strict=True)
    return rows.assign(**{name: "" for name, column in found if column is None})


def sample_csv(rows: pd.DataFrame) -> bytes:
    """So that it reads as the table did."""

    def written(cell: Any) -> Any:
        if is_list(cell) or isinstance(cell, dict):
            return json.dumps(cell, default=lambda each: np.asarray(each).tolist())
        # Only a str is guarded as a formula, and -1,5 must stay a number.
        is_number = isinstance(cell, str) and _SIGNED_NUMBER.fullmatch(cell)
        return UserString(cell) if is_number else cell

    return export.to_csv(rows.apply(lambda c: c if c.dtype.kind in "iufb" else c.map(written)))


def sample_margin(size: int) -> float:
    """The widest 95% margin on accuracy that so many labelled rows can leave.

    >>> round(sample_margin(400), 2)
    0.05
    """
    half = Sample(np.ones(size)).proportion(np.arange(size) % 2 == 0)
    return max(half.high - half.value, half.value - half.low)
