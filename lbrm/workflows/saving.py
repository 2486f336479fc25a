"""Writing a study to its file, and opening it again."""

import os

from lbrm.core.policy import Policy
from lbrm.studies import targets
from lbrm.studies.file import write_study
from lbrm.studies.study import Study
from lbrm.workflows.sources import as_study


def save(
    study: Study | str | os.PathLike[str],
    path: str | os.PathLike[str],
    policy: Policy | None = None,
    *,
    rows: bool = True,
) -> None:
    """Write a study and its policy to a ``.lbrm`` file. An interrupted save harms no older file.

    :param study: a `Study`, or its file.
    :param path: the file to write. If it exists and is no study, it is refused.
    :param policy: by default the study's saved one.
    :param rows: whether the file holds each row's id and values. Without them the study can still
        answer and be explored, but not be trained anew. Its model also loses the words and values
        that only one row had, and a tuned policy is tuned again.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> lbrm.save(study, "foods.lbrm", study.choose(), rows=False)
    """
    write(as_study(study), path, policy, rows)


def write(study: Study, path: str | os.PathLike[str], policy: Policy | None, rows: bool) -> Study:
    """As `save`, and gives the study as the file has it."""
    with targets.writing(path, targets.STUDY) as stream:
        return write_study(study, study.predictor(policy).policy, stream, rows)


def load(path: str | os.PathLike[str]) -> Study:
    """Open a ``.lbrm`` file of this or an earlier release. Nothing in it is unpickled or run.

    :param path: the file.
    :return: a `Study`, whose ``policy`` is the one that was saved.

    >>> import lbrm
    >>> study = lbrm.study("foods")
    >>> lbrm.save(study, "foods.lbrm", study.promise(0.9))
    >>> lbrm.load("foods.lbrm").policy.promise.accuracy
    0.9
    """
    return as_study(path)
