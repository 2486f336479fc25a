"""From a project's decisions to the rows of its next study.

A row of the study has the key of the line that labelled it, and keeps its place in later rounds.
"""

from collections import defaultdict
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
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import join_features
from lbrm.dataset.fingerprints import GROUP, fingerprints
from lbrm.dataset.split import SET_ASIDE
from lbrm.io.cells import as_text, fold
from lbrm.io.tables.table import Table
from lbrm.project.batches import Batch
from lbrm.project.decisions import Resolution, State
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies.new_data import as_dataset
from lbrm.studies.queue_keys import INDEX, KEY, Key, audit_sample, learned_keys
from lbrm.studies.study import Study
from lbrm.workflows.review import beginning, coding_index
from lbrm.workflows.review.values import SETTING, study_values

#: The team has got as far down the chosen lines as it has decided this share of them.
_MOSTLY = 0.9


@dataclass(frozen=True, eq=False)
class Labelled:
    #: The study's rows in their places, and then the new ones.
    dataset: Dataset
    #: Of the study's rows: each one's part; those that have another label now; and of these,
    #: those that were set aside for want of any.
    parts: Ints
    relabelled: Ints
    settled: Ints
    taken_out: int = 0


@dataclass(frozen=True)
class _Wanted:
    """A decided line, and the keys of the rows that the study still lacks for it."""

    line: Line
    label: "_Label"
    keys: list[Key]


class _Label(NamedTuple):
    """As a `Dataset` has them. A line that is not settled has a negative truth."""

    label: int
    truth: int

    @classmethod
    def of(cls, resolution: Resolution, tree: Hierarchy, nodes: Mapping[str, int]) -> Self:
        node = nodes[resolution.path] if resolution.path else ROOT
        if resolution.state == State.DECIDED:
            return cls(int(tree.label_nodes[node]), int(tree.label_nodes[node]))
        return cls(node if resolution.state == State.SPLIT else ROOT, node - len(tree))


def labelled_rows(
    project: Project,
    study: Study | None,
    decisions: Sequence[Resolution],
    workers: Workers,
    notes: list[str],
) -> Labelled:
    """``study`` is the present round's."""
    tree = study.hierarchy if study else project.classes.hierarchy
    nodes = dict(zip(tree.paths, range(len(tree)), strict=True))
    labels = [_Label.of(each, tree, nodes) for each in decisions]
    known = learned_keys(study.dataset) if study else {}
    keys = _row_keys(decisions, known)
    have = set(map(_identity, known.values()))
    wanted = [
        _Wanted(each.line, label, missing)
        for each, label, own in zip(decisions, labels, keys, strict=True)
        if (missing := [key for key in own if _identity(key) not in have])
    ]
    listed = coding_index.entries(project)
    if not study:
        first, none = _first_rows(project, wanted, workers), np.zeros(0, int)
        dataset = _joined([first, *_entries(project, listed, first, workers)])
        return Labelled(dataset, none, none, none)
    own, parts = _relabelled(project, study, decisions, labels, known, set(listed["key"]))
    new = (
        _expanded(_read(study, batch, table, some, workers, notes), some)
        for batch, table, some in _by_batch(project, wanted)
    )
    old = study.dataset
    is_changed = (own.labels != old.labels) | (own.truth != old.truth)
    taken_out = int(np.sum(parts != study.split.parts))
    is_settled = (old.labels == ROOT) & (own.labels != ROOT) & (study.split.parts == SET_ASIDE)
    unlearned = listed[~listed["key"].isin(list(map(str, known.values())))]
    dataset = _joined([own, *new, *_entries(project, unlearned, own, workers)])
    return Labelled(
        dataset, parts, np.flatnonzero(is_changed), np.flatnonzero(is_settled), taken_out
    )


def _entries(
    project: Project, some: pd.DataFrame, like: Dataset, workers: Workers
) -> list[Dataset]:
    return [coding_index.entry_rows(project, some, like, workers)] if len(some) else []


def _identity(key: Key) -> tuple[object, ...]:
    """A line trains once, and judges once for each time that an audit drew it."""
    return (*key.row, key.queue, key.place) if key.is_audit else key.row


def _row_keys(decisions: Sequence[Resolution], known: dict[int, Key]) -> list[list[Key]]:
    """For each decision, the rows that it gives.

    A line that came into the queue only through the audit would flatter a model that it trained.
    One that was chosen from the other rows too does train, if the team got that far among the
    chosen: a fresh row with those values would have had the same luck.
    """
    blind = [at for at, each in enumerate(decisions) if each.is_blind and each.line.draws]
    found: list[list[Key]] = [[] for _ in decisions]
    for at, key in audit_sample([decisions[at].line.key() for at in blind]):
        found[blind[at]].append(key)
    only_drawn = _only_drawn(decisions) | {key.row for key in known.values() if _is_only(key)}
    reached = _ranks_reached([each.line for each in decisions])
    for each, keys in zip(decisions, found, strict=True):
        line = each.line
        trains = not keys or 0 < line.rank <= reached[line.queue]
        key = Key(line.queue, False, line.rank, line.source, line.position)
        if trains and not key.is_own and key.row not in only_drawn:
            keys.append(key)
    return found


def _is_only(key: Key) -> bool:
    return key.is_audit and key.rows == 1


