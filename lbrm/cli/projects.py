"""``lbrm new``, ``lbrm labels`` and ``lbrm set-aside``: a project, apart from its monthly loop."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows.projects import creating
from lbrm.workflows.projects.labels import export_labels


@click.command()
@click.argument("folder")
@click.argument("start")
@options.table_flags
@options.model
@options.goal
@options.seed
@options.workers
@options.plugin
@options.as_json
def new(folder: str, start: str, jobs: int, as_json: bool, **given: Any) -> None:
    """Make a project in FOLDER, which remembers batches, decisions and rounds.

    START is a hierarchy’s file, a table with its --label, or a saved study.
    """
    terms = options.goal_terms(given)
    with working(jobs) as workers:
        found = creating.new(
            folder, start, jobs=jobs, progress=workers.progress, **terms, **options.as_given(given)
        )
    show(found, as_json)


@click.command()
@click.argument("project")
@options.out("the labels: .csv, .xlsx, .parquet or .jsonl")
@options.plugin
@options.as_json
def labels(project: str, out: str, as_json: bool) -> None:
    """Write every decided row of a PROJECT, with who decided and when."""
    show(export_labels(project, out), as_json)


@click.command("set-aside")
@click.argument("project")
@options.plugin
@options.as_json
def set_aside(project: str, as_json: bool) -> None:
    """Go back to the round before a PROJECT’s present one. No decision is lost."""
    show(creating.set_aside(project), as_json)
