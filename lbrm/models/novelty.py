"""Telling rows that are unlike the training rows, for which no held-out figure speaks.

Three checks each give a row a score, and set their limit by the training rows' own scores.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm.dataset.features import Features, dense
from lbrm.dataset.outliers import quantiles, usual_range
from lbrm.dataset.spec import TableSpec

_MOST_ROWS, _MOST_CELLS = 10_000, 2_000_000  # of the training rows, drawn at random
_TAIL = 0.002  # the share of training rows that may lie beyond a limit
_MOST_BLANK = 0.25  # of the columns; so many may always be blank
_FEWEST_ROWS = 20  # fewer do not show what sizes are usual
_DRAWS = 2_000
_MOST_RELATED_COLUMNS, _ROWS_A_COLUMN = 100, 20
_TIGHT = 0.03  # the variance below which a sum of standardised columns is a relation
_NAMED = 3  # columns in a reason
_BLOCK_CELLS = 100_000  # so many stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Gaps:
    """Rows with more blank cells than the training rows have."""

    #: What a blank counts in each column: the share of training rows that had a value.
    weights: Floats
    limit: float

    @classmethod
    def fit(cls, is_blank: Bools) -> Self:
        """Few rows show few combinations, so blanks are also drawn at their columns' rates."""
        rates = is_blank.mean(axis=0)
        weights, gappy = 1 - rates, rates[rates > 0]
        drawn = np.random.default_rng(0).random((_DRAWS, len(gappy))) < gappy
        seen = max(_high(is_blank @ weights), _high(drawn @ (1 - gappy)))
        return cls(weights, max(seen, _MOST_BLANK * float(weights.sum())))

    def odd_cells(self, is_blank: Bools) -> Bools:
        return is_blank

    def scores(self, is_blank: Bools) -> Floats:
        """Rows × columns."""
        return is_blank * self.weights


