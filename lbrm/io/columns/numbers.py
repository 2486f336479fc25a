"""Numbers as people write them: decimal commas, grouping, units and marks for a blank."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError, option, quote
from lbrm._utils.notes import note
from lbrm.dataset.spec import NumberColumn
from lbrm.io.cells import as_text, is_blank, is_number, is_typed
from lbrm.io.columns.units import factor, unit_in_header
from lbrm.io.tables.plain_numbers import EITHER_WAY
from lbrm.io.tables.table import Table

_CURRENCIES = "$€£¥₹"
_WRITTEN = re.compile(
    r"'?(?P<open>\()?(?P<sign>[-+]?)\s*(?P<before>[$€£¥₹]|[A-Z]{3} )?\s*(?P<inner>[-+]?)"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*)(?P<power>[eE][-+]?\d+)?"
    r"(?P<trailing>-?)(?P<after>\s*[%$€£¥₹]|\s*(?:k|m|c|µ)?(?:g|m|l|b|B)|\s+[^\W\d]{1,4})?(?(open)\))"
)
_SPELLING = str.maketrans(
    {"−": "-", "–": "-", "’": "'", "\u00a0": " ", "\u202f": " ", "\u2009": " "}
) | str.maketrans("０１２３４５６７８９．，－＋％￥", "0123456789.,-+%¥")
_PLAIN = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
#: So many numbers with three decimals, and none with two, are no chance beside whole ones.
_TELLING_CELLS = 3
_INFINITE = r"[-+]?(?i:inf|infinity|∞)"
#: What reads as a number with each decimal mark.
_VALID = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?"),
}
_AMBIGUOUS = (
    "is ambiguous: its mark may be a decimal mark or may group thousands",
    "Give the decimal mark with " + option("decimal"),
)


@dataclass(frozen=True)
class Written:
    """A number's spelling, taken apart."""

    sign: str
    digits: str
    power: str
    unit: str

    @classmethod
    def of(cls, text: str) -> "Written | None":
        found = _WRITTEN.fullmatch(text.translate(_SPELLING).strip())
        if not found:
            return None
        negative = found["open"] or "-" in found["sign"] + found["inner"] + found["trailing"]
        unit = ((found["before"] or "") + (found["after"] or "")).strip()
        digits = re.sub("[ ']", "", found["digits"])
        written = cls("-" if negative else "", digits, found["power"] or "", unit)
        return written if written.marks else None

    @property
    def marks(self) -> list[str]:
        """The decimal marks with which it reads as a number."""
        return [mark for mark, valid in _VALID.items() if valid.fullmatch(self.digits)]

    def value(self, mark: str) -> float:
        digits = self.digits.replace("," if mark == "." else ".", "").replace(",", ".")
        return float(self.sign + digits + self.power)


def numeric_share(texts: "pd.Series[str]") -> float:
    """The share of cells, blanks aside, that read as numbers."""
    texts = texts[~is_blank(texts)].str.strip()
    return 1 - int(texts.isin(_words(texts)).sum()) / len(texts) if len(texts) else 0.0


def _words(texts: "pd.Series[str]") -> list[str]:
    """The distinct texts that are no numbers."""
    others = texts[~texts.str.fullmatch(f"{_PLAIN}|{_INFINITE}")].unique()
    return [text for text in others if not Written.of(text)]


