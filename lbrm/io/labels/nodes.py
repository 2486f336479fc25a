"""From label columns to nodes, and to a hierarchy where none is given."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError, count, option, quote, within
from lbrm._utils.notes import as_warning, note
from lbrm.core.hierarchy import ROOT, SEPARATOR, Hierarchy
from lbrm.dataset.spec import LabelSpec
from lbrm.io.cells import (
    as_text,
    cell_text,
    fold,
    holds_number,
    is_list,
    is_number,
    structured,
    tidy,
)
from lbrm.io.choosing import choose
from lbrm.io.labels.classes import note_slips
from lbrm.io.labels.lookup import NodeLookup, NumericCodes, ambiguous_number
from lbrm.io.labels.zeros import lost_zeros
from lbrm.io.layouts import LABEL_LAYOUTS
from lbrm.io.layouts.building import NO_NODE, tree_of_paths
from lbrm.io.layouts.label_cells import LabelCells, without_rank
from lbrm.io.tables.table import Table

UNLABELLED = NO_NODE
_MOST_LISTED, _MOST_SUGGESTED = 200, 20  # unknown labels


@dataclass
class Spelling:
    """One distinct way in which rows are labelled."""

    typed: str
    #: As the table holds them; and as tidy text, unless they are lists or objects.
    given: tuple[Any, ...]
    cells: list[Any]
    rows: int
    place: str  # of the first such row
    path: list[str] = field(default_factory=list)


class LabelColumns:
    """The label cells of some tables. Each distinct label is read once."""

    def __init__(self, tables: Sequence[Table], spec: LabelSpec, notes: list[str]) -> None:
        self.spec, self.notes = spec, notes
        self.spellings: list[Spelling] = []
        self._codes = [self._collect(table) for table in tables]
        self._table_name = tables[0].name

    def names(self) -> set[str]:
        """Each cell's text, and the names in cells that hold lists."""
        cells = [cell for spelling in self.spellings for cell in spelling.cells]
        listed = (name for cell in cells if is_list(each := structured(cell)) for name in each)
        return {cell_text(cell) for cell in (*cells, *listed)}

    def grow(self) -> tuple[Hierarchy, list[Ints]]:
        """The tree that the labels spell out; and for each table, each row's node."""
        self._check_numbers()
        self._split(self.spellings, lambda _: False)
        self._report_unlabelled()
        with within(self._table_name):
            hierarchy, nodes = _grow(self.spellings, self.notes)
        labels = self._by_row(nodes)
        note_slips(hierarchy, np.concatenate(labels), self.notes)
        return hierarchy, labels

    def look_up(self, lookup: NodeLookup, advice: str = "") -> list[Ints]:
        """For each table, each row's node. A label may be an id, a name or a path."""
        self._split_unknown(lookup)
        return self._by_row(_look_up(self.spellings, lookup, self.notes, advice))

    def extend(self, hierarchy: Hierarchy) -> tuple[Hierarchy, list[Ints]]:
        """As `look_up`, but a class that the hierarchy lacks is added, after its other nodes."""
        lookup = NodeLookup(hierarchy, self.spec.aliases)
        self._split_unknown(lookup)
        names, parents = list(hierarchy.names), list(hierarchy.parents)
        child = {(up, fold(names[v])): v for v, above in enumerate(parents) for up in above}
        nodes = []
        for spelling in self.spellings:
            with within(spelling.place):
                node = lookup.node(spelling.path) if spelling.path else UNLABELLED
            if node is None:
                node, starts_at_root = ROOT, fold(spelling.path[0]) == fold(names[ROOT])
                for name in spelling.path[starts_at_root:]:
                    if (node, fold(name)) not in child:
                        child[node, fold(name)] = len(names)
                        names.append(name)
                        parents.append((node,))
                    node = child[node, fold(name)]
            elif node != UNLABELLED:
                node = int(hierarchy.label_nodes[node])
            nodes.append(node)
        ids = hierarchy.ids + ("",) * (len(names) - len(hierarchy))
        grown = Hierarchy(tuple(names), tuple(parents), ids, hierarchy.others)
        return grown.described(enumerate(hierarchy.descriptions)), self._by_row(nodes)

    def _check_numbers(self) -> None:
        """Without a hierarchy, only the text cells show which codes a number may have been."""
        for column in zip(*(each.given for each in self.spellings), strict=True):
            if all(isinstance(cell, str) for cell in column):
                continue
            codes = NumericCodes(tidy(cell) for cell in column if isinstance(cell, str))
            for cell, spelling in zip(column, self.spellings, strict=True):
                text, fitting = cell_text(cell), codes.fitting(cell)
                if len(fitting) > 1:
                    raise InputError(f"{spelling.place}: {ambiguous_number(text, fitting)}")
                if fitting and fitting != [text]:
                    self.notes.append(
                        as_warning(
                            f"{spelling.place}: {quote(text)} is stored as a number, and is read "
                            f"as another class than {quote(fitting[0])}. If it has lost its zeros, "
                            "store the column as text, or give the hierarchy."
                        )
                    )

    def _restore_zeros(self, lookup: NodeLookup) -> None:
        """Of one column of texts. In a path, the level above tells the codes apart."""
        texts = [s for s in self.spellings if len(s.given) == 1 and isinstance(s.given[0], str)]
        with within(self._table_name):
            codes = lost_zeros([spelling.cells[0] for spelling in texts], lookup, self.notes)
        for spelling in texts:
            spelling.cells = [codes.get(cell, cell) for cell in spelling.cells]

    def _split_unknown(self, lookup: NodeLookup) -> None:
        """A label that the hierarchy knows as it stands needs no layout."""
        others = []
        self._restore_zeros(lookup)
        for spelling in self.spellings:
            if any(map(is_number, spelling.given)):
                with within(spelling.place):
                    spelling.cells = lookup.restored(spelling.given)
            cell, *more = spelling.cells
            as_it_stands = not (more or self.spec.separator) and isinstance(cell, str)
            if as_it_stands and lookup.candidates(cell):
                spelling.path = [cell]
            else:
                others.append(spelling)
        self._split(others, lambda name: bool(lookup.candidates(name)))
        self._report_unlabelled()

    def _by_row(self, nodes: list[int]) -> list[Ints]:
        return [np.array(nodes, dtype=np.int32)[codes] for codes in self._codes]

    def _collect(self, table: Table) -> Ints:
        with within(table.name):
            columns = [table.column(table.find(name)) for name in self.spec.columns]
        keys = [c.map(_as_typed) if c.dtype == object else as_text(c) for c in columns]
        frame = pd.concat([*keys, *map(holds_number, columns)], axis=1, ignore_index=True)
        codes = frame.groupby(list(frame.columns), sort=False).ngroup().to_numpy()
        _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
        start, spaced = len(self.spellings), []
        distinct = zip(*(column.iloc[firsts].astype(object) for column in columns), strict=True)
        for first, rows, given in zip(firsts, counts, distinct, strict=True):
            texts = list(map(_as_typed, given))
            cells = [c if _is_structured(c) else tidy(t) for c, t in zip(given, texts, strict=True)]
            place = f"{table.name}: {table.place(first)}"
            self.spellings.append(Spelling(SEPARATOR.join(texts), given, cells, int(rows), place))
            if any(tidy(text) not in (normalize("NFC", text), "") for text in texts):
                spaced.append(self.spellings[-1])
        _report("Stray spaces in labels were trimmed", spaced, self.notes)
        return codes + start

    def _split(self, spellings: list[Spelling], is_class: Callable[[str], bool]) -> None:
        """Give each its path, by the layout that the spec names or that proves itself."""
        if not spellings:
            return
        spec = self.spec
        unsplit = spec.separator == "none"
        labels = LabelCells(
            [spelling.cells for spelling in spellings],
            [spelling.place for spelling in spellings],
            spec.columns,
            None if unsplit else spec.separator,
            named=spec.layout or ("flat" if unsplit and len(spec.columns) == 1 else None),
        )
        with within(self._table_name):
            layout, paths = choose(LABEL_LAYOUTS, labels, lambda each: repr(each.names))
        self.spec = replace(spec, layout=layout.name, separator=spec.separator or paths.separator)
        for spelling, names in zip(spellings, paths.names, strict=True):
            spelling.path = list(map(without_rank, names))
        if not spec.separator and paths.separator not in (None, SEPARATOR):
            what = f"Labels were read as {layout.title}, split on {quote(paths.separator)} (see "
            split = [spelling for spelling in spellings if len(spelling.path) > 1]
            _report(what + option("separator") + ")", split, self.notes)
        self._trim(
            spellings, lambda n: paths.is_placeholder(n) and not (spec.keep_na or is_class(n))
        )

    def _trim(self, spellings: list[Spelling], is_unknown: Callable[[str], bool]) -> None:
        """Drop empty and unknown ranks from the ends of paths."""
        empty, unknown, gaps = [], [], []
        for spelling in spellings:
            dropped = _drop_ends(spelling.path, is_unknown)
            if "" in spelling.path:
                gaps.append(spelling)
            elif any(dropped):
                unknown.append(spelling)
            elif dropped and spelling.path:
                empty.append(spelling)
        if gaps and not self.spec.cut_gaps:
            raise InputError(
                f"{gaps[0].place}: the label {quote(gaps[0].typed)} has a gap: level "
                f"{gaps[0].path.index('') + 1} is empty, but a deeper one is filled "
                f"({count(sum(each.rows for each in gaps), 'row')} with a gap in all). Fill it in, "
                "or cut such labels at the gap with " + option("cut_gaps", True) + "."
            )
        for spelling in gaps:
            del spelling.path[spelling.path.index("") :]
            _drop_ends(spelling.path, is_unknown)
        _report("Labels with a gap were cut at the gap", gaps, self.notes)
        _report("Empty levels at the end of a label were left off", empty, self.notes)
        what = "A trailing NA or placeholder was read as an unknown rank ("
        _report(what + option("keep_na", True) + " makes it a class)", unknown, self.notes)

    def _report_unlabelled(self) -> None:
        without = [spelling for spelling in self.spellings if not spelling.path]
        if len(without) == len(self.spellings):
            column = quote(self.spec.columns[0])
            raise InputError(f"{self._table_name}: no row has a label in {column}.")
        if without:
            rows = sum(spelling.rows for spelling in without)
            what = "Rows without a label were set aside"
            self.notes.append(note(what, rows, "row", without[0].place))


