"""From a batch, its decisions and a model to the sums from which its totals follow.

A decided line is known, with all its rows. The other lines are predicted. The audit's lines that it
drew just once stand for those, as in Good and Turing's estimate: one draw less, and they would be
among them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils import limits
from lbrm._utils.arrays import Bools, Floats, Ints, Matrix
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT, Hierarchy
from lbrm.core.intervals import Weighting
from lbrm.core.prices import needs_review
from lbrm.core.totals import Sums, with_nodes
from lbrm.dataset.copies import is_repeated_whole
from lbrm.project.batches import Batch
from lbrm.project.decisions import State
from lbrm.project.project import Project
from lbrm.studies.study import Study
from lbrm.workflows.projects.batch_lines import BatchLines
from lbrm.workflows.review.drawing import answer_lines, worth

_LEAST_CHANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Domains:
    names: list[str]
    #: Sparse, domains × lines: the weight of each line's rows in each.
    weights: Matrix
    #: For each line, its chance of being drawn, up to a factor.
    chances: Floats

    @classmethod
    def of(
        cls, lines: BatchLines, by: "pd.Series[str]", weights: Floats, groups: Ints | None
    ) -> "Domains":
        """``by``, ``weights`` and ``groups`` are the rows'. The audit draws groups alike."""
        domains, names = pd.factorize(by, sort=True)
        shape = len(names), len(lines.sizes)
        of_row = np.ones(len(by)) if groups is None else 1 / np.bincount(groups)[groups]
        chances = np.bincount(lines.of_row, of_row).astype(float)
        if is_repeated_whole(lines.sizes):
            chances = chances / lines.sizes
        return cls(
            list(names), sparse.csc_array((weights, (domains, lines.of_row)), shape), chances
        )


def unspoilt_round(project: Project, batch: Batch) -> int | None:
    """The latest that has seen no decision on the batch. Its classes may be earlier ones."""
    first = project.decisions.first_on(batch.id)
    rounds = (x.number for x in project.rounds() if first is None or x.last_decision < first)
    return max(rounds, default=None)


def sums_by_domain(
    project: Project, lines: BatchLines, domains: Domains, study: Study | None, workers: Workers
) -> Iterator[Sums]:
    """Without a ``study``, every leaf is predicted to be as likely as any other."""
    tree, weights = project.classes.hierarchy, domains.weights
    is_reached = _reached(project, lines, study, workers)
    draws = lines.draws if study else lines.draws + _beyond_the_audit(lines)
    is_settled, is_sampled = is_reached | (draws > 0), ~is_reached & (draws == 1)
    predicted, variance = np.zeros((2, len(domains.names), len(tree) + 1))
    settled, decided = np.zeros((2, 3, *predicted.shape))
    residuals, start = [], 0
    for chances in _chances(project, lines, study, workers):
        span = slice(start, start := start + len(chances))
        guess = _narrowed(tree, chances, lines.remembered[span])[0]
        truths = _narrowed(tree, chances, lines.resolved[span])
        own, is_rest = weights[:, span], ~is_settled[span, None]
        settled += [own @ (truth * ~is_rest) for truth in truths]
        decided += [own @ (truth * lines.is_resolved[span, None]) for truth in truths]
        predicted += own @ (guess * is_rest)
        variance += own @ (guess * (1 - guess) * is_rest)
        residuals.append([(truth - guess)[is_sampled[span]] for truth in truths])
    by_domain, every_residual = weights.tocsr(), np.concatenate(residuals, axis=1)
    for at in range(len(domains.names)):
        own = by_domain[[at]].toarray()[0]
        stands_for = own / domains.chances
        sample, rest = Weighting(stands_for[is_sampled]), Weighting(own[~is_settled])
        expected = _expected_rows(stands_for, domains.chances, ~is_settled, is_sampled)
        yield Sums(
            *(
                float(own.sum()),
                settled[:, at],
                decided[:, at],
                float(own[~lines.is_resolved].sum()),
            ),
            *(rest, predicted[at], variance[at].clip(0)),
            *(sample, every_residual, min(sample.effective_rows, expected)),
        )


def _expected_rows(weights: Floats, chances: Floats, is_rest: Bools, is_sampled: Bools) -> float:
    """Kish's effective rows, by the weights of the rest: a sample may lack the heaviest rows."""
    is_rest = is_rest & (weights > 0)
    if not is_rest.any():
        return np.inf
    mean, square = (np.average(weights[is_rest] ** x, weights=chances[is_rest]) for x in (1, 2))
    return float(np.count_nonzero(weights[is_sampled]) * mean**2 / square)


