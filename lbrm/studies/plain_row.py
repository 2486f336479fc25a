"""One new row whose cells need no reading, and so no table, which would be slow."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from lbrm.dataset.spec import CategoryColumn, TableSpec
from lbrm.io.cells import BLANKS, is_number, tidy
from lbrm.io.python_rows import plain_numbers
from lbrm.models.one_row import Row

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def plain_row(row: Any, spec: TableSpec) -> Row | None:
    """None if any cell is absent, or might mean something else than it seems to."""
    schema = spec.schema
    if spec.log:
        return None
    if (typed := plain_numbers(row, spec)) is not None:
        return Row(schema, typed, {})
    if not isinstance(row, Mapping) or spec.given_columns != schema.names:
        return None
    numbers = [_number(row.get(column.name), column) for column in spec.numbers]
    cells: dict[str, Any] = {
        each.name: _category(row.get(each.name), each) for each in spec.categories
    }
    cells |= {name: _text(row.get(name)) for name in spec.texts}
    if None in numbers or None in cells.values():
        return None
    return Row(schema, np.array([numbers], float), cells)


def _number(cell: Any, column: Any) -> float | None:
    if isinstance(cell, str):
        if column.decimal != "," and column.unit != "%" and _PLAIN_NUMBER.fullmatch(cell):
            return float(cell)
        return None if cell else math.nan
    return float(cell) if is_number(cell) else None


def _category(cell: object, column: CategoryColumn) -> str | None:
    value = _text(cell)
    return None if value and (value.lower() in BLANKS or len(value) < column.width) else value


def _text(cell: object) -> str | None:
    return tidy(cell) if isinstance(cell, str) else None
