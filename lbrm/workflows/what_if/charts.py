"""The What if page's figures."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from lbrm._utils.arrays import Ints
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.display import palette
from lbrm.display.charts import figure, labels
from lbrm.display.outcomes import PLAIN_WORDS
from lbrm.workflows.what_if.comparison import NEVER_STOP, POLICY_NAMES, PRESENT, RETUNED, loss_name
from lbrm.workflows.what_if.learning_curve import LearningCurve

_LINES = {
    PRESENT: {"color": palette.ACCENT},
    NEVER_STOP: {"color": palette.NEUTRAL},
    RETUNED: {"color": palette.SERIES[1], "dash": "dash"},
}
_PASSED = "#d5d8df"  # opaque, so that dark text reads on it in both themes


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


def landings(tree: Hierarchy, answers: Ints, outcomes: Ints) -> Any:
    """The tree, as wide as the rows that reach it. Those that stop at a node hang below it."""
    cells, sizes = np.unique(np.column_stack([answers, outcomes]), axis=0, return_counts=True)
    nodes = sorted({node for answer in cells[:, 0] for node in tree.lineage(answer)})
    boxes = [
        (str(node), "" if node == ROOT else str(tree.main_parents[node]), name, 0, _PASSED)
        for node, name in zip(nodes, labels(tree.names[node] for node in nodes), strict=True)
    ]
    boxes += [
        (f"{node} {kind}", str(node), f"{rows} {PLAIN_WORDS[kind]}", rows, palette.OUTCOMES[kind])
        for (node, kind), rows in zip(cells.tolist(), sizes.tolist(), strict=True)
    ]
    ids, parents, names, values, colours = zip(*boxes, strict=True)
    trace = go.Icicle(
        ids=ids,
        parents=parents,
        labels=names,
        values=values,
        marker={"colors": colours},
        textfont={"color": "black"},
        outsidetextfont={"color": "black"},
        leaf={"opacity": 1},
        hoverinfo="label",
        tiling={"orientation": "v"},
    )
    return figure([trace], "", "", height=340, margin={"t": 28})
