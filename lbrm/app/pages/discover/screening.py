"""Discover's answers on the hierarchy's fit, and on suspect labels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from lbrm._utils import limits
from lbrm._utils.errors import count
from lbrm.app.shared import downloads, number_box, show, waiting
from lbrm.app.shared.session import tab
from lbrm.app.shared.widgets import field
from lbrm.app.state.shown import ShownStudy
from lbrm.display.markup import Markup, bullets, tag
from lbrm.explorer.thumbnails import images, picture_url
from lbrm.studies.study import Study
from lbrm.workflows.screening import charts as figures
from lbrm.workflows.screening import words as wording
from lbrm.workflows.screening.exchanges import Misplaced, Pair
from lbrm.workflows.screening.result import Screening, screen_study

T = TypeVar("T")

FIT, SUSPECTS = "Does the tree fit?", "Suspect labels"
EDITS, LEARN = "What if the tree were different?", "Learn a hierarchy"
_CASES_IN_VIEW, _MOST_SUSPECTS = 4, 100


def panels_key(shown: ShownStudy) -> str:
    return f"discover {shown.source.key}"


def _screening(shown: ShownStudy) -> Screening:
    work = partial(screen_study, shown.study)
    return waiting.needed(shown.opened.tasks["screening"], "screening", work)


def fit(shown: ShownStudy) -> None:
    found = _screening(shown)
    show.html(tag("p", found.headline(), class_="lead"), tag("p", found.on_fit()))
    picture, cases = st.columns([3, 2], gap="large")
    with picture:
        _confusions(found)
    with cases:
        _cases(shown, found)
    show.remarks(found.notes, shown.study.warnings)


def _confusions(found: Screening) -> None:
    if not found.mistakes:
        return
    show.chart(figures.confusions(found.confusions), "confusions", "What each class is taken for")
    words = "Each mark is a kind of mistake. Each box is a branch: a mark inside it stays there."
    if found.confusions.is_coarse:
        words += " The classes are too many to draw, so only broader or larger ones are shown."
    show.hint(words)
    if len(found.levels) > 1:
        show.table(found.readable_fit(), "Mistakes in the right branch, at each level")


def _cases(shown: ShownStudy, found: Screening) -> None:
    study, editing = shown.study, shown.forms.editing.of(shown.study.hierarchy)

    def offer(label: str, key: str, is_open: bool, edit: Callable[[], None]) -> None:
        def act() -> None:
            edit()
            tab().panels[panels_key(shown)] = EDITS

        st.button(label, key, on_click=act, disabled=not is_open)

    def misplaced(case: Misplaced) -> None:
        show.html(_case(study, wording.on_misplaced(study, case), case.examples))
        move = partial(editing.move, case)
        offer("Try moving it", f"move {case.leaf}", editing.can_move(case), move)

    def alike(pair: Pair) -> None:
        show.html(_case(study, wording.on_pair(study, pair), pair.examples))
        merge = partial(editing.merge, pair)
        offer("Try merging them", f"merge {pair.leaves}", editing.can_merge(pair), merge)

    st.header(wording.MISPLACED, anchor=False)
    show.hint(wording.QUESTIONS if found.misplaced_leaves else wording.NO_MISPLACED)
    _listing(found.misplaced_leaves, misplaced, "more classes")
    st.header(wording.PAIRS, anchor=False)
    if not found.alike:
        show.hint(wording.NO_PAIRS)
    _listing(found.alike, alike, "more pairs")


def _listing(cases: Sequence[T], draw: Callable[[T], None], more: str) -> None:
    """The first few, and the rest folded away."""
    place = st.container()
    for at, case in enumerate(cases):
        if at == _CASES_IN_VIEW:
            place = st.expander(f"Show {more} ({len(cases) - at})")
        with place, st.container(horizontal=True, wrap=False):
            draw(case)
    for words in wording.on_the_rest(len(cases)):
        show.hint(words)


def _case(study: Study, words: str, rows: Sequence[int]) -> Markup:
    pictures = images(picture_url(study.dataset, row) for row in rows)
    examples = tag("summary", "Example rows"), pictures, bullets(wording.examples(study, rows))
    return tag("div", tag("p", words), tag("details", *examples))


def suspects(shown: ShownStudy) -> None:
    found, study, form = _screening(shown), shown.study, shown.forms.discover
    listed = min(form.queue_rows, _MOST_SUSPECTS, len(found.doubted))
    lead, rest = found.on_suspects(listed)
    show.html(tag("p", lead, class_="lead"), tag("p", rest))
    if listed:
        rows = found.first(listed).rows
        pictures = [images([picture_url(study.dataset, row)]) for row in rows]
        show.table(found.readable_suspects(listed), SUSPECTS, pictures=pictures)
        _offer_queue(shown, found)
    show.remarks(found.notes, study.warnings)


def _offer_queue(shown: ShownStudy, found: Screening) -> None:
    study, form = shown.study, shown.forms.discover
    if not study.has_rows:
        return
    name = "suspect-labels.zip" if study.dataset.thumbnails else "suspect-labels.xlsx"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number_box.draw("Rows to look at", field(form, "queue_rows"), 1, limits.ROWS, width=160)
        downloads.button(
            "Download them as a review queue",
            name,
            lambda: found.queue(form.queue_rows).as_file(),
        )
    rows = count(min(form.queue_rows, len(found.doubted)), "row")
    show.hint(
        f"The queue has {rows}, each with its present label as the first candidate. Once people "
        "have decided them, the Review page or “lbrm learn” mends the labels."
    )
