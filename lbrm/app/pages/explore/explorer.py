"""The live explorer as a Streamlit component; ``in-app.js`` is its other half."""

from functools import partial
from typing import Any

import streamlit as st

from lbrm._utils.parallel import Workers
from lbrm.app.pages.explore import tour
from lbrm.app.shared import address, frame, policy_line, show, waiting
from lbrm.app.shared.session import session, visitor
from lbrm.app.state import encoders
from lbrm.app.state.shown import ShownStudy
from lbrm.display import assets
from lbrm.display.markup import tag
from lbrm.explorer.messages import Messenger
from lbrm.explorer.view import View
from lbrm.studies.study import Study


def draw(shown: ShownStudy) -> None:
    # Registered once a page run, and not in the fragment, which runs at every release of a slider.
    component = st.components.v2.component(
        "explorer",
        css=assets.styles("explorer/explorer.css", "explorer/tree.css", "explorer/presenting.css"),
        js=assets.script("app/pages/explore/in-app.js"),
        isolate_styles=False,
    )
    _live(shown, component)
    with st.container(key="below-all"):
        tour.editor(shown)


def _report() -> dict[str, Any]:
    return st.session_state.get("explorer", {}).get("report") or {}


def _receive(shown: ShownStudy) -> None:
    """Also as a callback, so that a release is heard when a click on the menu follows at once."""
    own, report = session(), _report()
    if report.get("revision") == shown.revision and report["sequence"] > own.sequence:
        own.sequence = report["sequence"]
        shown.move(View.from_browser(report["view"]), report["presenting"])


@st.fragment
def _live(shown: ShownStudy, component: Any) -> None:
    own, study = session(), shown.study
    _receive(shown)
    policy_line.draw(shown)
    with st.container(key="above"):
        if (shown.presented or shown.view).part == "test":
            work = partial(_prepare_test, study)
            waiting.needed(shown.opened.tasks["test rows"], "test rows", work)
        _challenge(shown)
    if own.sent is None or own.sent.study is not study:
        own.sent = Messenger(study, encoders.permitted)
    component(
        key="explorer",
        data=shown.message(own.sent, _report()),
        on_report_change=lambda: _receive(shown),
    )
    address.write_view(shown)
    with st.container(key="below"):
        tour.figures_to_save(shown)


def _prepare_test(study: Study, workers: Workers) -> Study:
    study.test.prepare(study.rules(), workers)
    return study


def _challenge(shown: ShownStudy) -> None:
    name = shown.challenge
    if not (name and (challenge := shown.challenges().get(name))):
        return
    solved, verdict = shown.opened.challenges.check(challenge, shown.policy)
    if solved:
        visitor().solved.add(shown.challenge_key(name))
    words = tag(
        "p",
        tag("b", "✓ Solved: " if solved else "Challenge: "),
        f"{challenge.task} Reach {challenge.aim}. ",
        tag("b", verdict),
        role="status",
    )
    with st.container(key="challenge", horizontal=True, vertical_alignment="center"):
        show.html(words)
        frame.link("Lesson", "All challenges", step="8")
        st.button("Leave", on_click=setattr, args=(shown, "challenge", None))
