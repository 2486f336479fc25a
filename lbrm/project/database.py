"""The SQLite file of a project. A write is one transaction, and is on disk when it returns."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lbrm._utils.errors import InputError

VERSION = 1
#: Marks the file as ours. It spells "LBRM".
_APPLICATION = 0x4C42524D
_SECONDS_TO_WAIT = 120  # for another writer
_SCHEMA = Path(__file__).with_name("schema.sql")
_CAUSES = {
    "SQLITE_FULL": "the disk is full. Nothing of this step was stored; all earlier work is safe",
    "SQLITE_IOERR": "it cannot be written, and the disk may be full. All earlier work is safe",
    "SQLITE_BUSY": "another program has been writing to it for minutes. Try again when it is done",
    "SQLITE_READONLY": "it is read-only. Copy the project to a folder in which you can write",
    "SQLITE_CANTOPEN": "it cannot be opened. Its folder must be one in which you can write",
    "SQLITE_CORRUPT": "it is damaged. Go back to a copy of the project’s folder",
    "SQLITE_NOTADB": "it is not a project’s database",
}


class Database:
    """One connection, which threads take in turn. Without a path it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._lock = path, threading.RLock()
        with self._explained():
            self._connection = sqlite3.connect(
                path or ":memory:", _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
            )
            self.close = weakref.finalize(self, self._connection.close)
            self._connection.row_factory = sqlite3.Row
            self._connection.execute("PRAGMA foreign_keys = ON")
            self._connection.execute("PRAGMA synchronous = FULL")

    def create_tables(self) -> None:
        marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION};"
        with self._explained():
            self._connection.executescript(f"BEGIN; {_SCHEMA.read_text('utf-8')} {marks} COMMIT;")

    def check_version(self) -> None:
        if self.value("PRAGMA application_id") != _APPLICATION:
            raise InputError(f"{self._path}: {_CAUSES['SQLITE_NOTADB']}.")
        if (version := self.value("PRAGMA user_version")) > VERSION:
            raise InputError(
                f"{self._path}: it has project format {version}, and this release reads up to "
                f"{VERSION}. It comes from a newer release: upgrade lbrm to open it."
            )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written inside is stored together, or not at all. It may be nested."""
        with self._explained():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()

    def rows(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(statement, values).fetchall()

    def copy_to(self, path: Path) -> None:
        """As a file of its own, which several programs can use at once."""
        copy = Database(path)
        try:
            with self._lock, copy._explained():
                self._connection.backup(copy._connection)
                copy._connection.execute("PRAGMA journal_mode = WAL")
        finally:
            copy.close()

    def value(self, statement: str, *values: Any) -> Any:
        """The first of the first row; None if there is no row."""
        found = self.rows(statement, *values)
        return found[0][0] if found else None

    def write(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction():
            self._connection.executemany(statement, rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if not (cause := _CAUSES.get("_".join(name.split("_")[:2]))):
                raise
            raise InputError(f"{self._path}: {cause}.") from None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
