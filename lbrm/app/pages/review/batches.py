"""The Review page's first step in a project: a file of new rows becomes a batch."""

import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.pages.review import work
from lbrm.app.shared import number_box, show
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state.projects import OpenProject
from lbrm.io.files import File
from lbrm.workflows.review.earlier_rows import UnclearRowsError
from lbrm.workflows.review.reviewing import Draw, prepare_batch

DECIDE = "2. Decide the queue"
_AS_ASKED = {"Add it as a batch": None}
_EITHER = {"They are those very rows: leave them out": True, "They are new rows": False}


def offer(opened: OpenProject, file: File) -> None:
    own = tab()
    is_in_doubt = own.doubted_batch is file
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = "Audit rows, which are drawn at random"
        audit = number_box.draw(words, field(own.review_form, "audit"), 0, 100_000, width=280)
        choices = _EITHER if is_in_doubt else _AS_ASKED
        clicked = [value for label, value in choices.items() if st.button(label, type="primary")]
    if is_in_doubt:
        show.hint(f"Many rows of {file.name} equal earlier ones, as in an export that grows.")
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
