"""``lbrm discover``: a hierarchy from flat labels."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows import discover as workflow
from lbrm.workflows.discover.clustering import CLUSTERINGS
from lbrm.workflows.read import Source


@click.command()
@options.unread_source
@options.out("the edge list, as CSV")
@click.option(
    "--clustering", type=click.Choice(list(CLUSTERINGS)), default="bayes", show_default=True
)
@click.option(
    "--learner", type=click.Choice(list(workflow.LEARNERS)), default="tree", show_default=True
)
@options.seed
@options.workers
@options.as_json
def discover(source: Source, jobs: int, as_json: bool, **given: Any) -> None:
    """Learn a hierarchy from flat labels."""
    with working(jobs) as workers:
        found = workflow.discover(source, jobs=jobs, progress=workers.progress, **given)
    show(found, as_json)
