"""Prices as the user gives them: two numbers, and perhaps a table that overrules them."""

from dataclasses import replace
from typing import Any

import numpy as np

from lbrm._utils import limits
from lbrm._utils.errors import InputError, option, within
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.prices import PriceLine, Prices
from lbrm.io.columns.numbers import fit_numbers, read_numbers
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.formats import read_table

_MOST_LINES = 10_000


def read_prices(
    hierarchy: Hierarchy,
    wrong: float | None,
    review: float | None,
    table: Any,
    present: Prices | None = None,
) -> Prices | None:
    """``table`` is a file, a DataFrame or `Prices`. What is not given stays as it is at present."""
    if isinstance(table, Prices):
        present, table = table, None
    if present:
        wrong = present.wrong if wrong is None else wrong
        review = present.review if review is None else review
    if wrong is None and review is None and table is None:
        return None
    if wrong is None or review is None:
        raise InputError(
            "prices need both "
            + option("price_wrong")
            + " and "
            + option("price_review")
            + ". A table of prices overrules those two where it has a line."
        )
    prices = replace(present or Prices(0, 0), wrong=float(wrong), review=float(review))
    return prices if table is None else replace(prices, lines=read_price_lines(hierarchy, table))


def read_price_lines(hierarchy: Hierarchy, source: Any) -> tuple[PriceLine, ...]:
    table = read_table(source, expected=("answer", "price"))
    lookup = NodeLookup(hierarchy)

    with within(table.name):
        if not len(table):
            raise InputError("the table is empty: row 1 should give an answer and its price.")
        limits.at_most(len(table), _MOST_LINES, "prices", "Price whole branches, not leaves.")
        answers = lookup.texts(table, table.find("answer"))
        (truth_column,) = table.match(["truth"])
        if not truth_column and len(table.columns) > 2:
            table.find("truth")  # a misspelt header would turn mistakes into stops
        truths = lookup.texts(table, truth_column) if truth_column else [""] * len(table)
        (prices,) = read_numbers(table, fit_numbers(table, [table.find("price")], None), None, [])
        lines = []
        for row, (answer, truth, price) in enumerate(zip(answers, truths, prices, strict=True)):
            with within(table.place(row)):
                if not answer or np.isnan(price):
                    raise InputError("it needs an answer and a price.")
                lines.append(
                    PriceLine(
                        lookup.named(answer), lookup.named(truth) if truth else None, float(price)
                    )
                )
    return tuple(lines)
