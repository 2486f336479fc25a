"""Why a new row's answer is to be doubted."""

import numpy as np

from lbrm.base.errors import note
from lbrm.data.features import Features
from lbrm.models.model import Model
from lbrm.reading.tables.table import Table

NO_EVIDENCE = "no evidence: the model knows none of this row’s values or words"


def row_warnings(model: Model, table: Table, features: Features, notes: list[str]) -> list[str]:
    """One for each row, mostly "". Of several causes, the most telling is given."""
    warnings, start = np.full(len(table), "", dtype=object), 0
    for chunk in features.chunks(features.block_rows) if model.evidence else ():
        assert model.evidence
        own = warnings[start : start + len(chunk)]
        for row, column in model.evidence.far_outside(chunk).items():
            own[row] = f"far outside the training range: {column}"
        own[model.without_evidence(chunk)] = NO_EVIDENCE
        start += len(chunk)
    if table.pictures is not None:
        faults = table.pictures["fault"].to_numpy()
        for row in np.flatnonzero(faults != "").tolist():
            warnings[row] = f"no picture: {faults[row]}"
    if len(warned := np.flatnonzero(warnings != "")):
        example = f"{table.place(warned[0])}, {warnings[warned[0]]}"
        notes.append(note("Answers to doubt have a warning", len(warned), "row", example))
    return warnings.tolist()
