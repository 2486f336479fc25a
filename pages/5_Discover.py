"""Discover: audit the labels and the hierarchy, try another one, or learn one."""

from collections.abc import Callable
from functools import partial

from lbrm.app.pages.discover import auditing, editing, learning
from lbrm.app.shared import frame, show

with frame.page("Discover", "The model’s own mistakes tell. With no hierarchy, it can learn one."):
    shown = frame.study()
    panels: dict[str, Callable[[], None]] = {
        auditing.FIT: partial(auditing.fit, shown),
        auditing.SUSPECTS: partial(auditing.suspects, shown),
        auditing.EDITS: partial(editing.draw, shown),
        auditing.LEARN: partial(learning.draw, shown),
    }
    is_flat = shown.study.hierarchy.depth == 1 and shown.study.can_retrain
    is_learned = shown.source in shown.source.findings.opened.values()
    if is_flat or is_learned:
        panels = {auditing.LEARN: panels.pop(auditing.LEARN), **panels}
    show.tabs(auditing.panels_key(shown), panels)
