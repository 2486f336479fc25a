"""Top-k output: each row lists only its model's best few classes, with their scores."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from lbrm.base.errors import InputError, option, quote
from lbrm.core.hierarchy import Hierarchy
from lbrm.data.features import Features
from lbrm.data.spec import RankedColumns
from lbrm.reading.cells import as_text, tidy
from lbrm.reading.columns.lists import holds_scores, scores_in
from lbrm.reading.columns.numbers import fit_numbers, read_numbers
from lbrm.reading.labels.lookup import NodeLookup
from lbrm.reading.tables.table import Table

_LABEL = re.compile(r"(?:top[ _]?)?(?:label|class|pred|prediction)[ _]?(\d+)", re.I)
_SCORE = re.compile(r"(?:top[ _]?)?(?:score|prob|probability|conf|confidence)[ _]?(\d+)", re.I)
_MOST_SUM = 1.02


def find_ranked(
    table: Table, given: Mapping[str, str], decimal: str | None
) -> RankedColumns | None:
    """Pairs such as label_1 and score_1, or lists of scores whose classes differ by row."""
    free = [name for name in table.frame.columns if name not in given]
    labels, scores = (
        {int(found[1]): name for name in free if (found := pattern.fullmatch(name))}
        for pattern in (_LABEL, _SCORE)
    )
    if labels and scores:
        for rank in sorted(labels.keys() ^ scores.keys())[:1]:
            raise InputError(
                f"the column {quote((labels | scores)[rank])} has no partner: each rank needs a "
                "label and a score."
            )
        numbers = fit_numbers(table, [scores[rank] for rank in sorted(scores)], decimal)
        return RankedColumns(tuple(labels[rank] for rank in sorted(labels)), tuple(numbers))
    for name in filter(lambda name: holds_scores(table.frame[name]), free):
        listed = (frozenset(found) for found in map(scores_in, table.frame[name]) if found)
        first = next(listed)
        if any(classes != first for classes in listed):
            return RankedColumns((name,), ())
    return None


def leaf_features(tree: Hierarchy) -> tuple[str, ...]:
    return tuple(f"P({path})" for path in tree.paths[tree.leaves])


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
    leaves: list[int] = []
    scores: list[float] = []
    ends = [0]
    for row, pairs in enumerate(_pairs(table, columns, decimal, notes)):
        for name, score in pairs:
            if name not in leaf_of:
                leaf_of[name] = _leaf(lookup, name, table.place(row))
            leaves.append(leaf_of[name])
            scores.append(score)
        if fault := _fault(leaves[ends[-1] :], scores[ends[-1] :], normalise):
            raise InputError(f"{table.place(row)}: " + fault)
        ends.append(len(leaves))
    values, of_score = np.array(scores), np.repeat(np.arange(len(table)), np.diff(ends))
    sums = np.bincount(of_score, values, len(table))
    values /= sums[of_score] if normalise else sums[of_score].clip(1)
    if len(table) and not normalise:
        notes.append(
            "What the listed classes leave of each row’s probability is shared evenly among the "
            f"other leaves: {(1 - sums).clip(0).mean():.3f} on average."
        )
    # A listed 0 is stored, which tells it from an unlisted leaf.
    matrix = sparse.csr_array((values, np.array(leaves, int), ends), (len(table), len(tree.leaves)))
    return replace(table, block=Features.from_numbers(matrix, leaf_features(tree)))


def _pairs(
    table: Table, columns: RankedColumns, decimal: str | None, notes: list[str]
) -> Iterator[list[tuple[str, float]]]:
    labels = [table.column(table.find(name)) for name in columns.labels]
    if not columns.scores:
        return (list((scores_in(cell) or {}).items()) for cell in labels[0])
    found = [replace(each, name=table.find(each.name)) for each in columns.scores]
    scores = zip(*read_numbers(table, found, decimal, notes), strict=True)
    names = zip(*(as_text(column).map(tidy) for column in labels), strict=True)
    return (
        [(name, score) for name, score in zip(*row, strict=True) if name or score > 0]
        for row in zip(names, scores, strict=True)
    )


def _leaf(lookup: NodeLookup, name: str, place: str) -> int:
    tree = lookup.hierarchy
    nodes = [node for node in tree.label_nodes[lookup.candidates(name)] if tree.is_leaf[node]]
    if len(nodes) != 1:
        raise InputError(
            f"{place}: the class {quote(name)} matches {'several leaves' if nodes else 'no leaf'}. "
            "Name a leaf by its path or id, and give all classes with " + option("hierarchy") + "."
        )
    return int(np.searchsorted(tree.leaves, nodes[0]))


def _fault(leaves: Sequence[int], scores: Sequence[float], normalise: bool) -> str:
    if not all(0 <= score < np.inf for score in scores):
        return "a score is missing, negative or infinite. Top-k scores must be probabilities."
    if not any(scores):
        return "no class is listed with a score above 0."
    if len(set(leaves)) < len(leaves):
        return "a class is listed twice."
    if sum(scores) > _MOST_SUM and not normalise:
        return (
            f"the scores sum to {sum(scores):.4g}, which is more than 1. "
            + option("normalise", True)
            + " divides each row by its sum."
        )
    return ""
