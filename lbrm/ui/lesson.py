"""The Learn page's steps and challenges."""

import streamlit as st

from lbrm.base.errors import InputError, quote
from lbrm.display import assets
from lbrm.display.markup import tag
from lbrm.lesson.challenges import CHALLENGES
from lbrm.lesson.steps import STEPS, Step, flipbook
from lbrm.models import DEFAULT_MODEL
from lbrm.ui import address, frame, show
from lbrm.ui.session import session

_NAMES = {
    str(number): name
    for number, name in enumerate([*(step.name for step in STEPS), "Challenges"], 1)
}


def choose_step() -> Step | None:
    """None stands for the challenges, which come last."""
    linked = session().arrival.pop("step", None)
    if linked in _NAMES:
        st.session_state.step = linked
    elif linked is not None:
        address.ignored(
            "step", InputError(f"the steps are 1 to {len(_NAMES)}, not {quote(linked)}.")
        )
    st.session_state.setdefault("step", "1")

    def move(by: int) -> None:
        st.session_state.step = str(int(st.session_state.step) + by)

    with st.container(horizontal=True):
        number = st.segmented_control(
            "Step",
            _NAMES,
            required=True,
            format_func=lambda n: f"{n} {_NAMES[n]}",
            key="step",
            label_visibility="collapsed",
            persist_state="session",
        )
        at = int(number or 1) - 1
        st.space("stretch")
        st.button("Back", disabled=at == 0, on_click=move, args=(-1,))
        st.button("Next", type="primary", disabled=at == len(STEPS), on_click=move, args=(1,))
    address.write({"step": str(at + 1)})
    return STEPS[at] if at < len(STEPS) else None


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
    solved = st.session_state.get("solved", set())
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
