"""The key by which a row of a review queue is known again, however the file was sorted or saved."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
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
_WRITTEN = re.compile(r"Q(\w+)-([AR])(\d{1,9})-(\w+)\.(\d{1,9})(?:-(\d{1,9})-([0-9a-f]{6}))?")


class Key(NamedTuple):
    """Sorting by the written keys restores the queue's order.

    >>> key = Key("3f9a2c", True, 17, "91c2d4e5", 482, 200, 0x07BE51)
    >>> str(key), Key.parse(str(key)) == key
    ('Q3f9a2c-A000017-91c2d4e5.482-200-07be51', True)
    """

    queue: str
    is_audit: bool
    #: In the queue, from 1.
    place: int
    #: Where the row came from, and its position there.
    source: str
    position: int
    #: What the queue had when it was drawn, whatever is deleted or added later: its number of audit
    #: rows, and `hash_columns` of the rows' own columns. None in a queue that did not record them.
    audit_rows: int = 0
    columns: int | None = None

    def __str__(self) -> str:
        kind = "A" if self.is_audit else "R"
        drawn = "" if self.columns is None else f"-{self.audit_rows}-{self.columns:06x}"
        return f"Q{self.queue}-{kind}{self.place:06}-{self.source}.{self.position}{drawn}"

    @classmethod
    def parse(cls, text: str) -> "Key | None":
        if not (found := _WRITTEN.fullmatch(text.strip())):
            return None
        key = cls(found[1], found[2] == "A", int(found[3]), found[4], int(found[5]))
        if found[6] is None:
            return key
        return key._replace(audit_rows=int(found[6]), columns=int(found[7], 16))

    @property
    def is_own(self) -> bool:
        """Whether the queue took the row from the study itself."""
        return self.source.startswith("own")

    @property
    def row(self) -> tuple[str, int]:
        """The same in every queue that lists this row."""
        return self.source, self.position


def digest(numbers: Ints) -> str:
    return hashlib.sha256(np.asarray(numbers, "<u8").tobytes()).hexdigest()[:8]


def hash_columns(names: Iterable[str]) -> int:
    """Combined by exclusive or, so that each name can be taken out again."""
    hashes = (hashlib.sha256(fold(str(name)).encode()).hexdigest()[:6] for name in names)
    return reduce(xor, (int(each, 16) for each in hashes), 0)


def own_source(fingerprint: Ints) -> str:
    """The source of a row that a queue took from the study itself."""
    return f"own{digest(fingerprint[:1])}"


def learned_keys(dataset: Dataset) -> dict[int, Key]:
    """By position, for the rows that came through a queue."""
    keys = enumerate(map(Key.parse, dataset.extras.get(KEY, ())))
    return {row: key for row, key in keys if key}


def skipped(decided: Iterable[Key]) -> int:
    """The audit rows without a decision that stand before one with a decision.

    A team that stops early still has a random sample. One that skips rows may not.
    """
    places = defaultdict(set)
    for key in decided:
        if key.is_audit:
            places[key.queue].add(key.place)
    return sum(max(each) - len(each) for each in places.values())


def look_at_audit(decided: Collection[Key], listed: Iterable[Key]) -> Look:
    """How far the audits have come. ``listed`` are all the queues' rows, decided or not."""
    planned = defaultdict[str, int](int)
    for key in listed:
        planned[key.queue] = max(planned[key.queue], key.audit_rows, key.place * key.is_audit)
    gaps = skipped(decided)
    return Look.at(sum(key.is_audit for key in decided) + gaps, sum(planned.values()), gaps)
