"""The Decide page's new rows: their answers, and those that a person must finish."""

import pandas as pd
import streamlit as st

from lbrm.analysis.review_queue import held_out_answers, review_queue
from lbrm.base.errors import count
from lbrm.base.parallel import Workers
from lbrm.display.money import amount
from lbrm.reading.files import File
from lbrm.studies.answers import CANDIDATES
from lbrm.ui import downloads, show, waiting, widgets
from lbrm.ui.session import visitor
from lbrm.ui.visitor import OpenStudy
from lbrm.ui.widgets import entry, field
from lbrm.ui.wording import CONTROLS

_LISTED = 200
_READING = ("decimal", "encoding", "sheet")


def _answered(opened: OpenStudy, file: File) -> tuple[pd.DataFrame, list[str]]:
    predictor, form = opened.study.predictor(opened.policy), opened.source.defence
    options, levels = [form.reading.get(name) or None for name in _READING], form.levels

    def answer(workers: Workers) -> tuple[pd.DataFrame, list[str]]:
        rows = predictor.read(file, *options)
        return pd.concat(predictor.answers(rows, workers, levels)), rows.notes

    inputs = (file, predictor.policy, options, levels)
    return waiting.needed(opened.tasks["answers"], "answers", answer, inputs)


def answers(opened: OpenStudy) -> None:
    form = opened.source.defence
    words = "Rows to answer: a table with the columns that the model was trained on, in any order"
    if (file := show.upload(words, "new rows")) is None:
        return
    with st.expander("Reading options"), st.container(horizontal=True):
        for name in _READING:
            widgets.text(CONTROLS[name], entry(form.reading, name, "", "new"))
    widgets.switch("Add the likeliest class at every level", field(form, "levels"))
    found, notes = _answered(opened, file)
    downloads.csv(f"Download {count(len(found), 'answer')}", "answers", found)
    show.notes(notes)
    first = found.head(_LISTED).filter(regex="^(?!candidate_)").round(3).fillna("")
    show.table(first, "The first answers", "The file has no rows.")


def queue(opened: OpenStudy) -> None:
    study, policy, prices = opened.study, opened.policy, opened.policy.prices
    if file := visitor().files.get("new rows"):
        found, whose = _answered(opened, file)[0], f"rows of {file.name}"
    else:
        found, whose = held_out_answers(study, policy), "test rows"
    waiting_rows = review_queue(found, study.hierarchy, prices)
    own = "" if file else " For rows of your own, give them under “Answer new rows”."
    show.hint(
        f"{len(waiting_rows):,} of the {len(found):,} {whose} need a person. The dearest come "
        f"first: those with the most levels left to settle.{own}"
    )
    if not len(waiting_rows):
        return
    downloads.csv("Download the queue", "review-queue", waiting_rows)
    first = waiting_rows.head(_LISTED)
    shown = {
        "Row": first.iloc[:, 0],
        "Answer so far": first["answer"],
        "To finish": [
            amount(price, prices.currency) if prices else f"{price:.0%} of a review"
            for price in first["review_price"]
        ],
        "Likeliest classes": [_candidates(row) for _, row in first.iterrows()],
    }
    show.table(pd.DataFrame(shown), "The review queue")


def _candidates(row: "pd.Series[object]") -> str:
    names = (f"candidate_{rank + 1}" for rank in range(CANDIDATES))
    return ", ".join(
        f"{str(row[name]).rpartition(' > ')[2]} {row[f'{name}_probability']:.0%}"
        for name in names
        if row[name]
    )
