"""An exact curve, the memory that a large file takes, and a screening of very many classes."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import lbrm
from benchmarks.measure import Line, guesses, in_turns, tree_of, watched
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.curve import sweep
from lbrm.core.rules import RULES
from lbrm.dataset.features import Features
from lbrm.models import DEFAULT_MODEL


def one_curve() -> Iterator[Line]:
    tree, rule = tree_of(4, 5, 5), RULES["lbrm"]
    chunks = [guesses(tree, 50_000, seed) for seed in range(20)]
    stairs = lbrm.Staircase.join([rule.staircase(LeafBeliefs(tree, own)) for own, _ in chunks])
    truth, breakpoints = np.concatenate([own for _, own in chunks]), stairs.breakpoints
    ours, theirs = in_turns(lambda: sweep(rule, stairs, tree, truth), breakpoints.argsort)
    yield Line(
        "LBRM’s exact curve, 1 million rows", "`np.argsort` of its breakpoints", ours, theirs, "s"
    )


def large_file() -> Iterator[Line]:
    tree, rows, batch = tree_of(10, 10, 10), 1_000_000, 100_000
    with tempfile.TemporaryDirectory() as folder:
        path, study, answers = (Path(folder, name) for name in ("rows.parquet", "s.lbrm", "a.csv"))

        def part(seed: int) -> pa.Table:
            probabilities, truth = guesses(tree, batch, seed)
            frame = pd.DataFrame(probabilities, columns=tree.paths[tree.leaves])
            return pa.Table.from_pandas(frame.assign(label=tree.paths[truth]))

        with pq.ParquetWriter(path, part(0).schema) as writer:
            for seed in range(rows // batch):
                writer.write_table(part(seed))
        source = (path, "--label", "label", "--probabilities", "--json")
        watched("-m", "lbrm", "fit", *source, "--out", study)
        for name, arguments in (("evaluate", source), ("predict", (study, path, "--out", answers))):
            _, peak = watched("-m", "lbrm", name, *arguments)
            work = f"Peak memory of `lbrm {name}`, 1 million rows × 1,000 leaves of Parquet"
            yield Line(work, "The input", peak, 4 * rows * len(tree.leaves) / 1e6, "MB")


def screening() -> Iterator[Line]:
    """In CPU time on one core. A screening's includes the first training."""
    tree, random = tree_of(20, 25, 40), np.random.default_rng(0)
    labels = np.tile(tree.leaves, 2)
    centres = tree.ancestors @ random.normal(size=(len(tree), 24))
    numbers = centres[labels] + random.normal(0, 0.8, (len(labels), 24))
    dataset = lbrm.Dataset(tree, labels, Features.from_numbers(numbers.astype(np.float32)))
    for model, work in (
        (DEFAULT_MODEL, "Screening the labels of 40,000 rows, 20,000 leaves"),
        ("linear", "The same with `linear`"),
    ):
        start = time.process_time()
        study = lbrm.study(dataset, model=model, jobs=1)
        training = time.process_time() - start
        lbrm.audit(study)
        yield Line(work, "One training of that model", time.process_time() - start, training, "s")
