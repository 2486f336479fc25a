"""The live explorer as a Streamlit component; ``in-app.js`` is its other half."""

import json
import secrets
from dataclasses import asdict, dataclass
from typing import Any

import streamlit as st

from lbrm.core.policy import Policy
from lbrm.display import assets
from lbrm.explorer import rows
from lbrm.explorer.scene import rules_with, scene
from lbrm.explorer.view import View
from lbrm.lesson.challenges import CHALLENGES
from lbrm.studies.study import Study
from lbrm.ui import address, frame, show, waiting
from lbrm.ui.session import session


@dataclass(frozen=True)
class _Scene:
    """A scene as it is sent, and what it can show."""

    id: str
    text: str
    policy: Policy
    part: str
    baseline: str
    parameters: frozenset[float]
    alphas: frozenset[float]

    @classmethod
    def of(cls, study: Study, policy: Policy, view: View) -> "_Scene":
        made = scene(study, policy, view.part, [view.rule], view.baseline)
        (own,) = (rule["parameters"] for rule in made["rules"] if rule["id"] == view.rule)
        text = json.dumps(made, separators=(",", ":"))
        return cls(
            secrets.token_hex(4),
            text,
            policy,
            view.part,
            view.baseline,
            frozenset(own),
            frozenset(made["alphas"]),
        )

    def shows(self, policy: Policy, view: View) -> bool:
        same = (self.policy.rule, self.part, self.baseline) == (
            policy.rule,
            view.part,
            view.baseline,
        )
        return same and view.parameter in self.parameters and view.alpha in self.alphas


def draw(study: Study) -> None:
    # Registered once a page run, and not in the fragment, which runs at every release of a slider.
    component = st.components.v2.component(
        "explorer",
        css=assets.styles("explorer/explorer.css"),
        js=assets.script("ui/in-app.js"),
        isolate_styles=False,
    )
    _live(study, component)


@st.fragment
def _live(study: Study, component: Any) -> None:
    state = session()
    report = st.session_state.get("explorer", {}).get("report") or {}
    if report.get("revision") == state.revision and report["sequence"] > state.results.get(
        "sequence", 0
    ):
        given = report["view"]  # JSON makes no difference between 1 and 1.0
        state.view = View(**given | {name: float(given[name]) for name in ("parameter", "alpha")})
        state.results["sequence"] = report["sequence"]
    policy = state.policy
    with st.container(key="above"):
        if state.view.part == "test":
            waiting.needed("test rows", lambda workers: study.test.prepare(study.rules(), workers))
        _challenge(study, policy)
    state.view, listing = rows.look_up(study, policy, state.view)
    view, sent = state.view, state.results.get("scene")
    if not (sent and sent.shows(policy, view)):
        sent = state.results["scene"] = _Scene.of(study, policy, view)
    row, rules = view.row, rules_with(study, policy)
    assert row is not None
    if state.results.get("example of") != (row, rules):
        state.results |= {"example": rows.example(study, rules, row), "example of": (row, rules)}
    message = {
        "sceneId": sent.id,
        "scene": None if report.get("has") == sent.id else sent.text,
        "revision": state.revision,
        "sequence": report.get("sequence", 0),
        "view": asdict(view),
        "example": state.results["example"],
        "listing": listing,
    }
    component(key="explorer", data=message, on_report_change=lambda: None)
    address.write_view()


def _challenge(study: Study, policy: Policy) -> None:
    state = session()
    if not state.challenge:
        return
    challenge = CHALLENGES[state.challenge]
    solved, verdict = challenge.check(study, policy)
    with st.container(horizontal=True, vertical_alignment="center"):
        words = (
            f"**{'Solved' if solved else 'Challenge'}:** {show.plain(challenge.task)} "
            f"{show.plain(verdict)}"
        )
        (st.success if solved else st.info)(words)
        frame.link("Learn", "All challenges", step="8")
        st.button("Leave", on_click=setattr, args=(state, "challenge", None))
    if solved:
        st.session_state.setdefault("solved", set()).add(state.challenge)
