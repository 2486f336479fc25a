"""A language model's log: each row's answers, and how sure the model said that it was."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError, count, option, quote, quote_all
from lbrm._utils.notes import Note, as_warning, note
from lbrm.core.hierarchy import ROOT, SEPARATOR
from lbrm.dataset.features import Features
from lbrm.dataset.spec import NOT_STATED, LogColumns, TableSpec
from lbrm.io.cells import BLANKS, cell_text, is_list, is_number, structured, tidy
from lbrm.io.columns.sureness import fit_scale, fit_words, read_sureness, spelling
from lbrm.io.labels.answers import AnswerLookup, Fits, bare
from lbrm.io.tables.table import Table

#: For each row, what one or several columns list: texts, and numbers that were stored as such.
Items: TypeAlias = list[list[Any]]

SAYS_SURENESS = re.compile(
    r"conf(?!ig)|(\b|_)sure|certain|prob(?!lem)|score|likel|logp|(\b|_)l?p(\b|_|\d)", re.I
)
_SAYS_ANSWER = re.compile(r"answer|label|class|categ|pred|name|code|path", re.I)
_FENCED = re.compile(r"\s*```(?:\w+\n|json)?(.*?)```\s*", re.S)
_MOST_ITEMS, _EXAMPLES = 100, 3
#: A column holds lists if over this share of its cells has several items.
_LISTS = 0.25
#: What joins a list's items in a cell of text; see `cell_text`.
_JOINED = " | "


def listed(cell: Any, key: re.Pattern[str] = _SAYS_ANSWER) -> list[Any]:
    """The items of a list, or else the cell itself. Of an object, the field with such a ``key``.

    >>> listed('["Beef", {"label": "Lamb", "why": "wool"}, ["Meat", "Pork"]]'), listed("Beef")
    (['Beef', 'Lamb', 'Meat > Pork'], ['Beef'])
    """
    if isinstance(cell, str) and (fenced := _FENCED.fullmatch(cell)):
        cell = fenced[1]
    content = _field(structured(cell), key)
    if not is_list(content):
        return [_item(cell if content is None else content)]
    return [_item(_field(each, key)) for each in content] or [""]


def _field(content: Any, key: re.Pattern[str]) -> Any:
    if not isinstance(content, dict):
        return content
    names = [name for name in content if key.search(str(name))] or list(content)
    if key is _SAYS_ANSWER:
        names = [name for name in names if not SAYS_SURENESS.search(str(name))]
    return content[names[0]] if len(names) == 1 else str(content)


def _item(value: Any) -> Any:
    if is_list(value):
        return SEPARATOR.join(map(cell_text, value))
    return value if is_number(value) and value == value else tidy(cell_text(value))


class _Cells:
    """The items of a table's log. Until the log has its `slots`, this finds its `lists`."""

    def __init__(self, table: Table, log: LogColumns, lookup: AnswerLookup) -> None:
        self._table, self._log, self._lookup = table, log, lookup
        self.lists = list(log.lists)
        self.fits: Callable[[Any], Fits] = lru_cache(None, typed=True)(self._fits)
        self._answers = {name: self._items(name, self._split_answers) for name in log.answers}
        self._sureness = {name: self._items(name, _split_sureness) for name in log.sureness}
        self.answers, spelt = self._side_by_side(self._answers), cache(spelling)
        self.sureness = [
            [spelt(cell_text(item)) for item in row] for row in self._side_by_side(self._sureness)
        ]

    def texts(self) -> pd.DataFrame:
        """The same after a journey through any file format, since rows are known again by them."""
        texts = {
            name: [_JOINED.join(map(as_text, items)) for items in cells]
            for columns, as_text in ((self._sureness, _shortly), (self._answers, cell_text))
            for name, cells in columns.items()
        }
        return pd.DataFrame(texts, dtype="str")[list(self._log.names)]

    def _items(self, name: str, split: Callable[[Any], list[Any]]) -> Items:
        of_text, table = cache(split), self._table
        cells = table.column(table.find(name)).tolist()
        rows = [of_text(cell) if isinstance(cell, str) else split(cell) for cell in cells]
        if not self._log.slots and np.mean([len(items) > 1 for items in rows]) > _LISTS:
            self.lists.append(name)
        if name not in self.lists:
            return [[_JOINED.join(map(cell_text, row))] if len(row) > 1 else row for row in rows]
        # A queue writes a list in this way, and it may then look like one path.
        return [
            list(map(str.strip, row[0].split("|"))) if len(row) == 1 and "|" in str(row[0]) else row
            for row in rows
        ]

    def _side_by_side(self, columns: dict[str, Items]) -> Items:
        rows = range(len(self._table))
        return [[item for cells in columns.values() for item in cells[row]] for row in rows]

    def _split_answers(self, cell: Any) -> list[Any]:
        """A text that is no class, and no path, may be a list without its brackets."""
        items = listed(cell)
        if len(items) > 1 or not isinstance(text := items[0], str) or self._lookup.fits(text):
            return items
        for mark in "|;,":
            parts = [part.strip() for part in _without_brackets(text).split(mark)]
            if len(parts) > 1 and 2 * sum(bool(self.fits(part)) for part in parts) > len(parts):
                return parts
        return items

    def _fits(self, answer: Any) -> Fits:
        """Where one answer was wanted and several are given, it may be any of them."""
        if (found := self._lookup.fits(answer)) or _JOINED not in str(answer):
            return found
        several = list(map(self._lookup.fits, answer.split(_JOINED)))
        return frozenset().union(*several) if all(several) else found


