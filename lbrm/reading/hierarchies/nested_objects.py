"""JSON whose keys are the classes: ``{"Meat": {"Beef": {}}}``, or ``{"Meat": ["Beef"]}``."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lbrm.base import limits
from lbrm.base.errors import quote
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.reading.hierarchies import headers
from lbrm.reading.hierarchies.building import Entry, from_links
from lbrm.reading.hierarchies.evidence import Document, Found
from lbrm.reading.hierarchies.records import (
    Record,
    is_class_index,
    is_names,
    is_scalar,
    objects,
    parent_key,
    text,
)
from lbrm.reading.layouts import MismatchError

_CHILD_KEYS = ("children", "subcategories", "subclasses")


def read(document: Document) -> Found:
    content = document.json
    everything = list(objects(content))
    if not everything:
        raise MismatchError
    document.require(not (isinstance(content, list) and "name" in everything[0]))
    document.require(not is_class_index(content))
    if isinstance(content, dict):
        # With a text for each key, it is two columns.
        texts = [value for value in content.values() if isinstance(value, str) and value]
        document.require(len(content) == 1 or not (texts and all(map(is_scalar, content.values()))))
        if all(map(is_names, content.values())):
            links = [(text(key), text(name)) for key, names in content.items() for name in names]
            # If no key is also a child, these are two nested levels, whose names may repeat.
            if {child for parent, child in links if parent != child} & set(map(text, content)):
                notes: list[str] = []
                tops = [("", text(key)) for key in content]
                return Found(from_links(links + tops, {}, notes), notes)
    uses = Counter(key for each in everything for key in each)
    holders = {
        key
        for key in _CHILD_KEYS
        if (uses[key] > 1 or (uses[key] and uses["name"]))
        and not any(_has_classes_beside(document, each, key) for each in everything if key in each)
    }
    # Records that name their parents are the rows of an edge list.
    records = (each for each in everything if holders & each.keys())
    document.require(not any(each[key] for each in records if (key := parent_key(each))))
    fields = [
        key
        for each in everything
        if holders.isdisjoint(each)
        for key, value in each.items()
        if uses[key] > 1
        and is_scalar(value)
        and (value is not None or holders)
        and (headers.is_header_word(str(key)) or (isinstance(value, str) and value))
    ]
    document.require(
        not fields or holders, f"{quote(next(iter(fields), ''))} is a field of many objects"
    )
    return Found(Hierarchy.from_named_paths(_walk(content, [], holders, set(fields))))


def _has_classes_beside(document: Document, item: Record, holder: str) -> bool:
    """Where "adults" stands beside "children" and lists labels, both are classes."""
    return any(
        document.is_label(text(name))
        for key, value in item.items()
        if key != holder and not is_scalar(value) and not headers.is_header_word(str(key))
        for name in (key, *value)
    )


def _walk(item: Any, above: list[str], holders: set[str], fields: set[str]) -> Iterator[Entry]:
    limits.at_most(len(above) - 1, limits.DEPTH, "levels", limits.PRUNE)
    if isinstance(item, list):
        for each in item:
            yield from _walk(each, above, holders, fields)
    elif not isinstance(item, dict):
        if name := text(item):
            yield [*above, *name.split(SEPARATOR)], ""
    elif not holders.isdisjoint(item):
        own = above if above or "name" not in item else [text(item["name"])]
        yield from _walk([item[key] for key in holders & item.keys()], own, holders, fields)
    else:
        for key, value in item.items():
            if key not in fields:
                yield [*above, text(key)], ""
                if isinstance(value, dict | list | str):
                    yield from _walk(value, [*above, text(key)], holders, fields)
