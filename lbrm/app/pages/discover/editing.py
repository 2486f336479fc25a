"""Discover's answer to "What if the tree were different?"."""

from functools import partial

import streamlit as st

from lbrm.app.pages.discover.screening import FIT
from lbrm.app.shared import downloads, frame, revising, show, waiting, widgets
from lbrm.app.shared.session import tab, visitor
from lbrm.app.shared.widgets import field
from lbrm.app.state import workspace
from lbrm.app.state.editing import DROP, KINDS, MOVE, Editing
from lbrm.app.state.shown import ShownStudy
from lbrm.core.hierarchy import ROOT
from lbrm.display.markup import tag
from lbrm.workflows.projects.class_edits import of_draft
from lbrm.workflows.projects.revising import planned
from lbrm.workflows.screening.comparison import Edited, compare, draft_table, edited_study
from lbrm.workflows.screening.edits import Draft
from lbrm.workflows.screening.result import screen_study
from lbrm.workflows.screening.words import levels_in_words

_MOST_SUGGESTED = 4  # of each kind


def draw(shown: ShownStudy) -> None:
    editing = shown.forms.editing.of(shown.study.hierarchy)
    result, controls = st.columns([3, 2], gap="large")
    with controls:
        _edits(shown, editing)
        _choose(editing)
        with st.container(gap="xsmall"):
            _suggest(shown, editing)
    with result:
        _result(shown, editing)


def _edits(shown: ShownStudy, editing: Editing) -> None:
    draft = editing.draft
    if not draft.edits:
        return
    st.header("Your edits", anchor=False)
    for at, words in enumerate(draft.edits):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show.html(tag("p", f"{at + 1}. {words}."))
            st.button(
                "Undo",
                f"undo edit {editing.steps[at].key}",
                on_click=editing.undo,
                args=(editing.steps[at],),
                icon=":material/undo:",
            )
    table = tab().memo("edited hierarchy", draft, partial(draft_table, shown.study, draft))
    downloads.rows("Download the edited hierarchy", "edited-hierarchy", table)


def _choose(editing: Editing) -> None:
    tree = editing.draft.hierarchy
    st.header("Make an edit", anchor=False)
    kind = widgets.radio(
        "Edit", KINDS, field(editing, "kind"), horizontal=True, label_visibility="collapsed"
    )
    classes = {node: tree.paths[node] for node in range(1, len(tree))}
    if kind == DROP:
        widgets.select("Level", levels_in_words(tree), field(editing, "level"))
    elif kind == MOVE:
        parents = {node: path for node, path in classes.items() if not tree.is_leaf[node]}
        widgets.select("Class", classes, field(editing, "node"))
        widgets.select("New parent", {ROOT: "The top level"} | parents, field(editing, "parent"))
    else:
        widgets.select("Class", classes, field(editing, "node"))
        widgets.select("Merge it into", classes, field(editing, "into"))
    st.button("Try it", "apply edit", on_click=editing.apply_chosen, type="primary")
    if editing.refusal:
        show.problem(editing.refusal)


def _suggest(shown: ShownStudy, editing: Editing) -> None:
    st.header("Suggestions", anchor=False)
    work, names = partial(screen_study, shown.study), shown.study.hierarchy.names
    if not (found := waiting.wanted(shown.opened.tasks["screening"], "screening", work)):
        return
    moves = list(filter(editing.can_move, found.misplaced_leaves))
    merges = list(filter(editing.can_merge, found.alike))
    rest = f"The others are under “{FIT}”."
    for case in moves[:_MOST_SUGGESTED]:
        label = show.plain(f"Move “{names[case.leaf]}” under “{names[case.branch]}”")
        st.button(label, f"suggested move {case.leaf}", on_click=editing.move, args=(case,))
    show.if_cut(_MOST_SUGGESTED, len(moves), rest)
    for pair in merges[:_MOST_SUGGESTED]:
        label = show.plain("Merge “{}” and “{}”".format(*(names[leaf] for leaf in pair.leaves)))
        st.button(label, f"suggested merge {pair.leaves}", on_click=editing.merge, args=(pair,))
    show.if_cut(_MOST_SUGGESTED, len(merges), rest)
    show.hint("They rest on no test row." if moves or merges else "There is none.")


def _result(shown: ShownStudy, editing: Editing) -> None:
    study, draft, task = shown.study, editing.draft, shown.tasks["edited"]
    if not draft.edits:
        task.cancel()
        _introduce(shown)
        return
    further = waiting.wanted(task, "edited", partial(edited_study, study, draft), (study, draft))
    if further is None:
        return
    found = tab().memo(
        "edited", (further, shown.entry), lambda: compare(study, further, draft, shown.policy)
    )
    show.result(found)
    if opened := shown.source.project:
        with st.expander("Make these edits in the project"):
            edits = of_draft(study.hierarchy, draft)
            if revising.offer(opened, planned(opened.project, edits, study.spec.labels.aliases)):
                frame.go_to("Review")
    if st.button("Explore the edited hierarchy", type="primary"):
        frame.go_to("Explore", _opened(editing, draft, found))


def _introduce(shown: ShownStudy) -> None:
    how = "is trained again, on the same split"
    if shown.study.dataset.imported:
        how = "keeps its probabilities, which are added up along the new branches"
    show.html(
        tag("p", "Move a class, merge two or drop a level, and see what it does.", class_="lead"),
        tag(
            "p",
            f"Click a suggestion, or make an edit of your own. The model {how}, and the test rows "
            "judge it beside the present one. Your study stays as it is.",
        ),
    )


def _opened(editing: Editing, draft: Draft, found: Edited) -> str:
    """The id of the further study, which is added if it is not there."""
    guest, what = visitor(), (draft, found.study.model_name)
    if editing.opened.get(what) not in guest.sources:
        guest.require_room()
        editing.opened[what] = guest.add(workspace.register(found.study), found.study).key
    return editing.opened[what]
