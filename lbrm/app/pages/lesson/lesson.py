"""The Lesson page's steps and challenges."""

import streamlit as st

from lbrm._utils.errors import InputError, quote
from lbrm.app.pages.lesson import blackboard, challenges
from lbrm.app.shared import address, frame, show
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.display import assets
from lbrm.display.markup import tag
from lbrm.workflows.lesson.steps import STEPS, flipbook

PURPOSE = "Ten minutes, no background needed. Each step has one thing to move."
_CHALLENGES, _BLACKBOARD = "8", "blackboard"
#: By what the URL calls them.
_STEPS = {step.key or str(number): step for number, step in enumerate(STEPS, 1)}
_NAMES = {key: step.name for key, step in _STEPS.items()} | {
    _CHALLENGES: "Challenges",
    _BLACKBOARD: "Blackboard",
}
_EXTRAS = [key for key, step in _STEPS.items() if step.is_extra]


def draw() -> None:
    if (key := _choose_step()) == _BLACKBOARD:
        blackboard.draw()
        return
    if key == _CHALLENGES:
        challenges.draw(key)
    else:
        address.write({"step": key})
        _teach(key)


def _choose_step() -> str:
    own, keys = tab(), list(_NAMES)
    linked = own.link.pop("step", own.lesson_step)
    if linked in _NAMES:
        own.lesson_step = linked
    else:
        own.ignore("step", InputError(f"the steps are {', '.join(keys)}; not {quote(linked)}."))
        show.notices()

    key = own.lesson_step
    keys = [each for each in keys if each == key or each not in _EXTRAS]

    def move(by: int) -> None:
        if own.lesson_step in keys:
            own.lesson_step = keys[min(max(keys.index(own.lesson_step) + by, 0), len(keys) - 1)]

    with st.container(horizontal=True):
        st.segmented_control(
            "Step",
            keys,
            default=key,
            required=True,
            format_func=_NAMES.__getitem__,
            label_visibility="collapsed",
            wrap=True,
            **field(own, "lesson_step").arguments(),
        )
        st.space("stretch")
        st.button("Back", "back", disabled=key == keys[0], on_click=move, args=(-1,))
        st.button(
            "Next", "next", type="primary", disabled=key == keys[-1], on_click=move, args=(1,)
        )
    return key


def _teach(key: str) -> None:
    step, later = _STEPS[key], list(_STEPS)[list(_STEPS).index(key) + 1 :]
    component = st.components.v2.component(
        "flipbook",
        css=assets.styles("workflows/lesson/lesson.css"),
        js=assets.script("workflows/lesson/flipbook.js"),
        isolate_styles=False,
    )
    story, pictures = st.columns([3, 7], gap="medium")
    with story.container(key="story"):
        show.html(tag("h2", step.title), *(tag("p", text) for text in step.paragraphs))
    with pictures:
        component(key="flipbook", data=flipbook(step))
        frame.link(step.page, step.link[0], **step.link[1])
        if later and later[0] in _EXTRAS:
            frame.link("Lesson", f"More: {_STEPS[later[0]].title}", step=later[0])
