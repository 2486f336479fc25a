"""New rows with their ids, their groups and whatever labels they have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, option, quote, within
from lbrm._utils.notes import note
from lbrm._utils.parallel import Workers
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
from lbrm.studies.predictor import NewRows, Predictor
from lbrm.studies.queue_file import CANDIDATE_COLUMNS, DECISION, Decisions, is_queue, read_decisions
from lbrm.studies.queue_keys import KEY, look_at_audit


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
    #: Whether the rows are the audit of a review queue.
    is_audit: bool = False

    @property
    def spec(self) -> TableSpec:
        assert self.dataset.spec
        return self.dataset.spec

    def __len__(self) -> int:
        return len(self.table)


def read_new_data(
    predictor: Predictor,
    source: Any,
    label: str | Sequence[str],
    decimal: str | None,
    encoding: str | None,
    sheet: str | None,
    workers: Workers,
) -> NewData:
    table = predictor.table(source, encoding, sheet)
    if not len(table):
        raise InputError(f"{table.name}: there is no row to check.")
    if not label and is_queue(table) and any(table.match([KEY, CANDIDATE_COLUMNS[0]])):
        return _read_audit(predictor, read_decisions(table, predictor.lookup), decimal, workers)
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


def _read_audit(
    predictor: Predictor, queue: Decisions, decimal: str | None, workers: Workers
) -> NewData:
    """The other rows of a queue were picked. Without an audit they stay, but unlabelled."""
    audit = queue.take(queue.is_audit) if queue.is_audit.any() else queue
    rows = predictor.read(audit.table, decimal, workers=workers)
    labelled = np.flatnonzero(audit.is_audit & audit.is_decided)
    look = look_at_audit([audit.keys[row] for row in labelled], queue.keys)
    rows.notes.append(
        f"This is a review queue, so only its {count(queue.is_audit.sum(), 'audit row')} can speak "
        "for new rows."
    )
    if look.skipped:
        rows.notes.append(
            f"Skipped in the midst of the audit: {count(look.skipped, 'row')}. The verdict allows "
            "for each of those being wrong."
        )
    dataset = replace(as_dataset(predictor, rows), labels=audit.nodes)
    has_labels = bool(queue.is_decided.any())
    return NewData(
        audit.table, rows, dataset, labelled, (DECISION,), has_labels, look, is_audit=True
    )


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
