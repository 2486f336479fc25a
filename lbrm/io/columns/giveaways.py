"""Columns that give the label away. New rows lack them, so a model must not lean on them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from lbrm._utils.arrays import Bools, Ints
from lbrm.core.hierarchy import Hierarchy
from lbrm.io.cells import as_text, fold, is_blank, is_typed, map_distinct
from lbrm.io.columns.label_headers import says_label
from lbrm.io.columns.roles import has_features
from lbrm.io.tables.table import Table

_LOOK_AT = 20_000  # rows
_BLANK = -1
#: The share of rows in which a copy of the label may be wrong, and in which a finer class may.
_COPY_SLIPS, _FINER_SLIPS = 0.02, 0.01
#: So many rows outside the commonest class must bear a column out, and ten for each slip.
_EVIDENCE = 10
_ROWS_PER_FINER_CLASS = 5
#: Among fewer classes, a value that all have may be the middle of a scale.
_FEWEST_BESIDE_FILLER = 3
_MOST = 0.8
_MOST_TESTED, _BINS, _BY_CHANCE = 10, 5, 1e-4


def find_giveaways(
    table: Table, roles: dict[str, str], tree: Hierarchy, labels: Ints, rows: Ints, groups: Ints
) -> list[str]:
    """Those of the columns in ``roles`` that do so in these ``rows`` of the table."""
    if not len(rows):
        return []
    rows = _sampled(table, rows)
    classes = _Classes(tree, labels[rows], groups[rows])
    columns = _columns(table, roles, rows)
    return [name for name, cells in columns if classes.are_given_away(name, cells, roles[name])]


def tells_anything(table: Table, roles: dict[str, str], labels: Ints, rows: Ints) -> bool:
    """Whether some feature goes with the labels. Only a few numbers and categories are tested."""
    features = {name: role for name, role in roles.items() if has_features({name: role})}
    if len(features) > _MOST_TESTED or not set(features.values()) <= {"number", "category"}:
        return True
    rows, tested = _sampled(table, rows), 0
    for name, cells in _columns(table, features, rows):
        if features[name] == "number" and not is_typed(cells):
            return True  # written with units or marks, as measurements are
        if features[name] == "number":
            cells = pd.qcut(cells.rank(), _BINS, labels=False, duplicates="drop")
        counts, tested = pd.crosstab(_numbered(cells), labels[rows]).to_numpy(), tested + 1
        if _chance_of_independence(counts) < _BY_CHANCE:
            return True
    return tested < len(features)


def _chance_of_independence(counts: Ints) -> float:
    """Pearson's test, without scipy.stats, which is slow to import."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return special.chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()) if freedom else 1.0


def _sampled(table: Table, rows: Ints) -> Ints:
    most = min(_LOOK_AT, table.block.block_rows) if table.block else _LOOK_AT
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


class _Classes:
    """The labels of some rows, against which columns are tried."""

    def __init__(self, tree: Hierarchy, labels: Ints, groups: Ints) -> None:
        self.tree, self.labels, self.groups = tree, labels, groups
        at = np.bincount(labels, minlength=len(tree))
        is_finest = (tree.descendants @ at == at)[labels]
        #: Each row's label, or `_BLANK` if other rows are labelled below it.
        self.finest = np.where(is_finest, labels, _BLANK)
        self.parents, *broader = _broader_classes(tree, labels, is_finest)
        self.levels = [labels, self.finest, self.parents, *broader]
        has_codes = all(self._code(node).isdigit() for node in np.unique(labels[is_finest]))
        spare = 1 / _ROWS_PER_FINER_CLASS if has_codes else _COPY_SLIPS
        #: A column with more distinct numbers is a measurement. Numeric codes may be finer classes.
        self.most_numbers = len(tree) + int(spare * len(labels))

    def are_given_away(self, name: str, cells: "pd.Series[Any]", role: str) -> bool:
        # The first rows settle most measurements.
        if (
            role == "number"
            and _numbered(cells.head(2 * self.most_numbers)).max() > self.most_numbers
        ):
            return False
        values = _numbered(cells)
        if role == "number" and values.max() > self.most_numbers:
            return False
        values = self._without_filler(values)
        may_be_copy = any(_may_settle(each, values) for each in (self.finest, self.parents))
        if may_be_copy and any(self._is_copy(values, each) for each in self.levels):
            return True
        if not (_may_settle(values, self.finest) and self._is_finer(values)):
            return False
        # A measurement may part the classes just as well, and so may words, such as job titles.
        if role == "number":
            return self._are_numeric_codes(cells[values != _BLANK], self.finest[values != _BLANK])
        return (role == "category" and says_label(name)) or _are_codes(
            as_text(cells[values != _BLANK])
        )

    def _without_filler(self, values: Ints) -> Ints:
        """A commonest value that nearly all classes have, such as 0 or "to do", is a blank."""
        if values.max() < _FEWEST_BESIDE_FILLER:
            return values
        is_commonest = values == np.bincount(values[values != _BLANK]).argmax()
        having, known = (np.bincount(each) > 0 for each in (self.labels[is_commonest], self.labels))
        is_filler = having.sum() >= max(_FEWEST_BESIDE_FILLER, _MOST * known.sum())
        return np.where(is_commonest, _BLANK, values) if is_filler else values

    def _is_copy(self, values: Ints, classes: Ints) -> bool:
        """Whether each value has one class, and each class one value."""
        filled, known = self._pairs(values, classes)
        if not (_settles(filled, known, _COPY_SLIPS) and _settles(known, filled, _COPY_SLIPS)):
            return False
        # A trait that a few classes have now and then is no copy. A level that few reach is.
        reached = np.isin(classes, known)
        return _covers(known, classes) or bool((values[reached] != _BLANK).mean() > _MOST)

    def _is_finer(self, values: Ints) -> bool:
        """Whether the values divide most classes further, as a level below the label does."""
        filled, known = self._pairs(values, self.finest)
        is_repeated = len(filled) >= _ROWS_PER_FINER_CLASS * len(np.unique(filled))
        return is_repeated and _settles(filled, known, _FINER_SLIPS) and _covers(known, self.finest)

    def _pairs(self, values: Ints, classes: Ints) -> tuple[Ints, Ints]:
        """Of the rows that have both. What a group's rows repeat counts once."""
        rows = pd.DataFrame({"value": values, "class": classes, "group": self.groups})
        rows = rows[(values != _BLANK) & (classes != _BLANK)].drop_duplicates()
        return rows["value"].to_numpy(), rows["class"].to_numpy()

    def _code(self, node: int) -> str:
        return self.tree.ids[node] or self.tree.names[node]

    def _are_numeric_codes(self, cells: "pd.Series[Any]", classes: Ints) -> bool:
        """Whether they begin with their class's own code, as 1101 does with 11."""
        codes = [self._code(node).lstrip("0") for node in classes]
        begin = [text.startswith(code) for text, code in zip(as_text(cells), codes, strict=True)]
        return bool(np.mean(begin, where=classes != _BLANK) >= 1 - _COPY_SLIPS)


