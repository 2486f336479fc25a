"""Changing a project's classes, from a file or one at a time; and its coding index."""

from functools import partial

import streamlit as st

from lbrm.app.pages.review import work
from lbrm.app.shared import revising, show, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state.projects import OpenProject
from lbrm.app.state.review import ClassForm
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.io.options import Options
from lbrm.workflows.projects import class_edits
from lbrm.workflows.projects.correspondence import Correspondence
from lbrm.workflows.projects.revising import Revision, plan, planned
from lbrm.workflows.review.coding_index import store_index
from lbrm.workflows.review.learning import learn_round
from lbrm.workflows.screening.edits import Draft

ADD, RENAME, MOVE, FILE, INDEX = _KINDS = (
    "Add a class",
    "Rename one",
    "Move one",
    "Revise from a file",
    "Give a coding index",
)


def draw(opened: OpenProject) -> None:
    project, form = opened.project, tab().class_form
    hidden = {"horizontal": True, "label_visibility": "collapsed"}
    if (kind := widgets.radio("Change", _KINDS, field(form, "kind"), **hidden)) == INDEX:
        _index(opened)
        return
    revision: Revision | None = None
    if kind == FILE:
        revision = _from_files(opened)
    elif edit := _edit(project.classes.hierarchy, form):
        revision = planned(project, edit, project.classes.aliases)
    if revision and revising.offer(opened, revision):
        work.keep(opened)
        tab().class_form = ClassForm(form.kind)
        for name in ("revised hierarchy", "correspondence"):
            tab().uploads[name].clear()
        st.rerun()


def _from_files(opened: OpenProject) -> Revision | None:
    left, right = st.columns(2)
    with left:
        hierarchy = show.upload("The new hierarchy", "revised hierarchy")
    with right:
        table = show.upload("A table of old and new codes, if there is one", "correspondence")
    if not hierarchy:
        return None
    project = opened.project
    inputs = hierarchy, table, project.classifications.present, project.decisions.last
    return tab().memo("revision", inputs, partial(plan, project, hierarchy, table, {}))


def _edit(tree: Hierarchy, form: ClassForm) -> Correspondence | None:
    classes = {node: tree.paths[node] for node in range(1, len(tree)) if node not in tree.others}
    parents = {ROOT: "The top level"} | {
        x: path for x, path in classes.items() if not tree.is_leaf[x]
    }
    with st.container(horizontal=True):
        node = None if form.kind == ADD else widgets.select("Class", classes, field(form, "node"))
        parent = (
            None if form.kind == RENAME else widgets.select("Under", parents, field(form, "parent"))
        )
        name = "" if form.kind == MOVE else widgets.text("Name", field(form, "name"))
        code = widgets.text("Code, if any", field(form, "code")) if form.kind == ADD else ""
    if form.kind == ADD and parent is not None and name:
        return class_edits.adding(tree, parent, name, code)
    if form.kind == RENAME and node and name:
        return class_edits.renaming(tree, node, name)
    if form.kind == MOVE and node and parent is not None:
        return class_edits.of_draft(tree, Draft.of(tree).move(node, parent))
    show.hint("You see what it does to the labels before anything changes.")
    return None


def _index(opened: OpenProject) -> None:
    file = show.upload("Example texts with their codes. It replaces any earlier index", "index")
    show.hint("A row that matches an entry gets its class. The entries also train the model.")
    if file and st.button(
        "Use this index", type="primary", disabled=bool(opened.tasks["round"].job)
    ):
        store_index(opened.project, file, tab().news)
        work.keep(opened)
        tab().uploads["index"].clear()
        if opened.project.round:
            opened.tasks["round"].start(partial(learn_round, opened.project, [], Options(), {}))
        st.rerun()
