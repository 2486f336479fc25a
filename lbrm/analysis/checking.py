"""Checking new rows: against the validation rows and, if they have labels, against the promise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lbrm.analysis.assessment import Assessment, Sample, assess
from lbrm.analysis.drift import Profile, Shift, shift
from lbrm.analysis.label_sample import draw_sample
from lbrm.base.arrays import Ints
from lbrm.base.errors import InputError, note, option, quote, quote_all, within
from lbrm.base.parallel import Progress, Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import nearest_known, new_class_under
from lbrm.core.policy import Policy
from lbrm.core.rules import find_rule
from lbrm.data.dataset import Dataset
from lbrm.data.spec import LabelSpec
from lbrm.reading.cells import as_text
from lbrm.reading.columns.splitting import read_groups
from lbrm.reading.labels.nodes import UNLABELLED, LabelColumns
from lbrm.reading.tables.table import Table
from lbrm.studies.part import Part
from lbrm.studies.promises import keep
from lbrm.studies.scoring import ChunkScorer
from lbrm.studies.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """What `lbrm.check` returns."""

    study: Study
    policy: Policy
    table: Table
    label_columns: tuple[str, ...]
    shift: Shift
    #: The rows that have a label, and how the policy did on them; None if there is none.
    labelled: Part | None
    assessment: Assessment | None
    notes: tuple[str, ...]

    @property
    def drift(self) -> bool:
        return self.shift.drift

    @property
    def promise(self) -> str | None:
        """Held, broken or undecided; None without labels, or without a promise."""
        verdict = self.assessment and self.assessment.verdict
        return verdict.word if verdict else None

    def figures(self) -> dict[str, Any]:
        """As plain values."""
        found = {
            "rows": len(self.table),
            "labelled_rows": len(self.labelled or ()),
            "drift": self.drift,
            "p_value": self.shift.p_value,
            "stops": self.shift.stops.to_dict("records"),
            "branches": self.shift.branches.to_dict("records"),
            "promise": None,
        }
        return found | (self.assessment.figures() if self.assessment else {})

    def sample(self, size: int, seed: int = 0) -> pd.DataFrame:
        """Random rows to label, in their order, with a column for the label if they have none."""
        return draw_sample(self.table, self.label_columns, size, seed)

    def retune(self) -> Policy:
        """The same rule, prices and promise, with the parameter chosen on the labelled rows."""
        policy, rows = self.policy, self.labelled
        if rows is None:
            raise InputError(
                f"retuning needs labels, and {self.table.name} has none in "
                f"{quote_all(self.label_columns)}. Label a sample of its rows."
            )
        rule = find_rule(policy.rule.id, policy.prices)
        if not rule.tunable:
            raise InputError(f"{rule.title} has no parameter to retune.")
        if policy.promise:
            with within(f"{self.table.name}, as validation rows"):
                rule, parameter = keep(policy.promise, rule, rows, self.study.seed, policy.prices)
        else:
            rule = rows.fitted(rule)
            parameter = rows.curve(rule, policy.prices).tuned(policy.alpha, policy.prices)
        return replace(policy, rule=rule, parameter=parameter)


def check(
    study: Study,
    rows: Any,
    policy: Policy | None = None,
    *,
    label: str | Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Check:
    """Compare new rows with the validation rows, and score those that have a label.

    Rows are read as by `lbrm.predict`. Without a policy, the saved one is used.

    :param label: the column of labels, or the level columns, if not named as in training.
    """
    predictor, tree = study.predictor(policy), study.hierarchy
    workers = Workers(study.jobs, progress)
    policy, new = predictor.policy, predictor.read(rows, decimal, encoding, sheet, workers)
    if not len(new.table):
        raise InputError(f"{new.table.name}: there is no row to check.")
    notes, spec = list(new.notes), study.spec.labels
    if label:
        with within(new.table.name):
            columns = tuple(map(new.table.find, [label] if isinstance(label, str) else label))
        spec = replace(spec, columns=columns, layout="")
    spec = replace(spec, columns=spec.columns or ("label",))
    positions, truth = _labels(new.table, spec, tree, notes)
    profile = partial(Profile.of, policy)
    chunks = predictor.each(new, profile, workers)
    now = Profile.join(chunks, tree, len(new.table))
    before = Profile.join(map(profile, study.validation.beliefs()), tree, len(study.validation))
    labelled = assessment = None
    if len(positions):
        (column,) = new.table.match([study.spec.group or ""])
        groups = read_groups([new.table.take(positions)], column, notes)
        features, imported = new.features.take(positions), study.dataset.imported
        data = Dataset(tree, truth, features, imported=imported, groups=groups)
        scorer = ChunkScorer(data, study.model, np.arange(len(truth)), None)
        labelled = Part("validation", scorer, study.jobs)
        sample = Sample(np.ones(len(truth)), groups)
        assessment = assess(tree, policy, now.answers[positions], truth, sample, policy.promise)
    found = shift(tree, before, now)
    return Check(study, policy, new.table, spec.columns, found, labelled, assessment, tuple(notes))


def _labels(table: Table, spec: LabelSpec, tree: Hierarchy, notes: list[str]) -> tuple[Ints, Ints]:
    """The positions of the rows that have a label, and their truth."""
    columns = list(filter(None, table.match(spec.columns)))
    if not any(as_text(table.column(name)).str.strip().ne("").any() for name in columns):
        return np.empty(0, int), np.empty(0, int)
    grown, (nodes,) = LabelColumns([table], spec, notes).extend(tree)
    positions = np.flatnonzero(nodes != UNLABELLED)
    truth = nodes[positions]
    if len(new := np.flatnonzero(truth >= len(tree))):
        example = grown.paths[truth[new[0]]]
        ancestors = nearest_known(grown, truth[new], np.arange(len(grown)) < len(tree))
        if len(new) == len(truth) and not ancestors.any():
            raise InputError(
                f"{table.name}: no label is in the study’s hierarchy, not even in part; one is "
                f"{quote(example)}. Name the right column with " + option("label") + "."
            )
        what = "For a class that the study lacks, only the nearest known class above it is right"
        notes.append(note(what, len(new), "row", example))
        truth[new] = new_class_under(tree, ancestors)
    return positions, truth
