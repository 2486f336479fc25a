"""Random actions in two tabs of one browser, against the state alone."""

import itertools
from dataclasses import replace
from functools import cache

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import lbrm
from lbrm.app.state import links
from lbrm.app.state.history import Entry, Way, is_same
from lbrm.app.state.tab import MARK, Tab
from lbrm.app.state.visitor import Visitor
from lbrm.explorer import tours
from lbrm.explorer.view import View
from lbrm.io.files import File
from lbrm.workflows.what_if.world import mixed_world
from tests.effort import effort
from tests.synthetic import products

TABS = st.sampled_from([0, 1])
PAGES = st.sampled_from(["Explore", "Decide", "What if"])
MOVES = [
    {"parameter": 0.5, "rule": "lbrm", "follow": False},
    {"parameter": 4.0, "rule": "darts", "follow": False},
    {"parameter": 0.3, "rule": "th-tie", "follow": False},
    {"alpha": 1.5, "follow": False},
    {"money": True},
    {"money": True, "wrong": 30.0, "follow": True},
    {"money": False, "rule": "lbrm", "parameter": 1.0, "follow": False},
]
TERMS = [
    {"way": Way.PROMISE, "accuracy": 80.0},
    {"way": Way.PROMISE, "accuracy": 90.0},
    {"way": Way.PROMISE, "accuracy": 99.9},  # more than its rows can promise
    {"way": Way.COSTS, "cost_ratio": 4.0},
    {"way": Way.PRICES},
    {"way": Way.KEEP},
]
LINKS = [{"lambda": "2"}, {"accuracy": "0.85"}, {"wrong": "5", "currency": "$"}]


@cache
def study(model):
    return lbrm.study(lbrm.read(products(), label="category"), model=model)


@cache
def checked(model, policy):
    return lbrm.check(study(model), products(200, seed=3), policy)


def everything(policy):
    return policy, policy.prices and vars(policy.prices), policy.basis


