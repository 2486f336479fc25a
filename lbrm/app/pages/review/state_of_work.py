"""The top of the Review page for a project: its batch, how much is done, and the next step."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from lbrm._utils.errors import count
from lbrm.app.shared import frame, show, waiting, widgets
from lbrm.app.shared.session import tab, visitor
from lbrm.app.shared.widgets import Binding
from lbrm.app.state.projects import OpenProject
from lbrm.display.markup import tag
from lbrm.display.numbers import exact_percent, share_in_words
from lbrm.project.batches import Batch
from lbrm.workflows.projects.coding import Coded
from lbrm.workflows.projects.overview import Overview
from lbrm.workflows.review.drawing import what_draws
from lbrm.workflows.review.learning import present_goal


def coded(opened: OpenProject, batch: Batch) -> Coded:
    project = opened.project
    inputs = opened, batch, what_draws(project), project.decisions.last
    return waiting.needed(tab().tasks["coded"], "coded", partial(opened.coded, batch), inputs)


def draw(opened: OpenProject, batch: Batch | None) -> tuple[Overview, Callable[[], None]]:
    """Also returns a way to bring its counts up to date, without drawing the page again."""
    overview = Overview.of(opened.project, only=batch)
    left, right = st.columns([4, 1], vertical_alignment="center")
    with right:
        _choose_batch(opened, batch)
    with left:
        if batch:
            coded(opened, batch)  # another round or batch needs a new count
        follow = partial(_headline, st.empty(), opened, batch)
        follow()
        show.html(
            tag("p", tag("b", overview.next_step[1]), " ", _promise(overview), data_part="next")
        )
    if overview.study and not present_goal(overview.study).promise:
        frame.link("Decide", "Choose a promise on Decide, and every round renews it")
    if overview.agreement and overview.study and overview.study.policy:
        show.remarks((), list(overview.agreement.warnings(overview.study.policy.promise)))
    return overview, follow


def _headline(place: Any, opened: OpenProject, batch: Batch | None) -> None:
    with place:
        if not batch:
            show.html(tag("p", f"The project “{opened.name}” has no rows yet.", class_="lead"))
            return
        known = tab().tasks["coded"].result
        if known and (sources := known.sources_now()):
            show.sections(known.state(sources))
        else:
            show.sections(coded(opened, batch).state())


def _promise(overview: Overview) -> str:
    words, agreement = "There is no round yet, and so no promise.", overview.agreement
    if overview.study and overview.study.policy:
        promise = overview.study.policy.promise
        words = f"Round {overview.figures()['round']} "
        words += f"promises {exact_percent(promise.accuracy)}." if promise else "makes no promise."
    if agreement and agreement.levels:
        share = share_in_words(agreement.levels[max(agreement.levels)])
        words += f" Two people agree on {share} of {count(agreement.lines, 'line')}."
    return words


def _choose_batch(opened: OpenProject, batch: Batch | None) -> None:
    names = {each.id: each.name for each in opened.project.batches}
    if batch and len(names) > 1:
        choose = partial(setattr, tab().review_form, "batch")
        widgets.select("Batch", names, Binding("batch", batch.id, choose))
    if tab().beginning:
        st.button("Back to the study", "leave", on_click=setattr, args=(tab(), "beginning", None))


def list_projects(shown: OpenProject | None) -> None:
    """Where each is kept, and a way to delete one's own."""
    guest = visitor()
    if shown and shown.project.folder:
        show.hint(
            f"Every decision is kept in the project “{shown.name}”, in {shown.project.folder}."
        )
    projects, faults = guest.projects(), guest.unreadable
    if not (projects or faults):
        return
    with st.expander(f"Your projects ({len(projects)})"):
        for key, each in projects.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                show.html(
                    tag("b", each.name), " ", tag("span", each.project.folder, class_="quiet")
                )
                if each is not shown and st.button("Open", f"open {key}"):
                    frame.go_to("Review", key)
                if guest.owns(each):
                    with st.popover("Delete", key=f"deleting {key}"):
                        decisions = count(len(each.project.decisions), "decision")
                        show.hint(f"Its folder goes for good, with {decisions} and every round.")
                        st.button("Delete it", f"delete {key}", on_click=guest.delete, args=(each,))
        for fault in faults:
            show.problem(fault)
