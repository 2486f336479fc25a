"""A column for each level, in the labels or in a hierarchy's file."""

import re

from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import note
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import cell_text
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable, is_code, is_section
from lbrm.io.hierarchy_formats.source import HierarchySource
from lbrm.io.layouts.building import Reading, Step, from_paths
from lbrm.io.layouts.label_cells import UNKNOWN, LabelCells, LabelPaths, without_rank
from lbrm.io.layouts.level_order import Level, attributes, grows, top_down

#: A column of titles has at least this many for each code: some are alike, such as "Other".
_DISTINCT_TITLES = 0.7
#: Among more codes than this, one title, and this share besides, may be missing or misspelt.
_LONG_LIST, _SLIPS = 8, 0.02
_BLANK = Step("")


def read_labels(labels: LabelCells) -> LabelPaths:
    labels.require(len(labels.columns) > 1)
    return LabelPaths([_own_names(list(map(cell_text, cells))) for cells in labels.cells])


def _own_names(cells: list[str]) -> list[str]:
    """A cell may repeat the path so far, as search engines' facets do."""
    pairs = zip(["", *cells], cells, strict=False)
    return [cell.removeprefix(above + SEPARATOR) for above, cell in pairs]


def read_table(source: HierarchySource) -> Reading:
    """A path a row. A level may also have two columns: a code's and a title's."""
    table = source.table
    columns = [at for at in range(table.width) if not _is_remark(table, at)]
    id_at = _row_id(source, columns)
    written = _levels(table, [at for at in columns if at != id_at])
    notes: list[str] = []
    said = [level for level in written if headers.means(headers.PROPERTY, level.title)]
    if aside := attributes(written, said) if written else []:
        written = [level for level in written if level not in aside]
        what = "Columns below the labels’ level were read as attributes, and not as classes"
        notes.append(note(what, len(aside), "column", aside[0].title))
    if len(written) < 2:
        raise MismatchError
    levels = _levels_of_own_rows(written) or _ordered(source, written, notes)
    used = [at for level in levels for at in level.columns]
    id_at, title_at = _about_each_row(source, levels, id_at)
    if aside and id_at is not None and not table.count_labels(id_at):
        id_at = None  # it numbers the attributes
    paths = _paths(source, levels, table.cells(title_at), notes)
    reading = from_paths(source, paths, table.cells(id_at))
    used += [at for level in aside for at in level.columns]
    reading.notes.extend(notes)
    is_stated = all(level.is_headed for level in levels) and levels == written
    how = "" if is_stated else "which columns group which"
    return reading.using(*used, id_at, title_at, inferred_from=how)


def _levels_of_own_rows(levels: list[Level]) -> list[Level]:
    """The levels, if each row is a class of its own, whose path ends as early as it must.

    Columns that every row fills, but for the top level, then hold its title or its id.
    """
    levels = sorted(levels, key=lambda level: level.known.count(""))
    for start, top in enumerate(levels):
        chain = [top]
        for level in levels[start + 1 :]:
            if _is_next_level(chain, level):
                chain.append(level)
        paths = set(zip(*(level.known for level in chain), strict=True))
        rows = len(top.names)
        skipped = [e for e in levels if e not in chain and (e.is_headed or e.labels)]
        only_titles = all(each.size >= _DISTINCT_TITLES * rows for each in skipped)
        if len(chain) > 1 and all(top.known) and len(paths) == rows and only_titles:
            return chain
    return []


def _is_next_level(chain: list[Level], level: Level) -> bool:
    """Whether the rows that fill it are below rows of their own, which leave it blank."""
    rows = list(zip(zip(*(each.known for each in chain), strict=True), level.known, strict=True))
    parents = {above for above, name in rows if name}
    with_own_row = {above for above, name in rows if not name}
    return (
        bool(parents)
        and parents <= with_own_row
        and all(above[-1] for above in parents)
        and len(parents) < sum(bool(name) for _, name in rows)
    )


