"""Layouts in which a class holds its children, in JSON or in the records that XML gives."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from lbrm._utils.errors import quote
from lbrm._utils.notes import note
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import is_code
from lbrm.io.hierarchy_formats.json_records import (
    Record,
    field_text,
    holds_classes,
    is_class_index,
    is_names,
    is_records,
    is_scalar,
    objects,
    only_refers,
    parent_key,
    parents_of,
    references,
    text,
    translations,
    with_translations,
)
from lbrm.io.hierarchy_formats.source import HierarchySource, check_depth
from lbrm.io.layouts.building import Reading, from_depths, from_links

_NAME_KEYS = ("name", "label", "title", "text")
_CHILD_KEYS = ("nodes", "items")
#: A key that this share of the records has is a field of theirs.
_SHARE_WITH_A_FIELD = 0.9
_HOLDER_KEYS = ("children", "subcategories", "subclasses")


class _Keys(NamedTuple):
    """Under which the records of one level hold their name, their id and their children."""

    name: str
    id: str
    children: str


def read_records(source: HierarchySource) -> Reading:
    """Records that hold their children: ``{"name": "Meat", "children": [{"name": "Beef"}]}``."""
    notes: list[str] = []
    levels = _unwrapped_levels(source, notes)
    records = [record for level, _ in levels for record in level]
    name_key, id_key = source.options.name_column, source.options.code_column
    keys = [
        _Keys(name_key or _name_key(level, records), id_key or _id_key(level), below)
        for level, below in levels
    ]
    if not all(each.name for each in keys):
        raise MismatchError
    # Records that name their parents, or list others by id, are the rows of an edge list.
    ids = [key for level, _ in levels for key in _keys_of(level)]
    hold_each_once = not keys[-1].children and len(ids) == len(set(ids))
    source.require(hold_each_once or not any(map(parent_key, records)))
    source.require(not any(_name_other_parents(*family) for family in _families(levels)))
    first = next((at for at, (level, _) in enumerate(levels) if len(level) > 1), 0)
    source.require(not _list_each_other(levels[first][0], keys[first]))
    rows, rests = zip(*_walk_records(levels[0][0], keys, 0), strict=True)
    reading = from_depths(_with_true_ids(list(rows)))
    for node, rest in zip(reading.row_nodes, with_translations(rests, source.labels), strict=True):
        for key, value in rest.items():
            reading.fields.setdefault(str(key), []).append((node, field_text(key, value)))
    return replace(reading, notes=notes + reading.notes)


def _unwrapped_levels(source: HierarchySource, notes: list[str]) -> list[tuple[list[Record], str]]:
    content = source.json
    tops = content if is_records(content) else [content] if isinstance(content, dict) else []
    levels = _levels(tops, notes)
    if len(levels) > 1 and len(tops) == 1 and not _name_key(tops, levels[1][0]):
        levels = levels[1:]
    if not levels or not levels[0][1]:
        raise MismatchError
    # A title above one list nests nothing. The list is a table, whose columns may give links.
    if len(levels) == 2 and levels[0][0][0] is content and not (levels[1][1] or notes):
        is_label = any(source.is_label(text(value)) for value in content.values())
        source.require(is_label or headers.means(headers.CHILD, levels[0][1]))
    return levels


def _families(levels: list[tuple[list[Record], str]]) -> Iterator[tuple[Record, list[Record]]]:
    """Each record with those that it holds. None holds the top ones."""
    yield {}, levels[0][0]
    for level, key in levels:
        for record in level:
            yield record, [child for child in _children(record, key) if isinstance(child, dict)]


def _name_other_parents(holder: Record, children: list[Record]) -> bool:
    """Whether they differ in the parents that they name, and those are not just their holder."""
    named = {frozenset(parents_of(child)) for child in children}
    return len(named) > 1 and not set(map(text, holder.values())).issuperset(chain(*named))


def _list_each_other(records: list[Record], keys: _Keys) -> bool:
    """By any kind of id, or by a field that has all whom they list."""
    lists = (_children(record, keys.children) for record in records)
    listed = {child for each in filter(only_refers, lists) for child in references(each)}
    for key in _shared_keys(records):
        found = listed & {text(record.get(key)) for record in records}
        is_id = key == (keys.id or keys.name) or headers.means(headers.ID, key)
        if found and (is_id or found == listed):
            return True
    return False


def _walk_records(
    items: list[Any], keys: list[_Keys], depth: int
) -> Iterator[tuple[tuple[int, str, str], Record]]:
    """Each class's depth, name and id; and its other fields."""
    for item in items:
        if isinstance(item, dict):
            name, key = text(item.get(keys[depth].name)), text(item.get(keys[depth].id))
            rest = {k: v for k, v in item.items() if k not in keys[depth] or translations(v)}
            yield (depth, name or key, key), rest
            yield from _walk_records(_children(item, keys[depth].children), keys, depth + 1)
        elif text(item):
            yield (depth, text(item), ""), {}


