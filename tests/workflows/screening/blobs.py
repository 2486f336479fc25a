"""A table whose classes lie as their tree says."""

import numpy as np
import pandas as pd

import lbrm

TREE = lbrm.Hierarchy.from_paths(f"{top} > {top}{leaf}" for top in "ABC" for leaf in range(4))


def blobs(rows=720, seed=0, twins=()):
    """Leaves that lie near their siblings. Each of ``twins`` lies exactly where the first does."""
    random = np.random.default_rng(seed)
    centres = TREE.ancestors @ (random.normal(size=(len(TREE), 8)) * 3 / 2 ** TREE.levels[:, None])
    centres[list(twins)] = centres[list(twins[:1])]
    labels = np.resize(TREE.leaves, rows)
    frame = pd.DataFrame(centres[labels] + random.normal(0, 0.7, (rows, 8))).add_prefix("x")
    return frame.assign(id=[f"r{row}" for row in range(rows)], label=TREE.paths[labels])


def screening_of(frame, **options):
    return lbrm.audit(lbrm.read(frame, label="label", id="id", **options), model="linear")
