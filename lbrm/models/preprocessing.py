"""From numbers, categories and texts to one matrix, fitted on training rows only."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm._utils.formulas import unguard
from lbrm.dataset.features import Features, dense, folded
from lbrm.dataset.outliers import fences, usual_range, without_strays
from lbrm.models.classifiers import row_blocks
from lbrm.models.terms import ANALYSERS, count_terms, tokens

Scaling: TypeAlias = Literal["raw", "standard", "ranks"]

_MOST_TERMS = 60_000
_RANKED_ROWS = 4_000  # evenly spread, among which a number's rank is taken
_DENSE_UP_TO = 300  # columns of categories and terms


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """TF-IDF for one text column, with rows of one ``length``."""

    column: str
    analyser: str
    terms: tuple[str, ...]
    idf: Floats
    length: float
    #: False in studies of version 1 or 2; see `tokens`.
    every_script: bool = True

    def __post_init__(self) -> None:
        if self.analyser not in ANALYSERS or len(self.terms) != len(self.idf):
            raise ValueError("a vocabulary needs a known analyser, and a weight for each term")

    @classmethod
    def fit(cls, column: str, texts: "pd.Series[str]", analyser: str, length: float = 1.0) -> Self:
        counts, terms = count_terms(texts.tolist(), analyser)
        in_order = np.array(sorted(range(len(terms)), key=terms.__getitem__), int)
        rows_with = np.bincount(counts.indices, minlength=len(terms))[in_order]
        kept = np.sort(np.argsort(-rows_with, kind="stable")[:_MOST_TERMS])
        idf = np.log((1 + len(texts)) / (1 + rows_with[kept])) + 1
        return cls(column, analyser, tuple(terms[at] for at in in_order[kept]), idf, length)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {term: at for at, term in enumerate(self.terms)}

    def knows_a_word(self, text: str) -> bool:
        return any(word in self._positions for word in tokens(text, "words", self.every_script))

    def encode(self, features: Features) -> Matrix:
        return self.encode_texts(features.words[self.column])

    def encode_texts(self, texts: "pd.Series[str]") -> Matrix:
        found, terms = count_terms(texts.tolist(), self.analyser, self.every_script)
        positions = np.array([self._positions.get(term, -1) for term in terms], int)
        found = found[:, known := np.flatnonzero(positions >= 0)]
        shape = len(texts), len(self.terms)
        counts = sparse.csr_array(
            (found.data, positions[known][found.indices], found.indptr), shape
        )
        counts.sort_indices()
        counts.data = self._tf_idf(counts.indices, counts.data)
        lengths = np.sqrt(counts.power(2) @ np.ones(len(self.terms)))
        counts.data /= np.repeat(lengths / self.length, np.diff(counts.indptr))
        return counts

    def encode_terms(self, terms: list[str], counts: Floats) -> tuple[Ints, Floats]:
        """The columns and values of one text's row."""
        positions = np.fromiter(map(self._positions.get, terms, repeat(-1)), int, len(terms))
        is_known = positions >= 0
        values = self._tf_idf(positions := positions[is_known], counts[is_known])
        return positions, values / (math.sqrt(values @ values) / self.length)

    def _tf_idf(self, positions: Ints, counts: Floats) -> Floats:
        return (counts if self.analyser == "words" else 1 + np.log(counts)) * self.idf[positions]


@dataclass(frozen=True, eq=False)
class Categories:
    """One-hot columns for one category column. An unseen value sets none of them."""

    column: str
    values: tuple[str, ...]

    @classmethod
    def fit(cls, column: str, values: "pd.Series[str]") -> Self:
        counts = values.map(folded).value_counts().sort_index()
        common = counts.sort_values(ascending=False, kind="stable").index
        return cls(column, tuple(common))

    @cached_property
    def _positions(self) -> dict[str, int]:
        """A 7 that a spreadsheet made of 007 is still 007, and a CSV's +ve may have been '+ve."""
        positions = {
            re.sub(r"^0+(?=\d+$)", "", unguard(value)): at for at, value in enumerate(self.values)
        }
        return positions | {value: at for at, value in enumerate(self.values)}

    def _position(self, value: str) -> int:
        """Studies of version 1 or 2 hold a value in each width that they saw."""
        at = self._positions.get(value.casefold())
        return self._positions.get(folded(value), -1) if at is None else at

    def codes(self, features: Features) -> Ints:
        """Each row's value's position, or -1."""
        return np.array([self._position(value) for value in features.cells(self.column)], int)

    def encode(self, features: Features) -> Matrix:
        codes = self.codes(features)
        rows = np.flatnonzero(codes >= 0)
        shape = (len(features), len(self.values))
        return sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=shape)


