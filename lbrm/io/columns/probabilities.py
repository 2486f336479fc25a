"""The output of the user's own model: one column of probabilities or logits a leaf."""

import re

import numpy as np

from lbrm._utils.arrays import Bools, Floats
from lbrm._utils.errors import InputError, option, quote, quote_all, suggest
from lbrm._utils.notes import note
from lbrm.dataset.dataset import Imported
from lbrm.dataset.features import Features, dense
from lbrm.dataset.spec import TableSpec
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.options import Options
from lbrm.io.tables.table import Table

_SUM_TOLERANCE = 0.02
_PREFIX = re.compile(r"(?i)^(p|prob|proba|probability|probabilitie|score|logit)s?[_:. ]\s*")


def without_prefix(name: str) -> str:
    return _PREFIX.sub("", name)


def match_columns(
    lookup: NodeLookup, spec: TableSpec, options: Options, notes: list[str]
) -> Imported:
    """Columns are named by path, id or name, perhaps after a prefix such as ``p_``."""
    hierarchy = lookup.hierarchy
    if spec.ranked:
        return Imported(tuple(range(len(hierarchy.leaves))), False, options.normalise, top_k=True)
    leaf_of: dict[int, str] = {}
    strays, leaf_of_column = [], []
    for name in spec.schema.numbers:
        nodes = lookup.candidates(name) or lookup.candidates(without_prefix(name))
        leaves = [node for node in hierarchy.label_nodes[nodes] if hierarchy.is_leaf[node]]
        if len(leaves) > 1:
            raise InputError(
                f"the column {quote(name)} fits several leaves: "
                f"{quote_all(hierarchy.paths[leaves])}. "
                "Name it by its path."
            )
        if not leaves:
            strays.append(name)
            continue
        leaf_of_column.append(leaves[0])
        # The columns of classes that were merged are added up.
        is_former = lookup.is_former(name) or lookup.is_former(without_prefix(name))
        if not is_former and leaf_of.setdefault(leaves[0], name) != name:
            raise InputError(
                f"the columns {quote_all([leaf_of[leaves[0]], name])} are for the same leaf."
            )
    without = np.setdiff1d(hierarchy.leaves, np.array(leaf_of_column, int)).tolist()
    if strays:
        spare = [hierarchy.names[leaf] for leaf in without]
        raise InputError(
            f"probability columns match no leaf: {quote_all(strays)}.{suggest(strays[0], spare)} "
            "Name each by its leaf, give a hierarchy that has it with "
            + option("hierarchy")
            + ", or leave it out with "
            + option("ignore")
            + "."
        )
    if without:
        what = "Leaves without a column get probability 0"
        notes.append(note(what, len(without), "leaf", hierarchy.paths[without[0]], "leaves"))
    positions = np.searchsorted(hierarchy.leaves, leaf_of_column)
    return Imported(tuple(positions.tolist()), options.logits, options.normalise)


def sum_to_one(values: Floats) -> Bools:
    """For each row: nearly, or within what the rounding of its values explains."""
    excess = values.sum(axis=1) - 1
    close = np.abs(excess) <= _SUM_TOLERANCE
    for decimals in () if close.all() else range(1, 5):
        if np.allclose(values, values.round(decimals), rtol=0, atol=1e-6):
            # Any value may have been rounded down, but a 0 has not been rounded up.
            rounded = np.where(excess > 0, np.count_nonzero(values, axis=1), values.shape[1])
            return close | ((np.abs(excess) <= rounded * 0.5 / 10**decimals + 1e-6) & (excess > -1))
    return close


def check_probabilities(
    table: Table, features: Features, imported: Imported, first_row: int = 0
) -> None:
    """Top-k output has been checked as it was read."""
    for chunk in () if imported.top_k else features.chunks(features.block_rows):
        values = dense(chunk.numbers)
        sums = values.sum(axis=1)
        if not np.isfinite(sums).all() or (not imported.logits and values.min() < 0):
            # A logit of minus infinity is the logarithm of a probability of 0.
            usable = values < np.inf if imported.logits else np.isfinite(values) & (values >= 0)
            usable &= (values.max(axis=1, keepdims=True) > -np.inf) | np.isnan(sums)[:, None]
            for row, column in np.argwhere(~usable)[:1]:
                raise InputError(
                    f"{table.place(first_row + row)}, column "
                    f"{quote(features.schema.numbers[column])}: " + _complaint(values[row, column])
                )
        if not imported.logits:
            usable = sums > 0 if imported.normalise else sum_to_one(values)
            for row in np.flatnonzero(~usable)[:1]:
                raise InputError(
                    f"{table.place(first_row + row)}: the probabilities sum to {sums[row]:.4g}, "
                    "not 1. " + _advice(values, sums[row])
                )
        first_row += len(chunk)


def _advice(values: Floats, total: float) -> str:
    if total == 0:
        return "At least one must be above 0."
    advice = (
        "Check that every leaf has its column. If they are percentages, or scores of one class "
        "against the rest, " + option("normalise", True) + " divides each row by its sum."
    )
    if values.max() > 1:
        advice += " If they are logits, say so with " + option("logits", True) + "."
    return advice


def _complaint(value: float) -> str:
    if np.isnan(value):
        return "the probability is missing. Write 0 if it is 0."
    if np.isinf(value):
        return "the value is infinite. Correct it."
    return (
        f"the probability {value:.4g} is negative. If these are logits, say so with "
        + option("logits", True)
        + "."
    )
