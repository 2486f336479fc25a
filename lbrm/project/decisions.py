"""What people have decided. A decision is never changed: a correction or an undo is a new one.

What a line's decisions come to is its resolution, which every write brings up to date.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from lbrm.core.disputes import joint_truth, lowest_above, no_class
from lbrm.core.hierarchy import ROOT
from lbrm.project.classifications import Classification, Classifications
from lbrm.project.database import Database, now
from lbrm.project.lines import Line
from lbrm.studies.queue_file import CANNOT_BE_CODED

#: Who decided the labels that a project began with.
STARTING_LABELS = "starting labels"
_NOT_UNDONE = """
    undoes IS NULL AND NOT EXISTS (SELECT 1 FROM decisions AS later WHERE later.undoes = own.id)
"""


class State(StrEnum):
    DECIDED = "decided"
    DISPUTED = "disputed"
    UNCODABLE = "cannot be coded"
    #: A revision has split the class that was decided.
    SPLIT = "split"


class Decision(NamedTuple):
    #: The line's id.
    line: int
    #: The number of the classification; and the class's path there, or `CANNOT_BE_CODED`.
    classification: int
    path: str
    decided_by: str
    #: Made in an audit, without the model's answer. Only such a decision may judge the model.
    is_blind: bool
    #: It was made with the line's decisions up to this id in view, and replaces them.
    settles: int = 0
    #: What people wrote in columns of their own.
    remarks: str = ""
    decided_at: str = ""
    id: int = 0

    @property
    def person(self) -> str:
        """Anna and anna are one."""
        return self.decided_by.casefold()

    @property
    def says(self) -> tuple[int, str, bool]:
        return self.classification, self.path, bool(self.is_blind)


class Resolution(NamedTuple):
    line: Line
    state: State
    #: The deepest class that is true of every decision; "" if there is none.
    path: str
    #: Unless it is decided: the classes between which someone must choose.
    choices: tuple[str, ...]
    is_blind: bool
    #: The id of the latest decision that holds.
    decision: int


class Decisions:
    def __init__(self, database: Database, classifications: Classifications) -> None:
        self._database, self._classifications = database, classifications

    def add(self, decisions: Sequence[Decision]) -> int:
        """They are on disk when it returns. Gives the id of the last."""
        time = now()
        with self._database.transaction():
            self._database.write(
                "INSERT INTO decisions (line, classification, class, decided_by, is_blind, "
                "settles, remarks, decided_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                ((*each[:-2], time) for each in decisions),
            )
            self.resolve({each.line for each in decisions})
            return self.last

    def undo(self, number: int) -> None:
        """Whatever that decision replaced holds again."""
        with self._database.transaction():
            line = self._database.value(
                "INSERT INTO decisions (line, classification, decided_by, is_blind, undoes, "
                "decided_at) SELECT line, classification, decided_by, is_blind, id, ? "
                "FROM decisions WHERE id = ? RETURNING line",
                *(now(), number),
            )
            self.resolve([line])

    def on_line(self, line: int) -> list[Decision]:
        """Those that were not undone, the latest last."""
        statement = f"SELECT * FROM decisions AS own WHERE line = ? AND {_NOT_UNDONE} ORDER BY id"
        return _without_repeats(map(_decision, self._database.rows(statement, line)))

    def standing(self, line: int) -> list[Decision]:
        """Each person's last word on a line, unless someone has settled it since."""
        return _standing(self.on_line(line))

    def last_word(self, like: Decision) -> Decision | None:
        """That person's, on that line, with the same decisions in view."""
        own = (
            each
            for each in reversed(self.on_line(like.line))
            if (each.person, each.settles) == (like.person, like.settles)
        )
        return next(own, None)

    def classes_by(self, name: str, batch: int) -> dict[int, str]:
        """For a batch's lines that this person has decided without settling: the latest class."""
        found = self._database.rows(
            f"SELECT line, class FROM decisions AS own WHERE NOT settles AND {_NOT_UNDONE} AND "
            "decided_by = ? AND line IN (SELECT id FROM lines WHERE batch = ?) ORDER BY id",
            *(name, batch),
        )
        return dict(map(tuple, found))

    def drawn_before(self, classification: int) -> dict[str, int]:
        """For each queue, how far its audit was decided with earlier classes than these."""
        found = self._database.rows(
            "SELECT queue, max(place) FROM lines WHERE id IN "
            "(SELECT line FROM decisions WHERE is_blind AND classification < ?) GROUP BY queue",
            classification,
        )
        return dict(map(tuple, found))

    def independent(self) -> list[list[Decision]]:
        """For each line that several people decided: the last of each that settled nothing."""
        found = self._database.rows(
            f"SELECT * FROM decisions AS own WHERE NOT settles AND {_NOT_UNDONE} "
            "AND line IN (SELECT line FROM resolutions WHERE people > 1) ORDER BY line, id"
        )
        by_line = groupby(map(_decision, found), lambda each: each.line)
        return [own for _, some in by_line if len(own := _standing(_without_repeats(some))) > 1]

    def node_of(self, decision: Decision, present: Classification) -> int:
        """As far as it is known among the ``present`` classes."""
        places = self._places(decision, present)
        return places[0] if len(places) == 1 else lowest_above(present.hierarchy, places)

    def resolve(self, lines: Iterable[int] | None = None) -> None:
        """Work out these lines' resolutions anew; or, as after a revision, all of them."""
        with self._database.transaction():
            if lines is None:
                lines = [line for (line,) in self._database.rows("SELECT line FROM resolutions")]
            present, lines = self._classifications.present, list(lines)
            found = [self._resolved(own, present) for x in lines if (own := self.on_line(x))]
            self._database.write("DELETE FROM resolutions WHERE line = ?", ((x,) for x in lines))
            self._database.write(
                "INSERT INTO resolutions SELECT id, batch, value, ?, ?, ?, ?, ?, ?, ?, ?, ? "
                "FROM lines WHERE id = ?",
                found,
            )

    def _places(self, decision: Decision, present: Classification) -> list[int]:
        if decision.path == CANNOT_BE_CODED:
            return [no_class(present.hierarchy)]
        places = self._classifications.places_of(decision.path, decision.classification, present)
        return places or [ROOT]  # a decision that no longer stood when its class went

    def _resolved(self, made: list[Decision], present: Classification) -> tuple[object, ...]:
        """The row of `resolutions`, from its ``state`` on; and then the line."""
        tree, standing = present.hierarchy, _standing(made)
        nodes = [self.node_of(each, present) for each in standing]
        truth = joint_truth(tree, nodes)
        state, choices = State.DECIDED, list[int]()
        if truth < 0:
            choices = [node for node in dict.fromkeys(nodes) if node > ROOT]
            state = State.DISPUTED if len(set(nodes)) > 1 else State.UNCODABLE
        else:
            standing = [each for each, node in zip(standing, nodes, strict=True) if node == truth]
            if len(places := self._places(standing[-1], present)) > 1 or truth == ROOT:
                state, choices = State.SPLIT, [node for node in places if node != ROOT]
        return (
            state,
            tree.answer_paths[truth] if truth % len(tree) != ROOT else "",
            json.dumps(tree.answer_paths[choices].tolist()),
            any(each.is_blind for each in made),
            len({each.person for each in made} - {STARTING_LABELS}),
            ", ".join(each.decided_by for each in standing),
            standing[-1].decided_at,
            "; ".join(filter(None, (each.remarks for each in standing))),
            made[-1].id,
            made[-1].line,
        )

    def resolutions(self, state: State | None = None, most: int = -1) -> list[Resolution]:
        """The latest comes last."""
        where = "WHERE state = ?2" if state else "WHERE ?2 IS NULL"
        found = self._database.rows(
            "SELECT lines.*, state, class, choices, is_blind, decision FROM resolutions "
            f"JOIN lines ON lines.id = line {where} ORDER BY decision LIMIT ?1",
            *(most, state),
        )
        return [
            Resolution(
                Line.from_row(row),
                State(row["state"]),
                row["class"],
                tuple(json.loads(row["choices"])),
                bool(row["is_blind"]),
                row["decision"],
            )
            for row in found
        ]

    def table(self) -> pd.DataFrame:
        """The resolutions, as far as they code rows. The latest comes last."""
        names = ["batch", "row", "value", "state", "class", "choices"]
        names += ["decided_by", "decided_at", "remarks"]
        found = self._database.rows(
            f"SELECT {', '.join(names)} FROM resolutions JOIN (SELECT id, row FROM lines) "
            "ON id = line ORDER BY decision"
        )
        return pd.DataFrame(map(tuple, found), columns=names).astype({"value": "int64"})

    def changed_since(self, decision: int) -> list[tuple[int, int, int, str | None]]:
        """For each line with a later one: its batch, row and value, and its `State` if any."""
        found = self._database.rows(
            "SELECT lines.batch, row, lines.value, state FROM lines LEFT JOIN resolutions "
            "ON line = id WHERE id IN (SELECT line FROM decisions WHERE id > ?)",
            decision,
        )
        return list(map(tuple, found))

    def undone(self) -> list[Line]:
        """The lines that had a decision, and have none now."""
        found = self._database.rows(
            "SELECT * FROM lines WHERE id IN "
            "(SELECT line FROM decisions WHERE undoes NOT NULL EXCEPT SELECT line FROM resolutions)"
        )
        return list(map(Line.from_row, found))

    def values(self, apart_from_batch: int | None = None) -> list[int]:
        """The hashes of all values that have a decision."""
        statement = "SELECT value FROM resolutions WHERE batch IS NOT ?"
        return [value for (value,) in self._database.rows(statement, apart_from_batch)]

    def count(self, state: State) -> int:
        """Of lines."""
        return int(self._database.value("SELECT count(*) FROM resolutions WHERE state = ?", state))

    def lines_decided(self, batch: int) -> int:
        """Those that need not be asked again."""
        every = self._database.value("SELECT count(*) FROM resolutions WHERE batch = ?", batch)
        statement = "SELECT count(*) FROM resolutions WHERE state IN (?, ?) AND +batch = ?"
        return int(every - self._database.value(statement, State.DISPUTED, State.SPLIT, batch))

    def first_on(self, batch: int) -> int | None:
        """The id of the first decision on one of a batch's lines."""
        return self._database.value(
            "SELECT min(id) FROM decisions WHERE line IN (SELECT id FROM lines WHERE batch = ?)",
            batch,
        )

    def classes_used(self) -> list[tuple[str, int, int]]:
        """Each path with its classification, and its standing decisions and entries."""
        found = self._database.rows(
            f"SELECT * FROM decisions AS own WHERE {_NOT_UNDONE} ORDER BY line, id"
        )
        used = Counter(
            (each.path, each.classification)
            for _, made in groupby(map(_decision, found), lambda each: each.line)
            for each in _standing(_without_repeats(made))
            if each.path != CANNOT_BE_CODED and each.decided_by != STARTING_LABELS
        )
        used.update(
            map(tuple, self._database.rows("SELECT class, classification FROM index_entries"))
        )
        return [(*each, times) for each, times in used.items()]

    def forget_starting_labels(self, classification: int) -> None:
        """Those that a revision of these classes wrote down. `resolve` must follow."""
        statement = "DELETE FROM decisions WHERE decided_by = ? AND classification = ?"
        self._database.write(statement, [(STARTING_LABELS, classification)])

    def any_under(self, classification: int) -> bool:
        statement = "SELECT 1 FROM decisions WHERE classification = ? LIMIT 1"
        return bool(self._database.value(statement, classification))

    def __len__(self) -> int:
        """One for each person and line."""
        return int(self._database.value("SELECT total(people) FROM resolutions"))

    @property
    def last(self) -> int:
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM decisions"))


def _decision(row: sqlite3.Row) -> Decision:
    return Decision(*(row["class" if name == "path" else name] for name in Decision._fields))


def _without_repeats(made: Iterable[Decision]) -> list[Decision]:
    """Of one line. Saying the same again changes the remarks, and makes the decision no newer."""
    kept: list[Decision] = []
    latest: dict[tuple[str, int], int] = {}
    for each in made:
        at = latest.get((each.person, each.settles))
        if at is not None and kept[at].says == each.says:
            kept[at] = kept[at]._replace(remarks=each.remarks)
        else:
            latest[each.person, each.settles] = len(kept)
            kept.append(each)
    return kept


def _standing(made: list[Decision]) -> list[Decision]:
    # A key from another project may name any id, but nothing settles what came after it.
    settled = max((min(each.settles, each.id - 1) for each in made), default=0)
    last_words = {each.person: each for each in made if each.id > settled}
    return sorted(last_words.values(), key=lambda each: each.id)
