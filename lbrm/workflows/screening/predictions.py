"""What a model makes of each labelled row, without having trained on it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from lbrm import models
from lbrm._utils.arrays import Bools, Floats, Ints, groups
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.split import HELD_OUT, OPEN, SET_ASIDE, TRAIN, Splitter
from lbrm.studies.scoring import ChunkScorer, chunk_rows
from lbrm.studies.study import Study
from lbrm.workflows.screening import likeliest

#: Of the training rows.
_FOLDS = (0, 1, 2, 3)
#: Below the class at which it leaves a label, the model names only what it finds this likely.
_SURE_ENOUGH = 0.5


@dataclass(frozen=True, eq=False)
class Predictions:
    """A few numbers a row, so that their size does not grow with the hierarchy."""

    #: Positions in the dataset.
    rows: Ints
    labels: Ints
    label_probability: Floats
    #: The level from which the model disagrees with the label; 0 if it agrees.
    doubt_level: Ints
    #: Where it disagrees, what it says.
    instead: Ints
    instead_probability: Floats
    #: As in `Likeliest`.
    leaves: Ints
    leaf_probabilities: Floats

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def of(cls, beliefs: Beliefs, rows: Ints, labels: Ints) -> Self:
        levels, instead = _disagreements(beliefs, labels)
        leaves, chances = likeliest.likeliest_leaves(beliefs)
        return cls(
            rows,
            labels,
            likeliest.label_probability(beliefs, labels),
            levels,
            instead,
            beliefs.probability(instead),
            leaves,
            chances * np.take_along_axis(beliefs.named, leaves, axis=1),
        )

    @classmethod
    def join(cls, chunks: Sequence[Self]) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(each, name) for each in chunks]) for name in names))

    def take(self, chosen: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


def _disagreements(beliefs: Beliefs, labels: Ints) -> tuple[Ints, Ints]:
    """The level at which each row's descent leaves its label, and how far it surely goes on."""
    tree, descents = beliefs.hierarchy, beliefs.allowed_descent
    rows = np.arange(len(labels))
    ends = descents[:, -1]
    agrees = _is_at_or_above(tree, labels, ends) | _is_at_or_above(tree, ends, labels)
    leads_to_label = [_is_at_or_above(tree, nodes, labels) for nodes in descents.T]
    first_astray = np.argmin(leads_to_label, axis=0)
    is_sure = [beliefs.probability(nodes) >= _SURE_ENOUGH for nodes in descents.T]
    last_sure = np.sum(is_sure, axis=0) - 1
    instead = descents[rows, np.maximum(first_astray, last_sure)]
    levels = tree.levels[descents[rows, first_astray - 1]] + 1
    return np.where(agrees, 0, levels), instead


def _is_at_or_above(tree: Hierarchy, nodes: Ints, others: Ints) -> Bools:
    return tree.ancestors[others, nodes] > 0


def can_retrain(study: Study) -> bool:
    return study.can_retrain and study.can_answer


def suggesting_rows(study: Study) -> Ints:
    """Those on which a suggestion may rest, so that the test rows can judge it."""
    return np.union1d(study.split.rows("train"), study.split.rows("validation"))


class Fold(NamedTuple):
    #: Some rows, with a model that has not seen them.
    scorer: ChunkScorer
    #: The rows that it has seen.
    trained: Ints


def out_of_fold(study: Study, workers: Workers) -> list[Fold]:
    """The study's own model takes its held-out rows.

    No model is trained on a held-out row. Its suggestions would carry that row's label into the
    training rows, and the next model would seem better on it than it is.
    """
    data, trained = study.dataset, study.split.rows("train")
    held_out = [(study.split.rows(part), study.outputs.get(part)) for part in HELD_OUT]
    if len(others := _other_unseen_rows(study)):
        held_out.append((others, None))
    folds = [Fold(ChunkScorer(data, study.model, *each), trained) for each in held_out]
    if not can_retrain(study):
        return folds
    splitter = Splitter(data.labels[trained], _FOLDS, (1,) * len(_FOLDS), data.units_of(trained))
    for fold, places in groups(splitter.fill(np.full(len(trained), OPEN), study.seed)):
        others = np.delete(trained, places)
        prefix = f"Fold {fold + 1} of {len(_FOLDS)}: "
        stage = workers.stage(fold / len(_FOLDS), (fold + 1) / len(_FOLDS), prefix)
        model = models.train(study.recipe, data.take(others), study.seed, stage)
        folds.append(Fold(ChunkScorer(data, model, trained[places], None), others))
    return folds


def _other_unseen_rows(study: Study) -> Ints:
    """Those that are set aside, and those that only calibrated an imported model."""
    data, parts = study.dataset, study.split.parts
    is_unseen = parts == SET_ASIDE
    if data.imported:
        is_unseen |= (parts == TRAIN) & (data.parts is None or data.parts != TRAIN)
    return np.flatnonzero(is_unseen & study.can_answer)


def predict_rows(study: Study, folds: list[Fold], workers: Workers) -> tuple[Predictions, Ints]:
    """In the dataset's order; and apart, the rows of classes that their model knew nothing of."""
    labels, chunks, unknown = study.dataset.labels, [], []
    for at, (scorer, trained) in enumerate(folds):
        chunks += _in_chunks(scorer, workers.stage(at / len(folds), (at + 1) / len(folds)))
        is_known = _known_classes(study, labels[trained])
        unknown.append(scorer.rows[~is_known[labels[scorer.rows]]])
    found, left_out = Predictions.join(chunks), np.sort(np.concatenate(unknown))
    found = found.take(~np.isin(found.rows, left_out))
    return found.take(np.argsort(found.rows)), left_out


def _in_chunks(scorer: ChunkScorer, workers: Workers) -> list[Predictions]:
    data = scorer.dataset
    if likeliest.is_searched(data.hierarchy, scorer.model.per_edge):
        columns = 0 if sparse.issparse(data.features.numbers) else data.features.numbers.shape[1]
        at_once = likeliest.rows_searched_at_once(data.hierarchy, columns)
    else:  # no rule is asked, so a chunk may be as large as the model takes
        at_once = chunk_rows(data.hierarchy, data.features)
    scorer = replace(scorer, at_once=at_once)
    return scorer.each(partial(_summary, data.labels), workers, "Judging the labels")


def _summary(labels: Ints, rows: Ints, beliefs: Beliefs) -> Predictions:
    return Predictions.of(beliefs, rows, labels[rows])


def _known_classes(study: Study, seen: Ints) -> Bools:
    """For each node, whether a model that was trained on these labels can answer with it."""
    tree = study.hierarchy
    if imported := study.dataset.imported:
        seen = tree.leaves[list(imported.leaves)]
    elif not study.has_rows:  # the file does not say what the training rows were
        seen = tree.leaves
    return tree.descendants @ np.bincount(seen, minlength=len(tree)) > 0
