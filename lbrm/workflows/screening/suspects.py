"""The rows whose labels are likeliest to be mistakes, and a review queue of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Ints
from lbrm._utils.errors import InputError
from lbrm.dataset.split import PARTS, SET_ASIDE
from lbrm.io.cells import cell_text
from lbrm.io.folders import MemoryFolder
from lbrm.studies.answers import CANDIDATES
from lbrm.studies.handout import Handout
from lbrm.studies.queue_file import ANSWER, own_name
from lbrm.studies.queue_keys import KEY
from lbrm.studies.study import Study
from lbrm.workflows.review.queue import Queue, queue_of_own_rows
from lbrm.workflows.screening.predictions import Predictions

_PART_NAMES = dict(enumerate(PARTS)) | {SET_ASIDE: "set aside"}


def ranked(found: Predictions) -> Predictions:
    """Where the model disagrees, the least likely label first; then by how sure the model is."""
    doubted = found.take(found.doubt_level > 0)
    return doubted.take(np.lexsort((-doubted.leaf_probabilities[:, 0], doubted.label_probability)))


def row_texts(study: Study, rows: Ints) -> list[str]:
    """All that each row's text columns say. An imported model's are among those set aside."""
    features = study.dataset.features
    texts = features.words[list(features.schema.texts)].iloc[rows]
    if study.dataset.imported:
        texts = _unseen_columns(study, rows)
    return [" · ".join(filter(None, map(cell_text, cells))) for cells in texts.to_numpy()]


def _unseen_columns(study: Study, rows: Ints) -> pd.DataFrame:
    """Those that no model sees, without the id."""
    data = study.dataset
    if not len(data.extras):
        return pd.DataFrame(index=range(len(rows)))
    return data.extras[[name for name in data.extras if name not in (data.id_column, KEY)]].iloc[
        rows
    ]


def suspects_table(study: Study, suspects: Predictions) -> pd.DataFrame:
    data, rows, paths = study.dataset, suspects.rows, study.hierarchy.answer_paths
    return pd.DataFrame(
        {
            "row": rows,
            "id": data.extras[data.id_column].iloc[rows].to_numpy() if data.id_column else "",
            "text": row_texts(study, rows),
            "label": paths[suspects.labels],
            "label_probability": suspects.label_probability,
            "doubt_level": suspects.doubt_level,
            "instead": paths[suspects.instead],
            "instead_probability": suspects.instead_probability,
            "part": [_PART_NAMES[part] for part in study.split.parts[rows].tolist()],
        }
    )


def require_rows(study: Study) -> None:
    if not study.has_rows:
        raise InputError(
            "a queue shows each row, and the study was saved without its rows. Screen its table."
        )


def suspects_queue(study: Study, suspects: Predictions) -> Queue:
    """The first candidate is the present label, so that keeping it is as easy as changing it."""
    require_rows(study)
    if not len(suspects):
        raise InputError("the model agrees with every label, so there is no row for a queue.")
    paths = study.hierarchy.answer_paths
    candidates = np.full((len(suspects), CANDIDATES), "", object)
    for at, label in enumerate(suspects.labels):
        leaves = suspects.leaves[at, suspects.leaf_probabilities[at] > 0]
        nodes = list(dict.fromkeys([label, *leaves]))[:CANDIDATES]
        candidates[at, : len(nodes)] = paths[nodes]
    queue = queue_of_own_rows(study, suspects.rows, paths[suspects.instead], candidates)
    rows = _with_doubts(study, suspects, queue.rows.frame)
    return replace(queue, rows=_with_pictures(study, suspects.rows, rows))


def _with_doubts(study: Study, suspects: Predictions, frame: pd.DataFrame) -> pd.DataFrame:
    """Before the answer: the columns that no model sees, and the label in doubt."""
    unseen = _unseen_columns(study, suspects.rows).rename(columns=own_name)
    added = {name: unseen[name].to_numpy() for name in unseen if name not in frame}
    added["present label"] = study.hierarchy.answer_paths[suspects.labels]
    added["in doubt from level"] = suspects.doubt_level
    frame = frame.copy()
    for name, cells in added.items():
        frame.insert(list(frame).index(ANSWER), _free_name(name, frame), cells)
    return frame


def _with_pictures(study: Study, rows: Ints, frame: pd.DataFrame) -> Handout:
    """In the column in which the study reads pictures. Their own names move to another."""
    picture, thumbnails = study.spec.picture, study.dataset.thumbnails
    if not (picture and thumbnails):
        return Handout(frame)
    column, files = own_name(picture.name), {f"row-{r + 1}.webp": thumbnails[r] for r in rows}
    frame = frame.rename(columns={column: _free_name(f"original {column}", frame)})
    frame.insert(0, column, list(files))
    return Handout(frame, column, MemoryFolder(files))


def _free_name(name: str, frame: pd.DataFrame) -> str:
    return _free_name(f"{name}_", frame) if name in frame else name
