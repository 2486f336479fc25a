"""Telling a table that we wrote from one that someone has edited since, by a list of hashes.

The list is in the cache. Where it is lost or cannot be written, every table counts as edited.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from lbrm._utils.folders import cache_folder

_LIST = "written.txt"


def remember(path: Path) -> None:
    if not path.is_file():
        return
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        with (cache_folder() / _LIST).open("ab") as hashes:
            hashes.write(_hash(path) + b"\n")


def is_untouched(path: Path) -> bool:
    try:
        return _hash(path) in (cache_folder() / _LIST).read_bytes()
    except OSError:
        return False


def _hash(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16].encode()
