"""A name a line, with children indented. In Markdown, headings count too."""

import re

from lbrm.base import limits
from lbrm.base.errors import InputError, quote
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.reading.cells import tidy
from lbrm.reading.hierarchies.building import SMALLER, Entry, without_titles
from lbrm.reading.hierarchies.evidence import Document, Found
from lbrm.reading.hierarchies.sheet import INDENT

_BULLET = re.compile(r"^[-*•+] ")
_HEADING = re.compile(r"(#{1,6}) (.*)")


def read(document: Document) -> Found:
    if document.suffix == ".md":
        lines, notes = _markdown(document.text), []
    else:
        sheet = document.sheet()
        document.require(sheet.width == 1 and not any(SEPARATOR in line for line in sheet.typed))
        lines, notes = [line.expandtabs(4) for line in sheet.typed], list(sheet.notes)
    indents = [len(INDENT.findall(line)[0]) for line in lines]
    document.require(len(set(indents)) > 1 or all(map(_BULLET.match, lines)))
    above: list[tuple[int, str]] = []
    entries: list[Entry] = []
    for line, indent in zip(lines, indents, strict=True):
        name, closed = _BULLET.sub("", tidy(line[indent:])), indent
        while above and above[-1][0] >= indent:
            closed = above.pop()[0]
        if closed != indent:
            raise InputError(
                f"the indent of {quote(name)} matches no level above it. Line it up with its "
                "siblings."
            )
        above.append((indent, name))
        limits.at_most(len(above) - 1, limits.DEPTH, "levels", SMALLER)
        entries.append(([part for _, each in above for part in each.split(SEPARATOR)], ""))
    return Found(Hierarchy.from_named_paths(without_titles(entries, document, notes)), notes)


def _markdown(text: str) -> list[str]:
    """Headings are indented by their rank, and all else further than any heading."""
    lines = [line.expandtabs(4) for line in text.splitlines() if line.strip()]
    headings = map(_HEADING.match, lines)
    return [
        " " * len(heading[1]) + heading[2].strip() if heading else " " * 8 + line
        for line, heading in zip(lines, headings, strict=True)
    ]
