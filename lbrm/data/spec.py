"""What reading a training table decided, so that new rows are read in the same way."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from lbrm.data.features import Schema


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
class CategoryColumn:
    name: str
    #: Words such as "none" that were values in training, and so are never read as a blank.
    not_blank: tuple[str, ...] = ()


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
    def schema(self) -> Schema:
        """The features that those columns become."""
        return Schema(
            tuple(name for column in self.numbers for name in column.features),
            tuple(column.name for column in self.categories),
            self.texts,
        )
