"""Top-k output: each row lists only its model's best few classes, with their scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError, option, quote
from lbrm.core.hierarchy import Hierarchy
from lbrm.dataset.features import Features
from lbrm.dataset.spec import RankedColumns
from lbrm.io.cells import as_text, holds_number, tidy
from lbrm.io.columns.lists import holds_vectors, names_in, scores_in, vector_in
from lbrm.io.columns.numbers import read_numbers
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.table import Table, with_column

_MOST_SUM = 1.02
#: By this share a score is lowered for each equal one before it: too little to show anywhere.
_TIE_BREAK = 1e-9


def leaf_features(tree: Hierarchy) -> tuple[str, ...]:
    return tuple(f"P({path})" for path in tree.paths[tree.leaves])


def are_percentages(table: Table, columns: RankedColumns, leaves: int, decimal: str | None) -> bool:
    """Whether the scores pass 1, and are what a model's best few can be out of 100."""
    rows = [[score for _, score in pairs] for pairs in _pairs(table, columns, decimal, []) if pairs]
    above_one = sum(max(scores) > _MOST_SUM for scores in rows)
    within_100 = all(min(scores) >= 0 and sum(scores) <= 100 * _MOST_SUM for scores in rows)
    unsure = sum(_unlisted_share(np.array(row) / 100, leaves) > max(row) / 100 for row in rows)
    return within_100 and 2 * above_one > len(rows) > 2 * unsure


def add_ranked(
    table: Table,
    columns: RankedColumns,
    lookup: NodeLookup,
    normalise: bool,
    decimal: str | None,
    notes: list[str],
) -> Table:
    """With a sparse column for each leaf. A row sums to 1 less the share of its unlisted leaves."""
    tree, leaf_of = lookup.hierarchy, dict[str, int]()
    class_of: dict[str, str | int] = {}
    leaves: list[int] = []
    scores: list[float] = []
    ends = [0]
    coded = _with_codes(table, columns, lookup)
    for row, pairs in enumerate(_pairs(coded, columns, decimal, notes)):
        for name, score in pairs:
            if name not in leaf_of:
                leaf_of[name] = _leaf(lookup, name, table.place(row))
                # Classes that were merged may both be listed.
                class_of[name] = name if lookup.is_former(name) else leaf_of[name]
            leaves.append(leaf_of[name])
            scores.append(score / 100 if columns.percent else score)
        if fault := _fault([class_of[name] for name, _ in pairs], scores[ends[-1] :], normalise):
            raise InputError(f"{table.place(row)}: " + fault)
        ends.append(len(leaves))
    # A listed 0 is stored, which tells it from an unlisted leaf.
    shape = (len(table), len(tree.leaves))
    matrix = sparse.csr_array((np.array(scores), np.array(leaves, int), ends), shape)
    if len(table):
        if columns.percent:
            _note_percentages(matrix, notes)
        _as_probabilities(matrix, normalise, notes)
    matrix.sum_duplicates()
    return replace(table, block=Features.from_numbers(matrix, leaf_features(tree)))


def _unlisted_share(scores: Floats, leaves: int) -> float:
    return float(1 - scores.sum()) / max(1, leaves - len(scores))


def _note_percentages(matrix: sparse.csr_array, notes: list[str]) -> None:
    first = matrix.data[: matrix.indptr[1]]
    if matrix.data.max() <= 0.01 and _unlisted_share(first, matrix.shape[1]) > first.max():
        raise InputError(
            "the study’s scores were percentages, and these are all at most 1. Write them out of "
            "100, with no % sign."
        )
    notes.append(f"The scores were read as percentages: {100 * first[0]:g} is {first[0]:g}.")


def _as_probabilities(matrix: sparse.csr_array, normalise: bool, notes: list[str]) -> None:
    """Scale each row in place, so that the model's first class stays the likeliest."""
    starts, listed = matrix.indptr[:-1], np.diff(matrix.indptr)
    sums, best = np.add.reduceat(matrix.data, starts), np.maximum.reduceat(matrix.data, starts)
    # Rounding may leave so much that an even share of it would beat the best class.
    most = sums + (matrix.shape[1] - listed) * best * (1 - 1000 * _TIE_BREAK)
    totals = sums if normalise else np.maximum(sums, np.minimum(1, most))
    is_best = matrix.data == np.repeat(best, listed)
    before = np.cumsum(is_best) - is_best
    ties_before = np.where(is_best, before - np.repeat(before[starts], listed), 0)
    matrix.data *= (1 - _TIE_BREAK * ties_before) / np.repeat(totals, listed)
    if not normalise:
        notes.append(
            "What the listed classes leave of each row’s probability is shared evenly among the "
            f"other leaves: {(1 - sums / totals).mean():.3f} on average."
        )


def _with_codes(table: Table, columns: RankedColumns, lookup: NodeLookup) -> Table:
    """With the classes that are stored as numbers spelt as the hierarchy spells them."""
    for name in map(table.find, columns.labels):
        if name in table.frame and holds_number(table.frame[name]).any():
            table = with_column(table, name, lookup.texts(table, name))
    return table


def _pairs(
    table: Table, columns: RankedColumns, decimal: str | None, notes: list[str]
) -> Iterator[list[tuple[str, float]]]:
    """For each row, its classes with their scores, in the model's order."""
    labels = [table.column(table.find(name)) for name in columns.labels]
    if not columns.scores:
        return (scores_in(cell) or [] for cell in labels[0])
    found = [replace(each, name=table.find(each.name)) for each in columns.scores]
    if holds_vectors(lists := table.column(found[0].name)):
        return map(_paired, map(names_in, labels[0]), map(vector_in, lists))
    scores = zip(*read_numbers(table, found, decimal, notes), strict=True)
    names = zip(*(as_text(column).map(tidy) for column in labels), strict=True)
    return map(_paired, names, scores)


def _paired(
    names: Sequence[str], scores: Sequence[float] | Floats | None
) -> list[tuple[str, float]]:
    """Without the ranks that a row leaves empty."""
    given = [] if scores is None else list(scores)
    return [
        (name or "", np.nan if score is None else float(score))
        for name, score in zip_longest(names, given)
        if name or (score or 0) > 0
    ]


def _leaf(lookup: NodeLookup, name: str, place: str) -> int:
    tree = lookup.hierarchy
    nodes = [node for node in tree.label_nodes[lookup.candidates(name)] if tree.is_leaf[node]]
    if len(nodes) != 1:
        raise InputError(
            f"{place}: the class {quote(name)} matches {'several leaves' if nodes else 'no leaf'}. "
            "Name a leaf by its path or id, and give all classes with "
            + option("hierarchy")
            + ". A language model’s answers are read with "
            + option("answer")
            + "."
        )
    return int(np.searchsorted(tree.leaves, nodes[0]))


def _fault(classes: Sequence[str | int], scores: Sequence[float], normalise: bool) -> str:
    if not all(0 <= score < np.inf for score in scores):
        return "a score is missing, negative or infinite. Top-k scores must be probabilities."
    if not any(scores):
        return "no class is listed with a score above 0."
    if len(set(classes)) < len(classes):
        return "a class is listed twice."
    if sum(scores) > _MOST_SUM and not normalise:
        return (
            f"the scores sum to {sum(scores):.4g}, which is more than 1. If they are of one class "
            "against the rest, " + option("normalise", True) + " divides each row by its sum, "
            "and leaves nothing for the other classes."
        )
    return ""
