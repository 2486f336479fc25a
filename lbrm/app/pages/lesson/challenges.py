"""The lesson's challenges on the tab's data, and the file for a class."""

import codecs
from functools import partial

import streamlit as st

from lbrm._utils.errors import quote
from lbrm.app.shared import downloads, frame, number_box, pickers, rows_box, show
from lbrm.app.shared.session import tab, visitor
from lbrm.app.shared.widgets import field
from lbrm.app.state.shown import ShownStudy
from lbrm.display.markup import tag
from lbrm.io.writing import to_csv
from lbrm.workflows.lesson.challenges import MOST_VARIANTS
from lbrm.workflows.lesson.class_file import answer_key, render_lesson

_IN_A_LINE = 3


def draw(step: str) -> None:
    heading = st.container(horizontal=True, vertical_alignment="center")
    with heading:
        with st.container(key="story"):
            show.html(tag("h2", "Your turn"))
        pickers.draw()
    shown = frame.study(step=step)
    _cards(shown)
    _for_a_class(shown)


def _cards(shown: ShownStudy) -> None:
    challenges, solved = shown.challenges(), visitor().solved
    done = [name for name in challenges if shown.challenge_key(name) in solved]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = field(shown, "variant")
        number_box.draw("Your number, if you have one", bound, 0, MOST_VARIANTS, width=220)
        show.hint(
            "Each challenge opens Explore, which checks your setting whenever you let go of a "
            f"slider. You have solved {len(done)} of {len(challenges)}."
            if challenges
            else "These data leave too little to trade for a fair challenge. Pick others."
        )
    names = list(challenges)
    for first in range(0, len(names), _IN_A_LINE):
        for cell, name in zip(st.columns(_IN_A_LINE), names[first:], strict=False):
            challenge = challenges[name]
            title = f"✓ Solved: {challenge.kind.title}" if name in done else challenge.kind.title
            with cell.container(border=True, height="stretch", gap="xsmall"):
                show.html(tag("h3", title), tag("p", f"{challenge.task} Reach {challenge.aim}."))
                link = {**tab().address(), **challenge.start, "variant": str(shown.variant)}
                frame.link("Explore", f"Try {quote(challenge.kind.title)}", challenge=name, **link)


def _for_a_class(shown: ShownStudy) -> None:
    show.html(
        tag("h2", "One file for a class"),
        tag(
            "p",
            "It works from a memory stick, with no network: the lesson, the explorer on these "
            "data, the tour, and challenges with other targets for each student’s number.",
        ),
    )
    study = shown.source.with_tour(shown.study)
    rows_box.draw(study, field(shown.forms, "lesson_with_rows"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        students = number_box.draw("Students", field(shown, "students"), 1, MOST_VARIANTS, 120)
        lesson = partial(render_lesson, study, students, shown.forms.lesson_with_rows)
        downloads.button("The file for the class", "class.html", lesson, type="primary")
        downloads.button(
            "The teacher’s key",
            "key.csv",
            lambda: codecs.BOM_UTF8 + to_csv(answer_key(study, students)),
        )
