"""Learning a hierarchy from flat labels, after the Hierarchical Classifier paper.

Only the paper's opening was at hand, so the formulas are this project's own: see docs/method.md.
"""

from typing import Any

from lbrm._utils.parallel import Progress, Workers
from lbrm.workflows.discover import result
from lbrm.workflows.discover.growth import Settings
from lbrm.workflows.read import as_dataset


def discover(
    source: Any,
    *,
    learner: str = "tree",
    clustering: str = "bayes",
    seed: int = 0,
    jobs: int = -1,
    progress: Progress | None = None,
) -> result.Discovery:
    """Learn a hierarchy from the training rows, by grouping the classes that get confused.

    Each distinct label counts as one class. The idea is from Podolak and Roman, "Risk function
    estimation for subproblems in a hierarchical classifier".

    :param source: a `Dataset`, or a sample's name.
    :param learner: the weak classifier whose mistakes are grouped, "tree" or "logistic".
    :param clustering: how they are grouped, "bayes" or "genetic".
    :param seed: as for `study`.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a result with the ``hierarchy`` and a ``study`` on it. ``root_error`` and
        ``ensemble_error`` are the shares of test rows that are wrong without and with the groups.
        ``risk_correlation`` compares the estimated and the true risks of the ``subproblems``.

    >>> import lbrm
    >>> rows = lbrm.read([[0], [1], [8], [9]] * 20, ["Beef", "Lamb", "Cod", "Eel"] * 20)
    >>> len(lbrm.discover(rows, jobs=1).hierarchy.leaves)
    4
    """
    return result.discover(
        as_dataset(source), learner, Settings(clustering), seed, Workers(jobs, progress)
    )
