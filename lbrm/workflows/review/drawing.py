"""Drawing a batch's queue: a random audit, and then the lines that a policy could not finish."""

import hashlib
from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm._utils.errors import quote
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.policy import Policy
from lbrm.core.prices import needs_review
from lbrm.dataset.copies import is_repeated_whole
from lbrm.io.tables.table import Table
from lbrm.project.batches import Batch
from lbrm.project.lines import Line
from lbrm.project.project import Project
from lbrm.studies.answers import likeliest_leaves
from lbrm.studies.predictor import Predictor
from lbrm.studies.study import Study
from lbrm.workflows.review import beginning, values
from lbrm.workflows.review.coding_index import predictor_for
from lbrm.workflows.review.queue import Queue, queue_of_own_rows

AUDIT_ROWS = 200


class _Answered(NamedTuple):
    answers: Ints
    #: Rows × 3 nodes, or -1: the likeliest leaves below the answer, and the likeliest of all.
    below: Ints
    overall: Ints
    #: By how much the likeliest leaf leads the second.
    leads: Floats


def draw_lines(
    project: Project,
    batch: Batch,
    audit: int,
    workers: Workers,
    notes: list[str],
    policy: Policy | None = None,
) -> Batch:
    """The audit is the first rows in the batch's random order, so it can grow but never changes.

    The other lines are chosen anew, by the present round, from the rows outside the audit.
    """
    study, identities = project.study(), project.batches.identities(batch)
    shown, line_of_row, sizes = same_values(identities)
    # Where a table was repeated whole, its copies are no further draws from the world.
    counted = shown if is_repeated_whole(sizes) else np.arange(batch.rows)
    shuffled = counted[np.argsort(identities["order"][counted])]
    audited = shuffled[identities["is_drawable"][shuffled]][: max(audit, batch.audit_rows)]
    outside = np.bincount(line_of_row[np.setdiff1d(counted, audited)], minlength=len(shown))

    remembered = [*project.decisions.values(batch.id), *values.starting_labels(project)]
    is_wanted = (outside > 0) & ~np.isin(identities["value"][shown], remembered)
    asked = np.union1d(np.flatnonzero(is_wanted), line_of_row[audited])
    tree, own = project.classes.hierarchy, identities[shown[asked]]
    table, found = project.batches.table(batch, shown[asked]), _unanswered(np.empty((0, 0), int))
    predictor = predictor_for(project, table, workers) if len(asked) else None
    if predictor:
        predictor = study.predictor(policy) if study and policy else predictor
        if index := predictor.model.evidence and predictor.model.evidence.index:
            notes.append(f"The index is compared with the column {quote(index.column)}.")
        policy, found = predictor.policy, answer_lines(predictor, table, batch, workers)
        is_wanted[asked] &= needs_review(tree, policy.prices)[found.answers]
    elif len(asked):
        found = _unanswered(beginning.candidates(project, table, workers, notes))
    ranks = _ranks(tree, policy, found, outside[asked], is_wanted[asked], own["order"])

    draws = defaultdict(list)
    for draw, line in enumerate(line_of_row[audited].tolist(), 1):
        draws[line].append(draw)
    paths, lines = np.append(tree.answer_paths, ""), []
    for at, line in enumerate(asked.tolist()):
        answer, candidates = paths[found.answers[at]], paths[found.below[at]]
        if line in draws and predictor:  # an audit is blind, so that whoever decides it is not led
            answer, candidates = "", sorted(paths[found.overall[at]], key=_alphabetically)
        if line in draws or ranks[at]:
            place = batch.id, int(shown[line]), int(own["value"][at])
            identity = batch.queue, batch.hash, int(own["position"][at])
            counts = int(sizes[line]), tuple(draws.get(line, ())), int(ranks[at])
            lines.append(Line(*place, *identity, *counts, answer, tuple(candidates)))
    with project.database.transaction():
        project.lines.put(batch.id, lines)
        project.batches.note_draw(batch, len(audited), what_draws(project))
    return project.batches.get(batch.id)


def what_draws(project: Project) -> str:
    """A short name for all that decides which lines are chosen. With another, they are outdated."""
    policy = (study := project.study()) and study.policy
    terms = policy and (policy.rule.id, policy.parameter, policy.prices and vars(policy.prices))
    causes = project.round, terms, project.classifications.present.number, project.setting("index")
    return hashlib.sha256(repr(causes).encode()).hexdigest()[:12]


def same_values(identities: Any) -> tuple[Ints, Ints, Ints]:
    """The rising rows that show each line; each row's line; and each line's number of rows.

    A line is shown by the row that the audit would draw first.
    """
    shuffled = np.lexsort((identities["order"], ~identities["is_drawable"]))
    _, first, of_shuffled = np.unique(
        identities["line"][shuffled], return_index=True, return_inverse=True
    )
    showing = np.empty(len(shuffled), int)
    showing[shuffled] = shuffled[first][of_shuffled]
    shown, line_of_row, sizes = np.unique(showing, return_inverse=True, return_counts=True)
    return shown, line_of_row, sizes


def answer_lines(predictor: Predictor, table: Table, batch: Batch, workers: Workers) -> _Answered:
    new = predictor.read(table, batch.decimal, workers=workers)
    return _joined(predictor.each(new, partial(_answer, predictor.policy), workers))


def _unanswered(candidates: Ints) -> _Answered:
    rows = len(candidates)
    return _Answered(np.full(rows, -1), candidates, candidates, np.zeros(rows))


def _answer(policy: Policy, beliefs: Beliefs) -> _Answered:
    answers = policy.answers(beliefs)
    overall, chances = likeliest_leaves(beliefs, np.full(len(answers), ROOT))
    leads = np.nan_to_num(chances[:, 0]) - np.nan_to_num(chances[:, 1])
    return _Answered(answers, likeliest_leaves(beliefs, answers)[0], overall, leads)


def _joined(chunks: Any) -> _Answered:
    return _Answered(*map(np.concatenate, zip(*chunks, strict=True)))


def worth(tree: Hierarchy, policy: Policy | None, found: _Answered) -> Floats:
    """With prices, what a line's answer costs.

    Otherwise what it teaches, which is most where its two likeliest leaves are close.
    """
    if policy and policy.prices:
        return policy.prices.stop_prices(tree)[found.answers]
    return 1 - found.leads


def _ranks(
    tree: Hierarchy,
    policy: Policy | None,
    found: _Answered,
    rows: Ints,
    is_wanted: Bools,
    order: Ints,
) -> Ints:
    """From 1, by a line's worth times its ``rows``; 0 for one that is not wanted."""
    best_first = np.lexsort((order, found.leads, -worth(tree, policy, found) * rows))
    chosen, ranks = best_first[is_wanted[best_first]], np.zeros(len(rows), int)
    ranks[chosen] = np.arange(1, len(chosen) + 1)
    return ranks


def _alphabetically(path: str) -> tuple[bool, str]:
    return not path, path.casefold()


def practice_queue(study: Study, policy: Policy) -> Queue:
    """The test rows that need review."""
    found = _joined(_answer(policy, beliefs) for beliefs in study.test.beliefs())
    tree, each = study.hierarchy, np.arange(len(study.test))
    is_waiting = needs_review(tree, policy.prices)[found.answers]
    ranks = _ranks(tree, policy, found, np.ones_like(each), is_waiting, each)
    order, paths = each[is_waiting][np.argsort(ranks[is_waiting])], tree.answer_paths
    rows, candidates = study.test.rows[order], np.append(paths, "")[found.below[order]]
    return queue_of_own_rows(study, rows, paths[found.answers[order]], candidates)
