"""What people have decided. A decision is never changed: a correction or an undo is a new one."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from lbrm.project.database import Database, now
from lbrm.project.lines import Line


class Decision(NamedTuple):
    line: Line
    #: The class's path; None undoes the line's decision.
    path: str | None
    decided_by: str
    #: Made in an audit, without the model's answer. Only such a decision may judge the model.
    is_blind: bool
    decided_at: str = ""


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, decisions: Iterable[Decision]) -> None:
        """They are on disk when it returns."""
        time = now()
        self._database.write(
            "INSERT INTO decisions (line, value, class, decided_by, is_blind, decided_at) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (
                (each.line.id, each.line.value, each.path, each.decided_by, each.is_blind, time)
                for each in decisions
            ),
        )

    def is_repeat(self, decision: Decision) -> bool:
        """Whether this person's last word on the line was the same, as in a file given twice."""
        last = self._database.rows(
            "SELECT class, is_blind FROM decisions WHERE line = ? AND decided_by = ? "
            "ORDER BY id DESC LIMIT 1",
            decision.line.id,
            decision.decided_by,
        )
        return bool(last) and tuple(last[0]) == (decision.path, decision.is_blind)

    def standing(self) -> list[Decision]:
        """For each line that has one, the decision that holds. The latest comes last."""
        found = self._database.rows(
            "SELECT lines.*, class, decided_by, is_blind, decided_at "
            "FROM standing JOIN lines ON lines.id = standing.line ORDER BY standing.id"
        )
        return [
            Decision(
                Line.from_row(row),
                row["class"],
                row["decided_by"],
                bool(row["is_blind"]),
                row["decided_at"],
            )
            for row in found
        ]

    def table(self) -> pd.DataFrame:
        """As `standing`, but only what codes rows."""
        names = ["batch", "value", "class", "decided_by", "decided_at"]
        found = self._database.rows(
            "SELECT batch, standing.value, class, decided_by, decided_at "
            "FROM standing JOIN lines ON lines.id = standing.line ORDER BY standing.id"
        )
        return pd.DataFrame(map(tuple, found), columns=names).astype({"value": "int64"})

    def undone(self) -> list[Line]:
        """The lines that had a decision, and have none now."""
        found = self._database.rows(
            "SELECT * FROM lines WHERE id IN "
            "(SELECT line FROM decisions WHERE class IS NULL EXCEPT SELECT line FROM standing)"
        )
        return list(map(Line.from_row, found))

    def values(self, apart_from_batch: int | None = None) -> list[int]:
        """The hashes of all values that are decided."""
        statement = (
            "SELECT standing.value FROM standing JOIN lines ON lines.id = standing.line "
            "WHERE batch IS NOT ?"
        )
        return [value for (value,) in self._database.rows(statement, apart_from_batch)]

    def __len__(self) -> int:
        """Of those that hold."""
        return int(self._database.value("SELECT count(*) FROM standing"))

    @property
    def last(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM decisions"))
