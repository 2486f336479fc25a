"""A queue that someone is deciding in the app."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lbrm.core.hierarchy import ROOT
from lbrm.io.options import Options
from lbrm.io.tables.table import Table, from_frame
from lbrm.workflows.review.drawing import AUDIT_ROWS
from lbrm.workflows.review.queue import Queue

#: The mark of a row that was passed over. No decision is the root.
SKIPPED = ROOT


class Beginning(NamedTuple):
    """A table without labels, and how to read it and its hierarchy."""

    table: Table
    options: Options


@dataclass
class ReviewForm:
    audit: int = AUDIT_ROWS
    limit: int | None = None
    levels: bool = False
    sample_size: int = 200


@dataclass(eq=False)
class Review:
    queue: Queue
    name: str
    #: What it was drawn for. It is drawn anew for anything else, until it has a mark.
    inputs: object = None
    #: It holds the study's own test rows, and so teaches nothing.
    is_practice: bool = False
    #: The columns to show large, and those not to show at all.
    texts: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    #: From a row's place in the queue to its picture, as a data URL.
    picture: Callable[[int], str] = lambda _: ""
    #: By place, the node that was decided, or `SKIPPED`. The latest comes last.
    marks: dict[int, int] = field(default_factory=dict)
    #: The ids of the browser's steps that have been taken, in order.
    steps: dict[str, None] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def decided(self) -> int:
        return sum(node != SKIPPED for node in self.marks.values())

    @property
    def skipped(self) -> int:
        return len(self.marks) - self.decided

    def take_steps(self, steps: Iterable[Mapping[str, Any]]) -> None:
        """The browser repeats a step until it hears that it was taken. A null node undoes one."""
        for step in steps:
            place, node = int(step["place"]), step["node"]
            is_valid = 0 <= place < len(self.queue) and 0 <= (node or 0) < len(self.queue.hierarchy)
            if step["id"] not in self.steps and is_valid:
                self.marks.pop(place, None)
                if node is not None:
                    self.marks[place] = int(node)
            self.steps[step["id"]] = None

    def return_to_skipped(self) -> None:
        self.marks = {place: node for place, node in self.marks.items() if node != SKIPPED}

    def upcoming(self, most: int) -> list[int]:
        return list(islice((at for at in range(len(self.queue)) if at not in self.marks), most))

    def with_decisions(self) -> Queue:
        decisions = np.full(len(self.queue), "", object)
        for place, node in self.marks.items():
            if node != SKIPPED:
                decisions[place] = self.queue.hierarchy.answer_paths[node]
        return self.queue.decided(decisions)

    def table(self, expected: Iterable[str] = ()) -> Table:
        """As if it had been downloaded, and handed back."""
        rows = self.with_decisions().rows
        return from_frame(self.name, rows.frame, list(expected), folder=rows.folder)
