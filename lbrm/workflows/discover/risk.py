"""What a classifier confuses, and from that the risk of subproblems that were never trained."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm.models.learners import Learner
from lbrm.models.logistic import folds_of
from lbrm.models.per_node import Router, fit_router

_FOLDS = 3


def fit_classes(learner: Learner, inputs: Matrix, classes: Ints, size: int, seed: int) -> Router:
    """One classifier for the classes 0 to ``size`` − 1."""
    identity = sparse.eye_array(size, format="csr")
    return fit_router(learner, inputs, identity[classes], identity, seed)


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """A classifier's out-of-fold output on K classes. Rows with equal output are counted once."""

    probabilities: Floats  # outputs × K
    counts: Floats  # outputs × K: how many rows of each class got that output
    #: γ: a classifier for k of the K classes errs (k / K)^γ times as often on them as this one.
    gain: float = 0.0

    @classmethod
    def gather(cls, learner: Learner, inputs: Matrix, classes: Ints, size: int, seed: int) -> Self:
        fold, found = folds_of(classes, _FOLDS, seed), np.zeros((len(classes), size))
        for held in (fold == k for k in np.unique(fold)):
            router = fit_classes(learner, inputs[~held], classes[~held], size, seed)
            found[held] = router.probabilities(inputs[held])
        outputs, of_row = np.unique(found.astype(np.float32), axis=0, return_inverse=True)
        counts = np.zeros(outputs.shape)
        np.add.at(counts, (of_row, classes), 1)
        # Between classes that get no probability at all, the larger is the better guess.
        return cls(outputs + 1e-9 * counts.sum(axis=0) / len(classes), counts)

    @property
    def size(self) -> int:
        return int(self.counts.shape[1])

    @cached_property
    def rows(self) -> Floats:
        """Of each class."""
        return self.counts.sum(axis=0)

    @cached_property
    def misclassification(self) -> Floats:
        """M: the share of each class's rows (down) that is answered as each class (across)."""
        answered = np.zeros((self.size, self.size))
        np.add.at(answered, self.probabilities.argmax(axis=1), self.counts)
        return answered.T / self.rows[:, None]

    @property
    def error(self) -> float:
        return self.restricted_error(np.ones(self.size, dtype=bool))

    @property
    def is_weak(self) -> bool:
        """Whether the true class comes first more often than 1 / K, beyond noise."""
        chance = 1 / self.size
        noise = np.sqrt(chance * (1 - chance) * np.sum(1 / self.rows)) / self.size
        return bool(self.misclassification.diagonal().mean() > chance + 2 * noise)

    def restricted_error(self, members: Bools) -> float:
        """The error on the members' rows, when only members may be answered."""
        columns = np.flatnonzero(members)
        answers = columns[self.probabilities[:, columns].argmax(axis=1)]
        return float(
            1 - self.counts[np.arange(len(answers)), answers].sum() / self.rows[members].sum()
        )

    def subproblem_risk(self, members: Bools) -> float:
        """The estimated error of a classifier trained on the members alone."""
        return self.restricted_error(members) * float(members.mean()) ** self.gain

    def naive_risk(self, members: Bools) -> float:
        """The same from M alone: its rows and columns for the members, scaled to sum to 1."""
        part = self.misclassification[np.ix_(members, members)]
        total = part.sum(axis=1)
        chance = np.full(len(part), 1 / len(part))
        hits = np.divide(part.diagonal(), total, out=chance, where=total > 0)
        return float(1 - np.average(hits, weights=self.rows[members]))

    def ensemble_risk(self, clusters: Bools) -> float:
        """The estimated error with a child for each of the clusters (F, clusters × K).

        A row errs if its heaviest cluster lacks its class, and else at that cluster's risk.
        """
        heaviest = (self.probabilities @ (clusters / clusters.sum(axis=0)).T).argmax(axis=1)
        found = np.bincount(heaviest, (self.counts * clusters[heaviest]).sum(axis=1), len(clusters))
        safe = [1 - self.subproblem_risk(members) for members in clusters]
        return float(1 - found @ safe / self.rows.sum())

    def with_gain(self, probes: Bools, errors: Floats) -> Self:
        """Fit γ to the out-of-fold errors of a few subproblems that were really trained."""
        base = np.array([self.restricted_error(members) for members in probes])
        gains = np.linspace(0, 1.5, 151)
        misfit = (base * probes.mean(axis=1) ** gains[:, None] - errors) ** 2
        return replace(self, gain=float(gains[misfit.sum(axis=1).argmin()]))


def random_subproblems(size: int, number: int, random: np.random.Generator) -> Bools:
    """Sets of classes, of every size that a cluster may have; number × K."""
    sizes = random.integers(2, max(2, 2 * size // 3) + 1, number)
    return random.permuted(np.arange(size) < sizes[:, None], axis=1)


def restrict(inputs: Matrix, classes: Ints, members: Bools) -> tuple[Matrix, Ints, int]:
    """A subproblem's inputs, its classes numbered anew from 0, and how many there are."""
    rows = np.flatnonzero(members[classes])
    return inputs[rows], (np.cumsum(members) - 1)[classes[rows]], int(members.sum())
