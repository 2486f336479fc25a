"""What is still to be decided, in the order of work."""

from typing import NamedTuple

from lbrm._utils.errors import quote_all
from lbrm.project.batches import Batch
from lbrm.project.decisions import Resolution, State
from lbrm.project.lines import Line
from lbrm.project.project import Project

_MOST_NAMED = 30


class OpenLine(NamedTuple):
    line: Line
    #: If it is asked again, because it is disputed or its class was split.
    earlier: Resolution | None = None

    @property
    def candidates(self) -> tuple[str, ...]:
        return self.earlier.choices if self.earlier else self.line.candidates

    @property
    def answer(self) -> str:
        return self.earlier.path if self.earlier else self.line.answer

    @property
    def settles(self) -> int:
        return self.earlier.decision if self.earlier else 0

    @property
    def is_audit(self) -> bool:
        return bool(self.line.draws) and not self.earlier


def open_lines(project: Project, batch: Batch, most: int | None = None) -> list[OpenLine]:
    """Disputed lines, the batch's audit, lines whose class was split, and the batch's others.

    Those that are asked again may be of any batch.
    """
    limit = -1 if most is None else most
    disputed, split = (
        [OpenLine(each.line, each) for each in project.decisions.resolutions(state, limit)]
        for state in (State.DISPUTED, State.SPLIT)
    )
    audit, others = (project.lines.open(batch.id, of_audit, limit) for of_audit in (True, False))
    again = {each.line.id for each in (*disputed, *split)}
    fresh = (OpenLine(line) for line in audit if line.id not in again)
    return [*disputed, *fresh, *split, *map(OpenLine, others)][:most]


def count_open(project: Project, batch: Batch) -> int:
    again = sum(map(project.decisions.count, (State.DISPUTED, State.SPLIT)))
    return again + sum(project.lines.count_open(batch.id, of_audit) for of_audit in (True, False))


def earlier_decisions(project: Project, asked: OpenLine) -> list[str]:
    """For whoever is to settle it."""
    if not asked.earlier:
        return []
    said = [
        f"{each.decided_by}: {each.path}" + (f" ({each.remarks})" if each.remarks else "")
        for each in project.decisions.standing(asked.line.id)
    ]
    if asked.earlier.state == State.SPLIT and not asked.candidates:
        said.append("That class is gone.")
    elif asked.earlier.state == State.SPLIT:
        said.append(f"That class is now split into {quote_all(asked.candidates, _MOST_NAMED)}.")
    return said
