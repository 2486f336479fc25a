"""Counting the terms of texts, with no scikit-learn, which takes a second to import."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain, count, pairwise
from operator import itemgetter

import numpy as np
import regex
from scipy import sparse

from lbrm._utils.arrays import Matrix
from lbrm.dataset.features import folded

_PLAIN_WORD = re.compile(r"\w+")
#: Scripts that put no space between words.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
#: Unlike Python's own, this \w takes in vowel signs and other combining marks.
_RUN = regex.compile(rf"([\w&&{_UNSPACED}]+)|([\w--{_UNSPACED}]+)", regex.V1)
_GRAPHEME = regex.compile(r"\X")
_WHOLE_SYLLABLE = regex.compile(r"[\p{Han}\p{Hangul}]")
_LETTER_COUNTS = (2, 3, 4, 5)

ANALYSERS = ("words", "phrases", "letters", "ends")


def tokens(text: str, analyser: str, every_script: bool = True) -> list[str]:
    """Without ``every_script``, a text is split as it was for studies of version 1 or 2.

    >>> tokens("A जूता, 红酒杯", "words")
    ['जूता', '红', '酒', '杯', '红酒', '酒杯']
    """
    is_plain = text.isascii() or not every_script
    text = text.lower() if is_plain else folded(text)
    if analyser == "letters":
        return text.split()
    words = _PLAIN_WORD.findall(text) if is_plain else _words_in_any_script(text)
    if analyser == "words":
        return [w for w in words if len(w) > 1 or (not is_plain and _WHOLE_SYLLABLE.match(w))]
    return _phrases(words) if analyser == "phrases" else _ends(words)


def _words_in_any_script(text: str) -> list[str]:
    """Where no spaces mark the words, each character and each pair of them stands for one."""
    words = []
    for unspaced, word in _RUN.findall(text):
        if word:
            words.append(word)
        else:
            characters = _GRAPHEME.findall(unspaced)
            words += characters + [first + second for first, second in pairwise(characters)]
    return words


def _phrases(words: list[str]) -> list[str]:
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def _ends(words: list[str]) -> list[str]:
    """How a text opens and closes, which often says what kind of thing it is about."""
    openings = [f"{length}:{word}" for length in (1, 2, 3, 5, 8) for word in words[:length]]
    return openings + [f"last:{word}" for word in words[-1:]]


def _letters(word: str) -> Sequence[str]:
    return _runs_of_letters(len(word) + 2)(f" {word} ")


@lru_cache(maxsize=64)
def _runs_of_letters(length: int) -> Callable[[str], Sequence[str]]:
    """What cuts them all out of a text of this length, in one call."""
    return itemgetter(*(slice(at, at + n) for n in _LETTER_COUNTS for at in range(length - n + 1)))


def terms_of(text: str, analyser: str, every_script: bool = True) -> list[str]:
    """All that `count_terms` counts in one text."""
    found = tokens(text, analyser, every_script)
    return list(chain.from_iterable(map(_letters, found))) if analyser == "letters" else found


def count_terms(
    texts: Iterable[str], analyser: str, every_script: bool = True
) -> tuple[Matrix, list[str]]:
    """Texts × terms, and those terms. Each distinct word's letters are taken apart only once.

    >>> counts, terms = count_terms(["To be or not to be"], "words")
    >>> counts.toarray().tolist(), terms
    ([[2.0, 2.0, 1.0, 1.0]], ['to', 'be', 'or', 'not'])
    """
    counts, terms = _count(tokens(text, analyser, every_script) for text in texts)
    if analyser != "letters":
        return counts, terms
    in_words, terms = _count(map(_letters, terms))
    return counts @ in_words, terms


def _count(rows: Iterable[Sequence[str]]) -> tuple[Matrix, list[str]]:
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
