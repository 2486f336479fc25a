"""The Review page's last step: the coded file, and the totals."""

from dataclasses import replace

import numpy as np
import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.pages.review import state_of_work
from lbrm.app.shared import downloads, show, waiting, widgets
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state.projects import OpenProject
from lbrm.project.batches import Batch
from lbrm.workflows.projects.labels import export_labels
from lbrm.workflows.projects.totals import Totals, estimate_totals

_MOST_COLUMNS = 200


def draw(opened: OpenProject, batch: Batch | None, has_state: bool = True) -> None:
    """``has_state`` says that the top of the page shows the sources already."""
    if not batch or opened.is_practice:
        show.hint("Give new rows, and this has every one of them coded, and each class’s total.")
        return
    project, form = opened.project, tab().review_form
    coded = replace(state_of_work.coded(opened, batch), levels=form.levels)
    show.sections(coded.quality() if has_state else coded.sections())
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{batch.name}-coded"
        downloads.rows(
            "Download the coded file", name, lambda: coded.table, form.ending, type="primary"
        )
        downloads.choose_ending(field(form, "ending"))
        widgets.switch("With a column for each level", field(form, "levels"))
        if project.decisions.last:
            downloads.rows(
                "Download all decided rows",
                "labels",
                lambda: export_labels(project).table,
                form.ending,
            )
    st.header("Totals", anchor=False)
    columns = project.batches.table(batch, np.arange(min(batch.rows, 1))).columns[:_MOST_COLUMNS]
    named = dict(zip(columns, columns, strict=True))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = widgets.select(
            "For each", {"": "All rows together"} | named, field(form, "by"), width=220
        )
        weight = widgets.select(
            "Weighted by", {"": "Nothing"} | named, field(form, "weight"), width=220
        )
        button = st.container(width="content")

    def work(workers: Workers) -> Totals:
        return estimate_totals(project, [batch.name], by or None, weight or None, workers)

    inputs = opened, batch, project.round, project.decisions.last, by, weight
    totals = waiting.needed(tab().tasks["totals"], "totals", work, inputs)
    with button:
        downloads.rows("Download the totals", f"{batch.name}-totals", totals.table, form.ending)
    show.result(totals)
