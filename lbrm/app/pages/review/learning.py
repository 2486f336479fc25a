"""The Review page's last step: from decisions to the next study."""

from dataclasses import replace

import streamlit as st

from lbrm._utils.errors import InputError, count
from lbrm._utils.parallel import Workers
from lbrm.app.pages.review import queues
from lbrm.app.shared import show
from lbrm.app.shared.session import tab, visitor
from lbrm.app.state import workspace
from lbrm.app.state.review import Review
from lbrm.app.state.shown import ShownStudy
from lbrm.display.markup import tag
from lbrm.display.numbers import percent
from lbrm.io.options import READING, Options
from lbrm.project.project import Project
from lbrm.studies.study import Study
from lbrm.workflows.diff import words as diffs
from lbrm.workflows.diff.diffing import diff
from lbrm.workflows.review.charts import rounds_so_far
from lbrm.workflows.review.learning import learn_round


def draw(shown: ShownStudy) -> None:
    study = shown.study
    if study.rounds:
        _rounds(study)
    if not tab().uploads[queues.UPLOAD].file:
        show.hint(
            "Give new rows above and decide some of them, or hand back a queue that a team has "
            "filled in. The model is then trained anew, as a further study, for the same goal."
        )
        return
    learn_from(queues.review_of(shown), replace(study, policy=shown.policy, tour=shown.source.tour))


def learn_from(review: Review, earlier: Study | None) -> None:
    """Without an ``earlier`` study, it is the tab's beginning."""
    guest, own = visitor(), tab()
    if earlier:
        given = own.uploads[queues.UPLOAD].given_options
        options = Options(**{name: given[name] for name in READING if name in given})
        then = "That opens a further study, and keeps this one in the list above."
    else:
        assert own.beginning
        options = replace(own.beginning.options, picture=review.queue.rows.picture)
        then = "That makes your first study."
    with st.container(horizontal=True, vertical_alignment="center"):
        is_clicked = st.button("Learn from these", type="primary", disabled=not review.decided)
        show.hint(f"{count(review.decided, 'row')} decided. {then}")
    training = guest.trainings.get(own.key)
    if is_clicked and not (training and training.job):
        guest.require_room()
        table = review.table(earlier.spec.given_columns if earlier else ())

        def work(workers: Workers) -> tuple[str, Study]:
            project = Project.temporary(earlier) if earlier else queues.first_project(options)
            learned = learn_round(project, [table], options, {}, workers)
            if learned.is_nothing_new:
                raise InputError(learned.summary)
            study = _compared(earlier, learned.study)
            return workspace.register(study), study

        guest.trainings[own.key].start(work, review.name)
        own.after_training, own.panels["review"] = "Review", "4. Learn"
        st.rerun()


def _compared(earlier: Study | None, study: Study) -> Study:
    """With a note on how it compares."""
    if not earlier:
        return study
    try:
        found = diff(earlier, study)
        words = f"{diffs.verdict(found, 'the one before', 'This study')} {diffs.outcomes(found)}"
    except InputError as reason:
        words = "It cannot be compared with the one before: " + reason.message
    return replace(study, dataset=replace(study.dataset, notes=(words, *study.dataset.notes)))


def _rounds(study: Study) -> None:
    last = study.rounds[-1]
    lead = (
        f"With {count(last.training_rows, 'training row')}, this study named {percent(last.exact)} "
        f"of its test rows exactly, and was wrong on {percent(last.wrong)}."
    )
    left, right = st.columns([3, 2], gap="large")
    with left:
        show.html(tag("p", lead, class_="lead"))
        show.remarks(study.dataset.notes, study.warnings)
        show.hint("To keep this study, download it on Decide, under “Report and study file”.")
    with right:
        show.chart(rounds_so_far(study.rounds), "rounds", "The rounds so far")
        show.hint("Each round is scored on the test rows that it had then.")
