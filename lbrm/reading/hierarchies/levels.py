"""A path a row, with a column for each level, or a code's and a title's for each."""

from dataclasses import dataclass
from itertools import pairwise, starmap

from lbrm.base.errors import InputError, note, quote
from lbrm.core.hierarchy import Hierarchy
from lbrm.reading.hierarchies import headers
from lbrm.reading.hierarchies.building import Entry
from lbrm.reading.hierarchies.evidence import Document, Found
from lbrm.reading.hierarchies.sheet import Sheet
from lbrm.reading.labels.evidence import UNKNOWN, without_rank
from lbrm.reading.layouts import MismatchError

_FLAGS = {"yes", "no", "true", "false"}


@dataclass
class _Level:
    names: list[str]
    ids: list[str]


def read(document: Document) -> Found:
    sheet = document.sheet()
    notes = list(sheet.notes)
    columns = [at for at in range(sheet.width) if not _is_remark(document, at)]
    row_id = _row_id(document, columns)
    levels = _levels(sheet, [at for at in columns if at != row_id])
    if len(levels) < 2:
        raise MismatchError
    are_headed = len(sheet.headed(headers.LEVEL)) >= len(levels)
    starts_at_top = columns[0] in sheet.headed(headers.FIRST_LEVEL)
    if not starts_at_top and (order := _leaves_last(document, levels)):
        levels = order
    elif not are_headed and _is_broader(levels[-1], levels[0]):
        levels.reverse()
    document.require(
        are_headed or _grows(levels),
        "its values do not grow in number from each column to the next",
    )
    if left_out := [
        sheet.header[at] or f"column {at + 1}" for at in range(sheet.width) if at not in columns
    ]:
        notes.append(note("Not used as a level", len(left_out), "column", left_out[0]))
    entries: list[Entry] = []
    above: list[tuple[str, str]] = []
    for row, key in enumerate(sheet.cells(row_id)):
        path = [(without_rank(level.names[row]), level.ids[row]) for level in levels]
        # Blanks at the start of a row repeat the row above, as merged cells leave them.
        start = next((at for at, (name, _) in enumerate(path) if name), 0)
        path[:start] = above[:start] if start <= len(above) else path[:start]
        while path and (not path[-1][0] or (len(path) > 1 and _is_unknown(document, path[-1][0]))):
            path.pop()
        names = [name for name, _ in path]
        if "" in names:
            raise InputError(
                f"line {sheet.lines[row]} has a gap above {quote(names[-1])}. Fill in each level."
            )
        entries += [(names[: at + 1], each) for at, (_, each) in enumerate(path) if each]
        entries += [(names, key)] * bool(names)
        above = path
    return Found(Hierarchy.from_named_paths(entries), notes)


def _is_unknown(document: Document, name: str) -> bool:
    return name in UNKNOWN and not (document.options.keep_na or document.is_label(name))


def _is_remark(document: Document, at: int) -> bool:
    """A description, a count, a weight or a flag, unless the labels use it."""
    sheet = document.sheet()
    values = sheet.values(at)
    if at in sheet.headed(headers.LEVEL) or at in sheet.headed(headers.ID):
        return False
    is_last_number = at == sheet.width - 1 > 1 and all(v.replace(".", "").isdigit() for v in values)
    said = at in sheet.headed(headers.MEASURE) + sheet.headed(headers.DEPTH)
    titles_a_code = at > 0 and sheet.holds_codes(at - 1) and not sheet.holds_codes(at)
    describes = at in sheet.headed(headers.DESCRIPTION) and not titles_a_code
    renames = not titles_a_code and _is_second_name(sheet, at)
    is_flag = {value.lower() for value in values} <= _FLAGS
    is_aside = is_last_number or is_flag or said or describes or renames
    return is_aside and not any(map(document.is_label, values))


def _is_second_name(sheet: Sheet, at: int) -> bool:
    """Whether it only names the classes of a level again, as common names do species."""
    return at in sheet.headed(headers.NAME) and any(
        not sheet.holds_codes(level)
        and len(set(zip(sheet.columns[at], sheet.columns[level], strict=True)))
        == len(set(sheet.columns[level]))
        for level in sheet.headed(headers.LEVEL)
    )


def _row_id(document: Document, columns: list[int]) -> int | None:
    """A first or last column with an id for each row's own class."""
    sheet = document.sheet()
    if document.options.code_column or len(columns) < 3:
        return sheet.find(document.options.code_column)
    ends = {columns[0]} | ({columns[-1]} & set(sheet.headed(headers.ID)))
    found = sheet.id_column(set(range(sheet.width)) - ends, None)
    beside = columns[1] if found == columns[0] else columns[-2]
    return None if found is None or _are_one(sheet, found, beside) else found


def _are_one(sheet: Sheet, one: int, other: int) -> bool:
    """Whether one column holds codes, and the other a title for each."""
    pairs = set(zip(sheet.columns[one], sheet.columns[other], strict=True))
    are_ids = [sheet.holds_codes(at) or at in sheet.headed(headers.ID) for at in (one, other)]
    code, title = (one, other) if are_ids[0] else (other, one)
    return (
        are_ids[0] != are_ids[1]
        and all(bool(a) == bool(b) for a, b in pairs)
        and len(pairs) == len(set(sheet.columns[code]))
        and len(sheet.values(title)) >= 0.7 * len(sheet.values(code))
    )


def _levels(sheet: Sheet, columns: list[int]) -> list[_Level]:
    levels = []
    while columns:
        at = columns.pop(0)
        if columns and _are_one(sheet, at, columns[0]):
            code, title = sorted((at, columns.pop(0)), key=lambda each: not sheet.holds_codes(each))
            levels.append(_Level(sheet.columns[title], sheet.columns[code]))
        else:
            levels.append(_Level(sheet.columns[at], sheet.cells(None)))
    return levels


def _leaves_last(document: Document, levels: list[_Level]) -> list[_Level] | None:
    """If the first column holds the leaves, the order in which each level groups the next."""
    first, last = levels[0], levels[-1]
    used = [sum(map(document.is_label, set(level.names))) for level in (first, last)]
    if not (all(first.names) and _is_broader(last, first) and used[0] >= used[1]):
        return None
    by_size = sorted(levels, key=lambda level: len(set(level.names)))
    orders = (levels[::-1], by_size) if by_size[-1] is first else (levels[::-1],)
    return next((each for each in orders if all(starmap(_groups, pairwise(each)))), None)


def _groups(upper: _Level, lower: _Level) -> bool:
    """Whether each lower name has one name above it, but for a few namesakes."""
    pairs = {pair for pair in zip(upper.names, lower.names, strict=True) if pair[1]}
    is_filled = all(above for above, _ in pairs)
    return is_filled and len(pairs) <= 1.05 * len({name for _, name in pairs})


def _is_broader(one: _Level, other: _Level) -> bool:
    """Whether it has fewer values, on the rows that fill both."""
    pairs = [pair for pair in zip(one.names, other.names, strict=True) if all(pair)]
    return len({name for name, _ in pairs}) < len({name for _, name in pairs})


def _grows(levels: list[_Level]) -> bool:
    """The top groups rows, and no level has far fewer values than the one above it."""
    for upper, lower in pairwise(levels):
        pairs = {pair for pair in zip(upper.names, lower.names, strict=True) if all(pair)}
        if len({name for _, name in pairs}) < len({name for name, _ in pairs}) * 0.6:
            return False
    top = levels[0].names
    return len(set(top) - {""}) < len(top)
