"""The Discover page's parts."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from lbrm.base.errors import count
from lbrm.base.parallel import Workers
from lbrm.discovery.clustering import CLUSTERINGS
from lbrm.discovery.growth import Settings
from lbrm.discovery.result import LEARNERS, Discovery, discover
from lbrm.display import export
from lbrm.display.markup import tag
from lbrm.figures import discovery as figures
from lbrm.studies.study import Study
from lbrm.ui import frame, show, waiting
from lbrm.ui.session import session


def _both(study: Study, learner: str, workers: Workers) -> dict[str, Discovery]:
    stages = {
        "bayes": workers.stage(0, 0.3, "Bayes clustering: "),
        "genetic": workers.stage(0.3, 1, "Genetic search: "),
    }
    return {
        name: discover(study.dataset, learner, Settings(name), study.seed, stage)
        for name, stage in stages.items()
    }


def run(study: Study) -> dict[str, Discovery]:
    """Both clusterings, once they are asked for. Until then the page ends here."""
    if not study.can_retrain:
        st.info(
            "Learning a hierarchy trains classifiers, so it needs rows with features, and this "
            "study has none. Pick a sample above, or bring a table."
        )
        frame.link("Data", "Bring a table")
        st.stop()
    with st.container(horizontal=True, vertical_alignment="center", gap="large"):
        learner = st.radio(
            "The classifier at each node",
            LEARNERS,
            captions=list(LEARNERS.values()),
            horizontal=True,
            key="learner",
            persist_state="session",
        )
        if st.button("Learn a hierarchy", type="primary"):
            waiting.start("discovery", partial(_both, study, learner))
    if not (found := waiting.outcome("discovery")):
        _introduce(study)
        st.stop()
    return found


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


def scoreboard(found: dict[str, Discovery]) -> None:
    lines = [
        (
            name.capitalize(),
            CLUSTERINGS[name],
            f"{each.root_error:.1%}",
            f"{each.ensemble_error:.1%}",
            f"{each.estimated_risk:.1%}",
            len(each.hierarchy) - len(each.hierarchy.leaves) - 1,
        )
        for name, each in found.items()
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


def choose(found: dict[str, Discovery]) -> str:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = st.radio(
            "Show the hierarchy from",
            found,
            format_func=str.capitalize,
            horizontal=True,
            key="clustering",
            persist_state="session",
        )
        if st.button("Explore this hierarchy", type="primary"):
            study = found[name].study
            card = replace(study.dataset.card, name=f"{study.dataset.card.name}, learned")
            session().adopt(replace(study, dataset=replace(study.dataset, card=card)))
            frame.go_to("Explore")
        show.download_csv(
            "Download the edge list", "learned-hierarchy", export.edge_list(found[name].hierarchy)
        )
    return name


def clusters(found: Discovery) -> None:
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


def groups(found: dict[str, Discovery], clustering: str) -> None:
    tree = found[clustering].hierarchy
    inner = [node for node in range(1, len(tree)) if not tree.is_leaf[node]]
    if inner:
        with (
            st.form("rename", border=False, clear_on_submit=True),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            node = st.selectbox("Group", inner, format_func=tree.names.__getitem__)
            name = st.text_input("New name")
            renamed = st.form_submit_button("Rename")
        if renamed:
            with show.guarded():
                found[clustering] = found[clustering].renamed({node: name})
                st.rerun()
    lines = [
        (
            tree.names[node],
            tree.levels[node],
            ", ".join(tree.names[leaf] for leaf in tree.leaves[tree.leaf_sets[[node]].indices]),
        )
        for node in sorted(inner, key=tree.levels.__getitem__)
    ]
    show.table(
        pd.DataFrame(lines, columns=["Group", "Level", "Its classes"]),
        "The groups",
        "The classes were not grouped.",
    )


def risk(found: Discovery) -> None:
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


def across_branches(found: Discovery) -> None:
    show.hint(
        "Classes that the data’s own hierarchy keeps apart, but that look alike to the model."
    )
    show.table(
        found.across_branches(),
        "Confusions across branches",
        "There is none, or the data has no branches of its own.",
    )