@dataclass(frozen=True, eq=False)
class Numbers:
    """Fills missing and stray numbers with the mean, marks where it did, and rescales."""

    means: Floats
    has_missing: Ints  # the columns that had missing values in training
    shifts: Floats  # empty if the numbers are used as they are
    scales: Floats
    #: If not empty, quantiles × columns: values are first replaced by their rank among these.
    quantiles: Floats
    #: Each 2 × columns. Beyond the first limits a value counts as missing; at the second it is cut.
    usual: Floats | None = None
    fences: Floats | None = None

    def __post_init__(self) -> None:
        if any(each.ndim != 1 for each in (self.means, self.has_missing, self.shifts, self.scales)):
            raise ValueError("a column has one mean, one shift and one scale")

    @classmethod
    def fit(cls, numbers: Matrix, scaling: str) -> Self:
        none = np.empty(0)
        if sparse.issparse(numbers):
            # Centring would make them dense.
            largest = abs(numbers).max(axis=0).toarray().ravel().astype(float)
            scales = none if scaling == "raw" else np.where(largest > 0, largest, 1.0)
            return cls(none, np.empty(0, int), none, scales, none)
        usual = limits = None
        if scaling != "raw" and numbers.size:
            numbers = without_strays(numbers, usual := usual_range(numbers))
            if scaling == "standard":
                numbers = numbers.clip(*(limits := fences(numbers)).astype(numbers.dtype))
        means = numbers.mean(axis=0, dtype=np.float64)
        has_missing = np.flatnonzero(np.isnan(means))
        known = (~np.isnan(numbers[:, has_missing])).sum(axis=0)
        means[has_missing] = np.nansum(numbers[:, has_missing], axis=0) / np.maximum(known, 1)
        if scaling == "raw":
            return cls(means, has_missing, none, none, none)
        quantiles = none
        if scaling == "ranks" and numbers.shape[1]:
            numbers = numbers[:: math.ceil(len(numbers) / _RANKED_ROWS)]
            in_order = np.sort(cls(means, has_missing, none, none, none)._fill(numbers), axis=0)
            places = np.linspace(0, len(numbers) - 1, 101).round().astype(int)
            numbers = quantiles = in_order[places]  # whose ranks are spread as the rows' are
        values = cls(means, has_missing, none, none, quantiles)._fill(numbers)
        spread = values.std(axis=0, dtype=np.float64)
        shifts = values.mean(axis=0, dtype=np.float64)
        varies = spread > 1e-12 * np.abs(shifts)
        return cls(
            means, has_missing, shifts, np.where(varies, spread, 1.0), quantiles, usual, limits
        )

    def _fill(self, numbers: Floats) -> Floats:
        if np.isnan(numbers.sum()):
            numbers = np.where(np.isnan(numbers), self.means.astype(numbers.dtype), numbers)
        if not self.quantiles.size:
            return numbers
        ranks = np.array(numbers.T, np.float64, order="C")
        for column, (values, places) in zip(ranks, self._ranks, strict=True):
            column[:] = np.interp(column, values, places)
        return ranks.T

    @cached_property
    def _ranks(self) -> list[tuple[Floats, Floats]]:
        """For each column, its distinct quantiles and their mean ranks."""
        found = (np.unique(q, return_index=True, return_counts=True) for q in self.quantiles.T)
        return [(values, first + (ties - 1) / 2) for values, first, ties in found]

    def encode(self, numbers: Matrix) -> Matrix:
        if not len(self.means) and numbers.shape[1]:  # fitted on a sparse matrix
            numbers = sparse.csr_array(numbers, dtype=float, copy=True)
            numbers.data = np.nan_to_num(numbers.data)
            if len(self.scales):
                numbers.data /= self.scales[numbers.indices]
            return numbers
        if sparse.issparse(numbers):
            numbers = numbers.toarray()
        if self.quantiles.size or not len(self.scales):
            return self._encode_block(numbers)
        # A block at a time, so that each step finds it in the processor's cache.
        width = numbers.shape[1] + len(self.has_missing)
        values = np.empty((len(numbers), width), np.result_type(numbers, np.float32))
        for block in row_blocks(numbers):
            values[block] = self._encode_block(numbers[block])
        return values

    def _encode_block(self, numbers: Floats) -> Floats:
        if self.usual is not None:
            numbers = without_strays(numbers, self.usual)
        if self.fences is not None:
            numbers = numbers.clip(*self.fences.astype(numbers.dtype))
        values = self._fill(numbers)
        if len(self.scales):
            values = np.subtract(values, self.shifts, order="C")
            values /= self.scales
        if len(self.has_missing):
            values = np.hstack([values, np.isnan(numbers[:, self.has_missing])])
        return values


@dataclass(frozen=True, eq=False)
class Preprocessor:
    numbers: Numbers
    categories: tuple[Categories, ...]
    texts: tuple[Vocabulary, ...]

    @classmethod
    def fit(
        cls,
        features: Features,
        scaling: Scaling = "standard",
        analysers: Callable[["pd.Series[str]"], dict[str, float]] = lambda _: {"words": 1.0},
    ) -> Self:
        """``analysers`` gives those for a column's texts, each with its `Vocabulary`'s length."""
        schema, words = features.schema, features.words
        return cls(
            Numbers.fit(features.numbers, scaling),
            tuple(Categories.fit(name, words[name]) for name in schema.categories),
            tuple(
                Vocabulary.fit(name, words[name], analyser, length)
                for name in schema.texts
                for analyser, length in analysers(words[name]).items()
            ),
        )

    def encode(self, features: Features) -> Matrix:
        parts: tuple[Categories | Vocabulary, ...] = (*self.categories, *self.texts)
        return side_by_side(
            [self.numbers.encode(features.numbers), *(part.encode(features) for part in parts)]
        )


@dataclass(frozen=True)
class Columns:
    """A run of the numbers as they are, such as one text's embedding. A missing one is 0."""

    start: int
    stop: int

    def encode(self, features: Features) -> Matrix:
        return np.nan_to_num(dense(features.numbers[:, self.start : self.stop]))


def side_by_side(blocks: list[Matrix]) -> Matrix:
    """One matrix: dense if the first block is, and the sparse ones are narrow."""
    if len(blocks) == 1 and not sparse.issparse(blocks[0]):
        return blocks[0]
    narrow = sum(block.shape[1] for block in blocks if sparse.issparse(block)) <= _DENSE_UP_TO
    if narrow and not sparse.issparse(blocks[0]):
        return np.hstack([dense(block) for block in blocks])
    matrix = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # for liblinear
    return matrix
