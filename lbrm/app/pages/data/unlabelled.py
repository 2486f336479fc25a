"""The Data page for a table that has no labels yet. With a hierarchy, it leads to Review."""

from dataclasses import replace

import streamlit as st

from lbrm._utils.errors import InputError, count, quote_all
from lbrm._utils.parallel import Workers
from lbrm.app.pages.data import source_form
from lbrm.app.pages.review import work
from lbrm.app.shared import frame, show, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import entry
from lbrm.app.state.projects import OpenProject
from lbrm.display.markup import tag
from lbrm.io.files import File
from lbrm.io.options import Options
from lbrm.io.tables.table import Table
from lbrm.project.project import Project
from lbrm.studies.queue_file import added_columns, is_queue, own_columns
from lbrm.workflows.review.beginning import has_labels, read_classes
from lbrm.workflows.review.reviewing import Draw, prepare_batch
from lbrm.workflows.review.starting import from_hierarchy


def draw(table: Table, options: Options, file: File) -> bool:
    """False if the table has labels, by its look or by the user's word."""
    own, words = tab(), "This is a review queue, so it goes back to the Review page."
    if not is_queue(table):
        if own.memo("labels", (table, options.hierarchy), lambda: _looks_labelled(table, options)):
            return False
        words = "No column names a class of the hierarchy, so begin by labelling some rows."
    show.html(tag("p", words, class_="lead"))
    bound = entry(own.data_form.choices, "has labels", False, "columns")
    if widgets.switch("Train on it as a labelled table instead", bound):
        return False
    rows = own.memo("own columns", table, lambda: _own_rows(table))
    st.header("2. Say what the columns are", anchor=False)
    options = source_form.choose_roles_without_labels(rows, options)
    st.header("3. Check the hierarchy", anchor=False)
    options, notes = source_form.layout_options(options, file), list[str]()
    tree = read_classes(options, notes).hierarchy
    shape = f"{count(len(tree.leaves), 'class', 'classes')} on {count(tree.depth, 'level')}"
    show.hint(f"It has {shape}, such as {quote_all(tree.paths[tree.leaves], 3)}.")
    show.notes(notes)
    if st.button("Label rows on the Review page", type="primary"):
        _begin(table, options)
        frame.go_to("Review")
    return True


def _begin(table: Table, options: Options) -> None:
    """In memory, until the first decision."""
    own, start = tab(), from_hierarchy(options.hierarchy, options, {})
    name = options.hierarchy.name if isinstance(options.hierarchy, File) else table.name
    opened = OpenProject(Project.in_memory(start), name)
    own.panels["review"] = "2. Decide the queue"
    if is_queue(table):
        work.take_copies(opened, [table])
    else:
        draw = Draw(audit=own.review_form.audit)
        prepare_batch(opened.project, table, draw, options, Workers(), opened.notes)
    own.beginning = opened


def _own_rows(table: Table) -> Table:
    if not is_queue(table):
        return table
    own = own_columns(table)
    return replace(own, frame=own.frame.drop(columns=list(added_columns(table))))


def _looks_labelled(table: Table, options: Options) -> bool:
    try:
        return has_labels(table, read_classes(options, []))
    except InputError:  # some hierarchies can only be read with the labels' help
        return True
