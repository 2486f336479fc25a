"""Sliders that weight strata of rows, as a component; ``what-if.js`` is its other half."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import streamlit as st

from lbrm.display import assets
from lbrm.display.outcomes import PLAIN_WORDS
from lbrm.workflows.what_if.comparison import POLICY_NAMES, RETUNED, Comparison, loss_name
from lbrm.workflows.what_if.lookup import StratumTotals


@dataclass(frozen=True)
class Control:
    """``what-if.js`` describes the fields."""

    label: str
    values: list[str]
    factors: list[list[float]]
    position: int
    strata: list[int] | None = None


def draw(
    name: str,
    identity: str,
    controls: list[Control],
    totals: StratumTotals,
    found: Comparison,
    promise: str,
    on_release: Callable[[list[int]], None],
) -> None:
    """``found`` is for the sliders as they stand. With a new ``identity`` they are set anew."""
    policies = [
        {
            "id": key,
            "name": POLICY_NAMES[key],
            "settings": [totals.of(each.policy), *(totals.settings if key == RETUNED else ())],
        }
        for key, each in found.policies.items()
    ]
    board = {
        "id": identity,
        "controls": list(map(asdict, controls)),
        "policies": policies,
        "squares": totals.squares,
        "sentence": found.template(),
        "promise": promise,
        "loss": loss_name(totals.world.present),
        "outcomes": PLAIN_WORDS,
    }
    component = st.components.v2.component(
        "reweighting",
        css=assets.styles("app/pages/what_if/what-if.css"),
        js=assets.script("app/pages/what_if/what-if.js"),
        isolate_styles=False,
    )

    def receive() -> None:
        if report := st.session_state[name].get("report"):
            on_release(report["positions"])

    component(key=name, data=board, on_report_change=receive)
