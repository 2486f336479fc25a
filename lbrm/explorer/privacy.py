"""What a file that is handed out may show of the rows: a report, or the file for a class."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from lbrm._utils.errors import quote
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import Features
from lbrm.io.samples import SAMPLES, read_sample, sample_card
from lbrm.studies.study import Study

_QUOTATION = re.compile("“[^”]*”")
_ROW_NUMBER = re.compile(r"“(row|line) \d+”")


def is_sample(study: Study) -> bool:
    """Whether it has a sample's rows, which are public, and no others. Its name says nothing."""
    data = study.dataset
    if study.rounds:
        return False
    credited = (name for name in SAMPLES if sample_card(name).credit == data.card.credit)
    return any(_titles(data) == _sample_titles(name) for name in credited)


def _titles(data: Dataset) -> list[str]:
    return data.titles(np.arange(len(data)))


@cache
def _sample_titles(name: str) -> list[str]:
    return _titles(read_sample(name))


def shown_rows(study: Study, with_rows: bool) -> Dataset:
    """The study's rows, or the same with no id, value or picture. Those are called "Row 17"."""
    data = study.dataset
    if with_rows or is_sample(study):
        return data
    nothing = Features.from_numbers(np.empty((len(data), 0)))
    return replace(data, features=nothing, extras=pd.DataFrame(), id_column=None, thumbnails=())


def without_cells(study: Study, message: str) -> str:
    """The message, quoting only the names of classes and columns, and the numbers of rows.

    A cell may itself hold quotation marks, so all from the first other quotation to the last goes.
    """
    tree, data = study.hierarchy, study.dataset
    names = {*tree.names, *tree.paths, *study.spec.given_columns, *data.extras}
    allowed = set(map(quote, names))
    for found in _QUOTATION.finditer(message):
        if found[0] not in allowed and not _ROW_NUMBER.fullmatch(found[0]):
            return f"{message[: found.start()]}“…”{message.rpartition('”')[2]}"
    return message
