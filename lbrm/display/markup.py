"""Building HTML and SVG in which any plain string stays text."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd


class Markup(str):
    """A string that is markup already."""


def join(*parts: object) -> Markup:
    return Markup(
        "".join(part if isinstance(part, Markup) else escape(str(part)) for part in parts)
    )


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """An element. In attributes' names, ``_`` stands for ``-``, and a last one is dropped.

    >>> print(tag("p", "1 < 2", tag("b", "!"), class_="note", data_at=0.5))
    <p class="note" data-at="0.5">1 &lt; 2<b>!</b></p>
    """
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(_brief(value))}"'
        for key, value in attributes.items()
    )
    return Markup(f"<{name}{written}>{join(*children)}</{name}>")


def _brief(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def bullets(lines: list[str]) -> Markup:
    return tag("ul", *(tag("li", line) for line in lines))


def warnings(lines: Iterable[str]) -> Markup:
    return join(*(tag("p", line, class_="warning") for line in lines))


def tile(name: str, value: str, gloss: str, **attributes: object) -> Markup:
    """One figure, set large. ``attributes`` are the value's."""
    return tag("div", name, tag("b", value, **attributes), tag("span", gloss, class_="quiet"))


def key(entries: Iterable[tuple[str, str]]) -> Markup:
    """Of colours and their words."""
    named = (tag("span", tag("i", style=f"background:{colour}"), x) for colour, x in entries)
    return tag("div", *named, class_="key")


def split_bar(parts: Sequence[tuple[int, str, str]]) -> Markup:
    """Of numbers, each with its colour and its words."""
    bars = (tag("span", style=f"flex:{number};background:{colour}") for number, colour, _ in parts)
    named = key((colour, f"{number:,} {words}") for number, colour, words in parts)
    return join(tag("div", *bars, class_="split"), named)


def table(frame: pd.DataFrame, label: str) -> Markup:
    """A table that scrolls if it must. ``label`` names it for screen readers."""
    head = tag("tr", *(tag("th", name, scope="col") for name in frame.columns))
    rows = (tag("tr", *(tag("td", cell) for cell in row)) for row in frame.itertuples(index=False))
    body = tag("table", tag("thead", head), tag("tbody", *rows))
    return tag("div", body, class_="table", role="group", aria_label=label, tabindex=0)
