"""A batch as its distinct values: what people have decided of each, and how the audit drew it."""

import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lbrm._utils.arrays import Bools, Ints
from lbrm.core.hierarchy import ROOT
from lbrm.project.batches import Batch
from lbrm.project.decisions import STARTING_LABELS, State
from lbrm.project.project import Project
from lbrm.studies.queue_keys import audit_sample, skipped
from lbrm.workflows.review.drawing import same_values
from lbrm.workflows.review.values import starting_labels

#: The batch of the labels that a project began with.
_BEFORE_ANY = 0


@dataclass(frozen=True, eq=False)
class BatchLines:
    batch: Batch
    #: The rising rows that show each line, each row's line, and each line's number of rows.
    shown: Ints
    of_row: Ints
    sizes: Ints
    #: Each line's place in the batch's random order.
    order: Ints
    #: For each line, as in `resolution_of_each`: the one that codes it; that of earlier batches.
    resolved: pd.DataFrame
    remembered: pd.DataFrame
    #: How often the decided part of the audit drew each line; and how many rows it skipped.
    draws: Ints
    skipped: int

    @classmethod
    def of(cls, project: Project, batch: Batch) -> Self:
        identities, known = project.batches.identities(batch), known_values(project)
        shown, of_row, sizes = same_values(identities)
        is_open = {line.id for line in project.lines.open(batch.id, of_audit=True)}
        decided = [line for line in project.lines.of_audit(batch.id) if line.id not in is_open]
        sample, values = audit_sample([line.key() for line in decided]), identities["value"][shown]
        drawn = of_row[[decided[at].row for at, _ in sample]]
        return cls(
            batch,
            *(shown, of_row, sizes, identities["order"][shown]),
            resolution_of_each(known, batch.id, values, own_lines(known, batch, identities)[shown]),
            resolution_of_each(known[known["batch"] < batch.id], batch.id, values),
            np.bincount(drawn, minlength=len(shown)),
            skipped(key for _, key in sample),
        )

    @property
    def is_resolved(self) -> Bools:
        return self.resolved["state"].notna().to_numpy()

    @property
    def is_remembered(self) -> Bools:
        return self.remembered["state"].notna().to_numpy()


def known_values(project: Project) -> pd.DataFrame:
    """The labels that it began with and then the resolutions, with ``node`` and ``choices``."""
    tree, given = project.classes.hierarchy, starting_labels(project)
    first = pd.DataFrame({"value": np.fromiter(given, np.int64, len(given))}).assign(
        batch=_BEFORE_ANY,
        row=0,
        state=str(State.DECIDED),
        decided_by=STARTING_LABELS,
        decided_at="",
        remarks="",
        choices="[]",
        **{"class": tree.answer_paths[list(given.values())]},
    )
    known = pd.concat([first, project.decisions.table()], ignore_index=True)
    nodes = dict(zip(tree.paths, range(len(tree)), strict=True)) | {"": ROOT}
    known["node"] = known["class"].map(nodes).astype(int)
    choices = {text: [nodes[x] for x in json.loads(text)] for text in known["choices"].unique()}
    known["choices"] = known["choices"].astype(object).map(choices)
    is_decided = known["state"] == State.DECIDED
    known.loc[is_decided, "node"] = tree.label_nodes[known["node"][is_decided]]
    return known


def own_lines(known: pd.DataFrame, batch: Batch, identities: Any) -> Ints:
    """For each of a batch's rows, where ``known`` has the resolution of its own line; or -1."""
    own = known[known["batch"] == batch.id]
    return _last_of_each(own, identities["line"][own["row"].to_numpy(int)], identities["line"])


def resolution_of_each(
    known: pd.DataFrame, batch: int | None, values: Ints, own: Ints | None = None
) -> pd.DataFrame:
    """For each value: that of its ``own`` line or of the batch, or else the latest; or blank."""
    ranked = known.sort_values("batch", key=lambda batches: batches == batch, kind="stable")
    places = _last_of_each(ranked, ranked["value"].to_numpy(), values)
    found = known.reindex(places if own is None else np.where(own < 0, places, own))
    return found.assign(node=found["node"].fillna(ROOT).astype(int)).reset_index(drop=True)


def _last_of_each(rows: pd.DataFrame, keys: Ints, wanted: Ints) -> Ints:
    by_key = pd.Series(rows.index, keys)
    return by_key[~by_key.index.duplicated("last")].reindex(wanted, fill_value=-1).to_numpy(int)
