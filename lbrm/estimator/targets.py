"""scikit-learn's ``y``: the forms that it takes, and the classes that it names."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from lbrm._utils.arrays import Ints, Matrix
from lbrm._utils.errors import InputError
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.io.cells import cell_text, is_list
from lbrm.io.labels.nodes import UNLABELLED


def checked_labels(y: Any) -> Any:
    """An array with a label a row, or a column a level. Paths of uneven length stay lists."""
    if y is None:
        raise InputError("LBRMClassifier requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and y and all(map(is_list, y)) and len(set(map(len, y))) > 1:
        return pd.Series(list(map(list, y)), dtype=object).to_numpy()
    y = np.asarray(y)
    y = y if y.ndim == 2 and y.shape[1] > 1 else column_or_1d(y, warn=True)
    if y.dtype.kind == "f" and (not np.isfinite(y).all() or "continuous" in type_of_target(y)):
        raise InputError(
            "Unknown label type: y is continuous, infinite or missing, and not classes."
        )
    return y


@dataclass(frozen=True, eq=False)
class Classes:
    """The distinct labels of y, sorted as scikit-learn sorts them, and the node of each."""

    labels: Any
    nodes: Ints
    hierarchy: Hierarchy

    @classmethod
    def of(cls, y: Any, nodes: Ints, hierarchy: Hierarchy) -> Self:
        y, nodes = y[nodes != UNLABELLED], nodes[nodes != UNLABELLED]
        listed = y.ndim == 2 or is_list(y[0])
        keys = np.array(["\0".join(map(cell_text, row)) for row in y], object) if listed else y
        _, first = np.unique(keys, return_index=True)
        return cls(y[first], nodes[first], hierarchy)

    @property
    def is_flat(self) -> bool:
        """Then a class's path is its label, which keeps its own type."""
        return self.hierarchy.depth == 1 and self.labels.ndim == 1 and not is_list(self.labels[0])

    @property
    def paths(self) -> Any:
        return self.labels if self.is_flat else self.hierarchy.answer_paths[self.nodes]

    def of_leaves(self) -> Matrix:
        """Leaves × classes: a leaf's probability goes to the nearest label at or above it."""
        tree = self.hierarchy
        column = dict(zip(self.nodes[::-1].tolist(), range(len(self.nodes))[::-1], strict=True))
        shares = sparse.lil_array((len(tree.leaves), len(self.nodes)))
        for row, leaf in enumerate(tree.leaves):
            for node in [node for node in tree.lineage(leaf) if node in column][-1:]:
                shares[row, column[node]] = 1
        return shares.tocsr()

    def as_paths(self) -> Any:
        """Each node's answer."""
        return (
            self._own_labels(self.hierarchy.answer_paths)
            if self.is_flat
            else self.hierarchy.answer_paths
        )

    def as_labels(self, separator: str | None) -> Any:
        """Each node's answer in y's spelling. A broader one is spelt as y would spell it."""
        tree = self.hierarchy
        if self.labels.ndim == 2 or is_list(self.labels[0]):
            return self._as_levels()
        texts = np.array([cell_text(label) for label in self.labels], object)
        if (texts == np.array(tree.ids, object)[self.nodes]).all():
            is_whole = self.labels.dtype.kind in "iu"
            keys = [int(key) if is_whole and key.isdigit() else key for key in tree.ids]
            pairs = zip(keys, tree.names, strict=True)
            return self._own_labels([name if key == "" else key for key, name in pairs])
        if separator is None and not any(SEPARATOR in text for text in texts):
            return self._own_labels(tree.names)
        mark, answers = separator or SEPARATOR, tree.answer_paths.copy()
        for text, node in zip(texts, self.nodes, strict=True):
            names = text.removesuffix(mark).split(mark)
            above = tree.lineage(tree.answer_nodes[node])[::-1]
            for cut, each in enumerate(above[: len(names)]):
                answers[each] = mark.join(names[: len(names) - cut])
        return self._own_labels(answers)

    def _own_labels(self, answers: Any) -> Any:
        answers = np.array(answers, dtype=object)
        answers[self.nodes[::-1]] = self.labels[::-1]
        return answers

    def _as_levels(self) -> Any:
        """Lists of names, or rows of levels that are empty below the answer."""
        tree = self.hierarchy
        paths: list[list[Any]] = [[] for _ in tree.names]
        for label, node in zip(self.labels, self.nodes, strict=True):
            names = [name for name in label if cell_text(name)]
            for cut, each in enumerate(tree.lineage(tree.answer_nodes[node])[::-1][: len(names)]):
                paths[each] = names[: len(names) - cut]
            paths[node] = names
        if self.labels.ndim == 1:
            return pd.Series(paths, dtype=object).to_numpy()
        return np.array(
            [path + [""] * (self.labels.shape[1] - len(path)) for path in paths], object
        )
