"""From lines of text to rows of cells, and on to a `ClassTable`. There may be no header."""

import re
import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from lbrm._utils.errors import InputError
from lbrm._utils.formulas import unguard
from lbrm._utils.notes import note
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import BLANKS, fold, tidy
from lbrm.io.files import numbered_lines
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable, indent, is_code, is_section
from lbrm.io.tables.delimited import find_delimiter, long_cells, split_rows, without_declaration
from lbrm.io.tables.grid import LOOK_AT, Row
from lbrm.io.tables.margins import (
    FOOTERS_WITHIN,
    HEADER_WITHIN,
    Cells,
    count_footers,
    count_titles,
    filled,
    first_cell,
    is_total,
)

_ID_AND_REST = re.compile(r"(\S+)\s+:\s+(.+)|([^\s,;|]*\d[^\s,;|]*?):?\s+(?:[-–]\s+)?(?!>)(.+)")
_PARENT_AND_CHILDREN = re.compile(r"([^:,\d]+): (.+)")
#: A pattern is the list's own if this share of its lines fits it.
_LINES_THAT_FIT = 0.9
_UNIT = re.compile(r"(\([^()]*\)|\[[^][]*\]|[-–—=]*)")
_CREDIT = re.compile(r"(sources?|notes?) ?: |©|copyright ", re.I)


def split_lines(text: str, tabular: bool, labels: Collection[str]) -> list[Row]:
    """Split the lines in the first way that fits nearly all of them, or else leave them whole."""
    numbered = numbered_lines(without_declaration(text))
    lines = {n: line.rstrip() for n, line in numbered if not _is_comment(line)}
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
    # Where each level begins with its code, the first code is no id of the whole line.
    below = [line.split(SEPARATOR)[1] for line in lines.values() if SEPARATOR in line]
    are_coded = below and all(_ID_AND_REST.fullmatch(name.strip()) for name in below)
    if not (are_labels or are_coded) and (pairs := _matched(lines, _ID_AND_REST)):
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


def class_table_of(
    rows: Sequence[Row], labels: Collection[str], header: list[str] | None = None
) -> ClassTable:
    """Without a ``header``, one is looked for. Empty columns are left out."""
    rows = [row for row in rows if "".join(row[1]).strip() and not row[1][0].startswith("# ")]
    if not rows:
        raise InputError("the file is empty, or holds only comments.")
    width = max(len(header or ()), *(len(cells) for _, cells in rows))
    tidied = {cell: tidy(unguard(cell)) for cell in set().union(*(cells for _, cells in rows))}
    grid = [[*map(tidied.__getitem__, cells), *[""] * (width - len(cells))] for _, cells in rows]
    notes: list[str] = []
    start = 0
    if header is None:
        header, start = _find_header(rows, grid, labels, notes)
    if any(header) and start < len(grid) and all(map(_UNIT.fullmatch, grid[start])):
        notes.append(
            note(
                "Skipped as units, or as a rule under the header",
                1,
                "line",
                first_cell(grid[start]),
            )
        )
        start += 1
    kept = [at for at in range(start, len(grid)) if grid[at] != header]
    if not kept:
        raise InputError("the file has a header, but no rows.")
    del kept[len(kept) - _count_footers([grid[at] for at in kept], labels, notes) :]
    rows, grid = [rows[at] for at in kept], [grid[at] for at in kept]
    columns = {at: list(cells) for at, cells in enumerate(zip(*grid, strict=True)) if any(cells)}
    return ClassTable(
        [header[at] for at in columns],
        list(map(_whole_numbers, columns.values())),
        [number for number, _ in rows],
        [[cells[at] if at < len(cells) else "" for _, cells in rows] for at in columns],
        notes,
        labels,
    )


def _whole_numbers(cells: list[str]) -> list[str]:
    """pandas saves a column of ids that has a blank as 41.0, 411.0 and so on."""
    if all(re.fullmatch(r"(\d+\.0)?", cell) for cell in cells):
        return [cell.removesuffix(".0") for cell in cells]
    return cells


def _count_footers(grid: list[list[str]], labels: Collection[str], notes: list[str]) -> int:
    is_wide = 2 * sum(len(row) - row.count("") > 1 for row in grid) >= len(grid)

    def is_data(cells: Cells) -> bool:
        first = first_cell(cells)
        is_sentence = not first[:1].isalnum() or ":" in first or len(first.split()) > 4
        is_known = fold(first) in labels or sum(first in row for row in grid) > 1
        return is_known or not (
            is_total(cells) or _CREDIT.match(first) or (is_wide and is_sentence)
        )

    footers = count_footers(grid[2:][-FOOTERS_WITHIN:], is_data)
    if footers:
        notes.append(note("Skipped under the table", footers, "line", first_cell(grid[-footers])))
    return footers


