"""The commands: each reads its options, calls the library and prints."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lbrm._utils.errors import InputError
from lbrm.cli import beforehand, options
from lbrm.cli.datasets import describe_dataset
from lbrm.cli.output import remarks, show_json, show_pairs, tell, with_flags, working
from lbrm.cli.study_files import describe_study
from lbrm.core.goal import BEST_RULE, Goal
from lbrm.core.rules.local_risk import Lbrm
from lbrm.dataset.dataset import Dataset
from lbrm.display.numbers import figure
from lbrm.display.outcomes import PLAIN_WORDS
from lbrm.studies import promise_words as promises
from lbrm.studies import targets
from lbrm.studies.file import write_study
from lbrm.studies.genetic import genetic_search
from lbrm.studies.goals import changed_goal, check_promise
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.sources import as_study

_FIGURES = {
    "cost": "cost of a row",
    "automated": "automated",
    "answered": "answered that deep",
    "answered_accuracy": "of those, right",
    "named": "given an exact name",
    "named_accuracy": "of the named, right",
    "wtie": "WTIE",
    "ha": "HA",
    "ha_without_twins": "HA without duplicates",
    "hf": "HF",
}


@click.command()
@click.argument("study", required=False)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="A folder in which every study is saved, and listed for all visitors.",
)
@click.option(
    "--public-name",
    "public_names",
    multiple=True,
    metavar="NAME",
    help="A further name to answer to, such as a reverse proxy’s. It can be repeated.",
)
@options.plugin
def app(
    study: str | None,
    port: int | None,
    host: str,
    workspace: Path | None,
    public_names: tuple[str, ...],
) -> None:
    """Open the app, on a saved STUDY if one is given."""
    from lbrm.app.launch import launch

    launch(None if study is None else as_study(study), host, port, workspace, public_names)


@click.command()
@options.source_or_study
@options.seed
@options.plugin
@options.as_json
def inspect(dataset: Dataset | Study, seed: int, as_json: bool) -> None:
    """Say what was read and repaired; or, of a saved study, what it is."""
    if isinstance(dataset, Study):
        describe_study(dataset, as_json)
    else:
        describe_dataset(dataset, seed, as_json)


@click.command()
@beforehand.writes(out=targets.STUDY)
@beforehand.promises
@options.source
@options.out("the study")
@options.model
@options.goal
@options.without_rows
@options.search
@options.seed
@options.workers
@options.plugin
@options.as_json
def fit(
    dataset: Dataset,
    out: str,
    model: str,
    without_rows: bool,
    search: str,
    seed: int,
    jobs: int,
    as_json: bool,
    **given: Any,
) -> None:
    """Train, choose a policy, and save both as a study."""
    terms = options.goal_terms(given)
    parameter = terms.pop("parameter", None)
    goal = changed_goal(Goal(), dataset.hierarchy, **terms)
    _check_choice(goal, parameter, search)
    check_promise(goal, dataset, seed)
    with working(jobs) as workers:
        study = build_study(dataset, model, seed, workers)
    if search == "genetic":
        parameter = genetic_search(study, goal.rule, goal.alpha).parameter
    if parameter is None:
        policy = study.tune(goal)
    else:
        policy = study.choose(goal.rule, alpha=goal.alpha, parameter=parameter, prices=goal.prices)
    with targets.writing(out, targets.STUDY) as stream:
        saved = write_study(study, policy, stream, not without_rows)
    # Without its rows, the saved study may have another model and setting.
    shown, policy = (saved, saved.predictor().policy) if without_rows else (study, policy)
    scores = shown.score(policy)
    notes = tuple(dict.fromkeys(study.notes + saved.dataset.notes))
    tell(notes, study.warnings)
    if as_json:
        setting = policy.parameter if policy.rule.tunable else None
        show_json(
            {"rule": policy.rule.id, "parameter": setting, "alpha": goal.alpha}
            | asdict(scores)
            | remarks(notes, study.warnings)
        )
    else:
        figures = {words: getattr(scores, name) for name, words in _FIGURES.items()}
        metrics = {words: figure(x, 4) for words, x in figures.items() if x is not None}
        metrics |= {
            words: f"{n:,}" for words, n in zip(PLAIN_WORDS, scores.outcome_counts, strict=True)
        }
        show_pairs(
            {"policy": policy, "test rows": f"{scores.rows:,}"} | metrics | {"saved as": out}
        )
        if policy.promise:
            click.echo("\n" + with_flags(promises.statement(shown, policy)))


def _check_choice(goal: Goal, parameter: float | None, search: str) -> None:
    """Refuse what cannot work before any time goes into training."""
    found = None if goal.rule == BEST_RULE else goal.rules[0]
    if sum([parameter is not None, goal.promise is not None, search == "genetic"]) > 1:
        raise InputError("give only one of --parameter, --accuracy and --search genetic.")
    if search == "genetic" and goal.prices:
        raise InputError("the genetic search is for the paper’s error, not for prices.")
    if found and parameter is not None:
        found.check(parameter)
    if search == "genetic" and not isinstance(found, Lbrm):
        raise InputError("the genetic search is for LBRM’s λ. Choose one of its readings.")
