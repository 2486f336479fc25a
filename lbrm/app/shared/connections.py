"""Which browsers are connected.

Streamlit's private runtime knows best, and only it can close a session. All that we ask of it is
here. Without it, a tab whose connection came back counts as gone until it is next used, and
Streamlit keeps closed sessions for as long as it sees fit.
"""

import secrets
from contextlib import suppress
from typing import Any

import streamlit as st

_GONE = (ImportError, AttributeError, TypeError, RuntimeError)
_connected: set[str] = set()


def new_key() -> str:
    """For the connection of the script that is running."""
    try:
        return _run().session_id
    except _GONE:
        return secrets.token_hex(8)


@st.cache_resource(scope="session", on_release=_connected.discard, show_spinner=False)
def watch(key: str) -> str:
    """Streamlit releases what a session has cached when its browser disconnects."""
    _connected.add(key)
    return key


def is_connected(key: str) -> bool:
    with suppress(*_GONE):
        return key in _connected or bool(_runtime().is_active_session(key))
    return False


def close(key: str) -> None:
    with suppress(*_GONE):
        runtime = _runtime()
        runtime.stopped.get_loop().call_soon_threadsafe(runtime.close_session, key)


def forget_fragments() -> None:
    """Before the server changes the page, so that a slow browser's request for one is dropped.

    Streamlit would answer it after the new page, with the old page and nothing on it.
    """
    with suppress(*_GONE):
        _run().fragment_storage.clear()


def _run() -> Any:
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    return get_script_run_ctx()


def _runtime() -> Any:
    from streamlit.runtime import get_instance

    return get_instance()
