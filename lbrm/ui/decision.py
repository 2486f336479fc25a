"""The Decide page: choosing a policy, finding where it fails, and taking it away."""

import io
from pathlib import PurePath
from typing import Any

import streamlit as st

from lbrm.analysis import failures
from lbrm.core.metrics import alpha_from_costs
from lbrm.core.policy import Policy
from lbrm.core.rules import RULES
from lbrm.reporting import decision, render_report
from lbrm.studies.file import contents, write_study
from lbrm.studies.study import BEST_RULE, Study
from lbrm.ui import frame, show
from lbrm.ui.session import session

_KEPT: dict[str, Any] = {"persist_state": "session"}
_WAYS = ("Keep Explore’s setting", "State my costs", "Promise an accuracy")


def choose(study: Study) -> Policy:
    way = st.radio("How should the policy be chosen?", _WAYS, key=f"way {session().token}", **_KEPT)
    if way == _WAYS[0]:
        show.hint(
            "The rule and the sliders as you left them. If you moved them while looking at test "
            "rows, the figures here flatter."
        )
        return session().policy
    if way == _WAYS[1]:
        ratio = st.number_input(
            "A wrong step costs this many times a vague one",
            0.01,
            100.0,
            3.0,
            0.5,
            "%g",
            key="cost ratio",
            **_KEPT,
        )
        alpha = alpha_from_costs(ratio)
        show.hint(
            f"That is α = {alpha:.3g} and β = {2 - alpha:.3g}. The rule with the least error on "
            "the validation rows is taken."
        )
        return study.choose(BEST_RULE, alpha=alpha)
    left, right = st.columns(2)
    accuracy = left.number_input(
        "Not wrong, at least (%)", 1.0, 99.99, 95.0, 1.0, "%g", key="accuracy", **_KEPT
    )
    confidence = right.number_input(
        "With confidence (%)", 50.0, 99.99, 95.0, 1.0, "%g", key="confidence", **_KEPT
    )
    titles = {rule.id: rule.title for rule in RULES.values() if rule.tunable} | {
        BEST_RULE: "Whichever is best (needs more rows)"
    }
    rule = st.selectbox("Rule", titles, format_func=titles.__getitem__, key="promised by", **_KEPT)
    return study.promise(
        round(accuracy / 100, 6),
        confidence=round(confidence / 100, 6),
        rule=rule,
        alpha=session().view.alpha,
    )


def summary(study: Study, policy: Policy) -> None:
    show.html(decision.summary(study, policy))
    if st.button("See it in Explore"):
        session().decided = policy
        session().explore(policy)
        frame.go_to("Explore")


def where_it_fails(study: Study, policy: Policy) -> None:
    levels = {
        f"Branch, at level {level}": level for level in range(1, min(study.hierarchy.depth, 6) + 1)
    }
    columns = {
        f"Column: {name}": name
        for name in failures.group_columns(study)
        if name != study.dataset.id_column
    }
    default = decision.default_target(study, policy)
    with st.container(horizontal=True):
        by = st.selectbox(
            "Group the test rows by",
            [*levels, *columns],
            width=300,
            key=f"by {session().token}",
            **_KEPT,
        )
        given = st.number_input(
            "Target: not wrong (%)",
            1.0,
            100.0,
            None,
            1.0,
            "%g",
            placeholder=f"{100 * default:.4g}",
            width=200,
            key="target",
            **_KEPT,
        )
    target = default if given is None else round(given / 100, 6)
    if by in levels:
        found, heading = failures.by_branch(study, policy, target, levels[by]), "Branch"
    else:
        found, heading = failures.by_column(study, policy, target, columns[by]), "Value"
    show.html(decision.groups(found, heading, target))
    show.download_csv("CSV", "groups", found)
    st.header("The nodes that cause most error", anchor=False)
    show.hint("A row’s error falls to the node at which it left the true path, or stopped.")
    show.table(
        failures.culprits(study, policy),
        "The nodes that cause most error",
        "Every test row is named exactly.",
    )


def take_away(study: Study, policy: Policy) -> None:
    name = PurePath(study.dataset.card.name).stem
    left, right = st.columns(2, gap="large")
    with left:
        st.header("The report", anchor=False)
        show.hint(
            "One HTML file, which works offline and prints: the decision in plain words, the "
            "trade-off, the branches, and the live "
            "explorer. It holds the class names, and up to 50 test rows as examples."
        )
        show.download(
            "Download the report",
            f"{name}-report.html",
            lambda: render_report(study, policy),
            mime="text/html",
            type="primary",
        )
    with right:
        st.header("The study", anchor=False)
        show.hint(
            "Reopen it on the Data page, or answer new rows with “lbrm predict”. The file holds:"
        )
        listing = st.container()
        rows = st.toggle("Include the rows", study.has_rows, disabled=not study.has_rows)
        with listing:
            show.notes(contents(study, rows))

        def saved() -> bytes:
            write_study(study, policy, stream := io.BytesIO(), rows)
            return stream.getvalue()

        show.download("Download the study", f"{name}.lbrm", saved, mime="application/octet-stream")
