"""What a layout of hierarchies is shown, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lbrm.core.hierarchy import Hierarchy
from lbrm.reading.cells import fold
from lbrm.reading.hierarchies.sheet import Sheet
from lbrm.reading.layouts import Evidence
from lbrm.reading.options import Options


@dataclass(frozen=True)
class Document(Evidence):
    """One file, in each of the ways that it can be looked at."""

    #: The file as rows and columns, made when first asked for. It raises if there are none.
    sheet: Callable[[], Sheet]
    #: The names that the data's labels use, folded. They settle what the file leaves open.
    labels: frozenset[str]
    options: Options
    suffix: str = ""
    text: str = ""
    json: Any = None
    path: Path | None = None

    def is_label(self, name: str) -> bool:
        return fold(name) in self.labels


@dataclass(frozen=True)
class Found:
    hierarchy: Hierarchy
    notes: list[str] = field(default_factory=list)
    #: Former ids, each with the present one.
    aliases: dict[str, str] = field(default_factory=dict)
