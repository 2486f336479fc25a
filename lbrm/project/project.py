"""A project: how it began, and the rounds that it has learned since."""

import json
import os
import secrets
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from lbrm._utils.atomic import atomic
from lbrm._utils.errors import InputError
from lbrm.core.hierarchy import Hierarchy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import COLUMNS, Options
from lbrm.project.batches import Batches
from lbrm.project.database import Database, now
from lbrm.project.decisions import Decisions
from lbrm.project.lines import Lines
from lbrm.studies.file import read_study, write_study
from lbrm.studies.study import Study

FILE_NAME = "project.sqlite"
#: The reading options that the first round needs.
COLUMN_OPTIONS = (*COLUMNS, "roles")


@dataclass(frozen=True, eq=False)
class Beginning:
    """A start without a study: the classes, and what the first round is to do."""

    classes: NodeLookup
    options: Options
    #: The model, the seed and the terms of a goal, as `lbrm.learn` takes them.
    training: Mapping[str, Any]
    #: On reading the hierarchy.
    notes: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        tree, kept = self.classes.hierarchy, (*COLUMN_OPTIONS, "inner_labels")
        return {
            "hierarchy": {"names": tree.names, "parents": tree.parents, "ids": tree.ids},
            "aliases": dict(self.classes.aliases),
            "options": {name: getattr(self.options, name) for name in kept},
            "training": dict(self.training),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        tree = saved["hierarchy"]
        parents = tuple(map(tuple, tree["parents"]))
        hierarchy = Hierarchy(tuple(tree["names"]), parents, tuple(tree["ids"]))
        classes = NodeLookup(hierarchy, saved["aliases"])
        return cls(classes, Options(**saved["options"]), saved["training"])


@dataclass(frozen=True)
class Round:
    number: int
    learned_at: str
    #: The id of the last decision that it saw.
    last_decision: int
    is_set_aside: bool


class Project:
    """Without a folder it lives in memory, which is how plain files go through the same steps."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.database = Database(folder and folder / FILE_NAME)
        self.batches = Batches(self.database, keeps_cells=folder is not None)
        self.lines, self.decisions = Lines(self.database), Decisions(self.database)
        #: By round, with the time at which its file was written. On disk, only the last is kept.
        self._studies: dict[int, tuple[int, Study]] = {}

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        if not is_project(folder):
            raise InputError(f"{folder}: it is no project. Make one with “lbrm new”.")
        project = cls(Path(folder).resolve())
        project.database.check_version()
        return project

    @classmethod
    def temporary(cls, start: Study | Beginning) -> Self:
        project = cls(None)
        project._begin(start)
        return project

    @classmethod
    def create(cls, folder: str | os.PathLike[str], start: Study | Beginning) -> Self:
        """It is made beside its place, so that a kill leaves no half of a project there."""
        target = check_new_folder(folder)
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
        try:
            draft.mkdir(parents=True)
            project = cls(draft)
            project._begin(start)
            project.database.close()
            target.mkdir(exist_ok=True)
            for file in sorted(draft.iterdir(), key=lambda file: file.name == FILE_NAME):
                file.rename(target / file.name)
        except OSError as error:
            raise InputError(f"{folder}: it cannot be made: {error.strerror}.") from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return cls.open(target)

    def _begin(self, start: Study | Beginning) -> None:
        self.database.create_tables()
        if isinstance(start, Study):
            self.settle("start_rows", len(start.dataset))
            self.add_round(start, 0, after=None)
        elif self.folder:
            self.settle("beginning", start.as_json())
        else:
            self.beginning = start

    @property
    def name(self) -> str:
        return self.folder.name if self.folder else "the project"

    def setting(self, name: str) -> Any:
        saved = self.database.value("SELECT value FROM settings WHERE name = ?", name)
        return None if saved is None else json.loads(saved)

    def settle(self, name: str, value: Any) -> Any:
        """Store a setting, unless there is one already. Returns the one that holds."""
        text = json.dumps(value, default=os.fspath)
        self.database.write("INSERT OR IGNORE INTO settings VALUES (?, ?)", [(name, text)])
        return self.setting(name)

    def change_options(self, options: Options) -> None:
        """Until the first round, those that are given replace those of the beginning."""
        given = {name: value for name in COLUMN_OPTIONS if (value := getattr(options, name))}
        self.beginning = replace(self.beginning, options=replace(self.beginning.options, **given))
        text = json.dumps(self.beginning.as_json(), default=os.fspath)
        self.database.write("UPDATE settings SET value = ? WHERE name = 'beginning'", [(text,)])

    @cached_property
    def beginning(self) -> Beginning:
        """Of a project that did not start from a study."""
        return Beginning.from_json(self.setting("beginning"))

    @property
    def classes(self) -> NodeLookup:
        if study := self.study():
            return NodeLookup(study.hierarchy, study.spec.labels.aliases)
        return self.beginning.classes

    def rounds(self, set_aside_too: bool = False) -> list[Round]:
        """The present one comes last."""
        found = self.database.rows("SELECT * FROM rounds ORDER BY number")
        return [Round(*row) for row in found if set_aside_too or not row["is_set_aside"]]

    @property
    def round(self) -> int | None:
        """The present round's number."""
        return self.database.value("SELECT max(number) FROM rounds WHERE NOT is_set_aside")

    def study(self, number: int | None = None) -> Study | None:
        """Of that round, or of the present one. None before the first."""
        if not (number := number or self.round):
            return None
        if not self.folder:
            return self._studies[number][1]
        file = self._file(number)
        written = file.stat().st_mtime_ns if file.exists() else 0
        kept = self._studies.get(number)
        if not kept or kept[0] != written:
            kept = written, read_study(file)
            self._studies = {number: kept}
        return kept[1]

    def add_round(self, study: Study, last_decision: int, after: int | None) -> int:
        """``after`` is the round from which it was learned, and must still be the present one."""
        with self.database.transaction():
            if self.round != after:
                raise InputError(
                    "someone else has changed the project’s round in the meantime. Every decision "
                    "is kept: learn again."
                )
            number = self.database.value(
                "INSERT INTO rounds (learned_at, last_decision) VALUES (?, ?) RETURNING number",
                now(),
                last_decision,
            )
            self.save_study(number, study)
        return int(number)

    def note_seen(self, last_decision: int) -> None:
        """The decisions up to this one change nothing in the present round."""
        statement = "UPDATE rounds SET last_decision = ? WHERE number = ?"
        self.database.write(statement, [(last_decision, self.round)])

    def save_study(self, number: int, study: Study) -> None:
        """A round's study may get another policy, name or tour."""
        written = 0
        if self.folder:
            with atomic(self._file(number)) as stream:
                write_study(study, study.policy or study.choose(), stream, rows=True)
            written, self._studies = self._file(number).stat().st_mtime_ns, {}
        self._studies[number] = written, study

    def set_round_aside(self) -> int:
        """The round before becomes the present one. Returns the number that was set aside."""
        with self.database.transaction():
            rounds = self.rounds()
            if len(rounds) < (2 if self.setting("start_rows") else 1):
                raise InputError(f"{self.name}: it has learned no round that could be set aside.")
            number = rounds[-1].number
            self.database.write("UPDATE rounds SET is_set_aside = 1 WHERE number = ?", [(number,)])
        return number

    def _file(self, number: int) -> Path:
        assert self.folder
        return self.folder / f"round-{number}.lbrm"


def is_project(source: Any) -> bool:
    # Path.is_file raises on overlong names.
    return isinstance(source, str | os.PathLike) and os.path.isfile(Path(source, FILE_NAME))  # noqa: PTH113


def check_new_folder(folder: str | os.PathLike[str]) -> Path:
    """It may hold other files, such as the batches, but none that a project would write."""
    path = Path(folder).resolve()
    if is_project(path):
        raise InputError(f"{folder}: it is a project already. Choose another name.")
    if path.is_file() or any(path.glob("round-*.lbrm")):
        raise InputError(f"{folder}: it exists, and would be lost. Choose another name.")
    return path