def _without_brackets(text: str) -> str:
    return re.sub(r"^[\[({](.*)[\])}]$", r"\1", text)


def _split_sureness(cell: Any) -> list[Any]:
    items = listed(cell, SAYS_SURENESS)
    if len(items) > 1 or not isinstance(text := items[0], str):
        return items
    inside = _without_brackets(text)
    parts = re.split("[|;]" if inside == text else r"\s*[|;]\s*|,?\s+", inside.strip())
    return [part.strip() for part in parts] if len(parts) > 1 else items


def _shortly(item: Any) -> str:
    text = cell_text(item)
    return f"{float(text):g}" if re.fullmatch(r"-?\d+\.?\d*(e-\d+)?", text, re.I) else text


def fit_log(
    table: Table, answers: Sequence[str], sureness: Sequence[str], lookup: AnswerLookup
) -> LogColumns:
    """Which of the shapes of log it is. The labels have no say."""
    names = [tuple(dict.fromkeys(map(table.find, each))) for each in (answers, sureness)]
    log = LogColumns(names[0], names[1], slots=0)
    cells = _Cells(table, log, lookup)
    slots, width = (max(map(len, rows)) for rows in (cells.answers, cells.sureness))
    limits.at_most(max(slots, width), _MOST_ITEMS, "answers in a row", "Keep the first ones.")
    given = [item for row in cells.answers for item in row if item != ""]
    if not any(map(cells.fits, given)):
        example = f"one is {quote(cell_text(given[0]))}" if given else "all are empty"
        raise InputError(
            f"no answer in {quote_all(log.answers)} is a class; {example}. Name the right "
            "column with "
            + option("answer")
            + ", or give the classes with "
            + option("hierarchy")
            + "."
        )
    is_paired = width == slots > 1
    scales = [
        fit_scale(text for row in cells.sureness for text in row[span])
        for span in ([slice(None)] if is_paired else [slice(at, at + 1) for at in range(width)])
    ]
    return replace(
        log,
        slots=slots,
        lists=tuple(dict.fromkeys(cells.lists)),
        by_level=_are_levels(cells, lookup),
        is_paired=is_paired,
        scales=tuple(scales * width if is_paired else scales),
        words=fit_words(cells.sureness),
    )


def _are_levels(cells: _Cells, lookup: AnswerLookup) -> bool:
    """Whether a row's answers lie above and below each other more often than side by side."""
    below, fits = cache(lookup.below), cells.fits
    pairs = (pair for row in cells.answers for pair in pairwise(filter(None, map(fits, row))))
    nested = [bool(below(a, b) or below(b, a)) and a != b for a, b in pairs]
    return 2 * sum(nested) > len(nested)


def describe_log(log: LogColumns) -> Note:
    answers = "one answer a row"
    if log.slots > 1:
        answers = f"{log.slots} sampled answers a row, which vote"
    if log.by_level:
        answers = "an answer at each level"
    stated = ""
    if log.sureness:
        stated = ", each with its sureness" if log.is_paired else ", and a sureness"
    return Note(f"Read as a language model’s log, with {answers}{stated}.", kind="log")


def read_log(table: Table, spec: TableSpec, lookup: AnswerLookup, notes: list[str]) -> Features:
    """The cells as they were written, and as the numbers of `LogColumns`."""
    assert spec.log
    cells = _Cells(table, spec.log, lookup)
    nodes = _read_answers(cells, spec.log, lookup)
    sureness = _read_sureness(cells, spec.log)
    _note_answers(table, cells, spec.log, lookup, nodes, notes)
    _note_sureness(table, cells, spec.log, sureness, nodes, notes)
    return Features(spec.schema, np.hstack([nodes, sureness]), cells.texts())


