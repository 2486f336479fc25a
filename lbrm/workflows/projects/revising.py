"""A revised classification: what it does to a project's labels."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints, first_of_each
from lbrm._utils.errors import InputError, count, option, quote, quote_all
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.hierarchy import ROOT
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import HIERARCHY, Options
from lbrm.io.tables.table import from_frame
from lbrm.project.classifications import Classification
from lbrm.project.decisions import STARTING_LABELS
from lbrm.project.project import Project
from lbrm.studies.queue_file import DECIDED_BY, DECISION
from lbrm.studies.study import Study
from lbrm.workflows.projects.correspondence import KINDS, NEW, SAME, SPLIT, Correspondence
from lbrm.workflows.projects.revised_study import revised_study
from lbrm.workflows.review import values
from lbrm.workflows.review.beginning import read_classes
from lbrm.workflows.review.handing_back import hand_back
from lbrm.workflows.review.queue import queue_of_own_rows
from lbrm.workflows.sources import as_project

_MOST_LISTED = 40


@dataclass(frozen=True, eq=False, repr=False)
class Revision(Result):
    """What `lbrm.revise` returns."""

    correspondence: Correspondence
    lookup: NodeLookup
    #: For each old node, the labels that it has: decisions, first labels and entries of an index.
    labels: Ints
    #: Those of the classification that it revises, and of its own.
    revises: int
    number: int
    notes: tuple[str, ...] = ()
    is_made: bool = False
    round: int | None = None

    def __repr__(self) -> str:
        return f"Revision({self.in_words()})"

    @cached_property
    def changes(self) -> dict[str, dict[str, int]]:
        kinds = self.correspondence.kinds
        labels = np.bincount(self.correspondence.old.answer_nodes, self.labels, len(self.labels))
        found = {kind: {"classes": 0, "labels": 0} for kind in KINDS}
        for node, kind in kinds.items():
            found[kind]["classes"] += 1
            found[kind]["labels"] += int(labels[node])
        found[NEW]["classes"] = len(self.correspondence.added)
        return found

    def check(self) -> None:
        old, places = self.correspondence.old, self.correspondence.places
        if lost := [node for node in np.flatnonzero(self.labels) if not places[node]]:
            listed = [f"{quote(old.answer_paths[x])} ({self.labels[x]:,})" for x in lost]
            more = f", and {len(lost) - _MOST_LISTED:,} more" if len(lost) > _MOST_LISTED else ""
            raise InputError(
                f"nothing was changed, since {count(int(self.labels[lost].sum()), 'label')} would "
                f"have no place: {', '.join(listed[:_MOST_LISTED])}{more}. Give each of those "
                "classes its new code with " + option("correspondence") + "."
            )

    def figures(self) -> dict[str, Any]:
        return {"changes": self.changes, "revised": self.is_made, "round": self.round}

    def sections(self) -> Iterator[Section]:
        yield Paragraph(f"The classes: {self.in_words()}.", is_lead=True)
        old, new, kinds = (
            self.correspondence.old,
            self.correspondence.new,
            self.correspondence.kinds,
        )
        examples = {kind: [old.names[x] for x in kinds if kinds[x] == kind] for kind in KINDS}
        examples |= {NEW: [new.names[x] for x in self.correspondence.added], SAME: []}
        rows = [
            (kind.capitalize(), *(f"{x:,}" for x in each.values()), quote_all(examples[kind], 3))
            for kind, each in self.changes.items()
        ]
        yield Table(pd.DataFrame(rows, columns=["", "Classes", "Labels", "Such as"]), "The changes")
        if self.changes[SPLIT]["labels"]:
            yield Paragraph(
                "A label of a split class says only which classes it may be, until someone decides "
                "it again in the next queue."
            )
        yield Paragraph("Any promise is gone until a new audit earns it.")

    def written(self) -> Iterator[str]:
        if not self.is_made:
            yield "Nothing was changed."
        else:
            yield "The classes are revised" + (f", in round {self.round}." if self.round else ".")

    def in_words(self) -> str:
        numbers = ((kind, each["classes"]) for kind, each in self.changes.items())
        return ", ".join(f"{number:,} {kind}" for kind, number in numbers if number)


def revise(
    project: str | os.PathLike[str],
    hierarchy: Any,
    correspondence: Any = None,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
    **reading: Any,
) -> Revision:
    """Give a project a new version of its classes, and carry every label over.

    Earlier decisions and rounds stay as they were. The labels of a split class become partial
    labels, and their lines go to the next queue. The promise is gone until a new audit earns it. If
    a label would have no place, nothing is changed.

    :param project: its folder.
    :param hierarchy: the new one, as for `lbrm.read`.
    :param correspondence: a table with an old and a new code on each row. A class that it does not
        list matches by id, and then by path.
    :param dry_run: only say what would happen.
    :param progress: as for `lbrm.study`.
    :param reading: ``layout``, ``code_column``, ``parent_column``, ``name_column`` and
        ``hierarchy_sheet``, as for `lbrm.read`.
    :return: its ``changes`` give the number of ``classes`` and of ``labels`` that are the "same",
        "renamed", "moved", "merged", "split", "new" and "gone".

    >>> import lbrm
    >>> _ = lbrm.new("dishes", ["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> lbrm.revise("dishes", ["Meat > Beef", "Meat > Lamb", "Fish > Cod", "Fish > Eel", "Nut"])
    Revision(3 same, 1 split, 1 new)
    """
    opened = as_project(project)
    revision = plan(opened, hierarchy, correspondence, reading)
    revision.check()
    return revision if dry_run else carry_out(opened, revision, Workers(progress=progress))


def plan(project: Project, hierarchy: Any, table: Any, reading: dict[str, Any]) -> Revision:
    for name in set(reading) - set(HIERARCHY):
        raise TypeError(f"unexpected keyword argument {name!r}")
    notes: list[str] = []
    new = read_classes(Options(hierarchy=hierarchy, **reading), notes)
    found = Correspondence.find(project.classes, new, table, notes)
    return replace(planned(project, found, new.aliases), notes=tuple(notes))


def planned(project: Project, found: Correspondence, aliases: Any = None) -> Revision:
    """Where an inner class has labels of its own, its successor gets a leaf for them too."""
    kept = {x for each in found.old.others for x in found.successors[found.old.answer_nodes[each]]}
    if inner := [node for node in kept if not found.new.is_leaf[found.new.label_nodes[node]]]:
        grown, numbers = found.new.with_other_leaves(inner)
        successors = {old: numbers[list(own)].tolist() for old, own in found.successors.items()}
        found = Correspondence(found.old, grown, successors)
    every = project.classifications
    return Revision(
        found,
        NodeLookup(found.new, aliases),
        _labels(project),
        every.present.number,
        every.next_number,
    )


def _labels(project: Project) -> Ints:
    """A label that an earlier revision has split counts for each of its classes."""
    every, tree, study = project.classifications, project.classes.hierarchy, project.study()
    present, counted = every.present, Counter[str]()
    for path, number, times in project.decisions.classes_used():
        for place in every.places_of(path, number, present):
            counted[present.hierarchy.answer_paths[place]] += times
    nodes = dict(zip(tree.answer_paths, tree.label_nodes.tolist(), strict=True))
    labels = np.bincount([nodes[path] for path in counted], list(counted.values()), len(tree))
    if study:
        first = study.dataset.labels[: project.setting("start_rows") or 0]
        labels += np.bincount(first[first != ROOT], minlength=len(tree))
    return labels.astype(int)


def carry_out(project: Project, revision: Revision, workers: Workers) -> Revision:
    revision.check()
    found, number, earlier = revision.correspondence, project.round, project.study()
    notes, stored = list(revision.notes), project.classifications.present
    new = Classification(revision.number, revision.lookup)
    study = earlier and revised_study(earlier, found, new, revision.in_words(), workers, notes)
    nodes = dict(zip(found.old.paths, range(len(found.old)), strict=True))
    places = [found.places[found.old.label_nodes[nodes[x]]] for x in stored.hierarchy.answer_paths]
    with project.database.transaction():
        every = project.classifications
        if (every.present.number, every.next_number) != (revision.revises, revision.number):
            raise InputError("someone else has revised the classes in the meantime. Look again.")
        replace(revision, labels=_labels(project)).check()  # people may have gone on deciding
        if earlier and study:
            _reopen_first_labels(project, earlier, found, workers)
            number = project.add_round(study, project.rounds()[-1].last_decision, after=number)
        every.add(replace(new, places=places, round=number))
        project.decisions.resolve()
    return replace(revision, notes=tuple(notes), is_made=True, round=number)


def _reopen_first_labels(
    project: Project, study: Study, found: Correspondence, workers: Workers
) -> None:
    """Those of a split class get lines, one for each value that nobody has decided since.

    A value gets none if most of its labels are of other classes, since a line codes all its rows.
    """
    labels = study.dataset.labels[: project.setting("start_rows") or 0]
    is_split = pd.Series([len(found.places[node]) > 1 for node in labels])
    if not is_split.any():
        return
    rows = np.arange(len(labels))
    own = values.study_values(project, study, rows)
    own = np.where(own == values.NO_VALUES, -2 * rows, own)  # a value's hash is odd
    is_wanted = is_split & (is_split.groupby(own).transform("mean") >= 0.5)
    if not len(rows := rows[is_wanted & ~np.isin(own, project.decisions.values())]):
        return
    rows = rows[np.unique(first_of_each(pd.factorize(own[rows])[0]))]
    frame = queue_of_own_rows(study, rows, "", [()] * len(rows)).rows.frame
    filled = {DECISION: study.hierarchy.answer_paths[labels[rows]], DECIDED_BY: STARTING_LABELS}
    table = from_frame(STARTING_LABELS, frame.assign(**filled))
    hand_back(project, [table], Options(), workers, [])
