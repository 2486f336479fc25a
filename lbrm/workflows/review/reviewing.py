"""From a file of rows to a queue: take it in, draw its lines, and list those that are open."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lbrm._utils.errors import InputError, count, option
from lbrm._utils.parallel import Workers
from lbrm.core.policy import Policy
from lbrm.io.options import Options
from lbrm.project.batches import Batch
from lbrm.project.project import Project
from lbrm.studies import targets
from lbrm.workflows.review.drawing import AUDIT_ROWS, draw_lines
from lbrm.workflows.review.intake import admit
from lbrm.workflows.review.open_lines import count_open, open_lines
from lbrm.workflows.review.queue import Queue, queue_of_lines
from lbrm.workflows.review.starting import project_for

MOST_SHARES = 100


@dataclass(frozen=True)
class Draw:
    """As in `lbrm.review`."""

    batch: str | None = None
    audit: int | None = None
    limit: int | None = None
    seed: int = 0
    cumulative: bool | None = None
    split: int = 1
    overlap: int = 0

    def __post_init__(self) -> None:
        if self.audit is not None and self.audit < 0:
            raise InputError(f"the number of audit rows is 0 or more, not {self.audit}.")
        if self.limit is not None and self.limit < 1:
            raise InputError(f"a queue needs at least 1 row, not {self.limit}.")
        if not 1 <= self.split <= MOST_SHARES:
            raise InputError(f"a queue is split into 1 to {MOST_SHARES} files, not {self.split}.")
        if self.overlap < 0 or (self.overlap and self.split == 1):
            raise InputError(
                option("overlap") + " is a number of lines, and goes with " + option("split") + "."
            )

    def files(self, out: str | os.PathLike[str]) -> list[Path]:
        path = Path(out)
        numbered = [path.with_stem(f"{path.stem}-{at + 1}") for at in range(self.split)]
        return numbered if self.split > 1 else [path]


def make_queue(
    start: Any,
    rows: Any,
    draw: Draw,
    reading: Mapping[str, Any],
    workers: Workers,
    policy: Policy | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Queue:
    project, options = project_for(start, reading)
    study, notes = project.study(), list[str]()
    if out is None and draw.split > 1:
        raise InputError(option("split") + " writes files, and so needs " + option("out") + ".")
    files = [] if out is None else draw.files(out)
    for file in files:
        has_pictures = not study or bool(study.spec.picture)
        targets.check_target(file, targets.queue(has_pictures), start, rows)
    if study and not project.folder:
        policy = study.predictor(policy).policy
    if not study:
        notes += project.beginning.notes
    batch = prepare_batch(project, rows, draw, options, workers, notes, policy)
    lines = open_lines(project, batch, draw.limit)
    if draw.limit and (left := count_open(project, batch) - len(lines)):
        notes.append(f"Not in the queue, for its limit: {count(left, 'line')}.")
    queue = queue_of_lines(project, batch, lines)
    for file, share in zip(files, queue.shares(draw.split, draw.overlap), strict=False):
        notes += share.save(file)
    return replace(queue, notes=tuple(notes), batch=batch.name, paths=tuple(map(str, files)))


def prepare_batch(
    project: Project,
    rows: Any,
    draw: Draw,
    options: Options,
    workers: Workers,
    notes: list[str],
    policy: Policy | None = None,
) -> Batch:
    """With its lines drawn by the present round. Without ``rows``, a batch that the project has."""
    if rows is not None:
        batch = admit(
            project, rows, options, workers, notes, draw.batch, draw.cumulative, draw.seed
        )
    elif project.keeps_cells:
        batch = project.batches.named(draw.batch)
    else:
        raise InputError("give the rows to review. Only a project knows earlier ones.")
    if not batch.is_whole:
        return batch
    audit = draw.audit
    if audit is None:
        is_new = batch.drawn_for is None
        audit = AUDIT_ROWS if is_new else batch.audit_rows
    elif audit < batch.audit_rows:
        notes.append(option("audit") + f" cannot make its audit of {batch.audit_rows:,} smaller.")
    if not project.keeps_cells:  # no later queue will hold the rest of the audit
        audit = min(audit, draw.limit or audit)
    return draw_lines(project, batch, audit, workers, notes, policy)
