"""The terms of prices that no slider sets, as a URL's parameters; and back."""

import re
from collections.abc import Mapping
from dataclasses import replace

from lbrm._utils.errors import InputError, quote
from lbrm.app.state.forms import MOST_CURRENCY_LETTERS, MOST_MONTHLY_ROWS
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.prices import PriceLine, Prices
from lbrm.explorer.view import url_number
from lbrm.io.typed import read_typed

NAMES = ("currency", "volume", "prices")
_NONE, _TOO_MANY = "none", "too-many"
#: Proxies commonly refuse an address of over 8,000 letters.
_MOST_LETTERS = 6_000


def parameters_of(prices: Prices) -> dict[str, str]:
    """
    >>> parameters_of(Prices(10, 2, (PriceLine(1, None, 0.0), PriceLine(3, 7, 99.5))))
    {'volume': '10000', 'prices': '1__0.0~3_7_99.5'}
    """
    lines = "~".join(
        f"{line.answer}_{'' if line.truth is None else line.truth}_{line.price}"
        for line in prices.lines
    )
    listed = _TOO_MANY if len(lines) > _MOST_LETTERS else lines or _NONE
    values = (prices.currency, str(prices.monthly_rows), listed)
    return {name: value for name, value in zip(NAMES, values, strict=True) if value}


def followed(
    prices: Prices, tree: Hierarchy, link: Mapping[str, str], ignored: dict[str, InputError]
) -> Prices:
    """With the link's terms, as far as they make sense."""
    prices = replace(prices, currency=link.get("currency", prices.currency)[:MOST_CURRENCY_LETTERS])
    try:
        if "volume" in link:
            rows = read_typed(link["volume"], 1, MOST_MONTHLY_ROWS, whole=True)[0]
            prices = replace(prices, monthly_rows=int(rows))
    except InputError as error:
        ignored["volume"] = error
    try:
        if "prices" in link:
            prices = replace(prices, lines=_lines(link["prices"], tree))
    except InputError as error:
        ignored["prices"] = error
    return prices


def _lines(text: str, tree: Hierarchy) -> tuple[PriceLine, ...]:
    if text == _TOO_MANY:
        raise InputError(
            "its branches had more prices than an address can hold, so the costs here are not the "
            "sender’s. Ask for the study’s file, which holds them all."
        )
    return () if text == _NONE else tuple(_line(each, tree) for each in text.split("~"))


def _line(text: str, tree: Hierarchy) -> PriceLine:
    found = re.fullmatch(r"([0-9]{1,9})_([0-9]{0,9})_(.+)", text)
    if not found or max(int(found[1]), int(found[2] or 0)) >= len(tree):
        raise InputError(f"{quote(text)} is not the price of a branch of this data.")
    return PriceLine(int(found[1]), int(found[2]) if found[2] else None, url_number(found[3]))
