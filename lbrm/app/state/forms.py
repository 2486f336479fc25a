"""What has been typed, picked and uploaded in a tab."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from lbrm.app.state.editing import Editing
from lbrm.app.state.history import Entry, Way
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.metrics import alpha_from_costs
from lbrm.core.policy import Policy
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise, parse_depth
from lbrm.core.rules import rules_for
from lbrm.io.files import File
from lbrm.models import DEFAULT_MODEL
from lbrm.workflows.lesson import blackboard
from lbrm.workflows.screening.result import QUEUE_ROWS

MOST_CURRENCY_LETTERS = 8
MOST_MONTHLY_ROWS = 10**12


@dataclass
class Upload:
    file: File | None = None
    #: How to read it, by the options' names.
    options: dict[str, str] = field(default_factory=dict)
    #: Only a box with another key is empty again.
    times_cleared: int = 0
    _last_name: str | None = None

    @property
    def given_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if value}

    def take(self, file: File | None) -> None:
        """Options go with their file. One of the same name is that file, mended."""
        if file:
            if self._last_name not in (None, file.name):
                self.options.clear()
            self._last_name = file.name
        self.file = file

    def clear(self) -> None:
        self.file, self.times_cleared = None, self.times_cleared + 1


@dataclass
class DataForm:
    sample: str | None = None
    #: The options for the table's columns and labels, as far as the user has set them.
    options: dict[str, Any] = field(default_factory=dict)
    #: The label, the split, the kind of table and a log's columns, where they are not as proposed.
    choices: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    #: The columns that the last reading left out of its own accord.
    left_out: frozenset[str] = frozenset()
    model: str = DEFAULT_MODEL
    seed: int = 0
    _columns: frozenset[str] = frozenset()

    def apply_to(self, columns: Collection[str]) -> None:
        """A table with mostly the same columns is the same table, mended, and keeps its choices."""
        now = frozenset(columns)
        if self._columns and 2 * len(now & self._columns) <= len(now | self._columns):
            self.choices.clear()
            self.roles.clear()
            self.options.clear()
        for name in ("label", "split", "answer", "sureness", "id"):
            chosen = self.choices.get(name) or []
            if not now.issuperset([chosen] if isinstance(chosen, str) else chosen):
                del self.choices[name]
        self._columns = now


@dataclass
class DecisionForm:
    """The terms of a goal. They follow the policy, and the others stay as they last were."""

    way: Way = Way.KEEP
    #: Why the terms as they stand give no policy.
    refusal: str = ""
    cost_ratio: float = 3.0
    #: In percent, as they are typed.
    accuracy: float = 95.0
    confidence: float = 95.0
    rule: str = "lbrm"
    #: A level or "leaf"; "" for a promise that counts all rows.
    depth: str = ""
    each_branch: bool = False
    prices: Prices = field(default_factory=lambda: Prices(10.0, 2.0))
    priced_rule: str = "priced"
    #: The two branches that are about to be marked "never confuse".
    confused: int | None = None
    confused_with: int | None = None
    confusion_price: float = 100.0

    def goal(self, present: Policy) -> Goal:
        if self.way == Way.COSTS:
            return Goal(BEST_RULE, alpha_from_costs(self.cost_ratio))
        if self.way == Way.PRICES:
            return Goal(self.priced_rule, present.alpha, self.prices)
        accuracy, confidence = (round(x / 100, 12) for x in (self.accuracy, self.confidence))
        promise = Promise(accuracy, confidence, parse_depth(self.depth), self.each_branch)
        return replace(present.goal, rule=self.rule, promise=promise)

    def take(self, entry: Entry) -> None:
        policy, goal = entry.policy, entry.policy.goal
        self.way, self.refusal = entry.way, ""
        self.prices = policy.prices or self.prices
        if self.rule not in (BEST_RULE, *rules_for(policy.prices)):
            self.rule = "lbrm"
        if promise := policy.promise:
            self.accuracy = round(100 * promise.accuracy, 10)
            self.confidence = round(100 * promise.confidence, 10)
            self.depth, self.each_branch = str(promise.depth or ""), promise.each_branch
            self.rule = goal.rule
        elif entry.way == Way.COSTS:
            self.cost_ratio = round(policy.alpha / (2 - policy.alpha), 10)
        elif entry.way == Way.PRICES and (policy.rule.tunable or policy.best_of_rules):
            self.priced_rule = goal.rule


@dataclass
class DecideTabsForm:
    """The tabs of the Decide page."""

    group_by: str = ""
    target: float | None = None
    change: str = ""
    edited_columns: list[str] | None = None
    #: What was typed in each (row, column).
    edits: dict[tuple[int, str], str] = field(default_factory=dict)
    include_rows: bool = True


@dataclass
class WhatIfForm:
    #: By top-level branch, how many times its rows count.
    mix: dict[int, float] = field(default_factory=dict)
    resets: int = 0
    #: In percent: of the leaves, hidden at random unless some are ``chosen``; and of the rows.
    hidden_share: int = 15
    chosen: list[int] = field(default_factory=list)
    row_share: int = 20
    #: How many times other leaves were asked for.
    draws: int = 0
    #: The place on the learning curve, counted from its end.
    size: int = -1


@dataclass
class CompareForm:
    alpha: float = 1.0
    runs: int = 10


@dataclass
class DiscoverForm:
    #: How many suspect labels to look at.
    queue_rows: int = QUEUE_ROWS
    learner: str = "tree"
    clustering: str = "bayes"
    group: frozenset[str] = frozenset()
    name: str = ""
    #: Why the last name was refused.
    refusal: str = ""


@dataclass
class SourceForms:
    """Those that belong to one sample or study, and outlast a change of model."""

    decide_tabs: DecideTabsForm = field(default_factory=DecideTabsForm)
    what_if: WhatIfForm = field(default_factory=WhatIfForm)
    discover: DiscoverForm = field(default_factory=DiscoverForm)
    editing: Editing = field(default_factory=Editing)
    #: Typed for the tour's next step.
    caption: str = ""
    #: Whether Explore also shows its figures in a form that can be saved.
    saving: bool = False
    #: Whether the report, and the file for a class, hold the rows' ids, values and pictures.
    report_with_rows: bool = False
    lesson_with_rows: bool = False


@dataclass
class BlackboardForm:
    tree: str = blackboard.EXAMPLE
    weight: float = 1.0
