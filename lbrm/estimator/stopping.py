"""A study and its policy as a scikit-learn classifier, and scorers for it."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from lbrm import api
from lbrm.base.arrays import Floats, Ints
from lbrm.base.errors import InputError, quote
from lbrm.base.parallel import Workers
from lbrm.core.beliefs import Beliefs
from lbrm.core.hierarchy import ROOT
from lbrm.core.metrics import Scores, score
from lbrm.models import DEFAULT_MODEL
from lbrm.reading.labels.lookup import NodeLookup
from lbrm.reading.labels.nodes import UNLABELLED, LabelColumns
from lbrm.reading.tables.table import from_frame


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


class LBRMClassifier(ClassifierMixin, BaseEstimator):
    """A hierarchical classifier that answers a broader class when it is unsure.

    `fit` splits its rows as `lbrm.study` does, so the two give the same answers: it trains on
    64%, chooses the parameter on 16%, and leaves 20% for ``study_.score(policy_)``.

    :param model: "linear", "paper", "auto", or a scikit-learn classifier to fit at each node.
    :param rule: a rule's id, or "best" for the one that wins on validation rows.
    :param alpha: the weight of wrong answers, from 0 to 2.
    :param parameter: fixes the rule's parameter, which is otherwise tuned at ``alpha``.
    :param accuracy: instead, take the boldest setting that promises this HA with ``confidence``.
    :param hierarchy: as for `lbrm.read`. Without it, the labels are paths or flat.

    >>> X = [[x + noise / 9] for x in (0, 5, 10) for noise in range(10)]
    >>> y = ["Meat > Beef"] * 10 + ["Meat > Lamb"] * 10 + ["Fish"] * 10
    >>> LBRMClassifier().fit(X, y).predict([[0.5], [10.5]]).tolist()
    ['Meat > Beef', 'Fish']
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

    def fit(self, X: Any, y: Any) -> Self:
        """``y`` holds a label for each row, or a column for each level."""
        if self.parameter is not None and self.accuracy is not None:
            raise InputError("give a parameter or an accuracy, not both.")
        X, y = self._checked(X, reset=True), _checked_labels(y)
        dataset = api.read(X, y, hierarchy=self.hierarchy)
        study = api.study(
            dataset, model=self.model, seed=seed_from(self.random_state), jobs=self.n_jobs or 1
        )
        if self.accuracy is None:
            self.policy_ = study.choose(self.rule, alpha=self.alpha, parameter=self.parameter)
        else:
            self.policy_ = study.promise(
                self.accuracy, confidence=self.confidence, rule=self.rule, alpha=self.alpha
            )
        self.study_, self.hierarchy_ = study, study.hierarchy
        self._labels = pd.DataFrame(y).drop_duplicates()
        self._name_classes(y, dataset.labels)
        return self

    def predict(self, X: Any) -> Any:
        """Each row's answer as a path. Flat labels come back as given, or as the root's name."""
        nodes = self._nodes(X)
        answers = self._answers[nodes]
        return (
            answers.astype(self.classes_.dtype) if set(answers) <= set(self.classes_) else answers
        )

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each leaf, in the order of ``classes_``."""
        return self._of_beliefs(X, attrgetter("leaves"))[:, self._order]

    def score(self, X: Any, y: Any) -> float:
        """HF, which rewards an answer for being both true and specific."""
        return self._scores(X, y, self.alpha).hf

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        if isinstance(X, pd.DataFrame | pd.Series):  # matched by name, in any order
            return validate_data(self, pd.DataFrame(X), skip_check_array=True) if reset else X
        if isinstance(X, list) and X and isinstance(X[0], str):
            X = np.array(X, dtype=object)[:, None]
        X = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=None, ensure_all_finite="allow-nan"
        )
        named = hasattr(self, "feature_names_in_") and isinstance(X, np.ndarray)
        return pd.DataFrame(X, columns=self.feature_names_in_) if named else X

    def _name_classes(self, y: Any, nodes: Ints) -> None:
        tree = self.hierarchy_
        self._answers = tree.paths.copy()
        leaves = self._answers[tree.leaves]
        if (
            tree.depth == 1
            and y.ndim == 1
            and len(nodes) == len(y)
            and set(nodes) == set(tree.leaves)
        ):
            self._answers[nodes] = y
            leaves = self._answers[tree.leaves].astype(y.dtype)
        self._order = np.argsort(leaves, kind="stable")
        self.classes_ = leaves[self._order]

    def _of_beliefs(self, X: Any, work: Callable[[Beliefs], Any]) -> Any:
        check_is_fitted(self)
        predictor = self.study_.predictor(self.policy_)
        rows = predictor.read(self._checked(X, reset=False))
        if not len(rows.table):
            raise InputError("X has no rows.")
        return np.concatenate(list(predictor.each(rows, work, Workers(self.n_jobs or 1))))

    def _nodes(self, X: Any) -> Ints:
        check_is_fitted(self)
        return self._of_beliefs(X, self.policy_.answers)

    def _scores(self, X: Any, y: Any, alpha: float) -> Scores:
        """A label that `fit` never saw, as in cross-validation, extends the hierarchy."""
        answers, old = self._nodes(X), self.hierarchy_
        spec = self.study_.spec.labels
        frames = [self._labels, pd.DataFrame(_checked_labels(y))]
        tables = [from_frame("y", each.set_axis(spec.columns, axis=1)) for each in frames]
        labels = LabelColumns(tables, spec, [])
        if self.hierarchy is None:
            tree, (_, truth) = labels.grow()
        else:
            tree, (_, truth) = old, labels.look_up(NodeLookup(old, spec.aliases))
        if tree != old:
            lookup = NodeLookup(tree)
            found = [
                lookup.by_path([old.names[n] for n in old.lineage(node)])
                for node in range(len(old))
            ]
            answers = np.array([nodes[0] if nodes else ROOT for nodes in found])[answers]
        return score(tree, answers[truth != UNLABELLED], truth[truth != UNLABELLED], alpha)


def _checked_labels(y: Any) -> Any:
    if y is None:
        raise InputError("LBRMClassifier requires y to be passed, but the target y is None.")
    y = np.asarray(y)
    y = y if y.ndim == 2 and y.shape[1] > 1 else column_or_1d(y, warn=True)
    if y.dtype.kind == "f" and (not np.isfinite(y).all() or "continuous" in type_of_target(y)):
        raise InputError(
            "Unknown label type: y is continuous, infinite or missing, and not classes."
        )
    return y


def scorer(metric: str, *, alpha: float = 1.0) -> Callable[[Any, Any, Any], float]:
    """For ``scoring=``: "wtie" (negated, so that greater is better), "ha" or "hf".

    It scores an `LBRMClassifier`, alone or at the end of a pipeline or a search.
    """
    if metric not in ("wtie", "ha", "hf"):
        raise InputError(f"the metric is wtie, ha or hf, not {quote(metric)}.")
    return partial(_score, metric, alpha)


def _score(metric: str, alpha: float, estimator: Any, X: Any, y: Any) -> float:
    while not isinstance(estimator, LBRMClassifier):
        if isinstance(estimator, Pipeline):
            X, estimator = estimator[:-1].transform(X) if len(estimator) > 1 else X, estimator[-1]
        else:
            estimator = estimator.best_estimator_
    value: float = getattr(estimator._scores(X, y, alpha), metric)
    return -value if metric == "wtie" else value
