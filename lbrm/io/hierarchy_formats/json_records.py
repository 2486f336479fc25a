"""JSON that is a table in all but form: finding its records, and laying them out."""

import re
from collections.abc import Collection, Iterator
from typing import Any, TypeAlias

from lbrm.io.cells import cell_text, tidy
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable, is_code
from lbrm.io.hierarchy_formats.rows import class_table_of

Record: TypeAlias = dict[str, Any]

_ENGLISH = re.compile(r"@value|en([-_]\w\w)?")


def text(value: Any) -> str:
    """A scalar's text; or the English of a name in several languages, also as JSON-LD has it."""
    if is_records(value) and "@value" in value[0]:
        value = max(value, key=lambda each: str(each.get("@language")).startswith("en"))
    if isinstance(value, dict):
        value = next((value[key] for key in value if _ENGLISH.fullmatch(str(key))), None)
    return tidy(cell_text(value)) if is_scalar(value) else ""


def field_text(key: str, value: Any) -> str:
    """As `text`, but a description keeps its lines, and may be a list of them."""
    if not headers.describes(str(key)):
        return text(value)
    listed = value if isinstance(value, list) and not text(value) else [value]
    return "\n".join(each if isinstance(each, str) else text(each) for each in listed)


def is_scalar(value: Any) -> bool:
    return not isinstance(value, dict | list)


def is_names(value: Any) -> bool:
    return isinstance(value, list) and all(map(is_scalar, value))


def is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def holds_classes(key: str, value: Any) -> bool:
    """Whether a field lists records, and they are no footnotes or synonyms."""
    return (
        is_records(value) and not text(value) and not headers.means(headers.DESCRIPTION, str(key))
    )


def objects(content: Any) -> Iterator[Record]:
    """Every object, at any depth, in the file's order."""
    waiting = [content]
    while waiting:
        if isinstance(item := waiting.pop(), dict):
            yield item
        if not is_scalar(item):
            waiting += reversed(item.values() if isinstance(item, dict) else item)


def parent_key(record: Record) -> str | None:
    return next((key for key in record if headers.means(headers.PARENT, str(key))), None)


def is_class_index(content: Any) -> bool:
    """Whether each number has a code and a name, as in ``{"0": ["n01440764", "tench"]}``."""
    if not (isinstance(content, dict) and content):
        return False
    return all(
        str(key).isdigit()
        and is_names(value)
        and [is_code(text(each)) for each in value] == [True, False]
        for key, value in content.items()
    )


def json_table(content: Any, labels: Collection[str]) -> ClassTable:
    if rows := _bare_rows(content, labels):
        return class_table_of([(n, list(map(text, row))) for n, row in enumerate(rows, 1)], labels)
    records = _with_parents(_records(content))
    keys = list(dict.fromkeys(key for record in records for key in record))
    cells = [row for record in records for row in _rows(record, keys)]
    return class_table_of(list(enumerate(cells, 1)), labels, [str(key).strip() for key in keys])


def _bare_rows(content: Any, labels: Collection[str]) -> list[Any]:
    """Of JSON that has values, but no keys to head them."""
    if is_class_index(content):
        by_number = any(str(key) in labels for key in content)
        return [[key if by_number else code, name] for key, (code, name) in content.items()]
    if isinstance(content, dict) and len(content) > 1 and all(map(is_scalar, content.values())):
        return list(content.items())
    if isinstance(content, list) and not any(isinstance(item, dict) for item in content):
        return [item if isinstance(item, list) else [item] for item in content]
    return []


def _rows(record: Record, keys: list[str]) -> Iterator[list[str]]:
    """One for each of a record's parents."""
    key = parent_key(record)
    above = record[key] if key else None
    for parent in (above or [None]) if isinstance(above, list) else [above]:
        yield [text(_reference(parent)) if k == key else field_text(k, record.get(k)) for k in keys]


def _reference(value: Any) -> Any:
    """A parent may be given as an object with its id."""
    if isinstance(value, dict):
        return next((value[key] for key in value if headers.means(headers.ID, key)), None)
    return value


def _records(content: Any) -> list[Record]:
    """A list of them, an object of them by id, or either inside a wrapper."""
    if is_records(content) and not any(
        holds_classes(*field) for item in content for field in item.items()
    ):
        return list(content)
    if _are_by_id(content):
        return [{"id": key} | record for key, record in content.items()]
    if isinstance(content, dict):
        inner = [value for value in content.values() if not is_scalar(value)]
        linked = [value for value in inner if is_records(value) and any(map(parent_key, value))]
        if len(linked or inner) == 1:
            return _records((linked or inner)[0])
    return _linked_records(content)


def _linked_records(content: Any) -> list[Record]:
    """Those that name a parent, at any depth; and the top ones, which stand in a list with them."""
    tops = content if is_records(content) and any(map(parent_key, content)) else []
    listed = set(map(id, tops))
    if linked := [each for each in objects(content) if parent_key(each) or id(each) in listed]:
        return linked
    raise MismatchError


def _are_by_id(content: Any) -> bool:
    values = list(content.values()) if isinstance(content, dict) else []
    are_several = len(values) > 1 and is_records(values)
    return are_several and all(any(map(is_scalar, record.values())) for record in values)


def _with_parents(records: list[Record]) -> list[Record]:
    """Where records list their children and not their parents, turn the links round."""
    keys = dict.fromkeys(key for record in records for key in record)
    listing = [
        k
        for k in keys
        if headers.means(headers.CHILD, k) and any(r.get(k) and is_names(r[k]) for r in records)
    ]
    if not listing or any(map(parent_key, records)):
        return records
    listed = {text(child) for record in records for child in record.get(listing[0]) or ()}
    own = max(keys, key=lambda key: len(listed & {text(record.get(key)) for record in records}))
    parents: dict[str, list[str]] = {}
    for record in records:
        for child in record.get(listing[0]) or ():
            parents.setdefault(text(child), []).append(text(record.get(own)))
    linked = [record | {"parent": parents.pop(text(record.get(own)), [])} for record in records]
    return linked + [{own: child, "parent": above} for child, above in parents.items()]
