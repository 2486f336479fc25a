"""Which weights a linear model has, and the products that fitting them needs.

A weight for every word and class would take most of the time and memory, though most words
occur in a few classes only. So in a large sparse model, a rare column has weights only for the
classes whose rows hold it. The weights left out would be slightly negative.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints, Matrix

_ALL_WEIGHTS_UP_TO = 20_000
#: A column is rare while its rows × its classes stay below this many times all classes.
_RARE = 3
#: With few classes, BLAS is twice as fast on runs of rows whose products have so many terms.
_FEW_CLASSES, _SMALL_PRODUCT = 16, 900_000


@dataclass(frozen=True, eq=False)
class Design:
    """A linear map from a vector of weights to scores. The last input is the intercept.

    The vector holds the common columns' weights, a row of classes each, and then the rare ones.
    """

    shape: tuple[int, int]  # inputs × classes
    common: Matrix  # rows × common columns
    common_columns: Ints
    rare: Matrix  # sparse, (rows × classes) × rare weights
    rare_cells: tuple[Ints, Ints]  # each rare weight's column and class

    @classmethod
    def of(cls, inputs: Matrix, targets: Matrix) -> Self:
        (rows, width), classes = inputs.shape, targets.shape[1]
        if not sparse.issparse(inputs) or width * classes <= _ALL_WEIGHTS_UP_TO:
            none = np.empty(0, int)
            return cls((width, classes), inputs, np.arange(width), None, (none, none))
        by_column = inputs.tocsc()
        together = sparse.csr_array(abs(by_column).T @ targets)
        is_common = np.diff(by_column.indptr) * np.diff(together.indptr) > _RARE * classes
        is_common[-1] = True
        cells = together[~is_common].tocoo()
        columns = np.flatnonzero(~is_common)[cells.row]
        copies = by_column[:, columns]
        index = sparse.get_index_dtype(maxval=max(rows * classes, copies.nnz))
        places = copies.indices.astype(index) * classes
        places += np.repeat(cells.col, np.diff(copies.indptr))
        rare = sparse.csc_array(
            (copies.data, places, copies.indptr.astype(index)), (rows * classes, len(columns))
        )
        common = np.flatnonzero(is_common)
        return cls((width, classes), inputs[:, common], common, rare, (columns, cells.col))

    @property
    def common_size(self) -> int:
        return len(self.common_columns) * self.shape[1]

    @property
    def size(self) -> int:
        return self.common_size + len(self.rare_cells[0])

    @cached_property
    def squared(self) -> Self:
        """The same, with each input squared."""
        rare = self.rare
        if rare is not None:
            rare = sparse.csc_array((rare.data**2, rare.indices, rare.indptr), rare.shape)
        return replace(self, common=self.common**2, rare=rare)

    def scores(self, weights: Floats) -> Floats:
        """Rows × classes."""
        common = weights[: self.common_size].reshape(-1, self.shape[1])
        if self._runs:
            runs, rest = self._runs
            # Class by class in memory, where a maximum or a sum over each row is far quicker.
            scores = np.empty((len(self.common), self.shape[1]), rest.dtype, order="F")
            return np.concatenate(
                [(runs @ common).reshape(-1, self.shape[1]), rest @ common], out=scores
            )
        scores = self.common @ common
        if self.rare is not None:
            scores += (self.rare @ weights[self.common_size :]).reshape(scores.shape)
        return scores

    def transposed(self, values: Floats) -> Floats:
        """From rows × classes to a number for each weight."""
        if self._runs:
            runs, rest = self._runs
            end, values = len(values) - len(rest), np.ascontiguousarray(values)
            sums = values[:end].reshape(*runs.shape[:2], self.shape[1]).mT @ runs
            return (sums.sum(axis=0) + values[end:].T @ rest).T.ravel()
        common, rare = self._transposes
        sums = (common @ values).ravel()
        return sums if rare is None else np.append(sums, rare @ values.ravel())

    @cached_property
    def _runs(self) -> tuple[Floats, Floats] | None:
        """Dense inputs as runs × rows × columns, and the rows that are left over."""
        width, classes = self.shape
        if sparse.issparse(self.common) or classes > _FEW_CLASSES:
            return None
        length = _SMALL_PRODUCT // (width * classes) + 1
        end = len(self.common) // length * length
        return self.common[:end].reshape(-1, length, width), self.common[end:]

    @cached_property
    def _transposes(self) -> tuple[Matrix, Matrix]:
        return self.common.T, None if self.rare is None else self.rare.T

    def matrix(self, weights: Floats) -> Matrix:
        """Inputs × classes: sparse if some weights are left out."""
        if self.rare is None:
            return weights.reshape(self.shape)
        return sparse.csr_array((weights, self._cells()), self.shape)

    def vector(self, matrix: Matrix) -> Floats:
        """This design's weights, taken from any `matrix` of the same inputs and classes."""
        return matrix.ravel() if self.rare is None else matrix[self._cells()]

    def _cells(self) -> tuple[Ints, Ints]:
        columns, classes = self.rare_cells
        each = np.arange(self.shape[1], dtype=np.int32)
        return (
            np.append(np.repeat(self.common_columns, len(each)), columns).astype(np.int32),
            np.append(np.tile(each, len(self.common_columns)), classes).astype(np.int32),
        )
