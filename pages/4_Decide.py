"""Decide: choose a policy, defend it, and ship it."""

import streamlit as st

from lbrm.ui import decision, frame, show, what_if

with frame.page("Decide", "A policy is chosen on validation rows, and judged here on test rows."):
    study = frame.study()
    left, right = st.columns([1, 2], border=True)
    with left:
        policy = decision.choose(study)
    with right:
        decision.summary(study, policy)
    show.remarks(study.notes, study.warnings)
    show.tabs(
        "defence",
        {
            "Where it fails": lambda: decision.where_it_fails(study, policy),
            "Against another setting": lambda: what_if.against_pinned(study, policy),
            "Try one row": lambda: what_if.one_row(study, policy),
            "Answer new rows": lambda: what_if.new_rows(study, policy),
            "Report and study file": lambda: decision.take_away(study, policy),
        },
    )
