"""Rows, misplaced classes and levels, in words. The app and the command line share them."""

from collections.abc import Sequence

import numpy as np

from lbrm._utils.errors import quote, quote_all
from lbrm.core.hierarchy import Hierarchy
from lbrm.display.numbers import figure, percent
from lbrm.studies.study import Study
from lbrm.workflows.screening.exchanges import MOST_KEPT, Misplaced, Pair
from lbrm.workflows.screening.suspects import row_texts

NO_MISPLACED = "No class behaves more like another branch’s than like its own."
NO_PAIRS = "No two classes are clearly hard to tell apart."
QUESTIONS = "Real trees have honest oddities, so take these as questions, and not as faults."
MISPLACED = "Classes that behave like another branch’s"
PAIRS = "Pairs that cannot be told apart"
_LONGEST_TEXT = 110


def with_shares(paths: Sequence[str], shares: Sequence[float]) -> list[str]:
    return [f"{path} ({percent(share)})" for path, share in zip(paths, shares, strict=True)]


def row_words(study: Study, rows: Sequence[int]) -> list[str]:
    """Each row's id and the start of its text, as far as it has those."""
    data, positions = study.dataset, np.array(rows, int)
    words = []
    for title, text in zip(data.titles(positions), row_texts(study, positions), strict=True):
        whole = f"{title}: {text}" if data.id_column and text else text or title
        words.append(whole if len(whole) <= _LONGEST_TEXT else whole[:_LONGEST_TEXT] + "…")
    return words


def examples(study: Study, rows: Sequence[int]) -> list[str]:
    names, labels = study.hierarchy.names, study.dataset.labels
    pairs = zip(row_words(study, rows), rows, strict=True)
    return [f"{words} (labelled {names[labels[row]]})" for words, row in pairs]


def on_misplaced(study: Study, case: Misplaced) -> str:
    paths = study.hierarchy.paths
    times = figure(case.ratio, 0)
    return (
        f"{quote(paths[case.leaf])} behaves like a class of {quote(paths[case.branch])}: it is "
        f"mixed up with those {times} times as much as with its own neighbours."
    )


def on_pair(study: Study, pair: Pair) -> str:
    one, other = (quote(study.hierarchy.paths[leaf]) for leaf in pair.leaves)
    return (
        f"Between {one} and {other}, the model chooses wrongly for {percent(pair.error)} of "
        "their rows; a coin would for 50%."
    )


def on_the_rest(cases: int, shown: int = MOST_KEPT) -> list[str]:
    """For a list of misplaced classes or of pairs, if it is not all that there may be."""
    words = []
    if cases > shown:
        words.append(f"These are the first {shown} of {cases}; --json has the others.")
    if cases == MOST_KEPT:
        words.append(f"A screening keeps the {MOST_KEPT} strongest cases, so there may be more.")
    return words


def levels_in_words(tree: Hierarchy) -> dict[int, str]:
    """Each with the first classes that dropping it would take away."""
    words = {}
    for level in range(1, tree.depth + 1):
        nodes = np.flatnonzero((tree.levels == level) & ((level == tree.depth) | ~tree.is_leaf))
        words[level] = f"Level {level}: {quote_all((tree.names[node] for node in nodes), 2)}"
    return words
