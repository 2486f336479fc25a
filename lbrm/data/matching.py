"""Finding one dataset's rows in another, and keeping each in the part that it had."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lbrm.base.arrays import Ints
from lbrm.base.errors import InputError, count
from lbrm.data.dataset import Dataset
from lbrm.data.pitfalls import row_hashes
from lbrm.data.split import OPEN, Split

NEW = -1


def match_rows(old: Dataset, new: Dataset) -> Ints:
    """For each new row, its position among the old ones, or `NEW`.

    Rows match by their values in the columns that both have. The rest match by id, which finds
    edited rows; ids come second, as they may be mere row numbers that have shifted.
    """
    found = np.full(len(new), NEW)
    keys = []
    shared = set(old.features.schema.names) & set(new.features.schema.names)
    if shared:
        keys.append((_hashes(old, shared), _hashes(new, shared)))
    if old.id_column and new.id_column:
        keys.append((old.extras[old.id_column].to_numpy(), new.extras[new.id_column].to_numpy()))
    for old_keys, new_keys in keys:
        free, wanted = np.setdiff1d(np.arange(len(old)), found), np.flatnonzero(found == NEW)
        at = _numbered(old_keys[free]).get_indexer(_numbered(new_keys[wanted]))
        found[wanted[at >= 0]] = free[at[at >= 0]]
    return found


def _hashes(dataset: Dataset, names: set[str]) -> Ints:
    features = dataset.features
    places = {name: at for at, name in enumerate(features.schema.numbers)}
    numbers = features.select(np.array([places[n] for n in sorted(names & set(places))], int))
    shared = replace(numbers, words=features.words[sorted(names & set(features.words))])
    return np.concatenate([row_hashes(chunk) for chunk in shared.chunks(shared.block_rows)])


def _numbered(keys: Ints) -> pd.MultiIndex:
    """Equal rows pair off in order."""
    return pd.MultiIndex.from_arrays([keys, pd.Series(keys).groupby(keys).cumcount()])


def split_like(dataset: Dataset, old: Dataset, old_split: Split, seed: int) -> Dataset:
    """With every row's part fixed: a known row's as before, and a new one's drawn."""
    found = match_rows(old, dataset)
    if not (known := found != NEW).any():
        raise InputError(
            "none of these rows is in the study to split like. It must be saved with its rows, "
            "and share their values or ids."
        )
    given = np.full(len(dataset), OPEN) if dataset.parts is None else dataset.parts
    parts = dataset.splitter.fill(np.where(known, old_split.parts[found], given), seed)
    kept = (
        f"{count(int(known.sum()), 'row')} of the earlier study kept their part, and "
        f"{int((~known).sum()):,} are new."
    )
    return replace(dataset, parts=parts, notes=(*dataset.notes, kept))
