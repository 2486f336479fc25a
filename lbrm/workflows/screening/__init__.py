"""Are the labels and the hierarchy any good? See docs/auditing.md."""

from typing import Any

from lbrm._utils.errors import InputError, option
from lbrm._utils.parallel import Progress, Workers
from lbrm.models import DEFAULT_MODEL
from lbrm.studies.study import Study
from lbrm.studies.training import build_study
from lbrm.workflows.read import as_dataset
from lbrm.workflows.screening.result import Audit, audit_study
from lbrm.workflows.sources import as_study, is_saved

_FIRST_TRAINING = 0.25  # of an audit's work


def audit(
    source: Any,
    *,
    model: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Find labels to look at again, and classes that may belong elsewhere in the hierarchy.

    Every row is judged by a model that did not train on it: the held-out rows by the study's own,
    and the training rows in four folds. No test row has a part in what is said of the hierarchy.

    :param source: a `Study` or its file; or a `Dataset` or a sample's name, which is trained first.
    :param model: as for `study`. A study has settled it.
    :param seed: as for `study`. A study has settled it.
    :param jobs: as for `study`.
    :param progress: as for `study`.
    :return: a result with the DataFrames ``suspects``, ``fit``, ``misplaced`` and ``pairs``, and
        with ``study`` and ``notes``. Its ``review(rows, out)`` makes a queue of the suspects, and
        ``edit(policy, *, move, merge, drop_level, progress)`` tries another hierarchy.

    >>> import lbrm
    >>> labels = ["Meat > Beef", "Meat > Lamb", "Fish"] * 20
    >>> labels[0] = "Fish"
    >>> rows = lbrm.read([[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 20, labels)
    >>> lbrm.audit(rows, model="linear").suspects.loc[0, ["label", "instead"]].tolist()
    ['Fish', 'Meat > Beef']
    """
    if is_saved(source):
        source = as_study(source)
    if isinstance(source, Study):
        for name, value in (("model", model), ("seed", seed)):
            if value is not None:
                raise InputError(option(name) + " is for a table. A study has settled it.")
        return audit_study(source, Workers(source.jobs if jobs is None else jobs, progress))
    workers = Workers(-1 if jobs is None else jobs, progress)
    recipe = DEFAULT_MODEL if model is None else model
    study = build_study(as_dataset(source), recipe, seed or 0, workers.stage(0, _FIRST_TRAINING))
    return audit_study(study, workers.stage(_FIRST_TRAINING, 1))
