"""The output of the user's own model: one column of probabilities or logits a leaf."""

import re

import numpy as np

from lbrm.base.errors import InputError, note, quote, quote_all, suggest
from lbrm.core.hierarchy import Hierarchy
from lbrm.data.dataset import Imported
from lbrm.data.features import Features, dense
from lbrm.reading.labels.lookup import NodeLookup
from lbrm.reading.tables.table import Table

_SUM_TOLERANCE = 0.02
_PREFIX = re.compile(r"(?i)^(p|prob|proba|probability|score|logit)[_:. ]\s*")


def match_columns(
    hierarchy: Hierarchy, names: tuple[str, ...], logits: bool, notes: list[str]
) -> Imported:
    """Columns are named by path, id or name, perhaps after a prefix such as ``p_``."""
    lookup = NodeLookup(hierarchy)
    leaf_of: dict[int, str] = {}
    strays = []
    for name in names:
        nodes = lookup.candidates(name) or lookup.candidates(_PREFIX.sub("", name))
        leaves = [node for node in nodes if hierarchy.is_leaf[node]]
        if len(leaves) > 1:
            raise InputError(
                f"the column {quote(name)} fits several leaves: "
                f"{quote_all(hierarchy.paths[leaves])}. "
                "Name it by its path."
            )
        if not leaves:
            strays.append(name)
        elif leaf_of.setdefault(leaves[0], name) != name:
            raise InputError(
                f"the columns {quote_all([leaf_of[leaves[0]], name])} are for the same leaf."
            )
    if strays:
        spare = [hierarchy.names[leaf] for leaf in hierarchy.leaves if leaf not in leaf_of]
        raise InputError(
            f"probability columns match no leaf: {quote_all(strays)}.{suggest(strays[0], spare)} "
            "Name each by its leaf, give a --hierarchy that has it, or --ignore it."
        )
    if without := [leaf for leaf in hierarchy.leaves if leaf not in leaf_of]:
        what = "Leaves without a column get probability 0"
        notes.append(note(what, len(without), "leaf", hierarchy.paths[without[0]], "leaves"))
    return Imported(tuple(np.searchsorted(hierarchy.leaves, list(leaf_of)).tolist()), logits)


def check_probabilities(table: Table, features: Features, logits: bool, first_row: int = 0) -> None:
    for chunk in features.chunks(features.block_rows):
        values = dense(chunk.numbers)
        sums = values.sum(axis=1)
        if not np.isfinite(sums).all() or (not logits and values.min() < 0):
            # A logit of minus infinity is the logarithm of a probability of 0.
            usable = np.isfinite(values) & (values >= 0) if not logits else values < np.inf
            usable &= (values.max(axis=1, keepdims=True) > -np.inf) | np.isnan(sums)[:, None]
            for row, column in np.argwhere(~usable)[:1]:
                raise InputError(
                    f"{table.place(first_row + row)}, column "
                    f"{quote(features.schema.numbers[column])}: " + _complaint(values[row, column])
                )
        for row in () if logits else np.flatnonzero(np.abs(sums - 1) > _SUM_TOLERANCE)[:1]:
            raise InputError(
                f"{table.place(first_row + row)}: the probabilities sum to {sums[row]:.4g}, not 1. "
                "Check that every leaf has its column and that they are not percentages. "
                "If they are logits, say so with --logits."
            )
        first_row += len(chunk)


def _complaint(value: float) -> str:
    if np.isnan(value):
        return "the probability is missing. Write 0 if it is 0."
    if np.isinf(value):
        return "the value is infinite. Correct it."
    return f"the probability {value:.4g} is negative. If these are logits, say so with --logits."
