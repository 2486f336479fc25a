"""Which rule is best, and is the difference real?"""

from typing import Any

import pandas as pd

from lbrm._utils.parallel import Progress, Workers
from lbrm.io.prices import read_prices
from lbrm.models import DEFAULT_MODEL
from lbrm.workflows.compare.experiment import repeat
from lbrm.workflows.compare.result import Ranking
from lbrm.workflows.read import as_dataset


def compare(
    source: Any,
    *,
    model: Any = DEFAULT_MODEL,
    alpha: float = 1.0,
    price_wrong: float | None = None,
    price_review: float | None = None,
    prices: Any = None,
    runs: int = 10,
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Tune and score every rule over repeated splits, as in the LBRM paper's Table II.

    :param source: a `Dataset`, or a sample's name.
    :param model: as for `study`. It is trained once for each run.
    :param alpha: as for `Study.choose`.
    :param price_wrong: as for `Study.choose`. With prices, rules are tuned and compared by cost.
    :param price_review: as for `Study.choose`.
    :param prices: as for `Study.choose`.
    :param runs: the number of splits.
    :param seed: run k is split with ``seed + k``.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a DataFrame with a row for each rule's id. Its ``attrs`` have ``notes`` and
        ``warnings``.

    Its columns are:

    - ``parameter`` and ``validation_wtie``, from the validation rows, which also choose the best
      rule.
    - ``wtie``, ``ha``, ``hf`` and the ``gap`` to the best rule, on test rows. Each has a 95%
      margin, as in ``wtie_margin``.
    - ``verdict``, which says whether that gap is clear.
    - ``worse_in`` and ``better_in``, which name the shares, ``wrong`` and ``named_exactly``, in
      which a rule clearly differs from the best.
    - With prices, ``validation_cost``, ``cost``, ``cost_margin`` and ``automated``.
    - ``ha_without_twins``, if some test rows duplicate training rows.

    >>> import lbrm
    >>> rows = lbrm.read([[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20)
    >>> table = lbrm.compare(rows, model="linear", runs=1, jobs=1)
    >>> table.loc[["lbrm", "rej-rt"], "hf"].round(2).tolist()
    [1.0, 0.56]
    """
    priced = {"price_wrong": price_wrong, "price_review": price_review, "prices": prices}
    workers = Workers(jobs, progress)
    found = rank_rules(source, workers, model=model, alpha=alpha, runs=runs, seed=seed, **priced)
    found.table.attrs |= {"notes": list(found.notes), "warnings": list(found.warnings)}
    return found.table


def rank_rules(
    source: Any,
    workers: Workers,
    *,
    model: Any,
    alpha: float,
    runs: int,
    seed: int,
    price_wrong: float | None,
    price_review: float | None,
    prices: Any,
    search: str = "exact",
) -> Ranking:
    """As `compare`, with all that can be said of the table."""
    dataset = as_dataset(source, workers.progress)
    prices = read_prices(dataset.hierarchy, price_wrong, price_review, prices)
    is_genetic = search == "genetic"
    experiment = repeat(dataset, model, runs, seed, [alpha], workers, is_genetic, prices=prices)
    return Ranking(experiment, alpha, dataset.card.name)
