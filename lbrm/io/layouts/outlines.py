"""Layouts whose rows show their depth. A row lies under the nearest shallower one above it.

The depth may be an indent, the column in which the entry stands, a number or a rank.
"""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import note
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import tidy
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable, indent, is_code, is_section
from lbrm.io.hierarchy_formats.source import HierarchySource
from lbrm.io.layouts.building import NO_NODE, Reading, from_depths, from_names, parent_rows
from lbrm.io.tables.margins import filled

_BULLET = re.compile(r"^[-*•+] ")
_NUMBERED = re.compile(r"^( *)\d+[.)] ")
_HEADING = re.compile(r"(#{1,6}) (.*)")
_DEPTH = re.compile(r"((?:level|tier|lvl|l) ?)?(\d{1,2})", re.I)
_MARKS = re.compile(r"^[-–—.\s]+")
_MOST_RANKS = 12
_INNER_LABELS = 0.1
_TOPS_WITH_CHILDREN = 0.9


def read_lines(source: HierarchySource) -> Reading:
    """A name a line, with children indented. In Markdown, headings count too."""
    if source.suffix == ".md":
        lines, notes = _markdown(source)
    else:
        table = source.table
        source.require(table.width == 1 and not any(SEPARATOR in line for line in table.typed[0]))
        lines, notes = [line.expandtabs(4) for line in table.typed[0]], list(table.notes)
    indents = list(map(indent, lines))
    source.require(len(set(indents)) > 1 or all(map(_BULLET.match, lines)))
    paths: list[list[str]] = []
    indent_below: dict[int | None, int] = {}
    for line, depth, above in zip(lines, indents, parent_rows(indents), strict=True):
        name = _BULLET.sub("", tidy(line[depth:]))
        name = name if source.is_label(name) else name.removesuffix(":")  # as in YAML
        if indent_below.setdefault(above, depth) != depth:
            raise InputError(
                f"the indent of {quote(name)} matches no level above it. Line it up with its "
                "siblings."
            )
        paths.append(([] if above is None else paths[above]) + name.split(SEPARATOR))
    reading = from_names(source, paths, [""] * len(paths))
    if titles := reading.row_nodes.count(NO_NODE):
        notes.append(note("Skipped as a title", titles, "line", paths[0][0]))
    return Reading(reading.hierarchy, notes)


def _markdown(source: HierarchySource) -> tuple[list[str], list[str]]:
    """The lines, and notes. Headings are indented by their rank, and all else further."""
    typed = [line.expandtabs(4) for line in source.text.splitlines() if line.strip()]
    typed = [_NUMBERED.sub(r"\1- ", line) for line in typed]
    has_lists = any(map(_BULLET.match, typed))
    lines, prose = [], []
    for line in typed:
        if heading := _HEADING.match(line):
            lines.append(" " * len(heading[1]) + heading[2].strip())
        elif has_lists and not (_BULLET.match(line.lstrip()) or _is_class(source, line)):
            prose.append(line)
        else:
            lines.append(" " * 8 + line)
    return lines, [note("Skipped as prose", len(prose), "line", prose[0])] if prose else []


def _is_class(source: HierarchySource, line: str) -> bool:
    return source.is_label(line) or not line.rstrip().endswith((".", "!", "?"))


def read_stairs(source: HierarchySource) -> Reading:
    """One entry a row, in the column of its level, and perhaps its title beside it."""
    table, options = source.table, source.options
    if all(map(all, table.columns)):
        raise MismatchError
    if stepped := _codes_with_titles(table):
        return stepped
    depths = _entry_columns(table)
    steps = sorted(set(depths))
    source.require(depths[0] == steps[0], "its first row is not in the first column")
    entries = [table.columns[depth][row] for row, depth in enumerate(depths)]
    are_adjacent = steps == list(range(steps[0], steps[-1] + 1))
    source.require(are_adjacent or any(map(source.is_label, entries)))
    if options.name_column or all(map(table.holds_codes, steps[1:])):
        beside = table.name_column(steps, options.name_column)
        titles = zip(table.cells(beside), entries, strict=True)
        names, keys = [title or entry for title, entry in titles], entries
    else:
        beside = table.id_column(steps, options.code_column)
        names, keys = entries, table.cells(beside)
    return from_depths(zip(depths, names, keys, strict=True)).using(*steps, beside)


def _entry_columns(table: ClassTable) -> list[int]:
    """For each row, the column of its entry, among columns that never fill the same row."""
    depths: dict[int, int] = {}
    for at, cells in enumerate(table.columns):
        rows = [row for row, cell in enumerate(cells) if cell]
        if len(rows) < len(table) and depths.keys().isdisjoint(rows):
            depths |= dict.fromkeys(rows, at)
    if len(set(depths.values())) < 2 or len(depths) < len(table):
        raise MismatchError
    return [depths[row] for row in range(len(table))]


