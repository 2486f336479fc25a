"""The columns that a model sees: numbers, categories and texts."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm._utils.stored import Stored

#: A table whose cells are all strings.
Texts: TypeAlias = Annotated[pd.DataFrame, Stored("texts")]


@runtime_checkable
class Streamed(Protocol):
    """Numbers that stay on disk, and are read a block of rows at a time."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def __getitem__(self, rows: Ints) -> "Streamed":
        """Some rows, in rising order, still on disk."""

    def select(self, columns: Ints) -> "Streamed": ...

    def blocks(self, size: int) -> Iterator[Floats]: ...


@dataclass(frozen=True)
class Schema:
    """The names of the feature columns, by kind."""

    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.numbers + self.words

    @property
    def words(self) -> tuple[str, ...]:
        return self.categories + self.texts


@dataclass(frozen=True, eq=False)
class Features:
    """Rows of feature values. A missing number is NaN, and missing words are ""."""

    schema: Schema
    numbers: Matrix  # rows × schema.numbers; dense, sparse or Streamed
    words: Texts  # the categories and the texts

    @classmethod
    def from_numbers(cls, numbers: Matrix, names: tuple[str, ...] | None = None) -> "Features":
        if names is None:
            names = numbered_columns(numbers.shape[1])
        return cls(Schema(names), numbers, pd.DataFrame(index=range(numbers.shape[0])))

    def __len__(self) -> int:
        return int(self.numbers.shape[0])

    @property
    def is_on_disk(self) -> bool:
        # The first test spares most calls the second, which is slow.
        return not isinstance(self.numbers, np.ndarray) and isinstance(self.numbers, Streamed)

    @cached_property
    def size(self) -> int:
        """The bytes that it holds in memory."""
        numbers = self.numbers.data if sparse.issparse(self.numbers) else self.numbers
        return getattr(numbers, "nbytes", 0) + int(self.words.memory_usage(deep=True).sum())

    def take(self, rows: Any) -> "Features":
        return Features(self.schema, self.numbers[rows], self.words.iloc[rows])

    def cells(self, column: str) -> list[str]:
        """Of a category or a text."""
        return self.words[column].tolist()

    def select(self, columns: Ints) -> "Features":
        """Some of the number columns, alone."""
        names = tuple(self.schema.numbers[at] for at in columns)
        if names == self.schema.numbers:
            return Features.from_numbers(self.numbers, names)
        return Features.from_numbers(
            self.numbers.select(columns) if self.is_on_disk else self.numbers[:, columns], names
        )

    @property
    def block_rows(self) -> int:
        """How many rows of numbers to hold at once."""
        return max(1, limits.CHUNK_CELLS // max(1, self.numbers.shape[1]))

    def chunks(self, size: int, rows: Ints | None = None) -> Iterator["Features"]:
        """All rows, or some in rising order, in memory and at most ``size`` at a time."""
        if self.is_on_disk:
            chosen, start = self if rows is None else self.take(rows), 0
            for block in chosen.numbers.blocks(size):
                yield Features(self.schema, block, chosen.words.iloc[start : start + len(block)])
                start += len(block)
            return
        if rows is None and 0 < len(self) <= size:
            yield self
            return
        for start in range(0, len(self) if rows is None else len(rows), size):
            span = slice(start, start + size)
            yield self.take(span if rows is None else rows[span])

    def loaded(self) -> "Features":
        """The same rows, in memory."""
        if not self.is_on_disk:
            return self
        rows, columns = self.numbers.shape
        limits.require_memory(
            16 * rows * columns, f"loading {rows:,} × {columns:,} numbers", "Use fewer rows."
        )
        return replace(self, numbers=np.concatenate(list(self.numbers.blocks(self.block_rows))))

    def number_column(self, name: str) -> Floats:
        column = self.select(np.array([self.schema.numbers.index(name)]))
        return dense(column.loaded().numbers)[:, 0]

    def frame(self) -> pd.DataFrame:
        """As one table; meant for a few rows."""
        numbers = pd.DataFrame(dense(self.loaded().numbers), columns=list(self.schema.numbers))
        return pd.concat([self.words.reset_index(drop=True), numbers], axis=1)


def join_features(parts: list[Features]) -> Features:
    """The rows of several, which have one schema."""
    if len(parts) == 1:
        return parts[0]
    blocks = [part.loaded().numbers for part in parts]
    if sparse.issparse(blocks[0]):
        numbers = sparse.vstack(list(map(sparse.csr_array, blocks)), "csr")
    else:
        numbers = np.concatenate(list(map(dense, blocks)))
    words = pd.concat([part.words for part in parts], ignore_index=True)
    return replace(parts[0], numbers=numbers, words=words)


def folded(text: str) -> str:
    """Without regard to letter case or width.

    >>> folded("ＳＴＲＡßE")
    'strasse'
    """
    return unicodedata.normalize("NFKC", text).casefold()


def numbered_columns(number: int) -> tuple[str, ...]:
    """Names for the columns of a bare array."""
    return tuple(f"x{column}" for column in range(number))


def dense(matrix: Matrix) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
