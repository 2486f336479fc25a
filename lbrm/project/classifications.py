"""A project's classes: those that it began with, and those of each revision."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from lbrm._utils.errors import InputError
from lbrm.core.disputes import lowest_above
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.project.database import Database, now


@dataclass(frozen=True, eq=False)
class Classification:
    #: It grows with each revision. That of one which was taken back is not used again.
    number: int
    lookup: NodeLookup
    #: For each node of the one before: the nodes that take its labels. Several, if it was split.
    places: Sequence[Sequence[int]] = ()
    #: The round that was learned with it first.
    round: int | None = None

    @property
    def hierarchy(self) -> Hierarchy:
        return self.lookup.hierarchy

    @cached_property
    def nodes(self) -> dict[str, int]:
        """By path, the class that a decision means."""
        tree = self.hierarchy
        return dict(zip(tree.answer_paths, tree.label_nodes.tolist(), strict=True))


class Classifications:
    def __init__(self, database: Database) -> None:
        self._database = database
        #: By the id of their row, which is never used again.
        self._read: dict[int, Classification] = {}

    @property
    def present(self) -> Classification:
        return self.get(self._database.value("SELECT max(number) FROM classifications"))

    @property
    def next_number(self) -> int:
        added = self._database.value(
            "SELECT seq FROM sqlite_sequence WHERE name = 'classifications'"
        )
        return int(added + self._database.value("SELECT min(number) FROM classifications"))

    def get(self, number: int) -> Classification:
        key = self._database.value("SELECT id FROM classifications WHERE number = ?", number)
        if key is None:
            raise InputError(
                "it was drawn with a version of the classes that this project does not have: in "
                "another project, or in a revision that was set aside. To read its decisions as "
                "today’s classes, delete its column “queue_key”."
            )
        if key not in self._read:
            (row,) = self._database.rows("SELECT * FROM classifications WHERE id = ?", key)
            fields = json.loads(row["hierarchy"])
            tree = Hierarchy(**{name: _as_tuples(each) for name, each in fields.items()})
            lookup = NodeLookup(tree, json.loads(row["aliases"]))
            self._read[key] = Classification(
                number, lookup, json.loads(row["places"]), row["round"]
            )
        return self._read[key]

    def add(self, new: Classification) -> None:
        parts = asdict(new.hierarchy), dict(new.lookup.aliases), new.places
        key = self._database.value(
            "INSERT INTO classifications (number, made_at, round, hierarchy, aliases, places) "
            "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
            *(new.number, now(), new.round, *map(json.dumps, parts)),
        )
        self._read[key] = new

    def remove(self, number: int) -> None:
        self._database.write("DELETE FROM classifications WHERE number = ?", [(number,)])

    def places_of(self, path: str, number: int, present: Classification) -> list[int]:
        """Where a class of an earlier classification lies in the ``present`` one."""
        if number == present.number:
            return [present.nodes[path]]
        nodes = {self.get(number).nodes[path]}
        statement = "SELECT number FROM classifications WHERE number > ? ORDER BY 1"
        for (later,) in self._database.rows(statement, number):
            nodes = {place for node in nodes for place in self.get(later).places[node]}
        return sorted(nodes)

    def path_now(self, path: str, number: int) -> str:
        """Of the lowest class that holds all its places. That is the root, if it has none."""
        present = self.present
        places = self.places_of(path, number, present) or [ROOT]
        return str(present.hierarchy.answer_paths[lowest_above(present.hierarchy, places)])


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
