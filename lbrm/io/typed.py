"""One number that someone has typed. No column is there to prove its decimal mark."""

import math
from collections.abc import Sequence

import numpy as np

from lbrm._utils.errors import InputError, quote
from lbrm.io.columns.numbers import Written


class AmbiguousNumberError(InputError):
    """Its mark may be a decimal mark, or may group thousands."""

    def __init__(self, text: str, readings: Sequence[float], unit: str) -> None:
        self.readings, self.unit = sorted(readings), unit
        super().__init__(f"is {quote(text)} {' or '.join(map(spelt, self.readings))}?")


def spelt(value: float) -> str:
    """
    >>> spelt(2.5), spelt(1e6), spelt(0.1 + 0.2)
    ('2.5', '1000000', '0.3')
    """
    return np.format_float_positional(value, 12, fractional=False, trim="-")


def read_typed(
    text: str,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    whole: bool = False,
    measured: bool = False,
    units: Sequence[str] | None = (),
) -> tuple[float, str]:
    """The number and its unit, where only one reading fits.

    :param measured: three decimals are usual, so a point is a decimal mark unless a 0 ends them.
    :param units: those that may stand beside the number; None for any.

    >>> read_typed("2,50"), read_typed("50.000", 1, whole=True), read_typed("9 %", units=["%"])
    ((2.5, ''), (50000.0, ''), (9.0, '%'))
    >>> read_typed("1,200")
    Traceback (most recent call last):
    lbrm.io.typed.AmbiguousNumberError: is “1,200” 1.2 or 1200?
    """
    if not text.strip():
        raise InputError("type a number.")
    written = Written.of(text)
    if not written or (written.unit and units is not None and written.unit not in units):
        raise InputError(f"{quote(text)} is not a number.")
    marks = written.marks
    if len(marks) > 1:
        if whole:  # nobody gives a count three decimals
            marks = ["," if "." in written.digits else "."]
        elif measured and "." in written.digits and not written.digits.endswith("0"):
            marks = ["."]
    readings = {written.value(mark) for mark in marks}
    fitting = [value for value in readings if math.isfinite(value) and low <= value <= high]
    if not fitting:
        bounds = f" from {spelt(low)} to {high:,.15g}" if math.isfinite(high) else ""
        raise InputError(f"{quote(text)} is not a number{bounds}.")
    if len(fitting) > 1:
        raise AmbiguousNumberError(text, fitting, written.unit)
    if whole and not fitting[0].is_integer():
        raise InputError(f"{quote(text)} is not a whole number.")
    return fitting[0], written.unit
