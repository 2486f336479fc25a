"""``lbrm what-if``: a policy in a changed world."""

from typing import Any

import click

from lbrm._utils.errors import InputError, quote
from lbrm.cli import options
from lbrm.cli.output import show, working
from lbrm.workflows.read import Source
from lbrm.workflows.what_if import what_if_for_goal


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
@options.unread_source_or_study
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
@options.terms("rule", "alpha", "price_wrong", "price_review", "prices", "accuracy")
@options.seed
@options.workers
@options.plugin
@options.as_json
def what_if(source: Source | str, seed: int, jobs: int, as_json: bool, **given: Any) -> None:
    """See whether a policy holds when the world changes.

    SOURCE may also be a saved study. Its policy is used, and an option changes only its own term.
    """
    terms, own_seed = options.goal_terms(given), seed if options.is_given("seed") else None
    with working(jobs) as workers:
        found = what_if_for_goal(source, terms, workers, seed=own_seed, **given)
    show(found, as_json)
