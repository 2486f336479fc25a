"""Making a project, and going back by a round."""

import os
import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import pandas as pd

from lbrm import models
from lbrm._utils.errors import InputError, option, quote
from lbrm._utils.parallel import Progress, Workers
from lbrm.core.goal import Goal
from lbrm.dataset.dataset import Dataset
from lbrm.io.cells import as_text
from lbrm.io.options import Options
from lbrm.io.samples import SAMPLES
from lbrm.io.tables.formats import read_table
from lbrm.project.project import Beginning, Project, check_new_folder
from lbrm.studies.goals import TERMS, changed_goal
from lbrm.studies.study import Study
from lbrm.workflows.fit import tuned_study
from lbrm.workflows.projects.overview import Overview
from lbrm.workflows.read import Source
from lbrm.workflows.review.coding_index import store_index
from lbrm.workflows.review.learning import learn_round
from lbrm.workflows.review.starting import from_hierarchy
from lbrm.workflows.sources import as_project, as_study, is_saved

_TRAINING = (*TERMS, "model", "seed")

_TABLES = (".csv", ".tsv", ".xlsx", ".ods", ".parquet")
_OF_A_ROW = re.compile("(.*[ _])?(labels?|target|truth)", re.I)
#: A table of classes has such a column beside one that is called label.
_OF_A_CLASS = re.compile("parent|broader|child|leaf|code|name|path", re.I)
_ROWS_A_LABEL = 5


def new(
    folder: str | os.PathLike[str],
    start: Any,
    *,
    index: Any = None,
    jobs: int = -1,
    progress: Progress | None = None,
    **options: Any,
) -> Overview:
    """Make a project: a folder that remembers its batches, every decision and every round.

    Whatever takes a study or its file then takes the folder, and uses the present round.

    :param folder: where it is to be. It is made if need be, and may hold other files.
    :param start: a hierarchy as for `lbrm.read`; a `Study` or its file; or labelled rows, as a
        `Dataset`, a sample's name, or a table with its ``label``.
    :param index: a coding index, which is a table of example texts with their classes. A row that
        matches an entry gets its class. The entries also train the model, and never judge it.
    :param jobs: as for `lbrm.study`.
    :param progress: as for `lbrm.study`.
    :param options: those of `lbrm.read`, which say what the rows' columns are; and the ``model``,
        the ``seed`` and the terms of the goal, as for `lbrm.learn`. A study has settled them all.
    :return: what `lbrm.inspect` says of it.

    >>> import lbrm
    >>> lbrm.new("dishes", ["Meat > Beef", "Meat > Lamb", "Fish"], accuracy=0.9)
    Overview(0 batches, 0 decisions and 0 rounds)
    """
    check_new_folder(folder)
    training = {name: options.pop(name) for name in _TRAINING if name in options}
    split_like = options.pop("split_like", None)
    for name in set(options) - {each.name for each in fields(Options)}:
        raise TypeError(f"unexpected keyword argument {name!r}")
    reading = Options(**options)
    first: Study | Beginning
    if isinstance(start, Study) or is_saved(start):
        for name in (*options, *training):
            raise InputError(option(name) + " is for a table. A study has settled it.")
        first = as_study(start)
    elif _has_labels(start, reading):
        source = start if isinstance(start, Dataset) else Source(start, reading, split_like)
        first = tuned_study(source, Workers(jobs, progress), **training)
    else:
        _refuse_labelled_rows(start, reading)
        first = from_hierarchy(start, reading, _as_stored(training))
        _check_training(first, training)
    if isinstance(first, Study):
        _check_study(first)
    project, notes = Project.in_memory(first), list(first.notes)
    if index is not None:
        store_index(project, index, notes)
        if project.round:
            learn_round(project, [], Options(), {}, Workers(jobs, progress))
    return Overview.of(project.saved_as(folder), tuple(notes))


def set_aside(project: str | os.PathLike[str]) -> Overview:
    """Set a project's present round aside, to go back to the one before. No decision is lost.

    :param project: its folder.
    :return: what `lbrm.inspect` then says of it.

    >>> import lbrm
    >>> import pandas as pd
    >>> _ = lbrm.new("dishes", ["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> texts = pd.DataFrame({"text": [f"beef dish {number}" for number in range(12)]})
    >>> queue = lbrm.review("dishes", texts)
    >>> _ = lbrm.learn("dishes", queue.assign(decision=["Beef", "Fish"] * 6))
    >>> lbrm.set_aside("dishes")
    Overview(1 batch, 12 decisions and 0 rounds)
    """
    opened = as_project(project)
    return Overview.of(opened, (f"{set_round_aside(opened)} Its file stays in the folder.",))


def set_round_aside(project: Project) -> str:
    """Returns what that did, in words."""
    classes, number = project.classifications.present, project.set_round_aside()
    words = f"Round {number} is set aside."
    if classes.round == number:
        words += " Its revision is taken back, so the classes are as before."
    return words


def _has_labels(start: Any, reading: Options) -> bool:
    """Formats of arrays and of pictures hold their labels, and are never a hierarchy."""
    if isinstance(start, Dataset) or reading.label or reading.hierarchy is not None:
        return True
    if not isinstance(start, str | os.PathLike):
        return False
    name = os.fspath(start)
    is_sample = name in SAMPLES and not os.path.isfile(name)  # noqa: PTH113
    return is_sample or os.path.isdir(name) or name.endswith((".zip", ".npz", ".mat", ".arff"))  # noqa: PTH112


def _refuse_labelled_rows(start: Any, reading: Options) -> None:
    """Their texts would be read as classes, each under its label."""
    is_table = isinstance(start, pd.DataFrame) or str(start).lower().endswith(_TABLES)
    if not is_table or reading.layout or reading.parent_column or reading.code_column:
        return
    try:
        table = read_table(start, reading.encoding, reading.sheet)
    except InputError:
        return  # which reading it as a hierarchy will say, if it is none either
    labels = list(filter(_OF_A_ROW.fullmatch, table.frame))
    if len(labels) != 1 or any(_OF_A_CLASS.search(x) for x in table.frame if x not in labels):
        return
    if _ROWS_A_LABEL * as_text(table.frame[labels[0]]).nunique() <= len(table):
        raise InputError(
            f"{table.name}: it seems to hold labelled rows. Name the column {quote(labels[0])} "
            "with "
            + option("label")
            + "; or, if the file is a hierarchy, say how to read it with "
            + option("layout")
            + "."
        )


def _as_stored(training: Mapping[str, Any]) -> dict[str, Any]:
    """A table of prices is kept in the project, since its file may move."""
    stored = {name: value for name, value in training.items() if value is not None}
    if "prices" in stored:
        stored["prices"] = read_table(stored["prices"]).frame.apply(as_text).to_dict("list")
    return stored


def _check_training(beginning: Beginning, training: Mapping[str, Any]) -> None:
    terms = {name: value for name, value in training.items() if name in TERMS}
    terms.pop("parameter", None)
    changed_goal(Goal(), beginning.classes.hierarchy, **terms)
    if not isinstance(model := training.get("model", models.DEFAULT_MODEL), str):
        raise InputError("a project stores its rounds, and so needs one of the built-in models.")
    models.check_model(model)


def _check_study(study: Study) -> None:
    if not study.has_rows:
        raise InputError("a project trains again, and the study was saved without its rows.")
    if not study.dataset.imported and study.model_name not in models.NODE_RECIPES:
        raise InputError("a project stores its rounds, and so needs one of the built-in models.")
