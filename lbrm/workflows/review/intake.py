"""Taking in a file as a batch."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.draws import random_source
from lbrm._utils.errors import InputError, count, option, quote, quote_all, within
from lbrm._utils.parallel import Workers
from lbrm.core.intervals import group_order
from lbrm.dataset.features import Features
from lbrm.dataset.fingerprints import GROUP, fingerprints, text_hashes
from lbrm.dataset.spec import NumberColumn
from lbrm.io.cells import as_text
from lbrm.io.columns.numbers import fit_numbers, read_numbers
from lbrm.io.columns.splitting import read_groups
from lbrm.io.options import Options
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table
from lbrm.project.batches import IDENTITY, Batch, Cells, with_numbers
from lbrm.project.project import Project
from lbrm.studies.handout import plain_numbers
from lbrm.studies.new_data import as_dataset
from lbrm.studies.queue_file import is_queue
from lbrm.studies.queue_keys import KEY, digest
from lbrm.studies.study import Study
from lbrm.workflows.review import beginning, values
from lbrm.workflows.review.earlier_rows import (
    IF_NEW,
    Incoming,
    UnclearRowsError,
    earlier_rows,
    is_correction,
)

_FAR_FEWER = 0.7


@dataclass(frozen=True, eq=False)
class _Read:
    """What a study, or the options before the first one, make of a file."""

    cells: Cells
    #: With each column of numbers as the study reads it.
    as_read: Table
    columns: values.Columns
    id: str | None
    picture: str | None
    groups: Ints | None
    #: None without a study.
    fingerprints: Ints | None = None
    #: The mark that its numbers show, if there is no study to have recorded one.
    decimal: str | None = None


def admit(
    project: Project,
    source: Any,
    reading: Options,
    workers: Workers,
    notes: list[str],
    name: str | None = None,
    cumulative: bool | None = None,
    seed: int = 0,
) -> Batch:
    """The same cells again are the same batch. So is its file with other columns corrected.

    ``cumulative`` says whether rows that equal an earlier batch's are those very rows.
    """
    study, table = project.study(), open_rows(project, source, reading)
    if not len(table):
        raise InputError(f"{table.name}: there is no row to review.")
    if is_queue(table) and table.match([KEY])[0]:
        raise InputError(f"{table.name}: it is a review queue. Give it to “lbrm learn”.")
    cells_hash = _hash_cells(table)
    same = [each for each in project.batches if each.hash == cells_hash and each.is_whole]
    same = [each for each in same if cumulative is not False or each.rows == len(table)]
    known = next(reversed([each for each in same if name in (None, each.name)] or same), None)
    if known and reading.decimal in (None, known.decimal):
        notes.append(f"These rows are the batch {quote(known.name)}, which goes on.")
        return known
    if study:
        read = _with_study(project, study, table, reading.decimal, workers, notes)
    else:
        read = _without_study(project, table, reading.decimal, notes)
    identities = _identities(project, read, cells_hash, reading.decimal, seed)
    notes += _on_repeated_texts(read, identities)
    file = Incoming(read.cells.table, cells_hash, identities, read.fingerprints)
    stem = PurePath(table.name).name.removesuffix(".gz").rsplit(".", 1)[0]
    namesake = known or next((x for x in project.batches if x.name == (name or stem)), None)
    if namesake and (known or cumulative is not False) and is_correction(project, namesake, file):
        project.batches.change_cells(namesake, read.cells, reading.decimal or namesake.decimal)
        notes.append(f"These rows are the batch {quote(namesake.name)}, which takes their cells.")
        return project.batches.get(namesake.id)
    if known:
        raise InputError(
            f"{table.name}: it is the batch {quote(known.name)}, whose numbers were read with "
            "another decimal mark. To read them anew, write them without marks for thousands."
        )
    if name and namesake:
        raise InputError(
            f"{table.name}: the batch {quote(name)} has other rows. Give these another name with "
            + option("batch")
            + "."
        )
    is_new = ~earlier_rows(project, file, cumulative, notes)
    # A project's totals need an audit of all rows. A plain file's serves the promise alone.
    if study and read.fingerprints is not None and not project.keeps_cells:
        identities["is_drawable"] = ~_of_known_groups(study, read.fingerprints, is_new, notes)
    if not len(kept := np.flatnonzero(is_new)) and project.folder:
        raise UnclearRowsError(
            f"{table.name}: every row came in before. If they correct a batch, name it with "
            + option("batch")
            + ". "
            + IF_NEW
        )
    with project.database.transaction():
        free = project.batches.free_name(name or stem)
        if free != (name or stem):
            notes.append(f"The batch {quote(stem)} has other rows, so this one is {quote(free)}.")
        return project.batches.add(
            Cells(read.cells.table.take(kept), read.cells.numbers.iloc[kept]),
            identities[kept],
            name=free,
            hash=cells_hash,
            is_whole=True,
            queue=digest(np.array([int(cells_hash, 16), seed, len(kept)])),
            audit_rows=0,
            picture=read.picture,
            decimal=reading.decimal or read.decimal,
        )


def open_rows(project: Project, source: Any, reading: Options) -> Table:
    if study := project.study():
        predictor = study.predictor(study.policy or study.choose())
        return predictor.table(source, reading.encoding, reading.sheet)
    given = project.beginning.options
    named = [str(name) for name in (given.picture, given.id, *given.roles) if name]
    return read_table(source, reading.encoding, reading.sheet, named)


def _hash_cells(table: Table) -> str:
    """Of the pictures too, since two folders may have the same names in them."""
    kinds: values.Columns = dict.fromkeys(table.columns, "cell")
    if picture := beginning.picture_column(table, Options()):
        kinds = {**kinds, picture: "picture"}
    return digest(values.row_values(table, kinds), letters=12)


def _with_study(
    project: Project,
    study: Study,
    table: Table,
    decimal: str | None,
    workers: Workers,
    notes: list[str],
) -> _Read:
    predictor, spec = study.predictor(study.policy or study.choose()), study.spec
    new = predictor.read(table, decimal, workers=workers)
    predictor.check(new)
    dataset = as_dataset(predictor, new)
    notes += new.notes
    if spec.group and dataset.groups is None:
        raise InputError(
            f"{table.name}: the study’s rows come in groups, and the audit draws those. Add the "
            f"column {quote(spec.group)}."
        )
    cells, picture = _cells(study, table, new.features), spec.picture.name if spec.picture else None
    columns = values.settled_columns(project, study, cells.table)
    as_read = _as_read(study, cells.table, new.features)
    return _Read(cells, as_read, columns, spec.id, picture, dataset.groups, fingerprints(dataset))


def _cells(study: Study, table: Table, features: Features) -> Cells:
    if picture := study.spec.picture:
        column = table.find(table.options.get("picture", picture.name))
        table = replace(table, frame=table.frame.rename(columns={column: picture.name}), options={})
    return Cells(table, plain_numbers(table, study.spec, features))


def _as_read(study: Study, table: Table, features: Features) -> Table:
    names = [each.name for each in study.spec.numbers if isinstance(each, NumberColumn)]
    columns = zip(names, table.match(names), strict=True)
    numbers = {x: features.number_column(name) for name, x in columns if x in table.frame}
    return with_numbers(Cells(table, pd.DataFrame(numbers)))


def recognise(project: Project, table: Table, features: Features) -> tuple[int | None, Ints]:
    """Of rows that are not taken in: the batch that they are, if any, and their values' hashes."""
    study, cells_hash = project.study(), _hash_cells(table)
    batch = next((each.id for each in project.batches if each.hash == cells_hash), None)
    if not study:
        return batch, _values(table, project.setting(values.SETTING) or {}, cells_hash)
    columns = values.settled_columns(project, study)
    return batch, _values(
        _as_read(study, _cells(study, table, features).table, features), columns, cells_hash
    )


