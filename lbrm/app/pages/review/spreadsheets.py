"""A queue's way out to people who work in spreadsheets, and back."""

import io
import zipfile
from functools import partial

import streamlit as st

from lbrm.app.pages.review import work
from lbrm.app.shared import downloads, number_box, show
from lbrm.app.shared.session import tab, visitors
from lbrm.app.shared.widgets import Binding, field
from lbrm.app.state.projects import OpenProject
from lbrm.io.files import File
from lbrm.project.batches import Batch
from lbrm.workflows.review.open_lines import open_lines
from lbrm.workflows.review.queue import queue_of_lines
from lbrm.workflows.review.reviewing import MOST_SHARES


def draw(opened: OpenProject, batch: Batch) -> None:
    form = tab().review_form
    with st.expander("Work in spreadsheets, or make the audit larger", key="spreadsheets"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if batch.is_whole:
                _audit_size(opened, batch)
            more = {"placeholder": "All", "width": 130}
            number_box.draw("Lines, at most", field(form, "limit"), 1, 10**7, **more)
            number_box.draw("People", field(form, "split"), 1, MOST_SHARES, width=130)
            more = {"width": 170, "disabled": form.split == 1}
            number_box.draw("Lines that all decide", field(form, "overlap"), 0, 10**7, **more)
            name = "queue.xlsx" if form.split == 1 and not batch.picture else "queue.zip"
            downloads.button("Download the queue", name, partial(_as_file, opened, batch), "queue")
        key = f"copies {form.handed_back}"
        words = "Hand back filled copies, as many as there are"
        if files := st.file_uploader(words, accept_multiple_files=True, key=key):
            with show.guarded():
                visitors().require_room(4 * sum(each.size for each in files))
                work.take_copies(opened, [File(each.name, each.getvalue()) for each in files])
                form.handed_back += 1
                st.rerun()


def _audit_size(opened: OpenProject, batch: Batch) -> None:
    """Once a queue may be out, its audit can only grow."""
    if opened.project.folder or tab().beginning:
        bound = Binding("audit", batch.audit_rows, partial(work.draw_again, opened, batch))
        number_box.draw("Audit rows", bound, batch.audit_rows, 10**7, width=130)
    else:
        number_box.draw("Audit rows", field(tab().review_form, "audit"), 0, 10**7, width=130)


def _as_file(opened: OpenProject, batch: Batch) -> bytes:
    form, project = tab().review_form, opened.project
    queue = queue_of_lines(project, batch, open_lines(project, batch, form.limit))
    if form.split == 1:
        return queue.as_file()
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for number, share in enumerate(queue.shares(form.split, form.overlap), 1):
            archive.writestr(
                f"queue-{number}.{'zip' if batch.picture else 'xlsx'}", share.as_file()
            )
    return stream.getvalue()
