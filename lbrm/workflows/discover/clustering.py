"""Two ways to group K classes into overlapping clusters: the matrix F, clusters × K."""

import math
from dataclasses import dataclass

import numpy as np

from lbrm._utils.arrays import Bools, Floats
from lbrm._utils.evolution import evolve
from lbrm.workflows.discover.risk import OutOfFold

#: Each clustering, with a line on it.
CLUSTERINGS = {
    "bayes": "Groups the classes that hide behind the same answers, by Bayes’ law.",
    "genetic": "Starts there, and searches for the groups of least estimated risk.",
}
_STRAYING = 0.2  # a class joins a cluster in which this share of its rows is answered
_POPULATION = 24
_GENERATIONS = 60


@dataclass(frozen=True)
class Bounds:
    """What keeps the recursion finite: clusters shrink, and overlap is rationed."""

    classes: int
    #: The most that the clusters' sizes may sum to, as a multiple of K.
    growth: float = 1.5

    @property
    def clusters(self) -> int:
        return max(2, round(math.sqrt(self.classes)))

    @property
    def largest(self) -> int:
        return max(2 * self.classes // 3, (self.classes + 1) // 2)

    @property
    def memberships(self) -> int:
        return int(self.growth * self.classes)

    def allow(self, clusters: Bools) -> bool:
        return bool(
            clusters.any(axis=0).all()
            and clusters.sum(axis=1).max() <= self.largest
            and clusters.sum() <= self.memberships
        )


def bayes_clusters(out_of_fold: OutOfFold, bounds: Bounds) -> Bools:
    """Merge classes that share answers, then let each join other clusters that it strays into."""
    joint = out_of_fold.misclassification * out_of_fold.rows[:, None] / out_of_fold.rows.sum()
    posterior = joint / np.maximum(joint.sum(axis=0), 1e-300)  # P(true | predicted)
    # The chance that a row is of class i, and that another with the same answer is of class j.
    affinity = joint @ posterior.T
    np.fill_diagonal(affinity, 0)
    clusters = _merge(affinity, bounds)
    strays = (clusters @ joint.T) * ~clusters  # each class's rows that are answered in each cluster
    share = strays / joint.sum(axis=1)
    for cluster, one in zip(
        *np.unravel_index(np.argsort(-strays, None, "stable"), strays.shape), strict=True
    ):
        if share[cluster, one] >= _STRAYING:
            clusters[cluster, one] = True
            clusters[cluster, one] = bounds.allow(clusters)
    return np.unique(clusters, axis=0)[::-1]


def _merge(affinity: Floats, bounds: Bounds) -> Bools:
    """Greedily, by how far two clusters' affinity exceeds what chance would give (modularity)."""
    degrees = affinity.sum(axis=1)
    excess = affinity - np.outer(degrees, degrees) / max(degrees.sum(), 1e-300)
    clusters, sizes = np.eye(len(affinity), dtype=bool), np.ones(len(affinity))
    while (left := np.count_nonzero(sizes)) > 2:
        together = sizes[:, None] + sizes
        usable = (together <= bounds.largest) & np.outer(sizes > 0, sizes > 0)
        np.fill_diagonal(usable, False)
        merit = np.where(usable, excess - 1e-12 * together, -np.inf)
        one, other = np.unravel_index(merit.argmax(), merit.shape)
        if not usable.any() or (merit[one, other] <= 0 and left <= 1.5 * bounds.clusters):
            break
        clusters[one] |= clusters[other]
        sizes[one], sizes[other] = together[one, other], 0
        excess[one] += excess[other]
        excess[:, one] += excess[:, other]
    return clusters[sizes > 0]


def genetic_clusters(out_of_fold: OutOfFold, bounds: Bounds, seed: int) -> Bools:
    """Evolve F from the Bayes clusters, which survive unless something beats them."""
    random, start = np.random.default_rng(seed), bayes_clusters(out_of_fold, bounds)
    start = np.vstack(
        [start, np.zeros((max(0, bounds.clusters - len(start)), bounds.classes), bool)]
    )

    def read(genes: Floats) -> Bools:
        clusters = genes.reshape(start.shape) > 0.5
        return np.unique(clusters[clusters.any(axis=1)], axis=0)[::-1]

    def breed(one: Floats, other: Floats) -> Floats:
        first, second = (genes.reshape(start.shape) > 0.5 for genes in (one, other))
        child = np.where(random.random(bounds.classes) < 0.5, first, second)
        for _ in range(random.integers(1, 4)):
            cluster, member = random.integers(start.shape)
            if random.random() < 0.5:  # a move, rather than one membership more or less
                child[:, member] = False
            child[cluster, member] = not child[cluster, member]
        return (child if bounds.allow(child) else first).ravel().astype(float)

    first = start.ravel().astype(float)
    population = np.array([first, *(breed(first, first) for _ in range(_POPULATION - 1))])
    # Of equal risks, fewer memberships are simpler.
    genes, _ = evolve(
        population,
        lambda g: out_of_fold.ensemble_risk(read(g)) + 1e-9 * g.sum(),
        breed,
        _GENERATIONS,
        random,
    )
    return min(read(first), read(genes), key=out_of_fold.ensemble_risk)
