"""``lbrm code`` and ``lbrm totals``: what a team hands in at the end of a month."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows.projects import coding
from lbrm.workflows.projects.totals import totals as find_totals


@click.command()
@click.argument("project")
@options.out("the coded file: .csv, .xlsx, .parquet or .jsonl")
@click.option("--batch", metavar="NAME", help="By default, the latest.")
@click.option("--levels", is_flag=True, help="Add a column for each level of the class.")
@options.plugin
@options.as_json
def code(as_json: bool, **given: Any) -> None:
    """Write every row of a PROJECT’s batch with its final class, and where that comes from."""
    with working(-1) as workers:
        found = coding.code(progress=workers.progress, **given)
    show(found, as_json)


@click.command()
@click.argument("project")
@click.option("--out", type=click.Path(dir_okay=False), help="Where to write every class’s totals.")
@click.option(
    "--batch",
    metavar="NAME",
    multiple=True,
    help="By default, the latest. Of two, the second is compared with the first.",
)
@click.option("--by", metavar="COL", help="Give them for each value, such as each region.")
@click.option("--weight", metavar="COL", help="A survey’s weights, or an amount such as spending.")
@options.plugin
@options.as_json
def totals(as_json: bool, **given: Any) -> None:
    """Estimate each class’s share of a PROJECT’s batch, corrected by its audit."""
    with working(-1) as workers:
        found = find_totals(progress=workers.progress, **given)
    show(found, as_json)
