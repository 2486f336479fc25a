"""The Review page's first step: new rows, and their answers."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from lbrm._utils.errors import count
from lbrm._utils.parallel import Workers
from lbrm.app.pages.review.work import UPLOAD
from lbrm.app.shared import downloads, show, waiting, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state import encoders
from lbrm.app.state.shown import ShownStudy
from lbrm.core.explanation import explain
from lbrm.core.hierarchy import ROOT
from lbrm.core.prices import needs_review
from lbrm.dataset.spec import TableSpec
from lbrm.display.markup import Markup, tag
from lbrm.display.numbers import percent
from lbrm.display.results import Drawing
from lbrm.explorer.thumbnails import data_url, images, picture_url
from lbrm.io.cells import as_text
from lbrm.io.files import File
from lbrm.io.options import READING
from lbrm.studies.predictor import NewRows
from lbrm.workflows.predict import Answers, answer_rows
from lbrm.workflows.report import decision
from lbrm.workflows.report.risk_path import risk_path

_LISTED, _EXAMPLES = 200, 8
_NO_ANSWER = "No answer"


def _answered(shown: ShownStudy, file: File) -> Answers:
    study, policy = shown.study, shown.policy
    encoders.permitted(study.predictor(policy))
    given, levels = tab().uploads[UPLOAD].given_options, tab().review_form.levels
    options = {name: given[name] for name in READING if name in given}
    opened = shown.source.project
    start = opened.project if opened and shown.study is shown.source.own else study
    work = partial(answer_rows, start, file, policy, levels=levels, **options)
    inputs = (study, file, policy, options, levels, opened and opened.project.decisions.last)
    return waiting.needed(shown.tasks["answers"], "answers", work, inputs)


def _picture(rows: NewRows, row: int) -> Markup:
    pictures = rows.table.pictures
    return images([] if pictures is None else [data_url(pictures["thumbnail"].iloc[row])])


def upload(spec: TableSpec | None) -> File | None:
    """One file serves every step."""
    words = "New rows, with the columns that the model was trained on; or a queue to hand back"
    if not spec:
        words = "New rows; or a queue to hand back"
    elif spec.picture:
        words = "A picture, a zip of pictures, or a zip with a queue to hand back"
        if len(spec.given_columns) > 1:
            words = "A zip with a table of the model’s columns, and the pictures that it names"
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with left:
        file = show.upload(words, UPLOAD)
    if file:
        with right:
            show.reading_options(UPLOAD, READING if tab().project else ("label", *READING))
    return file


def draw(shown: ShownStudy) -> None:
    if (file := tab().uploads[UPLOAD].file) is None:
        _on_test_rows(shown)
        return
    answered = _answered(shown, file)
    rows, found = answered.rows, answered.table
    show.sections(answered.sections())
    if len(found) == 1:
        predictor = shown.study.predictor(shown.policy)
        (path,) = predictor.each(rows, partial(explain, shown.policy), Workers(1))
        show.sections([Drawing(_picture(rows, 0)), *risk_path(shown.policy, path)])
    with st.container(horizontal=True, vertical_alignment="center"):
        form = tab().review_form
        downloads.rows(f"Download {count(len(found), 'answer')}", "answers", found, form.ending)
        downloads.choose_ending(field(form, "ending"))
        widgets.switch("Add the likeliest class at every level", field(form, "levels"))
    show.notes(rows.notes)
    first = _to_read(found.head(_LISTED), rows, shown.study.spec)
    pictures = [_picture(rows, row) for row in first.index]
    show.table(first, "The first answers", "The file has no rows.", pictures)
    show.if_cut(_LISTED, len(found), "The download has them all.")


def _to_read(answers: pd.DataFrame, rows: NewRows, spec: TableSpec) -> pd.DataFrame:
    """With each row's texts, in plain words, and without the columns that say nothing."""
    start = answers.columns.get_loc("answer")
    own, added = answers.iloc[:, :start], answers.iloc[:, start:]
    texts = {
        name: as_text(rows.table.column(name).head(len(own))).to_numpy()
        for name in filter(None, rows.table.match(spec.texts))
        if name not in own and f"input {name}" not in own
    }
    has_answer = added["depth"] > 0
    said = {
        "Answer": added["answer"].where(has_answer, _NO_ANSWER),
        "Its code": added["answer_id"].where(has_answer, ""),
        "How likely": added["probability"].map(percent).where(has_answer, ""),
        "Then": _then(added["needs_review"]),
        "Reason": added["reason"],
        "Warning": added["warning"],
    }
    parts = pd.DataFrame(texts, own.index), pd.DataFrame(said), added.filter(regex="^level_")
    table = pd.concat([own, *parts], axis=1).round(3).fillna("")
    return table.loc[:, table.ne("").any()]


def _then(is_waiting: Any) -> Any:
    return np.where(is_waiting, "a person finishes it", "it is done")


def _on_test_rows(shown: ShownStudy) -> None:
    study, policy = shown.study, shown.policy
    judged = study.test.judged(policy)
    is_waiting = needs_review(study.hierarchy, policy.prices)
    share = judged.weighting.average(is_waiting[judged.answers])
    lead = f"Expect to review {percent(share)} of new rows, as the policy does not finish those."
    show.html(tag("p", lead, class_="lead"), decision.outcome_bar(judged.scores().outcome_counts))
    show.hint(
        f"That is by {count(len(judged), 'test row')}. Give new rows above to have them answered. "
        "Then decide the queue, check the promise on its random audit, and learn from both."
    )
    some = np.unique(np.linspace(0, len(judged) - 1, _EXAMPLES).astype(int))
    rows, answers = study.test.rows[some], judged.answers[some]
    examples = {
        "Some test rows": study.dataset.titles(rows),
        "Answer": np.where(answers == ROOT, _NO_ANSWER, study.hierarchy.answer_paths[answers]),
        "Then": _then(is_waiting[answers]),
    }
    pictures = [images([picture_url(study.dataset, row)]) for row in rows]
    show.table(pd.DataFrame(examples), "Some test rows", pictures=pictures)
