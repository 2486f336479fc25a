"""``lbrm evaluate``: every rule, tuned and scored."""

from typing import Any

import click

from lbrm.cli import options
from lbrm.cli.output import remarks, show_json, show_table, tell, working
from lbrm.core.prices import Prices
from lbrm.dataset.dataset import Dataset
from lbrm.display import export
from lbrm.io.prices import read_prices
from lbrm.workflows.compare.experiment import repeat
from lbrm.workflows.compare.words import readable, table_caption


@click.command()
@options.source
@options.model
@options.alpha
@options.prices
@click.option("--runs", default=1, show_default=True, help="How many splits to average.")
@options.search
@options.seed
@options.workers
@options.plugin
@options.as_json
@click.option("--latex", is_flag=True, help="Print the table as LaTeX.")
def evaluate(
    dataset: Dataset,
    model: str,
    alpha: float,
    runs: int,
    search: str,
    seed: int,
    jobs: int,
    as_json: bool,
    latex: bool,
    **priced: Any,
) -> None:
    """Tune every rule on validation rows, and score it on test rows."""
    prices = _prices(dataset, **priced)
    with working(jobs) as workers:
        experiment = repeat(
            dataset, model, runs, seed, [alpha], workers, search == "genetic", prices=prices
        )
    tell(experiment.notes, experiment.warnings)
    table, caption = experiment.table(alpha), table_caption(dataset, runs, alpha)
    if prices:
        caption += " With prices, rules are tuned and compared by their cost, not by WTIE."
    if as_json:
        rules = table.astype(object).where(table.notna(), None).to_dict("index")
        show_json(
            {"alpha": alpha, "runs": runs, "rules": rules}
            | remarks(experiment.notes, experiment.warnings)
        )
    elif latex:
        click.echo(export.to_latex(readable(table, prices), caption), nl=False)
    else:
        click.echo(caption + "\n")
        show_table(readable(table, prices))


def _prices(
    dataset: Dataset, price_wrong: float | None, price_review: float | None, prices: str | None
) -> Prices | None:
    return read_prices(dataset.hierarchy, price_wrong, price_review, prices)
