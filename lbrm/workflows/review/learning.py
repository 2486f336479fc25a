"""A project's next round: a study that is derived from all its decisions, and its policy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lbrm import models
from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, option, quote
from lbrm._utils.notes import Note, as_warning, at_level
from lbrm._utils.parallel import Workers
from lbrm.core.goal import Goal
from lbrm.core.looks import ONLY_LOOK, Look
from lbrm.core.metrics import Outcome
from lbrm.core.policy import Policy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import SET_ASIDE, TEST, TRAIN, VALIDATION, Split
from lbrm.display.results import Result, Written
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import Options
from lbrm.project.decisions import Resolution, State
from lbrm.project.project import Project, is_project
from lbrm.studies import targets
from lbrm.studies.goals import changed_goal
from lbrm.studies.queue_keys import Key, learned_keys, look_at_audit, skipped
from lbrm.studies.rounds import Round
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.review.coding_index import has_index, store_index
from lbrm.workflows.review.handing_back import MENDED, hand_back
from lbrm.workflows.review.keeping import on_disputes
from lbrm.workflows.review.labelled import Labelled, labelled_rows
from lbrm.workflows.review.learned import SUMMARY, Learned, compared
from lbrm.workflows.review.parts import place_rows
from lbrm.workflows.review.renewal import Renewal, audit_rows_needed, is_retuned, renew
from lbrm.workflows.review.starting import project_for
from lbrm.workflows.review.values import columns_of, follow_columns
from lbrm.workflows.saving import write

_FEWEST_FIRST_ROWS = 10


def learn_and_save(
    start: Any,
    queues: Sequence[Any],
    reading: Mapping[str, Any],
    training: Mapping[str, Any],
    workers: Workers,
    out: str | None,
    with_rows: bool,
    index: str | None = None,
) -> Result:
    """Only a project keeps the next study by itself."""
    if out:
        targets.check_target(out, targets.STUDY, start, *queues, training.get("prices"))
    elif not is_project(start):
        raise InputError("say where to write the next study, with " + option("out") + ".")
    project, options = project_for(start, reading)
    notes: list[str] = []
    if index:
        store_index(project, index, notes)
        if not (project.round or queues or project.decisions.last):
            return Written(
                ["The index codes rows from now on, until a first round is learned."], notes
            )
    learned = learn_round(project, queues, options, training, workers)
    learned = replace(learned, remarks=(*notes, *learned.remarks))
    if not out:
        return learned
    saved = write(learned.study, out, learned.study.policy, with_rows)
    remarks = [each for each in saved.dataset.notes if each not in learned.notes]
    # Without its rows, the saved study may have another model and setting.
    shown = None if with_rows else saved
    return replace(learned, saved=shown, path=out, remarks=(*learned.remarks, *remarks))


def learn_round(
    project: Project,
    queues: Sequence[Any],
    reading: Options,
    training: Mapping[str, Any],
    workers: Workers,
) -> Learned:
    """Store the ``queues``' decisions, and learn from all that the project has.

    ``training`` may have a ``model``, a ``seed``, a ``parameter`` and the terms of `changed_goal`.
    """
    number, earlier = project.round, project.study()
    seen = project.rounds()[-1].last_decision if earlier else 0
    terms = {name: value for name, value in training.items() if value is not None}
    if not earlier:
        terms = _first_terms(project.beginning.training) | terms
    model, seed = terms.pop("model", None), terms.pop("seed", earlier.seed if earlier else 0)
    if earlier:
        _check_start(earlier, model)
    model = model or (earlier.recipe if earlier else models.DEFAULT_MODEL)
    goal, parameter = _wanted(earlier, project.classes, terms)

    notes = [] if earlier else list(project.beginning.notes)
    hand_back(project, queues, reading, workers, notes)
    with project.database.transaction():
        last_decision, decisions = project.decisions.last, project.decisions.resolutions()
    _check_decisions(project, decisions)
    found = labelled_rows(project, earlier, decisions, workers, notes)
    parts = place_rows(found, audit_rows_needed(goal, earlier))
    dataset = replace(found.dataset, parts=parts)
    if project.folder and not earlier:
        dataset = replace(dataset, card=replace(dataset.card, name=project.name))
    study = _trained(earlier, dataset, model, seed, workers)
    study, renewal = _with_policy(project, study, found, decisions, goal, parameter)

    added = _sizes(parts[len(found.parts) :])
    disputed = sum(each.state == State.DISPUTED for each in decisions)
    learned = Learned(study, added, len(found.relabelled), found.taken_out, disputed, renewal)
    notes = [
        Note(learned.summary, kind=SUMMARY),
        Note(renewal.words, kind=SUMMARY),
        *notes,
        *_on_doubts(study),
    ]
    learned = compared(earlier, replace(learned, study=_with_notes(study, earlier, notes)))
    if earlier and learned.is_nothing_new and _is_same(earlier, learned.study):
        project.note_seen(last_decision)
    else:
        with project.database.transaction():
            if not earlier:
                follow_columns(project, columns_of(learned.study))
            number = project.add_round(learned.study, last_decision, after=number)
    # These name people, and so are not stored with the study.
    remarks = (*on_disputes(project), *_on_reversals(decisions, seen), *learned.remarks)
    return replace(learned, round=number if project.folder else None, remarks=remarks)


def _first_terms(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {**stored} | ({"prices": pd.DataFrame(stored["prices"])} if "prices" in stored else {})


def _check_decisions(project: Project, decisions: Sequence[Resolution]) -> None:
    if not (project.decisions.last or (project.round and has_index(project))):
        raise InputError("no row has a decision yet. Fill in the column “decision”.")
    # An index's model has picked the other lines, so only the audit's can judge.
    of_audit = has_index(project)
    paths = [x.path for x in decisions if x.state == State.DECIDED and (x.is_blind or not of_audit)]
    if not project.round and (len(paths) < _FEWEST_FIRST_ROWS or len(set(paths)) < 2):
        raise InputError(
            f"a first study needs at least {_FEWEST_FIRST_ROWS} decisions"
            f"{' of an audit' * of_audit}, and there are {len(paths)}."
            + (" They are all of one class, and it needs two." if len(set(paths)) == 1 else "")
            + (" The project keeps those." if project.folder else "")
        )


def _with_policy(
    project: Project,
    study: Study,
    found: Labelled,
    decisions: Sequence[Resolution],
    goal: Goal,
    parameter: float | None,
) -> tuple[Study, Renewal]:
    """And with its own round after the earlier ones."""
    earlier, keys = project.study(), learned_keys(study.dataset)
    mended = earlier.rounds[-1].mended if earlier and earlier.rounds else 0
    mended += len(found.relabelled) if project.setting(MENDED) else 0
    awaits_audit = bool(earlier and earlier.rounds and earlier.rounds[-1].awaits_audit)
    is_outdated = bool(mended or awaits_audit or (earlier and is_retuned(earlier)))
    sample, look = _present_audit(project, keys, len(found.parts), decisions, is_outdated)
    audited = study.validation.rows
    revisions = project.classifications.present.number
    # Whoever decided a row before a revision could not choose its new classes.
    if (outdated := project.decisions.drawn_before(revisions)) or earlier:
        since = [row for row, key in sample.items() if key.place > outdated.get(key.queue, 0)]
        audited = np.intersect1d(audited, since).astype(int)
    has_changed = len(study.dataset) > len(found.parts) or bool(
        len(found.relabelled) or found.taken_out
    )
    rounds = earlier_rounds(earlier, has_changed)
    # The counts come first, since the validation rows take those of the last round.
    counts = Round(0, 0.0, 0.0, skipped(keys.values()), mended, look.risk, revisions, awaits_audit)
    study = replace(study, rounds=(*rounds, counts))
    if parameter is None:
        renewal = renew(study, goal, audited, look, earlier)
    else:
        fixed = study.choose(goal.rule, alpha=goal.alpha, parameter=parameter, prices=goal.prices)
        renewal = Renewal(fixed, "The setting was made by hand or for another mix, and is kept.")
    counts = replace(counts, awaits_audit=awaits_audit and not renewal.policy.promise)
    rounds = (*rounds, scored_round(study, renewal.policy, counts))
    return replace(study, policy=renewal.policy, rounds=rounds), replace(renewal, look=look)


def _present_audit(
    project: Project,
    keys: dict[int, Key],
    known: int,
    decisions: Sequence[Resolution],
    is_outdated: bool,
) -> tuple[dict[int, Key], Look]:
    """The rows of the audits that have grown beyond the ``known`` rows, and the look at them.

    Where none has, the project's latest audit is still the best evidence, unless it is outdated.
    """
    planned = dict[str, int]()
    sizes = {batch.id: batch.audit_rows for batch in project.batches}
    for each in decisions:
        if each.is_blind:
            planned[each.line.queue] = max(planned.get(each.line.queue, 0), sizes[each.line.batch])
    drawn = {row: key for row, key in keys.items() if key.is_audit and key.queue in planned}
    queues = {key.queue for row, key in drawn.items() if row >= known}
    earlier = project.study()
    if drawn and earlier and not queues and not is_outdated:
        queues = {drawn[max(drawn)].queue}
    if not queues:
        return {}, Look(earlier.rounds[-1].risk) if earlier and earlier.rounds else ONLY_LOOK
    sample = {row: key for row, key in drawn.items() if key.queue in queues}
    return sample, look_at_audit(sample.values(), sum(planned[queue] for queue in queues))


def _on_reversals(decisions: Sequence[Resolution], seen: int) -> Iterator[str]:
    """An audit asks again about values that were decided before."""
    latest, reversals = dict[int, str](), []
    for each in filter(lambda each: each.state == State.DECIDED, decisions):
        before, latest[each.line.value] = latest.get(each.line.value, each.path), each.path
        if each.decision > seen and each.path != before:
            reversals.append(f"{quote(each.path)} after {quote(before)}")
    if reversals:
        yield as_warning(
            f"Decided differently than the same values were before: {count(len(reversals), 'line')}"
            f", such as {reversals[0]}. Each batch keeps its own, and later ones get the latest."
        )


def _on_doubts(study: Study) -> list[str]:
    data = study.dataset
    is_doubted = (data.labels != data.truth) & (data.truth >= 0) & (study.split.parts > TRAIN)
    if not (doubted := int(is_doubted.sum())):
        return []
    return [
        f"The model had asked about {count(doubted, 'held-out row')} whose label then changed. "
        "Such rows go on judging it by their earlier labels, or it would mark its own work."
    ]


def _with_notes(study: Study, earlier: Study | None, notes: list[str]) -> Study:
    """Those of this round. A doubt about how the hierarchy was read stays in every round."""
    data = study.dataset
    kept = at_level("warning", data.notes) if earlier else data.notes
    own = tuple(dict.fromkeys([*filter(None, notes), *kept]))
    return replace(study, dataset=replace(data, notes=own))


def _is_same(earlier: Study, study: Study) -> bool:
    def terms(each: Study) -> tuple[object, ...]:
        basis = each.policy and each.policy.basis
        return each.policy, basis and basis.unmet, each.model_name, each.seed

    return terms(earlier) == terms(study)


def _check_start(earlier: Study, model: Any) -> None:
    if not earlier.has_rows:
        raise InputError(
            "the study was saved without its rows, so it cannot be trained again. Learn from one "
            "that has them. To renew its policy alone, check the queue and retune."
        )
    if earlier.dataset.imported and model:
        raise InputError(
            "imported probabilities cannot be retrained; omit " + option("model") + "."
        )
    if not earlier.dataset.imported:
        models.check_model(model or earlier.recipe)


def _wanted(
    earlier: Study | None, lookup: NodeLookup, terms: Mapping[str, Any]
) -> tuple[Goal, float | None]:
    """The goal, and the parameter if that is not to be tuned."""
    policy, goal = earlier.policy if earlier else None, Goal()
    terms = dict(terms)
    parameter = terms.pop("parameter", None)
    if parameter is not None and "accuracy" in terms:
        raise InputError("give a parameter or an accuracy, not both.")
    if earlier and policy:
        goal = present_goal(earlier)
        if parameter is not None:
            goal = replace(goal, rule=policy.rule.id, promise=None)
        elif not terms and not goal.promise and _was_set_by_hand(earlier, policy):
            parameter = policy.parameter
    goal = changed_goal(goal, lookup.hierarchy, **terms)
    return goal, parameter if parameter is None else goal.rules[0].check(parameter)


def present_goal(study: Study) -> Goal:
    """With the promise that it could not make, if any."""
    if not (policy := study.policy):
        return Goal()
    unmet = policy.basis.unmet if policy.basis else None
    return replace(policy.goal, promise=policy.promise or unmet)


def _was_set_by_hand(study: Study, policy: Policy) -> bool:
    """Or adopted from a what-if. No tuning on the study's own rows would arrive there again."""
    if policy.basis:
        return policy.basis.origin.startswith("reweighted")
    return not study.tunes_to(policy)


