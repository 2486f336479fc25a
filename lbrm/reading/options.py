"""What a user may say about a source."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

INNER_LABELS = ("unknown", "other")


@dataclass(frozen=True)
class Options:
    """`lbrm.read` documents each field."""

    label: Sequence[str] = ()
    hierarchy: Any = None
    id: str | None = None
    ignore: Sequence[str] = ()
    split: str | None = None
    test: Any = None
    probabilities: bool = False
    logits: bool = False
    normalise: bool = False
    roles: dict[str, str] = field(default_factory=dict)
    layout: str | None = None
    code_column: str | None = None
    parent_column: str | None = None
    name_column: str | None = None
    hierarchy_sheet: str | None = None
    separator: str | None = None
    keep_na: bool = False
    cut_gaps: bool = False
    inner_labels: str = "unknown"
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @property
    def imported(self) -> bool:
        return self.probabilities or self.logits or self.normalise
