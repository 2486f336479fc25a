"""Drawing a review queue: a random audit, and then the rows that a policy could not finish."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm._utils.draws import random_source
from lbrm._utils.errors import InputError, count
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT
from lbrm.core.intervals import group_order
from lbrm.core.policy import Policy
from lbrm.core.prices import needs_review
from lbrm.dataset.fingerprints import GROUP, VALUES, fingerprints
from lbrm.dataset.matching import NEW
from lbrm.io.options import Options
from lbrm.studies.answers import likeliest_leaves
from lbrm.studies.handout import Handout
from lbrm.studies.new_data import as_dataset
from lbrm.studies.queue_keys import digest, learned_keys
from lbrm.studies.study import Study
from lbrm.studies.used_rows import find_rows
from lbrm.workflows.review.queue import Queue, make_queue, queue_of_own_rows

AUDIT_ROWS = 200


class _Answered(NamedTuple):
    answers: Ints
    #: Rows × 3 nodes, or -1: the likeliest leaves below the answer, and the likeliest of all.
    below: Ints
    overall: Ints
    #: By how much the likeliest leaf leads the second.
    leads: Floats


def check_sizes(audit: int, limit: int | None) -> None:
    if audit < 0:
        raise InputError(f"the number of audit rows is 0 or more, not {audit}.")
    if limit is not None and limit < 1:
        raise InputError(f"a queue needs at least 1 row, not {limit}.")


def random_order(rows: int, groups: Ints | None, seed: int) -> Ints:
    random = random_source(seed)
    return random.permutation(rows) if groups is None else group_order(groups, random)


def draw_queue(
    study: Study,
    policy: Policy | None,
    source: Any,
    options: Options,
    audit: int,
    limit: int | None,
    seed: int,
    workers: Workers,
) -> Queue:
    check_sizes(audit, limit)
    predictor, tree = study.predictor(policy), study.hierarchy
    table = predictor.table(source, options.encoding, options.sheet)
    if not len(table):
        raise InputError(f"{table.name}: there is no row to review.")
    new = predictor.read(table, options.decimal, workers=workers)
    chunks = predictor.each(new, partial(_answer, predictor.policy), workers)
    found = _Answered(*map(np.concatenate, zip(*chunks, strict=True)))
    dataset = as_dataset(predictor, new)
    prints = fingerprints(dataset)
    batch, notes, warnings = digest(prints), new.notes, list[str]()
    is_known, is_related = _known_rows(study, prints, batch, notes, warnings)
    if study.spec.group and dataset.groups is None:
        raise InputError(
            f"{table.name}: the study’s rows come in groups, and the audit draws those. Add the "
            f"column “{study.spec.group}”."
        )

    order = random_order(len(table), dataset.groups, seed)
    audited = order[~is_known[order] & ~is_related[order]][:audit][:limit]
    is_waiting = needs_review(tree, predictor.policy.prices)[found.answers] & ~is_known
    is_waiting[audited] = False
    waiting = _in_order_of_work(study, predictor.policy, found, prints, np.flatnonzero(is_waiting))
    rows = np.append(audited, waiting)[:limit]
    if left := len(audited) + len(waiting) - len(rows):
        notes.append(f"Not in the queue, for its limit: {count(left, 'row')} needing review.")

    paths = np.append(tree.answer_paths, "")
    answers, candidates = paths[found.answers[rows]], paths[found.below[rows]]
    # An audit is blind, so that whoever decides it is not led.
    answers[: len(audited)] = ""
    for at, row in enumerate(audited):
        candidates[at] = sorted(paths[found.overall[row]], key=lambda p: (not p, p.casefold()))
    own = Handout.of(table, study.spec, rows, new.features)
    queue = make_queue(
        own, tree, answers, candidates, len(audited), [(batch, r) for r in rows.tolist()]
    )
    return replace(queue, notes=(*notes, *warnings), warnings=tuple(warnings))


def practice_queue(study: Study, policy: Policy) -> tuple[Queue, Ints]:
    """The test rows that need review; and their positions among the study's rows."""
    chunks = (_answer(policy, beliefs) for beliefs in study.test.beliefs())
    found, tree = _Answered(*map(np.concatenate, zip(*chunks, strict=True))), study.hierarchy
    waiting = np.flatnonzero(needs_review(tree, policy.prices)[found.answers])
    prints = fingerprints(study.dataset)[study.test.rows]
    order, paths = _in_order_of_work(study, policy, found, prints, waiting), tree.answer_paths
    rows, candidates = study.test.rows[order], np.append(paths, "")[found.below[order]]
    return queue_of_own_rows(study, rows, paths[found.answers[order]], candidates), rows


def _answer(policy: Policy, beliefs: Beliefs) -> _Answered:
    answers = policy.answers(beliefs)
    overall, chances = likeliest_leaves(beliefs, np.full(len(answers), ROOT))
    leads = chances[:, 0] - np.nan_to_num(chances[:, 1])
    return _Answered(answers, likeliest_leaves(beliefs, answers)[0], overall, leads)


def _known_rows(
    study: Study, prints: Ints, batch: str, notes: list[str], warnings: list[str]
) -> tuple[Bools, Bools]:
    """The rows that the study has with their labels; and the others of the study's groups."""
    if not study.has_rows:
        return np.zeros(len(prints), bool), np.zeros(len(prints), bool)
    own = fingerprints(study.dataset)
    is_known = find_rows(own, prints) != NEW
    learned = [key for key in learned_keys(study.dataset).values() if key.source == batch]
    is_known[[key.position for key in learned]] = True
    if is_known.any():
        notes.append(f"Left out, as the study has their labels: {count(is_known.sum(), 'row')}.")
    if picked := sum(not key.is_audit for key in learned):
        warnings.append(
            f"An earlier queue took {count(picked, 'row')} of this file for review. If those were "
            "its hard rows, an audit of the rest is no random draw of new rows. Audit a new file "
            "where a promise matters."
        )
    is_related = np.isin(prints[:, GROUP], own[own[:, GROUP] != 0, GROUP]) & ~is_known
    if is_related.any():
        related = count(is_related.sum(), "row")
        notes.append(f"The audit is drawn from new groups only, which leaves out {related}.")
    return is_known, is_related


def _in_order_of_work(
    study: Study, policy: Policy, found: _Answered, prints: Ints, rows: Ints
) -> Ints:
    """With prices, the dearest first. Otherwise those that teach most.

    A row teaches most if its two likeliest leaves are close, and a copy of an earlier one least.
    """
    rows = rows[np.argsort(found.leads[rows], kind="stable")]
    if policy.prices:
        first = -policy.prices.stop_prices(study.hierarchy)[found.answers[rows]]
    else:
        first = pd.Series(prints[rows, VALUES]).duplicated().to_numpy()
    return rows[np.argsort(first, kind="stable")]
