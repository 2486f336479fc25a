"""Discover's answer for flat labels: a hierarchy that is learned from them."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from lbrm._utils.errors import InputError, count
from lbrm.app.shared import downloads, frame, show, waiting, widgets
from lbrm.app.shared.session import tab, visitor
from lbrm.app.shared.widgets import field
from lbrm.app.state.findings import Findings, Group, Method, group_nodes
from lbrm.app.state.forms import DiscoverForm
from lbrm.app.state.shown import ShownStudy
from lbrm.display.markup import tag
from lbrm.display.numbers import percent
from lbrm.studies.study import Study
from lbrm.workflows.discover import LEARNERS
from lbrm.workflows.discover import charts as figures
from lbrm.workflows.discover.clustering import CLUSTERINGS
from lbrm.workflows.discover.result import Discovery


@dataclass(frozen=True, eq=False)
class Learned:
    """What one learner has found, as a tab shows it."""

    findings: Findings
    form: DiscoverForm
    learner: str

    @property
    def by_clustering(self) -> dict[str, Discovery]:
        return {name: self.findings.found[self.learner, name] for name in CLUSTERINGS}

    @property
    def method(self) -> Method:
        return self.learner, self.form.clustering


def draw(shown: ShownStudy) -> None:
    if not (learned := _run(shown)):
        return
    _scoreboard(learned)
    found = _choose(learned)
    show.remarks(found.study.notes, found.study.warnings)
    show.tabs(
        "findings",
        {
            "What gets confused": partial(_clusters, found),
            "Groups and their names": partial(_groups, learned),
            "Estimated against true error": partial(_risk, found),
        },
    )


def _run(shown: ShownStudy) -> Learned | None:
    """Both clusterings, once they are asked for. A learned study shows those that it came from."""
    study, own, form = shown.study, shown.source.findings, shown.forms.discover
    if not study.can_retrain:
        st.info(
            "Learning a hierarchy trains classifiers, so it needs rows with features, and this "
            "study has none. Pick a sample above, or bring a table."
        )
        frame.link("Data", "Bring a table")
        return None
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        learner = widgets.radio(
            "The classifier at each node",
            list(LEARNERS),
            field(form, "learner"),
            captions=list(LEARNERS.values()),
            horizontal=True,
        )
        if st.button("Learn a hierarchy", type="primary"):
            own.learn(study, learner)
    if waiting.watch(own.task, "discovery"):
        own.collect()
    if not (learners := [each for each, _ in own.found]):
        _introduce(study)
        return None
    return Learned(own, form, learner if learner in learners else learners[0])


def _introduce(study: Study) -> None:
    show.notes(
        [
            "A weak classifier is trained on the "
            f"{count(len(set(study.dataset.labels.tolist())), 'class', 'classes')} of "
            f"{study.dataset.card.name}, as flat labels. Any hierarchy that they have is not "
            "looked at.",
            "The classes that it confuses are put in groups, which may overlap. Each group gets a "
            "classifier of its own, and is split in turn.",
            "You get the groups, the evidence for them, and a hierarchy that works on every other "
            "page.",
        ]
    )


def _scoreboard(learned: Learned) -> None:
    stale = " Learn again to see the other’s." if learned.learner != learned.form.learner else ""
    show.html(
        tag("p", "These results are for the ", tag("b", learned.learner), " classifier.", stale)
    )
    lines = [
        (
            name.capitalize(),
            CLUSTERINGS[name],
            percent(each.root_error, 1),
            percent(each.ensemble_error, 1),
            percent(each.estimated_risk, 1),
            len(each.hierarchy) - len(each.hierarchy.leaves) - 1,
        )
        for name, each in learned.by_clustering.items()
    ]
    columns = [
        "Clustering",
        "How",
        "Test error of the root alone",
        "Test error of the ensemble",
        "Estimated error, with one level",
        "Groups",
    ]
    show.table(pd.DataFrame(lines, columns=columns), "The ensemble against its root classifier")


def _choose(learned: Learned) -> Discovery:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        titles = {name: name.capitalize() for name in learned.by_clustering}
        bound = field(learned.form, "clustering")
        name = widgets.radio("Show the hierarchy from", titles, bound, horizontal=True)
        if st.button("Explore this hierarchy", type="primary"):
            key = visitor().open_learned(learned.findings, learned.method)
            tab().source_forms[key].discover = learned.form
            frame.go_to("Explore", key)
        found = learned.by_clustering[name]
        downloads.rows("Download the edge list", "learned-hierarchy", found.edge_list())
    return found


def _clusters(found: Discovery) -> None:
    show.hint(
        "Each row shows what one class is taken for, by the root classifier on rows that it had "
        "not seen. Classes are in order of cluster, so blocks along the diagonal are confusions "
        "within a cluster."
    )
    show.chart(
        figures.misclassification(found.misclassification(), found.membership()),
        "misclassification",
        "The misclassification matrix and the clusters",
    )


def _rename(learned: Learned, group: Group) -> None:
    form = learned.form
    try:
        learned.findings.rename(learned.method, group, form.name)
        form.name, form.refusal = "", ""
    except InputError as error:
        form.refusal = error.message


def _groups(learned: Learned) -> None:
    form = learned.form
    tree = learned.by_clustering[form.clustering].hierarchy
    nodes = group_nodes(tree)
    if nodes:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = {group: tree.names[node] for group, node in nodes.items()}
            form.group = widgets.select("Group", names, field(form, "group"))
            widgets.text("New name", field(form, "name"))
            if st.button("Rename") and form.name:
                _rename(learned, form.group)
                st.rerun()
        if form.refusal:
            show.problem(form.refusal)
    lines = [
        (
            tree.names[node],
            tree.levels[node],
            ", ".join(tree.names[leaf] for leaf in tree.leaves[tree.leaf_sets[[node]].indices]),
        )
        for node in sorted(nodes.values(), key=tree.levels.__getitem__)
    ]
    show.table(
        pd.DataFrame(lines, columns=["Group", "Level", "Its classes"]),
        "The groups",
        "The classes were not grouped.",
    )


def _risk(found: Discovery) -> None:
    own, naive = (
        "undefined" if r is None else f"{r:.2f}"
        for r in map(found.correlation, ("estimated", "naive"))
    )
    words = (
        "Each point is a random set of classes. Its error was estimated from the root classifier "
        f"alone; then it was really trained. Over {count(len(found.subproblems), 'set')}, the "
        "correlation is "
    )
    show.html(
        tag("p", words, tag("b", own), f", and {naive} for the naive estimate.", class_="quiet")
    )
    show.chart(
        figures.estimated_against_true(found.subproblems), "risk", "Estimated against true error"
    )
