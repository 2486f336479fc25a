"""Scoring rows a chunk at a time, so that memory does not grow with rows × nodes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import staircase_of
from lbrm.core.rules import Rule
from lbrm.core.staircase import Staircase
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features, Streamed
from lbrm.models.model import Model

T = TypeVar("T")


def chunk_rows(hierarchy: Hierarchy, features: Features) -> int:
    """How many rows a model takes at once."""
    numbers = features.numbers
    width = numbers.shape[1] if isinstance(numbers, np.ndarray | Streamed) else 0
    return max(1, limits.CHUNK_CELLS // max(len(hierarchy), width, 100))


def model_outputs(model: Model, dataset: Dataset, rows: Ints, workers: Workers) -> Floats:
    size = chunk_rows(dataset.hierarchy, dataset.features)
    chunks = dataset.features.chunks(size, rows)
    tasks = (partial(model.outputs, dataset.hierarchy, chunk) for chunk in chunks)
    outputs = workers.run(tasks, math.ceil(len(rows) / size), "Scoring held-out rows")
    return np.concatenate(list(outputs))


@dataclass(frozen=True, eq=False)
class ChunkScorer:
    """Some rows of a dataset: from the model's kept outputs, or else from the model itself."""

    dataset: Dataset
    model: Model
    rows: Ints
    outputs: Floats | None
    #: Rows in a chunk, for work that holds no number for every node.
    at_once: int | None = None

    def take(self, positions: Ints) -> "ChunkScorer":
        """Some of its rows, in rising order."""
        outputs = None if self.outputs is None else self.outputs[positions]
        return replace(self, rows=self.rows[positions], outputs=outputs)

    def beliefs(self) -> Iterator[Beliefs]:
        """One chunk of rows after another."""
        for _, chunk in self._chunks():
            yield _beliefs(self.model, self.dataset.hierarchy, chunk)

    def each(self, task: Callable[[Ints, Beliefs], T], workers: Workers, words: str) -> list[T]:
        """A result for each chunk, from its rows' positions in the dataset and their beliefs."""
        work = partial(_on_chunk, task, self.model, self.dataset.hierarchy)
        tasks = (partial(work, rows, chunk) for rows, chunk in self._chunks())
        return list(workers.run(tasks, math.ceil(len(self.rows) / self._size), words))

    def staircases(self, rules: Sequence[Rule], workers: Workers, words: str) -> list[Staircase]:
        """In one pass over the rows."""
        by_chunk = self.each(partial(_staircases, rules), workers, words)
        # Each rule's pieces are taken out as they are joined, so that none is held twice.
        return [Staircase.join([pieces.pop(0) for pieces in by_chunk]) for _ in rules]

    @property
    def _size(self) -> int:
        """Fewer than a model takes at once, since some rules hold a dozen arrays of that size."""
        most = chunk_rows(self.dataset.hierarchy, self.dataset.features)
        return self.at_once or math.ceil(most / 3)

    def _chunks(self) -> Iterator[tuple[Ints, Floats | Features]]:
        """Each chunk's rows, with their kept outputs if there are any, and else their features."""
        spans = (slice(at, at + self._size) for at in range(0, len(self.rows), self._size))
        if self.outputs is not None:
            for span in spans:
                yield self.rows[span], self.outputs[span]
        else:
            chunks = self.dataset.features.chunks(self._size, self.rows)
            for span, features in zip(spans, chunks, strict=True):
                yield self.rows[span], features


def _beliefs(model: Model, hierarchy: Hierarchy, chunk: Floats | Features) -> Beliefs:
    if isinstance(chunk, Features):
        return model.beliefs(hierarchy, chunk)
    return model.read(hierarchy, chunk)


def _on_chunk(
    task: Callable[[Ints, Beliefs], T],
    model: Model,
    hierarchy: Hierarchy,
    rows: Ints,
    chunk: Floats | Features,
) -> T:
    return task(rows, _beliefs(model, hierarchy, chunk))


def _staircases(rules: Sequence[Rule], _: Ints, beliefs: Beliefs) -> list[Staircase]:
    return [staircase_of(rule, beliefs) for rule in rules]
