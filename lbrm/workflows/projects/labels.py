"""Every decided row of a project, with who decided and when."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import count
from lbrm.display.results import Result, Section
from lbrm.io.writing import writer_for
from lbrm.project.project import Project
from lbrm.studies import targets
from lbrm.studies.handout import Handout
from lbrm.workflows.sources import as_project

COLUMNS = ("batch", "class", "class_id", "decided_by", "decided_at")
OUTPUT = targets.table_ending_in("a project’s labels", COLUMNS)


@dataclass(frozen=True, eq=False)
class Labels(Result):
    table: pd.DataFrame
    path: str = ""
    notes: tuple[str, ...] = ()

    def figures(self) -> dict[str, Any]:
        return {"rows": len(self.table)}

    def sections(self) -> Iterator[Section]:
        yield from ()

    def written(self) -> Iterator[str]:
        yield f"Wrote {count(len(self.table), 'decided row')} to {self.path}."


def labels(project: Any, out: str | os.PathLike[str] | None = None) -> pd.DataFrame:
    """Give every row that people's decisions code, in all of a project's batches.

    :param project: its folder.
    :param out: a file to write them to as well.
    :return: a DataFrame with the rows' own columns as they came, and then ``batch``, ``class``,
        ``class_id``, ``decided_by`` and ``decided_at``.

    >>> import lbrm
    >>> import pandas as pd
    >>> _ = lbrm.new("dishes", ["Meat > Beef", "Meat > Lamb", "Fish"])
    >>> texts = pd.DataFrame({"text": [f"beef dish {number}" for number in range(12)] * 2})
    >>> queue = lbrm.review("dishes", texts)
    >>> _ = lbrm.learn("dishes", queue.assign(decision=["Beef", "Fish"] * 6))
    >>> len(lbrm.labels("dishes"))
    24
    """
    return export_labels(project, out).table


def export_labels(project: Any, out: str | os.PathLike[str] | None = None) -> Labels:
    if out is not None:
        targets.check_target(out, OUTPUT)
    tables = list(_decided_rows(as_project(project)))
    joined = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(COLUMNS))
    table = joined[[*joined.columns.drop(list(COLUMNS)), *COLUMNS]]
    if out is not None:
        with targets.writing(out, OUTPUT) as stream:
            writer_for(os.fspath(out), len(table))([table], stream)
    return Labels(table, os.fspath(out or ""))


def _decided_rows(project: Project) -> Iterator[pd.DataFrame]:
    tree, decided = project.classes.hierarchy, project.decisions.table()
    ids = dict(zip(tree.answer_paths, tree.answer_ids, strict=True))
    for batch in project.batches:
        values = project.batches.identities(batch)["value"]
        found = decision_of_each(decided, batch.id, values)
        if len(rows := np.flatnonzero(found["class"].notna())):
            own = Handout.with_pictures(project.batches.table(batch, rows, as_it_came=True), None)
            frame = own.frame.rename(columns={name: f"input {name}" for name in COLUMNS})
            found = found.iloc[rows].assign(batch=batch.name, class_id=found["class"].map(ids))
            yield pd.concat([frame, found[list(COLUMNS)].reset_index(drop=True)], axis=1)


def decision_of_each(decided: pd.DataFrame, batch: int, values: Any) -> pd.DataFrame:
    """For each of a batch's rows: its own line's decision, or else the latest on its values."""
    own_last = decided.sort_values("batch", key=lambda batches: batches == batch, kind="stable")
    by_value = own_last.drop_duplicates("value", keep="last").set_index("value")
    return by_value.reindex(values).reset_index(drop=True)
