"""Checking new rows: against the validation rows and, if they have labels, against the promise."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, quote, quote_all
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.judged import UNDECIDED
from lbrm.core.policy import Basis, Policy
from lbrm.dataset.fingerprints import fingerprints
from lbrm.io.files import File
from lbrm.io.tables.table import Table
from lbrm.studies.assessment import Assessment
from lbrm.studies.new_data import read_new_data
from lbrm.studies.part import Part
from lbrm.studies.queue_file import classification_of
from lbrm.studies.study import Study
from lbrm.studies.used_rows import used_rows
from lbrm.workflows.check.drift import Profile, comparable_rows, shift
from lbrm.workflows.check.random_draw import sign_of_selection
from lbrm.workflows.check.result import Check
from lbrm.workflows.sources import as_study


def check(
    study: Study | str | os.PathLike[str],
    rows: Any,
    policy: Policy | None = None,
    *,
    label: str | Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Check:
    """Find out whether new rows have drifted and, if they have labels, whether a promise held.

    Rows that trained the model or chose the setting are left out. Of a review queue, only the audit
    rows count. The verdict compares exact binomial bounds (Clopper–Pearson) with the promised
    accuracy. It is void, as is a retuned promise, unless the labelled rows are a random draw of the
    new ones. A team's corrections are not.

    :param study: a `Study`, or its file.
    :param rows: as for `lbrm.predict`, with or without labels; or a list of filled copies of a
        queue. Where those disagree, only an answer that is true of every decision is right.
    :param policy: by default the study's saved one.
    :param label: the column of labels, or the level columns, if not named as in training.
    :param decimal: as for `lbrm.predict`.
    :param encoding: as for `lbrm.read`.
    :param sheet: as for `lbrm.read`.
    :param progress: as for `lbrm.study`.

    The result has:

    - ``drift``, which is true if the rows differ clearly from the validation rows.
    - ``promise``, which is "held", "broken" or "undecided"; or None without labels or a promise.
    - ``warnings``, and ``notes`` with the warnings last.
    - ``figures()``, which gives what ``lbrm check --json`` prints.
    - ``sample(size, seed)``, which draws random rows to label, as a DataFrame.
    - ``retune()``, which gives the `Policy` with its parameter chosen on the labelled rows.

    >>> import lbrm
    >>> import pandas as pd
    >>> study = lbrm.study("foods")
    >>> rows = pd.read_csv("sample_data/foods/foods.csv").drop(columns="name")
    >>> rows["protein_g"] += 40  # as if the laboratory had gone wrong
    >>> checked = lbrm.check(study, rows[:300], study.promise(0.95))
    >>> checked.drift, checked.promise  # such rows all go to review, so no answer is wrong
    (True, 'undecided')
    """
    study = as_study(study)
    predictor, workers = study.predictor(policy), Workers(study.jobs, progress)
    policy = predictor.policy
    data = read_new_data(
        predictor, _open_tables(study, rows, encoding, sheet), label, decimal, workers
    )
    prints = fingerprints(data.dataset)
    used = used_rows(study, policy, prints, data.labelled, data.keys)
    fresh = np.flatnonzero(~used.left_out)
    judged = np.intersect1d(data.labelled, fresh)

    profile = partial(Profile.of, policy)
    chunks = predictor.each(data.rows, profile, workers)
    compared = fresh if len(fresh) else np.arange(len(data))
    of_validation, of_new = comparable_rows(study, data.dataset, compared)
    now = Profile.join(chunks, study.hierarchy, compared, of_new)
    validation = study.validation
    chunks = map(profile, validation.beliefs())
    before = Profile.join(chunks, study.hierarchy, np.arange(len(validation)), of_validation)
    found = Check(study, policy, data, used, shift(study.hierarchy, before, now), None, None, ())

    if len(judged):
        origin = "audit" if data.is_audit else "checked"
        basis = Basis(origin, len(judged), prints[judged], int(used.tested[judged].sum()))
        part = study.new_part(basis, data.dataset, judged, data.look)
        return _with_labels(found, part, fresh, now.answers)
    if data.has_labels and not len(data.labelled):
        objection = "Only a queue’s audit rows can judge a policy, and none has a decision."
        return replace(found, objections=(objection,))
    if data.has_labels:
        objection = "Every labelled row trained the model or chose the setting, or its group did."
        return replace(found, objections=(f"{objection} Label new rows.",))
    return replace(found, objections=tuple(_missing_groups(found)))


def _open_tables(study: Study, rows: Any, encoding: str | None, sheet: str | None) -> list[Table]:
    is_several = isinstance(rows, list) and rows and all(map(_is_table, rows))
    predictor = study.predictor(study.policy or study.choose())
    tables = [predictor.table(each, encoding, sheet) for each in (rows if is_several else [rows])]
    for table in tables:
        if classification_of(table) not in (None, study.revisions):
            raise InputError(
                f"{table.name}: it was drawn with another version of the classes than this study "
                "has. Check it against the round that drew it."
            )
    return tables


def _is_table(source: Any) -> bool:
    """A list may also hold texts, or the names of pictures."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source).lower().endswith((".xlsx", ".csv", ".parquet", ".jsonl", ".zip"))
    return isinstance(source, File | pd.DataFrame | Table)


def _with_labels(found: Check, part: Part, fresh: Ints, answers: Ints) -> Check:
    """``answers`` are those of the ``fresh`` rows, among which are the part's."""
    study, policy = found.study, found.policy
    assessment, objections = Assessment.of(policy, part, policy.promise), _missing_groups(found)
    groups = found.data.dataset.groups_of(fresh)
    is_audit, is_labelled = found.data.is_audit, np.isin(fresh, part.rows)
    if not is_audit and (sign := sign_of_selection(study, policy, answers, is_labelled, groups)):
        objections.append(
            f"The labelled rows are no random draw: {sign}. Label a random sample, and check that."
        )
    if assessment.verdict and objections:
        assessment = replace(assessment, verdict=replace(assessment.verdict, word=UNDECIDED))
    # This leaves the verdict as it is: undecided, unless another branch breaks the promise.
    if unlabelled := _unlabelled_branches(policy, part):
        objections.append(
            f"The promise is for every branch, and no row is labelled in {quote_all(unlabelled)}."
        )
    return replace(found, labelled=part, assessment=assessment, objections=tuple(objections))


def _missing_groups(found: Check) -> list[str]:
    column = found.study.spec.group
    if not column or found.data.dataset.groups is not None:
        return []
    return [
        f"The study’s rows come in groups, by the column {quote(column)}, which is missing or "
        "empty here. Without it, rows of a few groups would pass for many, both in the verdict "
        "and in the test for drift. Add that column."
    ]


def _unlabelled_branches(policy: Policy, part: Part) -> list[str]:
    if not (policy.promise and policy.promise.each_branch):
        return []
    tree = part.hierarchy
    return [tree.names[top] for top in part.branches if not tree.is_under(top)[part.truth].any()]
