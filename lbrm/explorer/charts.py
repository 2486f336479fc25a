"""The explorer's curves and tree, as figures that can be saved."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from lbrm._utils.errors import InputError, quote
from lbrm.core.metrics import Outcome, judge
from lbrm.core.policy import Policy
from lbrm.dataset.split import HeldOut
from lbrm.display import palette
from lbrm.display.charts import METRICS, figure, labels, naming, rule_trace
from lbrm.display.outcomes import PLAIN_WORDS
from lbrm.studies.study import Study

_POINTS = 200
_MOST_BARS = 80


def curves(study: Study, policy: Policy, metric: str, part: HeldOut) -> Any:
    if metric not in METRICS:
        raise InputError(f"the metric is {' or '.join(METRICS)}, not {quote(metric)}.")
    traces = []
    for rule in study.rules():
        curve = study.curve(rule, part)
        totals = curve.totals.take(np.unique(np.linspace(0, len(curve) - 1, _POINTS).astype(int)))
        values = totals.wtie(policy.alpha) if metric == "wtie" else totals.hf
        mode = "lines" if rule.tunable else "markers"
        traces.append(rule_trace(rule.id, totals.ha, values, mode=mode))
    scores = study.score(policy, part)
    traces.append(
        go.Scatter(
            x=[scores.ha],
            y=[getattr(scores, metric)],
            name=labels([str(policy)])[0],
            mode="markers",
            marker={"size": 13, "color": palette.ACCENT},
        )
    )
    title = f"Every setting, on the {part} rows at α = {policy.alpha:g}"
    made = figure(traces, "Share not wrong (HA)", METRICS[metric], title, 520)
    return naming(made, study.dataset.card.name)


def tree(study: Study, policy: Policy, part: HeldOut) -> Any:
    """A bar for each node, in outline order. The levels that do not fit are counted above."""
    nodes, rows = study.hierarchy, study.part(part)
    depth = max(1, int(np.sum(np.bincount(nodes.levels).cumsum() <= _MOST_BARS)) - 1)
    answers = rows.answers(policy)
    counts = np.zeros((len(Outcome), len(nodes)), int)
    np.add.at(counts, (judge(nodes, answers, rows.truth).outcomes, nodes.cut(answers, depth)), 1)
    shown = sorted(
        np.flatnonzero((nodes.levels <= depth) | counts.any(axis=0)).tolist(), key=nodes.lineage
    )
    names = labels((nodes.names[node] for node in shown), 40)
    traces = [
        go.Bar(x=own[shown], orientation="h", name=words, marker_color=colour)
        for words, own, colour in zip(PLAIN_WORDS, counts, palette.OUTCOMES, strict=True)
    ]
    below = ", with those that stop below" if depth < nodes.depth else ""
    made = figure(
        traces,
        f"{part.capitalize()} rows{below}",
        "",
        f"Where the answers stop, with {labels([str(policy)])[0]}",
        170 + 17 * len(shown),
        barmode="stack",
    )
    indents = ("\N{NO-BREAK SPACE}·" * (nodes.levels[node]) for node in shown)
    made.update_yaxes(
        tickvals=list(range(len(shown))),
        ticktext=[name + indent for name, indent in zip(names, indents, strict=True)],
        range=[len(shown) - 0.5, -0.5],
    )
    return naming(made, study.dataset.card.name)
