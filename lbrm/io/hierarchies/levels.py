"""A path a row, with a column for each level, or a code's and a title's for each."""

import re

from lbrm._utils.errors import InputError, quote
from lbrm.io.hierarchies import headers
from lbrm.io.hierarchies.building import Step, from_paths
from lbrm.io.hierarchies.class_table import ClassTable, is_code, is_section
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.hierarchies.ordering import Level, grows, top_down
from lbrm.io.labels.inputs import UNKNOWN, without_rank
from lbrm.io.layouts import MismatchError

#: A column of titles has at least this many for each code: some are alike, such as "Other".
_DISTINCT_TITLES = 0.7


def read(document: Document) -> Found:
    table = document.table()
    columns = [at for at in range(table.width) if not _is_remark(document, at)]
    id_at = _row_id(document, columns)
    written = _levels(document, [at for at in columns if at != id_at])
    notes: list[str] = []
    if len(written) < 2:
        raise MismatchError
    levels = _ladder(written) or _ordered(document, written, notes)
    used = [at for level in levels for at in level.columns]
    id_at, title_at = _about_each_row(document, levels, id_at)
    found = from_paths(
        document, _paths(document, levels, table.cells(title_at)), table.cells(id_at)
    )
    found.notes.extend(notes)
    is_stated = all(level.is_headed for level in levels) and levels == written
    how = "" if is_stated else "which columns group which"
    return found.using(*used, id_at, title_at, inferred_from=how)


def _ladder(levels: list[Level]) -> list[Level]:
    """The levels, if each row is a class of its own, whose path ends as early as it must.

    Columns that every row fills, but for the top level, then hold its title or its id.
    """
    levels = sorted(levels, key=lambda level: level.known.count(""))
    for start, top in enumerate(levels):
        ladder = [top]
        for level in levels[start + 1 :]:
            if _adds_a_rung(ladder, level):
                ladder.append(level)
        paths = set(zip(*(level.known for level in ladder), strict=True))
        rows = len(top.names)
        skipped = [e for e in levels if e not in ladder and (e.is_headed or e.labels)]
        only_titles = all(each.size >= _DISTINCT_TITLES * rows for each in skipped)
        if len(ladder) > 1 and all(top.known) and len(paths) == rows and only_titles:
            return ladder
    return []


def _adds_a_rung(ladder: list[Level], level: Level) -> bool:
    """Whether the rows that fill it are below rows of their own, which leave it blank."""
    rows = list(zip(zip(*(each.known for each in ladder), strict=True), level.known, strict=True))
    parents = {above for above, name in rows if name}
    with_own_row = {above for above, name in rows if not name}
    return (
        bool(parents)
        and parents <= with_own_row
        and all(above[-1] for above in parents)
        and len(parents) < sum(bool(name) for _, name in rows)
    )


def _ordered(document: Document, written: list[Level], notes: list[str]) -> list[Level]:
    table, firsts = document.table(), [level.columns[0] for level in written]
    ranks = [re.sub(r"\D", "", level.title) for level in written]
    are_numbered = set(firsts) <= set(table.headed(headers.NUMBERED_LEVEL))
    if (
        are_numbered
        and firsts[0] in table.headed(headers.FIRST_LEVEL)
        and len(set(ranks)) == len(ranks)
    ):
        return written
    levels = top_down(written, notes)
    are_headed = all(level.is_headed for level in levels)
    document.require(
        len(levels) > 1 and (are_headed or grows(levels)),
        "its values do not grow in number from each column to the next",
    )
    return levels if len(levels) > 1 else written


def _about_each_row(
    document: Document, levels: list[Level], id_at: int | None
) -> tuple[int | None, int | None]:
    """The columns of each row's id and of its title, where the levels lack those."""
    table, options, last = document.table(), document.options, levels[-1]
    used = [at for level in levels for at in level.columns]
    if any(last.ids) and not (
        options.code_column or any(map(document.is_label, table.cells(id_at)))
    ):
        id_at = None
    elif id_at is None and not all(last.names):
        id_at = table.id_column(used, None)
    if not table.holds_codes(last.columns[0]):
        return id_at, None
    return id_at, table.name_column(used[::-1], options.name_column)


