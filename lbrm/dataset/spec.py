"""What reading a training table decided, so that new rows are read in the same way."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.features import Features, Schema

PICTURES, TEXTS = "pictures", "texts"
#: In place of what a column's numbers are out of.
LOGARITHMS = 0.0
#: In place of a log's sureness.
NOT_STATED = -1


@dataclass(frozen=True)
class NumberColumn:
    name: str
    #: "." or ","; None if the training table never showed one.
    decimal: str | None = None
    #: "" for bare numbers; None if it was not recorded, as in a version 1 study.
    unit: str | None = ""

    @property
    def features(self) -> tuple[str, ...]:
        return (self.name,)


@dataclass(frozen=True)
class VectorColumn:
    """Each cell is a list of numbers."""

    name: str
    length: int

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(f"{self.name}[{at}]" for at in range(self.length))


@dataclass(frozen=True)
class ScoresColumn:
    """Each cell lists classes with a model's score for each."""

    name: str
    classes: tuple[str, ...]

    @property
    def features(self) -> tuple[str, ...]:
        return self.classes


@dataclass(frozen=True)
class RankedColumns:
    """Top-k output: a label and a score for each rank, a list of each, or one list of both."""

    labels: tuple[str, ...]
    scores: tuple[NumberColumn, ...]
    #: The scores are out of 100.
    percent: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.labels, *(column.name for column in self.scores))


@dataclass(frozen=True)
class LogColumns:
    """A language model's answers, and what it stated of its sureness.

    A row's numbers are the node of each answer, where the root is no answer, and then each
    sureness, as a share from 0 to 1, a `word_code` or `NOT_STATED`.
    """

    answers: tuple[str, ...]
    sureness: tuple[str, ...]
    #: The most answers that a row has.
    slots: int
    #: The columns whose cells are lists.
    lists: tuple[str, ...] = ()
    #: A row's answers are one path, with a class for each level. Otherwise they vote.
    by_level: bool = False
    #: Each answer has its own sureness. Otherwise each sureness is of the whole row.
    is_paired: bool = False
    #: For each sureness, what its bare numbers are out of, or `LOGARITHMS`.
    scales: tuple[float, ...] = ()
    words: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.answers, *self.sureness)))

    @property
    def features(self) -> tuple[str, ...]:
        sizes = {"answer": self.slots, "sureness": len(self.scales)}
        return tuple(f"(log’s {kind} {at})" for kind in sizes for at in range(sizes[kind]))

    def nodes(self, features: Features) -> Ints:
        return features.numbers[:, : self.slots].astype(int)

    def stated(self, features: Features) -> Floats:
        return features.numbers[:, self.slots :]

    def votes(self, tree: Hierarchy, features: Features) -> Ints:
        """The log's own answer: the deepest of a path, or else the first of the commonest."""
        nodes = self.nodes(features)
        support = sum(nodes == column[:, None] for column in nodes.T) * (nodes != ROOT)
        best = (tree.levels[nodes] if self.by_level else support).argmax(axis=1)
        return nodes[np.arange(len(nodes)), best]


def word_code(position: int) -> int:
    return NOT_STATED - 1 - position


@dataclass(frozen=True)
class Pretrained:
    """A pretrained encoder, and exactly which weights."""

    name: str  # on Hugging Face, or a local folder
    revision: str  # "" for a folder
    digest: str  # SHA-256 of the weights
    kind: str  # PICTURES or TEXTS
    #: SHA-256 of its configuration and tokenizer; "" in studies of version 2.
    settings: str = ""
    #: How a text's tokens become one vector, in the words of sentence-transformers.
    pooling: tuple[str, ...] = ("mean",)
    prompt: str = ""  # what goes before every text
    pools_prompt: bool = True
    #: Where a text is cut; None if the encoder does not say, and in studies of version 2 or 3.
    most_tokens: int | None = None
    lower_case: bool = False


@dataclass(frozen=True)
class EmbeddedColumn:
    """An encoder turns each cell, a text or a picture's name, into columns of numbers."""

    name: str
    length: int
    encoder: Pretrained

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(f"{self.name} (embedding {at})" for at in range(self.length))


@dataclass(frozen=True)
class CategoryColumn:
    name: str
    #: Words such as "none" that were values in training, and so are never read as a blank.
    not_blank: tuple[str, ...] = ()
    #: The width of its zero-padded codes, to which a bare number is padded again; else 0.
    width: int = 0


@dataclass(frozen=True)
class LabelSpec:
    columns: tuple[str, ...] = ()
    #: The names of the labels' layout, and of the hierarchy file's if there was one.
    layout: str = ""
    hierarchy_layout: str = ""
    separator: str | None = None
    keep_na: bool = False
    cut_gaps: bool = False
    #: Other ids by which the hierarchy's file knows a class, each with the present one.
    aliases: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class TableSpec:
    numbers: tuple[NumberColumn | VectorColumn | ScoresColumn, ...] = ()
    categories: tuple[CategoryColumn, ...] = ()
    texts: tuple[str, ...] = ()
    labels: LabelSpec = field(default_factory=LabelSpec)
    #: The column that names each row.
    id: str | None = None
    #: The column that says which rows belong together.
    group: str | None = None
    #: Their features are added to a table before it is read, and are among ``numbers``.
    embedded: tuple[EmbeddedColumn, ...] = ()
    #: If there are any, ``numbers`` are the leaves' probabilities that they list.
    ranked: RankedColumns | None = None
    #: If there is one, ``categories`` are its cells as written, and ``numbers`` what they mean.
    log: LogColumns | None = None

    @classmethod
    def of_log(cls, log: LogColumns) -> Self:
        return replace(cls.of(Schema(log.features, log.names)), log=log)

    @classmethod
    def of(cls, schema: Schema) -> Self:
        """For a table whose columns are the features themselves."""
        return cls(
            tuple(map(NumberColumn, schema.numbers)),
            tuple(map(CategoryColumn, schema.categories)),
            schema.texts,
        )

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names that a table needs."""
        numbers = [column.name for column in self.numbers]
        return (*numbers, *(column.name for column in self.categories), *self.texts)

    @cached_property
    def embeddings(self) -> frozenset[str]:
        """The features that encoders or a log's reader make, which mean nothing to a person."""
        made = [self.log] if self.log else self.embedded
        return frozenset(name for column in made for name in column.features)

    @cached_property
    def given_columns(self) -> tuple[str, ...]:
        """The names that a user's file needs."""
        if self.ranked:
            return self.ranked.names
        own = (name for name in self.columns if name not in self.embeddings)
        return tuple(dict.fromkeys([*(column.name for column in self.embedded), *own]))

    @property
    def picture(self) -> EmbeddedColumn | None:
        return next((each for each in self.embedded if each.encoder.kind == PICTURES), None)

    @cached_property
    def schema(self) -> Schema:
        """The features that those columns become."""
        return Schema(
            tuple(name for column in self.numbers for name in column.features),
            tuple(column.name for column in self.categories),
            self.texts,
        )
