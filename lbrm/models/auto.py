"""The ``auto`` model: choose members for the kinds of column, and weigh them out of fold."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy import optimize, sparse, special

from lbrm.base.arrays import Floats, Ints, Matrix
from lbrm.base.parallel import Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.data.features import Features
from lbrm.models import logistic, members
from lbrm.models.blend import BlendModel, Member, branch_scores
from lbrm.models.encoder import Encoder, Vocabulary, side_by_side
from lbrm.models.per_node import fit_routers

_FOLDS = 4
_ENOUGH_HELD = 1_000  # rows on which to weigh the members; no more folds are trained
_MOST_HELD_CELLS = 3_000_000  # rows × classes on which the weights are fitted
_WIDEST_TABLE = 5_000  # columns; wider tables get linear members only
_ANALYSERS = ("words", "phrases", "letters", "ends")

#: The blocks that a member reads, and how it is fitted; None means a classifier at each node.
Plan: TypeAlias = tuple[tuple[int, ...], Callable[[Matrix, Ints, Floats | None, int], Any] | None]


def fit_auto(
    hierarchy: Hierarchy,
    features: Features,
    labels: Ints,
    seed: int,
    workers: Workers,
    row_weights: Floats | None = None,
    groups: Ints | None = None,
) -> BlendModel:
    workers.report(0, "Preparing the columns")
    encoders: list[Encoder | Vocabulary] = [
        Encoder.fit(features, "ranks", lambda _: {}),
        Encoder.fit(features, "standard", lambda _: {}),
        *(
            Vocabulary.fit(n, features.words[n], kind)
            for n in features.schema.texts
            for kind in _ANALYSERS
        ),
    ]
    blocks = [encoder.encode(features) for encoder in encoders]
    classes, of_row, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    plans = _plans(blocks) if len(classes) > 1 else []
    fold = logistic.folds_of(of_row, _FOLDS, seed, groups)
    tried = min(_FOLDS, math.ceil(_FOLDS * _ENOUGH_HELD / len(labels)))
    helds = [np.flatnonzero(fold == k) for k in range(tried)]
    helds = [
        held[sizes[of_row[held]] > 1][: _MOST_HELD_CELLS // len(classes) // len(helds)]
        for held in helds
    ]
    helds = [held for held in helds if len(held)]

    fit = partial(_fit_member, hierarchy, blocks, labels, row_weights, groups, seed)
    score = partial(_held_scores, fit, hierarchy, blocks, classes)
    tasks: list[Callable[[], Any]] = [partial(fit, plan, np.arange(len(labels))) for plan in plans]
    for held in helds:
        others = np.flatnonzero(fold != fold[held[0]])
        tasks += [partial(score, plan, others, held) for plan in plans]
    results = list(workers.stage(0.03, 0.97).run(tasks, len(tasks), "Training the blend’s members"))

    branches = _branches(hierarchy, classes)
    held_scores = [
        np.concatenate(results[at :: len(plans)][1:]) for at in range(len(plans) if helds else 0)
    ]
    held_rows = np.concatenate([labels[:0], *helds])
    truth = of_row[held_rows]
    counts = np.ones(len(truth)) if row_weights is None else row_weights[held_rows]
    weights, bias = _weigh(
        held_scores, branches, np.log(np.bincount(of_row, row_weights)), truth, counts, len(plans)
    )
    return BlendModel(
        tuple(encoders), tuple(results[: len(plans)]), classes, branches, weights, bias
    )


def _plans(blocks: list[Matrix]) -> list[Plan]:
    """Blocks 0 and 1 are the table, as ranks and standardised; each text has `_ANALYSERS`."""
    ranks, standard, width = (0,), (1,), blocks[0].shape[1]
    words, phrases, letters, ends = (
        tuple(
            block for block in range(2 + at, len(blocks), len(_ANALYSERS)) if blocks[block].shape[1]
        )
        for at in range(len(_ANALYSERS))
    )
    plans: list[Plan] = [(ranks * (width > 0) + words, None)]
    if 0 < width <= _WIDEST_TABLE:
        plans += [
            (standard, members.network),
            (ranks, partial(members.trees, share=0.4 * (width <= 100))),
            (standard, partial(members.fourier_ridge, kernel="gauss")),
            (ranks, partial(members.fourier_ridge, kernel="laplace")),
        ]
    if sparse.issparse(blocks[0]) and width:
        plans.append((standard, partial(members.linear_svm, c=0.1)))
    plans += [
        (letters, partial(members.linear_svm, c=1.0)),
        (phrases, members.naive_bayes),
        (letters, members.naive_bayes),
        (phrases + letters + ends, partial(members.naive_bayes, complement=True)),
        (phrases + letters + ends, partial(members.linear_svm, c=0.3)),
    ]
    return [plan for plan in plans if plan[0]]


def _fit_member(
    hierarchy: Hierarchy,
    blocks: list[Matrix],
    labels: Ints,
    weights: Floats | None,
    groups: Ints | None,
    seed: int,
    plan: Plan,
    rows: Ints,
) -> Member:
    used, learner = plan
    inputs = side_by_side([blocks[block][rows] for block in used])
    classes, of_row = np.unique(labels[rows], return_inverse=True)
    weights = None if weights is None else weights[rows]
    if learner is None or len(classes) < 2:
        routers = fit_routers(
            hierarchy,
            inputs,
            labels[rows],
            partial(logistic.fit_tuned, one_fold=True),  # the blend calibrates it again
            seed,
            Workers(1),
            weights=weights,
            row_groups=None if groups is None else groups[rows],
        )
        return Member(used, routers, classes)
    return Member(used, learner(inputs, of_row, weights, seed), classes)


def _held_scores(
    fit: Callable[[Plan, Ints], Member],
    hierarchy: Hierarchy,
    blocks: list[Matrix],
    classes: Ints,
    plan: Plan,
    rows: Ints,
    held: Ints,
) -> Floats:
    return fit(plan, rows).scores(hierarchy, [block[held] for block in blocks], classes)


def _branches(hierarchy: Hierarchy, classes: Ints) -> Ints:
    lineages = [hierarchy.lineage(node) for node in classes]
    levels = range(1, max(map(len, lineages)) - 1)
    table = [[lineage[min(level, len(lineage) - 1)] for lineage in lineages] for level in levels]
    return np.array(table, dtype=int).reshape(len(levels), len(classes))


def _weigh(
    scores: list[Floats],
    branches: Ints,
    log_sizes: Floats,
    truth: Ints,
    counts: Floats,
    n_members: int,
) -> tuple[Floats, Floats]:
    """The weights and bias of least out-of-fold log loss, with a weak pull towards 0."""
    if not scores:  # no class has a second row to be tested on
        return np.tile([1 / max(n_members, 1), 0.0], (n_members, 1)), log_sizes
    terms = np.stack(
        [
            *(term for own in scores for term in (own, branch_scores(own, branches))),
            np.broadcast_to(log_sizes, scores[0].shape),
        ]
    )
    spread = np.array([term.std(axis=1).mean() for term in terms])
    spread[spread < 1e-9] = np.inf
    terms /= spread[:, None, None]
    hits = terms[:, np.arange(len(truth)), truth] @ counts

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = np.einsum("t,trc->rc", weights, terms)
        totals = special.logsumexp(logits, axis=1)
        expected = np.einsum("rc,trc->t", counts[:, None] * np.exp(logits - totals[:, None]), terms)
        return counts @ totals + weights @ (weights - hits), expected - hits + 2 * weights

    found = optimize.minimize(loss, np.zeros(len(terms)), jac=True, method="L-BFGS-B", tol=1e-7)
    weights = found.x / spread
    return weights[:-1].reshape(-1, 2), weights[-1] * log_sizes
