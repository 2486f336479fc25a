"""Embeddings on disk: one SQLite file for each set of weights, keyed by a hash of the content."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import platformdirs

from lbrm.base.errors import InputError
from lbrm.data.spec import Pretrained


class Entry(NamedTuple):
    vector: bytes  # little-endian 16-bit floats
    thumbnail: bytes


@dataclass(frozen=True)
class Cache:
    database: sqlite3.Connection

    def get(self, key: bytes) -> Entry | None:
        query = "SELECT vector, thumbnail FROM entries WHERE key = ?"
        found = self.database.execute(query, (key,)).fetchone()
        return found and Entry(*found)

    def add(self, entries: Mapping[bytes, Entry]) -> None:
        """Committed at once, so that cancelled work need not be done again."""
        with self.database:
            rows = ((key, *entry) for key, entry in entries.items())
            self.database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)


def cache_file(encoder: Pretrained) -> Path:
    folder = os.environ.get("LBRM_CACHE") or platformdirs.user_cache_dir("lbrm")
    if not encoder.digest.isalnum():  # it may come from a study file
        raise InputError("the hash of this study’s encoder is damaged.")
    return Path(folder, f"embeddings-{encoder.digest[:32]}.sqlite")


@contextmanager
def opened(path: Path) -> Iterator[Cache]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS entries (key PRIMARY KEY, vector, thumbnail)"
            )
            yield Cache(database)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"the cache of embeddings, {path}, cannot be used ({error}). Delete it, or set "
            "LBRM_CACHE to a folder that can be written."
        ) from None
