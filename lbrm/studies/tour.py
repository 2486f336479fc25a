"""A tour as a study keeps it. `lbrm.explorer.tours` plays it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TourStep:
    caption: str
    #: The explorer's view, as the parameters of its URL and a few more: see `View.recorded`.
    view: dict[str, str]
    #: The nodes whose rows are listed beside the tree, if any.
    listed: tuple[int, ...] = ()
