"""Answering new rows."""

import os
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.parallel import Workers
from lbrm.core.policy import Policy
from lbrm.studies.study import Study


def predict(
    study: Study,
    rows: Any,
    policy: Policy | None = None,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    levels: bool = False,
    encoder: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Answer new rows, each as specifically as the policy allows.

    :param study: a `Study`.
    :param rows: a file, a folder or zip of pictures, a DataFrame, an array, a dict or a list of
        dicts. They are read as the training rows were.
    :param policy: by default the study's saved one.
    :param decimal: the decimal mark, if it is not the training table's.
    :param encoding: as for `read`.
    :param sheet: as for `read`.
    :param levels: also give the likeliest class at each level, with its probability.
    :param encoder: a local folder with the encoder's weights that the study was trained with.
    :return: a DataFrame with every row, in order. After a row's own columns come ``answer``,
        ``depth``, ``probability``, ``reason``, ``needs_review``, ``answer_id``, ``candidate_1`` to
        ``candidate_3`` with their probabilities, and ``warning``. Notes are in ``attrs["notes"]``.

    >>> import lbrm
    >>> import pandas as pd
    >>> study = lbrm.study("foods")
    >>> rows = pd.read_csv("sample_data/foods/foods.csv", nrows=1)
    >>> lbrm.predict(study, rows, study.choose())["answer"].tolist()
    ['Prepared foods > Breakfast cereal > Cold cereal']
    """
    predictor = study.predictor(policy).with_encoder(encoder)
    new = predictor.read(rows, decimal, encoding, sheet)
    answers = pd.concat(predictor.answers(new, Workers(study.jobs), levels))
    answers.attrs["notes"] = new.notes
    return answers.set_axis(
        rows.index if isinstance(rows, pd.DataFrame) else np.arange(len(answers))
    )