def _with_true_ids(rows: list[tuple[int, str, str]]) -> list[tuple[int, str, str]]:
    # Names that are all codes are ids too, so a class that is listed twice has two parents.
    if all(is_code(name) and not (key or name.isdigit()) for _, name, key in rows):
        return [(depth, name, name) for depth, name, _ in rows]
    # An id that has several names counts within its parent only, and identifies nothing.
    named = {(key, name) for _, name, key in rows if key}
    if len(named) > len(dict(named)):
        return [(depth, name, "") for depth, name, _ in rows]
    return rows


def _children(record: Record, key: str) -> list[Any]:
    below = record.get(key)
    return below if isinstance(below, list) else []


def _levels(records: list[Record], notes: list[str]) -> list[tuple[list[Record], str]]:
    """Each level's records, and the key under which they hold their children, or ""."""
    levels: list[tuple[list[Record], str]] = []
    left_out: Counter[str] = Counter()
    while records:
        check_depth(len(levels))
        lists = Counter(
            key
            for record in records
            for key, value in record.items()
            if holds_classes(key, value)
            or (value and isinstance(value, list) and _says_children(key))
        )
        used = [key for _, key in levels]
        # Once a key is known to hold children, the others hold something else, such as parts.
        settled = bool(used) and (used.count(used[-1]) > 1 or used[-1] == "children")
        offered = [key for key in lists if not settled or key in used or _says_children(key)]
        below = max(offered, key=lambda key: (_says_children(key), lists[key]), default="")
        left_out += lists - Counter({below: lists[below]})
        levels.append((records, below))
        records = [c for record in records for c in _children(record, below) if isinstance(c, dict)]
    if left_out:
        what = "Lists other than those of the children were left out"
        notes.append(note(what, left_out.total(), "list", next(iter(left_out))))
    return levels


def _says_children(key: str) -> bool:
    return key.lower() in _CHILD_KEYS or headers.means(headers.CHILD, key)


def _shared_keys(records: list[Record]) -> list[str]:
    uses = Counter(key for record in records for key, value in record.items() if text(value))
    return [key for key in uses if uses[key] >= _SHARE_WITH_A_FIELD * len(records)]


def _id_key(records: list[Record]) -> str:
    keys = (key for key in _shared_keys(records) if headers.means(headers.ID, key))
    return next((key for key in keys if not headers.means(headers.PARENT, key)), "")


def _names_most(records: list[Record], key: str) -> bool:
    """Whether the field's values differ, and it is no description of a class that its id names."""
    values = {text(record.get(key)) for record in records}
    return len(values) > len(records) / 2 and (
        not headers.means(headers.DESCRIPTION, key) or any(map(is_code, _keys_of(records)))
    )


def _keys_of(records: list[Record]) -> list[str]:
    key = _id_key(records)
    return [text(record.get(key)) for record in records]


def _name_key(records: list[Record], relatives: list[Record]) -> str:
    """By its usual words; or else the first field that other records have too."""
    keys = _shared_keys(records)
    usual = [key for key in keys if len(records) > 1 or key in _shared_keys(relatives)]
    worded = [key for key in usual if not any(is_code(text(each.get(key))) for each in records)]
    for found in (
        [key for word in _NAME_KEYS for key in keys if key.lower() == word],
        [key for key in keys if headers.means(headers.NAME, key) and key != _id_key(records)],
        [key for key in worded if key != _id_key(records) and _names_most(records, key)],
        [key for key in keys if key == _id_key(records)],
        usual,
    ):
        if found:
            return found[0]
    return ""