def _paths(document: Document, levels: list[Level], titles: list[str]) -> list[list[Step]]:
    """A row's title names its deepest code, also where that stands above another row's."""
    paths: list[list[Step]] = []
    title_of = {}
    for row, line in enumerate(document.table().lines):
        path = [Step(without_rank(level.names[row]), level.ids[row]) for level in levels]
        # Blanks at the start of a row repeat the row above, as merged cells leave them.
        start = next((at for at, step in enumerate(path) if step.name), 0)
        if paths and start <= len(paths[-1]):
            path[:start] = paths[-1][:start]
        while path and _is_unknown(document, path):
            path.pop()
        if not all(step.name for step in path):
            raise InputError(
                f"line {line} has a gap above {quote(path[-1].name)}. Fill in each level."
            )
        paths.append(path)
        if titles[row] and path and (is_code(path[-1].name) or is_section(path[-1].name)):
            title_of[tuple(path)] = Step(titles[row], path[-1].name)
    return [[title_of.get(tuple(p[: at + 1]), step) for at, step in enumerate(p)] for p in paths]


def _is_unknown(document: Document, path: list[Step]) -> bool:
    name = path[-1].name
    is_kept = len(path) == 1 or document.options.keep_na or document.is_label(name)
    return not name or (name in UNKNOWN and not is_kept)


def _is_remark(document: Document, at: int) -> bool:
    """A description, a count, a weight or a flag, unless the labels use it."""
    table = document.table()
    values = table.values(at)
    if at in table.headed(headers.PARENT) and len(table.headed(headers.RANK)) > 1:
        return True  # a supercategory, which cuts across the ranks
    if at in table.headed(headers.LEVEL) + table.headed(headers.ID) and not table.is_flag(at):
        return False
    titles_a_code = at > 0 and _are_one(table, at - 1, at) and not table.holds_codes(at)
    is_last = at == table.width - 1 > 1 and at not in table.headed(headers.GROUP)
    is_aside = (is_last and table.holds_numbers(at)) or (table.is_aside(at) and not titles_a_code)
    return is_aside and 2 * sum(map(document.is_label, values)) <= min(
        len(values), len(document.labels)
    )


def _row_id(document: Document, columns: list[int]) -> int | None:
    """A first or last column with an id for each row's own class."""
    table = document.table()
    if document.options.code_column or len(columns) < 3:
        return table.find(document.options.code_column)
    ends = {columns[0]} | ({columns[-1]} & set(table.headed(headers.ID)))
    found = table.id_column(set(range(table.width)) - ends, None)
    beside = columns[1] if found == columns[0] else columns[-2]
    return None if found is None or _are_one(table, found, beside) else found


def _are_one(table: ClassTable, one: int, other: int) -> bool:
    """Whether one column holds codes, and the other a title for each."""
    pairs = set(zip(table.columns[one], table.columns[other], strict=True))
    code, title = (one, other) if table.holds_ids(one) else (other, one)
    return (
        table.holds_ids(one) != table.holds_ids(other)
        and all(bool(a) == bool(b) for a, b in pairs)
        and len(pairs) == len(set(table.columns[code]))
        and len(table.values(title)) >= _DISTINCT_TITLES * len(table.values(code))
    )


def _with_ids(document: Document, columns: list[int]) -> list[tuple[int, ...]]:
    """Each column; with a column of titles goes the column of their codes, wherever that stands."""
    table = document.table()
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
        codes.sort(key=lambda at: -_count_labels(document, at))
    return [(at, *codes[:1]) for at, codes in ids.items()]


def _count_labels(document: Document, at: int) -> int:
    return sum(map(document.is_label, document.table().values(at)))


def _levels(document: Document, columns: list[int]) -> list[Level]:
    table = document.table()
    said = {*table.headed(headers.LEVEL), *table.headed(headers.GROUP)}
    return [
        Level(
            table.title(title),
            (title, *code),
            table.columns[title],
            table.cells(code[0] if code else None),
            is_headed=not said.isdisjoint((title, *code)),
            holds_numbers=table.holds_numbers(title),
            labels=max(_count_labels(document, at) for at in (title, *code)),
        )
        for title, *code in _with_ids(document, columns)
    ]
