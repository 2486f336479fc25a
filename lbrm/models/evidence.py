"""Rows of which a model knows nothing, and numbers unlike any that it was trained on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features, dense
from lbrm.dataset.outliers import usual_range, without_strays
from lbrm.dataset.spec import TableSpec
from lbrm.dataset.telling import telling_columns
from lbrm.models.index import Index
from lbrm.models.novelty import Novelty
from lbrm.models.preprocessing import Categories, Vocabulary
from lbrm.models.terms import tokens

_MANY_COLUMNS = 200  # pixels or counts, which share one range
_RARE = 0.02


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the training rows looked like. A row with no evidence gets their class frequencies."""

    prior: Floats  # in the form of the model's outputs
    #: 2 × columns, beyond which a number is far outside the training range. Empty if sparse.
    limits: Floats
    #: Text columns in which the model makes use of words that it has not seen, by their letters.
    spelt: tuple[str, ...]
    #: None in studies of versions 1 to 3, which answer every row.
    novelty: Novelty | None
    #: The training rows that are a coding index's entries.
    index: Index | None = None

    @classmethod
    def fit(cls, data: Dataset, prior: Floats, by_letters: Iterable[str]) -> Self:
        features = data.features
        spelt = tuple(
            name for name in by_letters if _share_of_new_texts(features.words[name]) > _RARE
        )
        novelty = Novelty.fit(features, data.spec or TableSpec(), telling_columns(data))
        return cls(prior, _limits(features), spelt, novelty)

    def far_outside(self, features: Features) -> dict[int, str]:
        """For each row that has a number far out, the first such column."""
        if not self.limits.size:
            return {}
        numbers, (low, high) = dense(features.numbers), self.limits
        # Two fast passes settle most columns. One with a blank in it is looked at in full.
        columns = np.flatnonzero(~((numbers.min(axis=0) >= low) & (numbers.max(axis=0) <= high)))
        values, names = numbers[:, columns], features.schema.numbers
        far = (values < low[columns]) | (values > high[columns])
        rows = np.flatnonzero(far.any(axis=1)).tolist()
        return {row: names[columns[far[row].argmax()]] for row in rows}

    def lacking(
        self, features: Features, categories: tuple[Categories, ...], words: tuple[Vocabulary, ...]
    ) -> Ints:
        """The rows in which every number is blank or far out, and every value and word unseen."""
        if features.schema.numbers and not self.limits.size:
            return np.empty(0, int)  # in a sparse row, a zero is a value
        rows = np.arange(len(features))
        if self.limits.size:
            numbers = dense(features.numbers)
            # One usable number settles a row, so the first column rules out most.
            for columns in (slice(1), slice(None)):
                values, (low, high) = numbers[rows, columns], self.limits[:, columns]
                rows = rows[~((values >= low) & (values <= high)).any(axis=1)]
        for known in categories:
            rows = rows[known.codes(features)[rows] < 0] if len(rows) else rows
        for vocabulary in words:
            texts = features.cells(vocabulary.column) if len(rows) else []
            knows = bool if vocabulary.column in self.spelt else vocabulary.knows_a_word
            rows = rows[[not knows(texts[row]) for row in rows.tolist()]]
        return rows


def class_frequencies(
    tree: Hierarchy, labels: Ints, weights: Floats | None, per_edge: bool
) -> Floats:
    """Of the leaves; or for each edge, the child's share among its siblings."""
    below = tree.descendants @ np.bincount(labels, weights, len(tree)) + 1e-9
    siblings = [list(own) for own in tree.children if len(own)] if per_edge else [list(tree.leaves)]
    return np.concatenate([below[nodes] / below[nodes].sum() for nodes in siblings])


def _limits(features: Features) -> Floats:
    """A whole range's width beyond the range, or where a training value would count as a stray."""
    numbers = features.numbers
    if sparse.issparse(numbers) or not numbers.size:
        return np.empty((2, 0))
    if numbers.shape[1] > _MANY_COLUMNS:
        usual = np.tile([[-np.inf], [np.inf]], numbers.shape[1])
        low, high = np.fmin.reduce(numbers, None), np.fmax.reduce(numbers, None)
    else:
        numbers = without_strays(numbers, usual := usual_range(numbers))
        low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    width = np.where(high > low, high - low, np.inf)
    return np.array([np.fmax(low - width, usual[0]), np.fmin(high + width, usual[1])])


def _share_of_new_texts(texts: "pd.Series[str]") -> float:
    """Of those that have no word in common with another, as with codes."""
    words = pd.Series([set(tokens(text, "words")) for text in texts if text]).explode()
    return 1 - float((words.notna() & words.duplicated(keep=False)).groupby(level=0).any().mean())
