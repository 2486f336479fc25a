"""Reading a correspondence table as offices publish them: an old and a new code on each row."""

import re
from collections import defaultdict
from itertools import permutations

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, quote, quote_all, within
from lbrm._utils.notes import note
from lbrm.io.cells import as_text, fold, map_distinct, tidy
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.table import Table

_OLD_WORDS, _NEW_WORDS = {"old", "from", "source", "previous"}, {"new", "to", "target", "revised"}
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
#: What says that only a part of a class is meant, as in "ex 2130", "2130*" and "2130 (p)".
_PART = re.compile(r"^(ex|part of|aus)\b\.? *|^\* *| *(\*|\(?(p|pt|part)\.?\)?)$", re.I)


def read_successors(
    table: Table, old: NodeLookup, new: NodeLookup, notes: list[str]
) -> dict[int, list[int]]:
    """For each old node that it lists, the new ones that it has become."""
    listed = defaultdict[int, list[int]](list)
    with within(table.name):
        columns = _columns(table, old, new)
        before, after = (
            _codes(lookup.texts(table, name), lookup)
            for lookup, name in zip((old, new), columns, strict=True)
        )
        before = _filled_down(table, before, after, old, new, notes)
        for row, (was, becomes) in enumerate(zip(before, after, strict=True)):
            with within(table.place(row)):
                successor = [new.named(becomes)] if becomes else []
                if was and (node := old.node([was])) is not None:
                    listed[node] += [each for each in successor if each not in listed[node]]
    if unknown := [code for code in before.unique() if code and not old.candidates(code)]:
        notes.append(
            f"Old codes that the project does not have are passed over: {quote_all(unknown)}."
        )
    notes.append(f"The old codes are in {quote(columns[0])}, and the new in {quote(columns[1])}.")
    return dict(listed)


def _codes(cells: "pd.Series[str]", lookup: NodeLookup) -> "pd.Series[str]":
    def code(cell: str) -> str:
        bare = _PART.sub("", cell)
        return bare if not lookup.candidates(cell) and lookup.candidates(bare) else cell

    return map_distinct(cells, code)


def _filled_down(
    table: Table,
    before: "pd.Series[str]",
    after: "pd.Series[str]",
    old: NodeLookup,
    new: NodeLookup,
    notes: list[str],
) -> "pd.Series[str]":
    """A row without an old code is a new class, or else a further part of the class above it.

    It is a part if the table writes no old code twice, and that class does not keep its name.
    """
    is_given = before != ""
    if before[is_given].duplicated().any():
        return before
    first = pd.Series(np.arange(len(before))).where(is_given.to_numpy()).ffill().dropna()
    filled, parts = before.copy(), []
    for row, above in first.astype(int).items():
        if row != above and after.iloc[row] and not _keeps_name(before, after, above, old, new):
            filled.iloc[row] = before.iloc[above]
            parts.append(table.place(row))
    if parts:
        what = "Rows without an old code go on with the class above them"
        notes.append(note(what, len(parts), "row", parts[0]))
    return filled


def _keeps_name(
    before: "pd.Series[str]", after: "pd.Series[str]", row: int, old: NodeLookup, new: NodeLookup
) -> bool:
    return not _names(before.iloc[row], old).isdisjoint(_names(after.iloc[row], new))


def _names(code: str, lookup: NodeLookup) -> set[str]:
    return {fold(lookup.hierarchy.names[node]) for node in lookup.candidates(code)}


def _columns(table: Table, old: NodeLookup, new: NodeLookup) -> tuple[str, str]:
    """By what the cells name. Where both ways round fit, the headers and the names tell."""
    texts = {name: as_text(cells).map(tidy) for name, cells in table.frame.items()}
    as_old = {name: _codes(cells, old) for name, cells in texts.items()}
    as_new = {name: _codes(cells, new) for name, cells in texts.items()}
    old_fits = {name: _fit(cells, old) for name, cells in as_old.items()}
    new_fits = {name: _fit(cells, new) for name, cells in as_new.items()}

    def merit(pair: tuple[str, str]) -> tuple[float, ...]:
        before, after = as_old[pair[0]], as_new[pair[1]]
        fit = round(old_fits[pair[0]] + new_fits[pair[1]], 6)
        ids = _count_codes(before, old) + _count_codes(after, new)
        kept = sum(_keeps_name(before, after, row, old, new) for row in range(len(table)))
        return _said(*pair), fit, ids, kept, _rising_years(*pair)

    pairs = [(x, y) for x, y in permutations(texts, 2) if old_fits[x] and new_fits[y] > 0.5]
    if not pairs:
        raise InputError(
            "it needs a column with the old classes’ codes, and one with the new ones’."
        )
    first, second = max(pairs, key=merit)
    if _codes(pd.Series([first]), old).item() in old.codes:
        raise InputError(
            f"its first row has the code {quote(first)} where a header should be. Put a row such "
            "as “old, new” above it."
        )
    return first, second


def _count_codes(cells: "pd.Series[str]", lookup: NodeLookup) -> int:
    """Those that stand for a class, in whatever spelling, and are not its name."""
    named = ((cell, _names(cell, lookup)) for cell in set(cells) - {""})
    return sum(cell in lookup.codes or bool(names - {fold(cell)}) for cell, names in named)


def _fit(cells: "pd.Series[str]", lookup: NodeLookup) -> float:
    named = [bool(lookup.candidates(cell)) for cell in set(cells) - {""}]
    return float(np.mean(named)) if named else 0.0


def _said(first: str, second: str) -> int:
    """How many of the headers say that they are the old and the new, less those that deny it."""
    before, after = (set(fold(name).replace("_", " ").split()) for name in (first, second))
    agree = bool(before & _OLD_WORDS) + bool(after & _NEW_WORDS)
    return agree - bool(before & _NEW_WORDS) - bool(after & _OLD_WORDS)


def _rising_years(first: str, second: str) -> int:
    years = _YEAR.search(first), _YEAR.search(second)
    return int(np.sign(int(years[1][0]) - int(years[0][0]))) if years[0] and years[1] else 0
