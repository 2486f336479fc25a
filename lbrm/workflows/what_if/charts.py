"""The What if page's figures."""

from typing import Any

import plotly.graph_objects as go

from lbrm.display import palette
from lbrm.display.charts import figure, labels
from lbrm.workflows.what_if.comparison import NEVER_STOP, POLICY_NAMES, PRESENT, RETUNED, loss_name
from lbrm.workflows.what_if.learning_curve import LearningCurve

_LINES = {
    PRESENT: {"color": palette.ACCENT},
    NEVER_STOP: {"color": palette.NEUTRAL},
    RETUNED: {"color": palette.SERIES[1], "dash": "dash"},
}


def learning(curve: LearningCurve, marked: int) -> Any:
    """Each policy's loss against the number of training rows, one of which is ``marked``."""
    traces = []
    for policy, line in _LINES.items():
        points = {
            rows: found.policies[policy].judged.loss
            for rows, found in curve.sizes.items()
            if policy in found.policies
        }
        margins = [each.margin for each in points.values()]
        traces.append(
            go.Scatter(
                x=list(points),
                y=[each.value for each in points.values()],
                error_y={"array": margins, "visible": policy == PRESENT, "thickness": 1},
                name=POLICY_NAMES[policy],
                mode="lines+markers",
                line=line,
            )
        )
    loss = loss_name(curve.sizes[marked].present)
    made = figure(traces, "Training rows", labels([loss])[0])
    made.update_xaxes(type="log", tickvals=list(curve.sizes), tickformat=",")
    return made.add_vline(marked, line={"color": palette.NEUTRAL, "dash": "dot", "width": 1})
