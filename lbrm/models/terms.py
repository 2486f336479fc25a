"""Counting the terms of texts, with no scikit-learn, which takes a second to import."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count, pairwise

import numpy as np
from scipy import sparse

from lbrm.base.arrays import Matrix

WORD = re.compile(r"\b\w\w+\b")
_ANY_WORD = re.compile(r"\w+")
_LETTER_COUNTS = (2, 3, 4, 5)


def _phrases(text: str) -> list[str]:
    words = _ANY_WORD.findall(text)
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def _ends(text: str) -> list[str]:
    """How a text opens and closes, which often says what kind of thing it is about."""
    words = _ANY_WORD.findall(text)
    openings = [f"{length}:{word}" for length in (1, 2, 3, 5, 8) for word in words[:length]]
    return openings + [f"last:{word}" for word in words[-1:]]


def _letters(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[at : at + n] for n in _LETTER_COUNTS for at in range(len(padded) - n + 1)]


#: From a text to its tokens. Those of "letters" are then split further.
_TOKENS: dict[str, Callable[[str], list[str]]] = {
    "words": WORD.findall,
    "phrases": _phrases,
    "letters": str.split,
    "ends": _ends,
}


def count_terms(texts: Iterable[str], analyser: str) -> tuple[Matrix, list[str]]:
    """Texts × terms, and those terms. Each distinct word's letters are taken apart only once.

    >>> counts, terms = count_terms(["To be or not to be"], "words")
    >>> counts.toarray().tolist(), terms
    ([[2.0, 2.0, 1.0, 1.0]], ['to', 'be', 'or', 'not'])
    """
    counts, terms = _count(_TOKENS[analyser](text.lower()) for text in texts)
    if analyser != "letters":
        return counts, terms
    in_words, terms = _count(map(_letters, terms))
    return counts @ in_words, terms


def _count(rows: Iterable[list[str]]) -> tuple[Matrix, list[str]]:
    positions: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    ends = [0]
    for terms in rows:
        columns += map(positions.__getitem__, terms)
        ends.append(len(columns))
    shape = len(ends) - 1, len(positions)
    counts = sparse.csr_array((np.ones(len(columns)), np.array(columns, int), ends), shape)
    counts.sum_duplicates()
    return counts, list(positions)
