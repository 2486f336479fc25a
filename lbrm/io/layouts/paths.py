"""Names joined by a mark, as in ``Meat > Red meat > Beef``, in labels or in a hierarchy's file.

A flat list is the case in which each path has one name.
"""

import re
from collections import Counter
from collections.abc import Collection

from lbrm._utils.errors import quote
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import structured
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable
from lbrm.io.hierarchy_formats.source import HierarchySource
from lbrm.io.layouts.building import Reading, Step, from_names, from_paths
from lbrm.io.layouts.label_cells import UNKNOWN, LabelCells, LabelPaths, without_rank

#: Marks that are seldom separators, as "C#" and "No. #2" show.
_RARE_MARKS = ("#", "~", "^")
SEPARATORS = (
    SEPARATOR,
    ";",
    "|",
    "->",
    "=>",
    ">>",
    ">",
    "›",
    "»",
    "→",
    "::",
    "/",
    "\\",
    *_RARE_MARKS,
)
#: Of the rows, at least this share has a path of its own.
_DISTINCT_PATHS = 0.8
#: Paths share their tops. Titles that happen to hold the mark have more than this many each.
_MOST_TOPS = 0.7
_FILE_ENDING = re.compile(r"\.[a-z]{3,4}$")


def read_labels(labels: LabelCells) -> LabelPaths:
    texts = labels.texts()
    known = set(texts) - UNKNOWN - {""}
    separator = labels.separator or _find_separator(known)
    if not separator:
        raise MismatchError
    if not labels.separator:
        tops = {split_path(label, separator)[0] for label in known}
        for at, text in enumerate(texts):
            if _is_list_of_labels(text, known) or _is_list_of_paths(text, tops, separator):
                raise labels.several(at, text)
    paths = [[text] if text in UNKNOWN else split_path(text, separator) for text in texts]
    return LabelPaths(_mend_spacing(paths) if separator == SEPARATOR else paths, separator)


def split_path(label: str, separator: str | None) -> list[str]:
    """The names in a tidy label. A gap in the middle stays, as an empty name."""
    if not separator:
        return [label]
    # A bare > may be part of a name.
    mark = r"(?<!\S)>(?!\S)" if separator == SEPARATOR else re.escape(separator)
    names = [name.strip() for name in re.split(mark, label)]
    return names[1:] if len(names) > 1 and not names[0] else names


def _find_separator(labels: Collection[str]) -> str | None:
    """The mark that makes these distinct labels paths, if any.

    A mark other than `` > `` may be part of a name, as in "Indoor/outdoor". It counts only
    if all labels have it, or if many have and some share what comes before it.
    """
    for separator in SEPARATORS:
        marked = [label for label in labels if separator in label]
        if marked and separator == SEPARATOR:
            return separator
        if separator in _RARE_MARKS:
            if marked and _are_paths(labels, separator):
                return separator
        elif marked and 3 * len(marked) >= len(labels):
            tops = Counter(split_path(label, separator)[0].casefold() for label in labels)
            if len(marked) == len(labels) or max(tops.values()) > 1:
                return separator
    return None


def _are_paths(labels: Collection[str], mark: str) -> bool:
    """Whether most have words on both sides of the mark, and some of those share a top."""
    paths = [label.split(mark) for label in labels if mark in label]
    tops = Counter(path[0].strip() for path in paths)
    are_numbered = all(path[0].endswith(" ") and path[-1].isdigit() for path in paths)
    are_most = 2 * sum(map(all, paths)) > len(labels)
    return are_most and max(tops.values()) > 1 and not are_numbered


def _mend_spacing(paths: list[list[str]]) -> list[list[str]]:
    """Split "Home>Kitchen" too, where the other labels show that Home is a class."""
    known = {name.casefold() for path in paths for name in path[:-1] if ">" not in name}

    def split(name: str) -> list[str]:
        head, mark, rest = (part.strip() for part in name.partition(">"))
        return [head, *split(rest)] if mark and head.casefold() in known else [name]

    return [[part for name in path for part in split(name)] for path in paths]


def _items(label: str, mark: str) -> list[str]:
    parts = [part.strip() for part in label.split(mark)]
    return parts if len(set(parts)) > 1 else []


def _is_list_of_labels(label: str, labels: Collection[str]) -> bool:
    lists = (_items(label, mark) for mark in ";|,@")
    return any(items and all(item in labels for item in items) for items in lists)


