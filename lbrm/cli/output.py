"""Results on standard output; progress and notes on standard error."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click
import pandas as pd

from lbrm._utils.errors import Option, printable, worded
from lbrm._utils.parallel import Workers
from lbrm.display.results import (
    Bullets,
    Chart,
    Columns,
    Drawing,
    Facts,
    Heading,
    Lines,
    Paragraph,
    Result,
    Section,
    Table,
)


def _flag(option: Option) -> str:
    if option.name == "roles":
        return f"--{option.value}"
    value = f" {option.value}" if isinstance(option.value, str) else ""
    return ("--no-" if option.value is False else "--") + option.name.replace("_", "-") + value


def with_flags(message: str) -> str:
    """A message of the library's, in the command line's words."""
    return printable(worded(message, _flag))


def _plain(text: object) -> str:
    return printable(str(text))


def remarks(notes: Iterable[str], warnings: Sequence[str] = ()) -> dict[str, list[str]]:
    """For JSON. A note that is among the warnings is listed there alone."""
    return {
        "notes": [with_flags(note) for note in notes if note not in warnings],
        "warnings": list(map(with_flags, warnings)),
    }


def tell(notes: Iterable[str], warnings: Sequence[str] = ()) -> None:
    for kind, lines in zip(("Note", "Warning"), remarks(notes, warnings).values(), strict=True):
        for line in lines:
            click.echo(f"{kind}: {line}", err=True)


def show(result: Result, as_json: bool = False) -> None:
    """The notes, and word of the files that were written, go to standard error in either case."""
    tell(result.notes, result.warnings)
    if as_json:
        show_json(result.figures() | remarks(result.notes, result.warnings))
    else:
        show_sections(result.sections())
    for sentence in result.written():
        click.echo(with_flags(sentence), err=True)


def show_sections(sections: Iterable[Section]) -> None:
    """A blank line sets off each heading and table."""
    previous = None
    for section in _printable(sections):
        is_set_off = isinstance(section, Heading | Table) or isinstance(previous, Facts | Table)
        if previous and is_set_off:
            click.echo()
        _show_section(section)
        previous = section


def _printable(sections: Iterable[Section]) -> Iterator[Section]:
    for section in sections:
        if isinstance(section, Columns):
            yield from _printable(section.sections)
        elif isinstance(section, Drawing):
            yield from filter(None, [section.in_text])
        elif not isinstance(section, Chart):
            yield section


def _show_section(section: Section) -> None:
    match section:
        case Heading(text):
            click.echo(_plain(text))
        case Paragraph(text):
            click.echo(with_flags(text))
        case Bullets(lines):
            click.echo("\n".join(f"- {with_flags(line)}" for line in lines))
        case Lines(lines):
            click.echo("\n".join(map(_plain, lines)))
        case Facts(values):
            show_pairs(values)
        case Table(frame, empty=empty) if not len(frame):
            click.echo(empty)
        case Table(frame):
            show_table(frame)


def show_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


def show_pairs(pairs: Mapping[str, object]) -> None:
    width = max(map(len, pairs))
    for name, value in pairs.items():
        click.echo(f"{name:<{width}}  {_plain(value)}")


def show_table(table: pd.DataFrame) -> None:
    rows = [list(table.columns), *table.map(_plain).to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@contextmanager
def working(jobs: int) -> Iterator[Workers]:
    """With a bar in a terminal, and elsewhere a line for each stage."""
    from rich.console import Console  # slow to import
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    if not console.is_terminal:
        said: set[str] = set()

        def announce(_: float, words: str) -> None:
            if words not in said:
                said.add(words)
                click.echo(f"{words}…", err=True)

        yield Workers(jobs, announce)
        return
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=1)
        yield Workers(jobs, lambda done, words: bar.update(task, completed=done, description=words))
