"""Filled queues become decisions. A line's key names it, so that is a look-up."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, quote, quote_all
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import ROOT
from lbrm.dataset.fingerprints import VALUES, fingerprints
from lbrm.dataset.matching import NEW, find_earlier
from lbrm.io.options import Options
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table
from lbrm.project.batches import IDENTITY, Cells
from lbrm.project.decisions import Decision
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies.new_data import as_dataset
from lbrm.studies.queue_file import AUDIT, DECISION, FilledQueue, own_name, read_filled_queue
from lbrm.studies.queue_keys import Key, digest, own_source
from lbrm.studies.study import Study
from lbrm.workflows.review import beginning, values

#: The setting that counts the labels that were mended from a queue of a release up to 1.1.
MENDED = "mended"


def hand_back(
    project: Project, sources: Sequence[Any], reading: Options, workers: Workers, notes: list[str]
) -> int:
    """Store the queues' decisions: all of them, or none. Returns how many were new."""
    study, classes = project.study(), project.classes
    expected = [AUDIT, DECISION, *map(own_name, study.spec.given_columns if study else ())]
    tables = (read_table(each, reading.encoding, reading.sheet, expected) for each in sources)
    queues = [read_filled_queue(table, classes) for table in tables]
    if study:
        queues = [_with_own_keys(study, each, reading.decimal, workers) for each in queues]
    _refuse_contradictions(project, queues)
    paths, decisions = classes.hierarchy.answer_paths, dict[tuple[int, str], Decision]()
    with project.database.transaction():
        for queue in queues:
            notes += queue.table.notes
            _adopt_unknown_lines(project, queue, reading.decimal, notes)
            for at in np.flatnonzero(queue.nodes != ROOT).tolist():
                line, key = project.lines.find(queue.keys[at]), queue.keys[at]
                assert line
                made = Decision(line, paths[queue.nodes[at]], queue.decided_by[at], key.is_audit)
                decisions[line.id, made.decided_by] = made
        new = [each for each in decisions.values() if not project.decisions.is_repeat(each)]
        project.decisions.add(new)
    return len(new)


def _refuse_contradictions(project: Project, queues: Sequence[FilledQueue]) -> None:
    first, paths = dict[tuple[str, int], tuple[FilledQueue, int]](), project.classes.hierarchy.paths
    for queue in queues:
        for at in np.flatnonzero(queue.nodes != ROOT).tolist():
            other, there = first.setdefault(queue.keys[at].row, (queue, at))
            if other.nodes[there] != queue.nodes[at]:
                raise InputError(
                    f"one row has two decisions: {quote(paths[other.nodes[there]])} in "
                    f"{other.table.name}, {other.table.place(there)}, and "
                    f"{quote(paths[queue.nodes[at]])} in {queue.table.name}, "
                    f"{queue.table.place(at)}. Clear one of them."
                )


def _with_own_keys(
    study: Study, queue: FilledQueue, decimal: str | None, workers: Workers
) -> FilledQueue:
    """A queue that was made by hand has no keys, but its ids may name rows of the study."""
    if queue.has_keys or not (study.has_rows and study.spec.id):
        return queue
    predictor = study.predictor(study.policy or study.choose())
    listed = as_dataset(predictor, predictor.read(queue.table, decimal, workers=workers))
    known, keys = fingerprints(study.dataset), list(queue.keys)
    found, by_id = find_earlier(known, fingerprints(listed))
    learned = study.dataset.extras.get("queue_key", pd.Series([""] * len(known))).to_numpy()
    for at, row in enumerate(found.tolist()):
        if by_id and row != NEW and not learned[row]:
            source = own_source(known[row, VALUES])
            keys[at] = Key(keys[at].queue, False, keys[at].place, source, row, columns=0)
    return replace(queue, keys=tuple(keys))


def _adopt_unknown_lines(
    project: Project, queue: FilledQueue, decimal: str | None, notes: list[str]
) -> None:
    """The lines of a queue that was drawn elsewhere become a batch of their own."""
    unknown = {
        (key.queue, *key.row): at
        for at, key in enumerate(queue.keys)
        if not project.lines.find(key)
    }
    if not unknown:
        return
    rows = np.array(sorted(unknown.values()))
    table, picture = _own_columns(project, queue, notes)
    table, keys = table.take(rows), [queue.keys[row] for row in rows]
    identities = np.zeros(len(rows), IDENTITY)
    identities["position"] = [key.position for key in keys]
    identities["value"] = _values(project, table, picture, keys)
    batch = project.batches.add(
        Cells(table, pd.DataFrame(index=range(len(table)))),
        identities,
        name=project.batches.free_name(PurePath(table.name).stem),
        hash=digest(identities["value"], letters=12),
        is_whole=False,
        queue=keys[0].queue,
        audit_rows=max(key.planned_rows for key in queue.keys),
        picture=picture,
        decimal=decimal,
    )
    lines = (
        Line(
            *(batch.id, at, int(identities["value"][at]), key.queue, *key.row),
            *(key.rows, key.draws, key.rank if key.is_audit else key.place),
            *queue.offers[row],
        )
        for at, (row, key) in enumerate(zip(rows, keys, strict=True))
    )
    project.lines.put(batch.id, lines)
    if any(key.is_own and key.columns is None for key in keys):
        project.settle(MENDED, True)


def _own_columns(
    project: Project, queue: FilledQueue, notes: list[str]
) -> tuple[Table, str | None]:
    """Without those that people added, unless they are asked for; and the pictures' column."""
    table = queue.table
    if study := project.study():
        named = [study.spec.id, study.spec.group, *study.spec.given_columns]
        picture = study.spec.picture and table.match([study.spec.picture.name])[0]
    else:
        given = project.beginning.options
        named = [given.id, given.group, given.picture, *given.ignore, *given.roles]
        picture = beginning.picture_column(table, given)
    kept = table.match(map(str, filter(None, named)))
    if added := [name for name in queue.added if name not in kept]:
        notes.append(f"Added to the queue, and so not learned from: {quote_all(added)}.")
    return replace(table, frame=table.frame.drop(columns=added), notes=()), picture or None


def _values(project: Project, table: Table, picture: str | None, keys: list[Key]) -> Ints:
    if study := project.study():
        columns = values.columns_of(study)
    else:
        options = replace(project.beginning.options, picture=picture)
        columns = beginning.value_columns(beginning.column_roles(table, options))
    found = values.row_values(table, project.settle(values.SETTING, columns))
    if own := [at for at, key in enumerate(keys) if key.is_own]:
        positions = _own_rows(study, table, own, keys)
        assert study
        rising, of_line = np.unique(positions, return_inverse=True)
        found[own] = values.study_values(project, study, rising)[of_line]
    for at in np.flatnonzero(found == values.NO_VALUES):
        found[at] = values.of_one_row(*keys[at].row)
    return found


def _own_rows(study: Study | None, table: Table, places: list[int], keys: list[Key]) -> list[int]:
    """The study's rows that these lines are suspect labels of."""
    known = fingerprints(study.dataset)[:, VALUES] if study else np.zeros(0, np.uint64)
    for at in places:
        source, row = keys[at].row
        if row >= len(known) or own_source(known[row]) != source:
            raise InputError(
                f"{table.name}: {table.place(at)} is a suspect label of another study. Learn from "
                "the study whose labels were screened."
            )
    return [keys[at].position for at in places]
