"""``lbrm inspect``: what was read, or what a saved study is."""

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows import inspection
from lbrm.workflows.read import Source


@click.command()
@options.unread_source_or_study
@options.seed
@options.plugin
@options.as_json
def inspect(source: Source | str, seed: int, as_json: bool) -> None:
    """Say what was read and repaired; or, of a saved study, what it is."""
    with working(1) as workers:
        found = inspection.inspect(source, seed=seed, progress=workers.progress)
    show(found, as_json)
