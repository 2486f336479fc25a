"""A project's answers to rows: where people have decided, their word wins."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from lbrm._utils.errors import InputError, quote_all
from lbrm.dataset.features import Features
from lbrm.io.tables.table import Table
from lbrm.project.decisions import State
from lbrm.project.project import Project
from lbrm.workflows.projects.batch_lines import known_values, resolution_of_each
from lbrm.workflows.review import values
from lbrm.workflows.review.intake import recognise

_REASONS = {
    State.DECIDED: "decided by ",
    State.UNCODABLE: "cannot be coded, says ",
    State.DISPUTED: "disputed between ",
    State.SPLIT: "its class was split since it was decided by ",
}


def with_decisions(
    project: Project, table: Table, features: Features, chunks: Iterable[pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    """``chunks`` are a predictor's answers to the ``table``."""
    tree, start = project.classes.hierarchy, 0
    _check_columns(project, table)
    every = resolution_of_each(known_values(project), *recognise(project, table, features))
    names = np.array(tree.names, object)
    for chunk in chunks:
        found = (
            every[start : (start := start + len(chunk))]
            .set_axis(chunk.index)
            .dropna(subset="state")
        )
        nodes = tree.answer_nodes[found["node"]]
        decided = {
            "answer": tree.paths[nodes],
            "depth": tree.levels[nodes],
            "probability": 1.0,
            "reason": found["state"].map(_REASONS).astype("str")
            + found["decided_by"].astype("str"),
            "needs_review": found["state"].isin([State.DISPUTED, State.SPLIT]),
            "answer_id": tree.answer_ids[nodes],
        }
        for name in chunk.columns[chunk.columns.get_loc("answer") :]:
            value = decided.get(name, np.nan if name.endswith("probability") else "")
            if name.startswith("level_"):
                level = int(name.split("_")[1])
                is_known, above = tree.levels[nodes] >= level, tree.cut(nodes, level)
                value = np.where(
                    is_known, 1.0 if name.endswith("probability") else names[above], value
                )
            chunk.loc[found.index, name] = value
        yield chunk


def _check_columns(project: Project, table: Table) -> None:
    """An imported model reads none of the columns by which its rows are known."""
    study, columns = project.study(), project.setting(values.SETTING) or {}
    missing = values.missing_columns(table, columns)
    if missing and study and study.dataset.imported and project.decisions.last:
        raise InputError(
            f"{table.name}: it lacks {quote_all(missing)}, by which the project knows the rows "
            "that people have decided. Add that; or give a round’s file, for the model alone."
        )
