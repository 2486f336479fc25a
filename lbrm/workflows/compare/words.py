"""An experiment's tables as they are printed, on the Compare page and in a terminal."""

from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import count
from lbrm._utils.plain_numbers import plain
from lbrm.core.prices import Prices
from lbrm.core.rules import RULES, find_rule
from lbrm.dataset.dataset import Dataset
from lbrm.display.numbers import figure, percent
from lbrm.display.setbacks import BETTER_WORDS, WORSE_WORDS
from lbrm.workflows.compare.experiment import BEST, BETTER, UNCLEAR, WORSE, Experiment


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


def table_caption(dataset: Dataset, runs: int, alpha: float) -> str:
    return (
        f"{dataset.card.name}: test rows of {count(runs, 'split')}, α = {alpha:g} and "
        f"β = {2 - alpha:g}. Means ± 95% margins; a lower error is better. The best rule is chosen "
        "on validation rows."
    )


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
