"""Widgets that show a value of the state's and change it, but never own it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

_ABSENT = object()


@dataclass(frozen=True)
class Binding:
    key: str
    value: Any
    change: Callable[[Any], object]

    def arguments(self) -> dict[str, Any]:
        # Set only when it differs, or the browser would lose what is being typed just now.
        if st.session_state.get(self.key, _ABSENT) not in (_ABSENT, self.value):
            st.session_state[self.key] = self.value
        return {"key": self.key, "on_change": lambda: self.change(st.session_state[self.key])}

    def then(self, act: Callable[[], object]) -> "Binding":
        """With something to do after each change."""

        def change(value: Any) -> None:
            self.change(value)
            act()

        return replace(self, change=change)


def field(owner: object, name: str) -> Binding:
    """An attribute of a dataclass."""
    key = f"{type(owner).__name__}.{name}"
    return Binding(key, getattr(owner, name), lambda value: setattr(owner, name, value))


def entry(choices: dict[Any, Any], name: Any, default: Any, prefix: str) -> Binding:
    """A choice that is recorded only once the user has made it."""
    value = choices.get(name, default)
    return Binding(f"{prefix}.{name}", value, lambda value: choices.update({name: value}))


def _labelled(bound: Binding, options: Iterable[Any], more: dict[str, Any]) -> Binding:
    """The browser knows an option by its words, so with other words it must be another widget."""
    if not isinstance(options, Mapping):
        return bound
    more["format_func"] = options.__getitem__
    return replace(bound, key=f"{bound.key} {hash(tuple(options.values())):x}")


def _pick(widget: Any, label: str, options: Iterable[Any], bound: Binding, **more: Any) -> Any:
    """``options`` may map each to its words. A value that is not among them gives the first."""
    values, bound = list(options), _labelled(bound, options, more)
    if bound.value not in values and bound.value is not None:
        bound = Binding(bound.key, values[0], bound.change)
    index = values.index(bound.value) if bound.value in values else None
    return widget(label, values, index, **bound.arguments(), **more)


def select(label: str, options: Iterable[Any], bound: Binding, **more: Any) -> Any:
    return _pick(st.selectbox, label, options, bound, **more)


def radio(label: str, options: Iterable[Any], bound: Binding, **more: Any) -> Any:
    return _pick(st.radio, label, options, bound, **more)


def several(label: str, options: Iterable[Any], bound: Binding, **more: Any) -> list[Any]:
    values, bound = list(options), _labelled(bound, options, more)
    bound = Binding(bound.key, [each for each in bound.value if each in values], bound.change)
    return st.multiselect(
        label, values, bound.value, select_all=False, wrap=True, **bound.arguments(), **more
    )


def text(label: str, bound: Binding, **more: Any) -> str:
    return st.text_input(label, bound.value, **bound.arguments(), **more) or ""


def switch(label: str, bound: Binding, **more: Any) -> bool:
    return st.toggle(label, bound.value, **bound.arguments(), **more)
