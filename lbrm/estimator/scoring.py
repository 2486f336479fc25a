"""Our metrics as scikit-learn scorers."""

from dataclasses import dataclass
from typing import Any, Self

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest

from lbrm._utils.errors import InputError, quote
from lbrm.estimator.stopping import LBRMClassifier


@dataclass
class Scorer:
    metric: str
    alpha: float
    #: Under metadata routing: whether it takes the rows' weights, or the name that they have.
    weights_request: bool | str | None = True

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        classifier, X = _unwrapped(estimator, X)
        scores = classifier._scores(X, y, self.alpha, sample_weight)
        value: float | None = getattr(scores, self.metric)
        if value is None:
            raise InputError("to be scored by cost, the classifier needs prices.")
        return -value if self.metric in ("wtie", "cost") else value

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        self.weights_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self.weights_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """What a search over several metrics asks, without metadata routing."""
        return True


def scorer(metric: str, *, alpha: float = 1.0) -> Scorer:
    """Make a scorer for scikit-learn's ``scoring=``.

    It scores an `LBRMClassifier`: alone, frozen, or at the end of a pipeline or a search. Any
    ``sample_weight`` counts, also under metadata routing.

    :param metric: "ha" or "hf"; or "wtie" or "cost", which are negated so that greater is better.
    :param alpha: the weight of a wrong step in WTIE, from 0 to 2.

    >>> import lbrm
    >>> from sklearn.model_selection import cross_val_score
    >>> X, y = [[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20
    >>> classifier = lbrm.LBRMClassifier("linear")
    >>> cross_val_score(classifier, X, y, scoring=lbrm.scorer("ha"), cv=2).tolist()
    [1.0, 1.0]
    """
    if metric not in ("wtie", "cost", "ha", "hf"):
        raise InputError(f"the metric is wtie, cost, ha or hf, not {quote(metric)}.")
    return Scorer(metric, alpha)


def _unwrapped(estimator: Any, X: Any) -> tuple[LBRMClassifier, Any]:
    """The classifier inside, and the rows as they reach it."""
    while not isinstance(estimator, LBRMClassifier):
        if isinstance(estimator, FrozenEstimator):
            estimator = estimator.estimator
        elif isinstance(estimator, Pipeline):
            if len(estimator) > 1:
                X = estimator[:-1].transform(X)
            estimator = estimator[-1]
        elif hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        else:
            raise InputError(
                f"this scorer is for an LBRMClassifier, not for a {type(estimator).__name__}. To "
                "score a model of your own, use LBRMClassifier(FrozenEstimator(model))."
            )
    return estimator, X
