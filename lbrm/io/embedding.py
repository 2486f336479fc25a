"""Encoding many pictures or texts: a batch at a time, and each only once."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError
from lbrm._utils.parallel import Workers
from lbrm.dataset.spec import PICTURES, Pretrained
from lbrm.encoders import cache
from lbrm.encoders.weights import folder_of
from lbrm.io import pictures

_BATCH = 32
_HALF = np.dtype("<f2")


@dataclass(frozen=True, eq=False)
class Embedding:
    """Of one picture or text; or else why it has none."""

    vector: Floats | None = None
    thumbnail: bytes = b""
    fault: str = ""


def embed(
    encoder: Pretrained,
    cells: Sequence[str],
    content: Callable[[str], bytes],
    workers: Workers,
    cache_file: Path | None = None,
) -> dict[str, Embedding]:
    """For each distinct cell. The network is loaded only if something is not in the cache."""
    distinct = sorted(dict.fromkeys(cells), key=len)  # texts of one length need no padding
    found: dict[str, Embedding] = {}
    with cache.opened(path := cache_file or cache.cache_file(encoder)) as stored:
        for start in range(0, len(distinct), _BATCH):
            workers.report(start / len(distinct), f"Encoding {len(distinct):,} {encoder.kind}")
            found |= _batch(encoder, distinct[start : start + _BATCH], content, stored, workers)
    if cache_file is None:
        cache.prune(path)
    return found


def _batch(
    encoder: Pretrained,
    cells: list[str],
    content: Callable[[str], bytes],
    stored: cache.Cache,
    workers: Workers,
) -> dict[str, Embedding]:
    keys, entries, found = {}, {}, {}
    new: dict[bytes, tuple[Any, bytes]] = {}
    for cell in cells:
        try:
            data = content(cell)
            key = hashlib.sha256(data).digest()
            if entry := stored.get(key):
                entries[key] = entry
            elif encoder.kind == PICTURES:
                picture = pictures.decode(data)
                new[key] = picture, pictures.thumbnail(picture)
            else:
                new[key] = cell, b""
            keys[cell] = key
        except InputError as error:
            found[cell] = Embedding(fault=str(error))
    if new:
        stored.add(made := _encoded(encoder, new, workers))
        entries |= made
    for cell, key in keys.items():
        found[cell] = Embedding(np.frombuffer(entries[key].vector, _HALF), entries[key].thumbnail)
    return found


def _encoded(
    encoder: Pretrained, new: dict[bytes, tuple[Any, bytes]], workers: Workers
) -> dict[bytes, cache.Entry]:
    folder = folder_of(encoder, workers)
    from lbrm.encoders.network import load  # takes seconds, and needs the extra

    vectors = load(encoder, folder)([item for item, _ in new.values()]).astype(_HALF)
    return {
        key: cache.Entry(vector.tobytes(), thumbnail)
        for (key, (_, thumbnail)), vector in zip(new.items(), vectors, strict=True)
    }
