"""The Review page's first step in a project: a file of new rows becomes a batch."""

from functools import partial

import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.pages.review import work
from lbrm.app.shared import number_box, show
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state.projects import OpenProject
from lbrm.app.state.shown import ShownStudy
from lbrm.io.files import File
from lbrm.workflows.review.earlier_rows import UnclearRowsError
from lbrm.workflows.review.reviewing import Draw, prepare_batch

DECIDE = "2. Decide the queue"
_AS_ASKED = {"Add it as a batch": None}
_EITHER = {"They are those very rows: leave them out": True, "They are new rows": False}


def draft(shown: ShownStudy) -> OpenProject | None:
    """The project that the upload would start; None until it is clear which of its rows are new."""
    own = tab()
    file = own.uploads[work.UPLOAD].file
    settled, cumulative = own.settled_batch
    try:
        return work.draft(shown, cumulative if settled is file else None)
    except UnclearRowsError:
        assert file
        _say_why(file)
        with st.container(horizontal=True):
            for label, value in _EITHER.items():
                settle = partial(setattr, own, "settled_batch", (file, value))
                st.button(label, type="primary", on_click=settle)
        return None


def _say_why(file: File) -> None:
    show.hint(f"Many rows of {file.name} equal earlier ones, as in an export that grows.")


def offer(opened: OpenProject, file: File) -> None:
    own = tab()
    is_in_doubt = own.doubted_batch is file
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = "Audit rows, which are drawn at random"
        audit = number_box.draw(words, field(own.review_form, "audit"), 0, 100_000, width=280)
        choices = _EITHER if is_in_doubt else _AS_ASKED
        clicked = [value for label, value in choices.items() if st.button(label, type="primary")]
    if is_in_doubt:
        _say_why(file)
    for cumulative in clicked:
        notes: list[str] = []
        try:
            with st.spinner("Taking in the rows…"):
                draw = Draw(audit=audit, cumulative=cumulative)
                batch = prepare_batch(opened.project, file, draw, work.reading(), Workers(), notes)
        except UnclearRowsError:
            own.doubted_batch = file
        else:
            own.news += notes
            own.uploads[work.UPLOAD].clear()
            own.review_form.batch, own.panels["review"] = batch.id, DECIDE
        st.rerun()
