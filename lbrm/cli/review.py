"""``lbrm review`` and ``lbrm learn``: the loop of a monthly review."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.cli.projects import index
from lbrm.display.results import Result
from lbrm.workflows.review.drawing import AUDIT_ROWS
from lbrm.workflows.review.keeping import store_only
from lbrm.workflows.review.learning import learn_and_save
from lbrm.workflows.review.reviewing import Draw, make_queue
from lbrm.workflows.review.starting import project_for


@click.command()
@click.argument("start")
@click.argument("source", metavar="[ROWS]", required=False)
@options.out("the queue: .xlsx, .csv, .parquet or .jsonl")
@click.option("--batch", metavar="NAME", help="Its name in the project; by default, the file’s.")
@click.option(
    "--audit",
    type=click.IntRange(0),
    metavar="N",
    help=f"How many random rows come first; by default {AUDIT_ROWS}. Only they judge a promise.",
)
@click.option("--rows", "limit", type=click.IntRange(1), metavar="N", help="Limit the whole queue.")
@click.option("--split", default=1, metavar="N", help="Write N files, one for each person.")
@click.option("--overlap", default=0, metavar="N", help="Put N lines into all of those files.")
@click.option("--seed", default=0, show_default=True, help="Decides the audit.")
@click.option(
    "--cumulative/--no-cumulative",
    default=None,
    help="Whether rows that equal an earlier batch’s are those very rows, where ids cannot tell.",
)
@options.columns
@options.hierarchy_file
@options.text_format
@options.workers
@options.plugin
@options.as_json
def review(
    start: str,
    source: str | None,
    out: str,
    batch: str | None,
    audit: int | None,
    limit: int | None,
    split: int,
    overlap: int,
    seed: int,
    cumulative: bool | None,
    jobs: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Write a queue of ROWS for people to decide.

    START is a project, which goes on with its latest batch if no ROWS are given. It may also be a
    saved study or, at the very beginning, a hierarchy’s file.
    """
    draw = Draw(batch, audit, limit, seed, cumulative, split, overlap)
    with working(jobs) as workers:
        queue = make_queue(start, source, draw, options.as_given(reading), workers, out=out)
    show(queue, as_json)


@click.command()
@click.argument("start")
@click.argument("queues", metavar="[QUEUE]...", nargs=-1)
@click.option(
    "--out",
    type=click.Path(dir_okay=False),
    help="Where to write the next study. A project keeps it anyway.",
)
@index
@click.option("--keep-round", is_flag=True, help="Only store the decisions in the project.")
@options.model
@options.goal
@options.without_rows
@options.seed
@options.columns
@options.hierarchy_file
@options.text_format
@options.workers
@options.plugin
@options.as_json
def learn(
    start: str,
    queues: tuple[str, ...],
    out: str | None,
    index: str | None,
    keep_round: bool,
    without_rows: bool,
    jobs: int,
    as_json: bool,
    **given: Any,
) -> None:
    """Learn from the decisions in each QUEUE, and from those that a project has.

    START is the project, the study or the hierarchy’s file from which the queues were made. The
    model and the goal stay, whatever the defaults below, unless an option changes them.
    """
    training = options.goal_terms(given)
    training |= options.as_given({name: given.pop(name) for name in ("model", "seed")})
    with working(jobs) as workers:
        reading = options.as_given(given)
        if keep_round:
            project, how = project_for(start, reading)
            changes = training | {"index": index, "out": out}
            learned: Result = store_only(project, queues, how, changes, workers)
        else:
            learned = learn_and_save(
                start, queues, reading, training, workers, out, not without_rows, index
            )
    show(learned, as_json)
