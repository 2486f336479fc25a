"""Columns of numbers as a program writes them, which Arrow reads far faster than we can."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from lbrm._utils.arrays import Floats
from lbrm.io.cells import BLANKS

#: A number whose mark may be a decimal mark, or may group thousands.
EITHER_WAY = r"\D*[1-9]\d{0,2}[.,]\d{3}\D*"

_FIRST_CELLS = 20
_BLANKS = BLANKS | {blank.upper() for blank in BLANKS}
_NUMBER = re.compile(r"[-+\d.eE]+")


@dataclass(frozen=True, eq=False)
class PlainNumbers:
    """A column in which each cell is blank, or digits with at most a sign, point and exponent."""

    values: Floats
    has_leading_zero: bool
    has_point: bool
    #: A cell whose point cannot group thousands, or "".
    proof: str


def plain_columns(frame: pd.DataFrame) -> dict[str, PlainNumbers]:
    texts = {
        str(name): pa.array(column.array)
        for name, column in frame.items()
        if isinstance(column.dtype, pd.StringDtype)
    }
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        found = zip(texts, pool.map(_read, texts.values()), strict=True)
    return {name: numbers for name, numbers in found if numbers}


def _read(cells: Any) -> PlainNumbers | None:
    first = [cell for cell in cells[:_FIRST_CELLS].to_pylist() if cell and cell not in _BLANKS]
    if not all(map(_NUMBER.fullmatch, first)):
        return None  # Arrow would take long to say so
    if (values := _cast(cells)) is None:
        cells = compute.if_else(compute.is_in(cells, pa.array(_BLANKS)), None, cells)
        values = _cast(cells)
    if values is None or np.isinf(values).any() or np.isnan(values).all():
        return None
    # Only such cells sort from 00 to just after 09, and comparing is far quicker than a pattern.
    padded = compute.and_(compute.greater_equal(cells, "00"), compute.less(cells, "0:"))
    return PlainNumbers(values, bool(compute.any(padded).as_py()), *_point_and_proof(cells, first))


def _point_and_proof(cells: Any, first: list[str]) -> tuple[bool, str]:
    if proof := next((c for c in first if "." in c and not re.fullmatch(EITHER_WAY, c)), ""):
        return True, proof
    if not compute.any(has_point := compute.match_substring(cells, ".")).as_py():
        return False, ""
    cells = cells.filter(has_point)
    proofs = cells.filter(compute.invert(compute.match_substring_regex(cells, f"^{EITHER_WAY}$")))
    return True, proofs[0].as_py() if len(proofs) else ""


def _cast(cells: Any) -> Floats | None:
    try:
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
