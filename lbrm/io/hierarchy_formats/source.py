"""A hierarchy as the user gave it, before any layout has been tried."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lbrm._utils import limits
from lbrm._utils.notes import note
from lbrm.io.cells import fold
from lbrm.io.choosing import LayoutInput
from lbrm.io.hierarchy_formats.class_table import ClassTable
from lbrm.io.options import Options


@dataclass(frozen=True)
class HierarchySource(LayoutInput):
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
class Edges:
    """What a format gives if it states each link, as an ontology does."""

    #: Pairs of a parent's key and a child's. A top class may have "" as its parent.
    links: Sequence[tuple[str, str]]
    names: Mapping[str, str]
    notes: list[str] = field(default_factory=list)
    #: Former ids, each with the present one.
    aliases: dict[str, str] = field(default_factory=dict)
    #: Each key's id, where the keys themselves are not the file's.
    ids: Mapping[str, str] | None = None


def only_is_a(others: list[str]) -> list[str]:
    """A note on an ontology's other kinds of link, if it has any."""
    what = "Only is_a links make the hierarchy. Left out"
    return [note(what, len(others), "link", others[0])] if others else []


def check_depth(levels: int) -> None:
    limits.at_most(levels, limits.DEPTH, "levels", limits.PRUNE)


def check_size(nodes: int) -> None:
    limits.at_most(nodes, limits.NODES, "nodes", limits.PRUNE)
