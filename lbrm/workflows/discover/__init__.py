"""Learning a hierarchy from flat labels, after the Hierarchical Classifier paper.

Only the paper's opening was at hand, so the formulas are this project's own: see docs/method.md.
"""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lbrm import models
from lbrm._utils.arrays import Bools, Ints, Matrix
from lbrm._utils.errors import InputError, quote
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.hierarchy import ADDED_ROOT, ROOT, SEPARATOR
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import OPEN, TEST, TRAIN
from lbrm.models.learners import Learner
from lbrm.studies import targets
from lbrm.studies.training import build_study
from lbrm.workflows.discover.growth import Grown, Settings, grow
from lbrm.workflows.discover.result import Discovery, class_names
from lbrm.workflows.discover.risk import fit_classes, random_subproblems, restrict
from lbrm.workflows.read import as_dataset, input_files

#: Each learner, with a line on it.
LEARNERS = {
    "tree": "A decision tree of depth 4. It is weak, so groups help it most.",
    "logistic": "Logistic regression. It is stronger, and gains little from groups.",
}
_SUBPROBLEMS = 60


def discover(
    source: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    learner: str = "tree",
    clustering: str = "bayes",
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> Discovery:
    """Learn a hierarchy from the training rows, by grouping the classes that get confused.

    Each distinct label counts as one class. The idea is from Podolak and Roman, "Risk function
    estimation for subproblems in a hierarchical classifier".

    :param source: a `Dataset`, or a sample's name.
    :param out: a file to write the hierarchy to, as an edge list.
    :param learner: the weak classifier whose mistakes are grouped, "tree" or "logistic".
    :param clustering: how they are grouped, "bayes" or "genetic".
    :param seed: as for `study`.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a result with the ``hierarchy`` and a ``study`` on it. ``root_error`` and
        ``ensemble_error`` are the shares of test rows that are wrong without and with the groups.
        ``risk_correlation`` compares the estimated and the true risks of the ``subproblems``.

    >>> import lbrm
    >>> rows = lbrm.read([[0], [1], [8], [9]] * 20, ["Beef", "Lamb", "Cod", "Eel"] * 20)
    >>> len(lbrm.discover(rows, jobs=1).hierarchy.leaves)
    4
    """
    if learner not in LEARNERS:
        raise InputError(f"the learner is tree or logistic, not {quote(learner)}.")
    if out is not None:
        targets.check_target(out, targets.EDGE_LIST, *input_files(source))
    settings, workers = Settings(clustering), Workers(jobs, progress)
    dataset = as_dataset(source, progress)
    found = _learn(dataset, learner, settings, seed, workers)
    notes = dataset.notes + found.notes
    if out is not None:
        notes += targets.write_table(out, targets.EDGE_LIST, [found.edge_list()])
    return replace(found, notes=notes)


def _learn(
    dataset: Dataset, learner: str, settings: Settings, seed: int, workers: Workers
) -> Discovery:
    """Each distinct label is a class; whatever hierarchy the data has is not looked at."""
    if dataset.imported:
        raise InputError(
            "learning a hierarchy trains classifiers, so it needs features, not probabilities."
        )
    dataset = with_copies(dataset)
    model, split, source = f"ensemble-{learner}", dataset.split(seed), dataset.hierarchy
    recipe, train = models.NODE_RECIPES[model], split.rows("train")
    models.require_training_memory(model, source, dataset.features)
    features = dataset.features.loaded()
    inputs = recipe.preprocessor(features.take(train)).encode(features)
    seen = np.unique(dataset.labels[train])
    labelled = np.unique(np.concatenate([source.leaves, dataset.labels, dataset.truth]))
    nodes = np.concatenate([seen, np.setdiff1d(labelled, seen)])
    order = np.argsort(nodes)
    classes = order[np.searchsorted(nodes[order], dataset.labels)]

    grown = grow(
        recipe.learner, inputs[train], classes[train], settings, seed, workers.stage(0, 0.6)
    )
    # A class's id is what its label says, so that the edge list fits the user's own file.
    labelled_by_id = all(source.ids[node] for node in nodes)
    skipped = source.names[ROOT] == ADDED_ROOT
    paths = (
        SEPARATOR.join(source.names[n] for n in source.lineage(node)[skipped:] or [ROOT])
        for node in nodes
    )
    ids = [source.ids[node] for node in nodes] if labelled_by_id else list(paths)
    names = class_names(source, nodes)
    tree = grown.hierarchy(ids, names)
    node_of = {key: node for node, key in enumerate(tree.ids)}
    numbers = np.zeros(len(source), int)
    numbers[nodes] = [node_of[key] for key in ids]
    tree = tree.described((int(numbers[node]), source.descriptions[node]) for node in nodes)
    learned = replace(
        dataset.on_hierarchy(tree, numbers),
        # The hierarchy has seen the training rows, so repeated runs must never test on them.
        parts=np.where(split.parts == TEST, TEST, OPEN).astype(np.int8),
        notes=tuple(grown.notes(names)),
    )
    study = build_study(learned, model, seed, workers.stage(0.6, 0.7), split)
    answers = np.concatenate([tree.leaves[b.leaves.argmax(axis=1)] for b in study.test.beliefs()])

    error = partial(_trained_error, recipe.learner, inputs, classes, train, seed)
    held = np.flatnonzero(split.parts > TRAIN)
    subproblems = _check_estimates(
        grown, partial(error, held), len(nodes), seed, workers.stage(0.7, 1)
    )
    root_error = error(split.rows("test"), np.ones(len(nodes), bool))
    return Discovery(
        study,
        root_error,
        float(np.mean(answers != study.test.truth)),
        subproblems,
        study.notes,
        grown,
        source,
        seen,
    )


def _trained_error(
    learner: Learner,
    inputs: Matrix,
    classes: Ints,
    train: Ints,
    seed: int,
    held: Ints,
    members: Bools,
) -> float:
    """Really train a subproblem, and test it on held-out rows."""
    router = fit_classes(learner, *restrict(inputs[train], classes[train], members), seed)
    rows, truth, _ = restrict(inputs[held], classes[held], members)
    return (
        float(np.mean(router.probabilities(rows).argmax(axis=1) != truth)) if len(truth) else np.nan
    )


def _check_estimates(
    grown: Grown, error: Any, n_classes: int, seed: int, workers: Workers
) -> pd.DataFrame:
    out_of_fold = grown.out_of_fold
    # Not the generator that chose the probes on which γ was fitted.
    sets = np.unique(
        random_subproblems(out_of_fold.size, _SUBPROBLEMS, np.random.default_rng([seed, 1])), axis=0
    )
    tasks = (partial(error, np.pad(members, (0, n_classes - out_of_fold.size))) for members in sets)
    table = {
        "classes": sets.sum(axis=1),
        "estimated": [out_of_fold.subproblem_risk(members) for members in sets],
        "naive": [out_of_fold.naive_risk(members) for members in sets],
        "true": list(workers.run(tasks, len(sets), "Training subproblems, to check the estimates")),
    }
    return pd.DataFrame(table).dropna()