def _trained(
    earlier: Study | None, dataset: Dataset, model: Any, seed: int, workers: Workers
) -> Study:
    assert dataset.parts is not None
    split = Split(dataset.parts)
    if not earlier:
        return build_study(dataset, model, seed, workers, split)
    if dataset.imported:
        return replace(earlier, dataset=dataset, split=split, outputs={}, origin=None)
    return replace(build_study(dataset, model, seed, workers, split), tour=earlier.tour)


def earlier_rounds(earlier: Study | None, has_changed: bool) -> tuple[Round, ...]:
    """A round that adds nothing takes the place of the last."""
    if not earlier:
        return ()
    return rounds_of(earlier) if has_changed else earlier.rounds[:-1]


def rounds_of(study: Study) -> tuple[Round, ...]:
    """The last is scored with the present policy, which may have been chosen since."""
    counts = study.rounds[-1] if study.rounds else None
    return (*study.rounds[:-1], scored_round(study, study.policy or study.choose(), counts))


def scored_round(study: Study, policy: Policy, counts: Round | None = None) -> Round:
    judged, counts = study.test.judged(policy), counts or Round(0, 0.0, 0.0)
    return replace(
        counts,
        training_rows=len(study.split.rows("train")),
        exact=judged.weighting.average(judged.rows.outcomes == Outcome.RIGHT),
        wrong=1 - judged.ha.value,
    )


def _sizes(parts: Ints) -> dict[str, int]:
    names = {"training": TRAIN, "validation": VALIDATION, "test": TEST, "set aside": SET_ASIDE}
    return {name: int(np.count_nonzero(parts == part)) for name, part in names.items()}
