"""``lbrm what-if``: a policy in a changed world."""

from dataclasses import replace
from typing import Any

import click

from lbrm._utils.errors import InputError, count, quote, quote_all
from lbrm.cli import beforehand, options
from lbrm.cli.output import remarks, show_json, show_table, tell, with_flags, working
from lbrm.core.goal import Goal
from lbrm.core.policy import Policy
from lbrm.dataset.dataset import Dataset
from lbrm.display.numbers import percent
from lbrm.studies.goals import changed_goal, check_promise
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows import what_if as analysis
from lbrm.workflows.what_if import words as outlook
from lbrm.workflows.what_if.learning_curve import LearningCurve
from lbrm.workflows.what_if.new_classes import UnseenComparison
from lbrm.workflows.what_if.world import Comparison


def _weights(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float]:
    weights = {}
    for pair in pairs:
        branch, _equals, weight = pair.rpartition("=")
        try:
            weights[branch] = float(weight if branch else "")
        except ValueError:
            raise InputError(
                f"--mix takes BRANCH=WEIGHT, as in Meat=2; not {quote(pair)}."
            ) from None
    return weights


@click.command("what-if")
@beforehand.promises
@options.source_or_study
@click.option(
    "--mix",
    metavar="BRANCH=WEIGHT",
    multiple=True,
    callback=_weights,
    help="This branch’s rows count so many times; repeat it for others.",
)
@click.option(
    "--unseen",
    type=float,
    metavar="SHARE",
    help="This share of the leaves, and of the rows, is new to the model.",
)
@click.option("--hide", metavar="CLASS", multiple=True, help="Hide this class, not random ones.")
@click.option("--row-share", type=float, metavar="SHARE", help="The hidden classes’ share of rows.")
@click.option("--labels", is_flag=True, help="Train on fewer rows: the learning curve.")
@options.model
@click.option("--rule", default="lbrm", show_default=True, help="A rule’s id, or “best”.")
@options.alpha
@options.prices
@click.option("--accuracy", type=float, help="Promise this share of answers that are not wrong.")
@options.seed
@options.workers
@options.plugin
@options.as_json
def what_if(
    source: Dataset | Study,
    mix: dict[str, float],
    unseen: float | None,
    hide: tuple[str, ...],
    row_share: float | None,
    labels: bool,
    model: str,
    seed: int,
    jobs: int,
    as_json: bool,
    **terms: Any,
) -> None:
    """See whether a policy holds when the world changes.

    SOURCE may also be a saved study. Its policy is used, and an option changes only its own term.
    """
    question: dict[str, Any] = {
        "mix": mix,
        "unseen": unseen,
        "hide": hide,
        "row_share": row_share,
        "labels": labels,
    }
    analysis.check_question(**question)
    given = {name: value for name, value in terms.items() if options.is_given(name)}
    if isinstance(source, Dataset):
        check_promise(changed_goal(Goal(), source.hierarchy, **given), source, seed)
    with working(jobs) as workers:
        if isinstance(source, Study):
            study = replace(source, jobs=jobs)
        else:
            study = build_study(source, model, seed, workers)
        policy = _policy(study, given)
        own_seed = seed if options.is_given("seed") else None
        found = analysis.what_if(
            study, policy, **question, seed=own_seed, progress=workers.progress
        )
    tell(study.notes, study.warnings)
    if as_json:
        show_json({"alpha": policy.alpha} | _figures(found) | remarks(study.notes, study.warnings))
    elif isinstance(found, LearningCurve):
        click.echo(outlook.more_labels(found) + "\n")
        show_table(outlook.learning_table(found))
    else:
        _print(found)


def _policy(study: Study, given: dict[str, Any]) -> Policy:
    """The saved one, with only those terms changed that the options give."""
    goal = changed_goal(study.policy.goal if study.policy else Goal(), study.hierarchy, **given)
    return study.revise(study.policy, **vars(goal)) if study.policy else study.tune(goal)


def _figures(found: Comparison | LearningCurve) -> dict[str, Any]:
    if isinstance(found, LearningCurve):
        sizes = [{"training_rows": rows} | _figures(each) for rows, each in found.sizes.items()]
        return {"sizes": sizes, "last_gain": found.last_gain._asdict()}
    figures = {
        "policies": {name: each.figures() for name, each in found.policies.items()},
        "effective_rows": found.effective_rows,
    }
    if isinstance(found, UnseenComparison):
        return figures | {
            "hidden": found.hidden,
            "row_share": found.row_share,
            "rules": found.rules.to_dict("index"),
            "landings": found.landings.to_dict("records"),
        }
    return figures


def _print(found: Comparison) -> None:
    lines = [outlook.sentence(found), outlook.promise_outlook(found)]
    if isinstance(found, UnseenComparison):
        leaves = count(len(found.hidden), "hidden leaf", "hidden leaves")
        lines.append(
            f"{percent(found.row_share)} of the rows are of {leaves}: {quote_all(found.hidden, 3)}"
        )
    lines.append(f"The test rows count as {found.effective_rows:,.0f} rows of equal weight.")
    click.echo("\n".join(with_flags(line) for line in lines if line) + "\n")
    show_table(outlook.comparison_table(found))
    if isinstance(found, UnseenComparison):
        click.echo("\nEach rule, tuned on the known classes alone:\n")
        rules = found.rules.map("{:.3f}".format).reset_index()
        show_table(rules.set_axis(["Rule", "HA on known classes", "HA on new classes"], axis=1))
