"""``lbrm fit``: from labelled rows to a saved study."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows import fit as workflow
from lbrm.workflows.read import Source


@click.command()
@options.unread_source
@options.out("the study")
@options.model
@options.goal
@options.without_rows
@options.search
@options.seed
@options.workers
@options.plugin
@options.as_json
def fit(source: Source, out: str, jobs: int, as_json: bool, **given: Any) -> None:
    """Train, choose a policy, and save both as a study."""
    terms = options.goal_terms(given)
    with working(jobs) as workers:
        found = workflow.fit(source, out, workers, **given, **terms)
    show(found, as_json)
