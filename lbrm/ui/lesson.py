"""The Learn page's steps and challenges."""

import streamlit as st

from lbrm.base.errors import InputError, quote
from lbrm.display import assets
from lbrm.display.markup import tag
from lbrm.lesson.challenges import CHALLENGES
from lbrm.lesson.steps import STEPS, Step, flipbook
from lbrm.models import DEFAULT_MODEL
from lbrm.ui import address, frame, show
from lbrm.ui.session import session, visitor
from lbrm.ui.widgets import field

_NAMES = dict(enumerate([*(step.name for step in STEPS), "Challenges"], 1))


def choose_step() -> Step | None:
    """None stands for the challenges, which come last."""
    guest, linked = visitor(), session().arrival.pop("step", None)
    if linked == "challenges":
        guest.lesson_step = len(_NAMES)
    elif linked and linked in list(map(str, _NAMES)):
        guest.lesson_step = int(linked)
    elif linked is not None:
        address.ignored(
            "step", InputError(f"the steps are 1 to {len(_NAMES)}, not {quote(linked)}.")
        )

    def move(by: int) -> None:
        guest.lesson_step = min(max(guest.lesson_step + by, 1), len(_NAMES))

    number = guest.lesson_step
    with st.container(horizontal=True):
        st.segmented_control(
            "Step",
            _NAMES,
            default=number,
            required=True,
            format_func=lambda n: f"{n} {_NAMES[n]}",
            label_visibility="collapsed",
            **field(guest, "lesson_step").arguments(),
        )
        st.space("stretch")
        st.button("Back", "back", disabled=number == 1, on_click=move, args=(-1,))
        st.button(
            "Next", "next", type="primary", disabled=number > len(STEPS), on_click=move, args=(1,)
        )
    address.write({"step": str(number)})
    return STEPS[number - 1] if number <= len(STEPS) else None


def teach(step: Step) -> None:
    component = st.components.v2.component(
        "flipbook",
        css=assets.styles("lesson/lesson.css"),
        js=assets.script("lesson/flipbook.js"),
        isolate_styles=False,
    )
    story, pictures = st.columns([3, 7], gap="medium")
    with story.container(key="story"):
        show.html(tag("h2", step.title), *(tag("p", text) for text in step.paragraphs))
    with pictures:
        component(key="flipbook", data=flipbook(step))
        frame.link("Explore", step.link[0], **step.link[1])


def challenges() -> None:
    solved = visitor().solved
    with st.container(key="story"):
        words = (
            "Each challenge opens Explore, which checks your setting whenever you let go of a "
            "slider."
        )
        show.html(
            tag("h2", "Your turn"),
            tag("p", f"{words} You have solved {len(solved)} of {len(CHALLENGES)}."),
        )
        cells = [*st.columns(2), *st.columns(2)]
        for cell, (name, challenge) in zip(cells, CHALLENGES.items(), strict=True):
            with cell.container(border=True, height="stretch"):
                show.html(tag("p", tag("b", "✓ Solved. " * (name in solved)), challenge.task))
                frame.link(
                    "Explore",
                    f"Try it on {challenge.sample}",
                    sample=challenge.sample,
                    model=DEFAULT_MODEL,
                    challenge=name,
                    **challenge.start,
                )
