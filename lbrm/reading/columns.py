"""From a table's columns to `Features`, for training and for new rows alike."""

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm.base.arrays import Matrix
from lbrm.base.errors import InputError, count, note, quote, quote_all, suggest
from lbrm.data.features import Features, Schema, Streamed, dense
from lbrm.reading.numbers import NumberReader, is_blank
from lbrm.reading.tables.table import Table, as_text, tidy

_LARGEST = 1e30  # beyond this, squares overflow in 64 bits and values in 32 soon after


def read_features(table: Table, schema: Schema, decimal: str | None, notes: list[str]) -> Features:
    """The schema's columns, in its order, wherever they stand in the table."""
    column_of = dict(zip(schema.names, table.match(schema.names), strict=True))
    found = {name: column for name, column in column_of.items() if column is not None}
    if missing := [name for name in schema.names if name not in found]:
        spare = set(table.columns) - set(found.values())
        raise InputError(
            f"{count(len(missing), 'column')} that the model needs cannot be found: "
            f"{quote_all(missing)}.{suggest(missing[0], spare)} Add or rename what is missing; "
            "cells may be "
            "blank."
        )
    words = {name: _tidy_column(table, found[name]) for name in schema.categories + schema.texts}
    for name in schema.categories:
        words[name] = words[name].mask(
            is_blank(words[name]) & (words[name].str.lower() != "na"), ""
        )
    numbers = _numbers(table, [found[name] for name in schema.numbers], decimal, notes)
    frame = pd.DataFrame(words, index=table.frame.index).reset_index(drop=True)
    return Features(schema, numbers, frame)


def _tidy_column(table: Table, name: str) -> "pd.Series[str]":
    texts = as_text(table.column(name))
    return texts.map({text: tidy(text) for text in texts.unique()}).astype("str")


def _numbers(table: Table, names: list[str], decimal: str | None, notes: list[str]) -> Matrix:
    in_block = {name: at for at, name in enumerate(table.block_names)}
    own = [name for name in names if name not in in_block]
    reader = NumberReader(table, own, decimal)
    columns = [reader.read(name) for name in own]
    notes += [note(what, len(found), "column", found[0]) for what, found in reader.repairs.items()]
    numbers = np.column_stack(columns) if columns else np.empty((len(table), 0))
    if table.block is None or len(own) == len(names):
        return numbers
    shared = [name for name in names if name in in_block]
    block = table.block.select(np.array([in_block[name] for name in shared]))
    if not own:
        return block.numbers
    position = {name: at for at, name in enumerate(own + shared)}
    matrix = block.loaded().numbers
    joined = (
        sparse.hstack([numbers, matrix], "csr")
        if sparse.issparse(matrix)
        else np.hstack([numbers, matrix])
    )
    return joined[:, [position[name] for name in names]]


def check_finite(table: Table, features: Features, first_row: int = 0) -> None:
    """Refuse infinite values, naming the first. Numbers on disk are checked as they are read."""
    numbers = features.numbers
    if isinstance(numbers, Streamed):
        for chunk in features.chunks(features.block_rows):
            check_finite(table, chunk, first_row)
            first_row += len(chunk)
        return
    values = numbers.data if sparse.issparse(numbers) else numbers
    flat = values.ravel("K")
    with np.errstate(all="ignore"):
        is_small = float(flat @ flat) < _LARGEST  # one fast pass settles most tables
    if not is_small and max(np.fmax.reduce(flat), -np.fmin.reduce(flat)) > _LARGEST:
        row, column = (int(at[0]) for at in (abs(numbers) > _LARGEST).nonzero())
        value = dense(numbers[[row]])[0, column]
        raise InputError(
            f"{table.place(first_row + row)}, column {quote(features.schema.numbers[column])}: "
            f"the value {value:g} is infinite, or too large to use. Correct it, or leave the cell "
            "blank."
        )


def note_missing(table: Table, features: Features, notes: list[str]) -> None:
    if isinstance(features.numbers, np.ndarray) and np.isnan(features.numbers.sum()):
        rows, columns = np.nonzero(np.isnan(features.numbers))
        where = f"{table.place(rows[0])}, {features.schema.numbers[columns[0]]}"
        notes.append(
            note("Missing numbers are filled with the training mean", len(rows), "cell", where)
        )
