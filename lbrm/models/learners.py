"""Ways to fit one node's classifier.

A learner takes inputs, targets, a seed, and the rows' groups for any folds that it draws.
Targets are sparse, rows × classes: a row whose label lies under k children counts 1/k for each,
times the row's weight. Every class has rows, and there are two or more.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from lbrm._utils.arrays import Floats, Ints, Matrix
from lbrm.models.classifiers import Classifier, ExternalClassifier, Forest, Linear, inputs_for

Learner: TypeAlias = Callable[[Matrix, Matrix, int, Ints | None], Classifier]

_MOST_GROWTH = 5  # times the rows, where weights are honoured by repeating rows


def _one_class_a_row(inputs: Matrix, targets: Matrix) -> tuple[Matrix, Ints, Floats | None]:
    """Repeat each row for each of its classes, with weights unless they are all 1."""
    cells = targets.sorted_indices().tocoo()
    rows, classes, weights = cells.row, cells.col, cells.data
    return (
        inputs[rows] if len(rows) > targets.shape[0] else inputs,
        classes,
        weights if (weights != 1).any() else None,
    )


def liblinear(inputs: Matrix, targets: Matrix, seed: int, groups: Ints | None) -> Linear:
    """The paper's: one-vs-rest logistic regression with C = 1, uncalibrated."""
    from sklearn.linear_model import LogisticRegression

    inputs, classes, weights = _one_class_a_row(inputs, targets)
    two = targets.shape[1] == 2  # then one fit is the other's mirror image
    fits = [
        LogisticRegression(solver="liblinear", max_iter=1000, random_state=seed).fit(
            inputs, classes == one, sample_weight=weights
        )
        for one in range(two, targets.shape[1])
    ]
    slopes = np.column_stack([fit.coef_[0] for fit in fits])
    bias = np.concatenate([fit.intercept_ for fit in fits])
    if two:
        slopes, bias = np.hstack([-slopes, slopes]), np.append(-bias, bias)
    return Linear(slopes, bias, one_vs_rest=True)


def shallow_tree(inputs: Matrix, targets: Matrix, seed: int, groups: Ints | None) -> Forest:
    """A decision tree of depth 4: a weak learner."""
    from sklearn.tree import DecisionTreeClassifier

    inputs, classes, weights = _one_class_a_row(inputs, targets)
    tree = DecisionTreeClassifier(max_depth=4, random_state=seed)
    return Forest.from_tree(tree.fit(inputs, classes, sample_weight=weights).tree_)


def external(
    prototype: Any, inputs: Matrix, targets: Matrix, seed: int, groups: Ints | None
) -> ExternalClassifier:
    """A clone of any scikit-learn classifier, seeded wherever it is not already."""
    from sklearn.base import clone
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    estimator = clone(prototype)
    settings = estimator.get_params()
    unseeded = [n for n, value in settings.items() if n.endswith("random_state") and value is None]
    estimator.set_params(**dict.fromkeys(unseeded, seed))
    inputs, classes, weights = _one_class_a_row(inputs, targets)
    step, last = estimator.steps[-1] if isinstance(estimator, Pipeline) else ("", estimator)
    options = {}
    if weights is not None and has_fit_parameter(last, "sample_weight"):
        options[f"{step}__sample_weight" if step else "sample_weight"] = weights
    elif weights is not None:
        rows = _resampled(classes, weights, seed)
        inputs, classes = inputs[rows], classes[rows]
    return ExternalClassifier(estimator.fit(inputs_for(estimator, inputs), classes, **options))


def _resampled(classes: Ints, weights: Floats, seed: int) -> Ints:
    """Rows, each as often as its weight says, for a classifier that takes no weights.

    The lightest rows stand once, unless that would make the rows too many. Then they are
    thinned evenly within each class, and every class keeps a row.
    """
    times = weights / max(weights.min(), weights.mean() / _MOST_GROWTH)
    order = np.argsort(classes, kind="stable")
    reached = np.floor(times[order].cumsum() + np.random.default_rng(seed).uniform(0.01, 0.99))
    counts = np.empty(len(classes), int)
    counts[order] = np.diff(reached, prepend=0)
    _, first_rows = np.unique(classes, return_index=True)
    counts[first_rows[np.bincount(classes, counts) == 0]] = 1
    return np.repeat(np.arange(len(classes)), counts)
