"""The rules at one α, as the Compare page, a terminal and LaTeX show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import count
from lbrm._utils.plain_numbers import plain
from lbrm.core.prices import Prices
from lbrm.core.rules import RULES, find_rule
from lbrm.display import export
from lbrm.display.numbers import figure, percent
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.display.setbacks import BETTER_WORDS, WORSE_WORDS
from lbrm.workflows.compare.experiment import BEST, BETTER, UNCLEAR, WORSE, Experiment

_PLAIN_COLUMNS = {
    "WTIE": "Test error (WTIE)",
    "HA": "Not wrong (HA)",
    "HA without duplicates": "Not wrong, without duplicates",
    "HF": "Overlap (HF)",
}


@dataclass(frozen=True, eq=False)
class Ranking(Result):
    experiment: Experiment
    alpha: float
    #: The dataset's.
    name: str

    @property
    def notes(self) -> tuple[str, ...]:
        return self.experiment.notes

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.experiment.table(self.alpha)

    @property
    def caption(self) -> str:
        words = (
            f"{self.name}: test rows of {count(len(self.experiment.runs), 'split')}, "
            f"α = {self.alpha:g} and β = {2 - self.alpha:g}. Means ± 95% margins; a lower error is "
            "better. The best rule is chosen on validation rows."
        )
        if self.experiment.prices:
            words += " With prices, rules are tuned and compared by their cost, not by WTIE."
        return words

    def figures(self) -> dict[str, Any]:
        rules = self.table.astype(object).where(self.table.notna(), None).to_dict("index")
        return {"alpha": self.alpha, "runs": len(self.experiment.runs), "rules": rules}

    def sections(self) -> Iterator[Section]:
        yield Paragraph(self.caption)
        yield Table(readable(self.table, self.experiment.prices), "The rules")

    def latex(self) -> str:
        return export.to_latex(with_validation(self.table, self.experiment.prices), self.caption)


def with_validation(table: pd.DataFrame, prices: Prices | None = None) -> pd.DataFrame:
    """`readable` under plain headings, and with the figure that chose the best rule."""
    loss, heading = ("cost", "Validation cost") if prices else ("wtie", "Validation error")
    shown = readable(table, prices).rename(columns=_PLAIN_COLUMNS)
    shown.insert(2, heading, [figure(x, 3) for x in table[f"validation_{loss}"]])
    return shown


def readable(table: pd.DataFrame, prices: Prices | None = None) -> pd.DataFrame:
    """`Experiment.table` as it is printed."""

    def interval(name: str) -> list[str]:
        pairs = zip(table[name], table[f"{name}_margin"], strict=True)
        return [f"{figure(mean, 3)} ± {figure(margin, 3)}" for mean, margin in pairs]

    rules = [find_rule(rule, prices) for rule in table.index]
    settings = zip(rules, table["parameter"], strict=True)
    columns: dict[str, Any] = {
        "Rule": [rule.title for rule in rules],
        "Setting": [f"{rule.symbol} = {plain(x)}" if rule.tunable else "" for rule, x in settings],
    }
    if prices:
        columns["Cost"] = interval("cost")
        columns["Automated"] = [percent(share, 1) for share in table["automated"]]
    columns |= {"WTIE": interval("wtie"), "HA": interval("ha")}
    if "ha_without_twins" in table:
        columns["HA without duplicates"] = table["ha_without_twins"].map("{:.3f}".format).tolist()
    columns["HF"] = interval("hf")
    gaps = [gap if gap.startswith("−") else f"+{gap}" for gap in interval("gap")]
    columns["Gap to the best"] = np.where(table["verdict"] == BEST, "", gaps)
    return pd.DataFrame(columns | {"Verdict": table.apply(_verdict, axis=1).to_numpy()})


def _verdict(line: "pd.Series[Any]") -> str:
    """With what it would hide: where the rule loses to the best or, if it is worse, wins."""
    column, words = "worse_in", WORSE_WORDS
    if line["verdict"] == WORSE:
        column, words = "better_in", BETTER_WORDS
    hidden = " and ".join(words[name] for name in line[column].split())
    return f"{line['verdict']}, but {hidden}" if hidden else str(line["verdict"])


def setbacks_of_best(table: pd.DataFrame) -> str:
    """A sentence on where the best rule clearly loses to the others; empty if nowhere."""
    beaten = table["better_in"].str.split().explode().value_counts()
    phrases = [
        f"{words} than {count(beaten[name], 'other rule')}"
        for name, words in WORSE_WORDS.items()
        if name in beaten
    ]
    return f"But the winner {', and '.join(phrases)}." if phrases else ""


def winners(experiment: Experiment) -> pd.DataFrame:
    """At each α, the best rule and those that are not clearly worse."""
    lines = []
    for alpha in experiment.alphas:
        table = experiment.table(alpha)
        best, rivals = experiment.best(alpha), table.index[table["verdict"].isin([UNCLEAR, BETTER])]
        titles = ", ".join(experiment.rule(rule).title for rule in rivals)
        lines.append((f"{alpha:g}", RULES[best].title, figure(table["wtie"][best], 3), titles))
    columns = ["α", "Best on validation", "Its test WTIE", "Not clearly worse"]
    return pd.DataFrame(lines, columns=columns)
