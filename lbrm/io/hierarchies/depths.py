"""Rows that show their level. A row lies under the nearest shallower one above it."""

import re
from itertools import pairwise

from lbrm.io.hierarchies import headers
from lbrm.io.hierarchies.building import from_depths
from lbrm.io.hierarchies.class_table import ClassTable
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.layouts import MismatchError
from lbrm.io.tables.margins import filled

_DEPTH = re.compile(r"((?:level|tier|lvl|l) ?)?(\d{1,2})", re.I)
_MARKS = re.compile(r"^[-–—.\s]*")
_MOST_RANKS = 12
_INNER_LABELS = 0.1
_TOPS_WITH_CHILDREN = 0.9


def depth_column(table: ClassTable) -> tuple[int, list[int]] | None:
    """The column whose header or cells say that it holds levels, and those levels."""
    for at, cells in enumerate(table.columns):
        found = [match for cell in cells if (match := _DEPTH.fullmatch(cell))]
        said = at in table.headed(headers.DEPTH) and at not in table.headed(headers.LEVEL)
        if len(found) == len(cells) and (said or all(len(m[1] or "") > 2 for m in found)):
            return at, [int(match[2]) for match in found]
    return None


def _code_column(table: ClassTable) -> int | None:
    """Codes, whatever their header says. Some rows may lack one, as a tariff's headings do."""
    for at, cells in enumerate(table.columns):
        is_own = len(table) / 2 < len(table.values(at)) == filled(cells)
        is_count = all(cell.isdigit() and cell[0] != "0" for cell in cells)
        if is_own and table.holds_codes(at) and not is_count:
            return at
    return None


def read(document: Document) -> Found:
    table = document.table()
    if (found := depth_column(table)) is None or table.width < 2:
        raise MismatchError
    at, depths = found
    document.require(depths[0] == min(depths), "its first row is not at the top level")
    # Sorted by level, the rows no longer follow their parents.
    widths = [depths.count(depth) for depth in sorted(set(depths))]
    document.require(
        depths != sorted(depths) or set(widths[:-1]) == {1}, "its rows are sorted by level"
    )
    return _from_column(document, at, depths)


def read_ranks(document: Document) -> Found:
    """The levels are words, such as order and family, which first come from the top down."""
    table = document.table()
    for at, cells in enumerate(table.columns):
        depth_of = {rank: depth for depth, rank in enumerate(dict.fromkeys(cells))}
        depths = [depth_of[cell] for cell in cells]
        is_ranks = (
            len(depth_of) <= _MOST_RANKS and "" not in depth_of and not table.holds_numbers(at)
        )
        if is_ranks and _is_outline(depths):
            found = _from_column(document, at, depths)
            # Kinds that happen to take turns so would put labels under labels.
            tree = found.hierarchy
            inner = [node for node in range(len(tree)) if not tree.is_leaf[node]]
            named = sum(
                document.is_label(tree.names[v]) or document.is_label(tree.ids[v]) for v in inner
            )
            document.require(named <= _INNER_LABELS * len(inner))
            return found
    raise MismatchError


def read_indents(document: Document) -> Found:
    """Spaces or dashes before each name show its level."""
    table = document.table()
    for at, cells in enumerate(table.typed):
        marks = [_MARKS.findall(cell)[0] for cell in cells]
        depths = list(map(len, marks))
        if _is_outline(depths) and not table.holds_codes(at):
            id_at = table.id_column([at], document.options.code_column)
            names = [_MARKS.sub("", name) for name in table.columns[at]]
            found = from_depths(zip(depths, names, table.cells(id_at), strict=True))
            return found.using(at, id_at, inferred_from="the indents of its names")
    raise MismatchError


def _is_outline(depths: list[int]) -> bool:
    """Whether the top rows are few, and nearly each is followed by a row one level down."""
    levels = sorted(set(depths))
    after_tops = [later for earlier, later in pairwise([*depths, 0]) if earlier == 0]
    if len(levels) < 2 or depths[0] != 0 or len(after_tops) < 2:
        return False
    has_children = after_tops.count(levels[1]) >= _TOPS_WITH_CHILDREN * len(after_tops)
    # Groups that merely take turns have as many rows each.
    return has_children and max(map(depths.count, levels)) >= 2 * len(after_tops)


def _from_column(document: Document, at: int, depths: list[int]) -> Found:
    table, options = document.table(), document.options
    id_at = table.id_column([at], options.code_column)
    if id_at is None:
        id_at = _code_column(table)
    name_at = table.name_column([at] if id_at is None else [id_at, at], options.name_column)
    if id_at is None and name_at is None:
        raise MismatchError("no column names the classes")
    keys = table.cells(id_at)
    names = [name or key for name, key in zip(table.cells(name_at), keys, strict=True)]
    found = from_depths(zip(depths, names, keys, strict=True))
    return found.using(at, id_at, name_at, inferred_from="the rows’ levels and their order")
