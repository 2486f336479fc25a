"""The project in which the Review page works. One is made, in memory, when there is none."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lbrm._utils.errors import count, quote_all
from lbrm._utils.parallel import Workers
from lbrm.app.shared import show, waiting
from lbrm.app.shared.session import tab, visitor
from lbrm.app.state import encoders
from lbrm.app.state.projects import OpenProject
from lbrm.app.state.shown import ShownStudy
from lbrm.io.files import File
from lbrm.io.options import READING, Options
from lbrm.io.tables.table import Table, from_frame
from lbrm.project.batches import Batch
from lbrm.project.project import Project
from lbrm.studies.queue_file import is_queue
from lbrm.workflows.review.drawing import practice_queue, what_draws
from lbrm.workflows.review.handing_back import hand_back
from lbrm.workflows.review.intake import open_rows
from lbrm.workflows.review.reviewing import Draw, prepare_batch

UPLOAD = "new rows"
_PRACTICE_ROWS = 200


def reading() -> Options:
    given = tab().uploads[UPLOAD].given_options
    return Options(**{name: given[name] for name in READING if name in given})


def started_from(shown: ShownStudy) -> OpenProject:
    study = replace(shown.study, policy=shown.policy, tour=shown.source.tour)
    encoders.permitted(study.predictor())
    return OpenProject(Project.in_memory(study), study.dataset.card.name)


def draft(shown: ShownStudy, cumulative: bool | None) -> OpenProject:
    """With the uploaded rows as its batch; or, without any, with test rows to practise on."""
    file, audit, options = tab().uploads[UPLOAD].file, tab().review_form.audit, reading()

    def work(workers: Workers) -> OpenProject:
        opened = started_from(shown)
        if file:
            draw = Draw(audit=audit, cumulative=cumulative)
            prepare_batch(opened.project, file, draw, options, workers, opened.notes)
            return opened
        rows = practice_queue(shown.study, shown.policy).rows.frame.head(_PRACTICE_ROWS)
        hand_back(opened.project, [from_frame("test rows", rows)], Options(), workers, [])
        return replace(opened, is_practice=True)

    inputs = shown.study, shown.entry, file, audit, options, cumulative
    return waiting.needed(shown.tasks["draft"], "queue", work, inputs)


def keep(opened: OpenProject) -> None:
    """From now on it is on disk, and this tab shows it."""
    if opened.project.folder or opened.is_practice:
        return
    own = tab()
    opened.keep_in(visitor().home)
    own.uploads[UPLOAD].clear()
    if own.shown:  # its study stays as it was, and may start another project
        own.shown.tasks.pop("draft", None)
    own.want(opened.key)


def uploaded_queue(opened: OpenProject | None, shown: ShownStudy | None) -> Table | None:
    """The upload, if it is a queue and not new rows."""
    if not (file := tab().uploads[UPLOAD].file):
        return None

    def read() -> Table:
        if opened:
            return open_rows(opened.project, file, reading())
        assert shown
        return shown.study.predictor(shown.policy).table(file, reading().encoding, reading().sheet)

    table = tab().memo("new rows", (file, opened or shown, reading()), read)
    return table if is_queue(table) else None


def take_copies(opened: OpenProject, copies: Sequence[File | Table]) -> None:
    notes: list[str] = []
    new = hand_back(opened.project, copies, reading(), Workers(), notes)
    keep(opened)
    names = quote_all(each.name for each in copies)
    tab().news += [f"Kept {count(new, 'new decision')} from {names}.", *notes]


def present_batch(opened: OpenProject) -> Batch | None:
    """With its lines drawn by the present round."""
    project, chosen = opened.project, tab().review_form.batch
    if (desk := tab().desk) and desk.opened is opened and desk.line and desk.steps:
        chosen = chosen or desk.batch.id  # a colleague's new batch moves nobody who is at work
    if not (batches := list(project.batches)):
        return None
    batch = next((each for each in batches if each.id == chosen), project.batches.named(None))
    if batch.is_whole and batch.drawn_for != (wanted := what_draws(project)):
        redraw = partial(_drawn, opened, Draw(batch.name))
        waiting.needed(tab().tasks["draw"], "draw", redraw, (opened, batch, wanted))
        return project.batches.get(batch.id)
    return batch


def draw_again(opened: OpenProject, batch: Batch, audit: int) -> None:
    with show.guarded():
        _drawn(opened, Draw(batch.name, audit), Workers())


def _drawn(opened: OpenProject, draw: Draw, workers: Workers) -> Batch:
    return prepare_batch(opened.project, None, draw, Options(), workers, [])
