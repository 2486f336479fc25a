"""Putting results on a page, so that users' text stays text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, takewhile
from typing import Any

import pandas as pd
import streamlit as st

from lbrm._utils.errors import InputError
from lbrm.app.shared import widgets
from lbrm.app.shared.session import tab, visitors
from lbrm.app.shared.widgets import entry
from lbrm.app.shared.wording import CONTROLS, in_app_words
from lbrm.app.state.forms import Upload
from lbrm.display import assets, markup
from lbrm.display.charts import naming
from lbrm.display.results import Chart, Columns, Paragraph, Result, Section, Table, as_markup
from lbrm.io.files import File

# Streamlit turns these into links, emoji and arrows even when they are escaped, but not in code.
_REWRITTEN = re.compile(r":\S+:|://|www\.|\S@\S|->|<-|--|[<>~]=")


def plain(text: str) -> str:
    r"""Markdown that reads as the text does.

    >>> print(plain("fat_g *b* :smile:"))
    fat_g \*b\* ` :smile: `
    """

    def word(found: re.Match[str]) -> str:
        if _REWRITTEN.search(found[0]):
            fence = "`" * (found[0].count("`") + 1)
            return f"{fence} {found[0]} {fence}"
        return re.sub(r"(?!(?<=[^\W_])_[^\W_])([!-/:-@\[-`{-~])", r"\\\1", found[0])

    return re.sub(r"\S+", word, " ".join(text.split()))


def problem(message: str) -> None:
    message = in_app_words(message)
    starts_with_a_word = re.match(r"[a-z]+ (?![^ ]*:)", message)  # and not with a file's name
    st.error(plain(message[0].upper() + message[1:] if starts_with_a_word else message))


@contextmanager
def guarded() -> Iterator[None]:
    """Bad input ends this part of the page with its message. The rest is still drawn."""
    try:
        yield
    except InputError as error:
        problem(error.message)
    except MemoryError:
        st.error("The memory ran out. Use fewer rows or columns.")


def notices() -> None:
    """What the tab could not do as it was asked."""
    own = tab()
    for notice in own.notices:
        st.warning(plain(in_app_words(notice)))
    own.notices.clear()


def news() -> None:
    """What the tab has just done."""
    own = tab()
    if own.news:
        st.success(plain(" ".join(map(in_app_words, own.news))))
    own.news.clear()


def html(*parts: object, width: Any = "stretch") -> None:
    st.html(markup.tag("div", *parts, class_="lbrm prose"), width=width)


def hint(text: str) -> None:
    html(markup.tag("p", text, class_="quiet"))


def if_cut(most: int, total: int, rest: str) -> None:
    """For a list that shows at most so many. ``rest`` says where the others are."""
    if total > most:
        hint(f"These are the first {most:,} of {total:,}. {rest}")


def notes(lines: Iterable[str]) -> None:
    if worded := [in_app_words(line) for line in lines]:
        html(markup.bullets(worded))


def remarks(lines: Iterable[str], warnings: Sequence[str]) -> None:
    """A study's notes, with its warnings first and marked."""
    if warnings:
        html(markup.warnings(map(in_app_words, warnings)))
    notes(line for line in lines if line not in warnings)


def result(found: Result) -> None:
    """Its warnings follow its opening words, and its other notes come last."""
    parts = list(found.sections())
    opening = list(takewhile(lambda section: isinstance(section, Paragraph), parts))
    sections(opening)
    remarks((), found.warnings)
    sections(parts[len(opening) :])
    notes(note for note in found.notes if note not in found.warnings)


def sections(parts: Iterable[Section]) -> None:
    """A run of text and tables is one element, so that it is spaced as in a report."""
    for is_markup, run in groupby(parts, lambda section: not isinstance(section, Chart | Columns)):
        if is_markup:
            html(*(as_markup(section, in_app_words) for section in run))
            continue
        for section in run:
            match section:
                case Chart(draw, name, label):
                    chart(draw(), name, label)
                case Columns(own):
                    for column, each in zip(st.columns(len(own), gap="large"), own, strict=True):
                        with column:
                            sections([each])


def table(
    frame: pd.DataFrame,
    label: str,
    empty: str = "There is none.",
    pictures: Sequence[markup.Markup] = (),
) -> None:
    """With ``pictures`` for its rows, if any is not empty."""
    if any(pictures):
        frame = frame.copy()
        frame.insert(0, "Pictures", pd.Series(pictures, frame.index, object), allow_duplicates=True)
    sections([Table(frame, label, empty)])


def chart(figure: Any, name: str, alt: str) -> None:
    """The camera button saves it as SVG."""
    shown = tab().shown
    figure = naming(figure, shown.study.dataset.card.name if shown else "", alt)
    config = {
        "displayModeBar": True,
        "displaylogo": False,
        "modeBarButtons": [["toImage", "autoScale2d", "resetScale2d"]],
        "toImageButtonOptions": {"filename": name, "format": "svg"},
    }
    st.plotly_chart(figure, key=name, config=config, alt=alt)


def call(function: str, *arguments: str) -> None:
    """One of ``browser.js``. It runs again only with other arguments, or on another page."""
    given = json.dumps(arguments).replace("<", "\\u003c")
    code = f"(() => {{{assets.script('app/shared/browser.js')}{function}(...{given});}})();"
    st.html(f"<script>{code}</script>", unsafe_allow_javascript=True)


def upload(label: str, key: str) -> File | None:
    """A file that its tab keeps until it is removed or replaced, also across pages and reloads."""
    kept = tab().uploads[key]
    key = f"{key} {kept.times_cleared}"

    def keep() -> None:
        kept.take(None)
        if given := st.session_state[key]:
            with guarded():
                visitors().require_room(4 * given.size)
                kept.take(File(given.name, given.getvalue()))

    shown = st.file_uploader(label, key=key, on_change=keep)
    if kept.file and not shown:  # Streamlit empties the box on a page switch
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Using {kept.file.name}")
            st.button("Remove", f"remove {key}", on_click=keep)
    return kept.file


def reading_options(key: str, names: Iterable[str]) -> dict[str, Any]:
    """For the upload with that key: those that are filled in."""
    kept = tab().uploads[key]
    with st.expander("Reading options"), st.container(horizontal=True):
        for name in names:
            widgets.text(CONTROLS[name], entry(kept.options, name, "", key))
    options_in_force(kept)
    return kept.given_options


def options_in_force(kept: Upload) -> None:
    """Their box may be closed."""
    if kept.file and (given := kept.given_options):
        listed = ", ".join(f"“{CONTROLS[name]}: {value}”" for name, value in given.items())
        hint(f"{kept.file.name} is read with {listed}.")


def tabs(key: str, panels: dict[str, Callable[[], None]]) -> None:
    """Only the open tab is computed."""
    bound = entry(tab().panels, key, next(iter(panels)), "tabs")
    drawn = st.tabs(list(panels), default=bound.value, **bound.arguments())
    for panel, draw in zip(drawn, panels.values(), strict=True):
        if panel.open:
            with panel, guarded():
                draw()
