"""Single cells: their text, their blanks, and the lists that some hold."""

import ast
import json
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad\u200e\u200f"))
#: What people, databases and spreadsheets write for a missing value, in lower case.
BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "null", "none", "nil", "missing", "unknown", "<na>"}
    | {"?", ".", "..", "-", "--", "–", "—", "\\n"}
    | {"#n/a", "#n/v", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"}
)


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents, and single plain spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return " ".join(text.split())


def fold(text: str) -> str:
    return tidy(text).casefold()


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)


def cell_text(value: Any) -> str:
    """A typed cell as a person would have written it."""
    if isinstance(value, str):
        return value
    if is_list(value):
        return " | ".join(map(cell_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if pd.isna(value):
        return ""
    is_float = isinstance(value, float | np.floating)
    if is_float and float(value).is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    return str(value)


def as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("").astype("str")
    if pd.api.types.is_integer_dtype(column):
        return column.astype("str").fillna("")
    texts = [cell_text(value) for value in column.astype(object)]
    return pd.Series(texts, column.index, dtype="str", name=column.name)


def map_distinct(texts: "pd.Series[str]", change: Callable[[str], str]) -> "pd.Series[str]":
    """As ``texts.map``, but a text that recurs is changed only once."""
    codes, distinct = pd.factorize(texts)
    changed = pd.array([change(text) for text in distinct.tolist()], "str")
    return pd.Series(changed[codes], texts.index, name=texts.name)


def is_blank(texts: "pd.Series[str]") -> "pd.Series[bool]":
    return texts.str.strip().str.lower().isin(BLANKS)


def is_typed(column: "pd.Series[Any]") -> bool:
    """Whether the column already holds numbers, rather than their spelling."""
    return bool(column.dtype.kind in "iuf")


def holds_number(column: "pd.Series[Any]") -> "pd.Series[bool]":
    """For each cell, whether it is a number rather than the spelling of one."""
    if isinstance(column.dtype, pd.StringDtype):
        return pd.Series(False, column.index)
    return column.notna() & (is_typed(column) or column.astype(object).map(is_number).astype(bool))


def structured(cell: Any) -> Any:
    """The list or the object that a cell holds, also one saved as JSON or as Python prints it.

    >>> structured('["a", 1]'), structured("{'a': [1]}"), structured("[draft] a")
    (['a', 1], {'a': [1]}, None)
    """
    if is_list(cell):
        return list(cell)
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        cell = _parsed(cell.strip())
    return cell if isinstance(cell, list | dict) else None


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        # NumPy prints no commas, and Python would join its neighbouring strings into one.
        return ast.literal_eval(text.replace("' '", "', '").replace("'\n '", "', '"))
    return None
