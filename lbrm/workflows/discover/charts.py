"""The Discover page's figures."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from lbrm.display import palette
from lbrm.display.charts import diagonal, figure, labels

_CLEAR = "rgba(116,87,232,0.04)"
_MOST_NAMED = 70  # classes; more names than this would overlap


def misclassification(matrix: pd.DataFrame, membership: pd.DataFrame) -> Any:
    """M, with F beside it: a column for each cluster, marked at its classes."""
    size, groups = len(matrix), [f"{at + 1}" for at in range(len(membership))]
    names = np.array(labels(matrix.index), dtype=object)
    heat = go.Heatmap(
        z=matrix.to_numpy(),
        zmin=0,
        zmax=1,
        xaxis="x",
        text=names[:, None] + " is answered as " + names if size <= 200 else None,
        hovertemplate="%{text}: %{z:.0%}<extra></extra>"
        if size <= 200
        else "%{z:.0%}<extra></extra>",
        colorscale=[(0, _CLEAR), (0.15, "rgba(116,87,232,0.45)"), (1, palette.ACCENT)],
        colorbar={"tickformat": ".0%", "thickness": 10},
    )
    cluster, member = np.nonzero(membership.to_numpy())
    shared = membership.to_numpy().sum(axis=0)[member] > 1
    marks = [
        go.Scatter(
            x=cluster[own],
            y=member[own],
            xaxis="x2",
            mode="markers",
            name=name,
            hovertext=names[member[own]],
            hoverinfo="text",
            marker={"color": colour, "symbol": symbol, "size": 8},
        )
        for own, name, colour, symbol in (
            (~shared, "In one cluster", palette.ACCENT, "square"),
            (shared, "In several", palette.SERIES[2], "diamond"),
        )
    ]
    ticks = {
        "tickvals": list(range(size)),
        "ticktext": labels(matrix.index, 30),
        "tickfont": {"size": 11},
        "showticklabels": size <= _MOST_NAMED,
        "showgrid": False,
        "zeroline": False,
    }
    return figure(
        [heat, *marks],
        "Answered as",
        "True class",
        height=300 + 13 * min(max(size, 12), _MOST_NAMED),
        xaxis=ticks | {"domain": [0.17, 1], "tickangle": -90},
        xaxis2={
            "domain": [0, 0.15],
            "tickvals": list(range(len(groups))),
            "ticktext": groups,
            "tickangle": 0,
            "title": {"text": "Cluster"},
            "range": [-0.6, len(groups) - 0.4],
            "showgrid": True,
            "zeroline": False,
        },
        yaxis=ticks | {"range": [size - 0.5, -0.5], "anchor": "x2"},
    )


def estimated_against_true(subproblems: pd.DataFrame) -> Any:
    kinds = (
        ("estimated", "Our estimate", palette.ACCENT, "circle"),
        ("naive", "Naive, from the matrix alone", palette.SERIES[2], "x-open"),
    )
    traces = [
        go.Scatter(
            x=subproblems[column],
            y=subproblems["true"],
            mode="markers",
            name=name,
            marker={"color": colour, "symbol": symbol, "size": 8},
        )
        for column, name, colour, symbol in kinds
    ]
    highest = subproblems[["estimated", "naive", "true"]].to_numpy().max(initial=0.1)
    return figure(
        [*traces, diagonal(highest, "Exact")],
        "Estimated error, before training",
        "True error, on held-out rows",
        height=440,
    )
