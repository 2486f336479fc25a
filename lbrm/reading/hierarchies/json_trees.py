"""Hierarchies in JSON: nested objects, records with children, or parent and child maps."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, TypeGuard

from lbrm.base import limits
from lbrm.base.errors import InputError, quote
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.reading.hierarchies.edge_lists import from_rows, link
from lbrm.reading.tables.table import cell_text, tidy

_NAME_KEYS = ("name", "label", "title", "text", "id")
_CHILD_KEYS = ("children", "subcategories", "nodes", "items")


def from_json(content: Any, labels: Collection[str], notes: list[str]) -> Hierarchy:
    if isinstance(content, dict) and _is_records(
        links := content.get("links") or content.get("edges")
    ):
        nodes = content["nodes"] if _is_records(content.get("nodes")) else []
        names = {_text(node.get("id")): _record_name(node) or "" for node in nodes}
        tree = from_json(links, labels, notes)
        return replace(tree, names=tuple(names.get(name) or name for name in tree.names))
    if isinstance(content, dict) and _record_name(content) is None:
        values = list(content.values())
        if values and all(_is_names(value) for value in values):
            children = {_text(name) for value in values for name in value}
            # If no key is also a child, this is two nested levels, whose names may repeat.
            if children & set(map(_text, content)):
                edges = [(_text(k), _text(name)) for k, value in content.items() for name in value]
                return link(edges + [("", _text(key)) for key in content], {}, notes)
        elif (
            len(values) > 1
            and not any(isinstance(value, dict | list) for value in values)
            and any(values)
        ):
            return from_rows([(0, ["child", "parent"]), *_rows(content.items())], labels, notes)
    if isinstance(content, list) and content:
        if all(_is_names(item) for item in content):
            width = max(map(len, content))
            return from_rows(
                _rows(item + [""] * (width - len(item)) for item in content), labels, notes
            )
        if _is_records(content) and not any(_is_records(v) for i in content for v in i.values()):
            keys = list(dict.fromkeys(key for item in content for key in item))
            if any("parent" in key.lower() or key == "source" for key in keys):
                return from_rows(_record_rows(content, keys), labels, notes)
    found = list(_walk(content, ()))
    ids = [node_id for _, node_id in found]
    if found and all(ids) and len(set(ids)) < len(ids):  # a node listed under two parents
        id_of = dict(found)
        edges = [(id_of.get(path[:-1], ""), node_id) for path, node_id in found]
        return link(edges, {node_id: path[-1] for path, node_id in found}, notes)
    return Hierarchy.from_named_paths(found)


def _text(value: Any) -> str:
    return tidy(cell_text(value))


def _rows(records: Any) -> list[tuple[int, list[str]]]:
    return [
        (number, [_text(value) for value in record]) for number, record in enumerate(records, 1)
    ]


def _record_rows(records: list[dict[str, Any]], keys: list[str]) -> list[tuple[int, list[str]]]:
    """A row for each listed parent or child. Of a record with a name, only parents count."""
    if all(map(_record_name, records)):
        lists = {key for item in records for key, value in item.items() if isinstance(value, list)}
        keys = [key for key in keys if key not in lists or "parent" in key.lower()]
    rows = []
    for item in records:
        listed = next((key for key in keys if isinstance(item.get(key), list)), "")
        for value in item.get(listed) or [""]:
            rows.append([value if key == listed else item.get(key) for key in keys])
    return [(0, keys), *_rows(rows)]


def _is_records(value: Any) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _record_name(item: dict[str, Any]) -> str | None:
    fields = {key.lower(): value for key, value in item.items()}
    names = (fields[key] for key in _NAME_KEYS if isinstance(fields.get(key), str | int | float))
    return next(map(_text, names), None)


def _walk(item: Any, above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """The path and the id of every node in a nested value."""
    limits.at_most(len(above) - 1, limits.DEPTH, "levels", "Flatten the hierarchy.")
    if isinstance(item, list):
        for each in item:
            yield from _walk(each, above)
    elif not isinstance(item, dict):
        if name := _text(item):
            yield (*above, *name.split(SEPARATOR)), ""
    elif (record := _record_name(item)) is not None:
        fields = {key.lower(): value for key, value in item.items()}
        below = [fields[key] for key in _CHILD_KEYS if key in fields]
        nested = [
            k for k, v in item.items() if isinstance(v, list) and v and isinstance(v[0], dict)
        ]
        if nested and not below:
            raise InputError(
                f"{quote(record)} keeps its children under {quote(nested[0])}. Call it “children”."
            )
        yield (*above, record), _text(fields.get("id"))
        yield from _walk(below, (*above, record))
    else:
        for key, value in item.items():
            yield (*above, _text(key)), ""
            if isinstance(value, dict | list | str):
                yield from _walk(value, (*above, _text(key)))
