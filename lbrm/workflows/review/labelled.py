"""From a project's decisions to the rows of its next study.

A row of the study has the key of the line that labelled it, and keeps its place in later rounds.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints, groups
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import ROOT
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import SET_ASIDE
from lbrm.project.decisions import Resolution, State
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies.queue_keys import INDEX, KEY, Key, audit_sample, learned_keys
from lbrm.studies.study import Study
from lbrm.workflows.review import coding_index
from lbrm.workflows.review.line_rows import (
    Label,
    Wanted,
    first_rows,
    further_rows,
    joined_rows,
    with_labels,
)
from lbrm.workflows.review.values import study_values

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
    labels = [Label.of(each, tree, nodes) for each in decisions]
    known = learned_keys(study.dataset) if study else {}
    keys = _row_keys(decisions, known)
    have = set(map(_identity, known.values()))
    wanted = [
        Wanted(each.line, label, missing)
        for each, label, own in zip(decisions, labels, keys, strict=True)
        if (missing := [key for key in own if _identity(key) not in have])
    ]
    listed = coding_index.entries(project)
    if not study:
        first, none = first_rows(project, wanted, workers), np.zeros(0, int)
        dataset = joined_rows([first, *_entries(project, listed, first, workers)])
        return Labelled(dataset, none, none, none)
    own, parts = _relabelled(project, study, decisions, labels, known, set(listed["key"]))
    new = further_rows(project, study, wanted, workers, notes)
    old = study.dataset
    is_changed = (own.labels != old.labels) | (own.truth != old.truth)
    taken_out = int(np.sum(parts != study.split.parts))
    is_settled = (old.labels == ROOT) & (own.labels != ROOT) & (study.split.parts == SET_ASIDE)
    unlearned = listed[~listed["key"].isin(list(map(str, known.values())))]
    dataset = joined_rows([own, *new, *_entries(project, unlearned, own, workers)])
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
    given: Sequence[Label],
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
    with_value = dict(groups(study_values(project, study, unsettled))) if len(unsettled) else {}
    for each, (label, judged) in zip(decisions, given, strict=True):
        key = each.line.key()
        rows = [key.position] if key.is_own else list(rows_of[key.row])
        if each.line.value in with_value and (key.is_own or each.state == State.DECIDED):
            rows += unsettled[with_value[each.line.value]].tolist()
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
    return with_labels(replace(data, extras=extras, spec=study.spec), labels, truth), parts
