"""The cells of a language model's log: the answers in each, and what it says of its sureness."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lbrm.core.hierarchy import SEPARATOR
from lbrm.dataset.spec import LogColumns
from lbrm.io.cells import cell_text, is_list, is_number, structured, tidy
from lbrm.io.columns.log_pairs import count_stating, taken_apart
from lbrm.io.columns.sureness import is_amount, spelling
from lbrm.io.labels.answers import AnswerLookup, Fits
from lbrm.io.tables.table import Table

#: For each row, what one or several columns list: texts, and numbers that were stored as such.
Items: TypeAlias = list[list[Any]]

SAYS_SURENESS = re.compile(
    r"conf(?!ig)|(\b|_)sure|certain|prob(?!lem)|score|likel|logp|(\b|_)l?p(\b|_|\d)", re.I
)
SAYS_TRUTH = re.compile(r"tru(e|th)|gold|actual|expect|correct|human|reference", re.I)
#: The keys of an object's answer. Beside a prediction, a "label" may be the truth.
_SAYS_ANSWER = re.compile("answer|pred", re.I), re.compile("label|class|categ|name|code|path", re.I)
_SAYS_NO_ANSWER = re.compile(rf"{SAYS_SURENESS.pattern}|{SAYS_TRUTH.pattern}|altern|second", re.I)
_FENCED = re.compile(r"\s*```(?:\w+\n|json)?(.*?)```\s*", re.S)
#: A column holds lists if over this share of its cells has several items.
_LISTS = 0.25
_LOOK_AT = 200  # cells
#: What joins a list's items in a cell of text; see `cell_text`.
_JOINED = " | "


def _answer_in(record: dict[Any, Any]) -> Any:
    """Several fields stay an object, such as a code and a name, or a class and its subclass."""
    keys = [key for key in record if not _SAYS_NO_ANSWER.search(str(key))]
    said = [[key for key in keys if words.search(str(key))] for words in _SAYS_ANSWER]
    texts = [key for key in keys if not is_number(record[key])]
    fields = {key: record[key] for key in next(filter(None, said), texts)}
    if not fields:
        return f"no class in {record}"
    return str(fields) if len(fields) > 1 else next(iter(fields.values()))


def _sureness_in(record: dict[Any, Any]) -> Any:
    said = [value for key, value in record.items() if SAYS_SURENESS.search(str(key))]
    return said[0] if len(said) == 1 else said


def listed(cell: Any, field: Callable[[dict[Any, Any]], Any] = _answer_in) -> list[Any]:
    """The items of a list, or else the cell itself. Of an object, its ``field``.

    >>> listed('["Beef", {"label": "Lamb", "why": "wool"}, ["Meat", "Pork"]]'), listed("Beef")
    (['Beef', 'Lamb', 'Meat > Pork'], ['Beef'])
    """
    cell = _unfenced(cell)
    content = field(cell) if isinstance(cell, dict) else cell
    items = content if is_list(content) else [content]
    return [_item(field(each) if isinstance(each, dict) else each) for each in items] or [""]


def parts_of(answer: Any) -> list[Any]:
    """The fields of an answer that is still an object, or else the answer itself."""
    content = structured(answer)
    return list(map(_item, content.values())) if isinstance(content, dict) else [answer]


def _unfenced(cell: Any) -> Any:
    """The list or the object that it holds, or else the cell itself."""
    if isinstance(cell, str) and (fenced := _FENCED.fullmatch(cell)):
        cell = fenced[1]
    return cell if (content := structured(cell)) is None else content


def _has_objects(cell: Any) -> bool:
    content = _unfenced(cell)
    return any(isinstance(each, dict) for each in (content if is_list(content) else [content]))


def columns_with_sureness(
    table: Table, names: Sequence[str], lookup: AnswerLookup
) -> tuple[str, ...]:
    """The columns of answers in which most cells state a sureness too."""
    fits = cache(partial(_fits_one, lookup))

    def share(name: str) -> float:
        cells = [cell for cell in table.column(name).tolist() if cell_text(cell)]
        cells = cells[:: len(cells) // _LOOK_AT + 1]
        objects = [listed(cell, _sureness_in)[0] != "" for cell in cells if _has_objects(cell)]
        texts = [cell_text(_unfenced(cell)) for cell in cells if not _has_objects(cell)]
        return (sum(objects) + count_stating(texts, fits)) / max(1, len(cells))

    return tuple(name for name in names if share(name) > 0.5)


def _item(value: Any) -> Any:
    if is_list(value):
        return SEPARATOR.join(map(cell_text, value))
    return value if is_number(value) and value == value else tidy(cell_text(value))


class LogCells:
    """The items of a table's log. Until the log has its `slots`, this finds its `lists`."""

    def __init__(self, table: Table, log: LogColumns, lookup: AnswerLookup) -> None:
        self._table, self._log = table, log
        self.lists, both = list(log.lists), set(log.answers) & set(log.sureness)
        self.fits: Callable[[Any], Fits] = lru_cache(None, typed=True)(self._fits)
        self._fits_one = lru_cache(None, typed=True)(partial(_fits_one, lookup))
        self._apart = cache(lambda text: taken_apart(text, self._fits_one))
        self._answers = {
            name: self._items(name, self._paired_answers if name in both else self._split_answers)
            for name in log.answers
        }
        self._sureness = {
            name: self._items(name, self._paired_sureness if name in both else _split_sureness)
            for name in log.sureness
        }
        self.answers, spelt = self._side_by_side(self._answers), cache(spelling)
        self.sureness = [
            [spelt(cell_text(item)) for item in row] for row in self._side_by_side(self._sureness)
        ]

    def texts(self) -> pd.DataFrame:
        """The same after a journey through any file format, since rows are known again by them."""
        none: Items = [[]] * len(self._table)
        texts = {
            name: list(map(_text, self._answers.get(name, none), self._sureness.get(name, none)))
            for name in self._log.names
        }
        return pd.DataFrame(texts, dtype="str")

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

    def _paired_answers(self, cell: Any) -> list[Any]:
        if _has_objects(cell):
            return self._split_answers(cell)
        answers, _ = self._apart(cell_text(_unfenced(cell)))
        return [item for answer in answers for item in self._split_answers(answer)]

    def _paired_sureness(self, cell: Any) -> list[Any]:
        if _has_objects(cell):
            return listed(cell, _sureness_in)
        return self._apart(cell_text(_unfenced(cell)))[1]

    def _split_answers(self, cell: Any) -> list[Any]:
        """A text that is no class, and no path, may be a list without its brackets."""
        items = listed(cell)
        if len(items) > 1 or not isinstance(text := items[0], str) or self._fits_one(text):
            return items
        for mark in "|;,":
            parts = [part.strip() for part in _without_brackets(text).split(mark)]
            if len(parts) > 1 and 2 * sum(bool(self.fits(part)) for part in parts) > len(parts):
                return parts
        return items

    def _fits(self, answer: Any) -> Fits:
        """Where one answer was wanted and several are given, it may be any of them."""
        if (found := self._fits_one(answer)) or _JOINED not in str(answer):
            return found
        several = list(map(self._fits_one, answer.split(_JOINED)))
        return frozenset().union(*several) if all(several) else found


