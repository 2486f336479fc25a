"""A review queue: lines for people to decide, with the classes that they may be."""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import count
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.dataset.fingerprints import VALUES, fingerprints
from lbrm.display.results import Result, Section
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.table import Table
from lbrm.io.writing import Writer, writer_for
from lbrm.project.batches import Batch
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies import targets
from lbrm.studies.handout import Handout
from lbrm.studies.queue_file import (
    AUDIT,
    COLUMNS,
    COLUMNS_IN_FRONT,
    DECISION,
    ROWS,
    own_name,
    read_filled_queue,
)
from lbrm.studies.queue_keys import KEY, hash_columns, own_source
from lbrm.studies.study import Study
from lbrm.workflows.review.workbook import write_workbook


@dataclass(frozen=True, eq=False)
class Queue(Result):
    #: With the queue's columns.
    rows: Handout
    hierarchy: Hierarchy
    notes: tuple[str, ...] = ()
    #: The batch's name; and the file to which it was written, if any.
    batch: str = ""
    path: str = ""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def audit_rows(self) -> int:
        """Its lines of the audit."""
        return int(self.rows.frame[AUDIT].sum())

    def figures(self) -> dict[str, Any]:
        coded = int(self.rows.frame[ROWS].sum())
        sizes = {"rows": len(self), "audit_rows": self.audit_rows, "coded_rows": coded}
        return sizes | {"batch": self.batch}

    def sections(self) -> Iterator[Section]:
        yield from ()

    def written(self) -> Iterator[str]:
        coded, audit = int(self.rows.frame[ROWS].sum()), self.audit_rows
        if not len(self):
            yield f"No line needs a decision, so {self.path} is empty."
            return
        yield (
            f"Wrote {count(len(self), 'line')} to {self.path}: first {audit:,} for the audit, then "
            f"{len(self) - audit:,} to review."
            + (f" They code {coded:,} rows." if coded > len(self) else "")
            + " Fill in the column “decision” from the top, and skip no line of the audit. Then "
            "give the file to “lbrm learn”."
        )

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


def queue_of_lines(project: Project, batch: Batch, lines: Sequence[Line]) -> Queue:
    """Some of a batch's lines, in the order given."""
    rising, order = np.unique(np.array([line.row for line in lines], int), return_inverse=True)
    table = project.batches.table(batch, rising)
    rows = Handout.with_pictures(table, batch.picture, order)
    return _make_queue(rows, project.classes.hierarchy, lines, batch.audit_rows)


def queue_of_own_rows(study: Study, rows: Ints, answers: Any, candidates: Any) -> Queue:
    """Of some of a study's own ``rows``, whose labels `learn` then mends in place."""
    values, answers = fingerprints(study.dataset)[:, VALUES], np.broadcast_to(answers, len(rows))
    lines = [
        Line(
            0, at, 0, "own", own_source(values[row]), int(row), 1, (), at + 1, answer, tuple(three)
        )
        for at, (row, answer, three) in enumerate(zip(rows, answers, candidates, strict=True))
    ]
    return _make_queue(Handout(_own_columns(study, rows)), study.hierarchy, lines, 0)


def _make_queue(rows: Handout, tree: Hierarchy, lines: Sequence[Line], audit_rows: int) -> Queue:
    columns = hash_columns(rows.frame.columns)
    cells = [
        (x.answer, *x.candidates, bool(x.draws), "", x.rows, str(x.key(audit_rows, columns)))
        for x in lines
    ]
    added = pd.DataFrame(cells, columns=list(COLUMNS)).astype({AUDIT: bool, ROWS: int})
    own = rows.frame.rename(columns=own_name)
    if own.shape[1] > COLUMNS_IN_FRONT:
        own = own[sorted(own, key=lambda column: _holds_numbers(own[column]))]
    front, back = own.iloc[:, :COLUMNS_IN_FRONT], own.iloc[:, COLUMNS_IN_FRONT:]
    frame = pd.concat([front, added, back], axis=1)
    picture = rows.picture and own_name(rows.picture)
    return Queue(replace(rows, frame=frame, picture=picture), tree)


def reopen_queue(
    table: Table, lookup: NodeLookup, picture: str | None
) -> tuple[Queue, dict[int, int]]:
    """One that was handed back, in its first order; and by place, the nodes that were decided."""
    found = read_filled_queue(table, lookup)
    order = np.argsort(list(map(str, found.keys)), kind="stable")
    rows = Handout.with_pictures(table, picture and table.find(picture), order)
    frame = rows.frame.rename(columns=dict(zip(table.match(COLUMNS), COLUMNS, strict=True)))
    keys = [found.keys[row] for row in order]
    frame = frame.assign(**{AUDIT: [key.is_audit for key in keys], KEY: list(map(str, keys))})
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
