"""Embeddings on disk: one SQLite file for each encoder, keyed by a hash of the content."""

import hashlib
import math
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lbrm._utils.errors import InputError, quote
from lbrm._utils.folders import cache_folder
from lbrm.dataset.spec import Pretrained

#: Raise it with any change to how a picture is decoded or a vector is made.
_RECIPE = 2
_USUAL_MEGABYTES = 2_000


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
    """Named by all that shapes a vector, which the place of the encoder's files does not."""
    recipe = repr((_RECIPE, *astuple(replace(encoder, name="", revision=""))))
    return cache_folder() / f"embeddings-{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.sqlite"


def prune(in_use: Path) -> None:
    """Down to the limit: the encoders unused for longest go first, then the oldest entries."""
    given = os.environ.get("LBRM_CACHE_MB") or str(_USUAL_MEGABYTES)
    if not given.isdecimal():
        raise InputError(f"LBRM_CACHE_MB is a whole number of megabytes, not {quote(given)}.")
    with suppress(OSError, sqlite3.Error):  # another process may be using a file, or pruning too
        in_use.touch()
        files = sorted(in_use.parent.glob("embeddings-*.sqlite"), key=lambda f: f.stat().st_mtime)
        excess = sum(file.stat().st_size for file in files) - int(given) * 1_000_000
        for file in files:
            if excess > 0 and file != in_use:
                excess -= file.stat().st_size
                file.unlink()
        if excess > 0:
            _drop_oldest(in_use, excess / in_use.stat().st_size)


def _drop_oldest(path: Path, share: float) -> None:
    """A tenth more than that share, so that the file is not rewritten after every batch."""
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
        (entries,) = database.execute("SELECT count(*) FROM entries").fetchone()
        oldest = "SELECT rowid FROM entries ORDER BY rowid LIMIT ?"
        number = math.ceil((share + 0.1) * entries)
        database.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})", (number,))
        database.execute("VACUUM")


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