def _only_drawn(decisions: Sequence[Resolution]) -> set[tuple[str, int]]:
    """The lines that have no row outside their audit."""
    lines = (each.line for each in decisions if each.is_blind)
    return {(line.source, line.position) for line in lines if len(line.draws) >= line.rows}


def _ranks_reached(decided: Sequence[Line]) -> dict[str, int]:
    ranks, reached = defaultdict(list), defaultdict[str, int](int)
    for line in decided:
        if line.rank:
            ranks[line.queue].append(line.rank)
    for queue, own in ranks.items():
        passed = (rank for done, rank in enumerate(sorted(own), 1) if done >= _MOSTLY * rank)
        reached[queue] = max(passed, default=0)
    return reached


def _relabelled(
    project: Project,
    study: Study,
    decisions: Sequence[Resolution],
    given: Sequence[_Label],
    known: dict[int, Key],
    entries: set[str],
) -> tuple[Dataset, Ints]:
    """The study's own rows with today's labels, and their parts.

    If the model chose to ask about a row, that row still judges by the label that it had. Otherwise
    the model's mistakes would be mended away, and those that it shares would stay.
    """
    data, rows_of = with_copies(study.dataset), defaultdict(list)
    for row, key in known.items():
        rows_of[key.row].append(row)
    labels, truth = data.labels.copy(), data.truth.copy()
    unsettled = np.flatnonzero(truth[: project.setting("start_rows") or 0] < 0)
    values = study_values(project, study, unsettled) if len(unsettled) else unsettled
    for each, (label, judged) in zip(decisions, given, strict=True):
        key = each.line.key()
        rows = rows_of[key.row]
        if key.is_own:
            rows = [key.position, *unsettled[values == each.line.value]]
        labels[rows] = label
        truth[rows] = np.where(
            each.is_blind | (judged < 0) | (truth[rows] < 0), judged, truth[rows]
        )
    undone = project.decisions.undone()
    dropped = [row for line in undone for row in rows_of[line.source, line.position]]
    if entries:  # a new index takes the place of the earlier one
        dropped += [row for row, x in known.items() if x.queue == INDEX and str(x) not in entries]
    # A larger audit may have drawn the very row that trained.
    only_drawn = (row for line in _only_drawn(decisions) for row in rows_of[line])
    dropped += [row for row in only_drawn if not known[row].is_audit]
    parts, extras = study.split.parts.copy(), data.extras.copy()
    if dropped:
        parts[dropped], extras.iloc[dropped, extras.columns.get_loc(KEY)] = SET_ASIDE, ""
    return _with_labels(replace(data, extras=extras, spec=study.spec), labels, truth), parts


def _by_batch(
    project: Project, wanted: Sequence[_Wanted]
) -> Iterator[tuple[Batch, Table, list[_Wanted]]]:
    """One batch's lines at a time, with a row of cells for each."""
    in_order = sorted(wanted, key=lambda each: (each.line.batch, each.line.row))
    for number, group in groupby(in_order, lambda each: each.line.batch):
        batch, some = project.batches.get(number), list(group)
        yield batch, project.batches.table(batch, np.array([x.line.row for x in some])), some


def _first_rows(project: Project, wanted: Sequence[_Wanted], workers: Workers) -> Dataset:
    batches, tables, lists = zip(*_by_batch(project, wanted), strict=True)
    lines = [each for some in lists for each in some]
    if len(tables) > 1:
        tables = _with_common_columns(project, tables)
    options = replace(
        project.beginning.options, picture=batches[0].picture, decimal=batches[0].decimal
    )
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
    return _expanded(_with_labels(dataset, labels, truth), lines)


def _with_common_columns(project: Project, tables: Sequence[Table]) -> tuple[Table, ...]:
    """Batches may differ in the columns that no model sees, and in how they spell a header."""
    first = tables[0]
    needed = first.match(project.setting(SETTING))
    names = [x for x in first.frame if x in needed or all(any(t.match([x])) for t in tables)]
    return tuple(
        replace(table, frame=table.frame[list(map(table.find, names))].set_axis(names, axis=1))
        for table in tables
    )


def _with_labels(dataset: Dataset, labels: Ints, truth: Ints) -> Dataset:
    original = None if np.array_equal(labels, truth) else truth
    return replace(dataset, labels=labels, original_labels=original)


def _read(
    study: Study,
    batch: Batch,
    table: Table,
    lines: Sequence[_Wanted],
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
    dataset = _with_labels(
        replace(dataset, extras=pd.DataFrame(extras, dtype="str")), labels, truth
    )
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


def _expanded(dataset: Dataset, lines: Sequence[_Wanted]) -> Dataset:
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


def _joined(datasets: list[Dataset]) -> Dataset:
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
    joined = _with_labels(joined, joined.labels, np.concatenate([each.truth for each in datasets]))
    if first.weights is not None:
        joined = replace(joined, weights=np.append(first.weights, np.ones(len(new))))
    if first.groups is not None:
        names = fingerprints(joined, ())[:, GROUP]
        groups = pd.factorize(names)[0]
        groups[names == 0] = len(groups) + np.arange(np.count_nonzero(names == 0))
        joined = replace(joined, groups=pd.factorize(groups)[0])
    return joined
