"""Text whose cells are separated by a comma, a semicolon, a tab or a bar."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from lbrm._utils import limits
from lbrm._utils.errors import InputError
from lbrm._utils.formulas import unguard
from lbrm._utils.process_settings import SharedContext
from lbrm.io.cells import fold
from lbrm.io.files import File, line_count
from lbrm.io.tables.grid import LOOK_AT, Row, from_rows
from lbrm.io.tables.margins import filled
from lbrm.io.tables.table import Table

_DELIMITERS = "\t;,|"
_MANY_ROWS = 20  # more than the titles and notes around a short table
#: With the right delimiter, at most this share of the quotation marks encloses no cell.
_STRAY_QUOTES = 0.1
#: What may be the apostrophe with which a cell is kept from running as a formula.
_GUARD = re.compile(r"""'(?<![^\s,;|"]')'*\s*[=+\-@\t\r]""")
_DECLARED = re.compile(r'"?sep=(.)"?[,;]*(?=[\r\n])')


@contextmanager
def _raised_field_limit() -> Iterator[None]:
    before = csv.field_size_limit(1 << 24)
    try:
        yield
    finally:
        csv.field_size_limit(before)


#: Rows must be read inside this, or the csv module refuses a long cell.
long_cells = SharedContext(_raised_field_limit)


def read_delimited(
    file: File, encoding: str | None, expected: Sequence[str], every_row: bool
) -> Table:
    notes: list[str] = []
    text = file.text(encoding, notes)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        raise InputError("it is not the type of file that its name says: it looks like JSON.")
    lines = line_count(text)
    limits.at_most(lines - 1, limits.ROWS, "rows", "Use a sample of them.")
    with long_cells:
        delimiter = find_delimiter(text, expected)
        rows, quick = split_rows(text, delimiter), partial(_regular_body, text, delimiter, lines)
        if _GUARD.search(text):
            rows = ((line, list(map(unguard, cells))) for line, cells in rows)
            return from_rows(file.name, rows, "line", expected, every_row, notes)
        return from_rows(file.name, rows, "line", expected, every_row, notes, quick_body=quick)


def _regular_body(text: str, delimiter: str, lines: int, header: Row) -> pd.DataFrame | None:
    """By Arrow's parser, if each line below the first is a full row with nothing to repair."""
    names = [str(at) for at in range(len(header[1]))]
    if header[0] != 1 or len(names) < 2 or not delimiter.isascii():
        return None
    block = min(max(40_000 * len(names), 1 << 20), 8 << 20)  # wide tables need larger ones
    kinds = dict.fromkeys(names, pa.large_string())
    try:
        table = arrow_csv.read_csv(
            pa.scalar(text, pa.large_string()).as_buffer(),
            arrow_csv.ReadOptions(column_names=names, skip_rows=1, block_size=block),
            arrow_csv.ParseOptions(delimiter=delimiter),
            arrow_csv.ConvertOptions(column_types=kinds, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if any(map(_is_padded, table.columns)) or not 0 < len(table) == lines - 1:
        return None
    frame = table.to_pandas().set_axis(range(len(names)), axis=1)
    frame.index += 2
    # Blank rows and repeats of the header show in rows whose first cell is blank or the header's.
    suspects = frame[0].str.strip().isin(["", header[1][0].strip()])
    rows = frame[suspects].to_numpy().tolist() if suspects.any() else []
    return frame if all(filled(cells) and cells != header[1] for cells in rows) else None


def _is_padded(cells: Any) -> bool:
    has_space = any(b" " in chunk.buffers()[-1].to_pybytes() for chunk in cells.chunks)  # quick
    return has_space and compute.any(compute.starts_with(cells, " ")).as_py()


def find_delimiter(text: str, expected: Sequence[str] = ()) -> str:
    """Whichever gives the most rows of one width, or brings out the ``expected`` columns."""
    if declared := _DECLARED.match(text):
        return declared[1]
    start, wanted = text[:2_000_000], set(map(fold, expected))

    def split_by(delimiter: str) -> list[list[str]]:
        reader = csv.reader(
            io.StringIO(start, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        return [row for row in islice(reader, LOOK_AT) if any(map(str.strip, row))]

    def merit(delimiter: str) -> tuple[bool, bool, bool, int]:
        rows = splits[delimiter]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        headers = (row for row in rows[:30] if len(row) > 1 or not widths)
        named = bool(wanted) and any(wanted <= set(map(fold, row)) for row in headers)
        is_valid = _unquoted(quoted, delimiter).count('"') <= _STRAY_QUOTES * quoted.count('"')
        return named, 2 * widths.total() >= len(rows), is_valid, max(widths.values(), default=0)

    splits = {delimiter: split_by(delimiter) for delimiter in _DELIMITERS}
    quoted = start[:100_000] if '"' in start else ""
    best = max(splits, key=merit)
    rows, (named, *_, regular) = splits[best], merit(best)
    # Under a header of one cell, the marks in a column of texts are punctuation.
    is_one_column = len(rows) >= _MANY_ROWS and len(rows[0]) == 1 and 2 * regular < len(rows)
    return "\t" if is_one_column and not named else best


def without_declaration(text: str) -> str:
    """A first line such as ``sep=;`` is left empty, so that the others keep their numbers."""
    declared = _DECLARED.match(text)
    return text[declared.end() :] if declared else text


def split_rows(text: str, delimiter: str) -> Iterator[Row]:
    """A row may run over several lines, but only inside quotation marks that are duly closed."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", without_declaration(text)):
            taken.append(found[0])
            yield found[0]

    line = 1
    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            if len(taken) > 1 and line_count(_unquoted("".join(taken), delimiter).strip()) > 1:
                raise csv.Error
            yield line, cells
            line += len(taken)
            taken.clear()
    except csv.Error:
        raise InputError(
            f'line {line} opens a quotation mark (") that swallows the lines after it. Close it, '
            "or save the file from a spreadsheet."
        ) from None


def _unquoted(text: str, delimiter: str) -> str:
    """Without the cells that are quoted as the standard says.

    >>> _unquoted('a,"b, ""c"" d",5" nail,"e', ",")
    'a,,5" nail,"e'
    """
    inside = rf"[^{re.escape(delimiter)}\r\n]"
    return re.sub(rf'(?<!{inside}) *+"(?:[^"]++|"")*+" *(?!{inside})', "", text)
