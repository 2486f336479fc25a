"""``lbrm predict``: answers for new rows."""

import sys
from typing import Any

import click

from lbrm._utils.errors import InputError
from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows.predict import answer_rows


@click.command()
@click.argument("study")
@click.argument("rows")
@options.out("the answers: .csv, .parquet, .xlsx or .jsonl; - is standard output")
@click.option("--levels", is_flag=True, help="Add the likeliest class at every level.")
@click.option("--encoder", metavar="FOLDER", help="Where the study’s encoder is, if it has moved.")
@options.text_format
@options.workers
@options.plugin
@options.as_json
def predict(study: str, rows: str, out: str, jobs: int, as_json: bool, **given: Any) -> None:
    """Answer new ROWS with a saved STUDY: a table, or a folder, a zip or a file of pictures."""
    if out == "-" and as_json:
        raise InputError("the answers and --json cannot both go to standard output.")
    target = sys.stdout.buffer if out == "-" else out
    with working(jobs) as workers:
        found = answer_rows(study, rows, None, workers, out=target, **given)
    show(found, as_json)
