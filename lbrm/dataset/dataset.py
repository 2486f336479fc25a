"""Labelled rows with their hierarchy."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm._utils.errors import InputError
from lbrm._utils.notes import Notes
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.features import Features, Texts
from lbrm.dataset.spec import LogColumns, TableSpec
from lbrm.dataset.split import (
    OPEN,
    PARTS,
    SET_ASIDE,
    SHARES,
    TEST,
    TRAIN,
    VALIDATION,
    Split,
    Splitter,
)

_FEWEST_UNITS = 10


@dataclass(frozen=True)
class Card:
    """How a dataset is presented."""

    name: str = "Your data"
    #: What a row is, in the plural: "Of 100 foods, …".
    noun: str = "rows"
    task: str = ""
    credit: str = ""
    #: Height and width, if a row's numbers are the grey pixels of a picture.
    picture: tuple[int, ...] = ()


@dataclass(frozen=True)
class Imported:
    """Says that a dataset's numbers are a model's output, and which leaf each column is for."""

    leaves: tuple[int, ...]  # positions among the hierarchy's leaves
    logits: bool = False
    #: The rows need not sum to 1: each is divided by its sum.
    normalise: bool = False
    #: The numbers are sparse, and what a row lacks of 1 belongs to the leaves that it leaves out.
    top_k: bool = False
    #: A study is to fit a temperature to them. None is for where that is a clear gain; in a
    #: study's own dataset it is settled.
    calibrate: bool | None = False


@dataclass(frozen=True, eq=False)
class NameVectors:
    """What the texts' encoder makes of the class names."""

    names: tuple[str, ...]
    vectors: Floats  # names × the embedding's length
    #: For each text column, the feature at which its own embedding starts.
    first_features: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.names) != len(self.vectors):
            raise ValueError("each name needs one vector")

    def of(self, names: tuple[str, ...]) -> Floats:
        """A vector for each name; zeros for one that was not encoded."""
        with_zeros = np.vstack([self.vectors, np.zeros(self.vectors.shape[1])])
        return with_zeros[pd.Index(self.names).get_indexer(pd.Index(names))]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Labelled rows and their hierarchy. `lbrm.read` makes one.

    Its length is its number of rows, and it has:

    - ``hierarchy``, the `Hierarchy` of its classes.
    - ``labels``, an array with each row's node.
    - ``notes``, on what reading repaired or set aside.

    >>> import lbrm
    >>> dataset = lbrm.read([[0.1], [0.9]], ["Meat > Beef", "Fish"])
    >>> dataset.hierarchy.paths[dataset.labels].tolist()
    ['Meat > Beef', 'Fish']
    """

    hierarchy: Hierarchy
    labels: Ints  # each row's node
    features: Features
    #: Columns that no model sees: the id, and those that were ignored.
    extras: Texts = field(default_factory=pd.DataFrame)
    id_column: str | None = None
    #: Each row's part, where the source fixes it.
    parts: Ints | None = None
    imported: Imported | None = None
    card: Card = field(default_factory=Card)
    #: What was repaired or set aside.
    notes: Notes = ()
    #: Reasons to think that the source was misread. They are among a study's warnings.
    doubts: Notes = field(default=(), kw_only=True)
    #: How its table was read. Without one, the table's columns are the features themselves.
    spec: TableSpec | None = None
    #: How much each row counts in training, tuning and scoring; None if all count alike.
    weights: Floats | None = None
    #: Each row's picture, as a small WebP.
    thumbnails: tuple[bytes, ...] = ()
    #: Rows with one number are of one patient or product: they stay together, and count once.
    groups: Ints | None = None
    #: The sizes of the three parts, in proportion.
    shares: tuple[int, ...] = SHARES
    name_vectors: NameVectors | None = None
    #: Rows with one number are copies of each other. They too stay together, and count once.
    #: None if nobody has looked for any.
    copies: Ints | None = None
    #: Each row's label before any was changed at the model's suggestion; None if none was.
    #: It is negative, as in `new_class_under`, where people dispute a row or cannot code it.
    original_labels: Ints | None = None

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"Dataset({self.card.name!r}, {len(self)} rows, {self.hierarchy!r})"

    @property
    def log(self) -> LogColumns | None:
        """If the rows are a language model's answers. They are then `imported` too."""
        return self.spec.log if self.spec else None

    @property
    def learns(self) -> bool:
        """Whether a model needs training rows."""
        return not self.imported or bool(self.log)

    @property
    def splitter(self) -> Splitter:
        wanted = (TRAIN, VALIDATION, TEST) if self.learns else (VALIDATION, TEST)
        keys = self.id_hashes if self.log else None
        return Splitter(self.labels, wanted, self.shares, self.groups, self.units, keys)

    @cached_property
    def id_hashes(self) -> Ints:
        """A row without an id has its position instead."""
        keys = np.arange(len(self), dtype=np.uint64)
        if self.id_column:
            ids = self.extras[self.id_column].str.strip().to_numpy(object)
            keys[ids != ""] = pd.util.hash_array(ids[ids != ""])
        return keys

    def split(self, seed: int) -> Split:
        given = self.parts
        if self.log and given is not None and given.min() > TRAIN:
            given = np.where(given == VALIDATION, OPEN, given)  # some of them must teach
        return Split(self.without_twins(self.splitter.draw(seed, given).parts))

    def twins(self, parts: Ints) -> Bools:
        """For each row, whether it is held out and a copy of a training row."""
        if self.copies is None or not self.learns:
            return np.zeros(len(self), bool)
        return (parts > TRAIN) & np.isin(self.copies, self.copies[parts == TRAIN])

    def without_twins(self, parts: Ints) -> Ints:
        """The parts, with the `twins` set aside. A split that was given may have some."""
        kept = np.where(self.twins(parts), SET_ASIDE, parts).astype(np.int8)
        for part in (VALIDATION, TEST):
            if part in parts and part not in kept:
                raise InputError(
                    f"every {PARTS[part]} row has the same values as a training row, so none can "
                    "judge the model. Give other rows, or let the split be drawn."
                )
        return kept

    @property
    def truth(self) -> Ints:
        """The labels that may judge a model. One that a model has suggested would flatter it."""
        return self.labels if self.original_labels is None else self.original_labels

    @cached_property
    def units(self) -> Ints | None:
        """Rows with one number are one observation, as a group or as copies. None if no two are."""
        if self.copies is None or len(np.unique(self.copies)) == len(self):
            return self.groups
        if self.groups is None:
            return self.copies
        joined = _connected(self.groups, self.copies)
        # Common texts can chain most groups together, which would leave nothing to split.
        most = max(len(self) // _FEWEST_UNITS, np.bincount(self.groups).max())
        return joined if np.bincount(joined).max() <= most else self.groups

    def on_hierarchy(self, hierarchy: Hierarchy, nodes: Ints) -> "Dataset":
        """``nodes`` gives each present node's number in the other hierarchy."""
        if (original := self.original_labels) is not None:
            original = nodes[original] - len(hierarchy) * (original < 0)
        features = self.features
        if self.log and len(features.schema.numbers):
            numbers = np.hstack([nodes[self.log.nodes(features)], self.log.stated(features)])
            features = replace(features, numbers=numbers)
        return replace(
            self,
            hierarchy=hierarchy,
            labels=nodes[self.labels],
            features=features,
            original_labels=original,
        )

    def take(self, rows: Ints) -> "Dataset":
        return replace(
            self,
            labels=self.labels[rows],
            features=self.features.take(rows),
            extras=self.extras.iloc[rows] if len(self.extras) else self.extras,
            parts=None if self.parts is None else self.parts[rows],
            weights=self.weights_of(rows),
            groups=self.groups_of(rows),
            copies=None if self.copies is None else self.copies[rows],
            original_labels=None if self.original_labels is None else self.original_labels[rows],
            thumbnails=tuple(self.thumbnails[row] for row in rows) if self.thumbnails else (),
        )

    def weights_of(self, rows: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def groups_of(self, rows: Ints) -> Ints | None:
        return None if self.groups is None else self.groups[rows]

    def units_of(self, rows: Ints) -> Ints | None:
        return None if self.units is None else self.units[rows]

    def titles(self, rows: Ints) -> list[str]:
        """What to call some rows: their id, else their text, else their number."""
        given = [""] * len(rows)
        if self.id_column:
            given = self.extras[self.id_column].iloc[rows]
        elif self.features.schema.texts:
            given = self.features.words[self.features.schema.texts[0]].iloc[rows]
        return [title or f"Row {row + 1}" for title, row in zip(list(given), rows, strict=True)]

    @property
    def rows_below(self) -> Ints:
        """The number of rows at or below each node."""
        at = np.bincount(self.labels, minlength=len(self.hierarchy))
        return (self.hierarchy.descendants @ at).astype(int)


def _connected(first: Ints, second: Ints) -> Ints:
    """A number for each row, which it shares with all rows that either numbering links it to."""
    from scipy.sparse.csgraph import connected_components  # slow to import, and seldom needed

    others = first.max() + 1 + second
    size = others.max() + 1
    links = sparse.coo_array((np.ones(len(first)), (first, others)), shape=(size, size))
    return connected_components(links, directed=False)[1][first]
