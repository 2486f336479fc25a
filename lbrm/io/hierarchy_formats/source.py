"""A hierarchy as the user gave it, before any layout has been tried."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from lbrm._utils import limits
from lbrm._utils.notes import note
from lbrm.io.cells import fold
from lbrm.io.choosing import LayoutInput
from lbrm.io.files import line_count
from lbrm.io.hierarchy_formats.class_table import ClassTable
from lbrm.io.hierarchy_formats.json_records import json_table
from lbrm.io.hierarchy_formats.rows import class_table_of, split_lines
from lbrm.io.options import Options
from lbrm.io.tables.grid import Row

#: The cells of a column or of a field, each with the node that it belongs to.
Cells: TypeAlias = list[tuple[int, str]]
#: By their headers.
Fields: TypeAlias = dict[str, Cells]


@dataclass(frozen=True)
class HierarchySource(LayoutInput):
    """Its format has made rows of it, or JSON, or has left it as text."""

    #: The names that the data's labels use, folded. They settle what the file leaves open.
    labels: frozenset[str]
    options: Options
    #: The labels that stand alone, and so are no path, folded.
    whole_labels: frozenset[str] = frozenset()
    rows: list[Row] | None = None
    #: Of the ``rows``, if the format knows it.
    header: list[str] | None = None
    json: Any = None
    text: str = ""
    suffix: str = ""
    path: Path | None = None

    @cached_property
    def table(self) -> ClassTable:
        """Whichever it is, as columns. JSON that has none raises `MismatchError`."""
        if self.rows is not None:
            return class_table_of(self.rows, self.labels, self.header)
        if not self.text:
            return json_table(self.json, self.labels)
        limits.at_most(line_count(self.text), 4 * limits.NODES, "lines", limits.PRUNE)
        rows = split_lines(self.text, self.suffix in (".csv", ".tsv"), self.labels)
        return class_table_of(rows, self.labels)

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
    #: What else it says of its classes: under each header, pairs of a key and a text.
    fields: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)


def only_is_a(others: list[str]) -> list[str]:
    """A note on an ontology's other kinds of link, if it has any."""
    what = "Only is_a links make the hierarchy. Left out"
    return [note(what, len(others), "link", others[0])] if others else []


def check_depth(levels: int) -> None:
    limits.at_most(levels, limits.DEPTH, "levels", limits.PRUNE)


def check_size(nodes: int) -> None:
    limits.at_most(nodes, limits.NODES, "nodes", limits.PRUNE)
