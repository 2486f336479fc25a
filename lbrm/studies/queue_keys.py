"""The key by which a queue's line is known again, however the file was sorted or saved."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

import numpy as np

from lbrm._utils.arrays import Ints
from lbrm.core.looks import Look
from lbrm.dataset.dataset import Dataset
from lbrm.io.cells import fold

#: A column of the queue, which a study that has learned from it keeps among its extras.
KEY = "queue_key"
#: The queue in the keys of a coding index's entries.
INDEX = "index"
_WRITTEN = re.compile(
    r"Q(?P<queue>\w+)-(?P<kind>[ARS])(?P<place>\d{1,9})-(?P<source>\w+)\.(?P<position>\d{1,9})"
    r"(-(?P<audit_rows>\d{1,9})-(?P<columns>[0-9a-f]{6}))?"
    r"(x(?P<repeats>\d{1,9}(\.\d{1,9})+))?(v(?P<classification>\d{1,9}))?"
)


class Key(NamedTuple):
    """It holds all that learning needs, so a queue can be learned without its project.

    Sorting by the written keys restores the queue's order.

    >>> key = Key("3f9a2c", True, 17, "91c2d4e5", 482, 200, 0x07BE51, 40, 3, (88, 140))
    >>> str(key), Key.parse(str(key)) == key
    ('Q3f9a2c-A000017-91c2d4e5.482-200-07be51x40.3.88.140', True)
    """

    queue: str
    is_audit: bool
    #: From 1: where the audit first drew it, or else its rank among the lines that were chosen.
    place: int
    #: Where its row came from, and its position there.
    source: str
    position: int
    #: What the queue had when it was drawn, whatever is deleted or added later: its number of audit
    #: rows, and `hash_columns` of the rows' own columns. Releases up to 1.1 recorded neither.
    audit_rows: int = 0
    columns: int | None = None
    #: Of an audit's line: the batch's rows with its values, its rank if it was chosen as well, and
    #: the places at which it was drawn again.
    rows: int = 1
    rank: int = 0
    later_draws: tuple[int, ...] = ()
    #: Of a line that is asked again: the id of the last decision that is shown with it.
    settles: int = 0
    #: The number of the classification whose classes its queue offers.
    classification: int = 0

    def __str__(self) -> str:
        kind = "S" if self.settles else "A" if self.is_audit else "R"
        text = f"Q{self.queue}-{kind}{self.settles or self.place:06}-{self.source}.{self.position}"
        if self.columns is not None:
            text += f"-{self.audit_rows}-{self.columns:06x}"
        if self.rows > 1:
            text += "x" + ".".join(map(str, (self.rows, self.rank, *self.later_draws)))
        return text + (f"v{self.classification}" if self.classification else "")

    @classmethod
    def parse(cls, text: str) -> "Key | None":
        if not (found := _WRITTEN.fullmatch(text.strip())):
            return None
        rows, rank, *later = map(int, (found["repeats"] or "1.0").split("."))
        place, settles = (0, found["place"]) if found["kind"] == "S" else (found["place"], 0)
        return cls(
            found["queue"],
            found["kind"] == "A",
            int(place),
            found["source"],
            int(found["position"]),
            int(found["audit_rows"] or 0),
            int(found["columns"], 16) if found["columns"] else None,
            rows,
            rank,
            tuple(later),
            int(settles),
            int(found["classification"] or 0),
        )

    @property
    def row(self) -> tuple[str, int]:
        """The same in every queue that lists this row."""
        return self.source, self.position

    @property
    def is_own(self) -> bool:
        """Whether the queue took the row from the study itself."""
        return self.source.startswith("own")

    @property
    def draws(self) -> tuple[int, ...]:
        return (self.place, *self.later_draws) if self.is_audit else ()

    @property
    def planned_rows(self) -> int:
        """Its audit has at least so many."""
        return max((self.audit_rows, *self.draws))


def digest(numbers: Ints, letters: int = 8) -> str:
    return hashlib.sha256(np.asarray(numbers).astype("<u8").tobytes()).hexdigest()[:letters]


def hash_columns(names: Iterable[str]) -> int:
    """Combined by exclusive or, so that each name can be taken out again."""
    hashes = (hashlib.sha256(fold(str(name)).encode()).hexdigest()[:6] for name in names)
    return reduce(xor, (int(each, 16) for each in hashes), 0)


def own_source(values: int) -> str:
    """The source of a row that a queue took from the study itself, by its values' fingerprint."""
    return f"own{digest(np.array([values]))}"


def learned_keys(dataset: Dataset) -> dict[int, Key]:
    """By position, for the rows that came through a queue."""
    keys = enumerate(map(Key.parse, dataset.extras.get(KEY, ())))
    return {row: key for row, key in keys if key}


def unlabelled_at_first(dataset: Dataset) -> Ints:
    """The rows that came through a queue or an index, and were not the study's own before."""
    return np.array([row for row, key in learned_keys(dataset).items() if not key.is_own], int)


def audit_sample(decided: Sequence[Key]) -> list[tuple[int, Key]]:
    """The random rows that these decided lines give: for each, its line's index and its own key.

    A team that stops early has a random sample up to the place where it stopped. Later draws of its
    lines do not belong to that, or common values would count for too much.
    """
    drawn, ends = defaultdict[str, set[int]](set), defaultdict[str, int](int)
    for key in decided:
        drawn[key.queue].update(key.draws)
        ends[key.queue] = max(ends[key.queue], key.place * key.is_audit)
    for queue, places in drawn.items():
        while ends[queue] + 1 in places:
            ends[queue] += 1
    return [
        (at, key._replace(place=draw, later_draws=()))
        for at, key in enumerate(decided)
        for draw in key.draws
        if draw <= ends[key.queue]
    ]


def skipped(sample: Iterable[Key]) -> int:
    """The audit rows without a decision that stand before one with a decision.

    A team that stops early still has a random sample. One that skips rows may not.
    """
    places = defaultdict(set)
    for key in sample:
        if key.is_audit:
            places[key.queue].add(key.place)
    return sum(max(each) - len(each) for each in places.values())


def look_at_audit(sample: Collection[Key], planned_rows: int) -> Look:
    gaps = skipped(sample)
    return Look.at(len(sample) + gaps, planned_rows, gaps)
