"""A study and its policy as a scikit-learn classifier."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import (
    _check_sample_weight,
    check_is_fitted,
    validate_data,
)

import lbrm
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError, quote
from lbrm._utils.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.goal import Goal
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import Scores, score
from lbrm.core.promise import Promise
from lbrm.dataset.dataset import Dataset
from lbrm.estimator.targets import Classes, checked_labels
from lbrm.io.cells import is_list
from lbrm.io.labels.nodes import UNLABELLED, LabelColumns
from lbrm.io.prices import read_prices
from lbrm.io.tables.table import from_frame
from lbrm.models import DEFAULT_MODEL, is_frozen
from lbrm.studies.goals import check_promise


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


class LBRMClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that answers a broader class when it is unsure.

    `LBRMClassifier.fit` splits its rows as `lbrm.study` does, so the two give the same answers. It
    trains on 64%, chooses the parameter on 16%, and leaves 20% for ``study_.score(policy_)``. It
    then has ``study_``, ``policy_``, ``hierarchy_`` and ``classes_``.

    :param model: "quick", "linear", "paper", "auto", or a scikit-learn classifier for each node. A
        ``FrozenEstimator`` is not trained, so fit on rows that it has not seen.
    :param rule: a rule's id, or "best" for the one that wins on validation rows.
    :param alpha: the weight of a wrong step, from 0 to 2.
    :param parameter: fixes the rule's parameter, which is otherwise tuned at ``alpha``.
    :param accuracy: instead, take the boldest setting that promises this HA. `Study.promise` gives
        the paper, and says what would void the promise.
    :param confidence: as for `Study.promise`.
    :param hierarchy: as for `lbrm.read`. Without it, the labels are paths or flat.
    :param random_state: decides the split.
    :param n_jobs: how many cores to use; one by default, or -1 for all.
    :param output: answers and ``classes_`` are "paths" joined by `` > ``, or "labels" in y's own
        spelling, which scikit-learn's metrics need.
    :param inner_labels: as for `lbrm.read`.
    :param depth: as for `Study.promise`.
    :param each_branch: as for `Study.promise`.
    :param price_wrong: as for `Study.choose`.
    :param price_review: as for `Study.choose`.
    :param prices: as for `Study.choose`.

    >>> import lbrm
    >>> X, y = [[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20
    >>> classifier = lbrm.LBRMClassifier("linear").fit(X, y)
    >>> classifier.predict([[0], [9]]).tolist()
    ['Meat > Beef', 'Fish']
    >>> classifier.predict_proba([[0]]).shape, classifier.score(X, y)
    ((1, 3), 1.0)
    """

    def __init__(
        self,
        model: Any = DEFAULT_MODEL,
        *,
        rule: str = "lbrm",
        alpha: float = 1.0,
        parameter: float | None = None,
        accuracy: float | None = None,
        confidence: float = 0.95,
        hierarchy: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        output: str = "paths",
        inner_labels: str = "unknown",
        depth: int | str | None = None,
        each_branch: bool = False,
        price_wrong: float | None = None,
        price_review: float | None = None,
        prices: Any = None,
    ) -> None:
        self.model = model
        self.rule = rule
        self.alpha = alpha
        self.parameter = parameter
        self.accuracy = accuracy
        self.confidence = confidence
        self.hierarchy = hierarchy
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.output = output
        self.inner_labels = inner_labels
        self.depth = depth
        self.each_branch = each_branch
        self.price_wrong = price_wrong
        self.price_review = price_review
        self.prices = prices

    def fit(self, X: Any, y: Any, sample_weight: Any = None, paths: Any = None) -> Self:
        """Train the model, and choose the policy.

        :param X: a DataFrame, an array, a sparse matrix or a list of texts.
        :param y: a label or a list of names for each row, or a column for each level.
        :param sample_weight: how much each row counts, in training and in tuning.
        :param paths: each row's label, where a wrapper has turned ``y`` into numbers.
        """
        if self.parameter is not None and self.accuracy is not None:
            raise InputError("give a parameter or an accuracy, not both.")
        if self.accuracy is None and (self.depth or self.each_branch):
            raise InputError("depth and each_branch belong to a promise. Give an accuracy too.")
        if self.output not in ("paths", "labels"):
            raise InputError(f"the output is paths or labels, not {quote(self.output)}.")
        X, y = self._checked(X, reset=True), checked_labels(y)
        labels = y if paths is None else checked_labels(paths)
        dataset = lbrm.read(
            self._inputs(X),
            labels,
            hierarchy=self.hierarchy,
            inner_labels=self.inner_labels,
            probabilities=is_frozen(self.model),
            calibrate=False,
        )
        _, nodes = _truth(dataset, labels)
        if sample_weight is not None:
            dataset = _weighted(
                dataset, _check_sample_weight(sample_weight, y)[nodes != UNLABELLED]
            )
        seed, promise = seed_from(self.random_state), None
        prices = read_prices(dataset.hierarchy, self.price_wrong, self.price_review, self.prices)
        if self.accuracy is not None:
            promise = Promise(self.accuracy, self.confidence, self.depth, self.each_branch)
        goal = Goal(self.rule, self.alpha, prices, promise)
        check_promise(goal, dataset, seed)
        study = lbrm.study(dataset, model=self.model, seed=seed, jobs=self.n_jobs or 1)
        if promise:
            self.policy_ = study.tune(goal)
        else:
            self.policy_ = study.choose(
                self.rule, alpha=self.alpha, parameter=self.parameter, prices=prices
            )
        self.study_, self.hierarchy_ = study, study.hierarchy
        self._name_classes(Classes.of(y, nodes, study.hierarchy), encoded=paths is not None)
        return self

    def predict(self, X: Any) -> Any:
        """Give each row's answer. Flat labels come back as given, or as the root's name.

        :param X: rows like those that it was fitted on.
        """
        nodes = self._nodes(X)
        answers = self._answers[nodes]
        are_classes = answers.ndim == 1 and np.isin(nodes, self._classes.nodes).all()
        return answers.astype(self.classes_.dtype) if are_classes else answers

    def predict_proba(self, X: Any) -> Floats:
        """Give the probability of each of ``classes_``, whatever the policy.

        :param X: rows like those that it was fitted on.
        """
        return self._of_beliefs(X, attrgetter("leaves")) @ self._of_leaves

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give HF, which rewards an answer for being both true and specific.

        :param X: rows like those that it was fitted on.
        :param y: their labels.
        :param sample_weight: how much each row counts.
        """
        return self._scores(X, y, self.alpha, sample_weight).hf

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        if is_frozen(self.model):  # which checks its own
            return X
        if isinstance(X, pd.DataFrame | pd.Series):  # matched by name, in any order
            return validate_data(self, pd.DataFrame(X), skip_check_array=True) if reset else X
        if isinstance(X, list) and X and isinstance(X[0], str):
            X = np.array(X, dtype=object)[:, None]
        X = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=None, ensure_all_finite="allow-nan"
        )
        named = hasattr(self, "feature_names_in_") and isinstance(X, np.ndarray)
        return pd.DataFrame(X, columns=self.feature_names_in_) if named else X

    def _inputs(self, X: Any) -> Any:
        """A frozen model is used as it is: the study sees only its probabilities."""
        if not is_frozen(self.model):
            return X
        if not hasattr(self.model, "predict_proba"):
            raise InputError("a frozen model must have predict_proba. Calibrate it first.")
        return pd.DataFrame(
            self.model.predict_proba(X), columns=list(map(str, self.model.classes_))
        )

    def _name_classes(self, classes: Classes, encoded: bool) -> None:
        self._classes, self._of_leaves, self._encoded = classes, classes.of_leaves(), encoded
        if self.output == "labels" or encoded:
            self.classes_ = classes.labels
            self._answers = classes.as_labels(self.study_.spec.labels.separator)
        else:
            self.classes_, self._answers = classes.paths, classes.as_paths()
        labels = classes.labels
        if not (np.array_equal(self.classes_, labels) or labels.ndim > 1 or is_list(labels[0])):
            at = int(np.argmax(self.classes_ != labels))
            warnings.warn(
                f"predict answers {quote(self.classes_[at])} where y has {quote(labels[at])}, so "
                'scikit-learn’s own metrics will count it wrong. Pass output="labels" to get '
                "answers in y’s spelling.",
                stacklevel=3,
            )
        elif classes.is_flat and len(labels) > 2 and np.array_equal(labels, range(len(labels))):
            warnings.warn(
                "y is the numbers from 0 up, so the model is flat. If a wrapper such as "
                "cross_val_predict made them from your labels, pass those too, as the fit "
                'parameter paths: params={"paths": y}.',
                stacklevel=3,
            )

    def _of_beliefs(self, X: Any, work: Callable[[Beliefs], Any]) -> Any:
        check_is_fitted(self)
        predictor = self.study_.predictor(self.policy_)
        rows = predictor.read(self._inputs(self._checked(X, reset=False)))
        if not len(rows.table):
            raise InputError("X has no rows.")
        return np.concatenate(list(predictor.each(rows, work, Workers(self.n_jobs or 1))))

    def _nodes(self, X: Any) -> Ints:
        check_is_fitted(self)
        return self._of_beliefs(X, self.policy_.answers)

    def _scores(self, X: Any, y: Any, alpha: float, weights: Any = None) -> Scores:
        answers, y = self._nodes(X), checked_labels(y)
        if self._encoded:
            tree, at = self.hierarchy_, pd.Index(self.classes_).get_indexer(y)
            truth = np.where(at < 0, UNLABELLED, self._classes.nodes[at])
        else:
            tree, truth = _truth(self.study_.dataset, y)
        known = truth != UNLABELLED
        weights = None if weights is None else _check_sample_weight(weights, y)[known]
        return score(tree, answers[known], truth[known], alpha, weights, None, self.policy_.prices)


def _truth(dataset: Dataset, y: Any) -> tuple[Hierarchy, Ints]:
    """A label that `fit` never saw, as in cross-validation, extends the hierarchy."""
    assert dataset.spec
    spec = dataset.spec.labels
    table = from_frame("y", pd.DataFrame(y).set_axis(spec.columns, axis=1), spec.columns)
    tree, (nodes,) = LabelColumns([table], spec, []).extend(dataset.hierarchy)
    return tree, nodes


def _weighted(dataset: Dataset, weights: Floats) -> Dataset:
    """Without the rows that count for nothing. The others count 1 on average."""
    if weights.min() < 0:
        raise InputError("a row’s weight cannot be negative.")
    kept = np.flatnonzero(weights)
    weights = weights[kept] / weights[kept].mean()
    return replace(dataset.take(kept), weights=weights if np.ptp(weights) else None)
