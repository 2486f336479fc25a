"""``lbrm audit``: are the labels and the hierarchy any good?"""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows.read import Source
from lbrm.workflows.screening import screen_and_edit
from lbrm.workflows.screening.result import LISTED, QUEUE_ROWS

_FILE = click.Path(dir_okay=False)


@click.command()
@options.unread_source_or_study
@click.option("--out", type=_FILE, help="Write the suspect labels as a review queue.")
@click.option(
    "--rows",
    type=click.IntRange(1),
    metavar="N",
    help=f"How many suspects: {LISTED} on the screen, {QUEUE_ROWS} in a queue or in JSON.",
)
@click.option(
    "--move", nargs=2, multiple=True, metavar="CLASS PARENT", help="Try a class in another place."
)
@click.option("--merge", nargs=2, multiple=True, metavar="CLASS CLASS", help="Try two as one.")
@click.option("--drop-level", type=int, multiple=True, metavar="N", help="Try without a level.")
@click.option("--out-hierarchy", type=_FILE, help="Write the edited hierarchy.")
@click.option("--out-study", type=_FILE, help="Save the study, with the edits if there are any.")
@options.model
@options.seed
@options.workers
@options.plugin
@options.as_json
def audit(source: Source | str, jobs: int, as_json: bool, **given: Any) -> None:
    """Screen the labels for mistakes and misplaced classes, and try another hierarchy.

    SOURCE may also be a saved study.
    """
    given |= {name: None for name in ("model", "seed") if not options.is_given(name)}
    with working(jobs) as workers:
        found = screen_and_edit(source, workers, **given)
    show(found, as_json)
