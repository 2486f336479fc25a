"""``lbrm review`` and ``lbrm learn``: the loop of a monthly review."""

from dataclasses import asdict, replace
from typing import Any

import click

from lbrm._utils.errors import InputError, count, option
from lbrm.cli import options
from lbrm.cli.diff import print_diff
from lbrm.cli.output import remarks, show_json, tell, with_flags, working
from lbrm.io.options import READING, Options
from lbrm.studies import promise_words as promises
from lbrm.studies import targets
from lbrm.studies.file import write_study
from lbrm.studies.study import Study
from lbrm.workflows.diff import diffing
from lbrm.workflows.review import learning
from lbrm.workflows.review.beginning import first_queue
from lbrm.workflows.review.drawing import AUDIT_ROWS, draw_queue
from lbrm.workflows.sources import as_study


@click.command()
@click.argument("start")
@click.argument("source", metavar="ROWS")
@options.out("the queue: .xlsx, .csv, .parquet or .jsonl")
@click.option(
    "--audit",
    type=click.IntRange(0),
    default=AUDIT_ROWS,
    show_default=True,
    metavar="N",
    help="How many random rows come first. Only they can judge a promise.",
)
@click.option("--rows", "limit", type=click.IntRange(1), metavar="N", help="Limit the whole queue.")
@click.option("--seed", default=0, show_default=True, help="Decides the audit.")
@options.columns
@options.hierarchy_file
@options.text_format
@options.workers
@options.plugin
@options.as_json
def review(
    start: str,
    source: str,
    out: str,
    audit: int,
    limit: int | None,
    seed: int,
    jobs: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Write a queue of ROWS for people to decide.

    START is a saved study or, at the very beginning, a hierarchy’s file.
    """
    study, given = _start(start, jobs, reading)
    targets.check_target(out, targets.queue(not study or bool(study.spec.picture)), start, source)
    with working(jobs) as workers:
        if study:
            queue = draw_queue(study, None, source, given, audit, limit, seed, workers)
        else:
            queue = first_queue(source, given, audit, limit, seed, workers)
    notes = [*queue.notes, *queue.save(out)]
    tell(notes, queue.warnings)
    if as_json:
        sizes = {"rows": len(queue), "audit_rows": queue.audit_rows}
        show_json(sizes | remarks(notes, queue.warnings))
        return
    click.echo(
        f"Wrote {count(len(queue), 'row')} to {out}: first {queue.audit_rows:,} for the audit, "
        f"then {len(queue) - queue.audit_rows:,} to review. Fill in the column “decision” from the "
        "top, and skip no audit row. Then give the file to “lbrm learn”.",
        err=True,
    )


@click.command()
@click.argument("start")
@click.argument("queues", metavar="QUEUE...", nargs=-1, required=True)
@options.out("the next study")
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
    out: str,
    model: str,
    without_rows: bool,
    seed: int,
    jobs: int,
    as_json: bool,
    **given: Any,
) -> None:
    """Learn from the decisions in each QUEUE, and save the next study.

    START is the study or the hierarchy’s file from which the queues were made. A study keeps its
    model and its goal, whatever the defaults below, unless an option changes them.
    """
    terms = options.goal_terms(given)
    targets.check_target(out, targets.STUDY, start, *queues, terms.get("prices"))
    earlier, reading = _start(start, jobs, given)
    with working(jobs) as workers:
        learned = learning.learn(
            earlier,
            queues,
            reading,
            terms,
            workers,
            model if options.is_given("model") else None,
            seed if options.is_given("seed") else None,
        )
    study, policy = learned.study, learned.renewal.policy
    with targets.writing(out, targets.STUDY) as stream:
        saved = write_study(study, policy, stream, not without_rows)
    on_saving = [each for each in saved.dataset.notes if each not in study.notes]
    notes = [each for each in study.notes if each not in (learned.summary, learned.renewal.words)]
    found = _diff(earlier, study, notes)
    # Without its rows, the saved study may have another model and setting.
    shown, policy = (saved, saved.predictor().policy) if without_rows else (study, policy)
    if as_json:
        figures = {
            "added": {name.replace(" ", "_"): rows for name, rows in learned.added.items()},
            "relabelled": learned.relabelled,
            "skipped": learned.skipped,
            "rule": policy.rule.id,
            "parameter": policy.parameter if policy.rule.tunable else None,
            "alpha": policy.alpha,
            "promise": policy.promise and asdict(policy.promise),
            "more_audit_rows": learned.renewal.more_audit_rows,
            "diff": found and found.figures(),
        }
        notes = [*study.notes, *on_saving]
        tell(notes, study.warnings)
        show_json(figures | asdict(shown.score(policy)) | remarks(notes, study.warnings))
        return
    tell([*notes, *on_saving], study.warnings)
    statement = promises.statement(shown, policy) if policy.promise else ""
    if not policy.promise:
        statement = promises.naming(shown.score(policy), "the test rows")
    for line in (learned.summary, f"The policy is {policy}. {statement}", learned.renewal.words):
        if line:
            click.echo(with_flags(line))
    if found:
        click.echo()
        print_diff(found)
    click.echo(f"Wrote {out}.", err=True)


def _start(start: str, jobs: int, given: dict[str, Any]) -> tuple[Study | None, Options]:
    if not start.lower().endswith(".lbrm"):
        return None, replace(options.reading(given), hierarchy=start)
    for name in filter(options.is_given, given):
        if name not in READING:
            raise InputError(option(name) + " is for the first round. A study has settled it.")
    return replace(as_study(start), jobs=jobs), options.reading(given)


def _diff(earlier: Study | None, study: Study, notes: list[str]) -> diffing.Diff | None:
    if not earlier:
        return None
    try:
        found = diffing.diff(earlier, study)
    except InputError as reason:
        notes.append("It cannot be compared with the earlier study: " + reason.message)
        return None
    notes += found.notes
    return found
