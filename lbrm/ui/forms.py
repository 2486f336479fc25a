"""What a visitor has typed and picked on each page."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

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
