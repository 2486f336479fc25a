"""``lbrm audit``: are the labels and the hierarchy any good?"""

from dataclasses import replace
from typing import Any

import click

import lbrm
from lbrm._utils.errors import InputError, count, option
from lbrm.cli import beforehand, options
from lbrm.cli.output import remarks, show_json, show_table, tell, with_flags, working
from lbrm.dataset.dataset import Dataset
from lbrm.studies import targets
from lbrm.studies.study import Study
from lbrm.workflows.screening import words as audits
from lbrm.workflows.screening.comparison import Edited, require_editing
from lbrm.workflows.screening.edits import named_edits
from lbrm.workflows.screening.result import QUEUE_ROWS, Audit
from lbrm.workflows.screening.suspects import require_rows

_LISTED = 10
_FILE = click.Path(dir_okay=False)


@click.command()
@beforehand.writes(
    out=targets.queue(has_pictures=False), out_hierarchy=targets.HIERARCHY, out_study=targets.STUDY
)
@options.source_or_study
@click.option("--out", type=_FILE, help="Write the suspect labels as a review queue.")
@click.option(
    "--rows",
    type=click.IntRange(1),
    metavar="N",
    help=f"How many suspects: {_LISTED} on the screen, {QUEUE_ROWS} in a queue or in JSON.",
)
@click.option(
    "--move", nargs=2, multiple=True, metavar="CLASS PARENT", help="Try a class in another place."
)
@click.option("--merge", nargs=2, multiple=True, metavar="CLASS CLASS", help="Try two as one.")
@click.option("--drop-level", type=int, multiple=True, metavar="N", help="Try without a level.")
@click.option("--out-hierarchy", type=_FILE, help="Write the edited hierarchy.")
@click.option("--out-study", type=_FILE, help="Save the study, with the edits if there are any.")
@options.model
@options.seed
@options.workers
@options.plugin
@options.as_json
def audit(
    source: Dataset | Study,
    out: str | None,
    rows: int | None,
    move: tuple[tuple[str, str], ...],
    merge: tuple[tuple[str, str], ...],
    drop_level: tuple[int, ...],
    out_hierarchy: str | None,
    out_study: str | None,
    model: str,
    seed: int,
    jobs: int,
    as_json: bool,
) -> None:
    """Find suspect labels and misplaced classes, and try another hierarchy.

    SOURCE may also be a saved study.
    """
    dataset = source.dataset if isinstance(source, Study) else source
    draft = named_edits(dataset, move, merge, drop_level)
    if out_hierarchy and not draft.edits:
        raise InputError("--out-hierarchy needs an edit: --move, --merge or --drop-level.")
    if isinstance(source, Study):
        source = replace(source, jobs=jobs)
        _check_study(source, bool(out), bool(draft.edits))
    training: dict[str, Any] = {} if isinstance(source, Study) else {"model": model, "seed": seed}
    with working(jobs) as workers:
        first = workers.stage(0, 0.8 if draft.edits else 1)
        found = lbrm.audit(source, jobs=jobs, progress=first.progress, **training)
        last = workers.stage(0.8, 1, "With the edits: ")
        edited = found.try_out(draft, None, last) if draft.edits else None

    study, written = found.study, []
    if out and len(found.doubted):
        queue = found.queue(rows or QUEUE_ROWS)
        written += queue.save(out)
        has_file = isinstance(source, Study) or out_study
        start = "the study" if has_file else "a study of this table, from “lbrm fit” or --out-study"
        written.append(
            f"Wrote {count(len(queue), 'suspect label')} to {out}. Fill in the column “decision”. "
            f"Then give “lbrm learn” {start}, and that file."
        )
    elif out:
        written.append(f"No label is suspect, so {out} was not written.")
    if out_hierarchy and edited:
        edited.save_hierarchy(out_hierarchy)
        written.append(f"Wrote the edited hierarchy to {out_hierarchy}.")
    if out_study:
        saved = edited.study if edited else study
        lbrm.save(saved, out_study, saved.policy or saved.choose())
        written.append(f"Wrote {out_study}.")

    notes = (*study.notes, *found.notes, *(edited.notes if edited else ()))
    tell(notes, study.warnings)
    if as_json:
        figures = found.figures(rows or QUEUE_ROWS) | {"edited": edited and edited.figures()}
        show_json(figures | remarks(notes, study.warnings))
    else:
        _print(found, rows if rows and not out else min(rows or _LISTED, _LISTED))
        if edited:
            _print_edits(edited)
    for line in written:
        click.echo(line, err=True)


def _check_study(study: Study, for_queue: bool, for_edits: bool) -> None:
    if options.is_given("seed"):
        raise InputError(option("seed") + " is for a table. A saved study has settled it.")
    if for_queue:
        require_rows(study)
    if for_edits:
        require_editing(study)


def _print(found: Audit, suspects: int) -> None:
    study = found.study
    click.echo(f"{audits.headline(found)}\n{audits.on_fit(found)}")
    if found.levels:
        click.echo()
        show_table(audits.fit_table(found))

    click.echo("\nSuspect labels\n" + " ".join(audits.on_suspects(found, suspects)))
    if len(found.doubted):
        click.echo()
        show_table(audits.suspects_table(found, suspects))

    click.echo("\nClasses that behave like another branch’s")
    click.echo(audits.QUESTIONS if found.misplaced_leaves else audits.NO_MISPLACED)
    for case in found.misplaced_leaves[:_LISTED]:
        _print_case(audits.on_misplaced(study, case), audits.examples(study, case.examples))

    click.echo("\nPairs that cannot be told apart")
    if not found.alike:
        click.echo(audits.NO_PAIRS)
    for pair in found.alike[:_LISTED]:
        _print_case(audits.on_pair(study, pair), audits.examples(study, pair.examples))


def _print_case(words: str, examples: list[str]) -> None:
    click.echo(with_flags(f"- {words}"))
    for example in examples:
        click.echo(with_flags(f"    {example}"))


def _print_edits(edited: Edited) -> None:
    click.echo("\nWhat if the tree were different?")
    for edit in edited.draft.edits:
        click.echo(f"- {edit}.")
    click.echo(" ".join(audits.verdict(edited)) + "\n")
    show_table(audits.comparison_table(edited))