def _values(
    table: Table, columns: values.Columns, cells_hash: str, decimal: str | None = None
) -> Ints:
    found = values.row_values(table, columns, decimal)
    for row in np.flatnonzero(found == values.NO_VALUES).tolist():
        found[row] = values.of_one_row(cells_hash, row)
    return found


def _without_study(project: Project, table: Table, decimal: str | None, notes: list[str]) -> _Read:
    options = project.beginning.options
    notes += table.notes
    picture = beginning.picture_column(table, options)
    if table.options:  # pictures in folders, which are no classes here
        table = replace(table, frame=table.frame[[picture]], options={})
    with within(table.name):
        roles = beginning.column_roles(table, replace(options, picture=picture), notes)
        picture = picture and table.find(picture)
        # Now, and from all rows: a fault would otherwise show only once people have decided.
        kept = [name for name in table.frame if roles[name] == "number" and project.keeps_cells]
        numbers = fit_numbers(table, kept, decimal)
        read_numbers(table, numbers, decimal, [])
    marks = {each.decimal for each in numbers} - {None}
    return _Read(
        Cells(table, pd.DataFrame(index=range(len(table)))),
        table,
        beginning.value_columns(roles),
        next((name for name, role in roles.items() if role == "id"), None),
        picture,
        read_groups([table], options.group, notes),
        decimal=marks.pop() if len(marks) == 1 else None,
    )


