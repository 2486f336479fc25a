"""Deciding a queue one line at a time, as a component; ``deciding.js`` is its other half."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lbrm._utils.errors import InputError, count
from lbrm.app.pages.review import spreadsheets, work
from lbrm.app.pages.review.line_cards import LineCards
from lbrm.app.shared import show
from lbrm.app.shared.session import tab
from lbrm.app.state.projects import OpenProject
from lbrm.app.state.review import Desk
from lbrm.display import assets
from lbrm.io.cells import tidy
from lbrm.project.batches import Batch
from lbrm.project.decisions import State
from lbrm.studies.queue_file import CANNOT_BE_CODED
from lbrm.workflows.review.open_lines import count_open

_MOST_NAME_LETTERS, _MOST_DESCRIPTION_LETTERS = 60, 1_000


def draw(
    opened: OpenProject, batch: Batch | None, follow: Callable[[], None] = lambda: None
) -> None:
    """``follow`` brings the top of the page up to date."""
    if not batch:
        show.hint("No test row needs a person." if opened.is_practice else "Give new rows first.")
        return
    if opened.is_practice:
        show.hint(
            f"To practise on, here {'is' if batch.rows == 1 else 'are'} "
            f"{count(batch.rows, 'test row')} left to a person. Give "
            "rows of your own above, and your decisions are kept and can teach the model."
        )
    own = tab()
    # Once the lines are drawn anew, an undone decision's line might not come back.
    if not (own.desk and own.desk.is_for(opened, batch)):
        own.desk = Desk(opened, batch, own.key)
    project, desk = opened.project, own.desk
    cards = own.memo("cards", (desk, project.round), lambda: LineCards(desk))
    lines = count_open(project, batch) + project.decisions.lines_decided(batch.id)
    st.session_state.pop("deciding has classes", None)
    desk.refresh()
    _component(desk, cards, lines, _stage(desk), follow)
    if not opened.is_practice:
        spreadsheets.draw(opened, batch)
    show.remarks(opened.notes, ())


@st.fragment
def _component(
    desk: Desk, cards: LineCards, lines: int, stage: object, follow: Callable[[], None]
) -> None:
    """Only this runs again after a decision, until the work reaches another ``stage``."""
    opened, project = desk.opened, desk.opened.project
    desk.refresh()
    if _stage(desk) != stage:
        st.rerun()
    classes, last = project.classifications.present, desk.steps[-1] if desk.steps else None
    key = f"{id(classes):x}"
    data: dict[str, Any] = {
        "turn": desk.turn,
        "answered": st.session_state.get("deciding step"),
        "line": desk.line and cards.card(desk.line, classes),
        "decided": project.decisions.lines_decided(desk.batch.id),
        "lines": lines,
        "auditLeft": project.lines.count_open(desk.batch.id, of_audit=True),
        "people": opened.people_at_work,
        "isRestHeld": not desk.line and bool(desk.upcoming(1)),
        "skipped": len(desk.skipped),
        "last": last and last.path,
        "name": _signed_in() or ("you" if opened.is_practice else None),
        "fault": st.session_state.pop("deciding fault", ""),
        "classesKey": key,
    }
    if st.session_state.get("deciding has classes") != key:  # they may be long, and seldom change
        tree = classes.hierarchy
        data["classes"] = {
            "paths": tree.answer_paths.tolist(),
            "ids": ["" if x == name else x for x, name in zip(tree.ids, tree.names, strict=True)],
            "descriptions": ["; ".join(x)[:_MOST_DESCRIPTION_LETTERS] for x in tree.descriptions],
        }
    component = st.components.v2.component(
        "deciding",
        css=assets.styles("app/pages/review/deciding.css"),
        js=assets.script("app/pages/review/deciding.js"),
        isolate_styles=False,
    )
    component(key="deciding", data=data, on_step_change=lambda: _receive(desk))
    follow()  # last, so that the next line does not wait for it


def _stage(desk: Desk) -> object:
    """What the next step, at the top of the page, depends on."""
    kind = desk.line and (desk.line.is_audit, desk.line.earlier and desk.line.earlier.state)
    project = desk.opened.project
    learned = max((each.last_decision for each in project.rounds()), default=0)
    disputed = project.decisions.count(State.DISPUTED)
    return desk.opened.key, project.round, kind, disputed, project.decisions.last > learned


def _receive(desk: Desk) -> None:
    step = st.session_state["deciding"].get("step") or {}
    st.session_state["deciding step"] = step.get("id")
    st.session_state["deciding has classes"] = step.get("classesKey")
    try:
        take_step(desk, step)
    except InputError as error:
        st.session_state["deciding fault"] = f"That was not kept: {error.message}"


def take_step(desk: Desk, step: dict[str, Any]) -> None:
    """``deciding.js`` describes it."""
    action, classes = step.get("action"), desk.opened.project.classifications.present
    if step.get("turn") != desk.turn:
        return
    if step.get("classesKey") != f"{id(classes):x}":
        raise InputError("the classes have just been revised. Please decide it again.")
    name = tidy(_signed_in() or str(step.get("name") or ""))[:_MOST_NAME_LETTERS]
    meant = desk.steps[-1].asked if action == "undo" and desk.steps else desk.line
    if step.get("line") not in (None, meant and meant.line.id):
        return
    if action == "undo":
        desk.undo()
    elif action == "return":
        desk.return_to_skipped()
    elif action == "skip" and desk.line:
        desk.skip()
    elif desk.line and name:
        paths = dict(enumerate(classes.hierarchy.answer_paths[1:], 1)) | {0: CANNOT_BE_CODED}
        if step.get("node") in paths:
            work.keep(desk.opened)
            desk.decide(paths[step["node"]], name)


def _signed_in() -> str:
    """By a proxy's trusted header."""
    return next((str(st.user[key]) for key in ("name", "email") if st.user.get(key)), "")
