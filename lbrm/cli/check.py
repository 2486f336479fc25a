"""``lbrm check``: new rows against a study's validation rows, and against its promise."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows.check.writing import check_and_write


@click.command()
@click.argument("study")
@click.argument("rows", nargs=-1, required=True)
@click.option("--label", metavar="COL", multiple=True, help="If not named as in training.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Draw N rows to label.")
@click.option("--retune", is_flag=True, help="Renew the policy on the labelled rows.")
@click.option(
    "--out", type=click.Path(dir_okay=False), help="Where to write the sample, or the new study."
)
@click.option("--seed", default=0, show_default=True, help="Decides the sample.")
@options.text_format
@options.workers
@options.plugin
@options.as_json
def check(study: str, rows: tuple[str, ...], jobs: int, as_json: bool, **given: Any) -> None:
    """Check new ROWS for drift, and against the promise of a saved STUDY.

    ROWS may also be any number of filled copies of a review queue.
    """
    with working(jobs) as workers:
        found = check_and_write(study, rows, workers, **given)
    show(found, as_json)