@dataclass(frozen=True, eq=False)
class Magnitudes:
    """Rows with several numbers that are much larger or smaller than their columns' are."""

    #: 2 × columns: the usual least and greatest absolute values, zeros aside.
    bounds: Floats
    takes_zero: Bools
    limit: float

    @classmethod
    def fit(cls, numbers: Floats) -> Self:
        """The limit comes from each half of the rows, scored by the bounds of the other half."""
        rows, columns = numbers.shape
        if rows < _FEWEST_ROWS:
            return cls._with_limit(numbers, columns)  # which no row reaches
        even, odd = numbers[::2], numbers[1::2]
        scores = [
            cls._with_limit(fitted, 0).scores(scored).sum(axis=1)
            for fitted, scored in ((even, odd), (odd, even))
        ]
        # A cell scores less than 1. One cell is enough only where it is half of the row.
        least = 0.85 if columns < 4 else max(1.4, 0.02 * columns)
        found = cls._with_limit(numbers, max(least, _high(np.concatenate(scores))))
        # Halves of few rows overstate it. Half a row far out is too much, unless that is usual.
        most = max(0.93 * max(1, columns // 2), _high(found.scores(numbers).sum(axis=1)))
        return replace(found, limit=min(found.limit, most))

    @classmethod
    def _with_limit(cls, numbers: Floats, limit: float) -> Self:
        least, greatest = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        bounds = quantiles(np.where(numbers == 0, np.nan, np.abs(numbers)), _TAIL)
        # A column that never varies tells the model nothing, whatever it comes to hold.
        bounds_if_varied = np.where(greatest > least, np.array(bounds), np.nan)
        return cls(bounds_if_varied, (least <= 0) & (greatest >= 0), limit)

    def odd_cells(self, numbers: Floats) -> Bools:
        sizes = np.abs(numbers)
        low, high = self.bounds.astype(sizes.dtype)  # 32 bits compare twice as fast
        is_odd = sizes < low
        is_odd &= (sizes > 0) | ~self.takes_zero
        is_odd |= sizes > high
        return is_odd

    def scores(self, numbers: Floats) -> Floats:
        """Rows × columns: 0 within the bounds, and nearer to 1 the more times beyond them."""
        scores = np.zeros(numbers.shape)
        rows, columns = np.nonzero(self.odd_cells(numbers))
        low, high = np.log(self.bounds[:, columns])
        logs = np.log(np.abs(numbers[rows, columns], dtype=float).clip(1e-300, 1e300))
        beyond = np.maximum(low - logs, logs - high).clip(0)
        scores[rows, columns] = beyond / (beyond + (high - low).clip(0.1, 1) / 4)
        return scores


@dataclass(frozen=True, eq=False)
class Relations:
    """Rows that break a linear relation, such as a total that is the sum of its parts."""

    means: Floats
    #: Columns × relations: sums that hardly vary in training, scaled to a deviation of 1.
    weights: Floats
    limit: float

    @classmethod
    def fit(cls, numbers: Floats) -> Self | None:
        """They are the principal components of least variance. None, if none is small."""
        columns = numbers.shape[1]
        whole = numbers[~np.isnan(numbers).any(axis=1)]
        if not 2 <= columns <= min(_MOST_RELATED_COLUMNS, len(whole) / _ROWS_A_COLUMN):
            return None
        means, varies = whole.mean(axis=0), np.ptp(whole, axis=0) > 0
        spreads = whole[:, varies].std(axis=0)
        standard = (whole - means)[:, varies] / spreads
        variances, components = np.linalg.eigh(standard.T @ standard / len(whole))
        if not (is_tight := variances < _TIGHT).any():
            return None
        weights = np.zeros((columns, is_tight.sum()))
        deviations = np.sqrt(variances[is_tight].clip(1e-3))  # an exact relation allows rounding
        weights[varies] = components[:, is_tight] / spreads[:, None] / deviations
        return cls(means, weights, max(6, 1.3 * _high(cls(means, weights, 0).scores(whole))))

    def scores(self, numbers: Floats) -> Floats:
        """One a row; NaN for a row with a blank."""
        return np.abs((numbers - self.means) @ self.weights).max(axis=1)


@dataclass(frozen=True, eq=False)
class Novelty:
    """No row's verdict depends on the other rows. Sparse numbers are not looked at."""

    #: The numbers that people measured, and then the first of each picture's embedding.
    columns: Ints
    #: 2 × measured columns: a low and a high code for a blank, such as -999; mostly NaN.
    codes: Floats
    gaps: Gaps
    magnitudes: Magnitudes
    relations: Relations | None
    #: The `telling_columns`, in each of which one blank is too many.
    needed: tuple[str, ...] = ()

    @classmethod
    def fit(cls, features: Features, spec: TableSpec, needed: tuple[str, ...] = ()) -> Self:
        names = () if sparse.issparse(features.numbers) else features.schema.numbers
        measured = [at for at, name in enumerate(names) if name not in spec.embeddings]
        pictures = [
            at for at, name in enumerate(names) if spec.picture and name == spec.picture.features[0]
        ]
        columns = np.array(measured + pictures, int)
        most = min(_MOST_ROWS, math.ceil(_MOST_CELLS / max(len(columns), 1)))
        sample = features.take(np.random.default_rng(0).permutation(len(features))[:most])
        codes = _codes(dense(sample.numbers[:, measured]).astype(float))
        numbers, is_blank = _cells(sample, columns, codes)
        numbers = numbers.astype(float)
        checks = Gaps.fit(is_blank), Magnitudes.fit(numbers), Relations.fit(numbers)
        return cls(columns, codes, *checks, needed)

    def reasons(self, features: Features) -> dict[int, str]:
        """For each row that is unlike the training rows, how."""
        if not len(self.columns) and all(map(all, map(features.cells, features.schema.words))):
            return {}  # words alone can only be blank
        numbers, is_blank = _cells(features, self.columns, self.codes)
        found = {}
        if self.relations:
            with np.errstate(invalid="ignore", over="ignore"):  # infinities are refused later
                is_broken = self.relations.scores(numbers) > self.relations.limit
            found = dict.fromkeys(np.flatnonzero(is_broken).tolist(), "numbers that do not add up")
        for row, scores in _beyond_limit(self.magnitudes, numbers):
            found[row] = f"too large or too small in {self._worst(features, scores)}"
        for name in self.needed:
            blanks = is_blank[:, self._names(features).index(name)]
            found |= dict.fromkeys(np.flatnonzero(blanks).tolist(), f"blank in {name}")
        for row, scores in _beyond_limit(self.gaps, is_blank):
            found[row] = f"blank in {self._worst(features, scores)}"
        return found

    def _names(self, features: Features) -> list[str]:
        """Of the columns that are looked at for blanks."""
        return [*map(features.schema.numbers.__getitem__, self.columns), *features.schema.words]

    def _worst(self, features: Features, scores: Floats) -> str:
        """The names of the columns that score most in one row."""
        scoring, every = np.count_nonzero(scores), self._names(features)
        worst = np.argsort(-scores, kind="stable")[: min(scoring, _NAMED)]
        names = ", ".join(every[at] for at in worst)
        return f"{names} and {scoring - _NAMED:,} more" if scoring > _NAMED else names


def _beyond_limit(check: Gaps | Magnitudes, cells: Any) -> Iterator[tuple[int, Floats]]:
    """Such rows, with their cells' scores. No cell scores over 1, so counting rules out most."""
    size = max(1, _BLOCK_CELLS // max(1, cells.shape[1]))
    for start in range(0, len(cells), size):
        block = cells[start : start + size]
        is_odd = check.odd_cells(block)
        if np.count_nonzero(is_odd) <= check.limit:
            continue
        rows = np.flatnonzero(is_odd.sum(axis=1, dtype=np.uint32) > check.limit)
        if len(rows):
            scores = check.scores(block[rows])
            is_beyond = scores.sum(axis=1) > check.limit + 1e-9
            yield from zip((start + rows[is_beyond]).tolist(), scores[is_beyond], strict=True)


def _cells(features: Features, columns: Ints, codes: Floats) -> tuple[Floats, Bools]:
    """The measured numbers; and which are blank of all ``columns``, the categories and texts."""
    numbers, measured = features.numbers, codes.shape[1]
    # Mostly every column is measured and none has a code, and then nothing is copied.
    numbers = dense(numbers if measured == numbers.shape[1] else numbers[:, columns])
    if not np.isnan(codes).all():
        numbers = numbers.copy()
        values = numbers[:, :measured]
        values[(values == codes[0]) | (values == codes[1])] = np.nan
    is_blank = np.isnan(numbers)
    if words := features.schema.words:
        blank_words = (np.array(features.cells(name), object) == "" for name in words)
        is_blank = np.column_stack([is_blank, *blank_words])
    return numbers[:, :measured], is_blank


def _codes(numbers: Floats) -> Floats:
    """Each column's least and greatest value, if it is a stray that several rows have."""
    low, high = usual_range(numbers)
    ends = np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
    repeats = np.array([(numbers == end).sum(axis=0) > 2 for end in ends])
    return np.where(repeats & ((ends < low) | (ends > high)), ends, np.nan)


def _high(scores: Floats) -> float:
    return float(np.quantile(scores, 1 - _TAIL, method="higher")) if len(scores) else 0.0
