"""The paper's genetic search for λ (Algorithm 1), beside the exact minimum."""

import math
from dataclasses import dataclass

import numpy as np

from lbrm._utils.arrays import Floats
from lbrm._utils.evolution import evolve
from lbrm.studies.study import Study

_POPULATION = 40
_GENERATIONS = 40


@dataclass(frozen=True, eq=False)
class Search:
    parameter: float
    #: The least validation WTIE at the start and after each generation.
    history: Floats
    exact_wtie: float
    #: The range of λ that was searched, besides 0.
    searched: tuple[float, float]


def genetic_search(study: Study, rule: str, alpha: float) -> Search:
    """Evolve log λ, from just below the least positive breakpoint to just above the greatest."""
    curve, random = study.curve(rule), np.random.default_rng(study.seed)
    logs = np.log(np.clip(curve.starts[curve.starts > 0], 1e-300, 1e300))
    logs = logs if len(logs) else np.zeros(1)
    low, high = logs[0] - 0.1, logs[-1] + 0.1

    def wtie(parameter: float) -> float:
        return float(curve.at(np.array([parameter])).wtie(alpha)[0])

    def breed(one: Floats, other: Floats) -> Floats:
        # Mutations of every size, since breakpoints are dense in places and sparse in others.
        jump = random.normal() * 10 ** random.uniform(-2.5, 0.5)
        return np.clip(one + random.choice([0, random.random()]) * (other - one) + jump, low, high)

    first = np.quantile(logs, np.linspace(0, 1, _POPULATION))
    first[[0, -1]] = low, high
    genes, history = evolve(
        first[:, None], lambda g: wtie(math.exp(g[0])), breed, _GENERATIONS, random
    )
    return Search(
        min(0.0, math.exp(genes[0]), key=wtie),
        np.minimum(history, wtie(0.0)),
        wtie(curve.best(alpha)),
        (math.exp(low), math.exp(high)),
    )


def paper_bounds(study: Study) -> tuple[float, float]:
    """Equations (15) and (16), for reference: the first is negative, the second may be infinite."""
    tree, least = study.hierarchy, math.inf
    widths = np.diff(tree.first_edge)
    for beliefs in study.validation.beliefs():
        walk = beliefs.descent
        least = min(least, float(walk.entropy[widths[walk.nodes[:, :-1]] > 1].min()))
    leaves = len(tree.leaves)
    lower = -math.log(leaves / (leaves - 1)) / math.log(widths.max())
    return lower, math.log(leaves) / least if least > 0 else math.inf