class _Cells:
    """One column. Cells that are numbers already, as in a workbook, are never read as text."""

    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name, self.plain = table, name, table.plain.get(name)

    @cached_property
    def typed(self) -> Floats:
        """NaN where a cell is text."""
        column = self.table.frame[self.name]
        if column.dtype != object:
            return np.full(len(column), np.nan)
        return column.where(column.map(is_number).astype(bool), np.nan).to_numpy(float)

    @cached_property
    def texts(self) -> "pd.Series[str]":
        texts = as_text(self.table.frame[self.name].mask(~np.isnan(self.typed), "")).str.strip()
        is_wide = texts.str.contains("[．，０-９]").any()
        return texts.str.translate(_SPELLING) if is_wide else texts

    @cached_property
    def proofs(self) -> dict[str, str]:
        """For each decimal mark, a cell that reads with that mark only."""
        if self.plain:
            return {".": self.plain.proof} if self.plain.proof else {}
        found: dict[str, str] = {}
        for mark in ",.":
            marked = self.texts[self.texts.str.contains(mark, regex=False)]
            for text in marked[~marked.str.fullmatch(EITHER_WAY)].iloc[:500]:
                if (written := Written.of(text)) and len(written.marks) == 1:
                    found.setdefault(written.marks[0], text)
                    break
        return found

    def has(self, mark: str) -> bool:
        if self.plain:
            return mark == "." and self.plain.has_point
        return bool(self.texts.str.contains(mark, regex=False).any())

    def check_points(self) -> None:
        """Where no cell proves the mark, 1.508 beside 944 is how thousands are written too."""
        is_pointed = self.texts.str.contains(".", regex=False)
        whole = self.texts[self.texts.str.fullmatch(r"[1-9]\d+")]
        if min(len(whole), is_pointed.sum()) >= _TELLING_CELLS and whole.str.len().max() <= 3:
            raise self.refuse(self.texts[is_pointed].iloc[0], *_AMBIGUOUS)

    def units(self) -> Counter[str]:
        """How many cells name each unit."""
        found: Counter[str] = Counter()
        for text, times in self.texts[~self.texts.str.fullmatch(_PLAIN)].value_counts().items():
            if (written := Written.of(str(text))) and written.unit:
                found[written.unit] += times
        return found

    def usual_unit(self) -> str:
        if self.plain:
            return ""
        units = self.units()
        bare = self.texts[self.texts.str.fullmatch(r"[-+]?[\d.,]*[1-9][\d.,]*")]
        if len(bare) and (len(units) > 1 or "%" in units):
            cause = f"has no unit, though other cells are in {' and '.join(units)}"
            raise self.refuse(bare.iloc[0], cause, "Give every cell its unit")
        return max(units, key=units.__getitem__, default="")

    def other_words(self, text: str) -> str:
        """Of the cells that hold no number, besides the first with this ``text``."""
        rows = np.flatnonzero(self.texts.isin(_words(self.texts[~is_blank(self.texts)])))
        rows = rows[rows != np.argmax(self.texts == text)].tolist()
        return f", and {len(rows):,} more from {self.table.place(rows[0])} on" if rows else ""

    def refuse(self, text: str, cause: str, mend: str) -> InputError:
        place = self.table.place(int(np.argmax(self.texts == text)))
        return InputError(
            f"{place}, column {quote(self.name)}: {quote(text)} {cause}. " + mend + "."
        )


def fit_numbers(table: Table, names: Sequence[str], decimal: str | None) -> list[NumberColumn]:
    """Each column's decimal mark and unit."""
    spelt = _spelt_columns(table, names)
    marks = _decimal_marks(spelt, dict.fromkeys(names), decimal)
    for name, cells in spelt.items():
        if marks[name] is None and cells.has(".") and not cells.has(","):
            cells.check_points()
            marks[name] = "."
    return [
        NumberColumn(name, marks[name], spelt[name].usual_unit() if name in spelt else "")
        for name in names
    ]


def read_numbers(
    table: Table, columns: Sequence[NumberColumn], decimal: str | None, notes: list[str]
) -> list[Floats]:
    """The columns have the table's own names."""
    spelt = _spelt_columns(table, [column.name for column in columns])
    marks = _decimal_marks(spelt, {column.name: column.decimal for column in columns}, decimal)
    repairs: dict[str, dict[str, str]] = {}
    values = []
    for column in columns:
        if column.name not in spelt:
            values.append(_typed(table.frame[column.name]))
            continue
        cells, mark = spelt[column.name], marks[column.name]
        # Against no saved mark, a comma matters only to cells that have a point.
        if not decimal and mark not in (None, column.decimal or ("." if cells.has(".") else mark)):
            what = "The file proves another decimal mark than training did, and was read with it"
            example = next(iter(cells.proofs.values()), cells.texts.iloc[0])
            repairs.setdefault(what, {})[column.name] = example
        values.append(_read(cells, column, mark, repairs))
    for what, examples in repairs.items():
        name, example = next(iter(examples.items()))
        notes.append(note(what, len(examples), "column", f"{name}: {example}"))
    return values


