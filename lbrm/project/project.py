"""A project: how it began, and the rounds that it has learned since."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from lbrm._utils.atomic import atomic
from lbrm._utils.errors import InputError
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import COLUMNS, Options
from lbrm.project.batches import Batches
from lbrm.project.classifications import Classification, Classifications
from lbrm.project.database import Database, now
from lbrm.project.decisions import STARTING_LABELS, Decisions
from lbrm.project.lines import Lines
from lbrm.studies.file import read_study, write_study
from lbrm.studies.predictor import Predictor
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
        """Without the classes, which the project has in any case."""
        options = {name: getattr(self.options, name) for name in (*COLUMN_OPTIONS, "inner_labels")}
        return {"options": options, "training": dict(self.training)}


@dataclass(frozen=True)
class Round:
    number: int
    learned_at: str
    #: The id of the last decision that it saw.
    last_decision: int
    is_set_aside: bool


class Project:
    """Without a folder it lives in memory, which is how plain files go through the same steps."""

    def __init__(self, folder: Path | None, keeps_cells: bool = True) -> None:
        self.folder, self.keeps_cells = folder, keeps_cells
        self.database = Database(folder and folder / FILE_NAME)
        self.batches, self.lines = Batches(self.database, keeps_cells), Lines(self.database)
        self.classifications = Classifications(self.database)
        self.decisions = Decisions(self.database, self.classifications)
        #: By round, with the time at which its file was written. On disk, only the last is kept.
        self._studies: dict[int, tuple[int, Study]] = {}
        #: As it was given, with its notes and with options that cannot be stored.
        self._beginning: Beginning | None = None
        #: Before the first round: a model of the index alone, with what it was trained for.
        self.index_model: tuple[object, Predictor] | None = None

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        if not is_project(folder):
            raise InputError(f"{folder}: it is no project. Make one with “lbrm new”.")
        project = cls(Path(folder).resolve())
        project.database.check_version()
        return project

    @classmethod
    def in_memory(cls, start: Study | Beginning, keeps_cells: bool = True) -> Self:
        """One that ``keeps_cells`` can be `saved_as` a folder. Another serves for one command."""
        project = cls(None, keeps_cells)
        project.database.create_tables()
        if isinstance(start, Study):
            classes = NodeLookup(start.hierarchy, start.spec.labels.aliases)
            project.classifications.add(Classification(start.revisions, classes))
            project.settle("start_rows", len(start.dataset))
            project.add_round(start, 0, after=None)
        else:
            project.classifications.add(Classification(0, start.classes))
            project._beginning = start
        return project

    def saved_as(self, folder: str | os.PathLike[str]) -> "Project":
        """It is made beside its place, so that a kill leaves no half of a project there."""
        target = check_new_folder(folder)
        draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
        if self._beginning:
            self.change("beginning", self._beginning.as_json())
        try:
            draft.mkdir(parents=True)
            self.database.copy_to(draft / FILE_NAME)
            for number, (_, study) in self._studies.items():
                _write(draft / _round_file(number), study)
            target.mkdir(exist_ok=True)
            for file in sorted(draft.iterdir(), key=lambda file: file.name == FILE_NAME):
                file.rename(target / file.name)
        except OSError as error:
            raise InputError(f"{folder}: it cannot be made: {error.strerror}.") from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return Project.open(target)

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

    def change(self, name: str, value: Any) -> None:
        text = json.dumps(value, default=os.fspath)
        self.database.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", [(name, text)])

    def change_options(self, options: Options) -> None:
        """Until the first round, those that are given replace those of the beginning."""
        given = {name: value for name in COLUMN_OPTIONS if (value := getattr(options, name))}
        changed = replace(self.beginning, options=replace(self.beginning.options, **given))
        self.change("beginning", changed.as_json())

    @property
    def beginning(self) -> Beginning:
        """Of a project that did not start from a study."""
        saved, classes = self.setting("beginning"), self.classifications.present.lookup
        if self._beginning:
            return replace(self._beginning, classes=classes)
        return Beginning(classes, Options(**saved["options"]), saved["training"])

    @property
    def classes(self) -> NodeLookup:
        """The first round may have added a leaf for the labels of an inner class."""
        stored, study = self.classifications.present.lookup, self.study()
        if study and len(study.hierarchy) != len(stored.hierarchy):
            return NodeLookup(study.hierarchy, study.spec.labels.aliases)
        return stored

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
        file = self.file(number)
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
            _write(self.file(number), study)
            written, self._studies = self.file(number).stat().st_mtime_ns, {}
        self._studies[number] = written, study

    def set_round_aside(self) -> int:
        """The round before becomes the present one. Returns the number that was set aside."""
        with self.database.transaction():
            rounds = self.rounds()
            if len(rounds) < (2 if self.setting("start_rows") else 1):
                raise InputError(f"{self.name}: it has learned no round that could be set aside.")
            number, classes = rounds[-1].number, self.classifications.present
            if len(rounds) > 1:
                self._restore_index(rounds[-2].number)
            if classes.round == number:
                self._take_back(classes)
            self.database.write("UPDATE rounds SET is_set_aside = 1 WHERE number = ?", [(number,)])
        return number

    def replace_index(self, about: Any, entries: Iterable[Sequence[Any]]) -> None:
        """The present round's own is kept, for when the next is set aside."""
        with self.database.transaction():
            if self.round:
                own = list(map(tuple, self.database.rows("SELECT * FROM index_entries")))
                self.settle(_index_of(self.round), [self.setting("index"), own])
            self._write_index(about, entries)

    def _restore_index(self, number: int) -> None:
        if kept := self.setting(_index_of(number)):
            self._write_index(*kept)
            self.database.write("DELETE FROM settings WHERE name = ?", [(_index_of(number),)])

    def _write_index(self, about: Any, entries: Iterable[Sequence[Any]]) -> None:
        self.database.write("DELETE FROM index_entries", [()])
        self.database.write("INSERT INTO index_entries VALUES (?, ?, ?)", entries)
        self.change("index", about)

    def has_used(self, revision: Classification) -> bool:
        """Then it cannot be taken back."""
        statement = "SELECT 1 FROM index_entries WHERE classification = ?"
        has_entries = self.database.value(statement, revision.number)
        return bool(has_entries) or self.decisions.any_under(revision.number)

    def _take_back(self, revision: Classification) -> None:
        if self.has_used(revision):
            raise InputError(
                f"{self.name}: its present round revised the classes, and the new ones have been "
                "used since. To go back to the earlier classes, revise again."
            )
        self.classifications.remove(revision.number)
        self.decisions.forget_starting_labels(self.classifications.present.number)
        self.decisions.resolve()
        for batch in list(self.batches):
            is_of_revision = batch.name.startswith(STARTING_LABELS) and not batch.is_whole
            if is_of_revision and not self.decisions.first_on(batch.id):
                self.batches.remove(batch)

    def file(self, number: int) -> Path:
        """Of a round's study."""
        assert self.folder
        return self.folder / _round_file(number)


def _index_of(number: int) -> str:
    return f"index of round {number}"


def _round_file(number: int) -> str:
    return f"round-{number}.lbrm"


def _write(file: Path, study: Study) -> None:
    with atomic(file) as stream:
        write_study(study, study.policy or study.choose(), stream, rows=True)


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
