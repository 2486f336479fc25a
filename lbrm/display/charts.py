"""What all figures share."""

from collections.abc import Iterable
from html import escape
from typing import Any

import plotly.graph_objects as go

from lbrm.core.rules import RULES
from lbrm.display import palette

METRICS = {"wtie": "Error (WTIE)", "hf": "Overlap (HF)"}


def figure(
    traces: Iterable[Any], x: str, y: str, title: str = "", height: int = 380, **layout: Any
) -> Any:
    made = go.Figure(list(traces))
    made.update_layout(
        title={"text": title, "font": {"size": 15}},
        height=height,
        margin={"l": 10, "r": 10, "t": 44, "b": 10},
        legend={
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "maxheight": 1,
        },
        xaxis={"title": {"text": x}, "automargin": True},
        yaxis={"title": {"text": y}, "automargin": True},
    )
    return made.update_layout(**layout)


def naming(made: Any, data: str, title: str = "") -> Any:
    """With the data's name under its title, since a saved figure has no page around it."""
    heading = {
        "text": made.layout.title.text or title,
        "subtitle": {"text": f"Data: {labels([data], 60)[0]}"},
    }
    return made.update_layout(title=heading, margin={"t": 68})


def labels(names: Iterable[str], most: int = 200) -> list[str]:
    """Plotly reads labels as markup."""
    cut = (name[:most] + "…" if len(name) > most else name for name in names)
    return [escape(name, quote=False) for name in cut]


def rule_trace(rule_id: str, x: Any, y: Any, **options: Any) -> Any:
    """A line in the rule's colour. Rules that are not in the paper's figures are a click away."""
    colour, dashes = palette.rule_style(rule_id)
    dash = ",".join(f"{length}px" for length in dashes.split(",")) if dashes else "solid"
    style = {
        "name": labels([RULES[rule_id].title])[0],
        "mode": "lines",
        "line": {"color": colour, "dash": dash, "width": 2},
        "visible": True if rule_id in palette.PAPER_RULES else "legendonly",
    }
    return go.Scatter(x=x, y=y, **style | options)


def diagonal(high: float, name: str) -> Any:
    return go.Scatter(
        x=[0, high],
        y=[0, high],
        mode="lines",
        name=name,
        line={"color": palette.NEUTRAL, "dash": "dot", "width": 1},
    )