def _is_structured(cell: Any) -> bool:
    return not isinstance(cell, str) and (is_list(cell) or isinstance(cell, dict))


def _as_typed(cell: Any) -> str:
    return repr(list(cell) if is_list(cell) else cell) if _is_structured(cell) else cell_text(cell)


def _drop_ends(path: list[str], is_unknown: Callable[[str], bool]) -> list[str]:
    dropped = []
    while path and (not path[-1] or is_unknown(path[-1])):
        dropped.append(path.pop())
    return dropped


def _report(what: str, spellings: list[Spelling], notes: list[str]) -> None:
    if spellings:
        notes.append(note(what, sum(each.rows for each in spellings), "row", spellings[0].typed))


def _grow(spellings: list[Spelling], notes: list[str]) -> tuple[Hierarchy, list[int]]:
    """A tree of the paths, in alphabetical order. Names that differ in case only are merged."""
    votes: dict[tuple[str, ...], Counter[str]] = {}
    keys = [tuple(name.casefold() for name in spelling.path) for spelling in spellings]
    for key, spelling in zip(keys, spellings, strict=True):
        for depth, name in enumerate(spelling.path):
            votes.setdefault(key[: depth + 1], Counter())[name] += spelling.rows
    usual = {key: min(names, key=lambda name: (-names[name], name)) for key, names in votes.items()}
    paths = {
        key: tuple(usual[key[: depth + 1]] for depth in range(len(key)))
        for key in sorted(set(keys))
    }
    tree, nodes = tree_of_paths(list(paths.values()))
    node_of = dict(zip(paths, nodes, strict=True))
    merged = [s for key, s in zip(keys, spellings, strict=True) if paths[key] != tuple(s.path)]
    _report("Labels that differ only in letter case were merged", merged, notes)
    return tree, [node_of[key] for key in keys]


