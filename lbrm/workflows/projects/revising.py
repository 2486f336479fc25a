"""A revised classification: what it does to a project's labels, and the round that follows."""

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
from lbrm._utils.notes import Note
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.disputes import lowest_above
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import ROOT
from lbrm.core.prices import PriceLine
from lbrm.dataset.split import SET_ASIDE, TRAIN, Split
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.io.columns.embedded import encode_names
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import HIERARCHY, Options
from lbrm.io.tables.table import from_frame
from lbrm.project.classifications import Classification
from lbrm.project.decisions import STARTING_LABELS
from lbrm.project.project import Project
from lbrm.studies.queue_file import DECIDED_BY, DECISION
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.projects.correspondence import KINDS, NEW, SAME, SPLIT, Correspondence
from lbrm.workflows.review import values
from lbrm.workflows.review.beginning import read_classes
from lbrm.workflows.review.handing_back import hand_back
from lbrm.workflows.review.learned import SUMMARY
from lbrm.workflows.review.learning import earlier_rounds, present_goal, scored_round
from lbrm.workflows.review.queue import queue_of_own_rows
from lbrm.workflows.review.renewal import unmet
from lbrm.workflows.screening.comparison import with_leaves_at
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
    numbers = project.classifications.present.number, project.classifications.next_number
    return Revision(found, NodeLookup(found.new, aliases), _labels(project), *numbers)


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
    study = earlier and _revised_study(earlier, revision, workers, notes)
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
        new = Classification(revision.number, revision.lookup, places, number)
        project.classifications.add(new)
        project.decisions.resolve()
    return replace(revision, notes=tuple(notes), is_made=True, round=number)


def _reopen_first_labels(
    project: Project, study: Study, found: Correspondence, workers: Workers
) -> None:
    """Those of a split class get lines, one for each value, so that they can be asked again."""
    labels = study.dataset.labels[: project.setting("start_rows") or 0]
    rows = np.flatnonzero([len(found.places[node]) > 1 for node in labels])
    if not len(rows):
        return
    own = values.study_values(project, study, rows)
    alone = np.where(own == values.NO_VALUES, -2 * rows, own)  # a value's hash is odd
    rows = rows[np.unique(first_of_each(pd.factorize(alone)[0]))]
    frame = queue_of_own_rows(study, rows, "", [()] * len(rows)).rows.frame
    filled = {DECISION: study.hierarchy.answer_paths[labels[rows]], DECIDED_BY: STARTING_LABELS}
    table = from_frame(STARTING_LABELS, frame.assign(**filled))
    hand_back(project, [table], Options(), workers, [])


def _revised_study(earlier: Study, revision: Revision, workers: Workers, notes: list[str]) -> Study:
    """Every row keeps its part. One whose class was split judges by what is still known of it."""
    found, data = revision.correspondence, earlier.dataset
    tree = found.new
    if not earlier.has_rows:
        raise InputError("the study was saved without its rows, so it cannot learn other classes.")
    nodes = np.array([lowest_above(tree, own) if own else ROOT for own in found.places])
    is_open = np.array([len(own) != 1 for own in found.places])[data.truth] | (data.truth < 0)
    labels, truth = nodes[data.labels], nodes[data.truth] - len(tree) * is_open
    has_no_label = (earlier.split.parts == TRAIN) & (labels == ROOT)
    parts = np.where(has_no_label, SET_ASIDE, earlier.split.parts).astype(np.int8)
    spec = replace(
        earlier.spec, labels=replace(earlier.spec.labels, aliases=dict(revision.lookup.aliases))
    )
    words = "The classes were revised: " + revision.in_words() + "."
    data = replace(
        data.on_hierarchy(tree, nodes),
        labels=labels,
        original_labels=None if np.array_equal(labels, truth) else truth,
        parts=parts,
        spec=spec,
        name_vectors=encode_names(tree, spec.embedded, workers),
        notes=(Note(words, kind=SUMMARY),),
    )
    if data.imported and not data.log:
        study = _with_merged_scores(earlier, replace(earlier, dataset=data), found)
    else:
        study = build_study(data, earlier.recipe, earlier.seed, workers, Split(parts))
    goal = _revised_goal(present_goal(earlier), found, notes)
    policy = unmet(goal, study.validation, "", 0).policy if goal.promise else study.tune(goal)
    rounds = earlier_rounds(earlier, has_changed=True)
    counts = replace(rounds[-1], revisions=revision.number, awaits_audit=bool(goal.promise))
    return replace(study, policy=policy, rounds=(*rounds, scored_round(study, policy, counts)))


def _with_merged_scores(earlier: Study, study: Study, found: Correspondence) -> Study:
    old = earlier.hierarchy
    if unscored := [leaf for leaf in old.leaves if len(found.places[leaf]) != 1]:
        raise InputError(
            f"the project’s scores are imported, and cannot follow {quote_all(old.paths[unscored])}"
            ", which are split or gone. Start a project from the scores of the new model."
        )
    places = np.searchsorted(found.new.leaves, [found.places[leaf][0] for leaf in old.leaves])
    return with_leaves_at(replace(study, policy=None, tour=(), origin=None), places)


def _revised_goal(goal: Goal, found: Correspondence, notes: list[str]) -> Goal:
    promise, prices, places = goal.promise, goal.prices, found.places
    if promise and isinstance(promise.depth, int):
        promise = replace(promise, depth=min(promise.depth, found.new.depth))
    if prices:
        lines = tuple(
            PriceLine(answer, line.truth and truth, line.price)
            for line in prices.lines
            for answer in places[line.answer]
            for truth in places[line.truth or ROOT]
        )
        if any(not places[x.answer] or not places[x.truth or ROOT] for x in prices.lines):
            notes.append("The prices lose their lines on classes that are gone.")
        prices = replace(prices, lines=lines)
    return replace(goal, promise=promise, prices=prices)
