"""The difference between two studies or policies, in figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import count
from lbrm.core.intervals import Estimate
from lbrm.core.judged import Judged
from lbrm.core.metrics import Outcome
from lbrm.core.setbacks import Shares, as_plain_values
from lbrm.display.numbers import amount, figure, percent
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.display.setbacks import setback_clause
from lbrm.studies.study import Study

BETTER, WORSE, UNCLEAR = "better", "worse", "no clear difference"
#: Each kind of change, with what it means.
CHANGES = {
    "Rescued": "was wrong, and no longer is",
    "Lost": "was not wrong, and now is",
    "Made vaguer": "still not wrong, but broader",
    "Made sharper": "still not wrong, and at least as specific",
    "Still wrong": "one wrong answer for another",
}
_LISTED = 20


@dataclass(frozen=True, eq=False, repr=False)
class Diff(Result):
    """What `lbrm.diff` returns. Both sides are judged by the new one's labels, α and prices."""

    study: Study
    #: Positions among the new study's rows.
    rows: Ints
    old: Judged
    new: Judged
    notes: tuple[str, ...]

    @cached_property
    def difference(self) -> Estimate:
        """New less old, in error or in cost, with its 95% interval."""
        return self.new.gap(self.old)

    @property
    def verdict(self) -> str:
        gap = self.difference
        units = self.new.weighting.effective_rows
        if units < 2 or abs(gap.value) <= gap.margin + 1e-12:
            return UNCLEAR
        return BETTER if gap.value < 0 else WORSE

    @cached_property
    def got_worse(self) -> dict[str, Shares]:
        """Which of the shares "wrong" and "named_exactly" did, whatever the verdict."""
        return self.new.got_worse(self.old)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The rows whose answer differs."""
        data, tree = self.study.dataset, self.study.hierarchy
        was, still = self.old.rows.wrong > 0, self.new.rows.wrong > 0
        is_vaguer = tree.ancestor_counts[self.new.answers] < tree.ancestor_counts[self.old.answers]
        kinds = [was & ~still, ~was & still, ~still & is_vaguer, ~still, still]
        columns = {"change": np.select(kinds, list(CHANGES), ""), "row": data.titles(self.rows)}
        if data.id_column and (texts := data.features.schema.texts):
            columns["text"] = data.features.words[texts[0]].iloc[self.rows].to_numpy()
        answers = {"old": self.old.answers, "new": self.new.answers, "truth": self.new.truth}
        table = pd.DataFrame(columns | {name: tree.paths[at] for name, at in answers.items()})
        return table.set_axis(self.rows)[self.old.answers != self.new.answers]

    def figures(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "got_worse": as_plain_values(self.got_worse),
            "metric": "cost" if self.new.policy.prices else "wtie",
            "rows": len(self.rows),
            "old": self.old.loss.value,
            "new": self.new.loss.value,
            "difference": self.difference.value,
            "margin": self.difference.margin,
            "changes": self.changes.to_dict("records"),
        }

    def sections(self) -> Iterator[Section]:
        yield from self.summary()
        if len(table := self.changes_table()):
            kinds = ", ".join(f"{kind.lower()} {n:,}" for kind, n in self.counts().items() if n)
            rest = f" Here are the first {_LISTED}; --json has all." if len(table) > _LISTED else ""
            yield Paragraph(f"The answer changed for {count(len(table), 'row')}: {kinds}.{rest}")
            yield Table(table.head(_LISTED), "The rows whose answer changed")

    def summary(self, old: str = "the old one", new: str = "The new one") -> list[Paragraph]:
        """With these names for the two."""
        return [Paragraph(self._verdict(old, new), is_lead=True), Paragraph(self._outcomes())]

    def counts(self) -> dict[str, int]:
        """Of the rows with each kind of change."""
        kinds = self.changes["change"].value_counts()
        return {kind: int(kinds.get(kind, 0)) for kind in CHANGES}

    def changes_table(self) -> pd.DataFrame:
        """The rows that were lost come first."""
        order = ["Lost", *(kind for kind in CHANGES if kind != "Lost")]
        table = self.changes.sort_values(
            "change", key=lambda kinds: kinds.map(order.index), kind="stable"
        )
        return table.rename(columns={"old": "before", "new": "after"}).rename(
            columns=str.capitalize
        )

    def _verdict(self, old: str, new: str) -> str:
        gap, prices = self.difference, self.new.policy.prices

        def size(value: float) -> str:
            return amount(value, prices.currency) if prices else figure(value)

        start = f"{new} is {self.verdict} than {old}"
        if self.verdict == UNCLEAR:
            start = f"{new} shows no clear difference from {old}"
        start += setback_clause(self.got_worse, self.verdict == WORSE)
        loss = "a row costs" if prices else "its error (WTIE) is"
        direction = "lower" if gap.value <= 0 else "higher"
        return (
            f"{start}: on {count(len(self.rows), 'test row')}, {loss} {size(self.new.loss.value)} "
            f"against {size(self.old.loss.value)}, which is {size(abs(gap.value))} ± "
            f"{size(gap.margin)} {direction}."
        )

    def _outcomes(self) -> str:
        def share(judged: Judged, outcome: Outcome) -> str:
            return percent(judged.weighting.average(judged.rows.outcomes == outcome))

        exact, wrong = (
            f"from {share(self.old, outcome)} to {share(self.new, outcome)}"
            for outcome in (Outcome.RIGHT, Outcome.WRONG)
        )
        return f"The share named exactly goes {exact}, and the share wrong {wrong}."
