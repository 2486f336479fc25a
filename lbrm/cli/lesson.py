"""The command that writes one file for a class."""

from typing import Any

import click

from lbrm.cli import beforehand, options
from lbrm.cli.output import tell, working
from lbrm.cli.study_files import naming
from lbrm.dataset.dataset import Dataset
from lbrm.io.writing import writer_for
from lbrm.studies import targets
from lbrm.studies.naming import called
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.lesson.challenges import DEFAULT_STUDENTS, KINDS, MOST_VARIANTS, Challenges
from lbrm.workflows.lesson.class_file import answer_key, render_lesson


class _OnFoodsByDefault(click.Command):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        (source,) = (each for each in self.params if each.name == "source")
        source.required, source.default = False, "foods"


@click.command(cls=_OnFoodsByDefault)
@beforehand.writes(out=targets.PAGE, key=targets.ANSWER_KEY)
@options.source_or_study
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
@naming
@options.with_rows
@options.model
@options.seed
@options.workers
@options.plugin
def lesson(
    dataset: Dataset | Study,
    out: str,
    students: int,
    key: str | None,
    name: str | None,
    noun: str | None,
    with_rows: bool,
    model: str,
    seed: int,
    jobs: int,
) -> None:
    """Write one page for a class, which works offline: a lesson, the explorer and challenges.

    SOURCE is a table, a sample or a saved study; by default, foods.
    """
    with working(jobs) as workers:
        study = (
            dataset if isinstance(dataset, Study) else build_study(dataset, model, seed, workers)
        )
    study = called(study, name, noun)
    page = render_lesson(study, students, with_rows)
    with targets.writing(out, targets.PAGE) as stream:
        stream.write(page.encode())
    tell(study.notes, study.warnings)
    if (made := len(Challenges(study).variant(1))) < len(KINDS):
        tell([f"These data leave a fair range for only {made} of the {len(KINDS)} challenges."])
    click.echo(f"Wrote {out}, for {students:,} students.", err=True)
    if key:
        with targets.writing(key, targets.ANSWER_KEY) as stream:
            writer_for(key)([answer_key(study, students)], stream)
        click.echo(f"Wrote {key}.", err=True)
