"""The models, and training one by name."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm.base import limits
from lbrm.base.arrays import Floats, Ints
from lbrm.base.errors import InputError, option, quote, suggest
from lbrm.base.parallel import Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.data.features import Features
from lbrm.models import learners, logistic
from lbrm.models.encoder import Encoder
from lbrm.models.evidence import Evidence, class_frequencies
from lbrm.models.model import Model
from lbrm.models.per_node import NodeModel, fit_routers

_SHORT_TEXT_WORDS = 6
# A branch of short texts has little in common, so a node learns its classes, if that is quick.
_SHORT_TEXTS_BY_CLASS_UP_TO = 20_000_000  # rows × classes
DEFAULT_MODEL = "linear"
#: The models that users choose among, with a line on each.
MODELS = {
    "linear": "A calibrated logistic regression at each node. Takes seconds.",
    "paper": "The paper’s set-up: liblinear at each node, uncalibrated.",
    "auto": "A blend of several models, for the best probabilities. Takes about a minute.",
}


@dataclass(frozen=True)
class NodeRecipe:
    """How a `NodeModel` is made; see `fit_routers`."""

    learner: learners.Learner
    by_class_up_to: float = 0
    standardise: bool = True
    #: Short texts have too few words to go by, so their letter n-grams are used too.
    letters: bool = False

    def encoder(self, features: Features) -> Encoder:
        return Encoder.fit(features, "standard" if self.standardise else "raw", self._analysers)

    def _analysers(self, texts: "pd.Series[str]") -> dict[str, float]:
        is_short = self.letters and texts.str.count(" ").mean() + 1 <= _SHORT_TEXT_WORDS
        return {"words": 0.5, "letters": 1.0} if is_short else {"words": 1.0}


NODE_RECIPES = {
    "linear": NodeRecipe(logistic.fit_tuned, letters=True),
    "paper": NodeRecipe(learners.liblinear),
    # The second paper's ensembles, which `lbrm.discover` builds.
    "ensemble-tree": NodeRecipe(learners.shallow_tree, by_class_up_to=math.inf),
    "ensemble-logistic": NodeRecipe(logistic.fit_tuned, by_class_up_to=math.inf),
}


def external_recipe(classifier: Any) -> NodeRecipe:
    """A scikit-learn classifier gets the numbers unscaled, as it would anywhere else."""
    if not (hasattr(classifier, "fit") and hasattr(classifier, "get_params")):
        raise InputError(f"{quote(classifier)} is not a scikit-learn classifier.")
    if is_frozen(classifier):
        raise InputError(
            "a frozen classifier cannot be fitted at each node. Give it to LBRMClassifier, or read "
            "its output with " + option("probabilities", True) + "."
        )
    return NodeRecipe(partial(learners.external, classifier), standardise=False)


def is_frozen(model: Any) -> bool:
    return model_name(model) == "FrozenEstimator"


def check_model(model: Any) -> None:
    if isinstance(model, str) and model not in (*MODELS, *NODE_RECIPES):
        raise InputError(
            f"there is no model {quote(model)}.{suggest(model, MODELS)} "
            f"The models are {', '.join(MODELS)}."
        )


def model_name(model: Any) -> str:
    return model if isinstance(model, str) else type(model).__name__


def train(
    model: Any,
    hierarchy: Hierarchy,
    features: Features,
    labels: Ints,
    seed: int,
    workers: Workers,
    weights: Floats | None = None,
    groups: Ints | None = None,
) -> Model:
    """Fit the named model, or a scikit-learn classifier at each node, on these rows alone."""
    check_model(model)
    require_training_memory(model, hierarchy, features)
    features = features.loaded()
    if isinstance(model, str) and model == "auto":
        from lbrm.models.auto import fit_auto  # imports much of scikit-learn

        blend = fit_auto(hierarchy, features, labels, seed, workers, weights, groups)
        prior = class_frequencies(hierarchy, labels, weights, per_edge=False)
        return replace(blend, evidence=Evidence.fit(features, prior, features.schema.texts))
    recipe = NODE_RECIPES[model] if isinstance(model, str) else external_recipe(model)
    encoder = recipe.encoder(features)
    inputs = encoder.encode(features)
    by_letters = [each.column for each in encoder.texts if each.analyser == "letters"]
    by_class_up_to = _SHORT_TEXTS_BY_CLASS_UP_TO if by_letters else recipe.by_class_up_to
    routers = fit_routers(
        hierarchy, inputs, labels, recipe.learner, seed, workers, by_class_up_to, weights, groups
    )
    prior = class_frequencies(hierarchy, labels, weights, per_edge=True)
    return NodeModel(encoder, routers, Evidence.fit(features, prior, by_letters))


def require_training_memory(model: Any, hierarchy: Hierarchy, features: Features) -> None:
    """An estimate: a few copies of the inputs, and of the widest problem's targets and weights."""
    rows, numbers = len(features), features.numbers
    cells = numbers.nnz if sparse.issparse(numbers) else rows * numbers.shape[1]
    words = min(5 * rows, 60_000) * len(features.schema.texts)
    words += sum(features.words[name].nunique() for name in features.schema.categories)
    flat = model_name(model).startswith(("auto", "ensemble"))
    classes = min(rows, len(hierarchy.leaves) if flat else int(np.diff(hierarchy.first_edge).max()))
    if model_name(model) == "linear":  # works in 32 bits, and gives rare words few weights
        per_class = 16 * (rows + numbers.shape[1] + min(words, rows))
    else:
        per_class = (80 if flat else 32) * (rows + numbers.shape[1] + words)
    limits.require_memory(
        32 * cells + classes * per_class,
        f"training on {rows:,} rows, with {classes:,} classes to tell apart at once,",
        "Use fewer rows or columns, add levels to the hierarchy, or train elsewhere and import "
        "the probabilities.",
    )
