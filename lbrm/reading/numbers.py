"""Numbers as people write them: decimal commas, grouping, units and marks for a blank."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from lbrm.base.arrays import Floats
from lbrm.base.errors import InputError, quote
from lbrm.reading.tables.table import Table, as_text

_BLANKS = frozenset(
    [
        "",
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "nan",
        "null",
        "none",
        "nil",
        "missing",
        "unknown",
        "<na>",
        "?",
        ".",
        "..",
        "-",
        "--",
        "–",
        "—",
        "\\n",
        "#n/a",
        "#n/v",
        "#nv",
        "#div/0!",
        "#value!",
        "#num!",
        "#ref!",
        "#null!",
        "#name?",
    ]
)
_WRITTEN = re.compile(
    r"'?(?P<open>\()?(?P<sign>[-+]?)\s*(?P<before>[$€£¥₹]|[A-Z]{3} )?\s*(?P<inner>[-+]?)"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?P<power>[eE][-+]?\d+)?"
    r"(?P<trailing>-?)(?P<after>\s*[%$€£¥₹]|\s*(?:k|m|c|µ)?(?:g|m|l|b|B)|\s+[^\W\d]{1,4})?(?(open)\))"
)
_SPELLING = str.maketrans(
    {"−": "-", "–": "-", "’": "'", "\u00a0": " ", "\u202f": " ", "\u2009": " "}
)
_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_INFINITE = r"[-+]?(?i:inf|infinity|∞)"
#: What reads as a number with each decimal mark.
_VALID = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?"),
}


def is_typed(column: "pd.Series[Any]") -> bool:
    """Whether the column already holds numbers, rather than their spelling."""
    return bool(column.dtype.kind in "iuf")


def is_blank(texts: "pd.Series[str]") -> "pd.Series[bool]":
    return texts.str.strip().str.lower().isin(_BLANKS)


def _written(text: str) -> re.Match[str] | None:
    return _WRITTEN.fullmatch(text.translate(_SPELLING).strip())


def _marks(text: str) -> set[str]:
    """The decimal marks with which this reads as a number."""
    found = _written(text)
    digits = re.sub("[ ']", "", found["digits"]) if found else "?"
    return {mark for mark, valid in _VALID.items() if valid.fullmatch(digits)}


def numeric_share(texts: "pd.Series[str]") -> float:
    """The share of cells, blanks aside, that read as numbers."""
    texts = texts[~is_blank(texts)].str.strip()
    others = texts[~texts.str.fullmatch(f"{_PLAIN}|{_INFINITE}")].value_counts()
    failed = sum(times for text, times in others.items() if not _marks(str(text)))
    return 1 - failed / len(texts) if len(texts) else 0.0


def _evidence(texts: "pd.Series[str]") -> dict[str, str]:
    """For each decimal mark, a value that reads with that mark only."""
    texts = texts.iloc[:20_000]
    found: dict[str, str] = {}
    for mark in ",.":
        for text in texts[texts.str.contains(mark, regex=False)].iloc[:500].unique():
            if len(marks := _marks(text)) == 1:
                found.setdefault(marks.pop(), text)
                break
    return found


class NumberReader:
    """Reads a table's number columns, with one idea of its decimal mark."""

    def __init__(self, table: Table, columns: Iterable[str], decimal: str | None) -> None:
        if decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is a point or a comma, not {quote(decimal)}.")
        self.table, self.decimal = table, decimal
        spelt = [name for name in columns if not is_typed(table.frame[name])]
        self.texts = {name: as_text(table.frame[name]).str.strip() for name in spelt}
        self.evidence = {name: _evidence(texts) for name, texts in self.texts.items()}
        #: For the notes: what was done, in which columns, with an example.
        self.repairs: dict[str, list[str]] = {}

    def read(self, name: str) -> Floats:
        if name not in self.texts:
            column = self.table.frame[name]
            kind = np.float32 if column.dtype == np.float32 else np.float64
            return column.to_numpy(dtype=kind, na_value=np.nan)
        texts, mark = self.texts[name], self._mark(name)
        values = np.full(len(texts), np.nan)
        plain = texts.str.fullmatch(_PLAIN if mark == "." else r"[-+]?\d+").to_numpy()
        values[plain] = texts[plain].astype("float64[pyarrow]").to_numpy(float)
        rest = ~plain & ~is_blank(texts).to_numpy()
        if rest.any():
            units: dict[str, str] = {}
            parsed = {text: self._parse(name, text, mark, units) for text in texts[rest].unique()}
            if "%" in units and plain.any() and np.any(values[plain] != 0):
                units[""] = texts[plain].iloc[0]
            if len(units) > 1:
                one, other = list(units.values())[:2]
                raise self._refuse(
                    name, other, f"has another unit than {quote(one)}", "Use one unit"
                )
            what = "Units were left off" if units else "Decimal commas or digit groups were read"
            self.repairs.setdefault(what, []).append(f"{name}: {next(iter(parsed))}")
            values[rest] = texts[rest].map(parsed).to_numpy(float)
        return values

    def _mark(self, name: str) -> str | None:
        """The user's word, else the column's own evidence, else the whole table's."""
        own = self.evidence[name]
        if self.decimal or len(own) == 1:
            return self.decimal or next(iter(own))
        if own:
            cause = f"has another decimal mark than {quote(own['.'])}"
            raise self._refuse(name, own[","], cause, "Use one mark in the column")
        marks = {mark for found in self.evidence.values() for mark in found}
        if len(marks) == 1:
            return marks.pop()
        return None if marks or self.texts[name].str.contains(",", regex=False).any() else "."

    def _parse(self, name: str, text: str, mark: str | None, units: dict[str, str]) -> float:
        if re.fullmatch(_INFINITE, text):
            return np.inf  # refused later, with the infinities of typed columns
        found, marks = _written(text), _marks(text)
        if not found or not marks or (mark and mark not in marks):
            mend = "Correct or empty the cell, or pass the column to --category, --text or --ignore"
            raise self._refuse(name, text, "is not a number like the others", mend)
        digits = re.sub("[ ']", "", found["digits"])
        if mark is None and len(marks) > 1 and not digits.isdigit():
            cause = "is ambiguous: its mark may be a decimal mark or may group thousands"
            raise self._refuse(name, text, cause, "Give the decimal mark with --decimal")
        mark = mark or min(marks)
        digits = digits.replace("," if mark == "." else ".", "").replace(",", ".")
        if unit := ((found["before"] or "") + (found["after"] or "")).strip():
            units.setdefault(unit, text)
        negative = found["open"] or "-" in found["sign"] + found["inner"] + found["trailing"]
        value = float(("-" if negative else "") + digits + (found["power"] or ""))
        return value / 100 if unit == "%" else value

    def _refuse(self, name: str, text: str, cause: str, mend: str) -> InputError:
        place = self.table.place(int(np.argmax(self.texts[name] == text)))
        return InputError(f"{place}, column {quote(name)}: {quote(text)} {cause}. {mend}.")