def _find_header(
    rows: list[Row], grid: list[list[str]], labels: Collection[str], notes: list[str]
) -> tuple[list[str], int]:
    """The columns' names, which are "" if there is no header; and where the data starts."""
    top = _FirstRows(grid, labels)
    is_list = max(top.widths) == 1  # an outline or paths, whose layout finds the titles
    titles = 0 if is_list else count_titles(grid[:LOOK_AT], top.header_words, top.is_data)
    if titles:
        notes.append(note("Skipped as a title", titles, "line", first_cell(grid[0])))
    if not (top.heads_a_list(rows) if is_list else top.is_header(titles)):
        return [""] * len(grid[0]), titles
    header = grid[titles]
    if is_list or not any(map(headers.is_header_word, header)):
        notes.append(note("Read as a header", 1, "line", ", ".join(filter(None, header))))
    for number, cells in rows[titles + 1 :]:
        if any(map(str.strip, cells[len(rows[titles][1]) :])):
            raise InputError(
                f"line {number} has more cells than the header. Put quotes round names that "
                "hold the separator."
            )
    return header, titles + 1


class _FirstRows:
    """A file's first rows. Titles and a header name no class, and do not come again below."""

    def __init__(self, grid: list[list[str]], labels: Collection[str]) -> None:
        self.grid = grid
        self.widths = [len(row) - row.count("") for row in grid]
        self.usual_width = statistics.mode(self.widths)
        distinct = map(set, set(map(tuple, grid)))
        uses = Counter(map(str.casefold, chain.from_iterable(distinct)))
        first_rows = grid[: min(HEADER_WITHIN, len(grid) - 1)]
        naming_a_class = (
            at
            for at, row in enumerate(first_rows)
            if any(uses[fold(cell)] > 1 or fold(cell) in labels for cell in row if cell)
        )
        #: The number of rows before the first that may name a class.
        self.apart = next(naming_a_class, len(first_rows))

    def is_data(self, at: int) -> bool:
        if at >= self.apart:
            return True
        # A row that fills a merged first cell, or heads a staircase, has a blank below it.
        heads_blanks = filled(self.grid[at]) == 1 and not self.grid[at + 1][0]
        return (
            heads_blanks
            or (self.usual_width == 1 and filled(self.grid[at + 1]) == 1)
            or (filled(self.grid[at]) > 1 and self._count_codes(at) > 0)
        )

    def header_words(self, at: int) -> int:
        """How many of a row's cells are the usual words of headers, if that is enough."""
        row = self.grid[at]
        if at > self.apart or at == len(self.grid) - 1 or filled(row) < min(self.usual_width, 2):
            return 0
        words = sum(map(headers.is_header_word, row))
        if self._words_above_codes(at) and at < self.apart:
            return words
        if self._count_codes(at):
            return 0
        if at < self.apart:
            return words if 2 * words >= filled(row) - 1 else 0
        # A header may share a word with the rows, such as "Category" or "Tier 1", if it has
        # others, and if the rows do not start with it too.
        below = self.grid[at + 1]
        starts_next = row[0] == below[0] != "" and row != below
        least = 1 if self._words_above_codes(at) else max(1, filled(row) / 2)
        return words if words > least and not starts_next else 0

    def is_header(self, at: int) -> bool:
        if self.header_words(at):
            return True
        row, below = self.grid[at], self.grid[at + 1 :]
        if at >= self.apart or filled(row) < 2:
            return False
        heads_codes = row[0] and any(cell.startswith(row[0]) for each in below for cell in each)
        is_unlike_rows = not heads_codes and below[0][0] and not self._count_codes(at)
        return bool(is_unlike_rows or self._words_above_codes(at) > self._count_codes(at))

    def heads_a_list(self, rows: list[Row]) -> bool:
        """In an outline, a line with children is a class."""
        words = headers.spaced(first_cell(self.grid[0])).split()
        if not (self.apart and self.grid[1][0] and 0 < len(words) <= 2):
            return False
        has_children = indent(rows[1][1][0]) > indent(rows[0][1][0])
        starts_paths = self.grid[1][0].startswith(self.grid[0][0])
        return headers.is_header_word(words[-1]) and not (has_children or starts_paths)

    def _columns(self, at: int) -> list[tuple[str, set[str]]]:
        """Each filled cell of a row, with the forms of the cells below it."""
        below = zip(*self.grid[at + 1 : at + LOOK_AT], strict=True)
        return [
            (cell, {_form(each) for each in cells if each.lower() not in BLANKS})
            for cell, cells in zip(self.grid[at], below, strict=True)
            if cell
        ]

    def _count_codes(self, at: int) -> int:
        """How many cells are codes like those below them. "noc2d" above 11 and 12 is not."""
        return sum(
            is_code(cell)
            and not headers.is_header_word(cell)
            and (_form(cell) in forms or cell.isdigit())
            for cell, forms in self._columns(at)
        )

    def _words_above_codes(self, at: int) -> int:
        return sum(
            bool(forms)
            and all("0" in form for form in forms)
            and _form(cell) not in forms
            and bool(re.search(r"[^\W\d]{2}", cell))
            and not (is_section(cell) or self.grid[at + 1][0].startswith(cell))
            for cell, forms in self._columns(at)
        )


def _form(cell: str) -> str:
    """
    >>> _form("A00.1"), _form("noc2d"), _form("Red meat")
    ('a0.0', 'a0a', 'a a')
    """
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))
