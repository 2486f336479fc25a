"""The projects that the app has open. All who work in one share it."""

import hashlib
import itertools
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import platformdirs

from lbrm._utils.parallel import Workers
from lbrm.app.state import workspace
from lbrm.app.state.jobs import Tasks
from lbrm.project.batches import Batch
from lbrm.project.project import FILE_NAME, Project
from lbrm.workflows.projects.coding import Answered, Coded
from lbrm.workflows.review.drawing import what_draws
from lbrm.workflows.review.open_lines import OpenLine

#: After so long, a line that someone has left open goes to the next person.
CLAIM_SECONDS = 300.0

_open = WeakValueDictionary[Path, "OpenProject"]()
_opening = threading.Lock()


@dataclass(eq=False)
class OpenProject:
    project: Project
    name: str
    #: It holds a study's own test rows, and so is never kept.
    is_practice: bool = False
    #: What taking in its rows had to say.
    notes: list[str] = field(default_factory=list)
    tasks: Tasks = field(default_factory=Tasks)
    #: By a line's id: who has it on their screen, since when, and as what.
    _claims: dict[int, tuple[str, float, OpenLine]] = field(default_factory=dict)
    _answered: tuple[object, Answered] | None = None
    _lock: Any = field(default_factory=threading.Lock)

    @property
    def key(self) -> str:
        """Empty until it is on disk."""
        return key_of(self.project.folder) if self.project.folder else ""

    def keep_in(self, home: Path) -> None:
        """Give it a folder of its own there, unless it has one."""
        if self.project.folder or self.is_practice:
            return
        stem = workspace.as_file_name(self.name) or "project"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        with _opening:
            self.project = self.project.saved_as(
                next(home / x for x in names if not (home / x).exists())
            )
            assert self.project.folder
            self.name, _open[self.project.folder] = self.project.name, self

    def delete(self) -> None:
        assert self.project.folder
        self.tasks.cancel()
        self.project.database.close()
        with _opening:
            _open.pop(self.project.folder, None)
            shutil.rmtree(self.project.folder)

    def claim(self, who: str, lines: Callable[[int], Iterable[OpenLine]]) -> OpenLine | None:
        """The first that nobody else has. ``lines`` gives at least so many, if there are."""
        with self._lock:
            now = time.monotonic()
            self._claims = {
                line: (holder, since, asked)
                for line, (holder, since, asked) in self._claims.items()
                if holder != who and now - since < CLAIM_SECONDS and not self.is_decided(asked)
            }
            free = (x for x in lines(len(self._claims) + 1) if x.line.id not in self._claims)
            if found := next(free, None):
                self._claims[found.line.id] = who, now, found
            return found

    def is_decided(self, asked: OpenLine) -> bool:
        """Since it was asked: by anyone, in the app or in a workbook."""
        made = self.project.decisions.on_line(asked.line.id)
        return any(x.id > asked.settles and (x.is_blind or not asked.is_audit) for x in made)

    @property
    def people_at_work(self) -> int:
        return len(self._claims)

    def coded(self, batch: Batch, workers: Workers) -> Coded:
        """The model answers a batch once in a round."""
        project, kept = self.project, self._answered
        wanted = batch.id, what_draws(project)
        found = Coded.of(project, batch, workers, kept[1] if kept and kept[0] == wanted else None)
        self._answered = wanted, found.answered
        return found


def key_of(folder: Path) -> str:
    return "project-" + hashlib.sha256(os.fsencode(folder)).hexdigest()[:10]


def opened(folder: Path) -> OpenProject:
    with _opening:
        if not (found := _open.get(folder)):
            project = Project.open(folder)
            found = _open[folder] = OpenProject(project, project.name)
        return found


def private_folder(visitor_key: str) -> Path:
    """Its name does not give away the key, which would open the visitor's work to anyone."""
    data = os.environ.get("LBRM_DATA") or platformdirs.user_data_dir("lbrm")
    return Path(data, "projects", hashlib.sha256(visitor_key.encode()).hexdigest()[:20]).resolve()


def folders(private: Path) -> list[Path]:
    """The one that the server was started with, the workspace's, and a visitor's own."""
    homes = filter(None, (workspace.folder, private))
    found = (file.parent for home in homes for file in sorted(home.glob(f"[!.]*/{FILE_NAME}")))
    every = filter(None, [workspace.opening_project, *found])
    return list(dict.fromkeys(folder.resolve() for folder in every))
