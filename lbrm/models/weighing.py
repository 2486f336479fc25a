"""Weighing a blend's members on held-out rows, and leaving out those that do not pay."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm.models.blend import branch_scores

#: A gain in log-likelihood that two useless weights reach once in fifty times.
_BEYOND_CHANCE = 4.0
_MOST_STEPS = 30


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows on which members are weighed."""

    truth: Ints  # each row's class
    weights: Floats
    #: Rows × classes, added to the weighted scores. It is −∞ for a class that is ruled out.
    offset: Floats


@dataclass(frozen=True, eq=False)
class Weighing:
    """The weights of least held-out log loss, with a weak pull towards 0."""

    members: list[int]  # positions among those that were offered
    weights: Floats  # members × 2: of its scores, and of its branch scores
    size_weight: float  # of the logarithm of a class's size
    loss: float
    #: For each member, about how much the loss would rise without it.
    gains: Floats

    @classmethod
    def of(cls, terms: Floats, members: list[int], held: HeldOut) -> Self:
        """For some of the members that `terms_of` was given."""
        terms = terms[[*(2 * member + half for member in members for half in (0, 1)), -1]]
        spread = terms.std(axis=2).mean(axis=1)
        spread[spread < 1e-6] = np.inf
        terms /= spread[:, None, None]
        weights, loss, hessian = _newton(terms, held)
        covariance = np.linalg.inv(hessian)
        pairs = (slice(2 * at, 2 * at + 2) for at in range(len(members)))
        gains = [weights[p] @ np.linalg.solve(covariance[p, p], weights[p]) / 2 for p in pairs]
        weights /= spread
        return cls(members, weights[:-1].reshape(-1, 2), weights[-1], loss, np.array(gains))

    def beats(self, other: "Weighing", least_gain: float) -> bool:
        """Whether it has clearly less loss, by at least that share."""
        return other.loss - self.loss > max(_BEYOND_CHANCE, least_gain * other.loss)


def terms_of(scores: Sequence[Floats], branches: Ints, log_sizes: Floats) -> Floats:
    """Terms × rows × classes: each member's scores and branch scores, and then the sizes."""
    terms = np.empty((2 * len(scores) + 1, *scores[0].shape), np.float32)
    for at, own in enumerate(scores):
        terms[2 * at], terms[2 * at + 1] = own, branch_scores(own, branches)
    terms[-1] = log_sizes
    return terms


def weigh(terms: Floats, held: HeldOut, least_gain: float, kept: int = 0) -> Weighing:
    """Drop the weakest member until each saves ``least_gain`` of the loss.

    The first ``kept`` members stay in any case.
    """
    members = list(range(len(terms) // 2))
    while True:
        weighing = Weighing.of(terms, members, held)
        gains = weighing.gains[kept:]
        if not len(gains) or gains.min() > max(_BEYOND_CHANCE, least_gain * weighing.loss):
            return weighing
        weakest = members[kept + int(gains.argmin())]
        members = [member for member in members if member != weakest]


def _newton(terms: Floats, held: HeldOut) -> tuple[Floats, float, Floats]:
    """The weights, their loss, and its Hessian."""
    flat, rows = terms.reshape(len(terms), -1), np.arange(len(held.truth))
    hits = terms[:, rows, held.truth] @ held.weights

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        logits = (weights.astype(np.float32) @ flat).reshape(held.offset.shape) + held.offset
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits.clip(-40))  # smaller ones would be subnormal, and slow
        totals = odds.sum(axis=1)
        surprise = held.weights @ (np.log(totals) - logits[rows, held.truth])
        return float(surprise + weights @ weights), odds / totals[:, None]

    weights = np.zeros(len(terms))
    loss, fitted = evaluate(weights)
    for _ in range(_MOST_STEPS):
        means = np.einsum("trc,rc->tr", terms, fitted)
        centred = terms - means[:, :, None]
        centred *= np.sqrt(fitted * held.weights[:, None].astype(np.float32))
        centred = centred.reshape(flat.shape)
        hessian = centred @ centred.T + 2 * np.eye(len(terms))
        gradient = means @ held.weights - hits + 2 * weights
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-3 * max(loss, 1):
            break
        before = loss
        for length in 0.5 ** np.arange(_MOST_STEPS):
            loss, fitted = evaluate(trial := weights - length * step)
            if loss <= before:
                break
        weights = trial
    return weights, loss, hessian
