"""A name a line, with children indented. In Markdown, headings count too."""

import re

from lbrm._utils import limits
from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import note
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import tidy
from lbrm.io.hierarchies.building import from_names
from lbrm.io.hierarchies.class_table import indent
from lbrm.io.hierarchies.document import NO_NODE, Document, Found

_BULLET = re.compile(r"^[-*•+] ")
_NUMBERED = re.compile(r"^( *)\d+[.)] ")
_HEADING = re.compile(r"(#{1,6}) (.*)")


def read(document: Document) -> Found:
    if document.suffix == ".md":
        lines, notes = _markdown(document)
    else:
        table = document.table()
        document.require(table.width == 1 and not any(SEPARATOR in line for line in table.typed[0]))
        lines, notes = [line.expandtabs(4) for line in table.typed[0]], list(table.notes)
    indents = list(map(indent, lines))
    document.require(len(set(indents)) > 1 or all(map(_BULLET.match, lines)))
    above: list[tuple[int, str]] = []
    paths = []
    for line, depth in zip(lines, indents, strict=True):
        name, closed = _BULLET.sub("", tidy(line[depth:])), depth
        name = name if document.is_label(name) else name.removesuffix(":")  # as in YAML
        while above and above[-1][0] >= depth:
            closed = above.pop()[0]
        if closed != depth:
            raise InputError(
                f"the indent of {quote(name)} matches no level above it. Line it up with its "
                "siblings."
            )
        above.append((depth, name))
        limits.at_most(len(above) - 1, limits.DEPTH, "levels", limits.PRUNE)
        paths.append([part for _, each in above for part in each.split(SEPARATOR)])
    found = from_names(document, paths, [""] * len(paths))
    if titles := found.row_nodes.count(NO_NODE):
        notes.append(note("Skipped as a title", titles, "line", paths[0][0]))
    return Found(found.hierarchy, notes)


def _markdown(document: Document) -> tuple[list[str], list[str]]:
    """The lines, and notes. Headings are indented by their rank, and all else further."""
    typed = [line.expandtabs(4) for line in document.text.splitlines() if line.strip()]
    typed = [_NUMBERED.sub(r"\1- ", line) for line in typed]
    has_lists = any(map(_BULLET.match, typed))
    lines, prose = [], []
    for line in typed:
        if heading := _HEADING.match(line):
            lines.append(" " * len(heading[1]) + heading[2].strip())
        elif has_lists and not (_BULLET.match(line.lstrip()) or _is_class(document, line)):
            prose.append(line)
        else:
            lines.append(" " * 8 + line)
    return lines, [note("Skipped as prose", len(prose), "line", prose[0])] if prose else []


def _is_class(document: Document, line: str) -> bool:
    return document.is_label(line) or not line.rstrip().endswith((".", "!", "?"))
