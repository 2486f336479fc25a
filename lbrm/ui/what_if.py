"""The Decide page's what-ifs: another setting, an edited row, and new rows."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from lbrm.analysis.changes import CHANGES, changes
from lbrm.base.errors import count
from lbrm.base.parallel import Workers
from lbrm.core.explanation import Explanation, explain
from lbrm.core.policy import Policy
from lbrm.data.spec import TableSpec
from lbrm.display.markup import tag
from lbrm.reading.files import File
from lbrm.studies.study import Study
from lbrm.ui import show, waiting
from lbrm.ui.session import session

_LISTED = 200
_EDITED = 12


def against_pinned(study: Study, policy: Policy) -> None:
    results = session().results
    st.button("Pin this policy", on_click=results.__setitem__, args=("pinned", policy))
    pinned = results.get("pinned") or study.choose(study.baseline, alpha=policy.alpha)
    which = (
        f"the pinned {pinned}" if "pinned" in results else "never stopping (nothing is pinned yet)"
    )
    show.hint(
        f"What changes on the test rows, from {which} to {policy}. Pin a policy, then choose "
        "another above or in Explore."
    )
    moved = changes(study, pinned, policy)
    counts = moved["Change"].value_counts()
    tiles = (
        tag("div", kind, tag("b", f"{counts.get(kind, 0):,}"), tag("span", gloss, class_="quiet"))
        for kind, gloss in CHANGES.items()
    )
    show.html(tag("div", *tiles, class_="figures"))
    if len(moved):
        kind = st.selectbox("Which rows?", [kind for kind in CHANGES if kind in counts], width=240)
        show.table(
            moved[moved["Change"] == kind].head(_LISTED).drop(columns="Change"), f"Rows: {kind}"
        )
        show.download_csv(f"All {count(len(moved), 'changed row')}", "changes", moved)


def one_row(study: Study, policy: Policy) -> None:
    """It starts from the row that Explore shows, or from blanks in a study without rows."""
    schema, row = study.spec.schema, session().view.row
    row = int(study.validation.rows[0]) if row is None else row
    values: dict[str, Any] = dict.fromkeys(schema.numbers, np.nan) | dict.fromkeys(
        schema.categories + schema.texts, ""
    )
    if study.has_rows:
        values |= study.dataset.features.take(np.array([row])).frame().iloc[0].to_dict()
        show.hint(
            f"Edit “{study.dataset.titles(np.array([row]))[0]}”, or pick another row in Explore. "
            "A blank is a missing value."
        )
    names = [*schema.texts, *schema.categories, *schema.numbers]
    if len(names) > 2 * _EDITED:
        names = st.multiselect("Columns to edit", names, names[:_EDITED], select_all=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in names:
            label, key = show.plain(name), f"{session().token} {row} {name}"
            # Set through the state, since a box with a default cannot be emptied.
            st.session_state.setdefault(key, None if pd.isna(values[name]) else values[name])
            if name in schema.numbers:
                given = st.number_input(
                    label, -1e30, 1e30, None, 1.0, "%g", key, width=140, persist_state="session"
                )
                values[name] = np.nan if given is None else given
            else:
                width = 600 if name in schema.texts else 180
                values[name] = st.text_input(label, key=key, width=width, persist_state="session")
    predictor = replace(study.predictor(policy), spec=TableSpec.of(schema))
    edited = predictor.read(pd.DataFrame([values]))
    (explanation,) = predictor.each(edited, partial(explain, policy), Workers(1))
    _risk_path(policy, explanation)


def _risk_path(policy: Policy, explanation: Explanation) -> None:
    lines = []
    for step in explanation.steps:
        line = {
            "At": step.node,
            "Probability": f"{step.probability:.0%}",
            "Likeliest next": ", ".join(f"{name} {share:.0%}" for name, share in step.children[:3]),
        }
        if step.precipitance_risk is not None:
            line |= {
                "Risk of going on, × λ": f"{policy.parameter * step.precipitance_risk:.3g}",
                "Risk of stopping": f"{step.conservative_risk:.3g}",
            }
        lines.append(line | {"Decision": "Answers" if step.stops else "Goes on"})
    show.html(
        tag("p", f"The answer is {explanation.answer}.", class_="lead"),
        tag("p", explanation.reason),
    )
    show.table(pd.DataFrame(lines).fillna(""), "The row’s risk path")


def new_rows(study: Study, policy: Policy) -> None:
    file = show.upload(
        "Rows to answer: a table with the columns that the model was trained on, in any order",
        "new rows",
    )
    if file is None:
        return
    with st.expander("Reading options"), st.container(horizontal=True):
        options = [
            st.text_input(label, key=f"new rows {label}") or None
            for label in ("Decimal mark", "Encoding", "Sheet")
        ]

    def answer(workers: Workers, file: File = file) -> tuple[pd.DataFrame, list[str]]:
        predictor = study.predictor(policy)
        rows = predictor.read(file, *options)
        return pd.concat(predictor.answers(rows, workers)), rows.notes

    answers, notes = waiting.needed("answers", answer, (file, policy, options))
    show.download_csv(f"Download {count(len(answers), 'answer')}", "answers", answers)
    show.notes(notes)
    show.table(
        answers.head(_LISTED).round({"probability": 3}),
        "The first answers",
        "The file has no rows.",
    )
