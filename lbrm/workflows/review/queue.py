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
from lbrm.io.writing import Writer, writer_for
from lbrm.project.batches import Batch
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies import own_files, targets
from lbrm.studies.answers import CANDIDATES
from lbrm.studies.handout import Handout
from lbrm.studies.queue_file import (
    AUDIT,
    CANNOT_BE_CODED,
    COLUMNS,
    COLUMNS_IN_FRONT,
    DECISION,
    EARLIER,
    ROWS,
    own_name,
)
from lbrm.studies.queue_keys import Key, hash_columns, own_source
from lbrm.studies.study import Study
from lbrm.workflows.review.open_lines import OpenLine, earlier_decisions
from lbrm.workflows.review.workbook import write_workbook


@dataclass(frozen=True, eq=False)
class Queue(Result):
    #: With the queue's columns.
    rows: Handout
    hierarchy: Hierarchy
    notes: tuple[str, ...] = ()
    #: The batch's name; and the files to which it was written, if any.
    batch: str = ""
    paths: tuple[str, ...] = ()
    #: The columns that a workbook hides.
    hidden: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def audit_rows(self) -> int:
        """Its lines of the audit."""
        return int(self.rows.frame[AUDIT].sum())

    def figures(self) -> dict[str, Any]:
        coded = int(self.rows.frame[ROWS].sum())
        sizes = {"rows": len(self), "audit_rows": self.audit_rows, "coded_rows": coded}
        return sizes | {"batch": self.batch, "files": list(self.paths)}

    def sections(self) -> Iterator[Section]:
        yield from ()

    def written(self) -> Iterator[str]:
        frame, audit, files = self.rows.frame, self.audit_rows, ", ".join(self.paths)
        if not len(self):
            yield f"No line needs a decision, so {files} is empty."
            return
        again, coded = (
            int(frame[EARLIER].ne("").sum()) if EARLIER in frame else 0,
            frame[ROWS].sum(),
        )
        yield (
            f"Wrote {count(len(self), 'line')} to {files}: "
            + (f"{again:,} to settle, " if again else "")
            + f"{audit:,} for the audit, then {len(self) - audit - again:,} to review."
            + (f" They code {coded:,} rows." if coded > len(self) else "")
            + " Fill in the column “decision” from the top"
            + (", and skip no line of the audit." if audit else ".")
            + f" Then give the {'files' if len(self.paths) > 1 else 'file'} to “lbrm learn”."
        )

    def shares(self, people: int, overlap: int) -> list["Queue"]:
        """Dealt out in turn, so that each has its part of the audit.

        All get the first ``overlap`` new lines. Those are random, and so show how well they agree.
        """
        frame = self.rows.frame
        is_new = frame[EARLIER] == "" if EARLIER in frame else np.ones(len(self), bool)
        common = np.flatnonzero(is_new)[:overlap]
        dealt = np.setdiff1d(np.arange(len(self)), common)
        return [
            replace(self, rows=self.rows.take(np.union1d(common, dealt[turn::people])))
            for turn in range(people)
        ]

    def save(self, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Returns a note, if people's decisions had to be copied out of the way."""
        targets.check_target(path, targets.queue(bool(self.rows.picture)))
        notes = targets.keep_decisions(Path(path))
        self.rows.save(path, self._writer)
        own_files.remember(Path(path))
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
        return partial(write_workbook, self.hierarchy, self.hidden) if is_workbook else write


def queue_of_lines(project: Project, batch: Batch, lines: Sequence[OpenLine]) -> Queue:
    """In the order given. They may be of other batches too."""
    classes = project.classifications.present
    rows = rows_of(project, batch, [each.line for each in lines])
    earlier = [" | ".join(earlier_decisions(project, each)) for each in lines]
    queue = _make_queue(rows, classes.hierarchy, classes.number, lines, batch.audit_rows, earlier)
    return replace(queue, hidden=tuple(map(own_name, leading_columns(project.study()))))


def leading_columns(study: Study | None) -> tuple[str, ...]:
    """An imported model's own answers, which would lead whoever decides the audit."""
    return study.spec.given_columns if study and study.dataset.imported else ()


def rows_of(project: Project, batch: Batch, lines: Sequence[Line]) -> Handout:
    """The cells of each line. The ``batch``'s columns come first."""
    of_line, rows = (np.array([getattr(x, name) for x in lines], int) for name in ("batch", "row"))
    parts, places = [], []
    for number in dict.fromkeys([batch.id, *of_line.tolist()]):
        own, at = project.batches.get(number), np.flatnonzero(of_line == number)
        rising, order = np.unique(rows[at], return_inverse=True)
        parts.append(Handout.with_pictures(project.batches.table(own, rising), own.picture, order))
        places.append(at)
    return Handout.joined(parts).take(np.argsort(np.concatenate(places)))


def filled_audit(project: Project, batch: Batch) -> Handout:
    """The batch's audit, as the copies of a team: a line stands once for each decision on it."""
    classes, lines, decided = project.classifications.present, [], []
    for line in project.lines.of_audit(batch.id):
        made = project.decisions.standing(line.id)
        for node in [project.decisions.node_of(each, classes) for each in made] or [ROOT]:
            lines.append(OpenLine(line))
            path = classes.hierarchy.answer_paths[node]
            decided.append(path if node > ROOT else CANNOT_BE_CODED if node else "")
    return queue_of_lines(project, batch, lines).rows.assign({DECISION: decided})


def queue_of_own_rows(study: Study, rows: Ints, answers: Any, candidates: Any) -> Queue:
    """Of some of a study's own ``rows``, whose labels `learn` then mends in place."""
    values, answers = fingerprints(study.dataset)[:, VALUES], np.broadcast_to(answers, len(rows))
    lines = []
    for at, (row, answer, three) in enumerate(zip(rows, answers, candidates, strict=True)):
        identity = "own", own_source(values[row]), int(row)
        lines.append(OpenLine(Line(0, at, 0, *identity, 1, (), at + 1, answer, tuple(three))))
    own = Handout(_own_columns(study, rows))
    return _make_queue(own, study.hierarchy, study.revisions, lines, 0)


def _make_queue(
    rows: Handout,
    tree: Hierarchy,
    classification: int,
    lines: Sequence[OpenLine],
    audit_rows: int,
    earlier: Sequence[str] = (),
) -> Queue:
    columns, cells = hash_columns(rows.frame.columns), []
    for each in lines:
        key = each.line.key(audit_rows, columns)
        if each.settles:  # it is no part of this queue's audit
            key = Key(key.queue, False, 0, *key.row, 0, columns, settles=each.settles)
        key = key._replace(classification=classification)
        three = (*each.candidates, *[""] * CANDIDATES)[:CANDIDATES]
        cells.append((each.answer, *three, each.is_audit, "", each.line.rows, str(key)))
    added = pd.DataFrame(cells, columns=list(COLUMNS)).astype({AUDIT: bool, ROWS: int})
    if any(earlier):
        added.insert(0, EARLIER, earlier)
    own = rows.frame.rename(columns=own_name)
    if own.shape[1] > COLUMNS_IN_FRONT:
        own = own[sorted(own, key=lambda column: _holds_numbers(own[column]))]
    front, back = own.iloc[:, :COLUMNS_IN_FRONT], own.iloc[:, COLUMNS_IN_FRONT:]
    frame = pd.concat([front, added, back], axis=1)
    picture = rows.picture and own_name(rows.picture)
    return Queue(replace(rows, frame=frame, picture=picture), tree)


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
