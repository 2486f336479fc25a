"""A sample or a study of the visitor's own, and what all their tabs share of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from lbrm.app.state import workspace
from lbrm.app.state.findings import Findings
from lbrm.app.state.history import Entry, History, Way
from lbrm.app.state.jobs import Tasks
from lbrm.app.state.projects import OpenProject
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import Hierarchy
from lbrm.studies.naming import called
from lbrm.studies.study import Study
from lbrm.studies.tour import TourStep
from lbrm.workflows.lesson.challenges import Challenges

MOST_TOUR_STEPS = 40


@dataclass(eq=False)
class OpenStudy:
    """One model of one source. It owns the policy, which only its methods change."""

    study: Study
    source: "Source"
    history: History
    #: Until the user, or its file, has chosen a policy for it, it takes another model's goal.
    is_chosen: bool = False
    #: Work that depends on nothing that a tab has set.
    tasks: Tasks = field(default_factory=Tasks)
    _challenges: Challenges | None = None

    @property
    def challenges(self) -> Challenges:
        if not self._challenges or self._challenges.study is not self.study:
            self._challenges = Challenges(self.study)
        return self._challenges

    def choose(self, entry: Entry) -> None:
        with self._changing():
            self.history.append(entry)

    def undo(self, entry: Entry) -> None:
        with self._changing():
            self.history.undo(entry)

    def carry(self, goal: Goal, model: str, way: Way | None = None) -> None:
        """Tune it for the goal that another model has, unless it has a policy of its own."""
        if not self.is_chosen and goal != self.history.present.policy.goal:
            policy = self.study.tune(goal)
            self.history.append(Entry.tuned(policy, f"as for the model {model}", way))

    @property
    def has_file(self) -> bool:
        """A workspace's file holds one model."""
        own = self.source.own
        is_own_model = own is not None and own.model_name == self.study.model_name
        return is_own_model and bool(self.source.file)

    @property
    def kept(self) -> Entry:
        """The entry for its file. Trying a slider on a listed study changes nothing for others."""
        if self.source.is_made_here:
            return self.history.present
        return next(entry for entry in self.history if not entry.is_trial)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        before = self.kept
        yield
        self.is_chosen, kept = True, self.kept
        if self.has_file and kept is not before:
            workspace.update(self.source.file, lambda study: replace(study, policy=kept.policy))


@dataclass(eq=False)
class Source:
    #: A sample's name, or a study's id.
    key: str
    #: None for a sample.
    own: Study | None = None
    #: By this visitor, and not found in the workspace.
    is_made_here: bool = False
    #: A learned hierarchy shares them with the source that it was learned from.
    findings: Findings = field(default_factory=Findings)
    models: dict[str, OpenStudy] = field(default_factory=dict)
    tour: tuple[TourStep, ...] = ()
    #: The project of which it is a round, and that round's number.
    project: OpenProject | None = None
    round: int = 0

    def __post_init__(self) -> None:
        self.tour = self.own.tour if self.own else ()

    @property
    def file(self) -> Path | None:
        """That which follows its policy and its tour."""
        if self.project:
            return self.project.project.file(self.round)
        return workspace.files().get(self.key)

    def open(self, study: Study, goal: Goal) -> OpenStudy:
        """At its saved policy, or else at its best for the goal."""
        first = Entry.saved(study.policy) if study.policy else Entry.tuned(study.tune(goal))
        opened = OpenStudy(study, self, History(first), is_chosen=bool(study.policy))
        return self.models.setdefault(study.model_name, opened)

    def with_tour(self, study: Study) -> Study:
        return study if study.tour == self.tour else replace(study, tour=self.tour)

    def add_step(self, step: TourStep) -> None:
        """The last step is not added again, as by a second click, which finds its caption gone."""
        is_repeat = self.tour and step in (self.tour[-1], replace(self.tour[-1], caption=""))
        if not is_repeat and len(self.tour) < MOST_TOUR_STEPS:
            self._set_tour((*self.tour, step))

    def move_step(self, step: TourStep, to: int | None) -> None:
        """To a place, or out of the tour. Another click or tab may have removed it already."""
        rest = [each for each in self.tour if each is not step]
        if len(rest) < len(self.tour):
            self._set_tour(tuple(rest if to is None else [*rest[:to], step, *rest[to:]]))

    def _set_tour(self, tour: tuple[TourStep, ...]) -> None:
        self.tour = tour
        workspace.update(self.file, lambda study: replace(study, tour=tour))

    def rename_nodes(self, tree: Hierarchy) -> None:
        """Take the same hierarchy with other names. Policies and tours know nodes by number."""
        self._relabel(lambda study: replace(study, dataset=replace(study.dataset, hierarchy=tree)))

    def call(self, name: str | None = None, noun: str | None = None) -> None:
        """Give the study another name, or another word for its rows."""
        self._relabel(lambda study: called(study, name, noun))

    def _relabel(self, renamed: Callable[[Study], Study]) -> None:
        assert self.own
        self.own = renamed(self.own)
        for opened in self.models.values():
            opened.tasks.cancel()
            opened.study, opened.tasks = renamed(opened.study), Tasks()
        workspace.update(self.file, renamed)

    def cancel(self) -> None:
        for opened in list(self.models.values()):
            opened.tasks.cancel()
