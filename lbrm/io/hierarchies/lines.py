"""Splitting the lines of a hierarchy's file into cells, where they have any."""

import re
from collections.abc import Collection, Sequence

from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import fold
from lbrm.io.hierarchies.class_table import indent
from lbrm.io.tables.delimited import (
    find_delimiter,
    long_cells,
    split_rows,
    without_declaration,
)
from lbrm.io.tables.grid import Row

_ID_AND_REST = re.compile(r"(\S+)\s+:\s+(.+)|([^\s,;|]*\d[^\s,;|]*?):?\s+(?:[-–]\s+)?(?!>)(.+)")
_PARENT_AND_CHILDREN = re.compile(r"([^:,\d]+): (.+)")
#: A pattern is the list's own if this share of its lines fits it.
_LINES_THAT_FIT = 0.9


def text_rows(text: str, tabular: bool, labels: Collection[str]) -> list[Row]:
    """Split the lines in the first way that fits nearly all of them, or else leave them whole."""
    numbered = enumerate(re.split(r"\r\n?|\n", without_declaration(text)), 1)
    lines = {n: line.rstrip() for n, line in numbered if line.strip() and not _is_comment(line)}
    with long_cells:
        delimiter = find_delimiter(text)
        rows = [row for row in split_rows(text, delimiter) if row[0] in lines or len(row[1]) > 1]
    is_delimited = _nearly_all([len(cells) > 1 for _, cells in rows])
    if is_delimited and (tabular or delimiter == "\t"):
        return rows
    if tabular:  # one column, whose cells may be quoted
        lines |= {n: cells[0] for n, cells in rows if len(cells) == 1 and '"' in lines.get(n, "")}
    return _split_otherwise(lines, rows if is_delimited else None, labels) or [
        (number, [line]) for number, line in lines.items()
    ]


def _is_comment(line: str) -> bool:
    """A class may be called "#2 pencils"."""
    return line.startswith("#") and not line[1:2].isdigit()


def _split_otherwise(
    lines: dict[int, str], delimited: list[Row] | None, labels: Collection[str]
) -> list[Row] | None:
    if len(set(map(indent, lines.values()))) > 1:
        return None
    are_labels = any(fold(line) in labels for line in lines.values())
    if not are_labels and (pairs := _matched(lines, _ID_AND_REST)):
        return pairs
    if any(SEPARATOR in line for line in lines.values()):
        return None
    if not are_labels and (families := _matched(lines, _PARENT_AND_CHILDREN)):
        return [(n, [cells[0], *",".join(cells[1:]).split(",")]) for n, cells in families]
    words = [(number, line.split()) for number, line in lines.items()]
    are_word_pairs = not are_labels and _nearly_all([len(cells) == 2 for _, cells in words])
    return delimited or (words if are_word_pairs else None)


def _matched(lines: dict[int, str], pattern: re.Pattern[str]) -> list[Row] | None:
    found = {number: pattern.fullmatch(line.strip()) for number, line in lines.items()}
    if not _nearly_all(list(found.values())):
        return None
    return [(n, list(filter(None, m.groups())) if m else [lines[n]]) for n, m in found.items()]


def _nearly_all(fits: Sequence[object]) -> bool:
    """Titles may stand above the lines that fit, and a footnote below."""
    first = next((at for at, fit in enumerate(fits) if fit), len(fits))
    has_footnote = len(fits) > first + 2 and not fits[-1]
    below = len(fits) - first - int(has_footnote)
    return 2 * first <= len(fits) and sum(map(bool, fits)) >= _LINES_THAT_FIT * below > 0
