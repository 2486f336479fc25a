"""What a round of learning did, and how its study compares with the one before."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from lbrm._utils.errors import InputError, count
from lbrm.display.results import Paragraph, Result, Section
from lbrm.studies import promise_words
from lbrm.studies.study import Study
from lbrm.workflows.diff.diffing import diff
from lbrm.workflows.diff.result import Diff
from lbrm.workflows.review.renewal import Renewal

#: The kind of the notes that say what a round added, and what its promise rests on.
SUMMARY = "round"


@dataclass(frozen=True, eq=False)
class Learned(Result):
    #: With its policy.
    study: Study
    #: How many new rows each part got.
    added: Mapping[str, int]
    relabelled: int
    #: Earlier rows that no longer count, as after an undo.
    taken_out: int
    #: The lines on which people disagree.
    disputed: int
    renewal: Renewal
    #: With the earlier study, if there is one and they can be compared.
    diff: Diff | None = None
    #: Its number in the project.
    round: int | None = None
    #: Besides the study's own.
    remarks: tuple[str, ...] = ()
    #: Where it was written; and what that file holds, if it is without its rows.
    path: str = ""
    saved: Study | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.study.notes, *self.remarks)

    @property
    def is_nothing_new(self) -> bool:
        return not any(self.added.values()) and not (self.relabelled or self.taken_out)

    @property
    def summary(self) -> str:
        rows = sum(self.added.values())
        parts = ", ".join(f"{number:,} {part}" for part, number in self.added.items() if number)
        sentences = [f"Added {count(rows, 'row')}: {parts}."] if rows else []
        if self.is_nothing_new:
            sentences = [
                "The study already has every one of these decisions, so nothing was added."
            ]
        if self.disputed:
            sentences.append(
                f"Disputed: {count(self.disputed, 'line')}. Those teach nothing, and in an audit "
                "only an answer that is true of every decision is right."
            )
        if self.relabelled:
            sentences.append(f"Changed the label of {count(self.relabelled, 'earlier row')}.")
        if self.taken_out:
            sentences.append(f"Took out {count(self.taken_out, 'earlier row')}.")
        if skipped := self.renewal.look.skipped:
            sentences.append(
                f"Skipped in the midst of the audit: {count(skipped, 'row')}. A promise counts "
                "those as wrong, until they are decided too."
            )
        return " ".join(sentences)

    def figures(self) -> dict[str, Any]:
        study = self.saved or self.study
        policy = study.predictor().policy
        return {
            "added": {name.replace(" ", "_"): rows for name, rows in self.added.items()},
            "relabelled": self.relabelled,
            "disputed": self.disputed,
            "skipped": self.renewal.look.skipped,
            "rule": policy.rule.id,
            "parameter": policy.parameter if policy.rule.tunable else None,
            "alpha": policy.alpha,
            "promise": policy.promise and asdict(policy.promise),
            "more_audit_rows": self.renewal.more_audit_rows,
            "diff": self.diff and self.diff.figures(),
            "round": self.round,
        } | asdict(study.score(policy))

    def sections(self) -> Iterator[Section]:
        study = self.saved or self.study
        policy = study.predictor().policy
        if policy.promise:
            statement = promise_words.statement(study, policy)
        else:
            statement = promise_words.naming(study.score(policy), "the test rows")
        yield Paragraph(f"The policy is {policy}. {statement}", is_lead=True)
        if self.diff:
            yield from self.diff.sections()

    def written(self) -> Iterator[str]:
        if self.round:
            yield f"The project is now at round {self.round}."
        if self.path:
            yield f"Wrote {self.path}."


def compared(earlier: Study | None, learned: Learned) -> Learned:
    if not earlier:
        return learned
    try:
        found = diff(earlier, learned.study)
    except InputError as reason:
        remark = "It cannot be compared with the earlier study: " + reason.message
        return replace(learned, remarks=(remark,))
    return replace(learned, diff=found, remarks=tuple(found.notes))
