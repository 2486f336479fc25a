"""From a file, a DataFrame, a graph, or lists and dicts, to a `Hierarchy`.

The format gives rows, records or edges, a layout builds the tree, and one check accounts for the
whole file.
"""

import os
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from lbrm._utils.errors import option, quote_all, within
from lbrm._utils.notes import note
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.spec import LabelSpec
from lbrm.io.cells import fold
from lbrm.io.choosing import choose, find_layout
from lbrm.io.descriptions import described
from lbrm.io.files import File
from lbrm.io.hierarchy_formats.opening import open_hierarchy
from lbrm.io.layouts import HIERARCHY_LAYOUTS, LABEL_LAYOUTS
from lbrm.io.layouts.accounting import account_for, other_fields
from lbrm.io.layouts.building import Reading
from lbrm.io.layouts.other_names import with_other_names
from lbrm.io.layouts.paths import SEPARATORS, split_path
from lbrm.io.options import Options
from lbrm.io.tables.table import Table

_COLUMNS = (
    " Columns are named with "
    + option("code_column")
    + ", "
    + option("parent_column")
    + " and "
    + option("name_column")
    + "."
)


def read_hierarchy(options: Options, labels: Iterable[str], table: Table) -> tuple[str, Reading]:
    """The name of the layout, if the source has one, and its reading."""
    given = table.hierarchy if options.hierarchy is None else options.hierarchy
    if isinstance(given, Hierarchy):
        return "", Reading(given)
    if hasattr(given, "is_directed") and not isinstance(given, pd.DataFrame):
        return "", Reading(Hierarchy.from_graph(given))
    if isinstance(given, str | os.PathLike):
        given = File.of(given)
    notes: list[str] = []
    labels = set(map(fold, labels))
    with within(given.name if isinstance(given, File) else "the hierarchy"):
        source = open_hierarchy(given, _names_in(labels), options, table, notes)
        source = replace(source, whole_labels=frozenset(labels if len(options.label) < 2 else ()))
        layout, reading = choose(HIERARCHY_LAYOUTS, source, _paths, _COLUMNS)
        notes += account_for(source, reading)
        fields = other_fields(source, reading)
        reading = with_other_names(reading, fields, labels, options.code_column)
    tree = described(reading.hierarchy, fields)
    if nodes := [node for node, texts in enumerate(tree.descriptions) if texts]:
        what = "The hierarchy’s descriptions were kept, without their exclusions"
        notes.append(note(what, len(nodes), "class", tree.names[nodes[0]], "classes"))
    return layout.name, replace(reading, hierarchy=tree, notes=notes)


def describe_layout(spec: LabelSpec) -> str:
    """How the hierarchy was written, in words; "" if it came ready made."""
    if spec.hierarchy_layout:
        return find_layout(HIERARCHY_LAYOUTS, spec.hierarchy_layout).title
    return find_layout(LABEL_LAYOUTS, spec.layout).title if spec.layout else ""


def how_it_was_read(layout: str, tree: Hierarchy) -> str:
    """For when labels are not found in a hierarchy's file."""
    if not layout:
        return ""
    return (
        f" The hierarchy was read as {find_layout(HIERARCHY_LAYOUTS, layout).title}, with leaves "
        f"such as {quote_all(tree.paths[tree.leaves], 2)}; if that is wrong, see "
        + option("layout")
        + "."
    )


def _names_in(labels: Iterable[str]) -> frozenset[str]:
    """However they may be split."""
    marks = (None, *SEPARATORS)
    paths = (split_path(label, mark) for label in labels for mark in marks)
    return frozenset(name for path in paths for name in path if name)


def _paths(reading: Reading) -> frozenset[str]:
    return frozenset(reading.hierarchy.paths)
