"""JSON: one object a line, or one array of objects."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from lbrm._utils.errors import InputError, quote
from lbrm.io.files import File, line_count, numbered_lines
from lbrm.io.tables.table import Table, check_shape, from_frame

SUFFIXES = (".jsonl", ".ndjson", ".json")


def read_json_lines(file: File, encoding: str | None, expected: Sequence[str]) -> Table:
    notes: list[str] = []
    text = file.text(encoding, notes)
    if text.lstrip().startswith("["):
        word, records = "record", dict(enumerate(parse_json(text), 1))
    else:
        check_shape(line_count(text), 0)
        word, records = "line", parse_json_lines(text)
    for number, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f"{word} {number} is not a JSON object of column names and values.")
    table = from_frame(file.name, pd.DataFrame(list(records.values())), expected)
    frame = table.frame.set_axis(list(records))
    return replace(table, frame=frame, place_word=word, notes=(*notes, *table.notes))


def parse_json_lines(text: str) -> dict[int, Any]:
    return {number: parse_json(line, number) for number, line in numbered_lines(text)}


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats, parse_int=_whole_number)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {first_line + error.lineno - 1}, column {error.colno} is not valid JSON: "
            f"{error.msg}. JSON allows no comments, single quotes or trailing commas."
        ) from None
    except RecursionError:
        raise InputError("its JSON is nested too deeply: far past the limit on levels.") from None


def _whole_number(digits: str) -> int | str:
    """A long id stays text, since beside a blank it would become a float and lose digits."""
    return int(digits) if len(digits) < 16 else digits


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value and value == value:
            raise InputError(f"the key {quote(key)} appears twice in one object. Merge the two.")
    return found
