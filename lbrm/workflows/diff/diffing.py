"""Is a new study or policy better than an old one? Row by row, on rows that neither has used."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import Note
from lbrm.core.policy import Basis, Policy
from lbrm.dataset.fingerprints import fingerprints
from lbrm.dataset.matching import NEW, match_rows
from lbrm.dataset.split import TEST, TRAIN, VALIDATION
from lbrm.project.project import Project, is_project
from lbrm.studies.study import Study
from lbrm.studies.used_rows import used_rows
from lbrm.workflows.diff.result import Diff
from lbrm.workflows.sources import as_project, as_study

_UNANSWERED = -1


def diff(
    old: Study | str | os.PathLike[str],
    new: Study | str | os.PathLike[str] | None = None,
    old_policy: Policy | None = None,
    new_policy: Policy | None = None,
) -> Diff:
    """Find out whether a new study is better than an old one.

    They are compared row by row on the new one's test rows, but for any that either trained or
    tuned on. Both are judged by the new one's labels, α and prices.

    :param old: a `Study`, or its file. A project alone stands for its last two rounds.
    :param new: a later one, as from `lbrm.learn`.
    :param old_policy: by default the old study's saved one, or else its `Study.choose`.
    :param new_policy: likewise, of the new study.
    :return: a result whose ``verdict`` is "better", "worse" or "no clear difference". It also has
        the ``difference`` in error or cost, with its ``value`` and 95% ``margin``; ``got_worse``,
        which maps "wrong" and "named_exactly" to their ``old`` and ``new`` shares, if they did;
        the rows whose answer ``changes``, as a DataFrame; ``notes``; and ``figures()``, which
        gives what ``lbrm diff --json`` prints.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> lbrm.diff(study, study, study.choose("rej-rt"), study.choose("lbrm")).verdict
    'better'
    """
    project = as_project(old) if new is None and is_project(old) else None
    old, new = _last_two_rounds(project) if new is None else (as_study(old), as_study(new))
    before = old_policy or old.policy or old.choose()
    after = new_policy or new.policy or new.choose()
    answers = _old_answers(old, before, new)
    is_common = answers != _UNANSWERED
    for study, policy in ((old, before), (new, after)):
        is_common &= ~_has_used(study, policy, new)
    if not is_common.any():
        raise InputError(
            "the two studies have no test row in common that neither has trained or tuned on. "
            "Make the new one with “lbrm learn”, or split it like the old one. Two logs are "
            "matched by their ids, and need one seed."
        )
    notes = []
    if (before.alpha, before.prices) != (after.alpha, after.prices):
        words = "The two have different α or prices. Both are judged by the new one’s."
        notes.append(Note(words, kind="other-goal"))
    if left := int(np.count_nonzero(~is_common)):
        words = f"Test rows that one of them has used, or cannot answer, are left out: {left:,}."
        notes.append(Note(words, kind="left-out"))
    judged = new.test.judged(after).take(is_common)
    earlier = replace(judged, answers=_in_new_hierarchy(old, new, answers[is_common], project))
    return Diff(new, new.test.rows[is_common], earlier, judged, tuple(notes))


def _last_two_rounds(project: Project | None) -> tuple[Study, Study]:
    if not project:
        raise InputError("give two studies to compare, or one project.")
    studies = [project.study(each.number) for each in project.rounds()[-2:]]
    if len(studies) < 2:
        rounds = "only one round" if studies else "no round yet"
        raise InputError(f"{project.name}: it has {rounds}, so there is nothing to compare.")
    return as_study(studies[0]), as_study(studies[1])


def _old_answers(old: Study, policy: Policy, new: Study) -> Ints:
    """For each of the new study's test rows, where the old one has tested it or never seen it."""
    answers = np.full(len(new.test), _UNANSWERED)
    found = _match(old, new)
    is_tested = (found != NEW) & (old.split.parts[found] == TEST)
    answers[is_tested] = old.test.answers(policy)[np.searchsorted(old.test.rows, found[is_tested])]
    if (found == NEW).any() and _can_answer(old, new):
        rows = new.test.rows[found == NEW]
        roots = np.zeros(len(new.dataset), int)
        data = replace(new.dataset, hierarchy=old.hierarchy, labels=roots, original_labels=None)
        answers[found == NEW] = old.new_part(Basis("test", len(rows)), data, rows).answers(policy)
    return answers


def _match(old: Study, new: Study) -> Ints:
    """The position of each of the new study's test rows in the old one, or `NEW`."""
    if old.dataset is new.dataset:
        return new.test.rows
    by_values = old.has_rows and new.has_rows
    if by_values and old.dataset.imported and not _can_answer(old, new):
        # Two models' probabilities say nothing of which row is which.
        by_values = bool(old.dataset.id_column and new.dataset.id_column)
    if by_values:
        return match_rows(old.dataset, new.dataset)[new.test.rows]
    return old.test.rows if _are_split_alike(old, new) else np.full(len(new.test), NEW)


def _are_split_alike(old: Study, new: Study) -> bool:
    """Held-out rows of the same classes, in the same order and parts, are taken to be the same."""

    def held_out(study: Study) -> list[tuple[int, str]]:
        # Calibrating takes validation rows, from one imported model and perhaps not the other.
        rows = study.split.parts > (VALIDATION if study.dataset.imported else TRAIN)
        paths = study.hierarchy.paths[study.dataset.truth[rows]]
        return list(zip(study.split.parts[rows].tolist(), paths, strict=True))

    return old.seed == new.seed and held_out(old) == held_out(new)


def _can_answer(old: Study, new: Study) -> bool:
    """Whether the old model can read the new study's rows, and knows which it has trained on."""
    if not (old.has_rows and new.has_rows and old.spec.schema == new.spec.schema):
        return False
    if old.spec.log and (old.spec.log, old.hierarchy) != (new.spec.log, new.hierarchy):
        return False
    if old.dataset.imported:  # then they must be one model's, as after learning
        own, others = (fingerprints(each.dataset)[: len(old.dataset)] for each in (old, new))
        return np.array_equal(own, others)
    return old.spec.embedded == new.spec.embedded and old.can_answer


def _has_used(study: Study, policy: Policy, new: Study) -> Any:
    """Of the new study's test rows: whether they retuned this policy, or their group trained it."""
    is_retuned = policy.basis and policy.basis.fingerprints is not None
    if not new.has_rows or not (is_retuned or study.dataset.groups is not None):
        return np.zeros(len(new.test), bool)
    prints = fingerprints(new.dataset)
    return used_rows(study, policy, prints, np.arange(len(prints))).left_out[new.test.rows]


def _in_new_hierarchy(old: Study, new: Study, answers: Ints, project: Project | None) -> Ints:
    if old.hierarchy == new.hierarchy:
        return answers
    numbers = {path: node for node, path in enumerate(new.hierarchy.paths)}
    numbers[old.hierarchy.paths[0]] = 0
    paths = old.hierarchy.paths[answers]
    if project and old.revisions != new.revisions:  # an answer follows its class, as a label does
        every, paths = project.classifications, old.hierarchy.answer_paths[answers]
        return np.array([numbers[every.path_now(path, old.revisions)] for path in paths])
    if missing := [path for path in paths if path not in numbers]:
        raise InputError(
            f"the two hierarchies differ: the new one has no class {quote(missing[0])}. Errors "
            "count steps in a hierarchy, and so cannot be compared."
        )
    return np.array([numbers[path] for path in paths])
