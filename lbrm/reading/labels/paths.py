"""Labels written as paths: finding the separator, and splitting on it."""

import re
from collections import Counter
from collections.abc import Collection

from lbrm.base.errors import quote
from lbrm.core.hierarchy import SEPARATOR

SEPARATORS = (SEPARATOR, ";", "|", ">", "›", "»", "→", "::", "/", "\\")
_RANK = re.compile(r"^(?:[a-z]{1,2}|D_\d+)__\s*")


def without_rank(name: str) -> str:
    """
    >>> without_rank("g__Bacillus"), without_rank("s__")
    ('Bacillus', '')
    """
    return _RANK.sub("", name)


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
    if many labels have it, and some share what comes before it or spell out a rank.
    """
    for separator in SEPARATORS:
        marked = [label for label in labels if separator in label]
        if marked and separator == SEPARATOR:
            return separator
        if marked and 3 * len(marked) >= len(labels):
            tops = Counter(split_path(label, separator)[0].casefold() for label in labels)
            everywhere = len(marked) == len(labels)
            if everywhere or max(tops.values()) > 1 or any(map(_RANK.match, marked)):
                return separator
    return None


def mend_spacing(paths: list[list[str]]) -> list[list[str]]:
    """Split "Home>Kitchen" too, where the other labels show that Home is a class."""
    known = {name.casefold() for path in paths for name in path[:-1] if ">" not in name}

    def split(name: str) -> list[str]:
        head, mark, rest = (part.strip() for part in name.partition(">"))
        return [head, *split(rest)] if mark and head.casefold() in known else [name]

    return [[part for name in path for part in split(name)] for path in paths]


def several_labels(
    label: str, labels: Collection[str], tops: Collection[str], separator: str | None
) -> bool:
    """Whether a label is really a list: of other labels, or of paths that each start at the top."""
    for mark in ";|,@":
        parts = [part.strip() for part in label.split(mark)]
        if len(set(parts)) < 2:
            continue
        if all(part in labels for part in parts):
            return True
        if separator and mark != separator:
            paths = [split_path(part, separator) for part in parts[1:]]
            if any(len(path) > 1 and (path[0] in tops or mark == "|") for path in paths):
                return True
    return False


def multi_label(label: str) -> str:
    return (
        f"{quote(label)} holds more than one label. Multi-label rows are not supported: keep "
        "one label a row."
    )
