"""One browser tab: where it is, what it shows, and what has been typed and uploaded in it."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from lbrm._utils.errors import InputError, quote
from lbrm._utils.parallel import Workers
from lbrm.app.state import forms, links, sample_cache, workspace
from lbrm.app.state.jobs import Task, Tasks
from lbrm.app.state.projects import OpenProject, key_of
from lbrm.app.state.review import ClassForm, Desk, ReviewForm
from lbrm.app.state.shown import ShownStudy
from lbrm.app.state.source import OpenStudy, Source
from lbrm.app.state.visitor import Choice, Visitor
from lbrm.core.goal import Goal
from lbrm.core.rules import RULES
from lbrm.io.files import File
from lbrm.io.samples import SAMPLES, sample_card
from lbrm.models import DEFAULT_MODEL, MODELS, check_model
from lbrm.studies.study import Study

T = TypeVar("T")

#: The parameter with the tab's key, which every address of ours has: such an address is no link.
MARK = "tab"
#: With this one it is a link all the same, from one of our pages to another.
IS_LINK = "link"
#: With no link to say otherwise: on the first sample, stopping clearly wins at this α.
_OPENING_ALPHA = 1.5
_MOST_CLOSED_TABS = 8


@dataclass(eq=False)
class Tab:
    visitor: Visitor
    #: The browser's present connection. A reload brings another.
    connection: str
    key: str = field(default_factory=lambda: secrets.token_hex(3))
    page: str = ""
    #: The parameters of the link that it arrived by, until they are applied.
    link: dict[str, str] = field(default_factory=dict)
    #: An address of ours that was loaded anew. Only the browser knows whether it was pasted.
    reloaded: dict[str, str] = field(default_factory=dict)
    #: What could not be done as asked, until the page has said so.
    notices: list[str] = field(default_factory=list)
    #: Likewise, what has been done.
    news: list[str] = field(default_factory=list)
    #: What the pickers say, and what is shown. They differ while a model trains.
    wanted: Choice = field(default_factory=Choice)
    shown: ShownStudy | None = None
    training: Task[Study] = field(default_factory=Task)
    opening_alpha: float = 1.0
    #: The page to go to when Data's training ends, for as long as this tab stays on Data.
    after_training: str | None = None
    #: The id of the study that came of that training.
    awaited: str | None = None
    studies: dict[OpenStudy, ShownStudy] = field(default_factory=dict)
    source_forms: dict[str, forms.SourceForms] = field(
        default_factory=lambda: defaultdict(forms.SourceForms)
    )
    uploads: dict[str, forms.Upload] = field(default_factory=lambda: defaultdict(forms.Upload))
    data_form: forms.DataForm = field(default_factory=forms.DataForm)
    compare_form: forms.CompareForm = field(default_factory=forms.CompareForm)
    blackboard: forms.BlackboardForm = field(default_factory=forms.BlackboardForm)
    review_form: ReviewForm = field(default_factory=ReviewForm)
    class_form: ClassForm = field(default_factory=ClassForm)
    #: A project without a round, which the Review page shows in place of a study.
    beginning: OpenProject | None = None
    is_bound_for_review: bool = False
    desk: Desk | None = None
    #: An upload that may be an export with earlier rows in it.
    doubted_batch: File | None = None
    #: An upload, and whether its rows that equal the study's are those very rows.
    settled_batch: tuple[File | None, bool | None] = None, None
    #: Work on a project.
    tasks: Tasks = field(default_factory=Tasks)
    lesson_step: str = "1"
    #: The open panel of each set of panels.
    panels: dict[str, str] = field(default_factory=dict)
    _memos: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    @staticmethod
    def load(
        visitor: Visitor,
        page: str,
        address: Mapping[str, str],
        connection: str,
        is_connected: Callable[[str], bool],
    ) -> "Tab":
        """For a page that the browser has loaded. After a reload, it is the tab as it was."""
        earlier = visitor.tabs.get(address.get(MARK, ""))
        if earlier and not is_connected(earlier.connection):
            tab = visitor.tabs.pop(earlier.key)
            tab.connection, tab.link = connection, {}
            if tab.shown:
                tab.shown.presented = None
            if tab.page != page:
                tab.arrive(page, {})
        else:
            tab = Tab(visitor, connection, page=page, link=dict(address))
            tab._begin()
            if earlier:  # a copy of a tab that is still open, whose address may be out of date
                tab.link = {k: v for k, v in address.items() if k not in links.POLICY_NAMES}
        tab.reloaded = dict(address) if earlier else {}
        visitor.tabs[tab.key] = tab
        closed = [each for each in visitor.tabs.values() if not is_connected(each.connection)]
        for each in closed[:-_MOST_CLOSED_TABS]:
            visitor.close(each)
        return tab

    def _begin(self) -> None:
        """Where the visitor was, unless the link has settings, which are then a sample's."""
        last = self.visitor.last
        has_settings = not self.link.keys().isdisjoint({"sample", *links.STUDY_NAMES})
        if last and last.source in self.visitor.names() and not has_settings:
            self.wanted = last
        elif (
            workspace.opening_project
            and (key := key_of(workspace.opening_project)) in self.visitor.names()
        ):
            self.want(key)
            self.is_bound_for_review &= self.page == "Explore"
        elif workspace.opening_study:
            self.want(workspace.OPENED)
        elif not has_settings and self.page == "Explore":
            self.opening_alpha = _OPENING_ALPHA

    def arrive(self, page: str, address: Mapping[str, str]) -> None:
        """At another page, by the menu, a link, or the browser's Back or Forward."""
        is_link = MARK not in address or IS_LINK in address
        self.page, self.link = page, dict(address) if is_link else {}
        self.after_training, self.awaited, self.reloaded = None, None, {}
        if self.shown:
            self.shown.catch_up()

    def take_as_link(self) -> None:
        """The address was not reloaded, but pasted or picked from the bookmarks."""
        self.link, self.reloaded = self.reloaded, {}
        if self.shown:
            self.shown.catch_up()

    def address(self) -> dict[str, str]:
        """Of its data and model. A study's id opens it only for the visitor who has it."""
        if self.beginning and self.beginning.key and self.page == "Review":
            return {"study": self.beginning.key, MARK: self.key}
        source, model = self.wanted
        return {"sample" if source in SAMPLES else "study": source, "model": model, MARK: self.key}

    def ignore(self, name: str, error: InputError) -> None:
        self.notices.append(f"The link’s {quote(name)} was ignored: " + error.message)

    def follow_link(self) -> None:
        """As far as its data and model. `show` applies the rest."""
        names, link = self.visitor.names(), self.link
        if self.wanted.source not in names:  # it was removed, or has expired
            if self.page != "Data":
                self.notices.append("The study that this tab showed has been removed.")
            self.wanted, self.shown = Choice(), None
        if (opened := self.visitor.projects().get(self.wanted.source)) and not opened.project.round:
            self.wanted, self.shown = Choice(), None  # its only round was set aside
            self.want(opened.key)
        if (key := link.pop("study", None)) in names:
            self.want(key)
        elif key is not None:
            link.clear()
            self.notices.append(
                "This link is to a study of someone’s own. Such a study opens only in the browser "
                "that made it, until it expires. To share one, download it on Decide."
            )
        for name, follow in (("sample", self._want_sample), ("model", self._want_model)):
            try:
                if name in link:
                    follow(link.pop(name))
            except InputError as error:
                self.ignore(name, error)
                for lost in ("row", "zoom"):  # they are a row and a node of something else
                    link.pop(lost, None)

    def _want_sample(self, name: str) -> None:
        sample_card(name)
        self.want(name)

    def _want_model(self, model: str) -> None:
        if model not in self.models():
            check_model(model)
            raise InputError(f"{quote(model)} is not offered for this data.")
        self.want(self.wanted.source, model)

    def models(self) -> list[str]:
        if (own := self.source.own) is None:
            return list(MODELS)
        return list(dict.fromkeys([*(MODELS if own.can_retrain else ()), own.model_name]))

    @property
    def source(self) -> Source:
        return self.visitor.source(self.wanted.source)

    def want(self, key: str, model: str | None = None) -> None:
        """Without a model, a sample keeps the present one, and a study has its own."""
        opened = self.visitor.projects().get(key)
        if opened is not self.project:
            self.review_form.batch = None
        if opened and not opened.project.round:
            self.beginning, self.is_bound_for_review = opened, True
            return
        own, present = self.visitor.source(key).own, self.wanted
        if key == present.source or (not own and present.source in SAMPLES):
            usual = present.model
        else:
            usual = own.model_name if own else DEFAULT_MODEL
        self.wanted = Choice(key, model or usual)
        if self.wanted != present:
            self.training.cancel()
            self.training, self.beginning = Task(), None

    @property
    def project(self) -> OpenProject | None:
        """The one that the Review page shows."""
        return self.beginning or self.source.project

    def without_round(self) -> bool:
        """Whether that project has none. Once it has, the tab shows it as any study."""
        if self.beginning and self.beginning.project.round:
            self.want(self.beginning.key)
            self.beginning = None
        return bool(self.beginning)

    def leave(self, opened: OpenProject) -> None:
        """It is about to be deleted."""
        self.tasks.cancel()
        self.desk, self.tasks = None, Tasks()
        if self.beginning is opened:
            self.beginning = None
        if self.wanted.source == opened.key:
            self.wanted, self.shown = Choice(), None

    def go_back(self) -> None:
        """To the study that is shown, as the wanted one's training was cancelled."""
        self.want(*(_choice(self.shown.opened) if self.shown else Choice()))

    def show(self, wait: Callable[[Task[Study]], Study]) -> ShownStudy:
        """The study that the pickers name. ``wait`` gives a training's result."""
        source, last = self.source, self.shown
        if (
            source.own
            and last
            and last.source.key == source.key
            and last.source.round != source.round
        ):
            self.training, self.wanted = Task(), Choice(source.key, source.own.model_name)
            if self.page != "Review":
                self.notices.append(f"The project is now at round {source.round}.")
        opened = source.models.get(self.wanted.model)
        opened = opened or source.open(self._trained(wait), self._opening_goal())
        if not last or last.opened is not opened:
            if last and last.source is source:
                self._carry(last, opened)
            if opened not in self.studies:
                self.studies[opened] = ShownStudy(opened, self.source_forms[source.key])
            self.studies[opened].catch_up()
        self.shown = shown = self.studies[opened]
        self.visitor.last = self.wanted
        link, self.link = self.link, {}
        for name, error in links.follow(shown, link).items():
            self.ignore(name, error)
        return shown

    def _trained(self, wait: Callable[[Task[Study]], Study]) -> Study:
        own, task, model = self.source.own, self.training, self.wanted.model
        if own and model == own.model_name:
            return own
        if own is None:
            task.follow(sample_cache.sample_job(*self.wanted, task))
        elif task.job is None and task.result is None:
            task.start(partial(_retrained, own, model))
        return wait(task)

    def _opening_goal(self) -> Goal:
        """The rule and α that were shown last. Those of other data are no choice for one's own."""
        last = self.shown
        if self.source.own and not (last and last.source is self.source):
            return Goal()
        if not last:
            return Goal(alpha=self.opening_alpha)
        rule = last.policy.rule.id
        return Goal(rule if rule in RULES else "lbrm", last.policy.alpha)

    def _carry(self, last: ShownStudy, opened: OpenStudy) -> None:
        """Another model of the same data gets the same goal: its costs, prices and promise."""
        goal, model = last.policy.goal, last.study.model_name
        try:
            opened.carry(goal, model, last.entry.way)
        except InputError as error:
            opened.carry(replace(goal, promise=None), model)
            self.notices.append("This model makes no promise, since " + error.message)

    def memo(self, name: str, key: Hashable, compute: Callable[[], T]) -> T:
        """Each name keeps its last result only."""
        kept = self._memos.get(name)
        if kept is None or kept[0] != key:
            self._memos.pop(name, None)  # frees the old result before the new one is made
            kept = self._memos[name] = (key, compute())
        return kept[1]

    def forget(self, source: Source) -> None:
        """Let go of all that would keep it in memory."""
        for opened in source.models.values():
            if shown := self.studies.pop(opened, None):
                shown.tasks.cancel()
        self._memos.clear()

    def cancel(self) -> None:
        self.training.cancel()
        self.tasks.cancel()
        for shown in list(self.studies.values()):
            shown.tasks.cancel()


def _choice(opened: OpenStudy) -> Choice:
    return Choice(opened.source.key, opened.study.model_name)


def _retrained(own: Study, model: str, workers: Workers) -> Study:
    return sample_cache.trained(own.dataset, model, own.seed, own.split, workers)
