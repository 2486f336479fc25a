"""Learning from the decisions in review queues: the next study, and its policy."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lbrm import models
from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, option
from lbrm._utils.notes import at_level
from lbrm._utils.parallel import Workers
from lbrm.core.goal import Goal
from lbrm.core.looks import ONLY_LOOK, Look
from lbrm.core.metrics import Outcome
from lbrm.core.policy import Policy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import SET_ASIDE, TEST, TRAIN, VALIDATION, Split
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import Options
from lbrm.io.tables.formats import read_table
from lbrm.studies.goals import changed_goal
from lbrm.studies.queue_file import AUDIT, DECISION, Decisions, own_name, read_decisions
from lbrm.studies.queue_keys import Key, learned_keys, look_at_audit, skipped
from lbrm.studies.rounds import Round
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.review.beginning import first_dataset, read_classes
from lbrm.workflows.review.merging import merge, place_rows, without_repeats
from lbrm.workflows.review.renewal import Renewal, audit_rows_needed, renew

_FEWEST_FIRST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Learned:
    #: With its policy.
    study: Study
    #: How many new rows each part got.
    added: Mapping[str, int]
    relabelled: int
    #: Audit rows of these queues that were passed over.
    skipped: int
    renewal: Renewal

    @property
    def is_nothing_new(self) -> bool:
        return not any(self.added.values()) and not self.relabelled

    @property
    def summary(self) -> str:
        if self.is_nothing_new:
            return "The study already has every one of these decisions, so nothing was added."
        rows = sum(self.added.values())
        parts = ", ".join(f"{number:,} {part}" for part, number in self.added.items() if number)
        sentences = [f"Added {count(rows, 'row')}: {parts}."] if rows else []
        if self.relabelled:
            sentences.append(f"Changed the label of {count(self.relabelled, 'earlier row')}.")
        if self.skipped:
            sentences.append(
                f"Skipped in the midst of the audit: {count(self.skipped, 'row')}. A promise "
                "counts those as wrong, until they are decided too."
            )
        return " ".join(sentences)


def learn(
    earlier: Study | None,
    sources: Sequence[Any],
    options: Options,
    terms: Mapping[str, Any],
    workers: Workers,
    model: Any = None,
    seed: int | None = None,
) -> Learned:
    """Without an ``earlier`` study, the options name the hierarchy.

    ``terms`` are those of `changed_goal`, and perhaps a fixed ``parameter``.
    """
    notes: list[str] = []
    if earlier:
        _check_start(earlier, model)
        lookup = NodeLookup(earlier.hierarchy, earlier.spec.labels.aliases)
        model, seed = model or earlier.recipe, earlier.seed if seed is None else seed
    else:
        lookup, model = read_classes(options, notes), model or models.DEFAULT_MODEL
    goal, parameter = _wanted(earlier, lookup, terms)
    expected = [AUDIT, DECISION, *map(own_name, earlier.spec.given_columns if earlier else ())]
    tables = (read_table(each, options.encoding, options.sheet, expected) for each in sources)
    handed_back = [read_decisions(table, lookup) for table in tables]
    queues = without_repeats(handed_back, lookup.hierarchy)

    relabelled = parts = np.zeros(0, int)
    if earlier:
        merged = merge(earlier, queues, options.decimal, workers, notes)
        dataset, relabelled = merged.dataset, merged.relabelled
        parts = earlier.split.parts
    else:
        dataset = _first_rows(queues, lookup, options, workers)
        doubts = at_level("warning", notes)
        dataset = replace(dataset, doubts=(*doubts, *dataset.doubts))
        notes = [each for each in notes if each not in doubts] + list(dataset.notes)
    known, parts = len(parts), place_rows(dataset, parts, audit_rows_needed(goal, earlier))
    study = _trained(earlier, replace(dataset, parts=parts), model, seed or 0, workers)

    keys, asked = learned_keys(dataset), {key.queue for each in queues for key in each.keys}
    present = {row: key for row, key in keys.items() if key.is_audit and key.queue in asked}
    audited = study.validation.rows
    if earlier:
        audited = np.intersect1d(audited, list(present)).astype(int)
    rounds = _earlier_rounds(earlier, has_changed=len(parts) > known or len(relabelled) > 0)
    look = _look(earlier, present.values(), handed_back)
    # The counts come first, since the validation rows take those of the last round.
    counts = Round(0, 0.0, 0.0, skipped(keys.values()), _mended(earlier, queues), look.risk)
    study = replace(study, rounds=(*rounds, counts))
    if parameter is None:
        renewal = renew(study, goal, audited, look, earlier)
    else:
        fixed = study.choose(goal.rule, alpha=goal.alpha, parameter=parameter, prices=goal.prices)
        renewal = Renewal(fixed, "The setting was made by hand or for another mix, and is kept.")

    rounds = (*rounds, _round(study, renewal.policy, counts))
    learned = Learned(study, _sizes(parts[known:]), len(relabelled), look.skipped, renewal)
    if doubted := int(np.sum((dataset.labels != dataset.truth) & (parts > TRAIN))):
        notes.append(
            f"The model had asked about {count(doubted, 'held-out row')} whose label then changed. "
            "Such rows go on judging it by their earlier labels, or it would mark its own work."
        )
    notes[:0] = filter(None, (learned.summary, renewal.words))
    dataset = replace(study.dataset, notes=tuple(dict.fromkeys(notes)))
    return replace(
        learned, study=replace(study, dataset=dataset, policy=renewal.policy, rounds=rounds)
    )


def _look(earlier: Study | None, decided: Collection[Key], queues: Sequence[Decisions]) -> Look:
    """Queues without an audit bring no new evidence, and leave it at the earlier look."""
    if decided:
        begun = {key.queue for key in decided}
        listed = (key for each in queues for key in each.keys if key.queue in begun)
        return look_at_audit(decided, listed)
    return Look(earlier.rounds[-1].risk) if earlier and earlier.rounds else ONLY_LOOK


def _mended(earlier: Study | None, queues: Sequence[Decisions]) -> int:
    """Up to release 1.1, the models that listed suspect labels had seen the validation rows."""
    if not earlier:
        return 0
    labels, before = earlier.dataset.labels, earlier.rounds[-1].mended if earlier.rounds else 0
    decided = (pair for each in queues for pair in zip(each.keys, each.nodes, strict=True))
    return before + sum(
        key.is_own and key.columns is None and bool(node != labels[key.position])
        for key, node in decided
    )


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
    terms = {name: value for name, value in terms.items() if value is not None}
    parameter = terms.pop("parameter", None)
    if parameter is not None and "accuracy" in terms:
        raise InputError("give a parameter or an accuracy, not both.")
    if earlier and policy:
        unmet = policy.basis.unmet if policy.basis else None
        goal = replace(policy.goal, promise=policy.promise or unmet)
        if parameter is not None:
            goal = replace(goal, rule=policy.rule.id, promise=None)
        elif not terms and not goal.promise and _was_set_by_hand(earlier, policy):
            parameter = policy.parameter
    goal = changed_goal(goal, lookup.hierarchy, **terms)
    return goal, parameter if parameter is None else goal.rules[0].check(parameter)


def _was_set_by_hand(study: Study, policy: Policy) -> bool:
    """Or adopted from a what-if. No tuning on the study's own rows would arrive there again."""
    if policy.basis:
        return policy.basis.origin.startswith("reweighted")
    return not study.tunes_to(policy)


def _first_rows(
    queues: list[Decisions], lookup: NodeLookup, options: Options, workers: Workers
) -> Dataset:
    decided = sum(len(each.keys) for each in queues)
    if decided < _FEWEST_FIRST_ROWS:
        raise InputError(
            f"a first study needs at least {_FEWEST_FIRST_ROWS} decisions, and there are {decided}."
        )
    return first_dataset(queues, lookup, options, workers)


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


def _earlier_rounds(earlier: Study | None, has_changed: bool) -> tuple[Round, ...]:
    """A round that adds nothing takes the place of the last."""
    if not earlier:
        return ()
    rounds = earlier.rounds or (_round(earlier, earlier.policy or earlier.choose()),)
    return rounds if has_changed else rounds[:-1]


def _round(study: Study, policy: Policy, counts: Round | None = None) -> Round:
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
