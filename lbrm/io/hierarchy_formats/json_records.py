"""JSON that is a table in all but form: finding its records, and laying them out."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeAlias

from lbrm.io.cells import cell_text, fold, tidy
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable, is_code
from lbrm.io.hierarchy_formats.rows import class_table_of

Record: TypeAlias = dict[str, Any]

_LANGUAGE = re.compile(r"(?!id$|ur[il]|key|ref)[a-z]{2,3}([-_][A-Za-z]{2,4})*")
_ENGLISH = re.compile(r"eng?([-_]\w+)?")


def text(value: Any) -> str:
    """A scalar's text. Of a name in several languages, the English or else the first."""
    if is_scalar(value):
        return tidy(cell_text(value))
    names = translations(value)
    return names[min(names, key=lambda tag: not _ENGLISH.fullmatch(tag))] if names else ""


def translations(value: Any) -> dict[str, str]:
    """
    >>> translations({"de": "Rind"}), translations([{"lang": "de", "text": "Rind"}])
    ({'de': 'Rind'}, {'de': 'Rind'})
    """
    if isinstance(value, dict) and not _is_tagged(value):
        has_english = any(_ENGLISH.fullmatch(str(key)) for key in value)
        tags = [key for key in value if _LANGUAGE.fullmatch(str(key)) and is_scalar(value[key])]
        is_name = has_english or len(tags) == len(value)
        return {tag: text(value[tag]) for tag in tags if is_name and text(value[tag])}
    listed = value if isinstance(value, list) else [value]
    names = dict(map(_tag_and_text, listed)) if all(map(_is_tagged, listed)) else {}
    # Several texts in one language are several classes, unless JSON-LD calls them values.
    return names if names and (len(names) == len(listed) or "@value" in listed[0]) else {}


def _is_tagged(value: Any) -> bool:
    """Whether it is only a text and its language, as in JSON-LD."""
    if not isinstance(value, dict):
        return False
    says_language = [headers.means(headers.LANGUAGE, str(key)) for key in value]
    return "@value" in value or sorted(says_language) == [False, True]


def _tag_and_text(value: Record) -> tuple[str, str]:
    tag = next((key for key in value if headers.means(headers.LANGUAGE, str(key))), None)
    name = value.get("@value", next(value[key] for key in value if key != tag))
    return text(value[tag]) if tag else "", text(name)


def with_translations(records: Sequence[Record], labels: Collection[str]) -> list[Record]:
    """Names in another language get a field of their own, if labels are in that language."""
    used = {
        (key, tag): None
        for record in records
        for key, value in record.items()
        if not is_scalar(value)
        for tag, name in translations(value).items()
        if fold(name) in labels and name != text(value)
    }
    return [
        record | {f"{key} {tag}": translations(record.get(key)).get(tag) for key, tag in used}
        for record in records
    ]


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


def parents_of(record: Record) -> list[str]:
    return references(record[key]) if (key := parent_key(record)) else []


def references(value: Any) -> list[str]:
    """The classes that a field refers to: one or several, bare or as objects with their ids."""
    listed = value if isinstance(value, list) else [value]
    return [name for each in listed if (name := text(_id_of(each)))]


def _id_of(value: Any) -> Any:
    if isinstance(value, dict):
        return next((value[key] for key in value if headers.means(headers.ID, key)), None)
    return value


def only_refers(value: Any) -> bool:
    """Whether a list says nothing of its items but which they are."""
    return isinstance(value, list) and all(
        is_scalar(each) or (len(each) == 1 and references(each)) for each in value
    )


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
    records = _with_parents(with_translations(_records(content), labels))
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
    for parent in parents_of(record) or [""]:
        yield [parent if k == key else field_text(k, record.get(k)) for k in keys]


def _records(content: Any) -> list[Record]:
    """A list of them, an object of them by id, or either inside a wrapper."""
    if is_records(content) and not any(
        holds_classes(key, value) and not only_refers(value)
        for record in content
        for key, value in record.items()
    ):
        return list(content)
    if _are_by_id(content):
        return [{"id": key} | record for key, record in content.items()]
    if isinstance(content, dict):
        inner = [value for value in content.values() if not is_scalar(value)]
        if not any(map(parent_key, objects(content))):
            inner = [value for key, value in content.items() if holds_classes(key, value)] or inner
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
        if headers.means(headers.CHILD, k) and any(r.get(k) and only_refers(r[k]) for r in records)
    ]
    if not listing or any(map(parent_key, records)):
        return records
    listed = {child for record in records for child in references(record.get(listing[0]))}
    own = max(keys, key=lambda key: len(listed & {text(record.get(key)) for record in records}))
    parents: dict[str, list[str]] = {}
    for record in records:
        for child in references(record.get(listing[0])):
            parents.setdefault(child, []).append(text(record.get(own)))
    linked = [record | {"parent": parents.pop(text(record.get(own)), [])} for record in records]
    return linked + [{own: child, "parent": above} for child, above in parents.items()]
