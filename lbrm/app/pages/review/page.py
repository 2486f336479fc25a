"""The Review page: for a project, or for a study from which one may start."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from lbrm.app.pages.review import (
    answers,
    batches,
    check,
    classes,
    deciding,
    handing_in,
    learning,
    state_of_work,
    work,
)
from lbrm.app.shared import address, frame, policy_line, show
from lbrm.app.shared.session import tab
from lbrm.app.state import workspace
from lbrm.app.state.projects import OpenProject
from lbrm.app.state.shown import ShownStudy
from lbrm.project.batches import Batch

ANSWER, DECIDE, CHECK = "1. Answer new rows", batches.DECIDE, "3. Check new rows"
LEARN, HAND_IN, CLASSES = "4. Learn", "5. Hand in", "Classes"


def draw() -> None:
    own = tab()
    if opened := own.project:
        workspace.flush()  # a policy that was chosen on another page
        learning.watch(opened)
    shown = None if own.without_round() else frame.study()
    if opened := own.project:
        _in_a_project(opened, shown)
    else:
        assert shown
        _on_a_study(shown)
    state_of_work.list_projects(own.project)


def _on_a_study(shown: ShownStudy) -> None:
    policy_line.draw(shown)
    answers.upload(shown.study.spec)
    _take_queue(None, shown)

    def in_a_draft(step: Callable[[OpenProject, Batch | None], None]) -> None:
        if opened := batches.draft(shown):
            step(opened, work.present_batch(opened))

    steps: dict[str, Callable[[], None]] = {
        ANSWER: lambda: answers.draw(shown),
        DECIDE: lambda: in_a_draft(deciding.draw),
        CHECK: lambda: check.of_upload(shown),
        LEARN: lambda: learning.without_project(shown.study),
        HAND_IN: lambda: in_a_draft(partial(handing_in.draw, has_state=False)),
    }
    show.tabs("review", steps)


def _in_a_project(opened: OpenProject, shown: ShownStudy | None) -> None:
    if not shown:
        address.write_study()
    elif shown.opened.kept is not shown.entry:
        policy_line.draw(shown)
    batch = work.present_batch(opened)
    overview, follow = state_of_work.draw(opened, batch)
    show.news()
    steps: dict[str, Callable[[], None]] = {
        ANSWER: lambda: _new_rows(opened, shown),
        DECIDE: lambda: deciding.draw(opened, batch, follow),
        CHECK: lambda: check.of_batch(opened, batch, shown),
        LEARN: lambda: learning.draw(opened, overview),
        HAND_IN: lambda: handing_in.draw(opened, batch),
        CLASSES: lambda: classes.draw(opened),
    }
    opening = {"review": ANSWER, "decide": DECIDE, "learn": LEARN, "hand in": HAND_IN}
    tab().panels.setdefault("review", opening[overview.next_step[0]])
    show.tabs("review", steps)


def _new_rows(opened: OpenProject, shown: ShownStudy | None) -> None:
    file = answers.upload(shown.study.spec if shown else None)
    _take_queue(opened, shown)
    if not file:
        show.hint(
            "Each month’s file becomes a batch. What people have decided before is remembered."
        )
        return
    batches.offer(opened, file)
    if shown:
        answers.draw(shown)


def _take_queue(opened: OpenProject | None, shown: ShownStudy | None) -> None:
    """A filled queue in the box for new rows is handed back at once."""
    if table := work.uploaded_queue(opened, shown):
        if not opened:
            assert shown
            opened = work.started_from(shown)
        work.take_copies(opened, [table])
        tab().uploads[work.UPLOAD].clear()
        st.rerun()
