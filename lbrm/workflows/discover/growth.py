"""The recursion: cluster the classes, then each cluster, until a stop condition holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from lbrm._utils import limits
from lbrm._utils.arrays import Bools, Ints, Matrix
from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import note
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import ADDED_ROOT, Hierarchy
from lbrm.models.learners import Learner
from lbrm.workflows.discover.clustering import CLUSTERINGS, Bounds, bayes_clusters, genetic_clusters
from lbrm.workflows.discover.risk import OutOfFold, random_subproblems, restrict

MOST_CLASSES = 1_000
_PROBES = 8
_MOST_COPIES = 8  # on any one level, a class is in at most this many groups on average

#: A set of classes, in rising order.
Group: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Settings:
    clustering: str = "bayes"
    #: A group is not split if it has this many classes or fewer, …
    min_classes: int = 2
    #: … if its classifier errs no more often than this, …
    min_error: float = 0.01
    #: … or if this many levels of groups lie above its classes already.
    max_depth: int = 6

    def __post_init__(self) -> None:
        if self.clustering not in CLUSTERINGS:
            raise InputError(f"the clustering is bayes or genetic, not {quote(self.clustering)}.")
        if self.min_classes < 2 or not 0 <= self.max_depth <= 20 or not 0 <= self.min_error <= 1:
            raise InputError(
                "groups need at least 2 classes, an error from 0 to 1 and a depth from 0 to 20."
            )


@dataclass(frozen=True, eq=False)
class Grown:
    #: The root classifier's evidence, and its clusters (none, if it was not split).
    out_of_fold: OutOfFold
    clusters: Bools
    #: Each group's parts, the root's first. A part of one class is a leaf.
    parts: dict[Group, list[Group]]
    not_weak: list[Group]

    def hierarchy(self, ids: Sequence[str], names: Sequence[str]) -> Hierarchy:
        """``ids`` and ``names`` are the classes'; those not grown go under the root."""
        root, *groups = self.parts
        keys: dict[Group, str] = {(one,): key for one, key in enumerate(ids)}
        titles = dict(zip(ids, names, strict=True))
        taken = Counter(name.casefold() for name in (*ids, *names))
        for group in (root, *groups):
            title = ADDED_ROOT if group is root else self._title(group, names)
            while taken[title.casefold()]:
                title += "′"
            taken[title.casefold()] += 1
            keys[group] = titles[title] = title
        edges = [(keys[group], keys[part]) for group, parts in self.parts.items() for part in parts]
        edges += [(keys[root], key) for key in ids[len(root) :]]
        return Hierarchy.from_edges(edges, titles)

    def _title(self, group: Group, names: Sequence[str]) -> str:
        largest = [names[one] for one in sorted(group, key=lambda one: -self.out_of_fold.rows[one])]
        if len(group) <= 3:
            return " or ".join(largest)
        return f"{largest[0]}, {largest[1]} and {len(group) - 2} more"

    def notes(self, names: Sequence[str]) -> list[str]:
        if len(self.clusters):
            return self.weakness(names)
        flat = (
            f"The classes were not grouped: there are {self.out_of_fold.size}, and one classifier "
            f"errs on {self.out_of_fold.error:.1%} of rows, which already meets the stop condition."
        )
        return [flat, *self.weakness(names)]

    def weakness(self, names: Sequence[str]) -> list[str]:
        what = "The learner is not even weak (it does no better than guessing) at some nodes"
        return [
            note(what, len(self.not_weak), "node", self._title(group, names))
            for group in self.not_weak[:1]
        ]


def grow(
    learner: Learner, inputs: Matrix, classes: Ints, settings: Settings, seed: int, workers: Workers
) -> Grown:
    """``classes`` are numbered from 0, and each has rows."""
    size = int(classes.max()) + 1
    if size < 2:
        raise InputError("the training rows have only one class, so there is nothing to group.")
    limits.at_most(size, MOST_CLASSES, "classes to group", "Discover within one part of the data.")
    limits.require_memory(40 * len(classes) * size, "learning a hierarchy", "Use fewer rows.")
    gather = partial(_gather, learner, inputs, classes, seed)
    sets = [np.ones(size, bool), *random_subproblems(size, _PROBES, np.random.default_rng(seed))]
    tasks = (partial(gather, members) for members in sets)
    root, *probes = workers.stage(0, 0.25).run(tasks, len(sets), "Finding what the root confuses")
    root = root.with_gain(np.array(sets[1:]), np.array([probe.error for probe in probes]))

    parts: dict[Group, list[Group]] = {}
    level, not_weak, root_clusters = [tuple(range(size))], [], np.empty((0, size), bool)
    for depth in range(settings.max_depth + 1):
        growth = min(1.5, _MOST_COPIES * size / max(sum(map(len, level)), 1))
        divide = partial(_divide, gather, root, settings, max(growth, 1.0), depth, seed)
        stage = workers.stage(
            *(0.25 + 0.75 * np.array([depth, depth + 1]) / (settings.max_depth + 1))
        )
        results = stage.run(
            (partial(divide, group) for group in level), len(level), f"Grouping level {depth + 1}"
        )
        for group, (clusters, is_weak) in zip(level, list(results), strict=True):
            chosen = clusters if len(clusters) else np.eye(len(group), dtype=bool)
            parts[group] = [tuple(np.array(group)[members].tolist()) for members in chosen]
            if not is_weak:
                not_weak.append(group)
            root_clusters = root_clusters if depth else clusters
        below = dict.fromkeys(part for group in level for part in parts[group])
        level = [part for part in below if len(part) > 1 and part not in parts]
    return Grown(root, root_clusters, parts, not_weak)


def _gather(
    learner: Learner, inputs: Matrix, classes: Ints, seed: int, members: Bools
) -> OutOfFold:
    return OutOfFold.gather(learner, *restrict(inputs, classes, members), seed)


def _divide(
    gather: "partial[OutOfFold]",
    root: OutOfFold,
    settings: Settings,
    growth: float,
    depth: int,
    seed: int,
    group: Group,
) -> tuple[Bools, bool]:
    """A group's clusters, if it is to have any, and whether its learner is at least weak."""
    own = gather(np.isin(np.arange(root.size), group)) if depth else root
    out_of_fold = OutOfFold(own.probabilities, own.counts, root.gain)
    bounds = Bounds(len(group), growth)
    clusters = np.empty((0, len(group)), bool)
    if (
        depth < settings.max_depth
        and len(group) > settings.min_classes
        and out_of_fold.error > settings.min_error
    ):
        genetic = settings.clustering == "genetic"
        clusters = (
            genetic_clusters(out_of_fold, bounds, seed)
            if genetic
            else bayes_clusters(out_of_fold, bounds)
        )
    return clusters, out_of_fold.is_weak
