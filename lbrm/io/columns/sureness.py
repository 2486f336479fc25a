"""How sure a language model says that it is: high, 90, 90%, 0.9, 9/10 or a log-probability."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lbrm.dataset.features import folded
from lbrm.dataset.spec import LOGARITHMS, NOT_STATED, word_code
from lbrm.io.cells import BLANKS
from lbrm.io.labels.answers import bare

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,3})?|-inf(?:inity)?"
_STATED = re.compile(rf"'?({_NUMBER}) ?(?:(%|percent)|(?:/|out of) ?([1-9]\d{{0,3}}))?")
_AS_ACCOUNTANTS_WRITE = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_MOST_WORDS = 30
#: A column holds shares if this many of its bare numbers lie between 0 and 1.
_SOME = 0.05
#: By so much, rounding may lift a log-probability above 0.
_ROUNDING = 1e-3


def spelling(text: str) -> str:
    """
    >>> spelling('"Very_High".'), spelling("−0,5")
    ('very high', '-0,5')
    """
    if negative := _AS_ACCOUNTANTS_WRITE.fullmatch(text):
        return f"-{negative[1] or negative[2]}"
    text = folded(bare(text)).replace("−", "-").replace("_", " ")
    return re.sub(r"^confidence: ?|(?<=\w) confidence$", "", text)


def _number(text: str) -> tuple[float, float | None] | None:
    """With what it is out of, if it says so. No confidence has thousands, so a comma is decimal."""
    if not (found := _STATED.fullmatch(text)):
        return None
    out_of = 100.0 if found[2] else float(found[3]) if found[3] else None
    return float(found[1].replace(",", ".")), out_of


@lru_cache(4096)
def is_amount(text: str) -> bool:
    return _number(spelling(text)) is not None


def fit_scale(texts: Iterable[str]) -> float:
    """What the bare numbers among these spellings are out of, or `LOGARITHMS`."""
    numbers = [found[0] for found in map(_number, texts) if found and found[1] is None]
    if sum(x < 0 for x in numbers) > sum(x > _ROUNDING for x in numbers):
        return LOGARITHMS
    if max(numbers, default=0) <= 1 or sum(0 < x < 1 for x in numbers) >= _SOME * len(numbers):
        return 1.0
    return 100.0 if sum(x > 10 for x in numbers) >= _SOME * len(numbers) else 10.0


def fit_words(rows: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """The commonest words. One that a single row has can teach nothing, and may be private."""
    used = Counter(text for row in rows for text in set(row) - BLANKS)
    words = sorted(text for text in used if used[text] > 1 and not _number(text))
    return tuple(sorted(words, key=lambda word: -used[word])[:_MOST_WORDS])


def read_sureness(text: str, scale: float, words: Sequence[str]) -> float:
    """A spelling as a share from 0 to 1, as a word's code, or as `NOT_STATED`.

    >>> [read_sureness(text, 1, ()) for text in ("0.9", "90", "90%", "9/10", "0,9")]
    [0.9, 0.9, 0.9, 0.9, 0.9]
    """
    if not (found := _number(text)):
        return word_code(words.index(text)) if text in words else NOT_STATED
    value, out_of = found
    if out_of is None and scale == LOGARITHMS:
        return math.exp(min(value, 0)) if value <= _ROUNDING else NOT_STATED
    # Asked for one scale, a model now and then answers on the other.
    if out_of is None and scale != 10 and (0 < value < 1 or value > 10):
        out_of = 1 if value < 1 else 100
    share = value / (out_of or scale)
    return share if 0 <= share <= 1 else NOT_STATED
