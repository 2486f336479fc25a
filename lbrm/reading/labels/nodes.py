"""From label columns to nodes, and to a hierarchy where none is given."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lbrm.base.arrays import Ints
from lbrm.base.errors import InputError, note, quote, within
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.reading.labels.lookup import NodeLookup
from lbrm.reading.labels.paths import (
    find_separator,
    mend_spacing,
    multi_label,
    several_labels,
    split_path,
    without_rank,
)
from lbrm.reading.tables.table import Table, as_text, tidy

UNLABELLED = -1
_UNKNOWN = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "-", "?"}


@dataclass
class _Spelling:
    """One distinct way in which rows are labelled."""

    typed: str
    path: list[str]
    rows: int
    place: str  # of the first such row


def read_labels(
    tables: Sequence[Table],
    columns: Sequence[str],
    hierarchy: Hierarchy | None,
    separator: str | None,
    keep_na: bool,
    notes: list[str],
) -> tuple[Hierarchy, list[Ints]]:
    """The hierarchy, and for each table each row's node or `UNLABELLED`."""
    spellings: list[_Spelling] = []
    codes = [_collect(table, columns, spellings, notes) for table in tables]
    lookup = None if hierarchy is None else NodeLookup(hierarchy)
    if len(columns) == 1 and (lookup is None or separator):
        _split(spellings, separator, notes)
    _trim(spellings, lambda name: keep_na or bool(lookup and lookup.candidates(name)), notes)
    if not any(spelling.path for spelling in spellings):
        raise InputError(f"{tables[0].name}: no row has a label in {quote(columns[0])}.")
    if lookup is None:
        hierarchy, nodes = _grow(spellings, notes)
    else:
        hierarchy, nodes = lookup.hierarchy, _look_up(spellings, lookup, notes)
    _report(
        "Rows without a label were set aside", [s for s in spellings if not s.path], notes, True
    )
    return hierarchy, [np.array(nodes, dtype=np.int32)[each] for each in codes]


def _report(
    what: str, spellings: list[_Spelling], notes: list[str], by_place: bool = False
) -> None:
    if spellings:
        example = spellings[0].place if by_place else spellings[0].typed
        notes.append(note(what, sum(spelling.rows for spelling in spellings), "row", example))


def _collect(
    table: Table, columns: Sequence[str], found: list[_Spelling], notes: list[str]
) -> Ints:
    with within(table.name):
        cells = pd.concat(
            [as_text(table.column(table.find(name))) for name in columns], axis=1, ignore_index=True
        )
    codes = cells.groupby(list(cells.columns), sort=False).ngroup().to_numpy()
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    start, spaced = len(found), []
    for first, rows, typed in zip(
        firsts, counts, cells.iloc[firsts].to_numpy().tolist(), strict=True
    ):
        path = [tidy(cell) for cell in typed]
        place = f"{table.name}: {table.place(first)}"
        found.append(_Spelling(SEPARATOR.join(typed), path, int(rows), place))
        if path != typed and any(path):
            spaced.append(found[-1])
    _report("Stray spaces in labels were trimmed", spaced, notes)
    return codes + start


def _split(spellings: list[_Spelling], separator: str | None, notes: list[str]) -> None:
    labels = {spelling.path[0] for spelling in spellings} - _UNKNOWN - {""}
    if separator is None:
        separator = find_separator(labels)
        if separator not in (None, SEPARATOR):
            what = f"Labels were read as paths, split on {quote(separator)} (see --separator)"
            _report(what, [s for s in spellings if str(separator) in s.path[0]], notes)
        tops = {split_path(label, separator)[0] for label in labels}
        for spelling in spellings:
            if several_labels(spelling.path[0], labels, tops, separator):
                raise InputError(f"{spelling.place}: {multi_label(spelling.typed)}")
    elif separator == "none":
        return
    paths = [
        s.path if s.path[0] in _UNKNOWN else split_path(s.path[0], separator) for s in spellings
    ]
    for spelling, path in zip(
        spellings, mend_spacing(paths) if separator == SEPARATOR else paths, strict=True
    ):
        spelling.path = path


def _trim(spellings: list[_Spelling], is_class: Callable[[str], bool], notes: list[str]) -> None:
    """Drop empty and unknown ranks from the ends of paths, and refuse gaps."""
    empty, unknown = [], []
    for spelling in spellings:
        path = [without_rank(name) for name in spelling.path]
        dropped = []
        while path and (not path[-1] or (path[-1] in _UNKNOWN and not is_class(path[-1]))):
            dropped.append(path.pop())
        if "" in path:
            raise InputError(
                f"{spelling.place}: the label {quote(spelling.typed)} has a gap: level "
                f"{path.index('') + 1} is empty, but a deeper one is filled. Fill it in, or "
                "empty the levels below it."
            )
        if any(dropped):
            unknown.append(spelling)
        elif dropped and path:
            empty.append(spelling)
        spelling.path = path
    _report("Empty ranks at the end of a label were left off", empty, notes)
    _report(
        "A trailing NA was read as an unknown rank (--keep-na makes it a class)", unknown, notes
    )


def _grow(spellings: list[_Spelling], notes: list[str]) -> tuple[Hierarchy, list[int]]:
    """A tree of the paths, in alphabetical order. Names that differ in case only are merged."""
    votes: dict[tuple[str, ...], Counter[str]] = {}
    keys = [tuple(name.casefold() for name in spelling.path) for spelling in spellings]
    with within(spellings[0].place.rpartition(":")[0]):
        ordered = sorted(set(keys) - {()})
        shape = Hierarchy.from_paths(ordered)
    for key, spelling in zip(keys, spellings, strict=True):
        for depth, name in enumerate(spelling.path):
            votes.setdefault(key[: depth + 1], Counter())[name] += spelling.rows
    usual = {key: min(names, key=lambda name: (-names[name], name)) for key, names in votes.items()}
    added_root = len(shape) - len(usual)
    # Depth first through sorted paths is the sorted order of their prefixes.
    node_of = {key: node for node, key in enumerate(sorted(usual), added_root)}
    names = shape.names[:added_root] + tuple(usual[key] for key in node_of)
    merged = [
        spelling
        for key, spelling in zip(keys, spellings, strict=True)
        if any(usual[key[: depth + 1]] != name for depth, name in enumerate(spelling.path))
    ]
    _report("Labels that differ only in letter case were merged", merged, notes)
    return Hierarchy(names, shape.parents, shape.ids), [
        node_of.get(key, UNLABELLED) for key in keys
    ]


def _look_up(spellings: list[_Spelling], lookup: NodeLookup, notes: list[str]) -> list[int]:
    nodes, recased = [], []
    for spelling in spellings:
        with within(spelling.place):
            nodes.append(lookup.node(spelling.path) if spelling.path else UNLABELLED)
        name = lookup.hierarchy.names[nodes[-1]]
        if (
            spelling.path
            and name.casefold() in spelling.path[-1].casefold()
            and name not in spelling.path[-1]
        ):
            recased.append(spelling)
    _report("Labels were matched in spite of their letter case", recased, notes)
    return nodes
