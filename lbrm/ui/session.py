"""All that one browser tab has chosen, uploaded and computed. No other session can reach it."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from lbrm.core.policy import Policy
from lbrm.explorer.view import View
from lbrm.models import DEFAULT_MODEL
from lbrm.reading.files import File
from lbrm.reading.samples import SAMPLES
from lbrm.studies.study import Study
from lbrm.ui import sample_cache
from lbrm.ui.forms import DataForm
from lbrm.ui.jobs import Job

T = TypeVar("T")

#: In place of a sample's name: the study that this session made or opened.
OWN = "own"


@dataclass(frozen=True)
class Choice:
    source: str = SAMPLES[0]
    model: str = DEFAULT_MODEL


@dataclass(eq=False)
class Session:
    #: What the pickers say, and what `study` is. They differ while a model trains.
    wanted: Choice = field(default_factory=Choice)
    loaded: Choice | None = None
    study: Study | None = None
    own: Study | None = None
    #: In the keys of widgets that must start afresh with each study.
    token: str = ""
    page: str = ""
    #: The URL's parameters on arrival at a page, until they are applied.
    arrival: dict[str, str] = field(default_factory=dict)
    view: View = field(default_factory=lambda: View("lbrm", 0.0, 1.0))
    #: Changes whenever the server sets the view, so that the browser's older word is ignored.
    revision: str = ""
    #: The policy that Explore was opened on, if it came from a file or from Decide.
    decided: Policy | None = None
    challenge: str | None = None
    data_form: DataForm = field(default_factory=DataForm)
    files: dict[str, File] = field(default_factory=dict)
    #: Work on the present study, running or done, and other things that go when it goes.
    jobs: dict[str, Job[Any]] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)
    _views: dict[Choice, View] = field(default_factory=dict)
    _memos: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def show(self, study: Study, choice: Choice) -> None:
        """Make it the present study. The rule and α carry over; a sample keeps its λ."""
        for name in list(self.jobs):
            self.drop(name)
        self.results.clear()
        if self.loaded and self.loaded.source != OWN:
            self._views[self.loaded] = self.view
        self.token = secrets.token_hex(4)
        self.study, self.wanted, self.loaded = study, choice, choice
        self.decided, self.challenge = study.policy, None
        self.explore(study.policy or study.choose(self.view.rule, alpha=self.view.alpha))
        left = self._views.get(choice)
        if left and (left.rule, left.alpha) == (self.view.rule, self.view.alpha):
            self.set_view(left)

    def adopt(self, study: Study) -> None:
        self.own = study
        self.show(study, Choice(OWN, study.model_name))

    def explore(self, policy: Policy) -> None:
        assert self.study
        self.set_view(View.of(self.study, policy))

    def set_view(self, view: View) -> None:
        self.view, self.revision = view, secrets.token_hex(4)

    @property
    def policy(self) -> Policy:
        """Explore's setting."""
        assert self.study
        return self.view.policy(self.study, self.decided)

    def drop(self, name: str) -> None:
        if job := self.jobs.pop(name, None):
            job.leave(self)

    def memo(self, name: str, key: Hashable, compute: Callable[[], T]) -> T:
        """Each name keeps its last result only."""
        if name not in self._memos or self._memos[name][0] != key:
            self._memos.pop(name, None)  # frees the old result before the new one is made
            self._memos[name] = (key, compute())
        return self._memos[name][1]


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session()
        if sample_cache.opening_study:
            st.session_state.session.adopt(sample_cache.opening_study)
    return st.session_state.session
