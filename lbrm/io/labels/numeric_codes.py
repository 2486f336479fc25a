"""Codes that a spreadsheet takes for numbers: it makes 110 of 0110, and 1.1 of 1.10."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from lbrm._utils.errors import quote, quote_all
from lbrm.io.cells import cell_text, is_number

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")


class NumericCodes:
    """
    >>> codes = NumericCodes(["0110", "110", "1.10", "Beef"])
    >>> codes.fitting(110), codes.fitting(1.1), codes.fitting("110")
    (['0110', '110'], ['1.10'], [])
    """

    def __init__(self, codes: Iterable[str]) -> None:
        self._by_value: dict[Decimal, list[str]] = {}
        for code in dict.fromkeys(filter(_NUMBER.fullmatch, codes)):
            self._by_value.setdefault(Decimal(code), []).append(code)

    def fitting(self, cell: Any) -> list[str]:
        """The codes that a number cell may once have been. A text is only itself."""
        text = cell_text(cell) if is_number(cell) else ""
        return self._by_value.get(Decimal(text), []) if text else []


def ambiguous_number(number: str, classes: list[str]) -> str:
    return (
        f"{quote(number)} is stored as a number, which keeps no leading or trailing zeros, and so "
        f"fits several classes: {quote_all(classes)}. Store the column as text, and write the "
        "codes in full."
    )