def _beyond_the_audit(lines: BatchLines) -> Bools:
    """A queue that no model has ordered goes on at random, once every repeated line is decided."""
    is_open = ~lines.is_resolved
    if (lines.sizes[is_open] > 1).any() or lines.is_remembered.any():
        return np.zeros(len(is_open), bool)
    is_before = lines.order < lines.order[is_open].min(initial=lines.batch.rows)
    return is_before & (lines.sizes == 1) & (lines.draws == 0)


def _reached(project: Project, lines: BatchLines, study: Study | None, workers: Workers) -> Bools:
    """The lines at the top of the queue's order, down to the first that nobody has decided.

    The audit has no part in that order, so its rows among them would be known without it too.
    """
    is_wanted, priority = ~lines.is_remembered, lines.sizes.astype(float)
    if study:
        predictor = study.predictor(study.policy or study.choose())
        table = project.batches.table(lines.batch, lines.shown)
        found = answer_lines(predictor, table, lines.batch, workers)
        is_wanted &= needs_review(study.hierarchy, predictor.policy.prices)[found.answers]
        priority *= worth(study.hierarchy, predictor.policy, found)
    return is_wanted & (priority > priority[is_wanted & ~lines.is_resolved].max(initial=-1))


def _chances(
    project: Project, lines: BatchLines, study: Study | None, workers: Workers
) -> Iterator[Floats]:
    """Lines × leaves, a chunk at a time."""
    if study:
        predictor = study.predictor(study.policy or study.choose())
        table = project.batches.table(lines.batch, lines.shown)
        rows = predictor.read(table, lines.batch.decimal, workers=workers)
        shares = _onto_present_leaves(project, study)
        yield from (chunk @ shares for chunk in predictor.each(rows, _leaves, workers))
        return
    leaves = len(project.classes.hierarchy.leaves)
    for start in range(0, len(lines.shown), size := max(1, limits.CHUNK_CELLS // leaves)):
        yield np.full((len(lines.shown[start : start + size]), leaves), 1 / leaves)


def _onto_present_leaves(project: Project, study: Study) -> Matrix:
    """Sparse, the study's leaves × today's. A split leaf is shared out evenly."""
    tree, old, every = project.classes.hierarchy, study.hierarchy, project.classifications
    present, nodes = every.present, dict(zip(tree.paths, range(len(tree)), strict=True))
    if study.revisions == present.number and len(old) == len(tree):
        return sparse.eye_array(len(tree.leaves), format="csr")
    cells = [
        (at, tree.label_nodes[nodes[present.hierarchy.answer_paths[place]]])
        for at, path in enumerate(old.answer_paths[old.leaves])
        for place in every.places_of(path, study.revisions, present) or [ROOT]
    ]
    places = sparse.csr_array(
        (np.ones(len(cells)), np.transpose(cells)), (len(old.leaves), len(tree))
    )
    below = places @ tree.leaf_sets
    return sparse.diags_array(1 / below.sum(axis=1)) @ below


def _leaves(beliefs: Beliefs) -> Floats:
    return beliefs.leaves


def _narrowed(tree: Hierarchy, chances: Floats, resolved: pd.DataFrame) -> list[Floats]:
    """Lines × columns, by what people have said: the chance of each, and its least and most.

    The model shares a broad decision out among its leaves, and a dispute among its choices.
    """
    allowed = tree.leaf_sets[resolved["node"].to_numpy()].toarray()
    for row in np.flatnonzero(resolved["choices"].map(bool, na_action="ignore").eq(True)):
        allowed[row] = tree.leaf_sets[resolved["choices"].iloc[row]].sum(axis=0) > 0
    allowed = allowed * (resolved["state"] != State.UNCODABLE).to_numpy()[:, None]
    has_none = ~allowed.any(axis=1, keepdims=True)
    narrowed = np.hstack([allowed * (chances + _LEAST_CHANCE), has_none])
    within = with_nodes(tree, np.hstack([allowed, has_none]))
    shared_out = with_nodes(tree, narrowed / narrowed.sum(axis=1, keepdims=True))
    return [shared_out, 1.0 * (within == within.max(axis=1, keepdims=True)), 1.0 * (within > 0)]
