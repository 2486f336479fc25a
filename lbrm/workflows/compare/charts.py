"""The Compare page's figures."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from lbrm._utils.errors import count
from lbrm.core.rules import RULES
from lbrm.display import palette
from lbrm.display.charts import METRICS, diagonal, figure, rule_trace
from lbrm.studies.genetic import Search
from lbrm.workflows.compare.experiment import Experiment

_FEWEST_IN_A_BIN = 5


def trade_off(experiment: Experiment, metric: str, alpha: float) -> Any:
    """The paper's Figures 3 to 6: a metric against HA. The winner is shown too."""
    traces, winner = [], experiment.best(alpha)
    for rule in experiment.rules:
        points = experiment.trace(rule, alpha)
        as_point = {
            "mode": "markers+text",
            "text": RULES[rule].title,
            "textposition": {"std": "top right", "likeliest-leaf": "bottom right"}.get(
                rule, "middle left"
            ),
            "marker": {"symbol": "square", "size": 9, "color": palette.NEUTRAL},
            "showlegend": False,
            "cliponaxis": False,
        }
        traces.append(
            rule_trace(
                rule,
                points["ha"],
                points[metric],
                **({} if RULES[rule].tunable else as_point),
                **({"visible": True} if rule == winner else {}),
            )
        )
    title = f"α = {alpha:g}, β = {2 - alpha:g}" if metric == "wtie" else "At every α"
    return figure(traces, "Share not wrong (HA)", METRICS[metric], title, 430)


def gaps_by_alpha(experiment: Experiment) -> Any:
    """Each rule's test WTIE over the least, since the errors themselves nearly coincide."""
    wtie = experiment.wtie_by_alpha()
    gaps = wtie.sub(wtie.min(axis=1), axis=0)
    tunable = [rule for rule in gaps if RULES[rule].tunable]
    traces = [
        rule_trace(
            rule,
            gaps.index,
            gaps[rule],
            mode="lines+markers",
            visible="legendonly" if rule == "lbrm-reversed" else True,
        )
        for rule in tunable
    ]
    return figure(traces, "Cost of a wrong step (α)", "Test error above the least", height=430)


def reliability(bins: pd.DataFrame) -> Any:
    traces = [diagonal(1, "Perfectly calibrated")]
    for at, (level, own) in enumerate(bins[bins["rows"] >= _FEWEST_IN_A_BIN].groupby("level")):
        traces.append(
            go.Scatter(
                x=own["stated"],
                y=own["observed"],
                name=f"Level {level}",
                mode="lines+markers",
                line={"color": palette.SERIES[at % len(palette.SERIES)]},
                marker={
                    "size": 5 + 16 * (own["rows"] / bins["rows"].max()) ** 0.5,
                    "symbol": at % 8,
                },
                text=[count(rows, "row") for rows in own["rows"]],
            )
        )
    return figure(
        traces, "The probability that the model states", "How often it was true", height=460
    )


def convergence(search: Search) -> Any:
    ends = [0, len(search.history) - 1]
    traces = [
        go.Scatter(
            y=search.history,
            name="Genetic search",
            mode="lines+markers",
            line={"color": palette.ACCENT, "shape": "hv"},
        ),
        go.Scatter(
            x=ends,
            y=[search.exact_wtie] * 2,
            name="Exact minimum",
            mode="lines",
            line={"color": palette.NEUTRAL, "dash": "dash"},
        ),
    ]
    return figure(traces, "Generation", "Least validation WTIE so far")
