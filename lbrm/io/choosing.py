"""Choosing among layouts, each of which must prove that the input is its own."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from lbrm._utils.errors import InputError, option, quote, suggest


class MismatchError(Exception):
    """The input is not in this layout. The message, if there is one, says what was seen."""


@dataclass(frozen=True, kw_only=True)
class LayoutInput:
    """What a layout is shown."""

    #: The layout that the user has named, which need not prove itself.
    named: str | None = None

    def require(self, holds: object, seen: str = "") -> None:
        """State what must be true of the input if it is in the layout."""
        if not (holds or self.named):
            raise MismatchError(seen)


E = TypeVar("E", bound=LayoutInput)
T = TypeVar("T")


@dataclass(frozen=True)
class Layout(Generic[E, T]):
    name: str
    #: Completes "It was read as …".
    title: str
    #: Of the layouts that pass, only those of the lowest rank count: they rest on most evidence.
    rank: int
    read: Callable[[E], T]


def find_layout(layouts: Sequence[Layout[E, T]], name: str) -> Layout[E, T]:
    by_name = {layout.name: layout for layout in layouts}
    if name not in by_name:
        raise InputError(
            f"there is no layout {quote(name)}.{suggest(name, by_name)} "
            f"The layouts are {', '.join(by_name)}."
        )
    return by_name[name]


def choose(
    layouts: Sequence[Layout[E, T]],
    given: E,
    meaning: Callable[[T], Hashable],
    advice: str = "",
) -> tuple[Layout[E, T], T]:
    """The layout that is named, or that passes. Several may pass if their ``meaning`` is one."""
    if given.named:
        layout = find_layout(layouts, given.named)
        try:
            return layout, layout.read(given)
        except MismatchError as seen:
            cause = f": {seen}" if str(seen) else ""
            raise InputError(f"it cannot be read as {layout.title}{cause}.") from None
    doubts = []
    for rank in sorted({layout.rank for layout in layouts}):
        passed = []
        for layout in (each for each in layouts if each.rank == rank):
            try:
                passed.append((layout, layout.read(given)))
            except MismatchError as seen:
                if str(seen):
                    doubts.append(f" It is not {layout.title}: {seen}.")
        if len(passed) > 1 and len({meaning(result) for _, result in passed}) > 1:
            (one, _), (other, _) = passed[0], passed[-1]
            raise InputError(
                f"it can be read as {one.title} or as {other.title}, and the two disagree. Say "
                "which, with "
                + option("layout", one.name)
                + " or "
                + option("layout", other.name)
                + "."
            )
        if passed:
            return passed[0]
    names = ", ".join(layout.name for layout in layouts)
    raise InputError(
        f"it fits no layout.{''.join(doubts)} Name one with "
        + option("layout")
        + f" ({names})."
        + advice
    )
