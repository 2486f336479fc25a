"""A review queue: rows for people to decide, with the classes that they may be."""

import io
import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.fingerprints import fingerprints
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.table import Table
from lbrm.io.writing import Writer, writer_for
from lbrm.studies import targets
from lbrm.studies.handout import Handout
from lbrm.studies.queue_file import (
    ANSWER,
    AUDIT,
    CANDIDATE_COLUMNS,
    COLUMNS,
    COLUMNS_IN_FRONT,
    DECISION,
    own_name,
    read_decisions,
)
from lbrm.studies.queue_keys import KEY, Key, digest, hash_columns, own_source
from lbrm.studies.study import Study
from lbrm.workflows.review.workbook import write_workbook

_NAMING_ROWS = 20


@dataclass(frozen=True, eq=False)
class Queue:
    #: With the queue's columns.
    rows: Handout
    hierarchy: Hierarchy
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def audit_rows(self) -> int:
        return int(self.rows.frame[AUDIT].sum())

    def decided(self, decisions: Any) -> "Queue":
        """With a text for each row; "" where there is no decision."""
        return replace(self, rows=self.rows.assign({DECISION: decisions}))

    def save(self, path: str | os.PathLike[str]) -> list[str]:
        """Returns a note, if people's decisions had to be copied out of the way."""
        targets.check_target(path, targets.queue(bool(self.rows.picture)))
        notes = targets.keep_decisions(Path(path))
        self.rows.save(path, self._writer)
        return notes

    def as_file(self) -> bytes:
        """A workbook; or, with pictures, a zip that holds one."""
        stream, name = io.BytesIO(), "queue.xlsx"
        if self.rows.picture:
            self.rows.zip(stream, name, self._writer)
        else:
            self._writer(name, len(self))([self.rows.frame], stream)
        return stream.getvalue()

    def _writer(self, name: str, rows: int) -> Writer:
        write = writer_for(name, rows)
        is_workbook = PurePath(name).suffix.lower() == ".xlsx"
        return partial(write_workbook, self.hierarchy) if is_workbook else write


def make_queue(
    rows: Handout,
    hierarchy: Hierarchy,
    answers: Any,
    candidates: Any,
    audit_rows: int,
    sources: list[tuple[str, int]],
) -> Queue:
    """The first rows are the audit. ``candidates`` are paths, as rows × 3; "" where there is none.

    ``sources`` says where each row came from, as a `Key` does.
    """
    is_audit = np.arange(len(rows)) < audit_rows
    # Queues with the same audit, however long they are, are one queue to whoever counts skips.
    first = [str(source) for source in sources[: min(audit_rows, _NAMING_ROWS)]]
    name = digest(pd.util.hash_array(np.array(first, object)))
    drawn = int(is_audit.sum()), hash_columns(rows.frame.columns)
    keys = [
        str(Key(name, bool(is_audit[at]), at + 1, *source, *drawn))
        for at, source in enumerate(sources)
    ]
    added = pd.DataFrame(
        {ANSWER: answers}
        | dict(zip(CANDIDATE_COLUMNS, np.transpose(candidates), strict=True))
        | {AUDIT: is_audit, DECISION: "", KEY: keys}
    )
    own = rows.frame.rename(columns=own_name)
    if own.shape[1] > COLUMNS_IN_FRONT:
        own = own[sorted(own, key=lambda column: _holds_numbers(own[column]))]
    front, back = own.iloc[:, :COLUMNS_IN_FRONT], own.iloc[:, COLUMNS_IN_FRONT:]
    frame = pd.concat([front, added, back], axis=1)
    picture = rows.picture and own_name(rows.picture)
    return Queue(replace(rows, frame=frame, picture=picture), hierarchy)


def queue_of_own_rows(study: Study, rows: Ints, answers: Any, candidates: Any) -> Queue:
    """Of some of a study's own ``rows``, whose labels `learn` then mends in place."""
    prints = fingerprints(study.dataset)
    sources = [(own_source(prints[row]), int(row)) for row in rows]
    shown = Handout(_own_columns(study, rows))
    return make_queue(shown, study.hierarchy, answers, candidates, 0, sources)


def reopen_queue(
    table: Table, lookup: NodeLookup, picture: str | None
) -> tuple[Queue, dict[int, int]]:
    """One that was handed back, in its first order; and by place, the nodes that were decided."""
    found = read_decisions(table, lookup)
    order = np.argsort(list(map(str, found.keys)), kind="stable")
    rows = Handout.with_pictures(table, picture and table.find(picture), order)
    frame = rows.frame.rename(columns=dict(zip(table.match(COLUMNS), COLUMNS, strict=True)))
    keys = [str(found.keys[row]) for row in order]
    frame = frame.assign(**{AUDIT: found.is_audit[order], KEY: keys})
    frame = frame.assign(**{name: "" for name in COLUMNS if name not in frame})
    decided = {at: node for at, node in enumerate(found.nodes[order].tolist()) if node != ROOT}
    return Queue(replace(rows, frame=frame), lookup.hierarchy), decided


def _own_columns(study: Study, rows: Ints) -> pd.DataFrame:
    """What a person can judge them by."""
    data, (rising, order) = study.dataset, np.unique(rows, return_inverse=True)
    frame = pd.DataFrame(index=range(len(rising)))
    if study.has_rows and not data.imported:
        frame = data.features.take(rising).frame().drop(columns=list(study.spec.embeddings))
    if data.id_column or not data.features.schema.texts:
        frame.insert(0, data.id_column or "row number", data.titles(rising))
    return frame.iloc[order].reset_index(drop=True)


def _holds_numbers(cells: "pd.Series[Any]") -> bool:
    return bool(pd.to_numeric(cells.head(20).astype(str), errors="coerce").notna().any())
