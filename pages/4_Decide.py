"""Decide: choose a policy, defend it, and ship it."""

import streamlit as st

from lbrm.app.pages.decide import decision, trials
from lbrm.app.shared import frame, policy_line, show

with frame.page("Decide", "A policy is chosen on validation rows, and judged here on test rows."):
    shown = frame.study()
    policy_line.draw(shown)
    left, right = st.columns([1, 2], border=True)
    with left:
        decision.choose(shown)
    with right:
        decision.summary(shown)
    show.tabs(
        "decide",
        {
            "Where it fails": lambda: decision.where_it_fails(shown),
            "Against another setting": lambda: trials.against_pinned(shown),
            "Try one row": lambda: trials.one_row(shown),
            "Report and study file": lambda: decision.take_away(shown),
        },
    )
    show.notes(note for note in shown.study.notes if note not in shown.study.warnings)
