"""Reading decided lines as rows of a dataset."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Ints
from lbrm._utils.errors import InputError, count, quote
from lbrm._utils.notes import note
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import join_features
from lbrm.dataset.fingerprints import GROUP, fingerprints
from lbrm.io.cells import as_text, fold
from lbrm.io.columns.roles import all_roles, given_roles
from lbrm.io.options import Options
from lbrm.io.tables.table import Table
from lbrm.project.batches import Batch
from lbrm.project.decisions import Resolution, State
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies.new_data import as_dataset
from lbrm.studies.queue_keys import KEY, Key
from lbrm.studies.study import Study
from lbrm.workflows.review import beginning, coding_index
from lbrm.workflows.review.values import SETTING


@dataclass(frozen=True)
class Wanted:
    """A decided line, and the keys of the rows that the study still lacks for it."""

    line: Line
    label: "Label"
    keys: list[Key]


class Label(NamedTuple):
    """As a `Dataset` has them. A line that is not settled has a negative truth."""

    label: int
    truth: int

    @classmethod
    def of(cls, resolution: Resolution, tree: Hierarchy, nodes: Mapping[str, int]) -> Self:
        node = nodes[resolution.path] if resolution.path else ROOT
        if resolution.state == State.DECIDED:
            return cls(int(tree.label_nodes[node]), int(tree.label_nodes[node]))
        return cls(node if resolution.state == State.SPLIT else ROOT, node - len(tree))


def _by_batch(
    project: Project, wanted: Sequence[Wanted]
) -> Iterator[tuple[Batch, Table, list[Wanted]]]:
    """One batch's lines at a time, with a row of cells for each."""
    in_order = sorted(wanted, key=lambda each: (each.line.batch, each.line.row))
    for number, group in groupby(in_order, lambda each: each.line.batch):
        batch, some = project.batches.get(number), list(group)
        yield batch, project.batches.table(batch, np.array([x.line.row for x in some])), some


def first_rows(project: Project, wanted: Sequence[Wanted], workers: Workers) -> Dataset:
    batches, tables, lists = zip(*_by_batch(project, wanted), strict=True)
    lines = [each for some in lists for each in some]
    if len(tables) > 1:
        tables = _with_common_columns(project, tables)
    options = replace(
        project.beginning.options, picture=batches[0].picture, decimal=batches[0].decimal
    )
    options = _as_the_batch_showed(project, tables[0], options)
    if coding_index.has_index(project):
        column = coding_index.index_column(project, beginning.word_columns(project, tables[0]))
        options = replace(options, roles={**options.roles, column: "text"})
    tree, nodes = project.classes.hierarchy, np.array([each.label.label for each in lines])
    # Reading wants a class for every row. A line that has none gets a leaf for the moment.
    is_settled = np.array([each.label.truth >= 0 for each in lines])
    nodes = np.where(is_settled, nodes, np.resize(tree.leaves, len(nodes)))
    dataset = beginning.first_dataset(tables, nodes, project.classes, options, workers)
    numbers = dict(zip(dataset.hierarchy.paths, range(len(dataset.hierarchy)), strict=True))
    grown, read = dataset.hierarchy, dataset.extras[KEY].astype(int).to_numpy()
    given = np.array([each.label for each in lines])[read]
    labels, above = np.array([numbers[path] for path in tree.paths])[given.T]
    labels = np.where(is_settled[read], dataset.labels, labels)
    truth = np.where(is_settled[read], labels, above - len(grown))
    return _expanded(with_labels(dataset, labels, truth), lines)


def _as_the_batch_showed(project: Project, table: Table, options: Options) -> Options:
    """Its decided lines alone may suggest other columns to learn from than all its rows did."""
    kinds = project.setting(SETTING) or {}
    wanted = dict(zip(table.match(kinds), kinds.values(), strict=True))
    given = given_roles(table, options)
    guessed = beginning.value_columns(all_roles(table, given, False, []))
    unwanted = [name for name in guessed if kinds and name not in (*wanted, *given)]
    missed = {
        name: "text" if kind == "words" else "number"
        for name, kind in wanted.items()
        if name and name not in (*guessed, *given)
    }
    return replace(options, ignore=(*options.ignore, *unwanted), roles={**missed, **options.roles})


def _with_common_columns(project: Project, tables: Sequence[Table]) -> tuple[Table, ...]:
    """Batches may differ in the columns that no model sees, and in how they spell a header."""
    first = tables[0]
    needed = first.match(project.setting(SETTING))
    names = [x for x in first.frame if x in needed or all(any(t.match([x])) for t in tables)]
    return tuple(
        replace(table, frame=table.frame[list(map(table.find, names))].set_axis(names, axis=1))
        for table in tables
    )


