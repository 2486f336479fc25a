"""What would make a dataset's results look better, or surer, than they are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lbrm._utils.arrays import Bools
from lbrm._utils.errors import option, quote
from lbrm._utils.notes import Notes, as_warning, note
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Dataset, Imported
from lbrm.dataset.features import dense
from lbrm.dataset.split import FEW_ROWS, Split
from lbrm.dataset.telling import telling_columns

_LOOK_AT = 20_000  # rows, evenly spread, when looking for a text that names the class


@dataclass(frozen=True, eq=False)
class Pitfalls:
    warnings: Notes
    #: For each row, whether it is held out and has the same features as a training row.
    twins: Bools


def pitfalls(dataset: Dataset, split: Split, came_unlabelled: Sequence[int] = ()) -> Pitfalls:
    """A text that the rows which ``came_unlabelled`` have is known before the label is."""
    if dataset.imported:
        twins = np.zeros(len(dataset), bool)
        found = _predictions_as_truth(dataset, dataset.imported)
    else:
        twins = with_copies(dataset).twins(split.parts)
        found = _texts_that_name_the_class(dataset, came_unlabelled)
    if twins.any():  # in a study that an earlier release has split
        what = "Until it is trained again, held-out copies of training rows flatter this study"
        found.append(note(what, int(twins.sum()), "row", f"row {twins.argmax() + 1}"))
    tree, counts = dataset.hierarchy, dataset.rows_below
    if len(small := np.flatnonzero(tree.is_leaf & (counts > 0) & (counts < FEW_ROWS))):
        what = f"Classes with fewer than {FEW_ROWS} rows are too small to judge"
        found.append(note(what, len(small), "class", tree.paths[small[0]], "classes"))
    return Pitfalls((*dataset.doubts, *map(as_warning, found)), twins)


def leaned_on(dataset: Dataset) -> list[str]:
    """For a study that answers a row whatever it lacks."""
    return [
        as_warning(
            f"The column {quote(name)} may give the label away. Until this study is trained again, "
            "its figures hold only for new rows in which that is filled in."
        )
        for name in telling_columns(dataset)
    ]


def _is_always_right(dataset: Dataset, imported: Imported) -> bool:
    if dataset.log:
        votes = dataset.log.votes(dataset.hierarchy, dataset.features)
        return np.array_equal(votes, dataset.labels)
    leaves, features = dataset.hierarchy.leaves[list(imported.leaves)], dataset.features
    start = 0
    for chunk in features.chunks(features.block_rows):
        values, labels = dense(chunk.numbers), dataset.labels[start : start + len(chunk)]
        at_label = np.where(leaves == labels[:, None], values, -np.inf).max(axis=1)
        if (at_label < values.max(axis=1)).any():
            return False
        start += len(chunk)
    return True


def _predictions_as_truth(dataset: Dataset, imported: Imported) -> list[str]:
    if not _is_always_right(dataset, imported):
        return []
    return [
        "The label is the likeliest class in every row. If that column holds the model’s "
        "prediction and not the truth, every figure flatters: name the true labels with "
        + option("label")
        + "."
    ]


def _texts_that_name_the_class(dataset: Dataset, came_unlabelled: Sequence[int]) -> list[str]:
    sample = dataset.take(np.arange(0, len(dataset), math.ceil(len(dataset) / _LOOK_AT)))
    features, tree, found = sample.features, dataset.hierarchy, []
    for name in features.schema.texts:
        if dataset.features.words[name].iloc[list(came_unlabelled)].str.len().any():
            continue
        pairs = zip(features.words[name].str.casefold(), sample.labels, strict=True)
        names = [each.casefold().removesuffix("s") for each in tree.names]
        share = np.mean([len(names[label]) > 2 and names[label] in text for text, label in pairs])
        if share >= 0.4:
            found.append(
                f"The column {quote(name)} may give the label away: it names the class in "
                f"{share:.0%} of rows. If it is not known before the label is, ignore it."
            )
    return found
