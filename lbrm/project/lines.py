"""The lines of each batch's queue. A line stands for all the batch's rows with the same values."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple, Self

from lbrm.project.database import Database
from lbrm.studies.queue_keys import Key

#: In the order of work, the lines that were chosen come after every line of the audit.
_AFTER_THE_AUDIT = 10**9
#: An audit's line is asked blind, even if its values were decided before.
_IS_OPEN = """
    CASE WHEN draws != '[]'
    THEN NOT EXISTS (SELECT 1 FROM resolutions WHERE line = lines.id AND is_blind)
    ELSE NOT EXISTS (SELECT 1 FROM resolutions WHERE resolutions.value = lines.value) END
"""


class Line(NamedTuple):
    batch: int
    #: The batch's row that shows it.
    row: int
    #: The hash of its values.
    value: int
    #: These three are its identity, as a `Key` spells it.
    queue: str
    source: str
    position: int
    #: How many of the batch's rows it stands for.
    rows: int
    #: The places in the audit, from 1, at which one of those was drawn.
    draws: tuple[int, ...]
    #: Its place among the lines that were chosen from the rows outside the audit; or 0.
    rank: int
    answer: str
    candidates: tuple[str, ...]
    id: int = 0

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        fields = {name: row[name] for name in cls._fields}
        fields |= {name: tuple(json.loads(row[name])) for name in ("draws", "candidates")}
        return cls(**fields)

    def key(self, audit_rows: int = 0, columns: int | None = None) -> Key:
        """With what `Key` records of its queue."""
        identity, drawn = (self.source, self.position), (audit_rows, columns)
        if not self.draws:
            return Key(self.queue, False, self.rank, *identity, *drawn)
        first, *later = self.draws
        return Key(self.queue, True, first, *identity, *drawn, self.rows, self.rank, tuple(later))


class Lines:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, batch: int, lines: Iterable[Line]) -> None:
        """These are now the batch's queue. An earlier line stays, for the decisions on it."""
        with self._database.transaction():
            statement = "UPDATE lines SET rank = 0, place = NULL WHERE batch = ? AND draws = '[]'"
            self._database.write(statement, [(batch,)])
            self.add(lines)

    def add(self, lines: Iterable[Line]) -> None:
        self._database.write(
            """
            INSERT INTO lines (batch, row, value, queue, source, position, rows, draws, rank,
                place, answer, candidates)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET draws = excluded.draws, rank = excluded.rank,
                place = excluded.place, answer = excluded.answer, candidates = excluded.candidates
            """,
            map(_as_stored, lines),
        )

    def find(self, key: Key) -> Line | None:
        where = "queue = ? AND source = ? AND position = ?"
        return next(iter(self._select(where, key.queue, key.source, key.position)), None)

    def latest_with(self, value: int) -> Line | None:
        return next(iter(self._select("value = ? ORDER BY id DESC LIMIT 1", value)), None)

    def of_audit(self, batch: int) -> list[Line]:
        """In the order of the draw."""
        return self._select("batch = ? AND place < ? ORDER BY place", batch, _AFTER_THE_AUDIT)

    def open(self, batch: int, of_audit: bool, most: int = -1) -> list[Line]:
        """Of the audit or of the others, those that still need a decision, in the order of work."""
        return self._select(f"{_open_on_one_side(of_audit)} ORDER BY place LIMIT ?", batch, most)

    def count_open(self, batch: int, of_audit: bool) -> int:
        statement = f"SELECT count(*) FROM lines WHERE {_open_on_one_side(of_audit)}"
        return int(self._database.value(statement, batch))

    def _select(self, where: str, *values: object) -> list[Line]:
        found = self._database.rows(f"SELECT * FROM lines WHERE {where}", *values)
        return list(map(Line.from_row, found))


def _open_on_one_side(of_audit: bool) -> str:
    return f"batch = ? AND place {'<' if of_audit else '>='} {_AFTER_THE_AUDIT} AND {_IS_OPEN}"


def _as_stored(line: Line) -> tuple[object, ...]:
    place = line.draws[0] if line.draws else _AFTER_THE_AUDIT + line.rank
    return (
        *(line.batch, line.row, line.value, line.queue, line.source, line.position, line.rows),
        *(json.dumps(line.draws), line.rank, place, line.answer, json.dumps(line.candidates)),
    )
