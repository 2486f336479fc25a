"""Totals as bars with their intervals, in which each branch opens at a click."""

from collections import defaultdict
from typing import Any

import pandas as pd

from lbrm._utils.errors import count
from lbrm.core.hierarchy import SEPARATOR
from lbrm.display import palette
from lbrm.display.markup import Markup, join, key, tag
from lbrm.display.numbers import percent

_MOST_CHILDREN, _MOST_CLASSES = 40, 1_500


def domain_total(table: pd.DataFrame) -> float:
    """Not the sum of the top branches, which overlap in a DAG."""
    return float(table["rows"].max() / table["share"].max())


def totals_chart(table: pd.DataFrame, widest: float) -> Markup:
    """Of one domain's rows of a table of totals. The share ``widest`` fills a bar."""
    total = domain_total(table)
    below = defaultdict(list)
    largest = table.sort_values(["share", "depth"], ascending=[False, True]).head(_MOST_CLASSES)
    for row in largest.rename(columns={"class": "path"}).itertuples():
        below[row.path.rpartition(SEPARATOR)[0] if row.depth > 1 else ""].append(row)

    def branch(path: str) -> Markup:
        rows, drawn = below.pop(path, []), []
        for row in rows[:_MOST_CHILDREN]:
            line = _line(row, row.counted / total, widest)
            if row.path in below:
                drawn.append(tag("details", tag("summary", line), branch(row.path)))
            else:
                drawn.append(line)
        if rest := len(rows) - len(drawn):
            drawn.append(tag("p", f"The file has {count(rest, 'smaller one')}.", class_="quiet"))
        return join(*drawn)

    legend = key([(palette.ACCENT, "Estimated, with its interval"), (palette.NEUTRAL, "Counted")])
    return tag("div", legend, branch(""), class_="totals", data_part="totals")


def _line(row: Any, counted: float, widest: float) -> Markup:
    def span(kind: str, low: float, high: float) -> Markup:
        place = f"left:{100 * low / widest:.2f}%;width:{100 * (high - low) / widest:.2f}%"
        return tag("i", class_=kind, style=place)

    bars = (
        span("share", 0, row.share),
        span("counted", 0, counted),
        span("range", row.low, row.high),
    )
    interval = f" ({percent(row.low, 1)} to {percent(row.high, 1)})" if row.high > row.low else ""
    change = ""
    if pd.notna(getattr(row, "change", None)):
        change = f"{100 * row.change:+.1f} ± {100 * row.change_margin:.1f} points"
    return tag(
        "span",
        tag("span", row.path.rpartition(SEPARATOR)[2], style=f"--depth:{row.depth}", class_="name"),
        tag(
            "span",
            *bars,
            class_="bars",
            title=f"Estimated: {row.rows:,.0f}. Counted: {row.counted:,.0f}",
        ),
        tag("span", tag("b", percent(row.share, 1)), tag("span", interval, class_="quiet")),
        tag("span", change, class_="quiet"),
        class_="total",
    )
