"""Deciding a queue one row at a time, as a component; ``deciding.js`` is its other half."""

from typing import Any

import streamlit as st

from lbrm._utils.errors import count
from lbrm.app.pages.review import queues
from lbrm.app.shared import downloads, show
from lbrm.app.shared.session import tab
from lbrm.app.state.review import Review
from lbrm.display import assets
from lbrm.io.cells import as_text, cell_text
from lbrm.studies.queue_file import ANSWER, AUDIT, CANDIDATE_COLUMNS, COLUMNS

#: The browser holds so many rows ahead and behind, so that it never waits for the next.
_AHEAD, _BEHIND = 24, 12
_FACTS, _LETTERS = 16, 2_000
_STEPS_CONFIRMED = 200


def draw(review: Review) -> None:
    queue = review.queue
    if review.is_practice:
        show.hint(
            f"To practise on, here are the {count(len(queue), 'test row')} that need a person. "
            "Give rows of your own above, and your decisions can teach the model."
        )
    _component(review)
    with st.container(horizontal=True):
        stem = "queue.zip" if queue.rows.picture else "queue.xlsx"
        downloads.button("Download the queue", stem, lambda: review.with_decisions().as_file())
        if review.skipped:
            words = f"Return to the {count(review.skipped, 'skipped row')}"
            st.button(words, "skipped", on_click=review.return_to_skipped)
    if not review.is_practice:
        where = "on Data, with the hierarchy" if tab().beginning else "in the box above"
        show.hint(
            "The download holds your decisions, so take it before you close the browser. A team "
            f"can go on in a spreadsheet, and hand it back {where}."
        )
        with st.expander("The size of the queue"):
            queues.sizes(review)
    show.remarks(queue.notes, queue.warnings)


def _component(review: Review) -> None:
    def receive() -> None:
        report = st.session_state["deciding"].get("report") or {}
        if report.get("review") == review.key:
            review.take_steps(report["steps"])

    tree, behind = review.queue.hierarchy, list(review.marks)[-_BEHIND:]
    nodes, texts = tab().memo("classes", review, lambda: _layout(review))
    places = sorted([*behind, *review.upcoming(_AHEAD)])
    data = {
        "review": review.key,
        "size": len(review.queue),
        "auditRows": review.queue.audit_rows,
        "decided": review.decided,
        "skipped": review.skipped,
        "marks": [[place, review.marks[place]] for place in behind],
        "steps": list(review.steps)[-_STEPS_CONFIRMED:],
        "rows": [_row(review, place, nodes, texts) for place in places],
        "paths": tree.answer_paths.tolist(),
        "ids": ["" if each in tree.names else each for each in tree.answer_ids],
    }
    component = st.components.v2.component(
        "deciding",
        css=assets.styles("app/pages/review/deciding.css"),
        js=assets.script("app/pages/review/deciding.js"),
        isolate_styles=False,
    )
    component(key="deciding", data=data, on_report_change=receive)


def _layout(review: Review) -> tuple[dict[str, int], tuple[str, ...]]:
    """Each path's node; and the columns to show large, which by default is the wordiest."""
    rows = review.queue.rows
    nodes = {path: node for node, path in enumerate(review.queue.hierarchy.answer_paths)}
    own = rows.frame[_own_columns(review)[:_FACTS]].head(100)
    lengths = {name: as_text(cells).str.count(r"[^\W\d]").mean() for name, cells in own.items()}
    wordiest = sorted((name for name in lengths if lengths[name] > 0), key=lengths.__getitem__)
    return nodes, review.texts or (() if rows.picture else tuple(wordiest[-1:]))


def _own_columns(review: Review) -> list[str]:
    return [name for name in review.queue.rows.frame if name not in (*COLUMNS, *review.hidden)]


def _row(
    review: Review, place: int, nodes: dict[str, int], texts: tuple[str, ...]
) -> dict[str, Any]:
    """``deciding.js`` describes it."""
    cells, picture = review.queue.rows.frame.iloc[place], review.picture(place)
    others = [name for name in _own_columns(review) if name not in texts]
    is_pixels = picture and len(others) > _FACTS
    candidates = (cell_text(cells.get(name, "")) for name in CANDIDATE_COLUMNS)
    return {
        "place": place,
        "texts": [cell_text(cells[name])[:_LETTERS] for name in texts if name in cells],
        "picture": picture,
        "facts": [] if is_pixels else [[n, cell_text(cells[n])[:80]] for n in others[:_FACTS]],
        "isAudit": bool(cells[AUDIT]),
        "answer": cell_text(cells.get(ANSWER, "")),
        "candidates": [nodes[path] for path in candidates if path in nodes],
    }
