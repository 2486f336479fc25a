"""Finding one plain table's rows in another. In a project, only a file that comes in is matched."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.fingerprints import ID, VALUES, fingerprints
from lbrm.dataset.split import OPEN, Split

NEW = -1
#: Where at most this share of rows has an equal, a row's values are as good as an id.
BY_CHANCE = 0.05
#: Ids name rows, and are no mere row numbers, if this share of them comes with the same values.
_STABLE_SHARE = 0.8
#: So many rows, each the only one with its values, do not all come again by chance.
_TELLING_ROWS = 10


def find_earlier(old: Ints, new: Ints) -> tuple[Ints, bool]:
    """For each new fingerprint, the old one of the same row, or `NEW`; and whether ids told.

    Short texts and coarse numbers recur in truly new rows too. So equal values tell only where they
    are otherwise rare, or where the new table holds the old one, but for a few corrected rows.
    """
    if _has_stable_ids(old, new):
        return _match_by_id(old, new), True
    before, now = old[:, VALUES], new[:, VALUES]
    has_equal, found = np.isin(now, before), np.full(len(new), NEW)
    if (start := start_of_run(old, new)) is not None and _share_repeated(before) > BY_CHANCE:
        found[start : start + len(old)] = np.arange(len(old))
    elif max(_share_repeated(before), _share_repeated(now[~has_equal])) <= BY_CHANCE:
        values, first = np.unique(before, return_index=True)
        found[has_equal] = first[np.searchsorted(values, now[has_equal])]
    elif holds_nearly_all(old, paired := pair_off((before, now))):
        is_copy = np.count_nonzero(paired != NEW) == len(old) == len(new)
        if is_copy or np.count_nonzero(_unique_values(old)) >= _TELLING_ROWS:
            found = paired
    return found, False


def start_of_run(old: Ints, new: Ints) -> int | None:
    """Where the new table begins or ends with all the old rows, in an order that is no chance."""
    before, now = old[:, VALUES], new[:, VALUES]
    if len(old) > len(new) or np.count_nonzero(np.diff(before)) < 2 * _TELLING_ROWS:
        return None
    starts = 0, len(new) - len(old)
    return next((at for at in starts if np.array_equal(before, now[at : at + len(old)])), None)


def may_recur_by_chance(old: Ints, new: Ints) -> bool:
    """Whether the new table is so large that even the old one's rarest values come repeatedly."""
    rarest = old[_unique_values(old) != 0, VALUES]
    times = pd.Series(new[:, VALUES]).value_counts().reindex(rarest, fill_value=0)
    is_repetitive = _share_repeated(old[:, VALUES]) > BY_CHANCE
    return is_repetitive and (times > 1).mean() > 0.5 and start_of_run(old, new) is None


def holds_nearly_all(old: Ints, found: Ints) -> bool:
    """Whether nearly all ``old`` rows were ``found``; also of those that no other is like."""
    is_missing = ~np.isin(np.arange(len(old)), found)
    kinds = is_missing, is_missing[_unique_values(old) != 0]
    return all(each.sum() <= BY_CHANCE * len(each) for each in kinds)


def match_rows(old: Dataset, new: Dataset) -> Ints:
    """For each new row, its position among the old ones, or `NEW`, in two versions of one table.

    Only the columns that both have are compared. Where the ids are not stable, values come first;
    the rest are then matched by id, in case it is the values that were edited.
    """
    if old.log or new.log:
        return _match_logs(old, new)
    shared = set(old.features.schema.names) & set(new.features.schema.names)
    before, now = fingerprints(old, shared), fingerprints(new, shared)
    common = min(len(old), len(new))
    if np.array_equal(before[:common], now[:common]):  # as in two rounds of one review
        return np.where(np.arange(len(new)) < common, np.arange(len(new)), NEW)
    if _has_stable_ids(before, now):
        return _match_by_id(before, now)
    return pair_off((before[:, VALUES], now[:, VALUES]), (before[:, ID], now[:, ID]))


def _match_logs(old: Dataset, new: Dataset) -> Ints:
    """Answers say nothing of which row is which. Ids do, if most come with the same labels."""
    found = pair_off((old.id_hashes + 1, new.id_hashes + 1))
    known = found != NEW
    before, now = (np.array(each.hierarchy.names, object)[each.truth] for each in (old, new))
    same = np.count_nonzero(before[found[known]] == now[known])
    return found if same >= _STABLE_SHARE * known.sum() else np.full(len(new), NEW)


def _share_repeated(values: Ints) -> float:
    return float(pd.Series(values).duplicated(keep=False).mean()) if len(values) else 0.0


def _has_stable_ids(old: Ints, new: Ints) -> bool:
    named = new[(new[:, ID] != 0) & np.isin(new[:, ID], old[:, ID])]
    is_same_row = np.isin(_id_and_values(named), _id_and_values(old))
    return bool(len(named) and is_same_row.mean() >= _STABLE_SHARE)


def _match_by_id(old: Ints, new: Ints) -> Ints:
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
        f"{count(int((~known).sum()), 'is', 'are')} new."
    )
    return replace(dataset, parts=parts, notes=(*dataset.notes, kept))
