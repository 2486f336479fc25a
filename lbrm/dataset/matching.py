"""Finding one dataset's rows in another, and keeping each in the part that it had."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.fingerprints import ID, VALUES, fingerprints
from lbrm.dataset.split import OPEN, Split

NEW = -1
#: Ids name rows, and are no mere row numbers, if this share of them comes with the same values.
_STABLE_SHARE = 0.8


def match_rows(old: Dataset, new: Dataset) -> Ints:
    """For each new row, its position among the old ones, or `NEW`.

    Only the columns that both have are compared. Where the ids are not stable, values come first;
    the rest are then matched by id, in case it is the values that were edited.
    """
    shared = set(old.features.schema.names) & set(new.features.schema.names)
    before, now = fingerprints(old, shared), fingerprints(new, shared)
    if has_stable_ids(before, now):
        return match_by_id(before, now)
    return pair_off((before[:, VALUES], now[:, VALUES]), (before[:, ID], now[:, ID]))


def has_stable_ids(old: Ints, new: Ints) -> bool:
    """Of two sets of fingerprints."""
    same_id = np.count_nonzero(pair_off((old[:, ID], new[:, ID])) != NEW)
    same_row = np.count_nonzero(pair_off((_id_and_values(old), _id_and_values(new))) != NEW)
    return bool(same_id and same_row >= _STABLE_SHARE * same_id)


def match_by_id(old: Ints, new: Ints) -> Ints:
    """Values that no other row has still outweigh an id, which may have shifted by a few rows."""
    keys = (_id_and_values, _unique_values, lambda prints: prints[:, ID])
    return pair_off(*((key(old), key(new)) for key in keys))


def pair_off(*keys: tuple[Ints, Ints]) -> Ints:
    """By each pair of old and new keys in turn. Equal keys pair off in order, and 0 never does."""
    found = np.full(len(keys[0][1]), NEW)
    for old, new in keys:
        free = np.setdiff1d(np.flatnonzero(old), found)
        wanted = np.flatnonzero(found == NEW)
        at = _numbered(old[free]).get_indexer(_numbered(new[wanted]))
        found[wanted[at >= 0]] = free[at[at >= 0]]
    return found


def _id_and_values(prints: Ints) -> Ints:
    return np.where(prints[:, ID] == 0, np.uint64(0), prints[:, ID] ^ prints[:, VALUES])


def _unique_values(prints: Ints) -> Ints:
    values = prints[:, VALUES]
    return np.where(pd.Series(values).duplicated(keep=False), np.uint64(0), values)


def _numbered(keys: Ints) -> pd.MultiIndex:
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
