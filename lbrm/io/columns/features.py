"""From a table's columns to `Features`: fit a `TableSpec` once, and apply it to any table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Matrix
from lbrm._utils.errors import InputError, count, quote, quote_all, suggest
from lbrm._utils.notes import note
from lbrm.dataset.features import Features, Streamed, dense, folded
from lbrm.dataset.outliers import usual_range
from lbrm.dataset.spec import CategoryColumn, NumberColumn, ScoresColumn, TableSpec, VectorColumn
from lbrm.io.cells import BLANKS, as_text, is_blank, map_distinct, tidy
from lbrm.io.columns import lists
from lbrm.io.columns.numbers import fit_numbers, read_numbers
from lbrm.io.tables.table import Table

_NAMED_STRAYS, _MANY_COLUMNS, _LEAST_CODE = 5, 200, 998
_LARGEST = 1e30  # beyond this, squares overflow in 64 bits and values in 32 soon after


def fit_spec(table: Table, roles: Mapping[str, str], decimal: str | None) -> TableSpec:
    """``roles`` has every column, in the table's order."""

    def named(role: str) -> list[str]:
        return [name for name in roles if roles[name] == role]

    numeric: dict[str, NumberColumn | VectorColumn | ScoresColumn] = {
        column.name: column for column in fit_numbers(table, named("number"), decimal)
    }
    numeric |= {name: lists.fit_vectors(table, name) for name in named("vector")}
    numeric |= {name: lists.fit_scores(table, name) for name in named("scores")}
    categories = (_fit_category(name, _words(table, name)) for name in named("category"))
    return TableSpec(
        tuple(numeric[name] for name in roles if name in numeric),
        tuple(categories),
        tuple(named("text")),
    )


def _fit_category(name: str, values: "pd.Series[str]") -> CategoryColumn:
    distinct = values.drop_duplicates()
    codes = distinct[distinct.str.fullmatch(r"\d+")]
    is_padded = codes.str.len().nunique() == 1 and codes.str.match(r"0\d").any()
    not_blank = tuple(sorted(BLANKS & set(distinct.str.lower())))
    return CategoryColumn(name, not_blank, len(codes.iloc[0]) if is_padded else 0)


def read_features(table: Table, spec: TableSpec, decimal: str | None, notes: list[str]) -> Features:
    """The spec's columns, in its order, wherever they stand in the table."""
    matches = zip(spec.columns, table.match(spec.columns), strict=True)
    found = {name: column for name, column in matches if column is not None}
    if missing := [name for name in spec.columns if name not in found]:
        spare = set(table.columns) - set(found.values())
        raise InputError(
            f"{count(len(missing), 'column')} that the model needs cannot be found: "
            f"{quote_all(missing)}.{suggest(missing[0], spare)} Add or rename what is missing; "
            "cells may be blank."
        )
    words = {}
    for column in spec.categories:
        values = _words(table, found[column.name])
        if column.width:
            values = values.mask(values.str.fullmatch(r"\d+"), values.str.zfill(column.width))
        blank = is_blank(values) & ~values.str.lower().isin(column.not_blank)
        words[column.name] = values.mask(blank, "")
    words |= {name: _words(table, found[name]) for name in spec.texts}
    numeric = [
        each if each.name == found[each.name] else replace(each, name=found[each.name])
        for each in spec.numbers
    ]
    frame = pd.DataFrame(words, index=table.frame.index).reset_index(drop=True)
    return Features(spec.schema, _numbers(table, numeric, decimal, notes), frame)


def _words(table: Table, name: str) -> "pd.Series[str]":
    return map_distinct(as_text(table.column(name)), tidy)


def _numbers(
    table: Table,
    columns: list[NumberColumn | VectorColumn | ScoresColumn],
    decimal: str | None,
    notes: list[str],
) -> Matrix:
    in_block = {name: at for at, name in enumerate(table.block_names)}
    own = [column for column in columns if column.name not in in_block]
    single = [column for column in own if isinstance(column, NumberColumn)]
    values = dict(zip(single, read_numbers(table, single, decimal, notes), strict=True))
    parts = [
        lists.read_vectors(table, column)
        if isinstance(column, VectorColumn)
        else lists.read_scores(table, column)
        if isinstance(column, ScoresColumn)
        else values[column]
        for column in own
    ]
    numbers = np.vstack([part.T for part in parts]).T if parts else np.empty((len(table), 0))
    if table.block is None or len(own) == len(columns):
        return numbers
    shared = [column for column in columns if column.name in in_block]
    block = table.block.select(np.array([in_block[column.name] for column in shared]))
    if not own:
        return block.numbers
    names = (name for column in own + shared for name in column.features)
    position = {name: at for at, name in enumerate(names)}
    matrix = block.loaded().numbers
    joined = (
        sparse.hstack([numbers, matrix], "csr")
        if sparse.issparse(matrix)
        else np.hstack([numbers, matrix])
    )
    return joined[:, [position[name] for column in columns for name in column.features]]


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


def note_spellings(features: Features, notes: list[str]) -> None:
    for name in features.schema.categories:
        usual: dict[str, str] = {}
        values = features.words[name].value_counts().index
        if rarer := [value for value in values if usual.setdefault(folded(value), value) != value]:
            what = f"Values of {quote(name)} that differ only in case or width count as one"
            pair = f"{rarer[0]}” and “{usual[folded(rarer[0])]}"
            notes.append(note(what, len(rarer), "pair", pair))


def note_strays(table: Table, features: Features, notes: list[str]) -> None:
    if not isinstance(numbers := features.numbers, np.ndarray):
        return
    low, high = usual_range(numbers)
    if numbers.shape[1] > _MANY_COLUMNS:  # pixels or counts, which share one range
        low, high = np.minimum(low, -_LEAST_CODE), np.maximum(high, _LEAST_CODE)
    bounded = np.flatnonzero(np.isfinite(low) | np.isfinite(high))
    values = numbers[:, bounded]
    rows, columns = np.nonzero((values < low[bounded]) | (values > high[bounded]))
    if len(rows):
        worst = np.argsort(-np.abs(values[rows, columns]), kind="stable")[:_NAMED_STRAYS]
        cells = (
            f"{table.place(row)}, {features.schema.numbers[bounded[at]]}: {values[row, at]:g}"
            for row, at in zip(rows[worst], columns[worst], strict=True)
        )
        examples = f"such as {quote_all(cells)}" if len(rows) > len(worst) else quote_all(cells)
        notes.append(
            "Numbers far outside the rest of their column may be codes for a missing value, and "
            f"our models take them as missing: {count(len(rows), 'cell')}, {examples}."
        )
