"""``lbrm diff``: one saved study against another."""

import sys

import click

from lbrm.cli import options
from lbrm.cli.output import show, show_sections
from lbrm.workflows.diff import diffing
from lbrm.workflows.diff.result import WORSE, Diff


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if the new one is clearly worse.")
@options.plugin
@options.as_json
def diff(old: str, new: str, fail_if_worse: bool, as_json: bool) -> None:
    """Say whether the saved study NEW is better than OLD, and list the rows that changed."""
    found = diffing.diff(old, new)
    show(found, as_json)
    if fail_if_worse and found.verdict == WORSE:
        sys.exit(1)


def print_diff(found: Diff) -> None:
    show_sections(found.sections())
