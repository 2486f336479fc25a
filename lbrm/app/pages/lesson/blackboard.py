"""The lesson's blackboard, whose link carries what was typed."""

import streamlit as st

from lbrm._utils.errors import InputError
from lbrm.app.shared import address, number_box, show
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.core.rules import RULES
from lbrm.explorer.view import url_number
from lbrm.workflows.lesson.blackboard import MOST_LETTERS, read_board, worked

_MOST_WEIGHT = 1e9


def draw() -> None:
    form, linked = tab().blackboard, tab().link
    form.tree = linked.pop("tree", form.tree)
    try:
        weight = RULES["lbrm"].check(url_number(linked.pop("lambda", repr(form.weight))))
        form.weight = min(weight, _MOST_WEIGHT)
    except InputError as error:
        tab().ignore("lambda", error)
        show.notices()
    typing, working = st.columns([3, 7], gap="medium")
    with typing:
        words, bound = "A leaf a line: its path, and its probability", field(form, "tree")
        st.text_area(words, bound.value, 240, MOST_LETTERS, **bound.arguments())
        bound = field(form, "weight")
        number_box.draw("How cautious (λ)", bound, 0.0, _MOST_WEIGHT, measured=True)
        show.hint("This page’s address holds both, so it can be handed to a class.")
    address.write({"step": "blackboard", "tree": form.tree, "lambda": f"{form.weight:.12g}"})
    with working.container(key="story"), show.guarded():
        show.html(worked(read_board(form.tree), form.weight))
