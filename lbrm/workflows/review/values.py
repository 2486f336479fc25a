"""Which rows have the same values. They are one line, and one decision codes them all."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError
from lbrm.dataset.features import folded
from lbrm.dataset.fingerprints import number_hashes
from lbrm.dataset.spec import NumberColumn, TableSpec
from lbrm.dataset.telling import equal_rows_disagree
from lbrm.io.cells import as_text, is_typed, map_distinct, tidy
from lbrm.io.columns.numbers import fit_numbers, read_numbers
from lbrm.io.columns.roles import propose_role
from lbrm.io.folders import Reader
from lbrm.io.tables.table import Table
from lbrm.project.project import Project
from lbrm.studies.study import Study

#: How each column's cells are compared. A "cell" is a number if it is plainly one, or else words.
Columns: TypeAlias = Mapping[str, Literal["number", "words", "picture", "cell"]]
#: A project sets them with its first batch, and follows its first round if that sees others.
SETTING = "value_columns"
#: The hash of a row that has no value at all, and so is like no other.
NO_VALUES = 0
FEW_VALUES = 20
#: Fewer rows do not show what their columns tell.
FEWEST_JUDGED_ROWS = 50


def columns_of(study: Study, table: Table | None = None) -> Columns:
    """Those that the model sees; or none, if equal rows mostly differ in class.

    An imported model's answers make two rows one only with their id and the ``table``'s texts,
    since the ids may start anew each month.
    """
    spec = study.spec
    if not study.dataset.imported:
        is_judged = study.has_rows and len(study.dataset) >= FEWEST_JUDGED_ROWS
        return {} if is_judged and equal_rows_disagree(study.dataset) else _kinds(spec)
    if not spec.id:
        return {}
    words = [name for name in table.frame if _tells_rows_apart(table, name)] if table else []
    others = set(words) - set(table.match([spec.id, *spec.given_columns]) if table else ())
    return {**dict.fromkeys(sorted(others), "words"), **_kinds(spec), spec.id: "words"}


def settled_columns(project: Project, study: Study, table: Table | None = None) -> Columns:
    """The project's. Only before its first batch must the study's rows be looked at."""
    columns = project.setting(SETTING)
    return columns_of(study, table) if columns is None else columns


def missing_columns(table: Table, columns: Columns) -> list[str]:
    return [name for name, own in zip(columns, table.match(columns), strict=True) if not own]


def _tells_rows_apart(table: Table, column: str) -> bool:
    """As a text or a title does, and a region or a weight does not."""
    role = propose_role(table, column)[0]
    is_varied = as_text(table.frame[column]).nunique() > min(FEW_VALUES, len(table) / 2)
    return role == "text" or (role == "category" and is_varied)


def _kinds(spec: TableSpec) -> Columns:
    numbers = {column.name for column in spec.numbers if isinstance(column, NumberColumn)}
    picture = spec.picture.name if spec.picture else None
    return {
        name: "picture" if name == picture else "number" if name in numbers else "words"
        for name in spec.given_columns
    }


def row_values(table: Table, columns: Columns, decimal: str | None = None) -> Ints:
    """A hash for each row, whatever the order of the columns, a text's case and its spacing."""
    pairs = zip(table.match(columns), columns, strict=True)
    names = {column: name for column, name in pairs if column}
    total, is_blank = np.zeros(len(table), np.uint64), np.ones(len(table), bool)
    for column in filter(table.frame.__contains__, names):
        kind, factor = columns[names[column]], _factors([names[column]])
        numbers = _plain_numbers(table, column) if kind in ("number", "cell") else None
        if kind == "number" and numbers is None:
            with suppress(InputError):
                (numbers,) = read_numbers(table, fit_numbers(table, [column], decimal), decimal, [])
        if numbers is not None:
            total += number_hashes(numbers[:, None], factor)
            is_blank &= np.isnan(numbers)
        else:
            texts = _picture_hashes(table, column) if kind == "picture" else _words(table, column)
            total += pd.util.hash_array(texts.to_numpy(object)) * factor
            is_blank &= (texts == "").to_numpy()
    in_block = [at for at, column in enumerate(table.block_names) if column in names]
    if table.block is not None and in_block:
        block = table.block.select(np.array(in_block))
        factors = _factors([names[column] for column in block.schema.numbers])
        chunks = block.chunks(block.block_rows)
        total += np.concatenate([number_hashes(chunk.numbers, factors) for chunk in chunks])
        is_blank[:] = False
    return np.where(is_blank, NO_VALUES, total.view(np.int64) | 1)


def of_one_row(source: str, position: int) -> int:
    """In place of `NO_VALUES`."""
    return int(hashlib.sha256(f"{source} {position}".encode()).hexdigest()[:15], 16) | 1


def _factors(names: list[str]) -> Ints:
    return pd.util.hash_array(np.array(names, object)) | np.uint64(1)


def _plain_numbers(table: Table, column: str) -> Floats | None:
    if is_typed(table.frame[column]):
        return table.frame[column].to_numpy(float, na_value=np.nan)
    return table.plain[column].values if column in table.plain else None


def _words(table: Table, column: str) -> "pd.Series[str]":
    return map_distinct(as_text(table.frame[column]), lambda text: folded(tidy(text)))


def _picture_hashes(table: Table, column: str) -> "pd.Series[str]":
    """Of the files' contents, since next month's 1.jpg is another picture."""
    names = as_text(table.frame[column]).str.strip()
    if table.folder is None:
        return names.str[:0]
    with table.folder.reader() as read:
        return map_distinct(names, partial(_content_hash, read))


def _content_hash(read: Reader, name: str) -> str:
    try:
        return hashlib.sha256(read(name)).hexdigest() if name else ""
    except InputError:
        return ""


def follow_columns(project: Project, columns: Columns) -> None:
    """From now on, rows that agree in these are the same. Earlier lines stay as they are."""
    if project.setting(SETTING) in (None, columns) or not project.keeps_cells:
        return
    with project.database.transaction():
        for batch in project.batches:
            found = row_values(project.batches.table(batch), columns, batch.decimal)
            before = project.batches.identities(batch)["value"]
            project.batches.change_values(batch, np.where(found == NO_VALUES, before, found))
        project.change(SETTING, columns)
        project.decisions.resolve()


def study_values(project: Project, study: Study, rows: Ints) -> Ints:
    """Of some of the study's rows; `NO_VALUES` where it has not kept the cells themselves."""
    columns = settled_columns(project, study)
    if not (study.has_rows and len(rows) and set(columns) <= set(study.spec.schema.names)):
        return np.full(len(rows), NO_VALUES)
    features = study.dataset.features.take(rows)
    return row_values(Table("", features.words, features), columns)


def starting_labels(project: Project) -> dict[int, int]:
    """From values to a class, where the project began with rows that agree on one leaf."""
    if not (study := project.study()):
        return {}
    rows, features = np.arange(project.setting("start_rows") or 0), study.dataset.features
    if texts := list(features.schema.texts):  # whoever labelled a blank text knew more than we do
        rows = rows[(features.words[texts].iloc[rows] != "").any(axis=1).to_numpy()]
    labels = pd.Series(study.dataset.labels[rows]).groupby(study_values(project, study, rows))
    agreed = labels.first()[labels.nunique() == 1].drop(NO_VALUES, errors="ignore")
    return dict(agreed[study.hierarchy.is_leaf[agreed]].items())
