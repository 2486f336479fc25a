"""What a layout of hierarchies is shown, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lbrm.core.hierarchy import Hierarchy
from lbrm.io.cells import fold
from lbrm.io.hierarchies.class_table import ClassTable
from lbrm.io.layouts import LayoutInput
from lbrm.io.options import Options

NO_NODE = -1


@dataclass(frozen=True)
class Document(LayoutInput):
    """One file, in each of the ways that it can be looked at."""

    #: The file as rows and columns, made when first asked for. It raises if there are none.
    table: Callable[[], ClassTable]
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
    #: The node that each row stands for, or `NO_NODE`.
    row_nodes: Sequence[int] = ()
    #: The columns of the table that were used; none, if the file was not read as one.
    columns: frozenset[int] = frozenset()
    #: Completes "The links were inferred from …", unless the file states them.
    inferred_from: str = ""

    def using(self, *columns: int | None, inferred_from: str = "") -> "Found":
        used = frozenset(at for at in columns if at is not None)
        return replace(self, columns=used, inferred_from=inferred_from)
