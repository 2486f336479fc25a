"""The URL, kept up to date so that a reload or a link leads back."""

import secrets
from urllib.parse import urlencode

import streamlit as st

from lbrm.app.shared import show
from lbrm.app.shared.session import session, tab
from lbrm.app.state import links
from lbrm.app.state.shown import ShownStudy
from lbrm.app.state.tab import MARK


def write(parameters: dict[str, str]) -> None:
    query = urlencode(parameters | {MARK: tab().key})
    with st.container(key="address"):
        # The token makes the script run again, also after a link in the menu has changed the URL.
        show.call("setAddress", query, secrets.token_hex(4))


def write_study() -> None:
    write(tab().address())


def write_view(shown: ShownStudy, **place: str) -> None:
    write(place | tab().address() | links.parameters_of(shown))


def ask_if_followed() -> None:
    """An address of ours is a link if it was pasted. The browser says so with a hidden button."""
    if tab().reloaded:
        own = session().key
        with st.container(key="followed"):
            st.button("Follow the link", f"follow-{own}", on_click=tab().take_as_link)
            show.call("clickIfFollowed", own, f"follow-{own}")
