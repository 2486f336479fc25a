"""JSON whose keys are the classes: ``{"Meat": {"Beef": {}}}``, or ``{"Meat": ["Beef"]}``."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lbrm._utils import limits
from lbrm._utils.errors import quote
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.io.hierarchies import headers
from lbrm.io.hierarchies.building import from_links
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.hierarchies.records import (
    Record,
    is_class_index,
    is_names,
    is_scalar,
    objects,
    parent_key,
    text,
)
from lbrm.io.layouts import MismatchError

_CHILD_KEYS = ("children", "subcategories", "subclasses")


def read(document: Document) -> Found:
    content = document.json
    everything = list(objects(content))
    if not everything:
        raise MismatchError
    document.require(not (isinstance(content, list) and "name" in everything[0]))
    document.require(not is_class_index(content) and not _is_two_columns(content))
    if links := _links(content):
        return from_links(links, {})
    uses = Counter(key for each in everything for key in each)
    holders = _holders(document, everything, uses)
    # Records that name their parents are the rows of an edge list.
    records = (each for each in everything if holders & each.keys())
    document.require(not any(each[key] for each in records if (key := parent_key(each))))
    fields = _fields(everything, holders, uses)
    document.require(
        not fields or holders, f"{quote(next(iter(fields), ''))} is a field of many objects"
    )
    return Found(Hierarchy.from_paths(_walk(content, [], holders, set(fields))))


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


def _holders(document: Document, everything: list[Record], uses: Counter[str]) -> set[str]:
    """The keys that hold children, and are no classes themselves."""
    return {
        key
        for key in _CHILD_KEYS
        if (uses[key] > 1 or (uses[key] and uses["name"]))
        and not any(_has_classes_beside(document, each, key) for each in everything if key in each)
    }


def _fields(everything: list[Record], holders: set[str], uses: Counter[str]) -> list[str]:
    """The keys with which many objects say something of their class."""

    def is_field(key: str, value: Any) -> bool:
        is_filled = is_scalar(value) and (value is not None or bool(holders))
        has_text = isinstance(value, str) and value != ""
        return uses[key] > 1 and is_filled and (has_text or headers.is_header_word(str(key)))

    leaves = (each for each in everything if holders.isdisjoint(each))
    return [key for each in leaves for key, value in each.items() if is_field(key, value)]


def _has_classes_beside(document: Document, item: Record, holder: str) -> bool:
    """Where "adults" stands beside "children" and lists labels, both are classes."""
    return any(
        document.is_label(text(name))
        for key, value in item.items()
        if key != holder and not is_scalar(value) and not headers.is_header_word(str(key))
        for name in (key, *value)
    )


def _walk(item: Any, above: list[str], holders: set[str], fields: set[str]) -> Iterator[list[str]]:
    limits.at_most(len(above) - 1, limits.DEPTH, "levels", limits.PRUNE)
    if isinstance(item, list):
        for each in item:
            yield from _walk(each, above, holders, fields)
    elif not isinstance(item, dict):
        if name := text(item):
            yield [*above, *name.split(SEPARATOR)]
    elif not holders.isdisjoint(item):
        own = above if above or "name" not in item else [text(item["name"])]
        yield from _walk([item[key] for key in holders & item.keys()], own, holders, fields)
    else:
        for key, value in item.items():
            if key not in fields:
                yield [*above, text(key)]
                if isinstance(value, dict | list | str):
                    yield from _walk(value, [*above, text(key)], holders, fields)
