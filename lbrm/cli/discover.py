"""``lbrm discover``: a hierarchy from flat labels."""

import click

from lbrm.cli import beforehand, options
from lbrm.cli.output import show_json, show_pairs, tell, working
from lbrm.dataset.dataset import Dataset
from lbrm.display import export
from lbrm.io.writing import writer_for
from lbrm.studies import targets
from lbrm.workflows.discover import result
from lbrm.workflows.discover.clustering import CLUSTERINGS
from lbrm.workflows.discover.growth import Settings


@click.command()
@beforehand.writes(out=targets.EDGE_LIST)
@options.source
@options.out("the edge list, as CSV")
@click.option(
    "--clustering", type=click.Choice(list(CLUSTERINGS)), default="bayes", show_default=True
)
@click.option(
    "--learner", type=click.Choice(list(result.LEARNERS)), default="tree", show_default=True
)
@options.seed
@options.workers
@options.as_json
def discover(
    dataset: Dataset, out: str, clustering: str, learner: str, seed: int, jobs: int, as_json: bool
) -> None:
    """Learn a hierarchy from flat labels."""
    with working(jobs) as workers:
        found = result.discover(dataset, learner, Settings(clustering), seed, workers)
    with targets.writing(out, targets.EDGE_LIST) as stream:
        writer_for(out)([export.edge_list(found.hierarchy)], stream)
    tell(dataset.notes + found.study.notes)
    figures = {
        "root_error": found.root_error,
        "ensemble_error": found.ensemble_error,
        "risk_correlation": found.risk_correlation,
        "naive_correlation": found.correlation("naive"),
        "estimated_risk": found.estimated_risk,
        "nodes": len(found.hierarchy),
        "depth": found.hierarchy.depth,
    }
    if as_json:
        show_json(figures)
    else:
        show_pairs(
            {
                name.replace("_", " "): "undefined" if x is None else f"{x:.4g}"
                for name, x in figures.items()
            }
        )
