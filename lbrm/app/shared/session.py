"""One connection of a browser: whose it is, and which `Tab` it shows."""

import re
import secrets
import threading
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st

from lbrm.app.shared import connections
from lbrm.app.state.tab import Tab
from lbrm.app.state.visitor import Visitor
from lbrm.app.state.visitors import Visitors

_COOKIE = "lbrm-visitor"
#: The longest that browsers allow, since a visitor's projects are found by it.
_COOKIE_SECONDS = 400 * 24 * 3600
_starting = threading.Lock()


@dataclass(eq=False)
class Session:
    """What lasts only until a reload."""

    #: Lives in a cookie, and never in a URL.
    visitor_key: str
    connection: str
    tab: Tab | None = None
    #: Tells the browser's scripts one session from the next.
    key: str = field(default_factory=lambda: secrets.token_hex(4))
    #: The name of the file that was asked for, and the file that is on its way.
    requested: str | None = None
    delivery: Any = None
    #: What the explorer has been sent, and the number of its last message.
    sent: Any = None
    sequence: int = 0
    #: By a number box's key, what was typed in it and could not be taken.
    unread: dict[str, Any] = field(default_factory=dict)


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session(_visitor_key(), connections.new_key())
    return st.session_state.session


def _visitor_key() -> str:
    """Another app on this host may have a cookie of this name. The nearest path's comes first."""
    found = re.search(rf"\b{_COOKIE}=([0-9a-f]{{48}})\b", st.context.headers.get("Cookie", ""))
    return found[1] if found else secrets.token_hex(24)


def arrive(page: str) -> Tab:
    """At the start of each run. The URL is read on arrival only: then the page is ahead of it."""
    own = session()
    guest = visitors().visit(own.visitor_key, connections.watch(own.connection))
    address, kept = st.query_params.to_dict(), own.tab
    if not kept or guest.tabs.get(kept.key) is not kept or kept.connection != own.connection:
        own.tab = kept = Tab.load(guest, page, address, own.connection, connections.is_connected)
    elif kept.page != page:
        kept.arrive(page, address)
        own.unread.clear()
    return kept


def tab() -> Tab:
    own = session().tab
    assert own
    return own


def visitor() -> Visitor:
    return tab().visitor


def cookie() -> str:
    """The browser adds the path, which only it knows behind a proxy."""
    return f"{_COOKIE}={session().visitor_key}; max-age={_COOKIE_SECONDS}; SameSite=Lax"


def visitors() -> Visitors:
    with _starting:
        return _started()


@cache
def _started() -> Visitors:
    everyone = Visitors(connections.is_connected, connections.close)
    threading.Thread(target=everyone.sweep_forever, daemon=True).start()
    return everyone
