"""``lbrm check``: new rows against a study's validation rows, and against its promise."""

from dataclasses import replace
from typing import Any

import click

import lbrm
from lbrm._utils.errors import InputError
from lbrm.cli import options
from lbrm.cli.output import remarks, show_json, show_table, tell, with_flags, working
from lbrm.studies import targets
from lbrm.workflows.check import checking
from lbrm.workflows.check import words as checks
from lbrm.workflows.check.label_sample import sample_output
from lbrm.workflows.sources import as_study


@click.command()
@click.argument("study")
@click.argument("rows")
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
def check(
    study: str,
    rows: str,
    sample: int | None,
    retune: bool,
    out: str | None,
    seed: int,
    jobs: int,
    as_json: bool,
    **reading: Any,
) -> None:
    """Check new ROWS for drift, and against the promise of a saved STUDY."""
    if sample and retune:
        raise InputError("give only one of --sample and --retune.")
    if bool(sample or retune) != bool(out):
        raise InputError("--out goes with --sample or --retune, and each of those needs it.")
    saved = replace(as_study(study), jobs=jobs)
    table = saved.predictor().table(rows, reading["encoding"], reading["sheet"])
    output = sample_output(saved.spec, table, reading["label"]) if sample else targets.STUDY
    if out:
        targets.check_target(out, output, study, rows)
    with working(jobs) as workers:
        found = checking.check(saved, table, progress=workers.progress, **reading)
    figures, written = found.figures(), ""
    if out and sample:
        drawn = found.draw(sample, seed)
        targets.check_target(out, output)  # someone may have saved it meanwhile
        drawn.rows.save(out)
        written = f"Wrote a sample to {out}. {checks.sample_buys(drawn)}"
    elif out:
        lbrm.save(saved, out, policy := found.retune())
        figures["retuned"] = {"rule": policy.rule.id, "parameter": policy.parameter}
        written = f"Wrote {out}, with {policy}."
    tell(found.notes, found.warnings)
    if as_json:
        show_json(figures | remarks(found.notes, found.warnings))
    else:
        for line in checks.findings(found):
            click.echo(with_flags(line))
        for table in (checks.stops_table(found), checks.branches_table(found)):
            click.echo()
            show_table(table)
    if written:
        click.echo(written, err=True)
