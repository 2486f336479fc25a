"""From a dataset to a study on a learned hierarchy, with the evidence for and against it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lbrm import models
from lbrm._utils.arrays import Bools, Ints, Matrix
from lbrm._utils.errors import InputError, quote
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import ADDED_ROOT, ROOT, SEPARATOR, Hierarchy
from lbrm.dataset.copies import with_copies
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import OPEN, TEST, TRAIN
from lbrm.models.learners import Learner
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.discover.growth import Grown, Settings, grow
from lbrm.workflows.discover.risk import fit_classes, random_subproblems, restrict

#: Each learner, with a line on it.
LEARNERS = {
    "tree": "A decision tree of depth 4. It is weak, so groups help it most.",
    "logistic": "Logistic regression. It is stronger, and gains little from groups.",
}
_SUBPROBLEMS = 60


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """What `lbrm.discover` returns. Errors are shares of the test rows."""

    #: The ensemble, on the learned hierarchy.
    study: Study
    root_error: float
    ensemble_error: float
    #: For random subproblems: classes, estimated, naive, and true (on held-out rows).
    subproblems: pd.DataFrame
    _grown: Grown
    _source: Hierarchy
    _classes: Ints  # the source's node for each class that was grown

    def __repr__(self) -> str:
        return (
            f"Discovery({self.hierarchy!r}, error {self.root_error:.3f} → "
            f"{self.ensemble_error:.3f})"
        )

    @property
    def hierarchy(self) -> Hierarchy:
        return self.study.hierarchy

    @property
    def risk_correlation(self) -> float | None:
        """Of estimated with true subproblem risk; None if either never varies."""
        return self.correlation("estimated")

    # What follows serves the rest of the package, and is not public.

    def correlation(self, estimate: str) -> float | None:
        pair = self.subproblems[[estimate, "true"]]
        return float(pair.corr().iloc[0, 1]) if (pair.nunique() > 1).all() else None

    @property
    def estimated_risk(self) -> float:
        """Of the root with one level of children."""
        out_of_fold, clusters = self._grown.out_of_fold, self._grown.clusters
        return out_of_fold.ensemble_risk(clusters) if len(clusters) else out_of_fold.error

    def membership(self) -> pd.DataFrame:
        """F, as the root's clusters × classes, with the classes in order of cluster."""
        grown = self._grown
        clusters = grown.clusters if len(grown.clusters) else np.ones((1, len(self._classes)), bool)
        pull = clusters * (1e-9 + clusters @ grown.out_of_fold.misclassification.T)
        order = np.argsort(pull.argmax(axis=0), kind="stable")
        return pd.DataFrame(clusters, columns=self._class_names()).iloc[:, order]

    def misclassification(self) -> pd.DataFrame:
        names, order = self._class_names(), self.membership().columns
        return pd.DataFrame(self._grown.out_of_fold.misclassification, names, names).loc[
            order, order
        ]

    def renamed(self, names: Mapping[int, str]) -> "Discovery":
        """With new names for some groups."""
        tree = self.hierarchy
        titles = tuple(
            " ".join(names.get(node, name).split()) for node, name in enumerate(tree.names)
        )
        folded = [title.casefold() for title in titles] + [
            tree.ids[leaf].casefold() for leaf in tree.leaves
        ]
        for node in names:
            if not titles[node] or " > " in titles[node] or folded.count(folded[node]) > 1:
                raise InputError(
                    f"a group needs a name of its own, without “ > ”; {quote(titles[node])} is "
                    "not one."
                )
        ids = tuple(
            key if tree.is_leaf[node] else titles[node] for node, key in enumerate(tree.ids)
        )
        dataset = replace(self.study.dataset, hierarchy=Hierarchy(titles, tree.parents, ids))
        return replace(self, study=replace(self.study, dataset=dataset))

    def _class_names(self) -> list[str]:
        return _names(self._source, self._classes)


def _names(tree: Hierarchy, nodes: Ints) -> list[str]:
    """Bare names, or paths where those would clash."""
    names = pd.Series([tree.names[node] for node in nodes])
    paths = pd.Series(tree.paths[nodes]).str.replace(" > ", " / ")
    return list(names.mask(names.str.casefold().duplicated(keep=False), paths))


def discover(
    dataset: Dataset, learner: str, settings: Settings, seed: int, workers: Workers
) -> Discovery:
    """Each distinct label is a class; whatever hierarchy the data has is not looked at."""
    if learner not in LEARNERS:
        raise InputError(f"the learner is tree or logistic, not {quote(learner)}.")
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
    names = _names(source, nodes)
    tree = grown.hierarchy(ids, names)
    node_of = {key: node for node, key in enumerate(tree.ids)}
    numbers = np.zeros(len(source), int)
    numbers[nodes] = [node_of[key] for key in ids]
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