def read_objects(source: HierarchySource) -> Reading:
    """Keys that are the classes: ``{"Meat": {"Beef": {}}}``, or ``{"Meat": ["Beef"]}``."""
    content = source.json
    everything = list(objects(content))
    if not everything:
        raise MismatchError
    source.require(not (isinstance(content, list) and "name" in everything[0]))
    source.require(not is_class_index(content) and not _is_two_columns(content))
    if links := _links(content):
        return from_links(links, {})
    uses = Counter(key for each in everything for key in each)
    holders = _holders(source, everything, uses)
    # Records that name their parents are the rows of an edge list, and so are those in a list.
    records = (each for each in everything if holders & each.keys())
    source.require(not any(each[key] for each in records if (key := parent_key(each))))
    held = (each[key] for each in everything for key in holders & each.keys())
    source.require(not any(is_records(each) and _name_key(each, []) for each in held))
    fields = _fields(everything, holders, uses)
    source.require(
        not fields or holders, f"{quote(next(iter(fields), ''))} is a field of many objects"
    )
    return Reading(Hierarchy.from_paths(_walk_objects(content, [], holders, set(fields))))


def _is_two_columns(content: Any) -> bool:
    """Whether it has a text for each key."""
    values = list(content.values()) if isinstance(content, dict) else []
    has_texts = any(isinstance(value, str) and value for value in values)
    return len(values) > 1 and has_texts and all(map(is_scalar, values))


def _links(content: Any) -> list[tuple[str, str]]:
    """Of an object that lists each parent's children, some of which are parents in their turn.

    If none is, these are two nested levels, whose names may repeat.
    """
    if not (isinstance(content, dict) and all(map(is_names, content.values()))):
        return []
    links = [(text(key), text(name)) for key, names in content.items() for name in names]
    has_inner = {child for parent, child in links if parent != child} & set(map(text, content))
    return links + [("", text(key)) for key in content] if has_inner else []


def _holders(source: HierarchySource, everything: list[Record], uses: Counter[str]) -> set[str]:
    """The keys that hold children, and are no classes themselves."""
    return {
        key
        for key in _HOLDER_KEYS
        if (uses[key] > 1 or (uses[key] and uses["name"]))
        and not any(_has_classes_beside(source, each, key) for each in everything if key in each)
    }


def _fields(everything: list[Record], holders: set[str], uses: Counter[str]) -> list[str]:
    """The keys with which many objects say something of their class."""

    def is_field(key: str, value: Any) -> bool:
        is_filled = is_scalar(value) and (value is not None or bool(holders))
        has_text = isinstance(value, str) and value != ""
        return uses[key] > 1 and is_filled and (has_text or headers.is_header_word(str(key)))

    leaves = (each for each in everything if holders.isdisjoint(each))
    return [key for each in leaves for key, value in each.items() if is_field(key, value)]


def _has_classes_beside(source: HierarchySource, item: Record, holder: str) -> bool:
    """Where "adults" stands beside "children" and lists labels, both are classes."""
    return any(
        source.is_label(text(name))
        for key, value in item.items()
        if key != holder and not is_scalar(value) and not headers.is_header_word(str(key))
        for name in (key, *value)
    )


def _walk_objects(
    item: Any, above: list[str], holders: set[str], fields: set[str]
) -> Iterator[list[str]]:
    check_depth(len(above) - 1)
    if isinstance(item, list):
        for each in item:
            yield from _walk_objects(each, above, holders, fields)
    elif not isinstance(item, dict):
        if name := text(item):
            yield [*above, *name.split(SEPARATOR)]
    elif not holders.isdisjoint(item):
        own = above if above or "name" not in item else [text(item["name"])]
        yield from _walk_objects([item[key] for key in holders & item.keys()], own, holders, fields)
    else:
        for key, value in item.items():
            if key not in fields:
                yield [*above, text(key)]
                if isinstance(value, dict | list | str):
                    yield from _walk_objects(value, [*above, text(key)], holders, fields)