def _fits_one(lookup: AnswerLookup, answer: Any) -> Fits:
    """Of an object, the narrowest class that its fields name, unless they contradict each other."""

    def narrower(one: Fits, other: Fits) -> Fits:
        return one & other or lookup.below(one, other) or lookup.below(other, one)

    named = list(filter(None, map(lookup.fits, parts_of(answer))))
    return reduce(narrower, named) if named else frozenset()


def _text(answers: list[Any], sureness: list[Any]) -> str:
    """Each answer before its own sureness, or all before that of the row."""
    texts = list(map(cell_text, answers)), list(map(_shortly, sureness))
    return _JOINED.join(
        chain(*zip(*texts, strict=True) if len(answers) == len(sureness) else texts)
    )


def _without_brackets(text: str) -> str:
    return re.sub(r"^[\[({](.*)[\])}]$", r"\1", text)


def _split_sureness(cell: Any) -> list[Any]:
    items = listed(
        cell, lambda each: next(iter(each.values())) if len(each) == 1 else _sureness_in(each)
    )
    if len(items) > 1 or not isinstance(text := items[0], str):
        return items
    inside = _without_brackets(text)
    marks = "[|;]|, " if all(map(is_amount, text.split(", "))) else "[|;]"
    parts = re.split(marks if inside == text else r"\s*[|;]\s*|,?\s+", inside.strip())
    return [part.strip() for part in parts] if len(parts) > 1 else items


def _shortly(item: Any) -> str:
    text = cell_text(item)
    return f"{float(text):g}" if re.fullmatch(r"-?\d+\.?\d*(e-\d+)?", text, re.I) else text
