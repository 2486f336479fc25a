"""What an engineer who ships a policy waits for: one row, a file, and top-k output."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lbrm
from benchmarks.measure import Line, guesses, imported, in_turns, seconds, tree_of, watched


def one_row() -> Iterator[Line]:
    tree = tree_of(10, 10)
    rows, truth = guesses(tree, 2_000)
    study = lbrm.study(imported(tree, rows, truth))
    predictor, theirs = study.predictor(study.choose()), LogisticRegression().fit(rows, truth)
    yield Line(
        "`Predictor.answer`, 100 probabilities",
        "One row of `LogisticRegression.predict_proba`",
        *_milliseconds(rows[:1_000], predictor.answer, lambda row: theirs.predict_proba(row[None])),
        "ms",
    )


def one_row_of_samples() -> Iterator[Line]:
    """Both sides learn from the training rows, and get each test row as a dict."""
    numbers = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1_000))
    words = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=1_000))
    yield _sample_line("foods", "Imputing, scaling and logistic regression", numbers, pd.DataFrame)
    yield _sample_line(
        "diagnoses",
        "TF-IDF and logistic regression",
        words,
        lambda rows: [r["phrase"] for r in rows],
    )


def _sample_line(sample: str, baseline: str, pipeline: Any, inputs: Callable[[Any], Any]) -> Line:
    study = lbrm.study(sample)
    predictor, table = study.predictor(study.choose()), study.dataset.features.frame()
    train = study.split.rows("train")
    pipeline.fit(inputs(table.iloc[train].to_dict("records")), study.dataset.labels[train])
    rows = table.iloc[study.test.rows[:500]].to_dict("records")
    return Line(
        f"The same with the default model on `{sample}`",
        f"{baseline}, in a scikit-learn pipeline",
        *_milliseconds(rows, predictor.answer, lambda row: pipeline.predict_proba(inputs([row]))),
        "ms",
    )


def _milliseconds(
    rows: Any, ours: Callable[[Any], object], theirs: Callable[[Any], object]
) -> tuple[float, float]:
    """For one row."""
    own, other = in_turns(lambda: list(map(ours, rows)), lambda: list(map(theirs, rows)))
    return 1_000 * own / len(rows), 1_000 * other / len(rows)


def numeric_csv() -> Iterator[Line]:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(100_000, 50)).round(5)).add_prefix("c")
    table["label"] = random.choice(["A > x", "A > y", "B > z"], len(table))
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "numbers.csv"), index=False)
        ours = seconds(lambda: lbrm.read(path, label="label"), 7)
        theirs = seconds(lambda: pd.read_csv(path), 7)
    yield Line("Reading a CSV of 100,000 × 50 numbers", "`pandas.read_csv`", ours, theirs, "s")


def top_k(rows: int = 20_000) -> Iterator[Line]:
    tree, random = tree_of(20, 25, 40), np.random.default_rng(0)
    paths, first = tree.paths[tree.leaves], random.integers(len(tree.leaves), size=rows)
    scores = -np.sort(-random.dirichlet([0.3] * 6, rows))
    table = {"label": paths[(first + random.geometric(0.6, rows) - 1) % len(paths)]}
    for rank in range(5):
        table[f"label_{rank + 1}"] = paths[(first + rank) % len(paths)]
        table[f"score_{rank + 1}"] = scores[:, rank]
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(table).to_csv(source := Path(folder, "top.csv"), index=False)
        (classes := Path(folder, "classes.txt")).write_text("\n".join(paths))
        options = ("--label", "label", "--probabilities", "--hierarchy", classes, "--json")
        _, peak = watched("-m", "lbrm", "fit", source, *options, "--out", Path(folder, "s.lbrm"))
    work = "Peak memory of `lbrm fit`, 20,000 rows of top-5 over 20,000 leaves"
    yield Line(work, "The dense matrix in 64 bits", peak, 8 * rows * len(paths) / 1e6, "MB")