def _is_list_of_paths(label: str, tops: Collection[str], separator: str) -> bool:
    """Whether a second path starts at the top, after another mark."""
    return any(
        len(path) > 1 and (path[0] in tops or mark == "|")
        for mark in ";|,@".replace(separator, "")
        for path in (split_path(item, separator) for item in _items(label, mark)[1:])
    )


def read_flat_labels(labels: LabelCells) -> LabelPaths:
    """A name, with no broader class."""
    texts = labels.texts()
    known = set(texts) - UNKNOWN - {""}
    for at, text in enumerate(texts):
        labels.require(structured(text) is None, f"{quote(text)} is a list or an object")
        if not labels.named and _is_list_of_labels(text, known):
            raise labels.several(at, text)
    return LabelPaths([[text] for text in texts], is_placeholder=UNKNOWN.__contains__)


def read_table(source: HierarchySource) -> Reading:
    """A path a line, perhaps with its id: ``12 - Meat > Beef``, or ``id : Meat > Beef``."""
    table = source.table
    separators = {at: mark for at in range(table.width) if (mark := _separator(table, at))}
    if not separators:
        raise MismatchError
    at = min(
        separators,
        key=lambda at: (
            not _has_a_path_a_row(table, at),
            separators[at] != SEPARATOR,
            table.holds_codes(at),
        ),
    )
    split = _mend_spacing([split_path(cell, separators[at]) for cell in table.columns[at]])
    paths = [list(filter(None, map(without_rank, path))) for path in split]
    if separators[at] != SEPARATOR:
        source.require(table.width == 1 or _forks(paths) > 1)
        source.require(len(table.headed(headers.LEVEL)) < 2)
    name_at = _names_below(source, at, paths)
    if name_at is not None:
        paths = [[*path, name] for path, name in zip(paths, table.columns[name_at], strict=True)]
    elif not _has_a_path_a_row(table, at):
        raise MismatchError
    id_at = table.id_column([at], source.options.code_column)
    if id_at is None and name_at is None and table.width == 2 and table.is_unique(1 - at):
        id_at = 1 - at
    return from_names(source, paths, table.cells(id_at)).using(at, id_at, name_at)


def _has_a_path_a_row(table: ClassTable, at: int) -> bool:
    # A table of sequences gives many rows the same lineage.
    has_lineages = any(";" in cell and without_rank(cell) != cell for cell in table.values(at))
    return has_lineages or len(table.values(at)) > _DISTINCT_PATHS * len(table)


def _names_below(source: HierarchySource, at: int, paths: list[list[str]]) -> int | None:
    """The column of the classes' own names, if the paths are those of their parents."""
    table = source.table
    if _has_a_path_a_row(table, at):
        return None
    name_at = table.name_column([at], source.options.name_column)
    names = table.cells(name_at)
    are_ends = any(path[-1:] == [name] for path, name in zip(paths, names, strict=True))
    return name_at if all(names) and not are_ends and table.width <= 3 else None


def _separator(table: ClassTable, at: int) -> str | None:
    """The mark that makes a column's cells paths, if any."""
    values = table.values(at)
    if not (separator := _find_separator(values)):
        return None
    if not (
        _has_a_path_a_row(table, at)
        or separator == SEPARATOR
        or all(separator in v for v in values)
    ):
        return None
    if separator == SEPARATOR and 2 * sum(SEPARATOR in value for value in values) > len(values):
        return separator
    if any("://" in value for value in values) or all(map(_FILE_ENDING.search, values)):
        return None
    tops = {split_path(value, separator)[0] for value in values}
    return separator if len(tops) <= _MOST_TOPS * len(values) or table.width == 1 else None


def _forks(paths: list[list[str]]) -> int:
    """Ids such as /m/0dgw9r share their first part, and have no other structure."""
    return len({path[0] for path in paths if path} | {tuple(p[:2]) for p in paths if p[2:]})


def read_flat_table(source: HierarchySource) -> Reading:
    """A list of classes, perhaps with ids, of which none lies under another."""
    table, options = source.table, source.options
    id_at = table.id_column([], options.code_column) if table.width > 1 else None
    name_at = table.name_column([] if id_at is None else [id_at], options.name_column)
    if name_at is None:
        name_at = int(id_at == 0)
    spare = set(range(table.width)) - {id_at, name_at}
    for at in spare:
        source.require(table.is_aside(at) or table.holds_numbers(at) or len(table.values(at)) == 1)
    paths = [[Step(name)] if name else [] for name in table.columns[name_at]]
    reading = from_paths(source, paths, table.cells(id_at))
    reading.notes.append(
        "The hierarchy file was read as a flat list: no class in it lies under another."
    )
    return reading.using(id_at, name_at)
