"""Finding top-k output among a table's columns: class names beside scores that fall."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError, quote
from lbrm.dataset.spec import RankedColumns
from lbrm.io.cells import BLANKS, as_text, fold, is_blank, is_typed
from lbrm.io.columns.lists import holds_scores, holds_vectors, names_in, scores_in
from lbrm.io.columns.numbers import fit_numbers, numeric_share, read_numbers
from lbrm.io.columns.probabilities import without_prefix
from lbrm.io.tables.table import Table

#: A column of classes, and the column of their scores.
Pair: TypeAlias = tuple[str, str]
IsClass: TypeAlias = Callable[[str], bool]

_SAYS_CLASS = re.compile(r"(top[ _]?)?(label|class|pred|prediction)[ _]?\d+", re.I)
_SAYS_SCORE = re.compile(r"score|prob|conf|percent|pct|%", re.I)
_LOOK_AT = 200  # rows
_NEARLY_ALL = 0.95  # of the rows
#: Of a column's cells: the share that must be lists of one length, and that must be numbers.
_PARALLEL_LISTS, _NUMERIC_SCORES = 0.5, 0.8


def find_ranked(
    table: Table, taken: Collection[str], is_class: IsClass, decimal: str | None
) -> RankedColumns | None:
    """A pair of columns for each rank, a pair of lists, or one list of classes with scores."""
    sample = table.frame.iloc[:: max(1, len(table) // _LOOK_AT)].drop(
        columns=list(taken), errors="ignore"
    )
    worded = sample[[name for name in sample if not _holds_numbers(table, name)]]
    for name in worded:
        if holds_scores(sample[name]) and _classes_vary(table.frame[name]):
            return RankedColumns((name,), ())
    pairs = _parallel_lists(worded, is_class) or _ranks(table, sample, is_class, decimal)
    if not pairs:
        return None
    labels, scores = zip(*pairs, strict=True)
    return RankedColumns(labels, tuple(fit_numbers(table, scores, decimal)))


def _holds_numbers(table: Table, name: str) -> bool:
    return name in table.plain or is_typed(table.frame[name])


def _holds_fractions(table: Table, name: str) -> bool:
    """Then it names no class. Classes such as 1.1 are told by being greater than 1."""
    if not _holds_numbers(table, name):
        return False
    values = table.plain[name].values if name in table.plain else table.frame[name].to_numpy(float)
    return bool(((values > 0) & (values < 1)).any())


def _classes_vary(column: "pd.Series[str]") -> bool:
    listed = ({name for name, _ in pairs} for pairs in map(scores_in, column) if pairs)
    first = next(listed)
    return any(classes != first for classes in listed)


def _mostly(holds: IsClass, names: Sequence[str]) -> bool:
    return 2 * sum(map(holds, names)) > len(names)


def _parallel_lists(sample: pd.DataFrame, is_class: IsClass) -> list[Pair]:
    """Lists of classes, beside lists of as many numbers."""
    vectors = [name for name in sample if holds_vectors(sample[name])]
    vectors.sort(key=lambda name: not _SAYS_SCORE.search(name))
    for scores in vectors:
        lengths = [len(names_in(cell)) for cell in sample[scores]]
        for labels in sample.columns.drop(scores):
            lists = list(map(names_in, sample[labels]))
            is_parallel = np.equal(list(map(len, lists)), lengths).mean() > _PARALLEL_LISTS
            if is_parallel and _mostly(is_class, [name for each in lists for name in each]):
                return [(labels, scores)]
    return []


def _ranks(
    table: Table, sample: pd.DataFrame, is_class: IsClass, decimal: str | None
) -> list[Pair]:
    """Best first."""
    fractions = {name for name in sample if _holds_fractions(table, name)}
    cells = {name: as_text(sample[name]) for name in sample if name not in fractions}
    classes = _class_columns(cells, is_class)
    if not classes:
        return []
    numbers = [
        name
        for name in sample.columns.drop(classes)
        if _holds_numbers(table, name)
        or is_blank(cells[name]).all()
        or numeric_share(cells[name]) > _NUMERIC_SCORES
    ]
    for_leaves = [name for name in numbers if is_class(without_prefix(name))]
    if len(for_leaves) > (len(classes) if all(map(_rank, for_leaves)) else 1):
        return []  # a column for each leaf, beside the model's answer
    read = read_numbers(table, fit_numbers(table, numbers, decimal), decimal, [])
    values = {name: np.nan_to_num(each) for name, each in zip(numbers, read, strict=True)}
    scores = {name: each for name, each in values.items() if _may_be_scores(name, each)}

    def best_first(pairs: list[Pair]) -> list[Pair]:
        return sorted(pairs, key=lambda pair: -scores[pair[1]].mean())

    by_place = map(best_first, _by_place(list(sample), classes, list(scores)))
    falling = [pairs for pairs in by_place if _fall([scores[name] for _, name in pairs])]
    pairs = max([_by_number(classes, list(scores)), *falling], key=len)
    _check_whole(pairs, [*classes, *numbers])
    return pairs


def _rank(header: str) -> str:
    return " ".join(re.findall(r"\d+", header))


def header_stem(header: str) -> str:
    """
    >>> header_stem("Top1_label"), header_stem("top_label")
    ('toplabel', 'toplabel')
    """
    return re.sub(r"[\W\d_]", "", header.lower())


def _class_columns(cells: dict[str, "pd.Series[str]"], is_class: IsClass) -> list[str]:
    """Those that mostly name classes, and those with the same header but for its number."""

    def names_classes(texts: list[str]) -> bool:
        return _mostly(is_class, [text for text in texts if text.strip().lower() not in BLANKS])

    stems = {
        header_stem(name)
        for name, texts in cells.items()
        if _SAYS_CLASS.fullmatch(name)
        or (not _SAYS_SCORE.search(name) and names_classes(texts.tolist()))
    }
    found = [name for name in cells if header_stem(name) in stems - {""}]
    # The model's answer may stand beside its first rank, and is no further one.
    ranks = [name for name in found if _rank(name) or "pred" not in name.lower()]
    numbered = [name for name in found if _rank(name)]
    folded = {name: list(map(fold, cells[name])) for name in found}
    return [
        name
        for name in found
        if name in numbered
        or not any(folded[name] == folded[each] for each in numbered or ranks if each != name)
    ]


def _may_be_scores(header: str, values: Floats) -> bool:
    return bool(_SAYS_SCORE.search(header) or 0 <= values.min() <= values.max() <= 100)


def _by_number(classes: list[str], scores: list[str]) -> list[Pair]:
    """Headers with one number are a rank. So are the two that have the same words and none."""
    by_rank = sorted(classes, key=lambda name: [int(part) for part in _rank(name).split()])
    likely_first = sorted(scores, key=lambda name: not _SAYS_SCORE.search(name))
    pairs = []
    for label in by_rank:
        partners = [name for name in likely_first if _rank(name) == _rank(label) != ""]
        if partners:
            pairs.append((label, partners[0]))
    stems = {(header_stem(label), header_stem(score)) for label, score in pairs}
    bare = [
        (label, score)
        for label in classes
        for score in scores
        if not _rank(label + score) and (header_stem(label), header_stem(score)) in stems
    ]
    return bare + pairs


def _by_place(columns: list[str], classes: list[str], scores: list[str]) -> list[list[Pair]]:
    """Each score after its class, or before it; or the scores side by side, in the same order."""
    ways = []
    for step in (1, -1, len(classes), -len(classes)):
        beside = dict(enumerate(columns, -step))
        pairs = [(name, beside.get(columns.index(name), "")) for name in classes]
        ways.append([pair for pair in pairs if pair[1] in scores])
    if len(scores) == len(classes):
        ways.append(list(zip(classes, scores, strict=True)))
    # One number beside one class could be anything, unless it says what it is.
    return [way for way in ways if len(way) > 1 or (way and _SAYS_SCORE.search(way[0][1]))]


def _fall(scores: list[Floats]) -> bool:
    """Shares may follow percentages far down, but not at once."""
    on_one_scale = len({each.max() > 1 for each in scores[:2]}) == 1
    falling = (np.diff(scores, axis=0) <= 0).all(axis=0)
    return on_one_scale and bool(falling.mean() >= _NEARLY_ALL)


def _check_whole(pairs: list[Pair], columns: list[str]) -> None:
    """A rank that is left out would make the model look worse than it is."""
    used = [name for pair in pairs for name in pair]
    stems = {header_stem(name) for name in used if _rank(name)}
    for name in columns:
        if name not in used and _rank(name) and header_stem(name) in stems:
            raise InputError(
                f"the column {quote(name)} has no partner: each rank needs a label and a score."
            )
    if pairs and _rank(pairs[0][0]) == "2":
        raise InputError(
            f"the ranks start at {quote(pairs[0][0])}, so the model’s best class is missing. Add "
            "its column and its score’s, and check that neither is the label."
        )
