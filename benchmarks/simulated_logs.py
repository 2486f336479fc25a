"""Logs such as a language model writes, simulated from a real model's probabilities."""

import json
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.hierarchy import Hierarchy

SAMPLES = 5
#: Each shape of log, with the options that read it.
SHAPES: dict[str, dict[str, Any]] = {
    "one answer": {"answer": "answer"},
    "answer and word": {"answer": "answer", "sureness": "word"},
    "answer and number": {"answer": "answer", "sureness": "confidence"},
    "five samples": {"answer": "samples"},
    "levels and log-probabilities": {"answer": "levels", "sureness": "logprobs"},
}


def simulated_log(
    tree: Hierarchy, probabilities: Floats, truth: Ints, seed: int, temperature: float = 1.0
) -> pd.DataFrame:
    """With the columns of all `SHAPES`. Whatever it states of its sureness is too high, and noisy.

    The answer is the likeliest leaf. The samples are drawn at the ``temperature``.
    """
    random, rows = np.random.default_rng(seed), np.arange(len(truth))
    logits = np.log(np.maximum(probabilities, 1e-300))
    best = tree.leaves[probabilities.argmax(axis=1)]
    samples = [
        tree.leaves[(logits / temperature + random.gumbel(size=logits.shape)).argmax(axis=1)]
        for _ in range(SAMPLES)
    ]
    mass = (tree.leaf_sets @ probabilities.T).T.clip(1e-9, 1)
    boasts = mass[rows, best] ** 0.4 + random.normal(0, 0.04, len(rows))
    names = np.array(tree.names, object)
    if len(set(tree.names)) < len(tree):
        names = np.where(pd.Series(names).duplicated(keep=False), tree.paths, names)
    paths = [tree.lineage(leaf) for leaf in best]
    logprobs = (
        0.4 * np.diff(np.log(mass[row, path])) * random.lognormal(0, 0.3, len(path) - 1)
        for row, path in enumerate(paths)
    )
    return pd.DataFrame(
        {
            "id": [f"row-{row + 1}" for row in rows],
            "truth": tree.paths[truth],
            "answer": names[best],
            "word": np.select([boasts > 0.93, boasts > 0.78], ["high", "medium"], "low"),
            "confidence": (5 * np.round(20 * boasts.clip(0, 1))).astype(int),
            "samples": [json.dumps(each) for each in names[np.transpose(samples)].tolist()],
            "levels": [json.dumps([tree.names[node] for node in path[1:]]) for path in paths],
            "logprobs": [json.dumps(each.clip(None, 0).round(4).tolist()) for each in logprobs],
        }
    )
