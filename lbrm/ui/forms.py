"""What a visitor has typed and picked on each page."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from lbrm.core.policy import Promise
from lbrm.models import DEFAULT_MODEL


@dataclass
class DataForm:
    sample: str | None = None
    #: Reading options by name, as far as the user has set them.
    options: dict[str, Any] = field(default_factory=dict)
    #: The label, the split and the kind of table, where they differ from the proposal.
    choices: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    model: str = DEFAULT_MODEL
    seed: int = 0
    _columns: frozenset[str] = frozenset()

    def apply_to(self, columns: Collection[str]) -> None:
        """A table with mostly the same columns is the same table, mended, and keeps its choices."""
        now = frozenset(columns)
        if self._columns and 2 * len(now & self._columns) <= len(now | self._columns):
            self.choices.clear()
            self.roles.clear()
            self.options.pop("layout", None)
        for name in ("label", "split"):
            chosen = self.choices.get(name) or []
            if not now.issuperset([chosen] if isinstance(chosen, str) else chosen):
                del self.choices[name]
        self._columns = now


KEEP, COSTS, PROMISE = "keep", "costs", "promise"


@dataclass
class DecisionForm:
    """How the policy is chosen. It belongs to the data, and so outlasts a change of model."""

    way: str = KEEP
    cost_ratio: float = 3.0
    #: In percent, as they are typed.
    accuracy: float = 95.0
    confidence: float = 95.0
    rule: str = "lbrm"

    def take(self, promise: Promise, rule: str) -> None:
        self.accuracy = round(100 * promise.accuracy, 6)
        self.confidence = round(100 * promise.confidence, 6)
        self.rule = rule


@dataclass
class DefenceForm:
    """The tabs of the Decide page."""

    group_by: str = ""
    target: float | None = None
    change: str = ""
    edited_columns: list[str] | None = None
    #: What was typed in each (row, column).
    edits: dict[tuple[int, str], str] = field(default_factory=dict)
    #: How to read new rows.
    reading: dict[str, str] = field(default_factory=dict)
    include_rows: bool = True


@dataclass
class CompareForm:
    alpha: float = 1.0
    runs: int = 10


@dataclass
class DiscoverForm:
    learner: str = "tree"
    clustering: str = "bayes"
    group: int = 0
    name: str = ""
    #: Why the last name was refused.
    refusal: str = ""
