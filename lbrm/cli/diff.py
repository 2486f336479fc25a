"""``lbrm diff``: one saved study against another."""

import sys

import click

from lbrm._utils.errors import count
from lbrm.cli import options
from lbrm.cli.output import remarks, show_json, show_table, tell, with_flags
from lbrm.workflows.diff import diffing
from lbrm.workflows.diff import words as diffs
from lbrm.workflows.sources import as_study

_LISTED = 20


@click.command()
@click.argument("old")
@click.argument("new")
@click.option("--fail-if-worse", is_flag=True, help="Exit with 1 if the new one is clearly worse.")
@options.plugin
@options.as_json
def diff(old: str, new: str, fail_if_worse: bool, as_json: bool) -> None:
    """Say whether the saved study NEW is better than OLD, and list the rows that changed."""
    found = diffing.diff(as_study(old), as_study(new))
    tell(found.notes)
    if as_json:
        show_json(found.figures() | remarks(found.notes))
    else:
        print_diff(found)
    if fail_if_worse and found.verdict == diffing.WORSE:
        sys.exit(1)


def print_diff(found: diffing.Diff) -> None:
    click.echo(with_flags(f"{diffs.verdict(found)} {diffs.outcomes(found)}"))
    table = diffs.changes_table(found)
    if len(table):
        kinds = ", ".join(f"{kind.lower()} {n:,}" for kind, n in diffs.counts(found).items() if n)
        shown = f" Here are the first {_LISTED}; --json has all." if len(table) > _LISTED else ""
        click.echo(f"The answer changed for {count(len(table), 'row')}: {kinds}.{shown}\n")
        show_table(table.head(_LISTED))
