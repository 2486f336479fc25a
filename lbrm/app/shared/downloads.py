"""Downloads that hold what is on the screen.

A click that also commits a number box reaches Streamlit's own download button before the new
value does. So a plain button asks for the file, the run that follows makes it, and a script
then clicks a hidden download button.
"""

import io
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import streamlit as st

from lbrm.app.shared import show, widgets
from lbrm.app.shared.session import session
from lbrm.app.shared.widgets import Binding
from lbrm.display import export
from lbrm.display.markup import Markup
from lbrm.io.writing import writer_for

_OFFERED_SECONDS = 10  # so that another run straight away does not take the file back


@dataclass(frozen=True)
class _Delivery:
    name: str
    content: bytes | str
    key: str = field(default_factory=lambda: f"delivery-{secrets.token_hex(4)}")
    made: float = field(default_factory=time.monotonic)


def button(
    label: str, name: str, content: Callable[[], bytes | str], key: str = "", **options: Any
) -> None:
    """It needs a ``key`` if what is typed can change the file's name."""
    own, key = session(), key or name
    st.button(
        label,
        f"download {key}",
        on_click=setattr,
        args=(own, "requested", key),
        icon=":material/download:",
        **options,
    )
    if own.requested == key:
        with st.spinner("Making the file…"):
            own.delivery, own.requested = _Delivery(name, content()), None


def deliver() -> None:
    """At the end of a page."""
    own = session()
    own.requested = None
    if own.delivery and time.monotonic() - own.delivery.made > _OFFERED_SECONDS:
        own.delivery = None
    if file := own.delivery:
        with st.container(key="delivery"):
            st.download_button("Download", file.content, file.name, key=file.key, on_click="ignore")
            show.call("clickOnce", file.key)


def rows(
    label: str,
    name: str,
    frame: pd.DataFrame | Callable[[], pd.DataFrame],
    ending: str = ".csv",
    **options: Any,
) -> None:
    def content() -> bytes:
        made = frame() if callable(frame) else frame
        writer_for(f"rows{ending}", len(made))([made], stream := io.BytesIO())
        return stream.getvalue()

    button(label, name + ending, content, f"{name} rows", **options)


def choose_ending(bound: Binding) -> None:
    endings = {".csv": "As CSV", ".xlsx": "As a workbook"}
    widgets.radio("Format", endings, bound, horizontal=True, label_visibility="collapsed")


def table(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    empty: str = "There is none.",
    numbers: pd.DataFrame | None = None,
    pictures: Sequence[Markup] = (),
) -> None:
    """A table with its CSV and its LaTeX. ``numbers`` is the same, unformatted, for the CSV."""
    show.table(frame, caption, empty, pictures)
    if len(frame):
        of_table(frame, name, caption, numbers)


def of_table(frame: pd.DataFrame, name: str, caption: str, numbers: pd.DataFrame | None) -> None:
    with st.container(horizontal=True):
        rows("CSV", name, frame if numbers is None else numbers)
        button("LaTeX", f"{name}.tex", lambda: export.to_latex(frame, caption))
