"""Finding the node that a label means: by id, by path or by name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, closest, quote, quote_all, within
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.io.cells import as_text, cell_text, fold, holds_number, is_number, map_distinct, tidy
from lbrm.io.layouts.label_cells import multi_label, without_rank
from lbrm.io.layouts.paths import SEPARATORS, split_path
from lbrm.io.tables.table import Table

_CODE_MARKS = re.compile(r"[. ]|(?<=\d{8})-\d$")
_CODED = re.compile(r"(\w{0,3}?\d[\w.-]*?)[.:)]? (?:[-–—] )?(\D.*)")
_FASTTEXT = "__label__"
_DECIMAL = re.compile(r"\d+(\.\d+)?")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")


class NumericCodes:
    """Codes that a spreadsheet takes for numbers: it makes 110 of 0110, and 1.1 of 1.10.

    >>> codes = NumericCodes(["0110", "110", "1.10", "Beef"])
    >>> codes.fitting(110), codes.fitting(1.1), codes.fitting("110")
    (['0110', '110'], ['1.10'], [])
    """

    def __init__(self, codes: Iterable[str]) -> None:
        self._by_value: dict[Decimal, list[str]] = {}
        for code in dict.fromkeys(filter(_NUMBER.fullmatch, codes)):
            self._by_value.setdefault(Decimal(code), []).append(code)

    def fitting(self, cell: Any) -> list[str]:
        """The codes that a number cell may once have been. A text is only itself."""
        return self.of_value(cell_text(cell)) if is_number(cell) else []

    def of_value(self, text: str) -> list[str]:
        """The codes that are the same number."""
        return self._by_value.get(Decimal(text), []) if _NUMBER.fullmatch(text) else []


def ambiguous_number(number: str, classes: list[str]) -> str:
    return (
        f"{quote(number)} is stored as a number, which keeps no leading or trailing zeros, and so "
        f"fits several classes: {quote_all(classes)}. Store the column as text, and write the "
        "codes in full."
    )


class NodeLookup:
    def __init__(self, hierarchy: Hierarchy, aliases: Mapping[str, str] | None = None) -> None:
        self.hierarchy, self.aliases = hierarchy, aliases or {}
        self._present = {fold(former): key for former, key in self.aliases.items()}
        self._names = [fold(without_rank(name)) for name in hierarchy.names]
        self._by_name: dict[str, list[int]] = {}
        self._by_id: dict[str, list[int]] = {}
        # A spreadsheet makes 101 of the code 0101, and 1.1 of 01.10.
        self._by_number: dict[str, list[int]] = {}
        # Records often leave out the marks that a code list prints, or the other way round.
        self._by_bare_id: dict[str, list[int]] = {}
        # A learned hierarchy keeps each class's old path as its id.
        self._by_old_path: dict[tuple[str, ...], list[int]] = {}
        for node, name in enumerate(self._names):
            old = tuple(fold(hierarchy.ids[node]).split(SEPARATOR))
            for path in (old, old[1:]):
                if len(path) > 1:
                    self._by_old_path.setdefault(path, []).append(node)
            self._by_name.setdefault(name, []).append(node)
            if hierarchy.ids[node]:
                self._by_id.setdefault(fold(hierarchy.ids[node]), []).append(node)
                self._by_bare_id.setdefault(_bare(hierarchy.ids[node]), []).append(node)
            if _DECIMAL.fullmatch(code := hierarchy.ids[node] or name):
                number = code.rstrip("0").rstrip(".") if "." in code else code
                self._by_number.setdefault(re.sub(r"^0+(?=\d)", "", number), []).append(node)

    def is_former(self, label: str) -> bool:
        """Whether it is an id or a path that a class had once, or took over from another."""
        return fold(label) in self._present

    def candidates(self, label: str) -> list[int]:
        """The nodes that fit, by the first way of reading the label that fits any."""
        label = self._present.get(fold(label)) or tidy(label)
        if nodes := self._by_id.get(label.casefold()):
            return [node for node in nodes if self.hierarchy.ids[node] == label] or nodes
        for separator in (None, *SEPARATORS):
            if nodes := self.by_path(split_path(label, separator)):
                return nodes
        if label.startswith(_FASTTEXT):  # which also writes a space as an underscore
            name = label.removeprefix(_FASTTEXT)
            return self.candidates(name) or self.candidates(name.replace("_", " "))
        whole = re.fullmatch(r"(\d+)\.0+", label)  # a whole number that passed through floats
        if whole:
            return self.candidates(whole[1])
        if (narrow := normalize("NFKC", label)) != label:  # as with full-width digits
            return self.candidates(narrow)
        return self._by_number.get(label) or self._by_other_spelling(label) or self._by_part(label)

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """Each node's id; or the code that begins its name, if every leaf has one of its own."""
        tree = self.hierarchy
        if any(tree.ids):
            return tree.ids
        codes = tuple(found[1] if (found := _CODED.fullmatch(x)) else "" for x in tree.names)
        of_leaves = [codes[node] for node in tree.answer_nodes[tree.leaves]]
        return codes if all(of_leaves) and len(set(of_leaves)) == len(of_leaves) else tree.ids

    @cached_property
    def _parts(self) -> dict[str, list[int]]:
        """Of “432 Waiters”, the code and the title; and those two together."""
        found: dict[str, list[int]] = {}
        for node, (code, name) in enumerate(zip(self.codes, self._names, strict=True)):
            title = _code_and_title(name)[1] if not self.hierarchy.ids[node] else name
            for key in (fold(code), title, f"{fold(code)} {title}") if code else ():
                found.setdefault(key, []).append(node)
        return found

    def _by_part(self, label: str) -> list[int]:
        return self._parts.get(" ".join(filter(None, _code_and_title(fold(label)))), [])

    def _by_other_spelling(self, label: str) -> list[int]:
        """A000 for A00.0, or the other way round. Short codes such as 11 and 1.1 differ."""
        bare = _bare(label)
        if len(bare) < 4 or not any(map(str.isdigit, bare)):
            return []
        nodes = self._by_bare_id.get(bare, [])
        return [node for node in nodes if bare in (fold(label), fold(self.hierarchy.ids[node]))]

    def by_path(self, path: list[str]) -> list[int]:
        """The nodes at the end of such a path. One that starts at the top comes first."""
        tree, names = self.hierarchy, [fold(without_rank(name)) for name in path]
        while names and not names[-1]:
            names.pop()
        if not names:
            return []
        nodes = self._ends_of(names)
        nodes = [node for node in nodes if tree.names[node] == path[len(names) - 1]] or nodes
        # Along a chain such as Garden > Garden, a bare name means the leaf.
        if len(nodes) > 1 and set(nodes) <= set(tree.lineage(nodes[-1])):
            return nodes[:1] if len(names) > 1 else nodes[-1:]
        return nodes or self._by_old_path.get(tuple(names), [])

    def _ends_of(self, names: list[str]) -> list[int]:
        """Walk up from each node with the last name, for as long as the names fit."""
        tree = self.hierarchy
        walks = {(node, node) for node in self._by_name.get(names[-1], ())}  # (end, start)
        for name in reversed(names[:-1]):
            walks = {
                (end, up) for end, at in walks for up in tree.parents[at] if self._names[up] == name
            }
        rooted = {end for end, start in walks if tree.levels[start] <= 1}
        return sorted(rooted if len(names) > 1 and rooted else {end for end, _ in walks})

    def node(self, path: list[str]) -> int | None:
        """The one node that a label, or a row of level columns, means; None if there is none."""
        label = SEPARATOR.join(filter(None, path))
        if len(path) == 1 or self.is_former(label):
            nodes = self.candidates(label)
        else:
            nodes = self.by_path(path) or self._by_ids(path)
        if len(nodes) == 1:
            return nodes[0]
        if nodes:
            raise InputError(
                f"the label {quote(label)} fits several classes: "
                f"{quote_all(self.hierarchy.paths[nodes])}. Write its whole path."
            )
        for mark in ";|,@":
            parts = label.split(mark)
            if len(parts) > 1 and all(self.candidates(part) for part in parts):
                raise InputError(multi_label(label))
        return None

    @cached_property
    def _codes(self) -> NumericCodes:
        return NumericCodes((*self.codes, *self.hierarchy.names, *self.aliases))

    def restored(self, cells: Sequence[Any]) -> list[str]:
        """A label's cells as text, with each number spelt as the one class that it fits is."""
        texts = [tidy(cell_text(cell)) for cell in cells]
        ways = [self._codes.fitting(cell) or [t] for cell, t in zip(cells, texts, strict=True)]
        if all(way == [text] for way, text in zip(ways, texts, strict=True)):
            return texts
        fitting = {}
        for way in product(*ways):
            if (node := self.node(list(filter(None, way)))) is not None:
                fitting[node] = list(way)
        if len(fitting) > 1:
            classes = [self._with_code(node, way) for node, way in fitting.items()]
            raise InputError(ambiguous_number(SEPARATOR.join(filter(None, texts)), classes))
        return next(iter(fitting.values()), texts)

    def _with_code(self, node: int, cells: list[str]) -> str:
        path, code = self.hierarchy.paths[node], next(filter(None, reversed(cells)))
        return str(path) if code == self.hierarchy.names[node] else f"{path} ({code})"

    def texts(self, table: Table, name: str) -> "pd.Series[str]":
        """A column of classes as tidy text, with its number cells `restored`."""
        column = table.column(name)
        texts, are_numbers = map_distinct(as_text(column), tidy), holds_number(column)
        codes = {}
        for row in np.flatnonzero(are_numbers & ~texts.where(are_numbers).duplicated()):
            with within(table.place(int(row))):
                (codes[texts.iloc[row]],) = self.restored([column.iloc[row]])
        return texts.mask(are_numbers, texts.map(codes)) if codes else texts

    def _by_ids(self, path: list[str]) -> list[int]:
        """The node of the last id, if the others are those of its ancestors."""
        found = [self._by_id.get(fold(each), []) for each in path]
        return [
            node
            for node in found[-1]
            if all(set(nodes) & set(self.hierarchy.ancestors[[node]].indices) for nodes in found)
        ]

    def named(self, name: str) -> int:
        if (found := self.node([name])) is None:
            close = self.closest(name)
            guess = f" Did you mean {quote(close)}?" if close else ""
            raise InputError(f"there is no class {quote(name)} in the hierarchy.{guess}")
        return found

    def closest(self, label: str) -> str | None:
        """What an unknown label may be a slip for. Of a path, the last name must be close."""
        tree = self.hierarchy
        if SEPARATOR not in label:
            return closest(label, (*tree.names, *tree.ids))
        name = closest(label.rpartition(SEPARATOR)[2], tree.names)
        paths = [tree.paths[node] for node in self._by_name.get(fold(name or ""), ())]
        return closest(label, paths) or next(iter(paths), None)


def _code_and_title(text: str) -> tuple[str, str]:
    """
    >>> _code_and_title("A00.1 - Cholera"), _code_and_title("Cholera")
    (('A00.1', 'Cholera'), ('', 'Cholera'))
    """
    found = _CODED.fullmatch(text)
    return (found[1], found[2]) if found else ("", text)


def _bare(code: str) -> str:
    """Without dots, spaces or a check digit."""
    return _CODE_MARKS.sub("", fold(code))
