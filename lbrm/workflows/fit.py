"""Training a study, and choosing its policy."""

from typing import Any

from lbrm._utils.parallel import Progress, Workers
from lbrm.models import DEFAULT_MODEL
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.read import as_dataset


def study(
    source: Any,
    *,
    model: Any = DEFAULT_MODEL,
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> Study:
    """Split the rows into training, validation and test rows, and train a model on the first.

    :param source: a `Dataset`, or a sample's name.
    :param model: "quick", "linear", "paper", "auto", or a scikit-learn classifier for each node.
    :param seed: decides the split, and all that is random in training.
    :param jobs: how many cores to use, or -1 for all. Results do not depend on it.
    :param progress: a function that is called with the share done and a few words. Raise in it to
        cancel.
    :return: a `Study`, which has no policy yet. `Study.choose` and `Study.promise` make one.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> len(study.dataset), study.hierarchy.is_tree
    (3313, True)
    """
    return build_study(as_dataset(source), model, seed, Workers(jobs, progress))
