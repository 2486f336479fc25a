"""The second paper's Hierarchical Classifier as a scikit-learn classifier."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lbrm import models
from lbrm._utils.arrays import Floats
from lbrm._utils.parallel import Workers
from lbrm.dataset.features import Features
from lbrm.estimator.stopping import seed_from
from lbrm.models.per_node import NodeModel, fit_routers
from lbrm.studies.scoring import chunk_rows
from lbrm.workflows.discover.growth import Settings, grow


class HierarchicalClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn ensemble that groups the classes that a learner confuses.

    A copy of the learner is trained on each group. Groups may overlap, and are split in turn. The
    answer is the sum of the children's, each weighted by its parent's probability of its classes.
    The idea is from Podolak and Roman, "Risk function estimation for subproblems in a hierarchical
    classifier".

    Once it is fitted, ``hierarchy_`` is what was learned, ``misclassification_`` is the root's
    matrix of mistakes, and ``clusters_`` marks the root's groups, as groups × classes.

    :param estimator: any probabilistic classifier; by default a decision tree of depth 4.
    :param clustering: "bayes" or "genetic".
    :param min_classes: a group of this many classes, or fewer, is not split.
    :param min_error: nor is one whose classifier errs no more often than this.
    :param max_depth: the most levels of groups.
    :param random_state: decides the folds and the search.
    :param n_jobs: how many cores to use; one by default, or -1 for all.

    >>> import lbrm
    >>> X, y = [[0], [1], [8], [9]] * 20, ["Beef", "Lamb", "Cod", "Eel"] * 20
    >>> ensemble = lbrm.HierarchicalClassifier().fit(X, y)
    >>> ensemble.predict([[8]]).tolist(), ensemble.predict_proba([[8]]).shape
    (['Cod'], (1, 4))
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        clustering: str = Settings.clustering,
        min_classes: int = Settings.min_classes,
        min_error: float = Settings.min_error,
        max_depth: int = Settings.max_depth,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.clustering = clustering
        self.min_classes = min_classes
        self.min_error = min_error
        self.max_depth = max_depth
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the groups, and train a classifier for each.

        :param X: numbers, as an array or a sparse matrix.
        :param y: a flat label for each row.
        """
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        settings = Settings(self.clustering, self.min_classes, self.min_error, self.max_depth)
        seed, workers = seed_from(self.random_state), Workers(self.n_jobs or 1)
        recipe = (
            models.NODE_RECIPES["ensemble-tree"]
            if self.estimator is None
            else models.external_recipe(self.estimator)
        )
        features = Features.from_numbers(X)
        preprocessor = recipe.preprocessor(features)
        inputs = preprocessor.encode(features)

        grown = grow(recipe.learner, inputs, classes, settings, seed, workers)
        names = [str(name) for name in self.classes_]
        for warning in grown.weakness(names):
            warnings.warn(warning, stacklevel=2)
        tree = self.hierarchy_ = grown.hierarchy(names, names)
        self.misclassification_, self.clusters_ = (
            grown.out_of_fold.misclassification,
            grown.clusters,
        )
        self._leaves = np.array([tree.ids.index(name) for name in names])
        labels = self._leaves[classes]
        routers = fit_routers(
            tree, inputs, labels, recipe.learner, seed, workers, by_class_up_to=np.inf
        )
        self._model = NodeModel(preprocessor, routers)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Give the probability of each of ``classes_``.

        :param X: rows like those that it was fitted on.
        """
        check_is_fitted(self)
        features = Features.from_numbers(
            validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64)
        )
        chunks = features.chunks(chunk_rows(self.hierarchy_, features))
        return np.concatenate(
            [self._model.beliefs(self.hierarchy_, chunk).mass[:, self._leaves] for chunk in chunks]
        )

    def predict(self, X: Any) -> Any:
        """Give each row's likeliest class.

        :param X: rows like those that it was fitted on.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