class TwoTabs(RuleBasedStateMachine):
    """`screens` is what each tab last drew, and `chosen` each model's policies, oldest first."""

    def __init__(self):
        super().__init__()
        self.visitor, self.numbers, self.closed = Visitor(), itertools.count(), set()
        source = self.visitor.add("shop", study("linear"))
        self.opened = [source.open(study(m), study(m).choose().goal) for m in ("linear", "paper")]
        self.chosen = {each: [each.history.present.policy] for each in self.opened}
        self.tabs = [self.load("Explore", {"study": "shop"}) for _ in range(2)]
        self.screens, self.files, self.visited = [None, None], [None, None], [[], []]
        for at in (0, 1):
            self.draw(at)
            self.visited[at].append(("What if", self.address(at)))

    def load(self, page, address):
        connection = str(next(self.numbers))
        return Tab.load(self.visitor, page, address, connection, lambda c: c not in self.closed)

    def draw(self, at):
        """A run of the page, which any click or key brings about."""
        tab = self.tabs[at]
        tab.follow_link()
        shown = tab.show(wait=None)
        self.screens[at] = (shown.opened, shown.policy, shown.view)
        return shown

    def address(self, at):
        return self.tabs[at].address() | links.parameters_of(self.tabs[at].shown)

    def changes(self, at, act):
        """Whatever it changes is one step, which the page shows, and which Undo takes back."""
        shown = self.tabs[at].shown
        before = shown.opened.history.present
        act(shown)
        shown = self.draw(at)
        if (now := shown.opened.history.present) is not before:
            assert now.before is before
            assert shown.entry is now
            assert now.dropped is before or now.policy.promise or not before.policy.promise
            self.chosen[shown.opened].append(now.policy)
        return shown

    @rule(at=TABS, change=st.sampled_from(MOVES))
    def move_a_slider(self, at, change):
        view = replace(self.screens[at][2], **change)
        shown = self.changes(at, lambda shown: shown.move(view))
        assert (shown.policy.rule.id, shown.policy.alpha) == (view.rule, view.alpha)
        assert view.follow or shown.policy.parameter == view.parameter

    @rule(at=TABS, zoom=st.sampled_from([0, 1]))
    def zoom(self, at, zoom):
        _, policy, view = self.screens[at]
        self.tabs[at].shown.move(replace(view, zoom=zoom))
        assert self.draw(at).policy is policy

    @rule(at=TABS, terms=st.sampled_from(TERMS))
    def decide(self, at, terms):
        before = self.screens[at][1]
        vars(self.tabs[at].shown.decision).update(terms)
        shown = self.changes(at, lambda shown: shown.decide())
        if shown.decision.refusal or terms["way"] == Way.KEEP:
            assert shown.policy is before
        elif terms["way"] == Way.PROMISE:
            assert shown.policy.promise.accuracy == terms["accuracy"] / 100
            assert (shown.policy.alpha, shown.policy.prices) == (before.alpha, before.prices)

    @rule(at=TABS, currency=st.sampled_from(["€", "CHF"]))
    def name_a_currency(self, at, currency):
        form = self.tabs[at].shown.decision
        form.way, form.prices = Way.PRICES, replace(form.prices, currency=currency)
        assert self.changes(at, lambda shown: shown.decide()).policy.prices.currency == currency

    @rule(at=TABS, factor=st.sampled_from([0.2, 5]))
    def click_adopt_twice(self, at, factor):
        def adopt(shown):
            if retuned := mixed_world(shown.study, shown.aim, {1: factor}).retune():
                shown.adopt(retuned, factor)

        policy = self.changes(at, adopt).policy
        adopt(self.tabs[at].shown)
        assert self.draw(at).policy is policy

    @rule(at=TABS)
    def retune_on_checked_rows(self, at):
        opened, policy, _ = self.screens[at]
        found = checked(opened.study.model_name, replace(policy, basis=None))
        if policy.rule.tunable and not found.objections:
            self.changes(at, lambda shown: shown.choose(Entry.tuned(found.retune())))

    @rule(at=TABS, link=st.sampled_from(LINKS))
    def follow_a_link(self, at, link):
        self.changes(at, lambda _: self.tabs[at].arrive("Explore", link))

    @rule(at=TABS)
    def click_undo(self, at):
        shown = self.tabs[at].shown
        entry, was_behind, chosen = shown.entry, shown.is_behind, self.chosen[shown.opened]
        if not entry.before:
            return
        for _ in range(2):  # the second click comes before the page is drawn again
            shown.undo(entry)
        if was_behind:
            chosen.append(entry.before.policy)
        else:
            chosen.pop()
        assert self.draw(at).policy is chosen[-1]

    @rule(at=TABS, page=PAGES)
    def use_the_menu(self, at, page):
        tab = self.tabs[at]
        self.visited[at].append((tab.page, self.address(at)))
        tab.arrive(page, tab.address())
        assert not self.draw(at).is_behind

    @rule(at=TABS)
    def go_back_through_the_history(self, at):
        opened = self.screens[at][0]
        for page, address in reversed(self.visited[at]):
            self.tabs[at].arrive(page, address)
            assert self.draw(at).opened is opened

    @rule(at=TABS, is_presenting=st.booleans())
    def reload(self, at, is_presenting):
        tab, before = self.tabs[at], self.screens[at]
        if is_presenting:
            tab.shown.move(View("lbrm", 99.0, 0.5, follow=False), is_presenting=True)
        address = self.address(at)
        self.closed.add(tab.connection)
        self.tabs[at] = self.load(tab.page, address)
        self.draw(at)
        assert (self.screens[at], self.tabs[at].key) == (before, address[MARK])

    @rule(at=TABS, model=st.sampled_from([0, 1]))
    def pick_a_model(self, at, model):
        opened, (left, policy, _) = self.opened[model], self.screens[at]
        takes_the_goal = opened is not left and not opened.is_chosen
        self.tabs[at].want("shop", opened.study.model_name)
        shown = self.draw(at)
        if takes_the_goal and shown.policy is not self.chosen[opened][-1]:
            assert replace(shown.policy.goal, promise=policy.promise) == policy.goal
            self.chosen[opened].append(shown.policy)

    @rule(at=TABS)
    def add_to_tour_twice(self, at):
        shown, caption = self.tabs[at].shown, f"Step {next(self.numbers)}"
        shown.forms.caption, before = caption, shown.source.tour
        self.draw(at)
        for _ in range(2):
            shown.add_to_tour()
        assert shown.source.tour == (*before, tours.record(self.screens[at][2], caption))

    @rule(at=TABS)
    def upload(self, at):
        self.files[at] = File(f"{next(self.numbers)}.csv", b"")
        self.tabs[at].uploads["table file"].take(self.files[at])

    @rule()
    def remove_the_study_and_undo_that(self):
        self.visitor.remove("shop")
        self.visitor.restore("shop")

    @invariant()
    def buttons_act_on_what_their_tab_shows(self):
        for tab, (opened, policy, view), file in zip(
            self.tabs, self.screens, self.files, strict=True
        ):
            assert tab.shown.opened is opened
            assert tab.shown.policy is policy
            assert tab.shown.view == view
            assert is_same(view.policy(opened.study, policy), policy)
            assert tab.uploads["table file"].file is file

    @invariant()
    def no_policy_changes_unasked(self):
        for opened, chosen in self.chosen.items():
            history = [everything(entry.policy) for entry in opened.history]
            assert history == [everything(policy) for policy in reversed(chosen)]


TestTwoTabs = TwoTabs.TestCase
TestTwoTabs.settings = settings(
    max_examples=effort(usual=25, full=200),
    stateful_step_count=35,
    derandomize=True,
    deadline=None,
    database=None,
)
