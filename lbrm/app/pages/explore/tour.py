"""Below the explorer: recording a tour, and the figures as Plotly draws them, to be saved."""

import streamlit as st

from lbrm.app.shared import show, widgets
from lbrm.app.shared.widgets import field
from lbrm.app.state.shown import ShownStudy
from lbrm.app.state.source import MOST_TOUR_STEPS
from lbrm.explorer import charts as figures
from lbrm.explorer.ready_tour import ready_tour
from lbrm.explorer.view import PICTURES

_PICTURES = dict(zip(PICTURES, ("The tree", "The curves", "One row"), strict=True))


def editor(shown: ShownStudy) -> None:
    steps, move = shown.source.tour, shown.source.move_step
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.text("Caption for this view", field(shown.forms, "caption"), max_chars=200)
        widgets.select("Its large picture", _PICTURES, field(shown, "picture"), width=170)
        is_full = len(steps) >= MOST_TOUR_STEPS
        st.button("Add to tour", "add to tour", on_click=shown.add_to_tour, disabled=is_full)
        if not steps:
            st.button("Edit the ready tour", "edit ready tour", on_click=_take_ready, args=(shown,))
    for at, step in enumerate(steps):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{at + 1}. {step.caption}", width="stretch")
            for words, to in (("Earlier", at - 1), ("Later", at + 1), ("Remove", None)):
                is_end = to in (-1, len(steps))
                st.button(words, f"{words} {at}", on_click=move, args=(step, to), disabled=is_end)


def _take_ready(shown: ShownStudy) -> None:
    """Its steps become the user's own. A second click finds them there."""
    if not shown.source.tour:
        for step in ready_tour(shown.study, shown.policy):
            shown.source.add_step(step)


def figures_to_save(shown: ShownStudy) -> None:
    if not widgets.switch(
        "Show the tree and the curves as figures to save", field(shown.forms, "saving")
    ):
        return
    study, policy, part = shown.study, shown.policy, shown.view.part
    show.chart(figures.tree(study, policy, part), "tree", "Where the answers stop")
    for column, metric in zip(st.columns(2), ("wtie", "hf"), strict=True):
        with column:
            figure = figures.curves(study, policy, metric, part)
            show.chart(figure, f"curves-{metric}", "Every setting of each rule")
