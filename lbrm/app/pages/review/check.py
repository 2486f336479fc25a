"""The Review page's check of new rows."""

import codecs
import io

import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.pages.review import queues
from lbrm.app.shared import downloads, number_box, show, waiting
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state import encoders
from lbrm.app.state.history import Entry
from lbrm.app.state.shown import ShownStudy
from lbrm.io.writing import to_csv
from lbrm.studies.handout import Handout
from lbrm.workflows.check.checking import check
from lbrm.workflows.check.result import Check


def draw(shown: ShownStudy) -> None:
    study, policy = shown.study, shown.policy
    upload = tab().uploads[queues.UPLOAD]
    if upload.file is None:
        show.hint(
            "Give new rows above, to see whether they look like those that chose the setting. With "
            "labels, or with the audit decided, you also learn whether the promise held."
        )
        return
    encoders.permitted(study.predictor(policy))
    review, options = queues.present_review(shown), upload.given_options
    decided = tuple(review.marks.items()) if review and review.decided else ()
    if decided:
        options.pop("label", None)

    def work(workers: Workers) -> Check:
        rows = review.table(study.spec.given_columns) if review and decided else upload.file
        return check(study, rows, policy, progress=workers.progress, **options)

    inputs = (study, shown.entry, upload.file, options, decided)
    found = waiting.needed(shown.tasks["check"], "check", work, inputs)
    show.result(found)
    if len(found.data.labelled) < len(found.data) and not found.data.is_audit:
        _sample(found)
    if found.labelled and not found.objections and policy.rule.tunable:
        _retune(shown, found)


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
    words = "The model stays as it is. These rows then flatter the policy: check it on fresh ones."
    if st.button("Retune the policy on these rows", "retune", words):
        with show.guarded():
            shown.choose(Entry.tuned(found.retune()))
            st.rerun()
