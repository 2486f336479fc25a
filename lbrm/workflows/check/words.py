"""A check of new rows, in words. The app and the command line share them."""

import pandas as pd

from lbrm._utils.errors import count, quote_all
from lbrm.core.judged import BROKEN, HELD
from lbrm.display.numbers import exact_percent, mean_in_words, percent, share_in_words
from lbrm.studies import promise_words as promises
from lbrm.workflows.check.checking import Check
from lbrm.workflows.check.drift import GREW
from lbrm.workflows.check.label_sample import RowsToLabel


def findings(check: Check) -> list[str]:
    """The worst news leads."""
    labels, drift = _on_labels(check), _on_drift(check)
    if check.promise == BROKEN or (check.promise and not check.drift):
        return labels + drift
    return drift + labels


def _on_drift(check: Check) -> list[str]:
    fresh = int((~check.used.left_out).sum())
    rows = count(fresh, "new row") if fresh else count(len(check.data), "known row")
    if check.drift:
        lines = [f"Drift: to the model, the {rows} and the validation rows do not look alike."]
    else:
        lines = [
            f"No drift was found between the {rows} and the validation rows.",
            "That is no proof: a small share of new classes often goes unnoticed.",
        ]
    branches = check.shift.branches
    if len(grown := branches["branch"][branches["change"] == GREW]):
        lines.append(f"More rows than before look like {quote_all(grown)}.")
    return lines


def _on_labels(check: Check) -> list[str]:
    study, promise, scored, lines = check.study, check.policy.promise, check.assessment, []
    if not check.data.has_labels:
        return ["Accuracy cannot be told without labels. Draw a sample, and label it."]
    if promise and check.promise not in (HELD, BROKEN) and check.objections:
        start = f"The promise of {exact_percent(promise.accuracy)} is undecided. "
        lines.append(start + check.objections[0])
    elif promise and scored and scored.verdict:
        lines.append(promises.verdict_in_words(study, promise, scored.verdict, promises.PAST))
    if not scored:
        return lines
    judged = scored.judged
    loss = "a row costs" if check.policy.prices else "the error (WTIE) is"
    return [
        *lines,
        f"Of {count(len(judged), 'labelled row')}, {share_in_words(judged.ha)} are not wrong, and "
        f"{loss} {mean_in_words(judged.loss)}.",
        promises.naming(judged.scores(), "them"),
        promises.assumption(study, judged),
    ]


def sample_buys(sample: RowsToLabel) -> str:
    rows, points = count(len(sample.rows), "row"), 100 * sample.margin
    return f"Labels for {rows} give the accuracy to within {points:.1f} points."


def stops_table(check: Check) -> pd.DataFrame:
    stops = check.shift.stops
    names = [f"Level {depth}" if depth else "No answer" for depth in stops["depth"]]
    return pd.DataFrame({"Answers stop at": names} | _shares(stops))


def branches_table(check: Check) -> pd.DataFrame:
    branches = check.shift.branches
    change = {"Change": branches["change"].replace("", "within noise")}
    return pd.DataFrame({"Likeliest branch": branches["branch"]} | _shares(branches) | change)


def _shares(table: pd.DataFrame) -> dict[str, list[str]]:
    columns = {"Validation rows": table["validation"], "New rows": table["new"]}
    return {name: [percent(share, 1) for share in shares] for name, shares in columns.items()}
