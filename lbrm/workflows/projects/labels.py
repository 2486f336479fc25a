"""Every decided row of a project, with who decided and when."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lbrm._utils.errors import count
from lbrm.display.results import Result, Section
from lbrm.io.labels.lookup import NodeLookup
from lbrm.project.decisions import State
from lbrm.project.project import Project
from lbrm.studies import targets
from lbrm.studies.handout import Handout
from lbrm.studies.queue_file import CANNOT_BE_CODED
from lbrm.workflows.projects.batch_lines import known_values, own_lines, resolution_of_each
from lbrm.workflows.projects.coding import beside
from lbrm.workflows.sources import as_project

COLUMNS = ("batch", "class", "class_id", "decided_by", "decided_at", "remarks")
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
        ``class_id``, ``decided_by``, ``decided_at`` and people's ``remarks``. The class is "?" for
        a row that cannot be coded. Disputed rows are left out.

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
    if out is None:
        return Labels(table)
    return Labels(table, os.fspath(out), targets.write_table(out, OUTPUT, [table], len(table)))


def _decided_rows(project: Project) -> Iterator[pd.DataFrame]:
    tree, known = project.classes.hierarchy, known_values(project)
    codes = np.array(NodeLookup(tree).codes, object)[tree.answer_nodes]
    for batch in project.batches:
        identities = project.batches.identities(batch)
        lines = own_lines(known, batch, identities)
        found = resolution_of_each(known, batch.id, identities["value"], lines)
        if len(rows := np.flatnonzero(found["state"].isin([State.DECIDED, State.UNCODABLE]))):
            own = Handout.with_pictures(project.batches.table(batch, rows, as_it_came=True), None)
            found = found.iloc[rows].assign(batch=batch.name)
            found["class_id"] = np.where(found["class"] == "", "", codes[found["node"]])
            found["class"] = found["class"].replace("", CANNOT_BE_CODED)
            yield beside(own.frame, found[list(COLUMNS)])
