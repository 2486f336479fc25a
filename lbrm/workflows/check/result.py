"""A check of new rows, in figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lbrm._utils.errors import InputError, count, quote_all, within
from lbrm._utils.notes import Note, as_warning
from lbrm.core.judged import BROKEN, HELD, UNDECIDED
from lbrm.core.policy import Policy
from lbrm.display.numbers import exact_percent, mean_in_words, percent, share_in_words
from lbrm.display.results import Columns, Paragraph, Result, Section, Table
from lbrm.studies import promise_words as promises
from lbrm.studies.assessment import Assessment
from lbrm.studies.new_data import NewData
from lbrm.studies.part import Part
from lbrm.studies.study import Study
from lbrm.studies.tuning import retune
from lbrm.studies.used_rows import UsedRows
from lbrm.workflows.check.drift import GREW, Shift
from lbrm.workflows.check.label_sample import RowsToLabel, draw_sample


@dataclass(frozen=True, eq=False, repr=False)
class Check(Result):
    """What `lbrm.check` returns."""

    study: Study
    policy: Policy
    data: NewData
    used: UsedRows
    shift: Shift
    #: The rows that have a label and are not left out, and how the policy did on them.
    labelled: Part | None
    assessment: Assessment | None
    #: Why the labels can neither confirm the promise nor renew it.
    objections: tuple[str, ...]

    @property
    def drift(self) -> bool:
        return self.shift.drift

    @property
    def promise(self) -> str | None:
        """Held, broken or undecided; None without labels, or without a promise."""
        if not (self.policy.promise and self.data.has_labels):
            return None
        verdict = self.assessment and self.assessment.verdict
        return verdict.word if verdict else UNDECIDED

    @property
    def notes(self) -> tuple[str, ...]:
        """What reading repaired and what was left out, and then the warnings."""
        notes = list(self.data.rows.notes)
        if left_out := int(self.used.left_out.sum()):
            words = f"Left out of the check: {count(left_out, 'row')} ({self.used.reasons})."
            notes.append(Note(words, kind="left-out"))
        if self.labelled and self.policy.promise and self.data.look.is_early:
            words = (
                "Not every row of the sample is labelled yet. The promise gets a stricter test "
                "until then, so that you can check as often as you like."
            )
            notes.append(Note(words, kind="early-look"))
        return (*notes, *map(as_warning, self.objections + self.used.warnings))

    def figures(self) -> dict[str, Any]:
        found = {
            "rows": len(self.data),
            "left_out": int(self.used.left_out.sum()),
            "labelled_rows": len(self.labelled or ()),
            "drift": self.drift,
            "p_value": self.shift.p_value,
            "stops": self.shift.stops.to_dict("records"),
            "branches": self.shift.branches.to_dict("records"),
            "promise": self.promise,
        }
        return found | (self.assessment.figures() if self.assessment else {})

    def sections(self) -> Iterator[Section]:
        lead, *rest = self.findings()
        yield Paragraph(lead, is_lead=True)
        yield from map(Paragraph, rest)
        yield Columns([_stops_table(self.shift.stops), _branches_table(self.shift.branches)])

    def findings(self) -> list[str]:
        """The worst news leads."""
        labels, drift = _on_labels(self), _on_drift(self)
        if self.promise == BROKEN or (self.promise and not self.drift):
            return labels + drift
        return drift + labels

    def sample(self, size: int, seed: int = 0) -> pd.DataFrame:
        """Random rows to label, in their order, with a column for the label if they have none."""
        return self.draw(size, seed).rows.frame_in_place()

    def draw(self, size: int, seed: int = 0) -> RowsToLabel:
        return draw_sample(self.data, self.used.left_out, size, seed)

    def retune(self) -> Policy:
        """The same rule, prices and promise, with the parameter chosen on the labelled rows."""
        policy, name = self.policy, self.data.table.name
        if not self.data.has_labels:
            raise InputError(
                f"retuning needs labels, and {name} has none in "
                f"{quote_all(self.data.label_columns)}. Label a sample of its rows."
            )
        if not policy.rule.tunable:
            raise InputError(f"{policy.rule.title} has no parameter to retune.")
        chose = self.used.chose[self.data.labelled]
        if policy.basis and len(chose) and chose.all() and len(chose) == policy.basis.rows:
            return policy  # these are the very rows that it is tuned on
        with within(name):
            if self.objections or self.labelled is None:
                raise InputError("these rows cannot retune the policy. " + self.objections[0])
            return retune(policy, self.labelled)


def _on_drift(check: Check) -> list[str]:
    fresh = int((~check.used.left_out).sum())
    rows = count(fresh, "new row") if fresh else count(len(check.data), "known row")
    if check.drift:
        lines = [f"Drift: to the model, the {rows} and the validation rows do not look alike."]
    else:
        lines = [
            f"No drift was found between the {rows} and the validation rows.",
            "That is no proof: a small share of new classes often goes unnoticed.",
        ]
    branches = check.shift.branches
    if len(grown := branches["branch"][branches["change"] == GREW]):
        lines.append(f"More rows than before look like {quote_all(grown)}.")
    return lines


def _on_labels(check: Check) -> list[str]:
    study, promise, scored, lines = check.study, check.policy.promise, check.assessment, []
    if not check.data.has_labels:
        return ["Accuracy cannot be told without labels. Draw a sample, and label it."]
    if promise and check.promise not in (HELD, BROKEN) and check.objections:
        start = f"The promise of {exact_percent(promise.accuracy)} is undecided. "
        lines.append(start + check.objections[0])
    elif promise and scored and scored.verdict:
        lines.append(promises.verdict_in_words(study, promise, scored.verdict, promises.PAST))
    if not scored:
        return lines
    judged = scored.judged
    loss = "a row costs" if check.policy.prices else "the error (WTIE) is"
    return [
        *lines,
        f"Of {count(len(judged), 'labelled row')}, {share_in_words(judged.ha)} are not wrong, and "
        f"{loss} {mean_in_words(judged.loss)}.",
        promises.naming(judged.scores(), "them"),
        promises.assumption(study, judged),
    ]


def _stops_table(stops: pd.DataFrame) -> Table:
    names = [f"Level {depth}" if depth else "No answer" for depth in stops["depth"]]
    columns = {"Answers stop at": names} | _shares(stops)
    return Table(pd.DataFrame(columns), "Where the answers stop")


def _branches_table(branches: pd.DataFrame) -> Table:
    change = {"Change": branches["change"].replace("", "within noise")}
    columns = {"Likeliest branch": branches["branch"]} | _shares(branches) | change
    return Table(pd.DataFrame(columns), "Which branches grew")


def _shares(table: pd.DataFrame) -> dict[str, list[str]]:
    columns = {"Validation rows": table["validation"], "New rows": table["new"]}
    return {name: [percent(share, 1) for share in shares] for name, shares in columns.items()}