def _look_up(
    spellings: list[Spelling], lookup: NodeLookup, notes: list[str], advice: str
) -> list[int]:
    nodes, recased, renamed, unknown = [], [], [], []
    for spelling in spellings:
        with within(spelling.place):
            node = lookup.node(spelling.path) if spelling.path else UNLABELLED
        if node is None:
            unknown.append(spelling)
            continue
        nodes.append(node)
        name, last = lookup.hierarchy.names[node], "".join(spelling.path[-1:])
        if name.casefold() in last.casefold() and name not in last:
            recased.append(spelling)
        if lookup.is_former(SEPARATOR.join(spelling.path)):
            renamed.append(spelling)
    if unknown:
        raise InputError(_list_unknown(unknown, lookup) + advice)
    _report("Labels were matched in spite of their letter case", recased, notes)
    _report("Former or other names were read as the classes that they stand for", renamed, notes)
    return nodes


def _list_unknown(unknown: list[Spelling], lookup: NodeLookup) -> str:
    rows: Counter[str] = Counter()
    for spelling in unknown:
        rows[SEPARATOR.join(spelling.path)] += spelling.rows
    listed = []
    for at, (label, number) in enumerate(rows.most_common(_MOST_LISTED)):
        close = lookup.closest(label) if at < _MOST_SUGGESTED else None
        guess = f"; did you mean {quote(close)}?" if close else ""
        listed.append(f"{quote(label)} ({count(number, 'row')}{guess})")
    more = f", and {len(rows) - len(listed):,} more" if len(rows) > len(listed) else ""
    return (
        f"{unknown[0].place}: {count(len(rows), 'label is', 'labels are')} not in the hierarchy: "
        f"{', '.join(listed)}{more}. Correct or add them, or check that the right column is the "
        "label."
    )
