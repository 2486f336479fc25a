"""The columns that bear on the split: each row's part, and its group."""

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, quote, within
from lbrm._utils.notes import note
from lbrm.dataset.split import OPEN, PART_WORDS, TEST, TRAIN, VALIDATION
from lbrm.io.cells import as_text, fold, is_blank
from lbrm.io.options import Options
from lbrm.io.tables.table import Table


def read_parts(
    tables: list[Table], roles: dict[str, str], options: Options, notes: list[str]
) -> Ints | None:
    table, column = tables[0], next((name for name, role in roles.items() if role == "split"), None)
    if column is None and len(tables) == 1:
        return None
    parts = np.full(len(table), OPEN)
    if column is not None:
        words = as_text(table.column(column))
        known = words.str.strip().str.lower().map(PART_WORDS | {"": OPEN})
        for row in np.flatnonzero(known.isna())[:1]:
            raise InputError(
                f"{table.place(row)}, column {quote(column)}: {quote(words.iloc[row])} is not "
                "train, validation or test."
            )
        parts = known.to_numpy(int)
    if options.imported and not options.answer and len(trained := np.flatnonzero(parts == TRAIN)):
        fate = "are not scored" if VALIDATION in parts else "serve as held-out rows"
        what = f"With imported probabilities, rows marked train {fate}"
        notes.append(note(what, len(trained), "row", table.place(trained[0])))
    return np.concatenate([parts, *(np.full(len(test), TEST) for test in tables[1:])]).astype(
        np.int8
    )


def read_groups(tables: list[Table], name: str | None, notes: list[str]) -> Ints | None:
    """A number for each value, whatever its case and spaces."""
    if name is None:
        return None
    columns = []
    for table in tables:
        with within(table.name):
            columns.append(as_text(table.column(table.find(name))).map(fold))
    values = pd.concat(columns, ignore_index=True)
    groups = pd.factorize(values.mask(is_blank(values)))[0]
    if len(blank := np.flatnonzero(groups < 0)):
        groups[blank] = groups.max() + 1 + np.arange(len(blank))
        what = f"Rows with no {quote(name)} are each a group of their own"
        notes.append(note(what, len(blank), "row", f"row {blank[0] + 1}"))
    return groups
