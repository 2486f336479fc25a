"""How a study has fared over the rounds of a review."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from lbrm._utils.errors import count
from lbrm.core.metrics import Outcome
from lbrm.display import palette
from lbrm.display.charts import figure
from lbrm.display.numbers import percent
from lbrm.studies.rounds import Round


def rounds_so_far(rounds: Sequence[Round]) -> Any:
    """Counted back from this one, since a project's numbers skip rounds that were set aside."""
    ago = [f"{count(back, 'round')} before" for back in range(len(rounds) - 1, 0, -1)]
    names = [
        f"{when}<br>{count(each.training_rows, 'row')}"
        for when, each in zip([*ago, "This round"], rounds, strict=True)
    ]
    series = (
        ("Named exactly", [each.exact for each in rounds], Outcome.RIGHT),
        ("Wrong", [each.wrong for each in rounds], Outcome.WRONG),
    )
    bars = [
        go.Bar(
            x=names,
            y=shares,
            name=name,
            text=list(map(percent, shares)),
            textposition="outside",
            cliponaxis=False,
            marker={"color": palette.OUTCOMES[outcome]},
        )
        for name, shares, outcome in series
    ]
    made = figure(bars, "", "Test rows", height=340)
    return made.update_yaxes(tickformat=".0%", range=[0, 1])
