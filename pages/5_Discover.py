"""Discover: screen the labels and the hierarchy, try another one, or learn one."""

from collections.abc import Callable
from functools import partial

from lbrm.app.pages.discover import editing, learning, screening
from lbrm.app.shared import frame, show

with frame.page("Discover", "The model’s own mistakes tell. With no hierarchy, it can learn one."):
    shown = frame.study()
    panels: dict[str, Callable[[], None]] = {
        screening.FIT: partial(screening.fit, shown),
        screening.SUSPECTS: partial(screening.suspects, shown),
        screening.EDITS: partial(editing.draw, shown),
        screening.LEARN: partial(learning.draw, shown),
    }
    is_flat = shown.study.hierarchy.depth == 1 and shown.study.can_retrain
    is_learned = shown.source in shown.source.findings.opened.values()
    if is_flat or is_learned:
        panels = {screening.LEARN: panels.pop(screening.LEARN), **panels}
    show.tabs(screening.panels_key(shown), panels)