def _typed(column: "pd.Series[Any]") -> Floats:
    kind = np.float32 if column.dtype == np.float32 else np.float64
    return column.to_numpy(dtype=kind, na_value=np.nan)


def _spelt_columns(table: Table, names: Sequence[str]) -> dict[str, _Cells]:
    return {
        name: _Cells(table, name)
        for name in names
        if name in table.plain or (name in table.frame and not is_typed(table.frame[name]))
    }


def _decimal_marks(
    spelt: dict[str, _Cells], saved: dict[str, str | None], given: str | None
) -> dict[str, str | None]:
    """The user's word; else the saved marks, unless the table proves others."""
    if given not in (None, ".", ","):
        raise InputError(f"the decimal mark is a point or a comma, not {quote(given)}.")
    if given:
        return dict.fromkeys(saved, given)
    proven = {}
    for name, cells in spelt.items():
        if len(cells.proofs) > 1:
            cause = f"has another decimal mark than {quote(cells.proofs['.'])}"
            raise cells.refuse(cells.proofs[","], cause, "Use one mark in the column")
        if cells.proofs:
            (proven[name],) = cells.proofs
    throughout = next(iter(proven.values())) if len(set(proven.values())) == 1 else None
    changed = any(saved[name] not in (None, mark) for name, mark in proven.items())
    return {
        name: proven.get(name) or (throughout if changed else None) or mark or throughout
        for name, mark in saved.items()
    }


def _read(
    cells: _Cells, column: NumberColumn, mark: str | None, repairs: dict[str, dict[str, str]]
) -> Floats:
    unit = cells.usual_unit() if column.unit is None else column.unit
    if cells.plain and not (mark == "," and cells.has(".")) and unit != "%":
        return cells.plain.values
    texts, values = cells.texts, cells.typed.copy()
    plain = texts.str.fullmatch(r"[-+]?[0-9]+" if mark == "," else _PLAIN).to_numpy() & (
        unit != "%"
    )
    values[plain] = texts[plain].astype("float64[pyarrow]").to_numpy(float)
    rest = ~plain & ~is_blank(texts).to_numpy()
    parsed = {}
    for text in texts[rest].unique():
        parsed[text], repair = _parse(cells, text, mark, unit)
        repairs.setdefault(repair, {}).setdefault(column.name, text)
    values[rest] = texts[rest].map(parsed).to_numpy(float)
    return values


def _parse(cells: _Cells, text: str, mark: str | None, unit: str) -> tuple[float, str]:
    """A cell's value in the column's unit, and what was done to get it."""
    if re.fullmatch(_INFINITE, text):
        return np.inf, "Infinities were read"  # and are refused, with those of typed columns
    written = Written.of(text)
    if not written or (mark and mark not in written.marks):
        mend = "Correct or empty the cell" + cells.other_words(text)
        mend += ". If the column holds no numbers, train with " + option("roles", "category")
        mend += ", " + option("roles", "text") + " or " + option("ignore")
        raise cells.refuse(text, "is not a number like the others", mend)
    if mark is None and len(written.marks) > 1 and "," in written.digits:
        raise cells.refuse(text, *_AMBIGUOUS)
    value = written.value(mark or written.marks[0])
    if not written.unit:
        if unit == "%" and abs(value) > 1:
            raise cells.refuse(text, "has no % sign, unlike the training rows", "Add it")
        return value, "Decimal commas or digit groups were read"
    if written.unit == "%" and unit in ("%", ""):
        return value / 100, "Percentages were read as shares"
    # A spreadsheet keeps a currency in the cell's format, so bare numbers may well have had it.
    currency = written.unit if written.unit in _CURRENCIES else ""
    target = unit or unit_in_header(cells.name) or currency
    scale = factor(written.unit, target)
    if scale is None:
        known = f"the column is in {target}" if target else "the training rows had none"
        raise cells.refuse(text, f"has another unit: {known}", "Convert it")
    return (
        value * scale,
        "Numbers were read without their units"
        if scale == 1
        else f"Units were converted to {target}",
    )
