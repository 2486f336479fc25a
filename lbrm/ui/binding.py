"""Widgets that show a value of the visitor's and change it, but never own it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

_ABSENT = object()


def bound(key: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """The ``key`` and ``on_change`` of a widget that shows ``value``."""
    # Only when it differs, or the browser would lose what is being typed just now.
    if st.session_state.get(key, _ABSENT) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def field(owner: object, name: str) -> dict[str, Any]:
    """For an attribute of a dataclass."""
    key = f"{type(owner).__name__}.{name}"
    return bound(key, getattr(owner, name), lambda value: setattr(owner, name, value))


def entry(choices: dict[str, Any], name: str, default: Any, prefix: str) -> dict[str, Any]:
    """For a choice that is recorded only once the user has made it."""
    return bound(
        f"{prefix}.{name}", choices.get(name, default), lambda value: choices.update({name: value})
    )
