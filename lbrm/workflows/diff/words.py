"""The difference between two studies or policies, in words."""

import pandas as pd

from lbrm._utils.errors import count
from lbrm.core.judged import Judged
from lbrm.core.metrics import Outcome
from lbrm.display.numbers import amount, figure, percent
from lbrm.display.setbacks import setback_clause
from lbrm.workflows.diff.diffing import CHANGES, UNCLEAR, WORSE, Diff


def verdict(found: Diff, old: str = "the old one", new: str = "The new one") -> str:
    gap, prices = found.difference, found.new.policy.prices

    def size(value: float) -> str:
        return amount(value, prices.currency) if prices else figure(value)

    start = f"{new} is {found.verdict} than {old}"
    if found.verdict == UNCLEAR:
        start = f"{new} shows no clear difference from {old}"
    start += setback_clause(found.got_worse, found.verdict == WORSE)
    loss = "a row costs" if prices else "its error (WTIE) is"
    direction = "lower" if gap.value <= 0 else "higher"
    return (
        f"{start}: on {count(len(found.rows), 'test row')}, {loss} {size(found.new.loss.value)} "
        f"against {size(found.old.loss.value)}, which is {size(abs(gap.value))} ± "
        f"{size(gap.margin)} {direction}."
    )


def outcomes(found: Diff) -> str:
    def share(judged: Judged, outcome: Outcome) -> str:
        return percent(judged.weighting.average(judged.rows.outcomes == outcome))

    exact, wrong = (
        f"from {share(found.old, outcome)} to {share(found.new, outcome)}"
        for outcome in (Outcome.RIGHT, Outcome.WRONG)
    )
    return f"The share named exactly goes {exact}, and the share wrong {wrong}."


def counts(found: Diff) -> dict[str, int]:
    """Of the rows with each kind of change."""
    kinds = found.changes["change"].value_counts()
    return {kind: int(kinds.get(kind, 0)) for kind in CHANGES}


def changes_table(found: Diff) -> pd.DataFrame:
    """The rows that were lost come first."""
    order = ["Lost", *(kind for kind in CHANGES if kind != "Lost")]
    table = found.changes.sort_values(
        "change", key=lambda kinds: kinds.map(order.index), kind="stable"
    )
    return table.rename(columns={"old": "before", "new": "after"}).rename(columns=str.capitalize)
