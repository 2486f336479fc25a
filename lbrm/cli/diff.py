"""``lbrm diff``: one saved study against another."""

import sys

import click

from lbrm.cli import options
from lbrm.cli.output import show
from lbrm.workflows.diff import diffing
from lbrm.workflows.diff.result import WORSE


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if the new one is clearly worse.")
@options.plugin
@options.as_json
def diff(old: str, new: str | None, fail_if_worse: bool, as_json: bool) -> None:
    """Say whether the saved study NEW is better than OLD, and list the rows that changed.

    A project alone stands for its last two rounds.
    """
    found = diffing.diff(old, new)
    show(found, as_json)
    if fail_if_worse and found.verdict == WORSE:
        sys.exit(1)