def _columns(
    table: Table, roles: dict[str, str], rows: Ints
) -> Iterator[tuple[str, "pd.Series[Any]"]]:
    for name in filter(roles.__contains__, table.frame):
        if roles[name] == "number" and name in table.plain:
            yield name, pd.Series(table.plain[name].values[rows])
        else:
            yield name, table.frame[name].iloc[rows]
    if table.block and not sparse.issparse(table.block.numbers):
        numbers = table.block.take(rows).loaded().numbers
        for name, column in zip(table.block_names, numbers.T, strict=True):
            if name in roles:
                yield name, pd.Series(column)


def _numbered(cells: "pd.Series[Any]") -> Ints:
    """One number for each distinct value, and `_BLANK` for none."""
    if not is_typed(cells):
        texts = map_distinct(as_text(cells), fold)
        cells = texts.mask(is_blank(texts))
    return pd.factorize(cells)[0]


def _broader_classes(tree: Hierarchy, labels: Ints, is_finest: Bools) -> Iterator[Ints]:
    """Each row's parent, and its class at each level; `_BLANK` if it has none, or several."""
    has_one_path = np.diff(tree.ancestors.indptr)[labels] <= tree.levels[labels] + 1
    yield np.where(is_finest & has_one_path, tree.main_parents[labels], _BLANK)
    for level in range(1, tree.depth):
        is_known = has_one_path & (is_finest | (tree.levels[labels] >= level))
        yield np.where(is_known, tree.cut(labels, level), _BLANK)


def _covers(known: Ints, classes: Ints) -> bool:
    """Whether most rows are of the ``known`` classes."""
    return bool(np.isin(classes[classes != _BLANK], known).mean() > 0.5)


def _may_settle(given: Ints, wanted: Ints) -> bool:
    """A quick look before `_settles`: ``given`` halves the chance that two rows differ."""
    both = (given != _BLANK) & (wanted != _BLANK)
    # NumPy sorts integers of up to 16 bits in linear time.
    given, wanted = given[both].astype(np.min_scalar_type(given.max() + 1)), wanted[both]
    order = np.argsort(given, kind="stable")
    differ = (np.diff(wanted[order]) != 0)[np.diff(given[order]) == 0]
    by_chance = 1 - np.square(np.bincount(wanted) / max(1, len(wanted))).sum()
    return bool(differ.sum() < len(differ) * min(0.1, by_chance / 2))


def _settles(given: Ints, wanted: Ints, slips: float) -> bool:
    """Whether rows that agree in ``given`` agree in ``wanted``. A lone row says nothing."""
    if not len(given):
        return False
    counts = sparse.csr_array((np.ones(len(given), int), (given, wanted)))
    counts = counts[counts.sum(axis=1) > 0]
    repeats = counts.max(axis=1).toarray() - 1
    wrong = len(given) - counts.shape[0] - repeats.sum()
    by_class = np.bincount(counts.argmax(axis=1), repeats)
    telling = by_class.sum() - by_class.max()
    return bool(wrong <= slips * len(given) and telling >= _EVIDENCE * max(1, wrong))


def _are_codes(texts: "pd.Series[str]") -> bool:
    """Whether they are single words with a digit."""
    return bool(texts.str.strip().str.fullmatch(r"\S*\d\S*").mean() > _MOST)
