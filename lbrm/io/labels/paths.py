"""Names joined by a mark: ``Meat > Red meat > Beef``."""

import re
from collections import Counter
from collections.abc import Collection

from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.labels.inputs import UNKNOWN, Labels, Paths
from lbrm.io.layouts import MismatchError

SEPARATORS = (SEPARATOR, ";", "|", ">", "›", "»", "→", "::", "/", "\\")


def read(labels: Labels) -> Paths:
    texts = labels.texts()
    known = set(texts) - UNKNOWN - {""}
    separator = labels.separator or find_separator(known)
    if not separator:
        raise MismatchError
    if not labels.separator:
        tops = {split_path(label, separator)[0] for label in known}
        for at, text in enumerate(texts):
            if is_list_of_labels(text, known) or _is_list_of_paths(text, tops, separator):
                raise labels.several(at, text)
    paths = [[text] if text in UNKNOWN else split_path(text, separator) for text in texts]
    return Paths(mend_spacing(paths) if separator == SEPARATOR else paths, separator)


def split_path(label: str, separator: str | None) -> list[str]:
    """The names in a tidy label. A gap in the middle stays, as an empty name."""
    if not separator:
        return [label]
    # A bare > may be part of a name.
    mark = r"(?<!\S)>(?!\S)" if separator == SEPARATOR else re.escape(separator)
    names = [name.strip() for name in re.split(mark, label)]
    return names[1:] if len(names) > 1 and not names[0] else names


def find_separator(labels: Collection[str]) -> str | None:
    """The mark that makes these distinct labels paths, if any.

    A mark other than `` > `` may be part of a name, as in "Indoor/outdoor". It counts only
    if all labels have it, or if many have and some share what comes before it.
    """
    for separator in SEPARATORS:
        marked = [label for label in labels if separator in label]
        if marked and separator == SEPARATOR:
            return separator
        if marked and 3 * len(marked) >= len(labels):
            tops = Counter(split_path(label, separator)[0].casefold() for label in labels)
            if len(marked) == len(labels) or max(tops.values()) > 1:
                return separator
    return None


def mend_spacing(paths: list[list[str]]) -> list[list[str]]:
    """Split "Home>Kitchen" too, where the other labels show that Home is a class."""
    known = {name.casefold() for path in paths for name in path[:-1] if ">" not in name}

    def split(name: str) -> list[str]:
        head, mark, rest = (part.strip() for part in name.partition(">"))
        return [head, *split(rest)] if mark and head.casefold() in known else [name]

    return [[part for name in path for part in split(name)] for path in paths]


def _items(label: str, mark: str) -> list[str]:
    parts = [part.strip() for part in label.split(mark)]
    return parts if len(set(parts)) > 1 else []


def is_list_of_labels(label: str, labels: Collection[str]) -> bool:
    lists = (_items(label, mark) for mark in ";|,@")
    return any(items and all(item in labels for item in items) for items in lists)


def _is_list_of_paths(label: str, tops: Collection[str], separator: str) -> bool:
    """Whether a second path starts at the top, after another mark."""
    return any(
        len(path) > 1 and (path[0] in tops or mark == "|")
        for mark in ";|,@".replace(separator, "")
        for path in (split_path(item, separator) for item in _items(label, mark)[1:])
    )