def with_labels(dataset: Dataset, labels: Ints, truth: Ints) -> Dataset:
    original = None if np.array_equal(labels, truth) else truth
    return replace(dataset, labels=labels, original_labels=original)


def further_rows(
    project: Project, study: Study, wanted: Sequence[Wanted], workers: Workers, notes: list[str]
) -> Iterator[Dataset]:
    for batch, table, some in _by_batch(project, wanted):
        yield _expanded(_read(study, batch, table, some, workers, notes), some)


def _read(
    study: Study,
    batch: Batch,
    table: Table,
    lines: Sequence[Wanted],
    workers: Workers,
    notes: list[str],
) -> Dataset:
    """A row for each line, whose number is in the column `KEY`."""
    predictor = study.predictor(study.policy or study.choose())
    rows = predictor.read(table, batch.decimal, workers=workers)
    predictor.check(rows)
    dataset, table = as_dataset(predictor, rows), rows.table
    if study.spec.group and dataset.groups is None:
        raise InputError(f"{table.name}: the study needs the column {quote(study.spec.group)}.")
    names = list(study.dataset.extras.columns)
    columns = zip(names, table.match(names), strict=True)
    extras = {name: as_text(table.column(column)).to_numpy() for name, column in columns if column}
    extras[KEY] = np.arange(len(lines)).astype(str)
    labels, truth = np.array([each.label for each in lines]).T
    dataset = with_labels(replace(dataset, extras=pd.DataFrame(extras, dtype="str")), labels, truth)
    if table.pictures is None:
        return dataset
    dataset = replace(dataset, thumbnails=tuple(table.pictures["thumbnail"]))
    return dataset.take(np.flatnonzero(_readable(table, table.pictures["fault"], notes)))


def _readable(table: Table, faults: "pd.Series[str]", notes: list[str]) -> Bools:
    if len(faulty := np.flatnonzero(faults != "")):
        example = f"{table.place(faulty[0])}: {faults.iloc[faulty[0]]}"
        if len(faulty) == len(table):
            raise InputError(
                f"{table.name}: none of its {count(len(table), 'picture')} can be read "
                f"({example}). Keep the queue in the folder to which it was written."
            )
        notes.append(note("Not learned, for want of a picture", len(faulty), "row", example))
    return (faults == "").to_numpy()


def _expanded(dataset: Dataset, lines: Sequence[Wanted]) -> Dataset:
    """With a row for each of a line's keys, in the order of the queue.

    A line's later rows are other rows of the batch, so they are no copies and of no known group.
    """
    listed = [
        (str(key), row, is_later)
        for row, number in enumerate(dataset.extras[KEY])
        for is_later, key in enumerate(lines[int(number)].keys)
    ]
    keys, rows, later = map(np.array, zip(*sorted(listed), strict=True))
    taken = replace(dataset, features=dataset.features.loaded()).take(rows)
    extras = taken.extras.assign(**{KEY: keys}).reset_index(drop=True)
    if taken.spec and taken.spec.group:
        extras.loc[later > 0, [fold(name) == fold(taken.spec.group) for name in extras]] = ""
    if taken.copies is not None:
        apart = len(dataset) + np.arange(len(taken))
        taken = replace(taken, copies=np.where(later > 0, apart, taken.copies))
    return replace(taken, extras=extras)


def joined_rows(datasets: list[Dataset]) -> Dataset:
    """With what the first one says of them all.

    New rows have a weight of 1. None is a copy: where a new batch repeats values, so will the next.
    """
    first, rows = datasets[0], sum(map(len, datasets))
    extras = [each.extras.reset_index(drop=True).reindex(range(len(each))) for each in datasets]
    joined = replace(
        first,
        labels=np.concatenate([each.labels for each in datasets]),
        features=join_features([each.features for each in datasets]),
        extras=pd.concat(extras, ignore_index=True).fillna("").astype("str"),
        thumbnails=tuple(picture for each in datasets for picture in each.thumbnails),
    )
    new = np.arange(len(first), rows)
    if first.copies is not None:
        joined = replace(joined, copies=np.append(first.copies, first.copies.max() + 1 + new))
    joined = with_labels(joined, joined.labels, np.concatenate([each.truth for each in datasets]))
    if first.weights is not None:
        joined = replace(joined, weights=np.append(first.weights, np.ones(len(new))))
    if first.groups is not None:
        names = fingerprints(joined, ())[:, GROUP]
        groups = pd.factorize(names)[0]
        groups[names == 0] = len(groups) + np.arange(np.count_nonzero(names == 0))
        joined = replace(joined, groups=pd.factorize(groups)[0])
    return joined
