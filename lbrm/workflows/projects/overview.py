"""Where a project's work stands: its batches, decisions, rounds and promise."""

from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import count, quote, quote_all
from lbrm.core.hierarchy import Hierarchy
from lbrm.display.results import Paragraph, Result, Section, Table
from lbrm.project.batches import Batch
from lbrm.project.decisions import State
from lbrm.project.project import Project, Round
from lbrm.studies import promise_words
from lbrm.studies.study import Study
from lbrm.workflows.projects.agreement import Agreement
from lbrm.workflows.review.drawing import what_draws

AWAITS_AUDIT = "The classes were revised, so the promise is gone until a new audit earns it."


@dataclass(frozen=True)
class Progress:
    """Of one batch."""

    name: str
    rows: int
    #: Those that a person's decision codes, in this batch or in another.
    decided_rows: int
    audit_rows: int
    #: The lines that still need a decision. A new round leaves other ones to people than the last,
    #: so their number is unknown until the batch is reviewed again.
    open_audit_lines: int
    open_review_lines: int | None

    @classmethod
    def of(cls, project: Project, batch: Batch) -> "Progress":
        values = project.batches.identities(batch)["value"]
        decided = int(np.isin(values, project.decisions.values()).sum())
        audit, others = (project.lines.count_open(batch.id, each) for each in (True, False))
        is_known = batch.drawn_for in (None, what_draws(project)) or decided == batch.rows
        return cls(
            batch.name, batch.rows, decided, batch.audit_rows, audit, others if is_known else None
        )


@dataclass(frozen=True, eq=False, repr=False)
class Overview(Result):
    name: str
    hierarchy: Hierarchy
    batches: tuple[Progress, ...]
    #: One for each person and line.
    decisions: int
    #: The lines that someone must settle, since people disagree or the class was split.
    disputed: int
    split: int
    agreement: Agreement | None
    #: Also those that were set aside.
    rounds: tuple[Round, ...]
    #: The present round's.
    study: Study | None
    has_unlearned_decisions: bool
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, project: Project, notes: tuple[str, ...] = (), only: Batch | None = None
    ) -> "Overview":
        """With every batch, or ``only`` with one."""
        study, kept = project.study(), project.rounds()
        agreement = Agreement.of(project)
        promise = study.policy.promise if study and study.policy else None
        notes += (
            *(study.warnings if study else ()),
            *(agreement.warnings(promise) if agreement else ()),
        )
        return cls(
            project.name,
            project.classes.hierarchy,
            tuple(Progress.of(project, batch) for batch in ([only] if only else project.batches)),
            len(project.decisions),
            project.decisions.count(State.DISPUTED),
            project.decisions.count(State.SPLIT),
            agreement,
            tuple(project.rounds(set_aside_too=True)),
            study,
            project.decisions.last > (kept[-1].last_decision if kept else 0),
            tuple(dict.fromkeys(notes)),
        )

    def __repr__(self) -> str:
        return f"Overview({self._sizes()})"

    def figures(self) -> dict[str, Any]:
        kept = [each.number for each in self.rounds if not each.is_set_aside]
        policy = self.study and self.study.policy
        return {
            "name": self.name,
            "leaves": len(self.hierarchy.leaves),
            "batches": list(map(asdict, self.batches)),
            "decisions": self.decisions,
            "disputed": self.disputed,
            "agreement": self.agreement and self.agreement.figures(),
            "rounds": len(kept),
            "round": kept[-1] if kept else None,
            "promise": asdict(policy.promise) if policy and policy.promise else None,
        }

    def sections(self) -> Iterator[Section]:
        tree, study = self.hierarchy, self.study
        yield Paragraph(f"The project {quote(self.name)} has {self._sizes()}.", is_lead=True)
        classes = count(len(tree.leaves), "class", "classes")
        yield Paragraph(f"It has {classes}, such as {quote_all(tree.paths[tree.leaves], 2)}.")
        if study and study.policy:
            promise = promise_words.statement(study, study.policy)
            yield Paragraph(f"The policy is {study.policy}. {promise}")
        if (
            study
            and study.rounds
            and study.rounds[-1].awaits_audit
            and not self.figures()["promise"]
        ):
            yield Paragraph(AWAITS_AUDIT)
        yield Paragraph(self.next_step[1])
        if self.agreement:
            yield from self.agreement.sections()
        if self.batches:
            names = ["Batch", "Rows", "Decided rows", "Audit rows", "Open in audit", "Open others"]
            rows = [
                (name, *("not yet known" if x is None else f"{x:,}" for x in counts))
                for name, *counts in map(astuple, self.batches)
            ]
            yield Table(pd.DataFrame(rows, columns=names), "The batches")
        if len(self.rounds) > 1:
            rounds = [
                (each.number, each.learned_at[:10], "set aside" if each.is_set_aside else "")
                for each in self.rounds
            ]
            yield Table(pd.DataFrame(rounds, columns=["Round", "Learned", "Note"]), "The rounds")

    def _sizes(self) -> str:
        rounds = count(sum(not each.is_set_aside for each in self.rounds), "round")
        batches = count(len(self.batches), "batch", "batches")
        return f"{batches}, {count(self.decisions, 'decision')} and {rounds}"

    @property
    def next_step(self) -> tuple[str, str]:
        """Its kind, which is "decide", "learn", "hand in" or "review"; and its words."""
        latest = self.batches[-1] if self.batches else None
        if self.disputed:
            return "decide", f"Next, settle the {count(self.disputed, 'disputed line')}."
        if latest and latest.open_audit_lines:
            return "decide", "Next, decide the audit."
        if self.has_unlearned_decisions:
            return "learn", "Next, learn from the new decisions, or decide more."
        if self.split:
            return "decide", f"Next, decide again the {count(self.split, 'line')} of split classes."
        if latest and latest.open_review_lines:
            return (
                "decide",
                f"Next, decide the open lines, or hand in {quote(latest.name)} as it is.",
            )
        if latest and latest.open_review_lines is None:
            then = "or review it again for the rows that this round leaves to people"
            return "hand in", f"Next, hand in {quote(latest.name)}, {then}."
        if latest:
            return "hand in", f"Next, hand in {quote(latest.name)}, and review new rows."
        return "review", "Next, review new rows."
