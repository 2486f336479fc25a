"""A table as it was read, before any column has a role."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils import limits
from lbrm._utils.arrays import Ints, Matrix
from lbrm._utils.errors import InputError, count, quote, quote_all, suggest
from lbrm._utils.notes import note
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.features import Features, numbered_columns
from lbrm.io.cells import cell_text, fold, tidy
from lbrm.io.folders import Folder
from lbrm.io.tables.plain_numbers import PlainNumbers, plain_columns


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns. The frame's index is each row's place in its file, for messages."""

    name: str
    frame: pd.DataFrame
    #: More numeric columns, kept as one matrix.
    block: Features | None = None
    #: "line" in a text file.
    place_word: str = "row"
    notes: tuple[str, ...] = ()
    #: What the format itself says, if anything.
    label: str | None = None
    hierarchy: Hierarchy | None = None
    roles: dict[str, str] = field(default_factory=dict)
    #: Of a workbook.
    sheet: str | None = None
    #: Defaults for the reading options.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: Where the pictures that it names are. An uploaded table has no such place.
    folder: Folder | None = None
    #: The column that names those, if it was found by its values.
    picture: str | None = None
    #: Once they are encoded: each row's "thumbnail", or the "fault" for which it has none.
    pictures: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        check_shape(len(self), len(self.columns))

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def block_names(self) -> tuple[str, ...]:
        return () if self.block is None else self.block.schema.numbers

    @property
    def columns(self) -> list[str]:
        return [*self.frame.columns, *self.block_names]

    @cached_property
    def plain(self) -> dict[str, PlainNumbers]:
        """The text columns that hold plain numbers. Their text stays, as 007 may be a code."""
        return plain_columns(self.frame)

    @cached_property
    def typed(self) -> set[str]:
        """The columns that hold numbers already, and are not empty."""
        is_filled = self.frame.select_dtypes(["integer", "floating"], "timedelta").notna().any()
        return set(is_filled.index[is_filled])

    def place(self, position: int) -> str:
        return f"{self.place_word} {self.frame.index[position]}"

    def match(self, names: Iterable[str]) -> list[str | None]:
        """The column that each name means, if any, forgiving spaces and letter case."""
        exact = set(self.columns)
        loose: dict[str, list[str]] = {}
        for column in self.columns:
            loose.setdefault(fold(column), []).append(column)
        found = ([name] if name in exact else loose.get(fold(name), []) for name in names)
        return [columns[0] if len(columns) == 1 else None for columns in found]

    def find(self, name: object) -> str:
        (column,) = self.match([str(name)])
        if column is None:
            raise InputError(
                f"there is no column {quote(name)}.{suggest(str(name), self.columns)} "
                f"The columns are {quote_all(self.columns)}."
            )
        return column

    def find_all(self, name: object) -> list[str]:
        """The column; or, for a struct that was flattened, the columns of its fields."""
        fields = [column for column in self.frame.columns if column.startswith(f"{name}.")]
        return fields if fields and self.match([str(name)]) == [None] else [self.find(name)]

    def column(self, name: str) -> "pd.Series[Any]":
        if self.block is None or name in self.frame:
            return self.frame[name]
        return pd.Series(self.block.number_column(name), self.frame.index, name=name)

    def take(self, rows: Ints) -> "Table":
        if np.array_equal(rows, np.arange(len(self))):
            return self
        block = None if self.block is None else self.block.take(rows)
        pictures = None if self.pictures is None else self.pictures.iloc[rows]
        return replace(self, frame=self.frame.iloc[rows], block=block, pictures=pictures)


def check_shape(rows: int, columns: int) -> None:
    limits.at_most(rows, limits.ROWS, "rows", "Use a sample of them.")
    limits.at_most(columns, limits.COLUMNS, "columns", "Keep the ones that matter.")


def column_names(header: Sequence[object]) -> list[str]:
    """Tidy names, with one made up for each blank. Two columns cannot share a name."""
    names = [tidy(cell_text(name)) or f"Column {at}" for at, name in enumerate(header, 1)]
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"more than one column is called {quote(twice[0])}. Rename or remove one.")
    return names


def from_frame(
    name: str, frame: pd.DataFrame, expected: Collection[str] = (), **details: Any
) -> Table:
    """A column of objects becomes a column for each field, unless it is ``expected`` whole."""
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        details["roles"] = {tidy(str(level)): "id" for level in frame.index.names if level}
        frame = frame.reset_index()
    frame = frame.set_axis(column_names(list(frame.columns)), axis=1)
    given = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    table = Table(name, _flattened(given, set(map(fold, expected))), **details)
    return _with_optional_fields(table, given, expected)


def _with_optional_fields(table: Table, given: pd.DataFrame, expected: Collection[str]) -> Table:
    """An object may leave out a field, and a few rows may all do so."""
    objects = tuple(
        f"{name}."
        for name in given.columns[given.dtypes == np.dtype(object)]
        if all(isinstance(cell, dict) for cell in given[name].dropna())
    )
    fields = [name for name in expected if name.startswith(objects)]
    absent = [name for name, found in zip(fields, table.match(fields), strict=True) if not found]
    if not absent:
        return table
    remark = note("Fields that no row has are read as blank", len(absent), "field", absent[0])
    frame = table.frame.assign(**dict.fromkeys(absent))
    return replace(table, frame=frame, notes=(*table.notes, remark))


def _flattened(frame: pd.DataFrame, kept: set[str]) -> pd.DataFrame:
    for name in frame.columns[frame.dtypes == np.dtype(object)]:
        cells = frame[name].dropna()
        if len(cells) and fold(name) not in kept and all(isinstance(c, dict) for c in cells):
            fields = pd.json_normalize(cells.tolist()).set_axis(cells.index).add_prefix(f"{name}.")
            at = frame.columns.get_loc(name)
            frame = pd.concat([frame.iloc[:, :at], fields, frame.iloc[:, at + 1 :]], axis=1)
    return frame.set_axis(column_names(list(frame.columns)), axis=1)


def from_matrix(
    name: str, matrix: Matrix, names: Sequence[object] | None = None, **details: Any
) -> Table:
    """From a dense or sparse matrix, which is not copied if it already holds floats."""
    matrix = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
    if matrix.ndim == 1 and matrix.dtype.kind in "OUS":
        matrix = matrix[:, None]  # a list of texts
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise InputError("the features must be real values in two dimensions: rows × columns.")
    check_shape(*matrix.shape)
    header = numbered_columns(matrix.shape[1]) if names is None else tuple(column_names(names))
    if len(header) != matrix.shape[1]:
        raise InputError(
            f"the header has {count(len(header), 'name')} for {count(matrix.shape[1], 'column')}."
        )
    if matrix.dtype.kind not in "biuf":
        return from_frame(name, pd.DataFrame(matrix, columns=list(header)), **details)
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    frame = pd.DataFrame(index=pd.RangeIndex(1, matrix.shape[0] + 1))
    return Table(name, frame, Features.from_numbers(matrix, header), **details)


def with_column(table: Table, name: str, values: Any) -> Table:
    values = values.to_numpy() if isinstance(values, pd.Series) else values
    if len(values) != len(table):
        raise InputError(
            f"{name} has {count(len(values), 'value')}, for {count(len(table), 'row')}."
        )
    return replace(table, frame=table.frame.assign(**{name: values}))
