"""Which rows train the model, which choose the parameter, and which report the result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints, first_of_each, groups
from lbrm._utils.errors import InputError, count, option, quote

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
#: A row whose part is still to be drawn.
OPEN = -1
#: In a study, such a row neither trains nor judges: it was picked and its group is held out, or
#: it was to be held out and is a copy of a training row.
SET_ASIDE = OPEN
#: A class with fewer rows than this is small.
FEW_ROWS = 10
SHARES = (16, 4, 5)  # 64 / 16 / 20
#: A log's model has few weights to learn, and a promise needs rows.
LOG_SHARES = (3, 4, 3)

HeldOut: TypeAlias = Literal["validation", "test"]
HELD_OUT: tuple[HeldOut, ...] = ("validation", "test")
PART_WORDS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev", "calibration"), VALIDATION),
    **dict.fromkeys(("test", "testing", "holdout"), TEST),
}


@dataclass(frozen=True, eq=False)
class Split:
    """Each row's part, as an index into `PARTS`."""

    parts: Ints

    def rows(self, part: str) -> Ints:
        if part not in PARTS:
            raise InputError(f"the parts are {', '.join(PARTS)}; not {part}.")
        return np.flatnonzero(self.parts == PARTS.index(part))


@dataclass(frozen=True, eq=False)
class Splitter:
    """Draws stratified splits, in which the rows of a group stay together, as do copies."""

    labels: Ints
    wanted: tuple[int, ...] = (TRAIN, VALIDATION, TEST)
    shares: tuple[int, ...] = SHARES
    groups: Ints | None = None
    #: The groups joined with the rows that are copies of each other, as in `Dataset.units`.
    units: Ints | None = None
    #: A hash of each row's id. If they are given, they alone decide, and no order of rows does.
    keys: Ints | None = None

    def draw(self, seed: int, given: Ints | None = None) -> Split:
        """A wanted part that is not ``given`` is drawn from the open and the training rows, so
        the labels of given test rows have no influence."""
        parts = self._by_group(np.full(len(self.labels), OPEN) if given is None else given)
        missing = [part for part in self.wanted if part == TRAIN or not (parts == part).any()]
        parts = self._drawn(parts, np.flatnonzero(parts <= TRAIN), missing, seed)
        for part in self.wanted:
            if not (parts == part).any():
                size = len(self.labels if self.units is None else np.unique(self.units))
                what = "labelled row" if size == len(self.labels) else "different row"
                what = what if self.groups is None else "group"
                raise InputError(
                    f"with {count(size, what)}, none is left for the {PARTS[part]} part. Add "
                    "rows: a few for each class at least."
                )
        return Split(parts)

    def fill(self, given: Ints, seed: int) -> Ints:
        """The open rows are shared among all parts, and no other row moves."""
        parts = self._by_group(given)
        return self._drawn(parts, np.flatnonzero(parts == OPEN), list(self.wanted), seed)

    def _by_group(self, given: Ints) -> Ints:
        """An open row joins the rest of its group."""
        if self.groups is None:
            return given.astype(np.int8)
        of_group = np.full(self.groups.max() + 1, OPEN, np.int8)
        np.maximum.at(of_group, self.groups, given.astype(np.int8))
        parts = of_group[self.groups]
        for row in np.flatnonzero((given != OPEN) & (given != parts))[:1]:
            raise InputError(
                f"row {row + 1} is to be a {PARTS[given[row]]} row, but its group also has "
                f"{PARTS[parts[row]]} rows. Give each group one part, or leave out the given "
                "split or " + option("group") + "."
            )
        return parts

    def _drawn(self, parts: Ints, pool: Ints, among: list[int], seed: int) -> Ints:
        if not 0 <= seed < 2**32:
            raise InputError(f"the seed must lie between 0 and {2**32 - 1}; {seed} does not.")
        if not (among and len(pool)):
            return parts
        shares, random = [self.shares[part] for part in among], np.random.default_rng(seed)
        if self.keys is not None:
            units = pool if self.units is None else self.units[pool]
            parts[pool] = _assign_by_keys(self.keys[pool], units, among, shares, random)
            return parts
        drawn = pool if self.groups is None else self.groups[pool]
        _, first, of_row = np.unique(drawn, return_index=True, return_inverse=True)
        parts[pool] = _assign(self.labels[pool[first]], among, shares, random)[of_row]
        if self.units is not None:
            parts[pool] = parts[pool[first_of_each(self.units[pool])]]
        return parts


def parse_shares(given: str | Sequence[float]) -> tuple[int, ...]:
    """In lowest terms, to a thousandth.

    >>> parse_shares("80,10,10"), parse_shares([0.64, 0.16, 0.2])
    ((8, 1, 1), (16, 4, 5))
    """
    try:
        shares = np.array(
            re.split(r"[,;/:%\s]+", given.strip(" %")) if isinstance(given, str) else given, float
        )
    except (TypeError, ValueError):
        shares = np.empty(0)
    adds_up = any(np.isclose(shares.sum(), whole, rtol=0.015) for whole in (1, 100))
    if shares.shape != (len(PARTS),) or not adds_up or shares.min() < shares.sum() / 1_000:
        raise InputError(
            "the shares of train, validation and test rows are three numbers above 0 that add up "
            f"to 100, such as 80,10,10; not {quote(given)}."
        )
    whole = np.rint(1_000 * shares / shares.sum()).astype(int)
    return tuple((whole // np.gcd.reduce(whole)).tolist())


def _assign(labels: Ints, parts: list[int], shares: list[int], random: np.random.Generator) -> Ints:
    """Each stratum's shuffled rows take the next places of a cycle of evenly spread parts.

    The cycle starts at random, so every row has the same chance of each part. Small classes share
    one stratum: spread evenly, a held-out row's few relatives would nearly always be trained on,
    which is not so for a fresh row's.
    """
    places = np.concatenate([(np.arange(share) + 0.5) / share for share in shares])
    cycle = np.repeat(parts, shares)[np.argsort(places, kind="stable")]
    strata = np.where(np.bincount(labels)[labels] < FEW_ROWS, -1, labels)
    assigned = np.empty(len(labels), np.int8)
    position = int(random.integers(len(cycle)))
    for _, rows in groups(strata):
        assigned[random.permutation(rows)] = cycle[(position + np.arange(len(rows))) % len(cycle)]
        position += len(rows)
    return assigned


def _assign_by_keys(
    keys: Ints, units: Ints, parts: list[int], shares: list[int], random: np.random.Generator
) -> Ints:
    """The units are lined up by a hash of their least key, and the line is cut in these shares.

    So if another table lacks a few of the rows, only those next to a cut change their part.
    """
    least = pd.Series(keys).groupby(units).transform("min").to_numpy()
    hashes = pd.util.hash_array(least ^ random.integers(2**64, dtype=np.uint64))
    places = np.unique(hashes, return_inverse=True)[1]
    cuts = np.cumsum(shares) / sum(shares) * (places.max() + 1)
    return np.array(parts)[np.searchsorted(cuts, places + 0.5)]
