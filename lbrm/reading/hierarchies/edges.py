"""A row for each link: a column of parents, and the column that holds those parents' own rows."""

import re
from collections import Counter
from itertools import permutations

from lbrm.base.errors import InputError, note, quote
from lbrm.reading.cells import fold
from lbrm.reading.hierarchies import headers
from lbrm.reading.hierarchies.building import from_links
from lbrm.reading.hierarchies.evidence import Document, Found
from lbrm.reading.hierarchies.sheet import Sheet
from lbrm.reading.layouts import MismatchError

_NO_PARENT = {"", "na", "n/a", "#n/a", "null", "none", "nan", "-", "\\n"}
_MOST_UNNAMED_COLUMNS = 20


def read(document: Document) -> Found:
    sheet, options = document.sheet(), document.options
    if sheet.width < 2:
        raise MismatchError
    notes = list(sheet.notes)
    parent_at, child_at = (
        _named_columns(document) or _bare_pairs(document) or _columns_by_value(document, notes)
    )
    # Parents may be given by name, beside ids of the rows' own.
    by_name = not (sheet.holds_codes(child_at) or child_at in sheet.headed(headers.ID))
    id_at = sheet.id_column({parent_at, child_at}, None) if by_name else None
    has_ids = id_at in sheet.headed(headers.ID)
    key_at, name_at = (id_at, child_at) if has_ids else (child_at, None)
    if options.name_column or not has_ids:
        name_at = sheet.name_column([child_at, parent_at], options.name_column)
    keys, cells = sheet.cells(key_at), sheet.columns[child_at]
    names = {key: name for key, name in zip(keys, sheet.cells(name_at), strict=True) if name}
    key_of = dict(zip(cells[::-1], keys[::-1], strict=True))
    parents = sheet.columns[parent_at]
    if parent_at in sheet.headed(headers.ANCESTRY):
        parents = [cell.rpartition("/")[2] for cell in parents]
    _check_parents_are_unique(parents, cells, keys)
    absent = _NO_PARENT | ({"0", "-1"} if names else set())
    links, childless = [], []
    for parent, key in zip(parents, keys, strict=True):
        if not key:
            childless.append(parent)
            continue
        listed = re.split(r"\s*[|;,]\s*", parent)
        for each in listed if parent not in key_of and set(listed) <= key_of.keys() else [parent]:
            links.append((key_of.get(each) or ("" if fold(each) in absent else each), key))
    if childless:
        notes.append(note("Skipped for having no child", len(childless), "line", childless[0]))
    return Found(from_links(links, names, notes), notes)


def _check_parents_are_unique(parents: list[str], names: list[str], keys: list[str]) -> None:
    owners = Counter(name for name, _ in set(zip(names, keys, strict=True)))
    if shared := next((parent for parent in parents if parent and owners[parent] > 1), None):
        raise InputError(
            f"the parent {quote(shared)} is the name of {owners[shared]} classes. Give parents "
            "by their ids."
        )


def _held_share(sheet: Sheet, parent_at: int, child_at: int) -> float:
    """The share of the parents that are children on another row."""
    pairs = list(zip(sheet.columns[parent_at], sheet.columns[child_at], strict=True))
    parents = {
        parent for parent, child in pairs if fold(parent) not in _NO_PARENT and parent != child
    }
    tops = parents - {child for parent, child in pairs if parent != child}
    if len(tops) == 1 and (min(tops), min(tops)) in pairs:  # a root that is its own parent
        return 1.0
    return 1 - len(tops) / len(parents) if parents else 0.0


def _has_inner_class(sheet: Sheet, parent_at: int, child_at: int) -> bool:
    """One name such as "Other", under many parents and at the top too, links nothing."""
    pairs = set(zip(sheet.columns[parent_at], sheet.columns[child_at], strict=True))
    uses = Counter(child for _, child in pairs)
    inner = uses.keys() & sheet.values(parent_at)
    return len(inner) > 1 or any(uses[name] == 1 for name in inner)


