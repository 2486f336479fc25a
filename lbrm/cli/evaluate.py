"""``lbrm evaluate``: every rule, tuned and scored."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, tell, working
from lbrm.workflows.compare import rank_rules
from lbrm.workflows.read import Source


@click.command()
@options.unread_source
@options.model
@options.alpha
@options.prices
@click.option("--runs", default=1, show_default=True, help="How many splits to average.")
@options.search
@options.seed
@options.workers
@options.plugin
@options.as_json
@click.option("--latex", is_flag=True, help="Print the table as LaTeX.")
def evaluate(source: Source, jobs: int, as_json: bool, latex: bool, **given: Any) -> None:
    """Tune every rule on validation rows, and score it on test rows."""
    with working(jobs) as workers:
        found = rank_rules(source, workers, **given)
    if latex and not as_json:
        tell(found.notes, found.warnings)
        click.echo(found.latex(), nl=False)
    else:
        show(found, as_json)
