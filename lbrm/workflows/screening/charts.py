"""The picture of a screening."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from lbrm.display import palette
from lbrm.display.charts import figure, labels
from lbrm.workflows.screening.fit import Confusions

_MOST_NAMED = 60  # classes; more names than this would overlap
_HEIGHT = 640
_SHADES = [(0, "rgba(217,72,43,0)"), (0.2, "rgba(217,72,43,0.45)"), (1, palette.OUTCOMES[-1])]


def confusions(found: Confusions) -> Any:
    """The mistakes, with a box around each branch. Right answers would outshine them."""
    tree, size = found.hierarchy, len(found.nodes)
    names = np.array(labels((tree.names[node] for node in found.nodes), 60), object)
    mistakes = np.where(np.eye(size, dtype=bool) | (found.shares == 0), np.nan, found.shares)
    heat = go.Heatmap(
        z=mistakes,
        zmin=0,
        zmax=np.quantile(found.shares[mistakes > 0], 0.98) if (mistakes > 0).any() else 1,
        text=np.where(mistakes > 0, names[:, None] + " is taken for " + names, ""),
        hovertemplate="%{text}: %{z:.1%} of its rows<extra></extra>",
        hoverongaps=False,
        colorscale=_SHADES,
        colorbar={"tickformat": ".0%", "thickness": 10, "title": {"text": "Of its<br>rows"}},
    )
    branches = found.branches()
    boxes = [
        _box(places, is_top=tree.levels[node] == 1)
        for node, places in branches.items()
        if tree.levels[node] == 1 or len(places) > 1
    ]
    tops = {node: places for node, places in branches.items() if tree.levels[node] == 1}
    rows = _ticks(found, tops if size > _MOST_NAMED else {})
    columns = _ticks(found, tops) if len(tops) > 1 else rows
    return figure(
        [heat],
        "Taken for",
        "Label",
        height=_HEIGHT + 3 * min(size, _MOST_NAMED),
        shapes=boxes,
        xaxis=columns | {"range": [-0.6, size - 0.4]},
        yaxis=rows | {"range": [size - 0.4, -0.6]},
    )


def _box(places: range, is_top: bool) -> dict[str, Any]:
    low, high = places.start - 0.5, places.stop - 0.5
    line = {"color": palette.ACCENT if is_top else palette.NEUTRAL, "width": 2 if is_top else 1}
    return {"type": "rect", "x0": low, "x1": high, "y0": low, "y1": high, "line": line}


def _ticks(found: Confusions, branches: dict[int, range]) -> dict[str, Any]:
    """At the middle of each of these branches, and at each class outside them, as room allows."""
    inside = {place for places in branches.values() for place in places}
    marks = {float(at): node for at, node in enumerate(found.nodes) if at not in inside}
    marks |= {float(np.mean(places)): node for node, places in branches.items()}
    kept: list[float] = []
    for place in sorted(marks):
        if not kept or place - kept[-1] >= len(found.nodes) / _MOST_NAMED:
            kept.append(place)
    return {
        "tickvals": kept,
        "ticktext": labels((found.hierarchy.names[marks[place]] for place in kept), 28),
        "tickfont": {"size": 11},
        "showgrid": False,
        "zeroline": False,
    }
