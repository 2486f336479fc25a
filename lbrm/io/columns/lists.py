"""Columns whose cells are lists: vectors of numbers, and classes with their scores."""

import re
from contextlib import suppress
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils import limits
from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError, count, option, quote
from lbrm.dataset.spec import ScoresColumn, VectorColumn
from lbrm.io.cells import BLANKS, cell_text, is_list, is_number, structured, tidy
from lbrm.io.tables.table import Table

# As JSON, Python, NumPy, PyTorch and PostgreSQL write them.
_BRACKETED = re.compile(r"\s*(?:\w+\()?[\[{]([^\[\]{}]*)[\]}](?:[^\[\]]*\))?\s*")
_SHORTENED = re.compile(r"\s*(?:\w+\()?\[[-+\d.eE,\s]+\.\.\.")
_SCORE_KEY = re.compile(r"score|prob|conf|logit|^p$", re.I)
_CLASS_KEY = re.compile(r"label|class|name|categ", re.I)
_LOOK_AT = 50  # cells
#: A column holds lists if over this share of its cells does. The others are refused when read.
_LISTS_IN_A_LIST_COLUMN = 0.8


def vector_in(cell: Any) -> Floats | None:
    if isinstance(cell, str):
        if not (found := _BRACKETED.fullmatch(cell)):
            return None
        items = re.sub("[,;]", " ", re.sub(r"None|null|NULL", "nan", found[1])).split()
    elif isinstance(cell, np.ndarray) and cell.dtype.kind in "iuf":
        return cell.ravel()
    elif is_list(cell) and all(item is None or is_number(item) for item in cell):
        items = list(cell)
    else:
        return None
    with suppress(ValueError):
        return np.array(items, dtype=float)
    return None


def names_in(cell: Any) -> list[str]:
    """The items of a list or a tuple, as text.

    >>> names_in("('a', 'b')"), names_in("[3 14]"), names_in("a")
    (['a', 'b'], ['3', '14'], [])
    """
    if isinstance(cell, str):
        cell = re.sub(r"^\((.*)\)$", r"[\1]", cell)
    items: Any = structured(cell) or vector_in(cell)
    return [tidy(cell_text(item)) for item in items] if is_list(items) else []


def scores_in(cell: Any) -> list[tuple[str, float]] | None:
    """Classes with their scores: from records of both, from pairs, or from an object of classes."""
    content, scores = structured(cell), []
    for item in content.items() if isinstance(content, dict) else content or ():
        fields = item if isinstance(item, dict) else dict(enumerate(item if is_list(item) else ()))
        names = sorted(fields, key=lambda key: not _CLASS_KEY.search(str(key)))
        numbers = [key for key in names[1:] if is_number(fields[key])]
        if not numbers:
            return None
        score = min(numbers, key=lambda key: not _SCORE_KEY.search(str(key)))
        scores.append((tidy(cell_text(fields[names[0]])), float(fields[score])))
    return scores or None


def _is_empty(cell: Any) -> bool:
    if is_list(cell):
        return not len(cell)
    return not isinstance(cell, dict) and cell_text(cell).strip().lower() in BLANKS | {"[]"}


def _first_cells(column: "pd.Series[Any]") -> list[Any]:
    cells = column.dropna().iloc[: 20 * _LOOK_AT]
    return list(islice(filterfalse(_is_empty, cells), _LOOK_AT))


def holds_vectors(column: "pd.Series[Any]") -> bool:
    cells = _first_cells(column)
    found = sum(vector_in(c) is not None or bool(_SHORTENED.match(str(c))) for c in cells)
    return found > _LISTS_IN_A_LIST_COLUMN * len(cells)


def holds_scores(column: "pd.Series[Any]") -> bool:
    cells = _first_cells(column)
    return sum(scores_in(cell) is not None for cell in cells) > _LISTS_IN_A_LIST_COLUMN * len(cells)


def fit_vectors(table: Table, name: str) -> VectorColumn:
    vectors = map(vector_in, _first_cells(table.frame[name]))
    lengths = [len(vector) for vector in vectors if vector is not None]
    length = max(lengths, key=lengths.count, default=0)
    limits.at_most(length, limits.COLUMNS, "numbers in a vector", "Use shorter vectors.")
    return VectorColumn(name, length)


def read_vectors(table: Table, column: VectorColumn) -> Floats:
    """An empty cell is a vector of missing numbers."""
    limits.require_memory(8 * len(table) * column.length, "reading it", "Use fewer rows.")
    values = np.full((len(table), column.length), np.nan)
    for row, cell in enumerate(table.column(column.name)):
        if (vector := vector_in(cell)) is not None and len(vector) == column.length:
            values[row] = vector
        elif not _is_empty(cell):
            if vector is not None:
                cause = (
                    f"has {count(len(vector), 'number')}, but the column’s have {column.length:,}"
                )
            elif _SHORTENED.match(str(cell)):
                cause = "was cut short with “...” when it was saved"
            else:
                cause = "is not a list of numbers"
            raise InputError(
                f"{table.place(row)}, column {quote(column.name)}: {quote(cell)} {cause}. Save "
                "whole vectors of one length, or set the column apart with "
                + option("roles", "text")
                + " or "
                + option("ignore")
                + "."
            )
    return values


def fit_scores(table: Table, name: str) -> ScoresColumn:
    classes = {each for cell in table.frame[name] for each, _ in scores_in(cell) or ()}
    return ScoresColumn(name, tuple(sorted(classes)))


def read_scores(table: Table, column: ScoresColumn) -> Floats:
    position = {name: at for at, name in enumerate(column.classes)}
    values = np.full((len(table), len(position)), np.nan)
    for row, cell in enumerate(table.column(column.name)):
        for name, score in scores_in(cell) or ():
            if name not in position or not np.isnan(values[row, position[name]]):
                cause = (
                    "is listed twice" if name in position else "was not among the study’s scores"
                )
                raise InputError(
                    f"{table.place(row)}, column {quote(column.name)}: the class {quote(name)} "
                    f"{cause}."
                )
            values[row, position[name]] = score
    return values
