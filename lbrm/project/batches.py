"""The files that came in. A row is known by its batch and its place there, and never guessed."""

import io
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils import limits
from lbrm._utils.arrays import Ints, groups
from lbrm._utils.errors import InputError, quote, quote_all
from lbrm.io.folders import Reader
from lbrm.io.tables.table import Table
from lbrm.io.writing import plain_cell
from lbrm.project.database import Database, now
from lbrm.studies.handout import Handout

#: For each row: its position in the file, the hash of its values when it came in, which says
#: what line it is of, and that of its values by today's columns; the hash of its id; its place in
#: the batch's random order; and whether the audit may draw it.
IDENTITY = np.dtype(
    [
        ("position", "<i8"),
        ("line", "<i8"),
        ("value", "<i8"),
        ("id", "<u8"),
        ("order", "<i8"),
        ("is_drawable", "?"),
    ]
)
_MOST_CHUNK_ROWS = 10_000
_JSON_COLUMNS = "json columns"


@dataclass(frozen=True)
class Batch:
    id: int
    name: str
    #: Of the file's cells.
    hash: str
    added_at: str
    rows: int
    #: False if it holds only the lines of a queue that was drawn elsewhere.
    is_whole: bool
    #: The name that its queue has in keys.
    queue: str
    audit_rows: int
    #: The column that names the pictures.
    picture: str | None
    decimal: str | None
    #: Stands for the round, the policy, the classes and the index that chose its lines.
    drawn_for: str | None


@dataclass(frozen=True, eq=False)
class Cells:
    """A batch's rows as they came, and those columns of plain numbers that a study has read."""

    table: Table
    numbers: pd.DataFrame