def _codes_with_titles(table: ClassTable) -> Reading | None:
    """If the titles step to the right with their codes. A banner and a header may stand above."""
    grid = list(zip(*table.columns, strict=True))
    steps = {
        row: at for row, cells in enumerate(grid) if (at := _code_and_title(cells)) is not None
    }
    first, last = min(steps, default=0), max(steps, default=0)
    if len(set(steps.values())) < 2 or len(steps) <= max(last - first, len(grid) / 2):
        return None
    stairs = range(min(steps.values()), max(steps.values()) + 2)
    if any(filled(grid[row][stairs.start : stairs.stop]) > 2 for row in steps):
        return None
    reading = from_depths((at, grid[row][at + 1], grid[row][at]) for row, at in steps.items())
    nodes = dict(zip(steps, reading.row_nodes, strict=True))
    row_nodes = [nodes.get(row, NO_NODE) for row in range(len(grid))]
    return replace(reading, row_nodes=row_nodes).using(*stairs)


def _code_and_title(cells: tuple[str, ...]) -> int | None:
    """The column of a row's first code that has a title beside it."""
    for at, (code, title) in enumerate(pairwise(cells)):
        if code and title and (is_code(code) or is_section(code)) and re.search(r"[^\W\d]", title):
            return at
    return None


def depth_column(table: ClassTable) -> tuple[int, list[int]] | None:
    """The column whose header or cells say that it holds levels, and those levels."""
    for at, cells in enumerate(table.columns):
        found = list(filter(None, takewhile(bool, map(_DEPTH.fullmatch, cells))))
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


def read_depths(source: HierarchySource) -> Reading:
    """A column gives each row's level as a number."""
    table = source.table
    if (found := depth_column(table)) is None or table.width < 2:
        raise MismatchError
    at, depths = found
    source.require(depths[0] == min(depths), "its first row is not at the top level")
    # Sorted by level, the rows no longer follow their parents.
    widths = [depths.count(depth) for depth in sorted(set(depths))]
    has_legend = widths[0] > 2 and set(depths[: widths[0]]) == {depths[0]} != set(depths)
    is_sorted = has_legend or (depths == sorted(depths) and set(widths[:-1]) != {1})
    source.require(not is_sorted, "its rows are sorted by level")
    return _from_column(source, at, depths)


def read_ranks(source: HierarchySource) -> Reading:
    """The levels are words, such as order and family, which first come from the top down."""
    table = source.table
    for at, cells in enumerate(table.columns):
        depth_of = {rank: depth for depth, rank in enumerate(dict.fromkeys(cells))}
        is_ranks = (
            len(depth_of) <= _MOST_RANKS and "" not in depth_of and not table.holds_numbers(at)
        )
        if is_ranks and _is_outline(depths := [depth_of[cell] for cell in cells]):
            reading = _from_column(source, at, depths)
            # Kinds that happen to take turns so would put labels under labels.
            tree = reading.hierarchy
            inner = [node for node in range(len(tree)) if not tree.is_leaf[node]]
            named = sum(
                source.is_label(tree.names[v]) or source.is_label(tree.ids[v]) for v in inner
            )
            source.require(named <= _INNER_LABELS * len(inner))
            return reading
    raise MismatchError


def read_indents(source: HierarchySource) -> Reading:
    """Spaces or dashes before each name show its level."""
    table = source.table
    for at, cells in enumerate(table.typed):
        if not any(map(_MARKS.match, {cell[:1] for cell in cells})):
            continue
        depths = [len(cell) - len(_MARKS.sub("", cell)) for cell in cells]
        if _is_outline(depths) and not table.holds_codes(at):
            id_at = table.id_column([at], source.options.code_column)
            names = [_MARKS.sub("", name) for name in table.columns[at]]
            reading = from_depths(zip(depths, names, table.cells(id_at), strict=True))
            return reading.using(at, id_at, inferred_from="the indents of its names")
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


def _from_column(source: HierarchySource, at: int, depths: list[int]) -> Reading:
    table, options = source.table, source.options
    id_at = table.id_column([at], options.code_column)
    if id_at is None:
        id_at = _code_column(table)
    name_at = table.name_column([at] if id_at is None else [id_at, at], options.name_column)
    if id_at is None and name_at is None:
        raise MismatchError("no column names the classes")
    keys = table.cells(id_at)
    names = [name or key for name, key in zip(table.cells(name_at), keys, strict=True)]
    reading = from_depths(zip(depths, names, keys, strict=True))
    return reading.using(at, id_at, name_at, inferred_from="the rows’ levels and their order")
