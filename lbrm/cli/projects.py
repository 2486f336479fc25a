"""``lbrm new``, ``labels``, ``revise`` and ``set-aside``: a project, beside its loop."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, show_sections, working
from lbrm.display.results import Written
from lbrm.workflows.projects import creating, revising
from lbrm.workflows.projects.labels import export_labels
from lbrm.workflows.sources import as_project

index = click.option(
    "--index", metavar="FILE", help="A coding index: example texts with their codes."
)


@click.command()
@click.argument("folder")
@click.argument("start")
@index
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


@click.command()
@click.argument("project")
@click.argument("hierarchy")
@click.option("--correspondence", metavar="FILE", help="A table of old and new codes.")
@click.option("--dry-run", is_flag=True, help="Only say what would happen.")
@options.hierarchy_file
@options.plugin
@options.as_json
def revise(
    project: str,
    hierarchy: str,
    correspondence: str | None,
    dry_run: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Give a PROJECT a new version of its HIERARCHY, and carry every label over."""
    opened = as_project(project)
    revision = revising.plan(opened, hierarchy, correspondence, options.as_given(reading))
    if not as_json:
        show_sections(revision.sections())
    revision.check()
    if not dry_run:
        with working(-1) as workers:
            revision = revising.carry_out(opened, revision, workers)
    show(revision if as_json else Written(list(revision.written()), revision.notes), as_json)


@click.command("set-aside")
@click.argument("project")
@options.plugin
@options.as_json
def set_aside(project: str, as_json: bool) -> None:
    """Go back to the round before a PROJECT’s present one. No decision is lost."""
    show(creating.set_aside(project), as_json)
