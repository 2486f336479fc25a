"""The models, and training one by name."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lbrm._utils import limits
from lbrm._utils.arrays import Ints, groups
from lbrm._utils.errors import InputError, option, quote, suggest
from lbrm._utils.parallel import Workers
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features
from lbrm.models import learners, logistic
from lbrm.models.blend import BlendModel
from lbrm.models.blending import fit_blend
from lbrm.models.blocks import Blocks, Plan, Planner
from lbrm.models.evidence import Evidence, class_frequencies
from lbrm.models.model import Model
from lbrm.models.per_node import NodeModel, fit_routers
from lbrm.models.preprocessing import Preprocessor, Scaling
from lbrm.models.quick import quick_plans, scouting_plans

_NEARLY_ALL = 0.95
_SHORT_TEXT_WORDS = 6
# A branch of short texts has little in common, so a node learns its classes, if that is quick.
_SHORT_TEXTS_BY_CLASS_UP_TO = 20_000_000  # rows × classes
DEFAULT_MODEL = "quick"
#: The models that users choose among, with a line on each.
MODELS = {
    "quick": "A blend of those fast models that help on your data. Takes seconds.",
    "linear": "A calibrated logistic regression at each node. The fastest.",
    "paper": "The paper’s set-up: liblinear at each node, uncalibrated.",
    "auto": "A blend with slower models too, for the best probabilities. Takes up to a minute.",
}


@dataclass(frozen=True)
class NodeRecipe:
    """How a model's classifiers at the nodes are made; see `fit_routers`."""

    learner: learners.Learner
    by_class_up_to: float = 0
    scaling: Scaling = "standard"
    #: Short texts have too few words to go by, so their letter n-grams are used too.
    letters: bool = False
    #: For a blend, whose learner is always `logistic.fit_in_folds`.
    planner: Planner | None = None
    scout: Planner | None = None  # see `fit_blend`

    def preprocessor(self, features: Features) -> Preprocessor:
        return Preprocessor.fit(features, self.scaling, self._analysers)

    def _analysers(self, texts: "pd.Series[str]") -> dict[str, float]:
        is_short = self.letters and texts.str.count(" ").mean() + 1 <= _SHORT_TEXT_WORDS
        return {"words": 0.5, "letters": 1.0} if is_short else {"words": 1.0}


def _auto_plans(blocks: Blocks) -> list[Plan]:
    from lbrm.models.auto import auto_plans  # imports much of scikit-learn

    return auto_plans(blocks)


NODE_RECIPES = {
    "quick": NodeRecipe(
        logistic.fit_in_folds, letters=True, planner=quick_plans, scout=scouting_plans
    ),
    "auto": NodeRecipe(logistic.fit_in_folds, scaling="ranks", letters=True, planner=_auto_plans),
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
    return NodeRecipe(partial(learners.external, classifier), scaling="raw")


def is_frozen(model: Any) -> bool:
    return model_name(model) == "FrozenEstimator"


def check_model(model: Any) -> None:
    if isinstance(model, str) and model not in NODE_RECIPES:
        raise InputError(
            f"there is no model {quote(model)}.{suggest(model, MODELS)} "
            f"The models are {', '.join(MODELS)}."
        )


def model_name(model: Any) -> str:
    return model if isinstance(model, str) else type(model).__name__


def train(model: Any, data: Dataset, seed: int, workers: Workers) -> Model:
    """Fit the named model, or a scikit-learn classifier at each node, on all of these rows."""
    check_model(model)
    require_training_memory(model, data.hierarchy, data.features)
    data = replace(data, features=data.features.loaded(), groups=_kept_in_one_fold(data))
    data = replace(data, labels=_with_split_classes_dealt_out(data))
    recipe = NODE_RECIPES[model] if isinstance(model, str) else external_recipe(model)
    preprocessor = recipe.preprocessor(data.features)
    by_letters = [each.column for each in preprocessor.texts if each.analyser == "letters"]
    by_class_up_to = _SHORT_TEXTS_BY_CLASS_UP_TO if by_letters else recipe.by_class_up_to
    fitted: BlendModel | NodeModel
    if recipe.planner:
        fitted = fit_blend(
            data,
            preprocessor,
            by_class_up_to,
            recipe.planner,
            seed,
            workers,
            scout=recipe.scout,
        )
    else:
        routers = fit_routers(
            data.hierarchy,
            preprocessor.encode(data.features),
            data.labels,
            recipe.learner,
            seed,
            workers,
            by_class_up_to,
            data.weights,
            data.groups,
        )
        fitted = NodeModel(preprocessor, routers)
    prior = class_frequencies(data.hierarchy, data.labels, data.weights, fitted.per_edge)
    spelt = dict.fromkeys(each.column for each in fitted.vocabularies if each.analyser == "letters")
    return replace(fitted, evidence=Evidence.fit(data, prior, spelt))


def _with_split_classes_dealt_out(data: Dataset) -> Ints:
    """Each row of a class that was split goes to one of the leaves below its label, in turn.

    As partial labels they would teach nothing there, and a sibling that has rows would get theirs.
    """
    tree, labels = data.hierarchy, data.labels.copy()
    rows = np.flatnonzero((data.truth < 0) & ~tree.is_leaf[labels])
    for node, places in groups(labels[rows]):
        leaves = tree.leaves[tree.leaf_sets[[node]].toarray()[0] > 0]
        labels[rows[places]] = np.resize(leaves, len(places))
    return labels


def _kept_in_one_fold(data: Dataset) -> Ints | None:
    """A few copies mislead no choice within training, and to heed them would mean more fits."""
    is_negligible = data.units is None or len(np.unique(data.units)) > _NEARLY_ALL * len(data)
    return data.groups if is_negligible else data.units


def require_training_memory(model: Any, hierarchy: Hierarchy, features: Features) -> None:
    """An estimate: a few copies of the inputs, and of the widest problem's targets and weights."""
    rows, numbers = len(features), features.numbers
    cells = numbers.nnz if sparse.issparse(numbers) else rows * numbers.shape[1]
    words = min(5 * rows, 60_000) * len(features.schema.texts)
    words += sum(features.words[name].nunique() for name in features.schema.categories)
    name = model_name(model)
    flat = name.startswith(("auto", "ensemble"))
    classes = min(rows, len(hierarchy.leaves) if flat else int(np.diff(hierarchy.first_edge).max()))
    if name in ("linear", "quick"):  # work in 32 bits, and give rare words few weights
        per_class = 16 * (rows + numbers.shape[1] + min(words, rows))
    else:
        per_class = (80 if flat else 32) * (rows + numbers.shape[1] + words)
    limits.require_memory(
        (48 if name in ("quick", "auto") else 32) * cells + classes * per_class,
        f"training on {rows:,} rows, with {classes:,} classes to tell apart at once,",
        "Use fewer rows or columns, add levels to the hierarchy, or train elsewhere and import "
        "the probabilities.",
    )
