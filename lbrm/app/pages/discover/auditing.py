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
from lbrm.workflows.screening import words as audits
from lbrm.workflows.screening.exchanges import Misplaced, Pair
from lbrm.workflows.screening.result import Audit, audit_study

T = TypeVar("T")

FIT, SUSPECTS = "Does the tree fit?", "Suspect labels"
EDITS, LEARN = "What if the tree were different?", "Learn a hierarchy"
_CASES_IN_VIEW, _MOST_SUSPECTS = 4, 100


def panels_key(shown: ShownStudy) -> str:
    return f"discover {shown.source.key}"


def _audit(shown: ShownStudy) -> Audit:
    work = partial(audit_study, shown.study)
    return waiting.needed(shown.opened.tasks["audit"], "audit", work)


def fit(shown: ShownStudy) -> None:
    found = _audit(shown)
    show.html(tag("p", audits.headline(found), class_="lead"), tag("p", audits.on_fit(found)))
    picture, cases = st.columns([3, 2], gap="large")
    with picture:
        _confusions(found)
    with cases:
        _cases(shown, found)
    show.remarks(found.notes, shown.study.warnings)


def _confusions(found: Audit) -> None:
    if not found.mistakes:
        return
    show.chart(figures.confusions(found.confusions), "confusions", "What each class is taken for")
    words = "Each mark is a kind of mistake. Each box is a branch: a mark inside it stays there."
    if found.confusions.is_coarse:
        words += " The classes are too many to draw, so only broader or larger ones are shown."
    show.hint(words)
    if len(found.levels) > 1:
        show.table(audits.fit_table(found), "Mistakes in the right branch, at each level")


def _cases(shown: ShownStudy, found: Audit) -> None:
    study, editing = shown.study, shown.forms.editing.of(shown.study.hierarchy)

    def offer(label: str, key: str, is_open: bool, edit: Callable[[], None]) -> None:
        def act() -> None:
            edit()
            tab().panels[panels_key(shown)] = EDITS

        st.button(label, key, on_click=act, disabled=not is_open)

    def misplaced(case: Misplaced) -> None:
        show.html(_case(study, audits.on_misplaced(study, case), case.examples))
        move = partial(editing.move, case)
        offer("Try moving it", f"move {case.leaf}", editing.can_move(case), move)

    def alike(pair: Pair) -> None:
        show.html(_case(study, audits.on_pair(study, pair), pair.examples))
        merge = partial(editing.merge, pair)
        offer("Try merging them", f"merge {pair.leaves}", editing.can_merge(pair), merge)

    st.header("Classes that behave like another branch’s", anchor=False)
    show.hint(audits.QUESTIONS if found.misplaced_leaves else audits.NO_MISPLACED)
    _listing(found.misplaced_leaves, misplaced, "more classes")
    st.header("Pairs that cannot be told apart", anchor=False)
    if not found.alike:
        show.hint(audits.NO_PAIRS)
    _listing(found.alike, alike, "more pairs")


def _listing(cases: Sequence[T], draw: Callable[[T], None], more: str) -> None:
    """The first few, and the rest folded away."""
    place = st.container()
    for at, case in enumerate(cases):
        if at == _CASES_IN_VIEW:
            place = st.expander(f"Show {more} ({len(cases) - at})")
        with place, st.container(horizontal=True, wrap=False):
            draw(case)


def _case(study: Study, words: str, rows: Sequence[int]) -> Markup:
    pictures = images(picture_url(study.dataset, row) for row in rows)
    examples = tag("summary", "Example rows"), pictures, bullets(audits.examples(study, rows))
    return tag("div", tag("p", words), tag("details", *examples))


def suspects(shown: ShownStudy) -> None:
    found, study, form = _audit(shown), shown.study, shown.forms.discover
    listed = min(form.queue_rows, _MOST_SUSPECTS, len(found.doubted))
    lead, rest = audits.on_suspects(found, listed)
    show.html(tag("p", lead, class_="lead"), tag("p", rest))
    if listed:
        rows = found.first(listed).rows
        pictures = [images([picture_url(study.dataset, row)]) for row in rows]
        show.table(audits.suspects_table(found, listed), SUSPECTS, pictures=pictures)
        _offer_queue(shown, found)
    show.remarks(found.notes, study.warnings)


def _offer_queue(shown: ShownStudy, found: Audit) -> None:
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
