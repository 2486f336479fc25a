"""A study as one tab shows it. Every control acts through this, and so on what is on the screen."""

import secrets
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

from lbrm._utils.errors import InputError
from lbrm.app.state.forms import DecisionForm, SourceForms
from lbrm.app.state.history import Adoption, Entry, Way, is_same, promised, way_of
from lbrm.app.state.jobs import Tasks
from lbrm.app.state.source import OpenStudy, Source
from lbrm.core.policy import Policy
from lbrm.explorer import tours
from lbrm.explorer.messages import Messenger
from lbrm.explorer.view import PICTURES, View
from lbrm.studies.study import Study
from lbrm.workflows.lesson.challenges import DEFAULT_STUDENTS, Challenge


class ShownStudy:
    """It shows the present policy, but does not follow another tab's choice under the user's hand.

    It then `is_behind`, until the user changes the policy, the page or the study.
    """

    def __init__(self, opened: OpenStudy, forms: SourceForms) -> None:
        self.opened, self.forms, self.entry = opened, forms, opened.history.present
        self.view = View.of(self.study, self.policy)
        #: Changes whenever the server sets the view, so that the browser's older word is ignored.
        self.revision = secrets.token_hex(4)
        #: While a tour is presented, the step's view. It is no choice of the user's.
        self.presented: View | None = None
        self.decision = DecisionForm()
        for entry in reversed(list(opened.history)):
            self.decision.take(entry)
        self.challenge: str | None = None
        #: The student's number, and how many students a file for the class is for.
        self.variant, self.students = 0, DEFAULT_STUDENTS
        #: What the tour's next step shows large.
        self.picture = PICTURES[0]
        #: Work that depends on what this tab has set or uploaded.
        self.tasks = Tasks()
        self._show(self.entry)

    @property
    def study(self) -> Study:
        return self.opened.study

    @property
    def source(self) -> Source:
        return self.opened.source

    @property
    def policy(self) -> Policy:
        return self.entry.policy

    @property
    def is_behind(self) -> bool:
        return self.entry is not self.opened.history.present

    def catch_up(self) -> None:
        self._show(self.opened.history.present)

    def choose(self, entry: Entry) -> None:
        """Make it the present policy. Unless it is that already, Undo will take it back."""
        present = self.opened.history.present
        is_said_alike = (entry.how, entry.way) == (present.how, present.way)
        if not (is_said_alike and is_same(entry.policy, present.policy)):
            self.opened.choose(entry)
        self.catch_up()

    def undo(self, entry: Entry) -> None:
        """``entry`` is the one beside the button, so that a repeated click undoes no other."""
        if entry is self.entry:
            self.opened.undo(entry)
            self.catch_up()

    def keep(self) -> None:
        """Make the shown policy a decision, over another tab's, or for a workspace to save."""
        self.opened.choose(replace(self.entry, is_trial=False))
        self.catch_up()

    def look(self, view: View) -> None:
        """At other rows or nodes, under the same policy."""
        view = view.at(self.study, self.policy)
        if not view.money:  # the prices that switching money on will bring back
            prices = self.decision.prices
            view = replace(view, wrong=prices.wrong, review=prices.review)
        if view != self.view:
            self.view, self.revision = view, secrets.token_hex(4)

    def move(self, view: View, is_presenting: bool = False) -> None:
        """As the user has set it in Explore."""
        if is_presenting:
            self.presented = view.after(self.presented or self.view, self.study, self.priced)
            return
        before, self.presented = self.view, None
        self.view = view.after(before, self.study, self.priced)
        if self.view.setting != before.setting:
            policy = self.view.policy(self.study, self.priced)
            self.choose(self.trial(policy, "set by hand in Explore"))

    def message(self, messenger: Messenger, report: Mapping[str, Any]) -> dict[str, Any]:
        """For the browser's explorer."""
        tour = self.source.tour
        if step := self.presented:
            _, message = messenger.message(step.policy(self.study, self.priced), step, report, tour)
        else:
            self.view, message = messenger.message(self.policy, self.view, report, tour)
        return message | {"revision": self.revision}

    @property
    def priced(self) -> Policy:
        """The policy with the last prices, whose lines and currency outlast counting in steps."""
        return replace(self.policy, prices=self.decision.prices)

    def trial(self, policy: Policy, how: str) -> Entry:
        """For a setting from a slider or a link. It is said to be the best, if it is."""
        is_unmoved = (policy.rule, policy.parameter) == (self.policy.rule, self.policy.parameter)
        goal = replace(policy.goal, rule=policy.rule.id, promise=None)
        is_on_other_rows = policy.basis not in (None, self.study.validation.basis)
        if not (policy.promise or is_on_other_rows) and (best := self.study.tune(goal)) == policy:
            entry = Entry.tuned(best, way=Way.KEEP)
        elif is_unmoved and policy.promise == self.policy.promise:
            entry = replace(self.entry, policy=policy, adoption=None)
            entry = entry if policy.promise else replace(entry, way=Way.KEEP)
        else:
            entry = Entry(policy, how)
        return replace(entry, is_trial=True)

    def decide(self) -> None:
        """Choose the policy as the form says. If that cannot be, the form keeps the reason."""
        form, policy = self.decision, self.policy
        form.refusal = ""
        if form.way == Way.KEEP:
            return
        try:
            goal = form.goal(policy)
            if goal != policy.goal or form.way != self.entry.way:
                self.choose(Entry.tuned(self.study.tune(goal), way=form.way))
            elif not is_same(reworded := replace(policy, prices=goal.prices), policy):
                self.choose(self._reworded(reworded))
        except InputError as error:
            form.refusal = error.message

    def _reworded(self, policy: Policy) -> Entry:
        """Another currency, or number of rows a month, is no reason to retune."""
        if self.entry.how == Entry.tuned(self.policy).how:
            return Entry.tuned(policy, way=self.entry.way)
        adoption = self.entry.adoption
        adoption = adoption and adoption._replace(aim=replace(adoption.aim, prices=policy.prices))
        return replace(self.entry, policy=policy, adoption=adoption, is_trial=False)

    @property
    def aim(self) -> Policy:
        """What What if asks about: the policy, with the promise that it was retuned for, if any."""
        if adoption := self.entry.adoption:
            return replace(adoption.aim, rule=self.policy.rule, parameter=self.policy.parameter)
        return self.policy

    def can_adopt(self, retuned: Policy, world: Hashable) -> bool:
        adoption, policy = self.entry.adoption, self.policy
        is_new = (retuned.rule, retuned.parameter) != (policy.rule, policy.parameter)
        return is_new and not (adoption and adoption.world == world)

    def adopt(self, retuned: Policy, world: Hashable) -> None:
        """From What if."""
        if self.can_adopt(retuned, world):
            assert retuned.basis
            aim = self.aim
            aiming = f", aiming at {promised(aim.promise)} with no promise" if aim.promise else ""
            how = f"retuned for {retuned.basis.world}{aiming}"
            self.choose(Entry(retuned, how, way_of(retuned), adoption=Adoption(world, aim)))

    def challenges(self) -> dict[str, Challenge]:
        return self.opened.challenges.variant(self.variant)

    def challenge_key(self, name: str) -> str:
        """Under which the visitor is known to have solved it."""
        return f"{self.source.key} {self.study.model_name} {self.variant} {name}"

    def add_to_tour(self) -> None:
        self.source.add_step(
            tours.record(replace(self.view, picture=self.picture), self.forms.caption)
        )
        self.forms.caption = ""

    def _show(self, entry: Entry) -> None:
        self.entry, self.presented = entry, None
        self.decision.take(entry)
        self.look(self.view)
