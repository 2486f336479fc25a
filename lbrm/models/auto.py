"""The members of the ``auto`` blend, which may take their time."""

import threading
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from lbrm.models.blocks import Blocks, Plan
from lbrm.models.classifiers import Linear, Network, linear_from
from lbrm.models.kernels import fourier_ridge, radial_ridge
from lbrm.models.members import Examples, extra_trees, naive_bayes

# liblinear has one random generator a process, so two fits at once would not be repeatable.
_liblinear_lock = threading.Lock()


def auto_plans(blocks: Blocks) -> list[Plan]:
    ranks, standard = blocks.table("ranks"), blocks.table("standard")
    phrases, letters, ends = map(blocks.texts, ("phrases", "letters", "ends"))
    plans = []
    if blocks.is_narrow(standard):
        trees = partial(extra_trees, most_tries=30)
        radial = partial(radial_ridge, most_centres=3_000)
        plans += [
            Plan(standard, network),
            Plan(standard, partial(trees, number=150), in_folds=partial(trees, number=75)),
            Plan(standard, radial),
            Plan(ranks, radial),
            Plan(ranks, partial(fourier_ridge, most_waves=3_000)),
        ]
    if standard and sparse.issparse(blocks.inputs(standard)):
        plans.append(Plan(standard, partial(linear_svm, c=0.1)))
    return [
        *plans,
        Plan(letters, partial(linear_svm, c=1.0)),
        Plan(phrases, naive_bayes),
        Plan(letters, naive_bayes),
        Plan(phrases + letters + ends, naive_bayes),
        Plan(phrases + letters + ends, partial(naive_bayes, complement=True)),
        Plan(phrases + letters + ends, partial(linear_svm, c=0.3)),
    ]


def network(examples: Examples, seed: int) -> Network:
    inputs, classes = examples.inputs, examples.classes
    passes = int(np.clip(3e10 / (len(classes) * (inputs.shape[1] + classes.max()) * 256), 15, 150))
    fitted = MLPClassifier(
        (256,), alpha=0.05, learning_rate_init=0.002, max_iter=passes, tol=2e-3, random_state=seed
    ).fit(inputs.astype(np.float32), classes, examples.weights)
    slopes, bias = fitted.coefs_, fitted.intercepts_
    return Network(Linear(slopes[0], bias[0]), linear_from(slopes[1].T, bias[1]))


def linear_svm(examples: Examples, seed: int, *, c: float) -> Linear:
    """A linear support vector machine."""
    with _liblinear_lock:
        fitted = LinearSVC(C=c, dual=True, tol=0.1, max_iter=200, random_state=seed)
        fitted.fit(examples.inputs, examples.classes, examples.weights)
    return linear_from(fitted.coef_, fitted.intercept_)
