"""New rows with their ids, their groups and whatever labels they have."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, option, quote, within
from lbrm._utils.notes import note
from lbrm._utils.parallel import Workers
from lbrm.core.disputes import joint_truth
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.looks import Look
from lbrm.core.metrics import nearest_known, new_class_under
from lbrm.dataset.copies import find_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.spec import LabelSpec, TableSpec
from lbrm.io.cells import as_text, is_blank
from lbrm.io.columns.splitting import read_groups
from lbrm.io.labels.nodes import UNLABELLED, LabelColumns
from lbrm.io.tables.table import Table
from lbrm.studies.handout import join_tables
from lbrm.studies.predictor import NewRows, Predictor
from lbrm.studies.queue_file import (
    CANDIDATE_COLUMNS,
    DECISION,
    FilledQueue,
    is_queue,
    read_filled_queue,
)
from lbrm.studies.queue_keys import KEY, Key, audit_sample, look_at_audit


@dataclass(frozen=True, eq=False)
class NewData:
    #: As it was given, without the columns that reading adds.
    table: Table
    rows: NewRows
    #: Of every row. One without a label has the root.
    dataset: Dataset
    #: The positions of the rows that have one.
    labelled: Ints
    label_columns: tuple[str, ...]
    #: Also if they are a queue's decisions outside its audit, which are not among the rows.
    has_labels: bool
    look: Look
    #: Each row's, if they are the audit of a review queue.
    keys: tuple[Key, ...] = ()

    @property
    def is_audit(self) -> bool:
        return bool(self.keys)

    @property
    def spec(self) -> TableSpec:
        assert self.dataset.spec
        return self.dataset.spec

    def __len__(self) -> int:
        return len(self.table)


def read_new_data(
    predictor: Predictor,
    tables: Sequence[Table],
    label: str | Sequence[str],
    decimal: str | None,
    workers: Workers,
) -> NewData:
    """Of one table of rows, or of any number of filled copies of a queue."""
    for table in tables:
        if not len(table):
            raise InputError(f"{table.name}: there is no row to check.")
    others = [x for x in tables if not (is_queue(x) and any(x.match([KEY, CANDIDATE_COLUMNS[0]])))]
    if not (label or others):
        copies = [read_filled_queue(table, predictor.lookup) for table in tables]
        return _read_audit(predictor, copies, decimal, workers)
    if len(tables) > 1:
        raise InputError(
            f"{(others or tables)[0].name}: several files are checked together only if each is a "
            "filled copy of a review queue."
        )
    (table,) = tables
    rows, spec = predictor.read(table, decimal, workers=workers), predictor.spec.labels
    if label:
        with within(table.name):
            columns = tuple(map(table.find, [label] if isinstance(label, str) else label))
        spec = replace(spec, columns=columns, layout="")
    spec = replace(spec, columns=spec.columns or ("label",))
    labelled, truth = _labels(table, spec, predictor.hierarchy, rows.notes)
    labels = np.full(len(table), ROOT)
    labels[labelled] = truth
    dataset = replace(as_dataset(predictor, rows), labels=labels)
    if len(labelled):
        dataset = replace(dataset, copies=find_copies(dataset, trains=False))
    look = Look.at(len(labelled), len(table))
    return NewData(table, rows, dataset, labelled, spec.columns, len(labelled) > 0, look)


def _one_of_each_line(
    predictor: Predictor, copies: Sequence[FilledQueue]
) -> tuple[Table, list[Key], Ints]:
    """With its key, and what its decisions in all the ``copies`` come to."""
    first, decided, tables = dict[tuple[object, ...], Key](), defaultdict(list), []
    for copy in copies:
        new = []
        for at, (key, node) in enumerate(zip(copy.keys, copy.nodes.tolist(), strict=True)):
            if (line := (key.queue, *key.row, key.is_audit)) not in first:
                first[line] = key
                new.append(at)
            if node != ROOT:
                decided[key.queue, *key.row].append((key.settles, node))
        own = replace(copy.table, frame=copy.table.frame.drop(columns=list(copy.added)))
        tables.append(own.take(np.array(new, int)))
    nodes = np.full(len(first), ROOT)
    for at, key in enumerate(first.values()):
        if made := decided[key.queue, *key.row]:
            latest = (node for settles, node in made if settles == max(made)[0])
            nodes[at] = joint_truth(predictor.hierarchy, latest)
    picture = predictor.spec.picture and tables[0].match([predictor.spec.picture.name])[0]
    return join_tables(tables, picture or None), list(first.values()), nodes


def _read_audit(
    predictor: Predictor, copies: Sequence[FilledQueue], decimal: str | None, workers: Workers
) -> NewData:
    """A row for each time that a line was drawn. Without an audit, the lines stay, unlabelled."""
    table, line_keys, nodes = _one_of_each_line(predictor, copies)
    decided = np.flatnonzero(nodes != ROOT)
    sample = {key for _, key in audit_sample([line_keys[at] for at in decided])}
    drawn = [
        (at, key._replace(place=draw, later_draws=()))
        for at, key in enumerate(line_keys)
        for draw in key.draws
    ]
    lines, keys = zip(*(drawn or enumerate(line_keys)), strict=True)
    table = table.take(np.array(lines))
    rows = predictor.read(table, decimal, workers=workers)
    labelled = np.flatnonzero([key in sample for key in keys])
    planned = {key.queue: key.planned_rows for key in sorted(line_keys, key=_planned_rows)}
    look = look_at_audit(sample, sum(planned.values()))
    rows.notes.append(
        f"This is a review queue, so only its {count(len(drawn), 'audit row')} can speak for new "
        "rows."
    )
    if look.skipped:
        rows.notes.append(
            f"Skipped in the midst of the audit: {count(look.skipped, 'row')}. The verdict allows "
            "for each of those being wrong."
        )
    labels = np.full(len(table), ROOT)
    labels[labelled] = nodes[list(lines)][labelled]
    dataset = replace(as_dataset(predictor, rows), labels=labels)
    return NewData(table, rows, dataset, labelled, (DECISION,), len(decided) > 0, look, keys)


def _planned_rows(key: Key) -> int:
    return key.planned_rows


def as_dataset(predictor: Predictor, rows: NewRows) -> Dataset:
    """With their ids and groups, and the root for every label."""
    spec, table, extras = predictor.spec, rows.table, {}
    for name in filter(None, (spec.id, spec.group)):
        (column,) = table.match([name])
        if column and not is_blank(cells := as_text(table.column(column))).all():
            extras[name] = cells.mask(is_blank(cells), "").reset_index(drop=True)
    return Dataset(
        predictor.hierarchy,
        np.full(len(table), ROOT),
        rows.features,
        pd.DataFrame(extras),
        spec.id if spec.id in extras else None,
        imported=predictor.imported,
        spec=spec,
        groups=read_groups([table], spec.group if spec.group in extras else None, rows.notes),
    )


def _labels(table: Table, spec: LabelSpec, tree: Hierarchy, notes: list[str]) -> tuple[Ints, Ints]:
    """The positions of the rows that have a label, and their truth."""
    columns = list(filter(None, table.match(spec.columns)))
    if not any(as_text(table.column(name)).str.strip().ne("").any() for name in columns):
        return np.empty(0, int), np.empty(0, int)
    grown, (nodes,) = LabelColumns([table], spec, notes).extend(tree)
    positions = np.flatnonzero(nodes != UNLABELLED)
    truth = nodes[positions]
    if len(new := np.flatnonzero(truth >= len(tree))):
        example = grown.paths[truth[new[0]]]
        ancestors = nearest_known(grown, truth[new], np.arange(len(grown)) < len(tree))
        is_all_new = len(new) == len(truth) and not ancestors.any()
        if is_all_new and table.options:  # pictures may be sorted by day or by camera
            what = "The folders are not the study’s classes, so these pictures have no labels"
            notes.append(note(what, len(new), "picture", example))
            return np.empty(0, int), np.empty(0, int)
        if is_all_new:
            raise InputError(
                f"{table.name}: no label is in the study’s hierarchy, not even in part; one is "
                f"{quote(example)}. Name the right column with " + option("label") + "."
            )
        what = "For a class that the study lacks, only the nearest known class above it is right"
        notes.append(note(what, len(new), "row", example))
        truth[new] = new_class_under(tree, ancestors)
    return positions, truth