def _read_answers(cells: _Cells, log: LogColumns, lookup: AnswerLookup) -> Ints:
    tree = lookup.hierarchy

    @cache
    def node(fits: Fits, is_last: bool) -> int:
        """A last answer means what that label would. An only child is as good as named."""
        found = lookup.shared(frozenset(tree.label_nodes[list(fits)].tolist()) if is_last else fits)
        while found != ROOT and len(tree.children[found]) == 1:
            found = int(tree.children[found][0])
        return found

    @cache
    def nodes(answers: tuple[Fits, ...]) -> list[int]:
        if not log.by_level:
            return [node(fits, True) for fits in answers]
        found, above = [], frozenset([ROOT])
        for given in answers:
            fits = lookup.below(above, given) or given
            found.append(node(fits, not any(lookup.below(fits, other) for other in answers)))
            above = fits or above
        return found

    found = np.full((len(cells.answers), log.slots), ROOT)
    for row, items in enumerate(cells.answers):
        own = nodes(tuple(map(cells.fits, items[: log.slots])))
        found[row, : len(own)] = own
    return found


def _read_sureness(cells: _Cells, log: LogColumns) -> Floats:
    read = cache(lambda text, scale: read_sureness(text, scale, log.words))
    values = np.full((len(cells.sureness), len(log.scales)), float(NOT_STATED))
    for row, texts in enumerate(cells.sureness):
        if not log.is_paired or len(texts) == len(cells.answers[row]):
            own = list(map(read, texts, log.scales))
            values[row, : len(own)] = own
    return values


def _note_answers(
    table: Table,
    cells: _Cells,
    log: LogColumns,
    lookup: AnswerLookup,
    nodes: Ints,
    notes: list[str],
) -> None:
    unknown, shared, empty = [], [], []
    for row, items in enumerate(cells.answers):
        for slot, item in enumerate(items[: log.slots]):
            if len(fits := cells.fits(item)) > 1 and nodes[row, slot] not in fits:
                shared.append(cell_text(item))
            elif not fits and bare(cell_text(item)):
                unknown.append(cell_text(item))
            elif not fits and not (log.by_level and nodes[row].any()):  # a path may end early
                empty.append(table.place(row))
    longer = [table.place(row) for row, items in enumerate(cells.answers) if len(items) > log.slots]
    for what, found, noun in (
        ("Answers that are no class are no evidence, and their rows are kept", unknown, "answer"),
        ("Empty answers are no evidence, and their rows are kept", empty, "answer"),
        ("Answers that fit several classes count only for what those share", shared, "answer"),
        (f"Answers past a row’s first {log.slots} are not used", longer, "row"),
    ):
        if found:
            notes.append(_counted(what, found, noun))
    if len(table) > 1 and 2 * np.count_nonzero(nodes.any(axis=1)) < len(table):
        notes.append(
            as_warning(
                f"In most rows, no answer in {quote_all(log.answers)} is a class. Check that these "
                "are the right columns, and that the hierarchy has the classes of the prompt."
            )
        )


def _note_sureness(
    table: Table, cells: _Cells, log: LogColumns, values: Floats, nodes: Ints, notes: list[str]
) -> None:
    answered = nodes != ROOT if log.is_paired else (nodes != ROOT).any(axis=1, keepdims=True)
    texts = [
        cells.sureness[row][at] if at < len(cells.sureness[row]) else ""
        for row, at in np.argwhere((values == NOT_STATED) & answered)
    ]
    if unread := [text for text in texts if text not in BLANKS]:
        what = "A sureness that is a rare word, off its scale or not its answer’s counts as blank"
        notes.append(_counted(what, unread, "cell"))
    is_blank = [BLANKS.issuperset(texts) for texts in cells.sureness]
    if log.sureness and len(silent := np.flatnonzero(answered.any(axis=1) & is_blank)):
        what = "Answers without a sureness are trusted as far as such answers were right"
        notes.append(note(what, len(silent), "row", table.place(silent[0])))


def _counted(what: str, found: list[str], noun: str) -> Note:
    """With the commonest as examples."""
    examples = ", ".join(quote(each) for each, _ in Counter(found).most_common(_EXAMPLES))
    such_as = "such as " if len(found) > 1 else ""
    return Note(f"{what}: {count(len(found), noun)}, {such_as}{examples}.", kind=what)
