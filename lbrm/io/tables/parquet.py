"""Parquet files. The numbers of a large one stay on disk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints
from lbrm.dataset.features import Features
from lbrm.io.files import File, check_unpacked, damaged_as
from lbrm.io.tables.table import Table, check_shape, column_names, from_frame

_SPAN_CELLS = 80_000_000  # held at once; a row group is decoded again for each span in it
_OPEN_COLUMNS = 25


@dataclass(frozen=True, eq=False)
class ParquetNumbers:
    """Some rows of some float columns; a `lbrm.dataset.features.Streamed`."""

    file: File
    columns: tuple[str, ...]
    rows: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def __getitem__(self, rows: Any) -> "ParquetNumbers":
        return replace(self, rows=self.rows[rows])

    def select(self, columns: Ints) -> "ParquetNumbers":
        return replace(self, columns=tuple(self.columns[at] for at in columns))

    def blocks(self, size: int) -> Iterator[Floats]:
        """Blocks of exactly ``size`` rows, but for the last."""
        span = size * max(1, _SPAN_CELLS // (size * len(self.columns)))
        with damaged_as("Parquet file"), self.file.open() as stream:
            source = _open(stream)
            for start in range(0, len(self.rows), span):
                numbers = self._read(source, self.rows[start : start + span])
                for at in range(0, len(numbers), size):
                    yield numbers[at : at + size].copy("F")
                del numbers

    def _read(self, source: Any, rows: Ints) -> Floats:
        """A few columns at a time, since the reader holds megabytes for each that is open."""
        schema = source.schema_arrow
        kinds = [schema.field(name).type for name in self.columns]
        numbers = np.empty((len(rows), len(kinds)), "f8" if pa.float64() in kinds else "f4", "F")
        ends = np.cumsum(
            [source.metadata.row_group(at).num_rows for at in range(source.num_row_groups)]
        )
        first, last = np.searchsorted(ends, rows[[0, -1]], side="right")
        for column in range(0, len(kinds), _OPEN_COLUMNS):
            some, start = slice(column, column + _OPEN_COLUMNS), ends[first - 1] if first else 0
            for batch in source.iter_batches(1 << 15, range(first, last + 1), self.columns[some]):
                wanted = slice(*np.searchsorted(rows, [start, start + len(batch)]))
                if len(among := rows[wanted] - start):
                    numbers[wanted, some] = (
                        batch.take(among).to_tensor(null_to_nan=True, row_major=False).to_numpy()
                    )
                if (start := start + len(batch)) > rows[-1]:
                    break
        return numbers


def _open(stream: Any) -> Any:
    # A small buffer reads a column page by page, rather than a whole row group at once.
    return pq.ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)


def read_parquet(file: File, expected: Sequence[str]) -> Table:
    file.expect(b"PAR1", most=np.inf)
    with damaged_as("Parquet file"), file.open() as stream:
        source = _open(stream)
        rows, fields = source.metadata.num_rows, list(source.schema_arrow)
        check_shape(rows, len(fields))
        floats = tuple(f.name for f in fields if f.type in (pa.float32(), pa.float64()))
        on_disk = floats if rows * len(floats) > limits.KEPT_CELLS else ()
        loaded = [f.name for f in fields if f.name not in set(on_disk)]
        check_unpacked(_unpacked_size(source.metadata, set(loaded)), 4 * limits.UNPACKED_BYTES)
        limits.require_memory(24 * rows * len(loaded), "reading it", "Use fewer rows or columns.")
        frame = _to_frame(source.read(loaded))
    table = from_frame(file.name, frame, expected)
    if not on_disk:
        return table
    numbers = ParquetNumbers(file, on_disk, np.arange(rows))
    return replace(table, block=Features.from_numbers(numbers, tuple(column_names(on_disk))))


def _to_frame(table: Any) -> pd.DataFrame:
    """Integers beside a null stay integers. As floats, long ids would lose digits."""
    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_integer(column.type) and column.null_count and name in frame:
            frame[name] = pd.array(column.to_pylist())
    return frame


def _unpacked_size(metadata: Any, names: set[str]) -> int:
    columns = [
        at
        for at in range(metadata.num_columns)
        if metadata.schema.column(at).path.split(".")[0] in names
    ]
    groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
    return sum(group.column(at).total_uncompressed_size for group in groups for at in columns)
