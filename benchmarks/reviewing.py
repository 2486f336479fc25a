"""What the first months of a project bring. Writes its tables in docs/results.md.

Run ``python -m benchmarks.reviewing``, with the extra ``encoders`` installed. A team that knows the
true labels works for three months, from the bare hierarchy of diagnoses.
"""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import lbrm
from benchmarks.measure import markdown, write_section
from lbrm.dataset.dataset import Dataset
from lbrm.encoders.weights import TEXT_ENCODER

_SEEDS, _MONTHS = 3, 3
_MONTHLY_ROWS, _QUEUE_LINES = 2_000, 600
_ACCURACY = 0.9
#: What a team decides once the audit is done.
_IN_ORDER, _SHUFFLED, _ANY = _CHOICES = "The queue in order", "The queue shuffled", "Any rows"


def _month(project: Path, truth: "pd.Series[str]", choice: str, seed: int) -> lbrm.Study:
    """The team decides the audit, and as many other lines as it has time for."""
    rows = pd.DataFrame({"phrase": truth.index})
    queue = lbrm.review(project, rows)
    audit, others = queue[queue["audit"]], queue[~queue["audit"]]
    if choice == _ANY:
        others = rows[~rows["phrase"].isin(audit["phrase"])].assign(audit=False)
    if choice != _IN_ORDER:
        others = others.sample(frac=1, random_state=seed)
    lines = audit, others[: _QUEUE_LINES - len(audit)]
    return lbrm.learn(project, *(x.assign(decision=x["phrase"].map(truth)) for x in lines))


def _shares(study: lbrm.Study, fresh: "pd.Series[str]") -> list[float]:
    rows = pd.DataFrame({"phrase": fresh.index})
    answers = lbrm.predict(study, rows)["answer"].to_numpy()
    guesses = lbrm.predict(study, rows, study.choose("likeliest-leaf"))["answer"].to_numpy()
    pairs = zip(answers, fresh, strict=True)
    return [
        np.mean(guesses == fresh.to_numpy()),
        np.mean(answers == fresh.to_numpy()),
        np.mean([a == "All" or f"{y} > ".startswith(f"{a} > ") for a, y in pairs]),
    ]


def _play(data: Dataset, seed: int, folder: Path) -> Iterator[tuple[int, str, list[float]]]:
    """The first queue has no model to order it, so every team goes on from the same round."""
    labels = pd.Series(data.hierarchy.paths[data.labels], data.features.words["phrase"])
    truth = labels[~labels.index.duplicated()].sample(frac=1, random_state=seed)
    first, *later = (truth[at * _MONTHLY_ROWS :][:_MONTHLY_ROWS] for at in range(_MONTHS))
    fresh, start = truth[_MONTHS * _MONTHLY_ROWS :], folder / "start"
    lbrm.new(start, data.hierarchy, accuracy=_ACCURACY)
    yield 1, _ANY, _shares(_month(start, first, _IN_ORDER, seed), fresh)
    for choice in _CHOICES:
        project = shutil.copytree(start, folder / choice)
        for month, rows in enumerate(later, 2):
            yield month, choice, _shares(_month(project, rows, choice, seed), fresh)


def three_months() -> str:
    data, found = lbrm.read("diagnoses"), defaultdict(list)
    for seed in range(_SEEDS):
        with tempfile.TemporaryDirectory() as folder:
            for month, choice, shares in _play(data, seed, Path(folder)):
                print(seed, month, choice, np.round(shares, 3), flush=True)
                found[month, choice].append(shares)
    rows = [
        [*key, *(f"{x.mean():.2f} ({x.min():.2f} to {x.max():.2f})" for x in np.transpose(shares))]
        for key, shares in sorted(found.items(), key=lambda item: item[0][0])
    ]
    header = [
        "Month",
        "After the audit",
        "Right leaf, never stopping",
        "Named exactly",
        "Not wrong",
    ]
    return markdown(header, rows)


def _right_first(data: Dataset, encoder: str | None) -> float:
    """The share of a first queue's lines whose first candidate is right."""
    rows = data.features.words.assign(row=range(len(data))).sample(_MONTHLY_ROWS, random_state=0)
    queue = lbrm.review(data.hierarchy, rows, id="row", encoder=encoder)
    return np.mean(queue["candidate_1"] == data.hierarchy.paths[data.labels[queue["row"]]])


def first_candidates() -> str:
    rows = []
    for name in ("diagnoses", "things"):
        data = lbrm.read(name)
        gain = _right_first(data, TEXT_ENCODER) - _right_first(data, None)
        rows.append([name, f"{gain:+.2f}"])
    return markdown(["Data", "Gain from the encoder, with 0 labels"], rows)


if __name__ == "__main__":
    write_section("results.md", "months", three_months())
    write_section("results.md", "candidates", first_candidates())
