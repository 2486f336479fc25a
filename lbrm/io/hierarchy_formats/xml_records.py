"""XML as the records that JSON would hold, so that the same layouts read both."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from lbrm._utils import limits
from lbrm._utils.errors import InputError
from lbrm.io.cells import fold
from lbrm.io.files import damaged_as
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.json_records import Record

#: A tag that names fewer labels than this share of the best tag's only refers to classes.
_FEW_LABELS = 0.2
_REFERENCES = ("ref", "idref", "href", "resource")


def is_xml(text: str) -> bool:
    return bool(re.match(r"\s*<(\?xml|!|[\w:.-]+(\s|/?>))", text))


def parse_xml(text: str) -> Element:
    """Ontologies abbreviate addresses with entities, so those of the file itself are allowed.

    Expat stops at entities that multiply, and no other file is opened.
    """
    with damaged_as("XML file"):
        root = ElementTree.fromstring(text.strip(), forbid_entities=False, forbid_external=True)
    level, depth = [root], 0
    while level := [child for element in level for child in element]:
        limits.at_most(depth := depth + 1, 2 * limits.DEPTH, "nested elements", limits.PRUNE)
    return root


def xml_content(text: str, labels: Collection[str]) -> Any:
    """The elements that name labels are classes, and so are those that hold them."""
    root = parse_xml(text)
    if tags := _class_tags(root, labels):
        return list(_records(root, tags))
    if any(fold(_tag(element)) in labels for element in root.iter()):
        return _by_tag(root)
    raise InputError("no element of this XML has one of the labels as its name, id or text.")


def _tag(element: Element) -> str:
    return _local(element.tag)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _text(element: Element) -> str:
    return (element.text or "").strip()


def _by_tag(element: Element) -> Record:
    return {_tag(child): _by_tag(child) for child in element}


def _class_tags(root: Element, labels: Collection[str]) -> set[str]:
    fields = _field_tags(root)

    def values(element: Element) -> list[str]:
        inner = (_text(child) for child in element if _tag(child) in fields)
        return list(filter(None, (_text(element), *element.attrib.values(), *inner)))

    def is_named(element: Element) -> bool:
        ids = (each for each in element if _tag(each) in fields and _is_id(_tag(each)))
        codes = (code for each in ids for code in each.attrib.values())
        return any(fold(value) in labels for value in (*values(element), *codes))

    named = [
        element for element in root.iter() if _tag(element) not in fields and is_named(element)
    ]
    naming = Counter(map(_tag, _owners(root, named)))
    tags = {tag for tag in naming if naming[tag] >= _FEW_LABELS * max(naming.values())}
    if any(headers.means(headers.PARENT, tag) for tag in fields):  # the children are references
        tags = {tag for tag in tags if not headers.means(headers.CHILD, tag)} or tags
    holders: set[Element] = set()
    for element in reversed(list(root.iter())[1:]):
        if _tag(element) in tags or not holders.isdisjoint(element):
            holders.add(element)
    return tags | {_tag(element) for element in holders if values(element)}


def _owners(root: Element, named: list[Element]) -> Iterator[Element]:
    """Classes have siblings of their kind. What has none, and only wraps a text, is of a class."""
    parent_of = {child: parent for parent in root.iter() for child in parent}
    uses = Counter((parent, _kind(child), _language(child)) for child, parent in parent_of.items())
    repeated = {kind for (_, kind, _), times in uses.items() if times > 1}

    def only_wraps(element: Element) -> bool:
        is_text = bool(_text(element)) or len(set(map(_tag, element))) == 1
        return is_text and element is not root and _kind(element) not in repeated

    for element in named:
        owner = element
        while only_wraps(owner):
            owner = parent_of[owner]
        yield owner if _kind(owner) in repeated else element


def _kind(element: Element) -> str:
    """What a text is may be said around it, as in <Rubric kind="exclusion"><Label>."""
    said = (element.get(key, "") for key in ("kind", "type", "class"))
    return " ".join([_tag(element), *said]).strip()


def _is_id(name: str) -> bool:
    return headers.means(headers.ID, name) and not headers.means(headers.PARENT, name)


def _field_tags(root: Element) -> set[str]:
    """Those that say something of the element they are in: its name, a note, or its parent."""
    tags, others = set(), set()
    for parent in root.iter():
        uses = Counter(map(_tag, parent))
        for child in parent:
            tags.add(_tag(child))
            if len(child) or (uses[_tag(child)] > 1 and not _language(child)):
                others.add(_tag(child))
    meanings = (headers.PARENT, headers.DESCRIPTION, headers.SYNONYM, headers.RELATED)
    return {
        tag for tag in tags if tag not in others or any(headers.means(m, tag) for m in meanings)
    }


def _records(element: Element, tags: set[str]) -> Iterator[Record]:
    """The outermost classes at or in an element."""
    inner = [record for child in element for record in _records(child, tags)]
    if _tag(element) not in tags:
        yield from inner
        return
    record: Record = {_local(key): value for key, value in element.attrib.items()}
    fields = [child for child in element if not any(_tag(each) in tags for each in child.iter())]
    for child in sorted(fields, key=lambda child: not _is_english(child)):
        _add_field(record, child)
    if _text(element):
        record.setdefault("name", _text(element))
    yield record | {"children": inner} if inner else record


def _add_field(record: Record, child: Element) -> None:
    """Its value is its text, or else stands in its attributes."""
    tag, inner = _tag(child), next(filter(_text, child.iter()), child)
    text, kind = "".join(inner.itertext()).strip(), _kind(child)
    if headers.means(headers.PARENT, tag):
        codes = sorted(child.attrib, key=lambda key: not _is_id(_local(key)))
        record.setdefault(f"{tag} ", []).append(
            _text(child) or child.get(next(iter(codes), ""), "")
        )
    elif any(headers.means(each, kind) for each in (headers.DESCRIBING, headers.EXCLUSION)):
        lines = map("".join, (each.itertext() for each in ([child] if _text(child) else child)))
        if kind not in record or _is_english(child):
            record[kind] = "\n".join([record.get(kind, ""), *lines]).strip()
    elif text:
        record.setdefault(tag if headers.describes(_tag(inner)) else _tag(inner), text)
    else:
        for key, value in child.attrib.items():
            if _is_id(tag) and (_is_id(_local(key)) or len(child.attrib) == 1):
                record.setdefault(f"{tag} {_local(key)}", value)
            elif _local(key) in _REFERENCES and not headers.means(headers.RELATED, tag):
                record.setdefault(tag, value)  # perhaps its parent, under a word that we lack


def _language(element: Element) -> str:
    return next((value for key, value in element.attrib.items() if _local(key) == "lang"), "")


def _is_english(element: Element) -> bool:
    return _language(element)[:2] in ("en", "")
