"""Which rows train the model, which choose the parameter, and which report the result."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from lbrm.base.arrays import Ints, groups
from lbrm.base.errors import InputError, count

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
#: A row whose part is still to be drawn.
OPEN = -1
#: A class with fewer rows than this is small.
FEW_ROWS = 10
_SHARES = (16, 4, 5)  # 64 / 16 / 20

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

    @classmethod
    def draw(
        cls,
        labels: Ints,
        seed: int,
        given: Ints | None = None,
        wanted: tuple[int, ...] = (TRAIN, VALIDATION, TEST),
    ) -> Self:
        """A stratified split that honours the ``given`` parts.

        A ``wanted`` part that is not given is drawn from the open and the training rows,
        so the labels of given test rows have no influence.
        """
        if not 0 <= seed < 2**32:
            raise InputError(f"the seed must lie between 0 and {2**32 - 1}; {seed} does not.")
        parts = np.full(len(labels), OPEN, np.int8) if given is None else given.astype(np.int8)
        missing = [part for part in wanted if part == TRAIN or not (parts == part).any()]
        if missing:
            pool = np.flatnonzero(parts <= TRAIN)
            parts[pool] = _assign(labels[pool], missing, np.random.default_rng(seed))
        for part in wanted:
            if not (parts == part).any():
                raise InputError(
                    f"with {count(len(labels), 'labelled row')}, none is left for the "
                    f"{PARTS[part]} part. Add rows: a few for each class at least."
                )
        return cls(parts)


def _assign(labels: Ints, parts: list[int], random: np.random.Generator) -> Ints:
    """Each stratum's shuffled rows take the next places of a cycle of evenly spread parts.

    The cycle starts at random, so every row has the same chance of each part. Small classes share
    one stratum: spread evenly, a held-out row's few relatives would nearly always be trained on,
    which is not so for a fresh row's.
    """
    shares = [_SHARES[part] for part in parts]
    places = np.concatenate([(np.arange(share) + 0.5) / share for share in shares])
    cycle = np.repeat(parts, shares)[np.argsort(places, kind="stable")]
    strata = np.where(np.bincount(labels)[labels] < FEW_ROWS, -1, labels)
    assigned = np.empty(len(labels), np.int8)
    position = int(random.integers(len(cycle)))
    for _, rows in groups(strata):
        assigned[random.permutation(rows)] = cycle[(position + np.arange(len(rows))) % len(cycle)]
        position += len(rows)
    return assigned
