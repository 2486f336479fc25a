"""What all the tabs of one browser share: its studies, its pin and its trainings."""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lbrm._utils.errors import InputError
from lbrm.app.state import projects, workspace
from lbrm.app.state.findings import Findings, Method
from lbrm.app.state.jobs import Tasks
from lbrm.app.state.projects import OpenProject
from lbrm.app.state.source import Source
from lbrm.core.policy import Policy
from lbrm.io.samples import SAMPLES
from lbrm.models import DEFAULT_MODEL
from lbrm.studies.study import Study

if TYPE_CHECKING:
    from lbrm.app.state.tab import Tab

MOST_OWN_STUDIES = 10
_MOST_REMOVED = 5


class Choice(NamedTuple):
    """A sample's name or a study's id, and a model."""

    source: str = SAMPLES[0]
    model: str = DEFAULT_MODEL


class Pin(NamedTuple):
    study: Study
    policy: Policy


@dataclass(eq=False)
class Visitor:
    sources: dict[str, Source] = field(default_factory=dict)
    #: Those that can still be restored, the latest last.
    removed: dict[str, Source] = field(default_factory=dict)
    tabs: dict[str, "Tab"] = field(default_factory=dict)
    #: What a new tab opens on.
    last: Choice | None = None
    pin: Pin | None = None
    #: The Data page's, by the key of the tab that started each. A result is an id and a study.
    trainings: Tasks = field(default_factory=Tasks)
    #: The id of each study that the visitor has not heard of yet.
    ready: list[str] = field(default_factory=list)
    solved: set[str] = field(default_factory=set)
    #: Where the projects lie that are this visitor's alone.
    private_folder: Path = field(
        default_factory=lambda: projects.private_folder(secrets.token_hex())
    )
    knows_of_projects: bool = False
    #: Why some projects could not be opened.
    unreadable: list[str] = field(default_factory=list)
    _projects: dict[str, OpenProject] = field(default_factory=dict)

    @property
    def own_studies(self) -> dict[str, Study]:
        return {key: source.own for key, source in list(self.sources.items()) if source.own}

    @property
    def home(self) -> Path:
        """Where a new project goes."""
        return (workspace.folder or self.private_folder).resolve()

    def projects(self) -> dict[str, OpenProject]:
        """By id, all that the visitor may open."""
        found, unreadable = {}, []
        for folder in projects.folders(self.private_folder):
            try:
                found[projects.key_of(folder)] = projects.opened(folder)
            except InputError as error:
                unreadable.append(error.message)
        self._projects, self.unreadable = found, unreadable
        return found

    def owns(self, opened: OpenProject) -> bool:
        return bool(opened.project.folder and opened.project.folder.parent == self.private_folder)

    def delete(self, opened: OpenProject) -> None:
        if self.owns(opened) and opened.key in self.projects():
            self._let_go(opened.key)
            for tab in list(self.tabs.values()):
                tab.leave(opened)
            opened.delete()

    def names(self) -> dict[str, str]:
        """Of every source that the visitor can pick."""
        yours = {key: each.own for key, each in list(self.sources.items()) if not each.project}
        return (
            {sample: f"Data: {sample}" for sample in SAMPLES}
            | {key: f"Saved: {name}" for key, name in workspace.listed().items()}
            | {key: f"Yours: {own.dataset.card.name}" for key, own in yours.items() if own}
            | {key: f"Project: {each.name}" for key, each in self.projects().items()}
        )

    def source(self, key: str) -> Source:
        """``key`` must be among the `names`. A project gives its present round."""
        if key in self.removed:  # the workspace still lists it
            self.sources[key] = self.removed.pop(key)
        if (opened := self._projects.get(key)) and (number := opened.project.round):
            if key not in self.sources or self.sources[key].round != number:
                self._let_go(key)
                study = opened.project.study(number)
                self.sources[key] = Source(key, study, project=opened, round=number)
        elif key not in self.sources:
            self.sources[key] = Source(key, None if key in SAMPLES else workspace.load(key))
        return self.sources[key]

    def _let_go(self, key: str) -> None:
        if source := self.sources.pop(key, None):
            self.removed[key] = source
            self._discard(key)

    def require_room(self) -> None:
        if len(self.own_studies) >= MOST_OWN_STUDIES:
            raise InputError(
                f"you have {MOST_OWN_STUDIES} studies, which is the limit. Remove one on the Data "
                "page."
            )

    def add(self, key: str, study: Study) -> Source:
        """Under a name that no other of the visitor's studies has."""
        owns = (source.own for source in (self.sources | self.removed).values())
        name, taken = study.dataset.card.name, {own.dataset.card.name for own in owns if own}
        unnumbered = re.sub(r" \(\d+\)$", "", name)
        names = (name, *(f"{unnumbered} ({n})" for n in range(2, len(taken) + 2)))
        study = _called(study, next(each for each in names if each not in taken))
        self.sources[key] = Source(key, study, is_made_here=True)
        return self.sources[key]

    def collect(self, tab_key: str) -> None:
        """Let go of a training that has ended, and add its study if it has one."""
        task = self.trainings.pop(tab_key, None)  # another tab may have been quicker
        if task and task.result:
            self.ready.append(key := self.add(*task.result).key)
            if (tab := self.tabs.get(tab_key)) and tab.after_training:
                tab.awaited = key

    def heard_of(self, key: str) -> None:
        self.ready = [each for each in self.ready if each != key]

    def open_learned(self, findings: Findings, method: Method) -> str:
        """The id of a learned hierarchy's study, which is added if it is not there."""
        source = findings.opened.get(method)
        if source and source.key in self.sources | self.removed:
            self.restore(source.key)
            return source.key
        self.require_room()
        study = findings.found[method].study
        study = _called(study, f"{study.dataset.card.name}, learned")
        source = findings.opened[method] = self.add(workspace.register(study), study)
        source.findings = findings
        return source.key

    def remove(self, key: str) -> None:
        if source := self.sources.pop(key, None):
            self.removed[key] = source
            self.heard_of(key)
        for oldest in list(self.removed)[:-_MOST_REMOVED]:
            self._discard(oldest)

    def restore(self, key: str) -> None:
        if key in self.removed:
            self.require_room()
            self.sources[key] = self.removed.pop(key)

    def _discard(self, key: str) -> None:
        source = self.removed.pop(key)
        source.cancel()
        opened = source.findings.opened
        source.findings.opened = {m: each for m, each in opened.items() if each is not source}
        for tab in list(self.tabs.values()):
            tab.forget(source)

    def close(self, tab: "Tab") -> None:
        tab.cancel()
        self.tabs.pop(tab.key, None)

    def free_memory(self, is_connected: Callable[[str], bool]) -> None:
        """Give up the studies that were removed, and the tabs that are closed."""
        for key in list(self.removed):
            self._discard(key)
        for tab in list(self.tabs.values()):
            if not is_connected(tab.connection):
                self.close(tab)

    @property
    def size(self) -> int:
        """Roughly, in bytes. An upload is also held as a table and as a dataset."""
        uploads = [each for tab in list(self.tabs.values()) for each in list(tab.uploads.values())]
        sources = (self.sources | self.removed).values()
        return 4 * sum(each.file.size for each in uploads if each.file) + sum(
            _size(source.own) * max(1, len(source.models)) for source in sources if source.own
        )

    def cancel(self) -> None:
        self.trainings.cancel()
        for tab in list(self.tabs.values()):
            tab.cancel()
        for source in (self.sources | self.removed).values():
            source.findings.task.cancel()
            source.cancel()


def _called(study: Study, name: str) -> Study:
    card = study.dataset.card
    if name == card.name:  # a copy would lose the curves that the study has kept
        return study
    return replace(study, dataset=replace(study.dataset, card=replace(card, name=name)))


def _size(study: Study) -> int:
    """A model and its curves take about as much again as its rows and outputs."""
    return 2 * (study.dataset.features.size + sum(each.nbytes for each in study.outputs.values()))
