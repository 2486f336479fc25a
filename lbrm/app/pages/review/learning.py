"""The Review page's step from decisions to the next round."""

from functools import partial

import streamlit as st

from lbrm._utils.errors import count
from lbrm.app.shared import show, waiting
from lbrm.app.shared.session import tab
from lbrm.app.state.projects import OpenProject
from lbrm.display.markup import tag
from lbrm.display.numbers import percent
from lbrm.io.options import Options
from lbrm.studies.study import Study
from lbrm.workflows.diff import words as diffs
from lbrm.workflows.projects.creating import set_round_aside
from lbrm.workflows.projects.overview import Overview
from lbrm.workflows.review.charts import rounds_so_far
from lbrm.workflows.review.learned import Learned
from lbrm.workflows.review.learning import learn_round, rounds_of


def without_project(study: Study) -> None:
    if study.rounds:
        _rounds(study)
    show.hint(
        "Give new rows above and decide some of them, or hand back a queue that a team has filled "
        "in. That starts a project, whose model is then trained anew for the same goal."
    )


def watch(opened: OpenProject) -> None:
    """It goes on wherever people go. It changes the round, so call this before drawing that."""
    task = opened.tasks["round"]
    waiting.watch(task, "round", "The next round: ")
    if task.error:
        st.button("Dismiss", "dismiss round", on_click=setattr, args=(task, "error", None))


def draw(opened: OpenProject, overview: Overview) -> None:
    project, task, study = opened.project, opened.tasks["round"], overview.study
    is_idle = not task.job
    with st.container(horizontal=True, vertical_alignment="center"):
        is_ready = overview.has_unlearned_decisions and is_idle
        if st.button("Learn from the decisions", "learn", type="primary", disabled=not is_ready):
            if not task.job:  # someone else may just have clicked
                shown = tab().shown if study else None
                model = shown.study.model_name if shown and shown.study.can_retrain else None
                task.start(partial(learn_round, project, [], Options(), {"model": model}))
            st.rerun()
        seen = "" if overview.has_unlearned_decisions else " It has learned from all of them."
        show.hint(f"The project has {count(overview.decisions, 'decision')}.{seen * bool(study)}")
        classes = project.classifications.present
        is_revision = classes.round == project.round
        has_earlier = len(project.rounds()) > bool(project.setting("start_rows"))
        if is_idle and has_earlier and not (is_revision and project.has_used(classes)):
            words = "Go back to the round before. No decision is lost."
            st.button(
                "Set this round aside"
                + (", with its revision of the classes" if is_revision else ""),
                "set aside",
                words,
                partial(_set_aside, opened, project.round),
            )
    learned = task.result
    if isinstance(learned, Learned) and learned.diff and learned.round == project.round:
        found = learned.diff
        words = diffs.verdict(found, "the round before", "This round")
        show.html(tag("p", f"{words} {diffs.outcomes(found)}"))
    if study and study.rounds:
        _rounds(study)
    if overview.agreement:
        show.sections(overview.agreement.sections())


def _set_aside(opened: OpenProject, number: int | None) -> None:
    """A second click must not set the round before aside too."""
    if opened.project.round == number:
        with show.guarded():
            tab().news.append(set_round_aside(opened.project))


def _rounds(study: Study) -> None:
    *_, last = rounds = rounds_of(study)
    lead = (
        f"With {count(last.training_rows, 'training row')}, this round named {percent(last.exact)} "
        f"of its test rows exactly, and was wrong on {percent(last.wrong)}."
    )
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.html(tag("p", lead, class_="lead"))
        show.remarks(study.dataset.notes, study.warnings)
    with right:
        show.chart(rounds_so_far(rounds), "rounds", "The rounds so far")
        show.hint("Each round is scored on the test rows that it had then.")
