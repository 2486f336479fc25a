"""What would make a dataset's results look better, or surer, than they are."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm.base.arrays import Bools, Floats, Ints
from lbrm.base.errors import note, option, quote
from lbrm.data.dataset import Dataset, Imported
from lbrm.data.features import Features, dense
from lbrm.data.split import FEW_ROWS, TRAIN, Split

_LOOK_AT = 20_000  # rows, evenly spread, when looking for a text that names the class


@dataclass(frozen=True, eq=False)
class Pitfalls:
    warnings: tuple[str, ...]
    #: For each row, whether it is held out and has the same features as a training row.
    twins: Bools


def pitfalls(dataset: Dataset, split: Split) -> Pitfalls:
    if dataset.imported:
        twins = np.zeros(len(dataset), bool)
        found = _predictions_as_truth(dataset, dataset.imported)
    else:
        twins, found = _twins(dataset, split), _texts_that_name_the_class(dataset)
    if twins.any():
        what = "Held-out rows that duplicate a training row flatter the results, and any promise"
        found.append(note(what, int(twins.sum()), "row", f"row {twins.argmax() + 1}"))
    tree, counts = dataset.hierarchy, dataset.rows_below
    if len(small := np.flatnonzero(tree.is_leaf & (counts > 0) & (counts < FEW_ROWS))):
        what = f"Classes with fewer than {FEW_ROWS} rows are too small to judge"
        found.append(note(what, len(small), "class", tree.paths[small[0]], "classes"))
    return Pitfalls((*dataset.doubts, *found), twins)


def _predictions_as_truth(dataset: Dataset, imported: Imported) -> list[str]:
    leaves, features = dataset.hierarchy.leaves[list(imported.leaves)], dataset.features
    start = 0
    for chunk in features.chunks(features.block_rows):
        values, labels = dense(chunk.numbers), dataset.labels[start : start + len(chunk)]
        at_label = np.where(leaves == labels[:, None], values, -np.inf).max(axis=1)
        if (at_label < values.max(axis=1)).any():
            return []
        start += len(chunk)
    return [
        "The label is the likeliest class in every row. If that column holds the model’s "
        "prediction and not the truth, every figure flatters: name the true labels with "
        + option("label")
        + "."
    ]


def _texts_that_name_the_class(dataset: Dataset) -> list[str]:
    sample = dataset.take(np.arange(0, len(dataset), math.ceil(len(dataset) / _LOOK_AT)))
    features, tree, found = sample.features, dataset.hierarchy, []
    for name in features.schema.texts:
        pairs = zip(features.words[name].str.casefold(), sample.labels, strict=True)
        names = [each.casefold().removesuffix("s") for each in tree.names]
        share = np.mean([len(names[label]) > 2 and names[label] in text for text, label in pairs])
        if share >= 0.4:
            found.append(
                f"The column {quote(name)} may give the label away: it names the class in "
                f"{share:.0%} of rows. If it is not known before the label is, ignore it."
            )
    return found


def _twins(dataset: Dataset, split: Split) -> Bools:
    chunks = dataset.features.chunks(dataset.features.block_rows)
    hashes, trains = np.concatenate(list(map(row_hashes, chunks))), split.parts == TRAIN
    return ~trains & np.isin(hashes, hashes[trains])


def row_hashes(features: Features) -> Ints:
    """Equal for rows of equal values, whether the numbers are dense or sparse."""
    numbers = features.numbers
    factors = np.random.default_rng(0).integers(2**63, size=numbers.shape[1], dtype=np.uint64) | 1

    def mixed(values: Floats) -> Ints:
        """0 for a zero, and otherwise bits that all depend on the whole value."""
        bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)
        return bits ^ (bits >> 32)

    if sparse.issparse(numbers):
        sums = np.append(np.uint64(0), (mixed(numbers.data) * factors[numbers.indices]).cumsum())
        hashes = np.diff(sums[numbers.indptr])
    else:
        hashes = (mixed(numbers) * factors).sum(axis=1)
    if features.words.shape[1]:
        hashes += pd.util.hash_pandas_object(features.words, index=False).to_numpy()
    return hashes
