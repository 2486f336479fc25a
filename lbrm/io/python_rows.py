"""New rows as a program holds them: dicts, vectors and arrays, which have no header."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError, count, quote_all
from lbrm.dataset.spec import TableSpec
from lbrm.io.cells import is_list, structured
from lbrm.io.tables.table import from_matrix

_NUMBERS = {int, float, np.float64, np.float32, np.int64}


def plain_numbers(row: Any, spec: TableSpec) -> Floats | None:
    """1 × features, if the row has just those, as numbers that need no reading."""
    names = spec.schema.numbers
    if spec.given_columns != names:
        return None
    cells = [row.get(name) for name in names] if isinstance(row, Mapping) else row
    if isinstance(cells, np.ndarray):
        is_plain = cells.dtype.kind in "iuf" and cells.shape == (len(names),)
    else:
        is_plain = is_list(cells) and len(cells) == len(names) and set(map(type, cells)) <= _NUMBERS
    return np.array([cells], float) if is_plain else None


def as_table(rows: Any, spec: TableSpec) -> Any:
    """Something that `read_table` takes. A dict or a vector is one row."""
    if isinstance(rows, pd.Series) and set(spec.given_columns) <= set(rows.index):
        rows = rows.to_dict()
    if isinstance(rows, Mapping):
        return pd.DataFrame(rows if _holds_columns(rows, spec) else [rows])
    if is_list(rows) and len(rows) and all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(list(rows))
    return _from_array(rows, spec) if is_list(rows) or sparse.issparse(rows) else rows


def _holds_columns(rows: Mapping[str, Any], spec: TableSpec) -> bool:
    """Whether it has a list where a row would have one value."""
    single = [rows[name] for name in spec.schema.names if name in rows]
    if not (single and all(is_list(each) or isinstance(each, pd.Series) for each in single)):
        return False
    lists = [rows[name] for name in (spec.log.lists if spec.log else ()) if name in rows]
    if lists and not any(is_list(structured(item)) for item in lists[0]):
        return False  # one row's sampled answers
    if len({len(each) for each in rows.values() if is_list(each)}) > 1:
        raise InputError("the dict’s columns must all have one length.")
    return True


def _from_array(rows: Any, spec: TableSpec) -> Any:
    """Its columns are the features in the training table's order, if they are of one kind."""
    names, schema = spec.given_columns, spec.schema
    array = rows if sparse.issparse(rows) or isinstance(rows, np.ndarray) else _stacked(rows)
    is_vector = len(names) == 1 and len(schema.numbers) > 1 and array.dtype.kind in "iuf"
    width = len(schema.numbers) if is_vector else len(names)
    if array.ndim == 1:
        array = array.reshape((-1, 1) if width == 1 else (1, -1))
    if all(re.fullmatch(r"x\d+", name) for name in names):
        return array  # it was trained on an array, whose columns are named by position
    if not spec.embedded and sum(map(bool, (schema.numbers, schema.categories, schema.texts))) > 1:
        raise InputError(
            f"this model’s columns are of several kinds, so give them by name: {quote_all(names)}."
        )
    if array.ndim == 2 and array.shape[1] != width:
        raise InputError(
            f"a row has {count(array.shape[1], 'value')}, and the model needs {width:,}: "
            f"{quote_all(names)}."
        )
    return (
        pd.DataFrame({names[0]: list(array)})
        if is_vector
        else from_matrix("the array", array, names)
    )


def _stacked(rows: Any) -> Any:
    try:
        return np.array(rows)
    except ValueError:
        raise InputError("the rows must all have one length.") from None
