"""Filled queues become decisions. A line's key names it, so that is a look-up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, quote, quote_all, within
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import ROOT
from lbrm.dataset.fingerprints import VALUES, fingerprints
from lbrm.dataset.matching import NEW, find_earlier
from lbrm.io.cells import as_text, tidy
from lbrm.io.options import Options
from lbrm.io.tables.formats import read_table
from lbrm.io.tables.table import Table
from lbrm.project.batches import IDENTITY, Cells
from lbrm.project.classifications import Classification
from lbrm.project.decisions import Decision
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies.new_data import as_dataset
from lbrm.studies.queue_file import (
    AUDIT,
    CANNOT_BE_CODED,
    DECISION,
    FilledQueue,
    classification_of,
    own_name,
    read_filled_queue,
)
from lbrm.studies.queue_keys import Key, digest, own_source
from lbrm.studies.study import Study
from lbrm.workflows.review import beginning, values
from lbrm.workflows.review.people import People, told_apart

#: The setting that counts the labels that were mended from a queue of a release up to 1.1.
MENDED = "mended"


def hand_back(
    project: Project, sources: Sequence[Any], reading: Options, workers: Workers, notes: list[str]
) -> int:
    """Store the queues' decisions: all of them, or none. Returns how many were new."""
    study = project.study()
    expected = [AUDIT, DECISION, *map(own_name, study.spec.given_columns if study else ())]
    tables = [read_table(each, reading.encoding, reading.sheet, expected) for each in sources]
    classes = [_classes_of(project, table) for table in tables]
    queues = [read_filled_queue(x, own.lookup) for x, own in zip(tables, classes, strict=True)]
    queues = [_with_lost_keys(project, each, reading.decimal) for each in queues]
    if study:
        queues = [_with_own_keys(study, each, reading.decimal, workers) for each in queues]
    with project.database.transaction():
        decisions: list[Decision] = []
        people = People(project)
        for queue, own in zip(queues, classes, strict=True):
            notes += queue.table.notes
            _add_to_known_batches(project, queue)
            _adopt_unknown_lines(project, queue, reading.decimal, notes)
            decisions += people.signed(queue, list(_decisions(project, queue, own)))
        new = _new_ones(project, told_apart(decisions), notes)
        project.decisions.add(new)
    return len(new)


def _classes_of(project: Project, table: Table) -> Classification:
    """A queue that went out before a revision is filled in with the earlier classes."""
    every, number = project.classifications, classification_of(table)
    with within(table.name):
        return every.present if number is None else every.get(number)


def _decisions(project: Project, queue: FilledQueue, classes: Classification) -> Iterator[Decision]:
    added = {name: as_text(queue.table.column(name)).map(tidy).tolist() for name in queue.added}
    for at in np.flatnonzero(queue.nodes != ROOT).tolist():
        key, node = queue.keys[at], queue.nodes[at]
        line = project.lines.find(key)
        assert line
        yield Decision(
            line.id,
            classes.number,
            classes.hierarchy.answer_paths[node] if node > ROOT else CANNOT_BE_CODED,
            queue.decided_by[at],
            key.is_audit,
            key.settles,
            "; ".join(f"{name}: {cells[at]}" for name, cells in added.items() if cells[at]),
        )


def _new_ones(project: Project, decisions: Iterable[Decision], notes: list[str]) -> list[Decision]:
    """A file that is given again adds nothing, and so undoes no later work."""
    new, changed = [], Counter[str]()
    for each in decisions:
        last = project.decisions.last_word(each)
        if not last or (each.says, each.remarks) != (last.says, last.remarks):
            new.append(each)
            changed[each.decided_by] += bool(last and last.path != each.path)
    for name, number in (+changed).items():
        notes.append(f"Corrected: {count(number, 'earlier decision')} by {quote(name)}.")
    return new


def _with_lost_keys(project: Project, queue: FilledQueue, decimal: str | None) -> FilledQueue:
    """Rows with the same values are one line, so a line that has lost its key is known by those."""
    columns = project.setting(values.SETTING)
    if all(queue.has_key) or not columns:
        return queue
    keys, has_key = list(queue.keys), list(queue.has_key)
    for at, value in enumerate(values.row_values(queue.table, columns, decimal).tolist()):
        if not has_key[at] and (line := project.lines.latest_with(value)):
            key = line.key()
            keys[at], has_key[at] = key._replace(is_audit=key.is_audit and keys[at].is_audit), True
    return replace(queue, keys=tuple(keys), has_key=tuple(has_key))


def _with_own_keys(
    study: Study, queue: FilledQueue, decimal: str | None, workers: Workers
) -> FilledQueue:
    """A queue that was made by hand has no keys, but its ids may name rows of the study."""
    if any(queue.has_key) or not (study.has_rows and study.spec.id):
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


def _add_to_known_batches(project: Project, queue: FilledQueue) -> None:
    """A copy of the project, or another model, may have chosen other lines of the same rows."""
    for batch in project.batches:
        keys = [
            key
            for key in queue.keys
            if (key.queue, key.source) == (batch.queue, batch.hash)
            and not (key.is_audit or project.lines.find(key))
        ]
        if not keys:
            continue
        rows = pd.DataFrame(project.batches.identities(batch)).reset_index().set_index("position")
        rows["size"] = rows.groupby("value")["value"].transform("size")
        keys = [key for key in keys if key.position in rows.index]
        found = rows.loc[[key.position for key in keys], ["index", "value", "size"]]
        project.lines.add(
            Line(batch.id, row, value, key.queue, *key.row, size, (), key.place, "", ())
            for key, (row, value, size) in zip(keys, found.to_numpy().tolist(), strict=True)
        )


def _adopt_unknown_lines(
    project: Project, queue: FilledQueue, decimal: str | None, notes: list[str]
) -> None:
    """The lines of a queue that was drawn elsewhere become a batch of their own."""
    is_handmade = not any(queue.has_key)
    unknown = {
        (key.queue, *key.row): at
        for at, key in enumerate(queue.keys)
        # What people type below or between a queue's lines is no line, unless it has a decision.
        if not project.lines.find(key) and (queue.has_key[at] or queue.nodes[at] or is_handmade)
    }
    if not unknown:
        return
    rows = np.array(sorted(unknown.values()))
    table, picture = _own_columns(project, queue, notes)
    table, keys = table.take(rows), [queue.keys[row] for row in rows]
    if all(key.is_own for key in keys):  # the study has their pictures
        picture = None
    identities = np.zeros(len(rows), IDENTITY)
    identities["position"] = [key.position for key in keys]
    identities["line"] = identities["value"] = _values(project, table, picture, keys, decimal)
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
    project.lines.add(lines)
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


def _values(
    project: Project, table: Table, picture: str | None, keys: list[Key], decimal: str | None
) -> Ints:
    if study := project.study():
        columns = values.settled_columns(project, study, table)
    else:
        options = replace(project.beginning.options, picture=picture)
        columns = beginning.value_columns(beginning.column_roles(table, options))
    found = values.row_values(table, project.settle(values.SETTING, columns), decimal)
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
