"""One person's place in a queue: the line on their screen, and what they can undo."""

import secrets
from dataclasses import dataclass, field
from typing import NamedTuple

from lbrm.app.state.projects import OpenProject
from lbrm.project.batches import Batch
from lbrm.project.decisions import Decision
from lbrm.workflows.review.drawing import AUDIT_ROWS
from lbrm.workflows.review.open_lines import OpenLine, open_lines

#: Lines that came back may stand before the one on the screen, which is looked for so far down.
_LOOK_AHEAD = 50


@dataclass
class ReviewForm:
    audit: int = AUDIT_ROWS
    limit: int | None = None
    split: int = 1
    overlap: int = 0
    levels: bool = False
    #: Of the files that are downloaded.
    ending: str = ".csv"
    sample_size: int = 200
    #: The id of the batch that is shown, if it is not the latest.
    batch: int | None = None
    by: str = ""
    weight: str = ""
    #: Counts the hand-backs, since only a box with another key is empty again.
    handed_back: int = 0


@dataclass
class ClassForm:
    kind: str = "Add a class"
    node: int | None = None
    parent: int | None = None
    name: str = ""
    code: str = ""


class Step(NamedTuple):
    asked: OpenLine
    #: The decision's id and class; or neither, for a line that was skipped.
    decision: int = 0
    path: str = ""


@dataclass(eq=False)
class Desk:
    opened: OpenProject
    batch: Batch
    #: Its tab's key, in whose name it has a line.
    tab: str
    line: OpenLine | None = None
    #: Names the showing of that line, so that a key which is sent twice or late decides no other.
    turn: str = ""
    steps: list[Step] = field(default_factory=list)

    def is_for(self, opened: OpenProject, batch: Batch) -> bool:
        own = self.opened, self.batch.id, self.batch.drawn_for
        return own == (opened, batch.id, batch.drawn_for)

    @property
    def skipped(self) -> set[int]:
        """Unless someone has decided them since."""
        passed = (step.asked for step in self.steps if not step.decision)
        return {asked.line.id for asked in passed if not self.opened.is_decided(asked)}

    def upcoming(self, most: int) -> list[OpenLine]:
        skipped = self.skipped
        found = open_lines(self.opened.project, self.batch, most + len(skipped))
        return [each for each in found if each.line.id not in skipped]

    def refresh(self) -> None:
        """Keep the line on the screen, if it is still open and nobody else has taken it over."""

        def own_first(most: int) -> list[OpenLine]:
            own = self.line and self.line.line.id
            return sorted(self.upcoming(most + _LOOK_AHEAD), key=lambda x: x.line.id != own)

        self._show(self.opened.claim(self.tab, own_first if self.line else self.upcoming))

    def decide(self, path: str, name: str) -> None:
        """It is on disk before the next line is shown."""
        assert self.line
        project, line = self.opened.project, self.line.line
        is_blind = self.line.earlier.is_blind if self.line.earlier else bool(line.draws)
        number = project.classifications.present.number
        made = project.decisions.add(
            [Decision(line.id, number, path, name, is_blind, self.line.settles)]
        )
        self._take(Step(self.line, made, path))

    def skip(self) -> None:
        assert self.line
        self._take(Step(self.line))

    def undo(self) -> None:
        if self.steps:
            if self.steps[-1].decision:
                self.opened.project.decisions.undo(self.steps[-1].decision)
            self._show(self.steps.pop().asked)

    def return_to_skipped(self) -> None:
        self.steps = [step for step in self.steps if step.decision]
        self._show(None)

    def _take(self, step: Step) -> None:
        self.steps.append(step)
        self._show(None)

    def _show(self, line: OpenLine | None) -> None:
        if line != self.line or not self.turn:
            self.line, self.turn = line, secrets.token_hex(4)