class Batches:
    def __init__(self, database: Database, keeps_cells: bool) -> None:
        self._database = database
        #: A temporary project refers to the tables that it was given.
        self._given: dict[int, Cells] | None = None if keeps_cells else {}

    def __iter__(self) -> Iterator[Batch]:
        """The oldest first."""
        return (Batch(*row) for row in self._database.rows("SELECT * FROM batches ORDER BY id"))

    def get(self, number: int) -> Batch:
        return Batch(*self._database.rows("SELECT * FROM batches WHERE id = ?", number)[0])

    def named(self, name: str | None) -> Batch:
        """Without a name, the latest."""
        batches = sorted(self, key=lambda batch: batch.is_whole)
        if not batches:
            raise InputError("the project has no batch yet. Give it rows with “lbrm review”.")
        if not (found := [each for each in batches if name in (None, each.name)]):
            names = quote_all(each.name for each in batches)
            raise InputError(f"there is no batch {quote(name)}. The batches are {names}.")
        return found[-1]

    def free_name(self, wanted: str) -> str:
        taken = {each.name for each in self}
        names = (wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 2)))
        return next(name for name in names if name not in taken)

    def add(self, cells: Cells, identities: Any, **fields: Any) -> Batch:
        """``fields`` are those of a `Batch` that its rows do not tell."""
        fields |= {"added_at": now(), "rows": len(identities)}
        names, marks = ", ".join(fields), ", ".join("?" * len(fields))
        size = int(np.clip(limits.CHUNK_CELLS // len(cells.table.columns), 1, _MOST_CHUNK_ROWS))
        chunks = np.array_split(np.arange(len(identities)), range(size, len(identities), size))
        with self._database.transaction():
            statement = f"INSERT INTO batches ({names}) VALUES ({marks}) RETURNING id"
            batch = self.get(self._database.value(statement, *fields.values()))
            self._database.write(
                "INSERT INTO rows VALUES (?, ?, ?, ?, ?)",
                (
                    (batch.id, size * at, identities[rows].tobytes(), *self._packed(cells, rows))
                    for at, rows in enumerate(chunks)
                ),
            )
            if self._given is not None:
                self._given[batch.id] = cells
            elif batch.picture:
                pictures = Handout.with_pictures(cells.table, batch.picture).pictures()
                rows = ((batch.id, *each) for each in pictures)
                self._database.write("INSERT INTO pictures VALUES (?, ?, ?)", rows)
        return batch

    def note_draw(self, batch: Batch, audit_rows: int, drawn_for: str) -> None:
        statement = "UPDATE batches SET audit_rows = ?, drawn_for = ? WHERE id = ?"
        self._database.write(statement, [(audit_rows, drawn_for, batch.id)])

    def identities(self, batch: Batch) -> Any:
        """An array of `IDENTITY`."""
        statement = "SELECT identities FROM rows WHERE batch = ? ORDER BY start"
        chunks = self._database.rows(statement, batch.id)
        return np.frombuffer(b"".join(chunk for (chunk,) in chunks), IDENTITY)

    def change_values(self, batch: Batch, values: Ints) -> None:
        """Each row's, since other columns now tell which rows are the same."""
        identities = self.identities(batch).copy()
        identities["value"], starts = values, self._starts(batch)
        chunks = zip(np.split(identities, starts[1:]), starts, strict=True)
        lines = self._database.rows("SELECT row, id FROM lines WHERE batch = ?", batch.id)
        with self._database.transaction():
            statement = "UPDATE rows SET identities = ? WHERE batch = ? AND start = ?"
            self._database.write(statement, ((x.tobytes(), batch.id, start) for x, start in chunks))
            statement = "UPDATE lines SET value = ? WHERE id = ?"
            self._database.write(statement, ((int(values[row]), line) for row, line in lines))

    def remove(self, batch: Batch) -> None:
        """One on which there is no decision."""
        with self._database.transaction():
            for table in ("lines", "pictures", "rows"):
                self._database.write(f"DELETE FROM {table} WHERE batch = ?", [(batch.id,)])
            self._database.write("DELETE FROM batches WHERE id = ?", [(batch.id,)])

    def change_cells(self, batch: Batch, cells: Cells, decimal: str | None) -> None:
        """To those of a corrected file, in which the batch's rows are where they were."""
        starts = self._starts(batch)
        chunks = zip(np.split(self.identities(batch)["position"], starts[1:]), starts, strict=True)
        with self._database.transaction():
            self._database.write(
                "UPDATE rows SET cells = ?, numbers = ? WHERE batch = ? AND start = ?",
                ((*self._packed(cells, rows), batch.id, start) for rows, start in chunks),
            )
            self._database.write(
                "UPDATE batches SET decimal = ? WHERE id = ?", [(decimal, batch.id)]
            )

    def table(self, batch: Batch, rows: Ints | None = None, as_it_came: bool = False) -> Table:
        """All rows, or some in rising order. Plain numbers are numbers, unless ``as_it_came``."""
        rows = np.arange(batch.rows) if rows is None else rows
        if self._given is not None:
            given = self._given[batch.id]
            cells = Cells(given.table.take(rows), given.numbers.iloc[rows])
        else:
            cells = self._stored(batch, rows)
        return cells.table if as_it_came else with_numbers(cells)

    def _starts(self, batch: Batch) -> list[int]:
        found = self._database.rows("SELECT start FROM rows WHERE batch = ? ORDER BY 1", batch.id)
        return [start for (start,) in found]

    def _packed(self, cells: Cells, rows: Ints) -> tuple[bytes | None, bytes | None]:
        if self._given is not None:
            return None, None
        frame = Handout.with_pictures(cells.table, None, rows).frame
        return _pack(frame), _pack(cells.numbers.iloc[rows]) if cells.numbers.shape[1] else None

    def _stored(self, batch: Batch, rows: Ints) -> Cells:
        starts, frames, numbers = self._starts(batch), [], []
        chunks = groups(np.searchsorted(starts, rows, side="right") - 1)
        for chunk, places in chunks if len(rows) else [(0, rows)]:
            statement = "SELECT cells, numbers FROM rows WHERE batch = ? AND start = ?"
            (packed,) = self._database.rows(statement, batch.id, starts[chunk])
            within = rows[places] - starts[chunk]
            frames.append(_unpack(packed["cells"]).iloc[within])
            if packed["numbers"]:
                numbers.append(_unpack(packed["numbers"]).iloc[within])
        folder = _Pictures(self._database, batch.id) if batch.picture else None
        table = Table(batch.name, pd.concat(frames).set_axis(rows + 1), folder=folder)
        return Cells(table, pd.concat(numbers) if numbers else pd.DataFrame())


def with_numbers(cells: Cells) -> Table:
    frame, numbers = cells.table.frame, cells.numbers
    if not numbers.shape[1]:
        return cells.table
    joined = pd.concat([frame.drop(columns=list(numbers)), numbers.set_axis(frame.index)], axis=1)
    return replace(cells.table, frame=joined[frame.columns])


def _pack(frame: pd.DataFrame) -> bytes:
    """As Parquet. A workbook's column may mix numbers and texts, so such cells are kept as JSON."""
    mixed = [name for name, kind in frame.dtypes.items() if kind == np.dtype(object)]
    frame = frame.reset_index(drop=True)
    for name in mixed:
        frame[name] = pd.array([json.dumps(plain_cell(cell)) for cell in frame[name]], "str")
    frame.attrs = {_JSON_COLUMNS: mixed}
    return bytes(frame.to_parquet(index=False, compression="zstd"))


def _unpack(packed: bytes) -> pd.DataFrame:
    frame = pd.read_parquet(io.BytesIO(packed))
    for name in frame.attrs.pop(_JSON_COLUMNS):
        frame[name] = pd.Series(list(map(json.loads, frame[name])), dtype=object)
    return frame


@dataclass(frozen=True)
class _Pictures:
    """A batch's pictures, as a folder."""

    database: Database
    batch: int

    def names(self, notes: list[str]) -> Iterator[str]:
        found = self.database.rows("SELECT name FROM pictures WHERE batch = ?", self.batch)
        return (name for (name,) in found)

    def reader(self) -> AbstractContextManager[Reader]:
        return nullcontext(self._read)

    def _read(self, name: str) -> bytes:
        statement = "SELECT content FROM pictures WHERE batch = ? AND name = ?"
        if (content := self.database.value(statement, self.batch, name)) is None:
            raise InputError("there is no such file")
        return bytes(content)
