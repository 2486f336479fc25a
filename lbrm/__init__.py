"""Hierarchical classification that knows when to stop.

>>> import lbrm
>>> study = lbrm.study("foods")
>>> policy = study.choose("lbrm", alpha=1.5)
>>> study.score(policy).wtie < study.score(study.choose("std", alpha=1.5)).wtie
True

The names in ``__all__`` are the public API (docs/reference.md). Submodules are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lbrm._utils.dask_cluster import cluster
    from lbrm._utils.errors import InputError
    from lbrm.api import audit, compare, discover, load, predict, read, report, save, study
    from lbrm.core.beliefs import Beliefs
    from lbrm.core.hierarchy import Hierarchy
    from lbrm.core.policy import Policy
    from lbrm.core.rules import Rule, register
    from lbrm.core.staircase import Staircase, descend
    from lbrm.dataset.dataset import Dataset
    from lbrm.estimator import HierarchicalClassifier, LBRMClassifier, scorer
    from lbrm.studies.predictor import Predictor
    from lbrm.studies.study import Study
    from lbrm.workflows.check.checking import check
    from lbrm.workflows.diff.diffing import diff
    from lbrm.workflows.review.api import learn, review
    from lbrm.workflows.what_if import what_if

__all__ = [
    "Beliefs",
    "Dataset",
    "HierarchicalClassifier",
    "Hierarchy",
    "InputError",
    "LBRMClassifier",
    "Policy",
    "Predictor",
    "Rule",
    "Staircase",
    "Study",
    "audit",
    "check",
    "cluster",
    "compare",
    "descend",
    "diff",
    "discover",
    "learn",
    "load",
    "predict",
    "read",
    "register",
    "report",
    "review",
    "save",
    "scorer",
    "study",
    "what_if",
]

#: Each name's module, which is imported on first use: scikit-learn alone takes a second.
_MODULES = {
    "Beliefs": "lbrm.core.beliefs",
    "Dataset": "lbrm.dataset.dataset",
    "HierarchicalClassifier": "lbrm.estimator",
    "Hierarchy": "lbrm.core.hierarchy",
    "InputError": "lbrm._utils.errors",
    "LBRMClassifier": "lbrm.estimator",
    "Policy": "lbrm.core.policy",
    "Predictor": "lbrm.studies.predictor",
    "Rule": "lbrm.core.rules",
    "Staircase": "lbrm.core.staircase",
    "Study": "lbrm.studies.study",
    "audit": "lbrm.api",
    "check": "lbrm.workflows.check.checking",
    "cluster": "lbrm._utils.dask_cluster",
    "compare": "lbrm.api",
    "descend": "lbrm.core.staircase",
    "diff": "lbrm.workflows.diff.diffing",
    "discover": "lbrm.api",
    "learn": "lbrm.workflows.review.api",
    "load": "lbrm.api",
    "predict": "lbrm.api",
    "read": "lbrm.api",
    "register": "lbrm.core.rules",
    "report": "lbrm.api",
    "review": "lbrm.workflows.review.api",
    "save": "lbrm.api",
    "scorer": "lbrm.estimator",
    "study": "lbrm.api",
    "what_if": "lbrm.workflows.what_if",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lbrm' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
