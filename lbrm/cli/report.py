"""``lbrm report``: one page that explains a saved study."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show
from lbrm.workflows.report import write_report


@click.command()
@click.argument("study")
@options.out("the report, as HTML")
@options.naming
@options.with_rows
@options.plugin
def report(study: str, out: str, **given: Any) -> None:
    """Explain a saved STUDY in one page that works offline."""
    show(write_report(study, out, **given))