def _gives_depths(sheet: Sheet, at: int, code_at: int) -> bool:
    """Whether a column has one number for each length of code."""
    pairs = set(zip(sheet.columns[at], map(len, sheet.columns[code_at]), strict=True))
    is_numbers = all(re.fullmatch("[1-9]", cell) for cell, _ in pairs)
    return is_numbers and len(pairs) == len({length for _, length in pairs}) > 1


def _named_columns(document: Document) -> tuple[int, int] | None:
    """The parents' column and the children's, if the user or the header names the first."""
    sheet, options = document.sheet(), document.options
    given, code = sheet.find(options.parent_column), sheet.find(options.code_column)
    parents = sheet.headed(headers.PARENT)
    if sheet.headed(headers.TARGET):
        parents += sheet.headed(headers.SOURCE)
    if given is not None:
        parents = [given]
    elif sheet.width > 2 and len(sheet.headed(headers.LEVEL)) == sheet.width:
        return None
    others = [at for at in range(sheet.width) if at not in parents] if code is None else [code]
    if not parents or not others:
        return None

    def merit(pair: tuple[int, int]) -> tuple[object, ...]:
        parent, child = pair
        meanings = (headers.CHILD, headers.TARGET, headers.NAME, headers.ID)
        return (
            round(_held_share(sheet, parent, child), 1),
            len(sheet.values(child)) > len(sheet) / 2,
            parent in sheet.headed(headers.ID),
            *(child in sheet.headed(meaning) for meaning in meanings),
            -child,
        )

    parent, child = max(((parent, child) for parent in parents for child in others), key=merit)
    document.require(
        len(others) == 1 or _held_share(sheet, parent, child) or any(merit((parent, child))[3:-1]),
        f"no other column holds the values of {quote(sheet.header[parent])}",
    )
    return parent, child


def _bare_pairs(document: Document) -> tuple[int, int] | None:
    """With no header, a name and then a label on each line are a parent and its only child."""
    sheet = document.sheet()
    is_bare = sheet.width == 2 and not any(sheet.header) and not sheet.holds_codes(0)
    if not (is_bare and sheet.is_unique(0) and sheet.is_unique(1)):
        return None
    first, second = (any(map(document.is_label, sheet.values(at))) for at in (0, 1))
    return (0, 1) if second and not first and not _held_share(sheet, 1, 0) else None


def _columns_by_value(document: Document, notes: list[str]) -> tuple[int, int]:
    sheet = document.sheet()
    document.require(len(sheet.headed(headers.LEVEL)) < 2)
    others = sheet.headed(headers.DEPTH) + sheet.headed(headers.MEASURE)
    columns = [at for at in range(sheet.width) if at not in others][:_MOST_UNNAMED_COLUMNS]

    def merit(pair: tuple[int, int]) -> tuple[int, int, int]:
        """Leaves are children only: they are what labels name, and they outnumber the tops."""
        leaves = sheet.values(pair[1]) - sheet.values(pair[0])
        return sum(map(document.is_label, leaves)), len(leaves), -pair[0]

    def is_linked(pair: tuple[int, int]) -> bool:
        if sheet.width > 2 and _gives_depths(sheet, *pair):
            return False
        if sheet.width == 2 or (sheet.width == 3 and set(pair) == {0, 1}):
            tall = len(sheet.values(max(pair, key=lambda at: len(sheet.values(at)))))
            return _held_share(sheet, *pair) > 0 and (sheet.width == 2 or tall > 0.8 * len(sheet))
        return _held_share(sheet, *pair) >= 0.5 and sheet.is_unique(pair[1])

    pairs = [pair for pair in permutations(columns, 2) if is_linked(pair)]
    document.require(pairs, "no column’s values come again as children in another")
    parent, child = max(pairs or [(0, 1), (1, 0)], key=merit)
    document.require(_has_inner_class(sheet, parent, child))
    if child < parent and sheet.width == 2:
        example = f"{sheet.columns[0][0]}, {sheet.columns[1][0]}"
        notes.append(
            note("With no header, links were read child first", len(sheet), "link", example)
        )
    return parent, child