def _ordered(source: HierarchySource, written: list[Level], notes: list[str]) -> list[Level]:
    table, firsts = source.table, [level.columns[0] for level in written]
    ranks = [re.sub(r"\D", "", level.title) for level in written]
    are_numbered = set(firsts) <= set(table.headed(headers.NUMBERED_LEVEL))
    if are_numbered and len(set(ranks)) == len(ranks):
        by_number = [written[ranks.index(rank)] for rank in sorted(ranks, key=int)]
        if firsts[0] in table.headed(headers.FIRST_LEVEL) or (
            len(written) > 2 and by_number != written[::-1] and grows(by_number)
        ):
            return by_number
    levels = top_down(written, notes)
    are_headed = all(level.is_headed for level in levels)
    source.require(
        len(levels) > 1 and (are_headed or grows(levels)),
        "its values do not grow in number from each column to the next",
    )
    return levels if len(levels) > 1 else written


def _about_each_row(
    source: HierarchySource, levels: list[Level], id_at: int | None
) -> tuple[int | None, int | None]:
    """The columns of each row's id and of its title, where the levels lack those."""
    table, options, last = source.table, source.options, levels[-1]
    used = [at for level in levels for at in level.columns]
    if any(last.ids) and not (options.code_column or any(map(source.is_label, table.cells(id_at)))):
        id_at = None
    elif id_at is None and not all(last.names):
        id_at = table.id_column(used, None)
    if not table.holds_codes(last.columns[0]):
        return id_at, None
    return id_at, table.name_column(used[::-1], options.name_column)


def _paths(
    source: HierarchySource, levels: list[Level], titles: list[str], notes: list[str]
) -> list[tuple[Step, ...]]:
    """A row's title names its deepest code, also where that stands above another row's."""
    paths: list[tuple[Step, ...]] = []
    title_of, with_gaps = {}, []
    written = zip(*map(_steps, levels), strict=True)
    for line, cells, title in zip(source.table.lines, written, titles, strict=True):
        path: tuple[Step, ...] = cells
        if _BLANK in path or path[-1].name in UNKNOWN:
            path = _completed(source, levels, path, paths[-1] if paths else ())
        if _BLANK in path:
            if not all(
                _may_be_missing(e) for e, s in zip(levels, path, strict=False) if not s.name
            ):
                raise InputError(
                    f"line {line} has a gap above {quote(path[-1].name)}. Fill in each level."
                )
            with_gaps.append(path[-1].name)
        paths.append(path)
        if title and path and (is_code(path[-1].name) or is_section(path[-1].name)):
            title_of[path] = Step(title, path[-1].name)
    if title_of:
        paths = [tuple(title_of.get(p[: at + 1], s) for at, s in enumerate(p)) for p in paths]
    if with_gaps:
        what = "Classes that lack a level lie right under the one above it"
        notes.append(note(what, len(with_gaps), "class", with_gaps[0], "classes"))
        paths = [tuple(step for step in path if step.name) for path in paths]
    return paths


def _steps(level: Level) -> list[Step]:
    cells = list(zip(level.names, level.ids, strict=True))
    steps = {cell: Step(name, cell[1]) for cell in set(cells) if (name := without_rank(cell[0]))}
    return [steps.get(cell, _BLANK) for cell in cells]


def _completed(
    source: HierarchySource, levels: list[Level], path: tuple[Step, ...], above: tuple[Step, ...]
) -> tuple[Step, ...]:
    """Blanks at the start of a row repeat the row above, as merged cells leave them."""
    start = next((at for at, step in enumerate(path) if step.name), 0)
    if start <= len(above) and levels[0].blanks_repeat:
        path = above[:start] + path[start:]
    while path and _is_unknown(source, path):
        path = path[:-1]
    return path


def _may_be_missing(level: Level) -> bool:
    """Not every bird has a family, but there is no third level without a second."""
    return level.is_written_out and not headers.means(headers.NUMBERED_LEVEL, level.title)


def _is_unknown(source: HierarchySource, path: tuple[Step, ...]) -> bool:
    name = path[-1].name
    is_kept = len(path) == 1 or source.options.keep_na or source.is_label(name)
    return not name or (name in UNKNOWN and not is_kept)


