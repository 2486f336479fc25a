"""Where a study file comes from."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from lbrm._utils.version import VERSION
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.fingerprints import row_hashes


@dataclass(frozen=True)
class Origin:
    release: str
    date: str
    #: Of the rows' values and labels, in order; empty if the rows were no longer at hand.
    data_hash: str

    @classmethod
    def now(cls, data_hash: str) -> Self:
        return cls(VERSION, datetime.now(UTC).date().isoformat(), data_hash)


def data_hash(dataset: Dataset) -> str:
    digest, features = hashlib.sha256(), dataset.features
    digest.update("\0".join([*features.schema.names, *dataset.hierarchy.paths]).encode())
    digest.update(dataset.labels.astype("<i8").tobytes())
    for chunk in features.chunks(features.block_rows):
        digest.update(row_hashes(chunk).astype("<u8").tobytes())
    return digest.hexdigest()
