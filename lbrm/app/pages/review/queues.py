"""The queue that the Review page shows: of uploaded rows, handed back, or for practice."""

import base64
import io
from collections.abc import Callable
from functools import lru_cache, partial

import streamlit as st

from lbrm._utils.errors import InputError, count
from lbrm._utils.parallel import Workers
from lbrm.app.shared import number_box, show, waiting
from lbrm.app.shared.session import tab, visitor
from lbrm.app.shared.widgets import field
from lbrm.app.state import encoders
from lbrm.app.state.jobs import Task
from lbrm.app.state.review import Beginning, Review
from lbrm.app.state.shown import ShownStudy
from lbrm.display.markup import tag
from lbrm.explorer.thumbnails import has_pictures, picture_url
from lbrm.io.files import File
from lbrm.io.options import READING, Options
from lbrm.io.pictures import decode
from lbrm.project.project import Project
from lbrm.studies.handout import Handout
from lbrm.studies.queue_file import is_queue, own_name
from lbrm.workflows.review.beginning import read_classes
from lbrm.workflows.review.drawing import practice_queue
from lbrm.workflows.review.queue import reopen_queue
from lbrm.workflows.review.reviewing import Draw, make_queue
from lbrm.workflows.review.starting import from_hierarchy

UPLOAD = "new rows"
_PICTURE_SIDE = 420
_KEPT_PICTURES = 64


def present_review(shown: ShownStudy) -> Review | None:
    """The one for this study and this upload, if it has been drawn."""
    return visitor().reviews.get(_name(shown))


def review_of(shown: ShownStudy) -> Review:
    upload, form = tab().uploads[UPLOAD], tab().review_form
    given = {name: value for name, value in upload.given_options.items() if name in READING}
    inputs = (shown.study, shown.policy, given, form.audit, form.limit)
    if upload.file:
        encoders.permitted(shown.study.predictor(shown.policy))
        work = partial(_of_file, shown, upload.file, Options(**given), form.audit, form.limit)
    else:
        work = partial(_for_practice, shown)
    return _kept(_name(shown), inputs, work)


def first_review(beginning: Beginning) -> Review:
    table, options = beginning
    form = tab().review_form

    def work(workers: Workers) -> Review:
        marks: dict[int, int] = {}
        if is_queue(table):
            picture = options.picture or table.picture
            queue, marks = reopen_queue(table, read_classes(options, []), picture)
        else:
            queue = make_queue(
                first_project(options), table, Draw(None, form.audit, form.limit), {}, workers
            )
        return Review(queue, table.name, picture=_pictures(queue.rows), marks=marks)

    with st.container(horizontal=True, vertical_alignment="center"):
        words = (
            f"There is no model yet. Decide some of the {count(len(table), 'row')} of "
            f"{table.name}, which come at random, and then learn from them. A few hundred make a "
            "good start."
        )
        show.html(tag("p", words))
        st.button("Back to the study", "leave", on_click=setattr, args=(tab(), "beginning", None))
    files = [options.hierarchy, tab().uploads["table file"].file]
    name = ("", *(_digest(each) for each in files if isinstance(each, File)))
    return _kept(name, (options, form.audit, form.limit), work)


def first_project(options: Options) -> Project:
    return Project.temporary(from_hierarchy(options.hierarchy, options, {}))


def sizes(review: Review) -> None:
    """They are fixed by the first decision, so that no decided row drops out of the queue."""
    form, fixed = tab().review_form, bool(review.marks)
    with st.container(horizontal=True):
        words = "Audit rows, which are drawn at random"
        number_box.draw(words, field(form, "audit"), 0, 100_000, width=300, disabled=fixed)
        more = {"placeholder": "All that need review", "disabled": fixed}
        number_box.draw("Rows in all, at most", field(form, "limit"), 1, 10**7, width=300, **more)


def _name(shown: ShownStudy) -> tuple[str, ...]:
    file = tab().uploads[UPLOAD].file
    return (shown.source.key, _digest(file) if file else f"{shown.study.model_name} {shown.policy}")


def _digest(file: File) -> str:
    """The same file, uploaded again or in another tab, leads back to its decisions."""
    return f"{file.size} {hash(file.content)}"


def _kept(name: tuple[str, ...], inputs: object, work: Callable[[Workers], Review]) -> Review:
    guest = visitor()
    review = guest.reviews.get(name)
    if review is None or not (review.marks or review.inputs == inputs):
        task: Task[Review] = tab().memo("queue", name, Task)
        review = waiting.needed(task, "queue", work, inputs)
        review.inputs = inputs
        guest.keep_review(name, review)
    return review


def _of_file(
    shown: ShownStudy, file: File, options: Options, audit: int, limit: int | None, workers: Workers
) -> Review:
    study, marks = shown.study, dict[int, int]()
    predictor = study.predictor(shown.policy)
    table = predictor.table(file, options.encoding, options.sheet)
    if is_queue(table):
        column = own_name(study.spec.picture.name) if study.spec.picture else None
        queue, marks = reopen_queue(table, predictor.lookup, column)
    else:
        queue = make_queue(
            study,
            table,
            Draw(None, audit, limit),
            {"decimal": options.decimal},
            workers,
            shown.policy,
        )
    texts, labels = (
        tuple(map(own_name, filter(None, table.match(names))))
        for names in (study.spec.texts, study.spec.labels.columns)
    )
    picture = _pictures(queue.rows)
    return Review(queue, file.name, texts=texts, hidden=labels, picture=picture, marks=marks)


def _for_practice(shown: ShownStudy, _: Workers) -> Review:
    data = shown.study.dataset
    queue, rows = practice_queue(shown.study, shown.policy)
    texts, ids = data.features.schema.texts, tuple(filter(None, [data.id_column]))
    if has_pictures(data):  # whose file names give the class away
        hidden = ids
    else:
        texts, hidden = texts or ids, ()
    return Review(
        queue,
        "test rows",
        is_practice=True,
        texts=tuple(map(own_name, texts)),
        hidden=hidden,
        picture=lambda place: picture_url(data, int(rows[place])),
    )


def _pictures(rows: Handout) -> Callable[[int], str]:
    """Larger than a study's thumbnails, since a person must judge by them."""

    @lru_cache(_KEPT_PICTURES)
    def data_url(place: int) -> str:
        if not (rows.picture and rows.folder):
            return ""
        try:
            with rows.folder.reader() as read:
                picture = decode(read(rows.frame[rows.picture].iloc[place]))
        except InputError:
            return ""
        picture.thumbnail((_PICTURE_SIDE, _PICTURE_SIDE))
        picture.info.clear()
        picture.save(stream := io.BytesIO(), "WEBP", method=0)
        return "data:image/webp;base64," + base64.b64encode(stream.getvalue()).decode()

    return data_url