def _is_remark(table: ClassTable, at: int) -> bool:
    """A description, a count, a weight or a flag, unless the labels use it."""
    if at in table.headed(headers.PARENT) and len(table.headed(headers.RANK)) > 1:
        return True  # a supercategory, which cuts across the ranks
    sorts = all(at in table.headed(each) for each in (headers.LEVEL, headers.RANK, headers.MEASURE))
    if sorts and table.holds_numbers(at) and not table.count_labels(at):
        # An order, but none of biology's, unless its numbers repeat beside other ranks.
        return table.is_unique(at) or len(table.headed(headers.RANK)) == 1
    if at in table.headed(headers.LEVEL, headers.ID) and not table.is_flag(at):
        return headers.describes(table.header[at]) and _is_named_elsewhere(table, at)
    titles_a_code = at > 0 and not table.holds_codes(at) and _are_one(table, at - 1, at)
    is_last = at == table.width - 1 > 1 and at not in table.headed(headers.GROUP)
    is_aside = (is_last and table.holds_numbers(at)) or (table.is_aside(at) and not titles_a_code)
    return is_aside and 2 * table.count_labels(at) <= min(len(table.values(at)), len(table.labels))


def _is_named_elsewhere(table: ClassTable, at: int) -> bool:
    """Beside "Level 1", "Level 1 description" is no title, as it would be beside a code."""
    numbers = [re.sub(r"\D", "", header) for header in table.header]
    return any(
        numbers[other] == numbers[at] != "" and not table.holds_ids(other)
        for other in table.headed(headers.LEVEL)
        if not headers.describes(table.header[other])
    )


def _row_id(source: HierarchySource, columns: list[int]) -> int | None:
    """A first or last column with an id for each row's own class."""
    table = source.table
    if source.options.code_column or len(columns) < 3:
        return table.find(source.options.code_column)
    ends = {columns[0]} | ({columns[-1]} & set(table.headed(headers.ID)))
    found = table.id_column(set(range(table.width)) - ends, None)
    beside = columns[1] if found == columns[0] else columns[-2]
    return None if found is None or _are_one(table, found, beside) else found


def _are_one(table: ClassTable, one: int, other: int) -> bool:
    """Whether one column holds codes, and the other a title for each."""
    code, title = (one, other) if table.holds_ids(one) else (other, one)
    if table.holds_ids(title) or not table.holds_ids(code):
        return False
    codes, pairs = len(table.values(code)), table.pairs(code, title) - {("", "")}
    slips = len(pairs) - len({key for key, name in pairs if key and name})
    # Where no pair comes twice, only a header tells a code with a slip from a count.
    may_slip = len(pairs) < sum(map(bool, table.columns[code])) or code in table.headed(headers.ID)
    are_few = slips <= may_slip * ((codes > _LONG_LIST) + _SLIPS * codes)
    return are_few and len(table.values(title)) >= _DISTINCT_TITLES * codes


def _one_title_each(table: ClassTable, title: int, code: int) -> list[str]:
    """A long list may spell a few titles in two ways. The first holds."""
    rows = list(zip(table.columns[code], table.columns[title], strict=True))
    title_of = {key: name for key, name in reversed(rows) if key and name}
    return [title_of.get(key) or name or key for key, name in rows]


def _with_ids(table: ClassTable, columns: list[int]) -> list[tuple[int, ...]]:
    """Each column; with a column of titles goes the column of their codes, wherever that stands."""
    ids: dict[int, list[int]] = {at: [] for at in columns}
    for code in filter(table.holds_ids, columns):
        # Some titles may be alike, but a column that only comes close is the code's neighbour.
        exact = {at for at in columns if len(table.values(at)) == len(table.values(code))}
        near = sorted(exact | {code - 1, code + 1} & ids.keys())
        titles = [at for at in near if not table.holds_ids(at) and _are_one(table, code, at)]
        if titles:
            title = min(titles, key=lambda at: (at not in exact, len(ids[at]), abs(at - code), -at))
            ids[title].append(code)
            del ids[code]
    for codes in ids.values():
        codes.sort(key=lambda at: -table.count_labels(at))
    return [(at, *codes[:1]) for at, codes in ids.items()]


def _levels(table: ClassTable, columns: list[int]) -> list[Level]:
    said = set(table.headed(headers.LEVEL, headers.GROUP))
    return [
        Level(
            table.title(title),
            (title, *code),
            _one_title_each(table, title, code[0]) if code else table.columns[title],
            table.cells(code[0] if code else None),
            is_headed=not said.isdisjoint((title, *code)),
            holds_numbers=table.holds_numbers(title),
            labels=max((table.labels_in(at) for at in (title, *code)), key=len),
            is_rank=title in table.headed(headers.RANK),
        )
        for title, *code in _with_ids(table, columns)
    ]
