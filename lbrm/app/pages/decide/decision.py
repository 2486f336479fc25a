"""The Decide page: choosing a policy, finding where it fails, and taking it away."""

import io
import re
from dataclasses import replace

import streamlit as st

from lbrm.app.pages.decide import pricing
from lbrm.app.shared import downloads, frame, naming, number_box, rows_box, show, widgets
from lbrm.app.shared.widgets import Binding, field
from lbrm.app.shared.wording import CONTROLS
from lbrm.app.state.history import Way
from lbrm.app.state.shown import ShownStudy
from lbrm.core.goal import BEST_RULE
from lbrm.core.metrics import alpha_from_costs
from lbrm.core.promise import LEAF
from lbrm.studies.file import contents, write_study
from lbrm.workflows.report import cost_words as costs
from lbrm.workflows.report import decision, failures
from lbrm.workflows.report.page import render_report

_WAYS = {
    Way.KEEP: "Keep Explore’s setting",
    Way.PRICES: "Put a price on it",
    Way.PROMISE: "Promise an accuracy",
}


def _term(shown: ShownStudy, name: str) -> Binding:
    return field(shown.decision, name).then(shown.decide)


def choose(shown: ShownStudy) -> None:
    """What is chosen here is the study's policy on every page."""
    form = shown.decision
    bound = _term(shown, "way")
    listed = replace(bound, value=Way.PRICES if form.way == Way.COSTS else form.way)
    way = widgets.radio("How should the policy be chosen?", _WAYS, listed)
    if way == Way.KEEP:
        show.hint(
            "The rule and the sliders as you left them. If you moved them while looking at test "
            "rows, the figures here flatter."
        )
    elif way == Way.PRICES:
        if form.way == Way.COSTS:
            _steps(shown)
        else:
            pricing.draw(shown)
        in_steps = Binding(
            "in steps",
            form.way == Way.COSTS,
            lambda on: bound.change(Way.COSTS if on else Way.PRICES),
        )
        widgets.switch("State my costs in steps, not money", in_steps)
    else:
        _promise(shown)
    if form.refusal:
        show.problem(form.refusal + " The policy stays as it was.")


def _steps(shown: ShownStudy) -> None:
    words = "A wrong step costs this many times a vague one"
    alpha = alpha_from_costs(number_box.draw(words, _term(shown, "cost_ratio"), 0.01, 100.0))
    show.hint(
        f"That is α = {alpha:.3g} and β = {2 - alpha:.3g}. The rule with the least error on "
        "the validation rows is taken."
    )


def _promise(shown: ShownStudy) -> None:
    with st.container(horizontal=True):
        for name, least in (("accuracy", 1.0), ("confidence", 50.0)):
            number_box.draw(CONTROLS[name], _term(shown, name), least, 99.99, units=["%"])
    depths = {"": "All rows, however broad their answer", LEAF: "The rows that are named exactly"}
    for level in range(1, shown.study.hierarchy.depth):
        depths[str(level)] = f"The rows answered down to level {level}"
    widgets.select(CONTROLS["depth"], depths, _term(shown, "depth"))
    widgets.switch(CONTROLS["each_branch"], _term(shown, "each_branch"))
    titles = {
        rule.id: rule.title for rule in shown.study.rules(shown.policy.prices) if rule.tunable
    }
    titles[BEST_RULE] = "Whichever is best (needs more rows)"
    widgets.select(CONTROLS["rule"], titles, _term(shown, "rule"))


def summary(shown: ShownStudy) -> None:
    study = shown.study
    show.sections([*costs.comparison(study, shown.policy), *decision.summary(study, shown.policy)])
    show.remarks((), study.warnings)
    if st.button("See it in Explore"):
        frame.go_to("Explore")


def where_it_fails(shown: ShownStudy) -> None:
    study, policy, form = shown.study, shown.policy, shown.forms.decide_tabs
    depth = min(study.hierarchy.depth, 6)
    levels = {f"Branch, at level {level}": level for level in range(1, depth + 1)}
    columns = {
        f"Column: {name}": name
        for name in failures.group_columns(study)
        if name != study.dataset.id_column
    }
    default = decision.default_target(study, policy)
    with st.container(horizontal=True):
        choices = [*levels, *columns]
        by = widgets.select("Group the test rows by", choices, field(form, "group_by"), width=300)
        given = number_box.draw(
            "Target: not wrong (%)",
            field(form, "target"),
            1.0,
            100.0,
            placeholder=f"{100 * default:.4g}",
            width=200,
            units=["%"],
        )
    target = default if given is None else round(given / 100, 6)
    if by in levels:
        found, heading = failures.by_branch(study, policy, target, levels[by]), "Branch"
    else:
        found, heading = failures.by_column(study, policy, target, columns[by]), "Value"
    show.html(decision.groups(found, heading, target))
    if (
        by == next(iter(levels))
        and policy.promise
        and not policy.promise.each_branch
        and found["flag"].any()
    ):
        show.hint(f"To hold each of these to the promise, switch on “{CONTROLS['each_branch']}”.")
    downloads.rows("CSV", "groups", found)
    show.sections(decision.worst_nodes(study, policy))


def take_away(shown: ShownStudy) -> None:
    study = shown.source.with_tour(shown.study)
    policy, form = shown.policy, shown.forms.decide_tabs
    name = re.sub(r"\.\w+( \(\d+\))?$", r"\1", study.dataset.card.name)  # as in “foods (2)”
    left, right = st.columns(2, gap="large")
    with left:
        st.header("The report", anchor=False)
        show.hint(
            "One HTML file, which works offline and prints: the decision in plain words, the "
            "trade-off, the branches, and the live explorer."
        )
        naming.boxes(shown.source)
        rows_box.draw(study, field(shown.forms, "report_with_rows"))
        downloads.button(
            "Download the report",
            f"{name}-report.html",
            lambda: render_report(study, policy, shown.forms.report_with_rows),
            type="primary",
        )
    with right:
        st.header("The study", anchor=False)
        show.hint("Reopen it on the Data page, or answer new rows with “lbrm predict”.")
        if study.has_rows:
            widgets.switch("Include the rows", field(form, "include_rows"))

        def saved() -> bytes:
            write_study(study, policy, stream := io.BytesIO(), form.include_rows)
            return stream.getvalue()

        downloads.button("Download the study", f"{name}.lbrm", saved)
        show.hint("The file holds:")
        show.notes(contents(study, policy, form.include_rows))
