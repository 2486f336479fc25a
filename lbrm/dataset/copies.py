"""Rows with the same values. Copies are one observation, but coarse rows are equal by chance."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints, first_of_each
from lbrm._utils.notes import note
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features, dense, folded
from lbrm.dataset.fingerprints import VALUES, fingerprints
from lbrm.dataset.split import SET_ASIDE, TRAIN, Split

#: A value that so many rows have, on average, is one of a few and no mark of a single row.
_OFTEN = 10
#: More different numbers than this are measurements, however often each is repeated.
_FEW_NUMBERS = 100
#: So few different rows cannot be shared among three parts.
_FEW_DIFFERENT_ROWS = 50
_LOOK_AT = 5_000  # different rows
_STOPS = str.maketrans(dict.fromkeys('.,;:!?…"“”()。、', " "))


def with_copies(dataset: Dataset) -> Dataset:
    """With its copies marked, unless they are already."""
    if dataset.copies is not None:
        return dataset
    return replace(dataset, copies=find_copies(dataset, trains=not dataset.imported))


def find_copies(dataset: Dataset, trains: bool) -> Ints:
    """A number for each row, which its copies share.

    Rows that no model ``trains`` on cannot flatter it, and a sure model gives many of them the same
    scores. So they count as copies only if most of them repeat. A log's answers are equal by
    nature, so its copies are the rows with one id and one label.
    """
    apart = np.arange(len(dataset))
    if not dataset.features.schema.names:
        return apart
    if dataset.log:
        return pd.MultiIndex.from_arrays([dataset.id_hashes, dataset.labels]).factorize()[0]
    copies = equal_rows(dataset)
    _, first, _, sizes = np.unique_all(copies)
    if len(sizes) == len(dataset) or not (trains or np.median(sizes) > 1):
        return apart
    different = _spelt_alike(dataset.features.take(first[:_LOOK_AT]))
    return apart if _repeat_by_nature(different, sizes) else copies


def equal_rows(dataset: Dataset) -> Ints:
    """A number for each row, which those with the same values share."""
    features = _spelt_alike(dataset.features)
    return pd.factorize(fingerprints(replace(dataset, features=features))[:, VALUES])[0]


def notes_on_copies(dataset: Dataset, split: Split) -> list[str]:
    if dataset.copies is None:
        return []
    later = np.flatnonzero(first_of_each(dataset.copies) != np.arange(len(dataset)))
    same = "id" if dataset.log else "values"
    what = f"Rows with the same {same} as an earlier one count as one observation with it"
    notes: list[str] = [note(what, len(later), "row", f"row {later[0] + 1}")] if len(later) else []
    is_trained = np.isin(dataset.copies, dataset.copies[split.parts == TRAIN])
    if len(aside := np.flatnonzero(is_trained & (split.parts == SET_ASIDE))):
        what = f"Held-out rows with the same {same} as a training row judge nothing"
        notes.append(note(what, len(aside), "row", f"row {aside[0] + 1}"))
    return notes


def is_repeated_whole(sizes: Ints) -> bool:
    """Whether a table whose different rows occur so often is a smaller one, several times over."""
    return len(sizes) > _FEW_DIFFERENT_ROWS and bool(np.gcd.reduce(sizes) > 1)


def _spelt_alike(features: Features) -> Features:
    words = features.words
    spelt = {name: _spellings(words[name], name in features.schema.texts) for name in words}
    return replace(features, words=words.assign(**spelt))


def _spellings(texts: "pd.Series[str]", is_prose: bool) -> Ints:
    """A number for each text, whatever its letter case and spacing, and in prose its stops."""
    of_text, different = pd.factorize(texts)
    stops = _STOPS if is_prose else {}
    plain = np.array([" ".join(folded(x).translate(stops).split()) for x in different], object)
    return pd.factorize(plain)[0][of_text]


def _repeat_by_nature(different: Features, sizes: Ints) -> bool:
    """Whether the columns have so few values that fresh rows will have their equals too.

    ``sizes`` says how often each different row occurs.
    """
    if different.schema.names == different.schema.categories[:1]:
        return True  # one category alone tells nothing of a value that is new
    rows, values = int(sizes.sum()), different.words.nunique().tolist()
    for column in range(len(different.schema.numbers)):
        numbers = dense(different.select(np.array([column])).loaded().numbers)
        values.append(len(np.unique(numbers)))
        if values[-1] > _FEW_NUMBERS:
            return False
    if max(values) > max(_OFTEN, rows / _OFTEN):
        return False
    combinations = math.prod(values)
    has_nearly_all = max(values) < len(sizes) and 5 * len(sizes) >= 4 * combinations
    if has_nearly_all or len(sizes) <= _FEW_DIFFERENT_ROWS:
        return True
    # Among many combinations of numbers, those that nature repeats are some common and some rare.
    is_uneven = not different.schema.numbers or sizes.var() > 2 * sizes.mean()
    are_common = rows >= _OFTEN * len(sizes) and is_uneven
    return not is_repeated_whole(sizes) and bool(are_common or 4 * rows >= combinations)
