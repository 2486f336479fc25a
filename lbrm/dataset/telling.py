"""How much the values that repeat in a dataset tell of its classes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Ints
from lbrm.dataset.copies import equal_rows
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import dense

_LOOK_AT = 5_000  # rows
_MOST_NUMBERS = 200  # more columns are pixels or an embedding
#: Such a column leaves at most this share of the mistakes that the commonest class would make.
_MISTAKES_LEFT = 0.4


def telling_columns(data: Dataset) -> tuple[str, ...]:
    """Those that are always filled in, and whose values alone tell most rows' class or branch.

    A model may lean on one so hard that it cannot answer a row without it.
    """
    if len(data) > _LOOK_AT:
        data = data.take(np.sort(np.random.default_rng(0).choice(len(data), _LOOK_AT, False)))
    levels = data.labels, data.hierarchy.cut(data.labels, 1)
    return tuple(name for name, values in _filled(data) if any(_tells(values, x) for x in levels))


def equal_rows_disagree(data: Dataset) -> bool:
    """Whether most rows have an equal, and that is mostly of another class."""
    values = equal_rows(data)
    repeats = len(data) - (values.max() + 1)
    return bool(2 * repeats > len(data) and 2 * _mistakes(values, data.labels) > repeats)


def _filled(data: Dataset) -> Iterator[tuple[str, Ints]]:
    """Each with a number for each distinct value."""
    features, embeddings = data.features, data.spec.embeddings if data.spec else ()
    measured = [at for at, name in enumerate(features.schema.numbers) if name not in embeddings]
    if 0 < len(measured) <= _MOST_NUMBERS and not sparse.issparse(features.numbers):
        chosen = features.select(np.array(measured)).loaded()
        for name, numbers in zip(chosen.schema.numbers, dense(chosen.numbers).T, strict=True):
            if not np.isnan(numbers).any():
                yield name, pd.factorize(numbers)[0]
    for name in features.schema.words:
        if (features.words[name] != "").all():
            yield name, pd.factorize(features.words[name])[0]


def _tells(values: Ints, classes: Ints) -> bool:
    """A value's first row counts as a mistake, since it could not have told of itself."""
    allowed = _MISTAKES_LEFT * (len(classes) - np.bincount(classes).max())
    distinct = values.max() + 1
    return bool(distinct < allowed and distinct + _mistakes(values, classes) < allowed)


def _mistakes(values: Ints, classes: Ints) -> int:
    """The rows that are not of their value's commonest class."""
    counts = sparse.csr_array((np.ones(len(values), int), (values, classes)))
    return int(len(values) - counts.max(axis=1).sum())
