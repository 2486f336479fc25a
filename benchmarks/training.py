"""Training and predicting at the paper's largest size. Each contender has a process of its own."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import lbrm
from benchmarks.measure import Line, seconds, tree_of, watched
from lbrm._utils.parallel import Workers
from lbrm.core.rules import RULES
from lbrm.dataset.features import Features
from lbrm.dataset.split import TEST, TRAIN, VALIDATION
from lbrm.io.samples import SAMPLES
from lbrm.models import DEFAULT_MODEL

_ROWS, _COLUMNS, _WIDTHS = 90_212, 512, (4, 9, 9)


def _contend(who: str, jobs: int, rows: int, widths: tuple[int, ...]) -> dict[str, float]:
    """Both get the same 32-bit rows, and scikit-learn's logistic regression.

    ``who`` may also name one of our models, which is then trained as users get it.
    """
    tree, random = tree_of(*widths), np.random.default_rng(0)
    labels = random.choice(tree.leaves, rows)
    centres = (tree.ancestors @ random.normal(0, 0.1, (len(tree), _COLUMNS))).astype(np.float32)
    inputs = random.standard_normal((rows, _COLUMNS), dtype=np.float32)
    for leaf in tree.leaves:
        inputs[labels == leaf] += centres[leaf]
    learner = LogisticRegression(max_iter=200)
    if who != "hiclass":
        # One row is held out for each of the other two parts, so that both train on the same.
        parts = np.repeat([TRAIN, VALIDATION, TEST], [rows - 2, 1, 1])
        dataset = lbrm.Dataset(tree, labels, Features.from_numbers(inputs), parts=parts)
        start = time.perf_counter()
        study = lbrm.study(dataset, model=learner if who == "lbrm" else who, jobs=jobs)
        trained = time.perf_counter()

        def predict() -> Any:
            policy = lbrm.Policy(RULES["lbrm"], 2.0)
            predictor = study.predictor(policy)
            nodes = predictor.each(predictor.read(inputs), policy.answers, Workers(jobs))
            return tree.paths[np.concatenate(list(nodes))]

    else:
        from hiclass import LocalClassifierPerParentNode

        paths = np.array([path.split(" > ") for path in tree.paths[labels]])
        start = time.perf_counter()
        theirs = LocalClassifierPerParentNode(learner, n_jobs=jobs).fit(inputs, paths)
        trained = time.perf_counter()

        def predict() -> Any:
            return theirs.predict(inputs)

    return {"train": trained - start, "predict": seconds(predict, 7)}


def _run(
    who: str, jobs: int, rows: int = _ROWS, widths: tuple[int, ...] = _WIDTHS
) -> dict[str, float]:
    times, peak = watched("-m", "benchmarks.training", who, jobs, rows, *widths)
    return times | {"memory": peak}


def training() -> Iterator[Line]:
    ours, rivals = _run("lbrm", -1), [_run("hiclass", jobs) for jobs in (1, 2)]
    theirs = min(rivals, key=lambda rival: rival["train"])
    baseline = "HiClass, at its best `n_jobs`"
    yield Line(
        "Training HiClass’s learner, 90,212 × 512, 324 leaves",
        baseline,
        ours["train"],
        theirs["train"],
        "s",
    )
    yield Line("Its peak memory", baseline, ours["memory"], theirs["memory"], "MB")
    baseline, quickest = "HiClass’s `predict`", min(rival["predict"] for rival in rivals)
    yield Line("Predicting those rows with a policy", baseline, ours["predict"], quickest, "s")
    default = _run(DEFAULT_MODEL, -1)["predict"]
    yield Line("The same with the default model", baseline, default, quickest, "s")


def default_model() -> Iterator[Line]:
    ours = _run(DEFAULT_MODEL, -1, 20_000)["train"]
    theirs = min(_run("hiclass", jobs, 20_000)["train"] for jobs in (1, 2))
    work = "Training the default model, 20,000 × 512, 324 leaves"
    yield Line(work, "HiClass, at its best `n_jobs`", ours, theirs, "s")


def more_rows() -> Iterator[Line]:
    few, many = (_run(DEFAULT_MODEL, -1, rows) for rows in (9_000, 90_000))
    work, baseline = "Training the default model, 90,000 × 512", "A tenth of the rows"
    yield Line(work, baseline, many["train"], few["train"], "s")
    yield Line("Its peak memory", baseline, many["memory"], few["memory"], "MB")


def samples() -> Iterator[Line]:
    """In CPU time, on one core."""

    def spent(dataset: lbrm.Dataset, model: str) -> float:
        start = time.process_time()
        lbrm.study(dataset, model=model, jobs=1)
        return time.process_time() - start

    times = {
        name: [spent(lbrm.read(name), model) for model in (DEFAULT_MODEL, "linear")]
        for name in SAMPLES
    }
    ours, theirs = np.sum(list(times.values()), axis=0)
    yield Line("Training the default model on the six samples", "`linear`", ours, theirs, "s")
    ours, theirs = max(times.values(), key=lambda pair: pair[0] / pair[1])
    yield Line("The same on the sample where it lags most", "`linear`", ours, theirs, "s")


def _texts(rows: int, classes: int) -> tuple[list[str], list[str]]:
    """Twelve words each, of which three belong to the class."""
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=rows)
    own = random.integers(20_000, size=(classes, 15))[
        labels[:, None], random.integers(15, size=(rows, 3))
    ]
    words = np.hstack([own, random.zipf(1.3, (rows, 9)) % 20_000])
    return [" ".join(f"w{word}" for word in row) for row in words], [f"c{c}" for c in labels]


def short_texts() -> Iterator[Line]:
    dataset = lbrm.read("diagnoses")
    study, split = lbrm.study(dataset), dataset.split(0)
    texts, labels = dataset.features.words["phrase"].to_numpy(), dataset.labels
    train, test = split.rows("train"), split.rows("test")
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    svm = make_pipeline(letters, LinearSVC()).fit(texts[train], labels[train])
    yield Line(
        "Wrong leaves of the default model on the short texts of `diagnoses`",
        "A linear SVM on letter n-grams",
        100 * (1 - study.score(study.choose(study.baseline)).ha),
        100 * (1 - svm.score(texts[test], labels[test])),
        "%",
    )


def wide_node() -> Iterator[Line]:
    texts, labels = _texts(15_000, 300)
    dataset = lbrm.read(texts, labels)
    rows = dataset.split(0).rows("train")
    theirs = make_pipeline(TfidfVectorizer(), LogisticRegression())
    yield Line(
        "Training one node of 300 children, 15,000 texts",
        "scikit-learn’s TF-IDF and logistic regression",
        seconds(lambda: lbrm.study(dataset), 1),
        seconds(lambda: theirs.fit(np.array(texts)[rows], np.array(labels)[rows]), 1),
        "s",
    )
    peak = _run(DEFAULT_MODEL, -1, 15_000, (3_000,))["memory"]
    yield Line("Peak memory, one node of 3,000 children, 15,000 × 512", "1 GB", peak, 1_000, "MB")
    texts, labels = _texts(15_000, 3_000)
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"text": texts, "label": labels}).to_csv(
            path := Path(folder, "texts.csv"), index=False
        )
        options = ("--label", "label", "--json", "--out", Path(folder, "s.lbrm"))
        _, peak = watched("-m", "lbrm", "fit", path, *options)
    yield Line("The same of `lbrm fit`, with 15,000 texts", "1 GB", peak, 1_000, "MB")


if __name__ == "__main__":
    jobs, rows, *widths = map(int, sys.argv[2:])
    print(json.dumps(_contend(sys.argv[1], jobs, rows, tuple(widths))))
