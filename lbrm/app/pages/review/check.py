"""The Review page's check of new rows."""

import codecs
import io
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.pages.review import work
from lbrm.app.shared import downloads, number_box, show, waiting
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state import encoders
from lbrm.app.state.history import Entry
from lbrm.app.state.projects import OpenProject
from lbrm.app.state.shown import ShownStudy
from lbrm.core.policy import Policy
from lbrm.io.tables.table import Table, from_frame
from lbrm.io.writing import to_csv
from lbrm.project.batches import Batch
from lbrm.studies.handout import Handout
from lbrm.workflows.check.checking import check
from lbrm.workflows.check.result import Check
from lbrm.workflows.projects.estimating import unspoilt_round
from lbrm.workflows.review.queue import filled_audit

_WITHOUT_ROWS = (
    "Give new rows, to see whether they look like those that chose the setting. With labels, or "
    "with the audit decided, you also learn whether the promise held."
)


def of_upload(shown: ShownStudy) -> None:
    upload = tab().uploads[work.UPLOAD]
    if upload.file is None:
        show.hint(_WITHOUT_ROWS)
        return
    encoders.permitted(shown.study.predictor(shown.policy))
    checking = partial(_check, shown.study, lambda: upload.file, shown.policy, upload.given_options)
    inputs = shown.study, shown.entry, upload.file, upload.given_options
    found = waiting.needed(shown.tasks["check"], "check", checking, inputs)
    show.result(found)
    if len(found.data.labelled) < len(found.data):
        _sample(found)
    _retune(shown, found)


def of_batch(opened: OpenProject, batch: Batch | None, shown: ShownStudy | None) -> None:
    """By the last round that has not learned from it. Of a batch, its audit speaks for all."""
    project = opened.project
    number = batch and unspoilt_round(project, batch)
    if not (batch and shown and number):
        show.hint(
            "No round came before this batch, so there is none to check."
            if batch
            else _WITHOUT_ROWS
        )
        return

    def rows() -> Table:
        if not batch.audit_rows:
            return project.batches.table(batch)
        audit = filled_audit(project, batch)
        return from_frame(batch.name, audit.frame, list(audit.frame), folder=audit.folder)

    is_present = number == project.round
    policy = shown.policy if is_present else None

    def checking(workers: Workers) -> Check:
        study = shown.study if is_present else project.study(number)
        return _check(study, rows, policy, {"decimal": batch.decimal}, workers)

    inputs = opened, batch, number, shown.entry, project.decisions.last
    found = waiting.needed(shown.tasks["check"], "check", checking, inputs)
    show.hint(f"This is round {number} on the batch “{batch.name}”, which it has not learned from.")
    show.result(found)
    if is_present:
        _retune(shown, found)


def _check(
    study: Any, rows: Callable[[], Any], policy: Policy | None, options: Any, workers: Workers
) -> Check:
    return check(study, rows(), policy, progress=workers.progress, **options)


def _sample(found: Check) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = field(tab().review_form, "sample_size")
        sample = found.draw(number_box.draw("Rows to label", bound, 1, 100_000, width=200))
        name = "to-label.zip" if sample.rows.picture else "to-label.csv"
        downloads.button("Download a random sample", name, lambda: _as_file(sample.rows))
    show.hint(f"{sample.precision_in_words} Fill in the labels, and check that file here.")


def _as_file(rows: Handout) -> bytes:
    if not rows.picture:
        return codecs.BOM_UTF8 + to_csv(rows.frame)  # without the mark, Excel misreads UTF-8
    rows.zip(stream := io.BytesIO(), "to-label.xlsx")
    return stream.getvalue()


def _retune(shown: ShownStudy, found: Check) -> None:
    if not (found.labelled and not found.objections and shown.policy.rule.tunable):
        return
    words = "The model stays as it is. These rows then flatter the policy: check it on fresh ones."
    if st.button("Retune the policy on these rows", "retune", words):
        with show.guarded():
            shown.choose(Entry.tuned(found.retune()))
            st.rerun()
