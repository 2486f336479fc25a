"""The command that writes one file for a class."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows.lesson.challenges import DEFAULT_STUDENTS, MOST_VARIANTS
from lbrm.workflows.lesson.class_file import write_lesson
from lbrm.workflows.read import Source


class _OnFoodsByDefault(click.Command):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        (source,) = (each for each in self.params if each.name == "source")
        source.required, source.default = False, "foods"


@click.command(cls=_OnFoodsByDefault)
@options.unread_source_or_study
@options.out("the lesson, as HTML")
@click.option(
    "--students",
    type=click.IntRange(1, MOST_VARIANTS),
    default=DEFAULT_STUDENTS,
    show_default=True,
    help="How many variants of the challenges it holds.",
)
@click.option(
    "--key",
    type=click.Path(dir_okay=False),
    help="Where to write each variant’s targets and solutions: .csv or .xlsx.",
)
@options.naming
@options.with_rows
@options.model
@options.seed
@options.workers
@options.plugin
def lesson(source: Source | str, out: str, jobs: int, **given: Any) -> None:
    """Write one page for a class, which works offline: a lesson, the explorer and challenges.

    SOURCE is a table, a sample or a saved study; by default, foods.
    """
    with working(jobs) as workers:
        found = write_lesson(source, out, workers, **given)
    show(found)
