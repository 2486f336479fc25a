"""The commands that use a saved study."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from typing import Any

import click
import pandas as pd

import lbrm
from lbrm._utils.errors import InputError
from lbrm.cli import options
from lbrm.cli.output import remarks, show_json, show_pairs, tell, working
from lbrm.io.writing import write_csv, writer_for
from lbrm.studies import promise_words as promises
from lbrm.studies import targets
from lbrm.studies.naming import called
from lbrm.studies.study import Study
from lbrm.workflows.sources import as_study

_STANDARD_OUTPUT = "-"


def naming(command: options.Command) -> options.Command:
    name = click.option("--name", help="What the page calls the study.")
    noun = click.option("--noun", help="What it calls the rows, as in “100 job titles”.")
    return name(noun(command))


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
def predict(
    study: str,
    rows: str,
    out: str,
    levels: bool,
    encoder: str | None,
    jobs: int,
    as_json: bool,
    decimal: str | None,
    encoding: str | None,
    sheet: str | None,
) -> None:
    """Answer new ROWS with a saved STUDY: a table, or a folder, a zip or a file of pictures."""
    if out != _STANDARD_OUTPUT:
        targets.check_target(out, targets.ANSWERS, study, rows)
    elif as_json:
        raise InputError("the answers and --json cannot both go to standard output.")
    predictor, depths = as_study(study).predictor().with_encoder(encoder), Counter[int]()

    def counted(chunks: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for chunk in chunks:
            depths.update(chunk["depth"].tolist())
            yield chunk

    to_screen = out == _STANDARD_OUTPUT
    target = nullcontext(sys.stdout.buffer) if to_screen else targets.writing(out, targets.ANSWERS)
    with working(jobs) as workers, target as stream:
        table = predictor.table(rows, encoding, sheet)
        write = write_csv if to_screen else writer_for(out, len(table))
        new = predictor.read(table, decimal, workers=workers)
        write(counted(predictor.answers(new, workers, levels)), stream)
        stream.flush()
    tell(new.notes)
    if as_json:
        summary = {
            "rows": len(new.table),
            "rows_by_depth": {str(depth): depths[depth] for depth in sorted(depths)},
            "rows_with_warnings": sum(map(bool, new.warnings)),
        }
        show_json(summary | remarks(new.notes))
    elif not to_screen:
        click.echo(f"Wrote {len(new.table):,} answers to {out}.", err=True)


@click.command()
@click.argument("study")
@options.out("the report, as HTML")
@naming
@options.with_rows
@options.plugin
def report(study: str, out: str, name: str | None, noun: str | None, with_rows: bool) -> None:
    """Explain a saved STUDY in one page that works offline."""
    targets.check_target(out, targets.PAGE, study)
    lbrm.report(called(as_study(study), name, noun), out, with_rows=with_rows)
    click.echo(f"Wrote {out}.", err=True)


def describe_study(study: Study, as_json: bool) -> None:
    policy, origin = study.predictor().policy, study.origin
    facts: dict[str, Any] = {
        "release": origin and origin.release,
        "date": origin and origin.date,
        "data": study.dataset.card.name,
        "data_hash": (origin and origin.data_hash) or None,
        "rows": len(study.dataset),
        "leaves": len(study.hierarchy.leaves),
        "model": study.model_name,
    }
    encoders = [column.encoder for column in study.spec.embedded]
    if as_json:
        prices = policy.prices and {"wrong": policy.prices.wrong, "review": policy.prices.review}
        setting = {"rule": policy.rule.id, "parameter": policy.parameter, "alpha": policy.alpha}
        facts |= {
            "encoders": list(map(asdict, encoders)),
            "policy": setting | {"prices": prices},
            "promise": policy.promise and asdict(policy.promise),
        }
        show_json(facts | remarks(study.notes, study.warnings))
    else:
        facts |= {f"encoder of {e.kind}": f"{e.name} {e.revision}" for e in encoders}
        facts["policy"] = f"{policy}, α = {policy.alpha:g}"
        facts["promise"] = promises.statement(study, policy) if policy.promise else "none"
        show_pairs({name.replace("_", " "): x or "not recorded" for name, x in facts.items()})
    tell(study.notes, study.warnings)
