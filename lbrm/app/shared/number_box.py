"""A box for a number. The browser's own drops a decimal comma, so this is a box for text."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from lbrm._utils.errors import InputError
from lbrm.app.shared import show, widgets
from lbrm.app.shared.session import session
from lbrm.app.shared.widgets import Binding
from lbrm.io.typed import AmbiguousNumberError, read_typed, spelt


class _Unread(NamedTuple):
    text: str
    error: InputError
    #: The value that stayed in force.
    value: Any


def draw(
    label: str, bound: Binding, low: Any, high: Any, width: Any = "stretch", **more: Any
) -> Any:
    """The value in force. It is whole if ``low`` is, and with a ``placeholder`` it may be None.

    ``units`` and ``measured`` are as for `read_typed`.
    """
    unread, key = session().unread, bound.key
    reading = {name: more.pop(name) for name in ("units", "measured") if name in more}

    def take(value: float | None) -> None:
        unread.pop(key, None)
        bound.change(None if value is None else type(low)(value))

    def read(text: str) -> None:
        try:
            if "placeholder" in more and not text.strip():
                take(None)
            else:
                take(read_typed(text, low, high, whole=isinstance(low, int), **reading)[0])
        except InputError as error:
            unread[key] = _Unread(text, error, bound.value)

    if key in unread and unread[key].value != bound.value:  # as after Undo
        del unread[key]
    in_force = "" if bound.value is None else spelt(bound.value)
    with st.container(width=width, gap="xsmall"):
        text = unread[key].text if key in unread else in_force
        widgets.text(label, Binding(key, text, read), **more)
        if key in unread:
            ask(unread[key].error, key, take, f" It stays at {in_force}." if in_force else "")
    return bound.value


def is_unread(bound: Binding) -> bool:
    """Whether its box shows something other than the value in force."""
    return bound.key in session().unread


def ask(error: InputError, key: str, take: Callable[[float], Any], meanwhile: str = "") -> None:
    """Say why a number was not taken, with a button for each thing that it may mean."""
    show.problem(error.message + meanwhile)
    if isinstance(error, AmbiguousNumberError):
        with st.container(horizontal=True, gap="xsmall"):
            for value in error.readings:
                st.button(spelt(value), f"{key} is {value}", on_click=take, args=(value,))