def _identities(
    project: Project, read: _Read, cells_hash: str, decimal: str | None, seed: int
) -> Any:
    table, random = read.as_read, random_source(seed)
    columns = project.settle(values.SETTING, read.columns)
    missing = values.missing_columns(table, columns)
    if missing and not project.round:  # a study has said so itself
        raise InputError(
            f"{table.name}: it lacks {quote_all(missing)}, which the project’s first batch has. "
            "Add or rename what is missing; cells may be blank."
        )
    found = np.zeros(len(table), IDENTITY)
    found["position"], found["is_drawable"] = np.arange(len(table)), True
    found["line"] = found["value"] = _values(table, columns, cells_hash, decimal)
    if read.id and (column := table.match([read.id])[0]):
        found["id"] = text_hashes(as_text(table.column(column)))
    shuffled: Ints
    if read.groups is None:
        shuffled = random.permutation(len(table))
    else:
        shuffled = group_order(read.groups, random)
    found["order"][shuffled] = np.arange(len(table))
    return found


def _on_repeated_texts(read: _Read, identities: Any) -> list[str]:
    """Only the user knows whether a region or a weight bears on the class."""
    words = [name for name, kind in read.columns.items() if kind == "words"]
    if read.fingerprints is not None or not words or len(read.columns) < 2:
        return []
    distinct = {x: len(np.unique(values.row_values(read.as_read, {x: "words"}))) for x in words}
    text, lines = max(distinct, key=distinct.__getitem__), len(np.unique(identities["line"]))
    if not values.FEW_VALUES < distinct[text] < _FAR_FEWER * lines:
        return []
    others = quote_all(name for name in read.columns if name != text)
    return [
        f"The rows are {lines:,} lines, though {quote(text)} has only {distinct[text]:,} values. "
        f"If the class does not depend on {others}, start the project with "
        + option("ignore")
        + " for each. One decision then codes all rows of a text, and totals can still use them."
    ]


def _of_known_groups(study: Study, new: Ints, is_new: Bools, notes: list[str]) -> Bools:
    if not (study.has_rows and study.spec.group):
        return np.zeros(len(new), bool)
    known = fingerprints(study.dataset, ())[:, GROUP]
    is_related: Bools = np.isin(new[:, GROUP], known[known != 0]) & is_new
    if related := int(is_related.sum()):
        left_out = count(related, "row")
        notes.append(f"The audit is drawn from new groups only, which leaves out {left_out}.")
    return is_related
