"""Storing filled queues without learning from them, and saying what is then disputed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lbrm._utils.errors import InputError, count, option, quote
from lbrm._utils.parallel import Workers
from lbrm.display.results import Result, Section
from lbrm.io.cells import cell_text
from lbrm.io.options import Options
from lbrm.project.decisions import State
from lbrm.project.project import Project
from lbrm.workflows.review.handing_back import hand_back
from lbrm.workflows.review.open_lines import OpenLine, earlier_decisions
from lbrm.workflows.review.queue import rows_of

_DISPUTES_LISTED = 3


@dataclass(frozen=True, eq=False, repr=False)
class Kept(Result):
    new_decisions: int
    disputed: int
    notes: tuple[str, ...]

    def figures(self) -> dict[str, Any]:
        return {"new_decisions": self.new_decisions, "disputed": self.disputed}

    def sections(self) -> Iterable[Section]:
        return ()

    def written(self) -> Iterator[str]:
        kept = count(self.new_decisions, "new decision")
        yield f"Kept {kept}. The next round learns from them."
        if self.disputed:
            yield f"People disagree on {count(self.disputed, 'line')}."


def store_only(
    project: Project,
    sources: Sequence[Any],
    reading: Options,
    training: Mapping[str, Any],
    workers: Workers,
) -> Kept:
    """The present round stays, and so leaves no other rows to people than it did."""
    if not (project.folder and project.round) or any(x is not None for x in training.values()):
        raise InputError(
            option("keep_round") + " is for a project that has a round, and goes with nothing that "
            "would change it."
        )
    notes: list[str] = []
    new = hand_back(project, sources, reading, workers, notes)
    return Kept(new, project.decisions.count(State.DISPUTED), (*notes, *on_disputes(project)))


def on_disputes(project: Project) -> Iterator[str]:
    if not (disputed := project.decisions.resolutions(State.DISPUTED, _DISPUTES_LISTED)):
        return
    examples = []
    for each in disputed:
        cells = rows_of(project, project.batches.get(each.line.batch), [each.line]).frame.iloc[0]
        said = " against ".join(earlier_decisions(project, OpenLine(each.line, each)))
        examples.append(f"{quote(cell_text(cells.iloc[0]))}, with {said}")
    then = "comes first in the next queue" if project.folder else "is learned once the copies agree"
    yield f"A disputed line {then}. Among them: {'; '.join(examples)}."
