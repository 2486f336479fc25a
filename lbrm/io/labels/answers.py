"""Finding the class that a language model's answer means, however it was written.

Only what wraps a name is taken off. Nothing is guessed from a part of a text or from a likeness,
so "not Beef" and "Beef jerky" are no class.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from lbrm.core.hierarchy import ROOT
from lbrm.io.cells import cell_text, fold, tidy
from lbrm.io.labels.lookup import NodeLookup, NumericCodes
from lbrm.io.layouts.label_cells import without_rank

#: The nodes that an answer may mean.
Fits: TypeAlias = frozenset[int]

_LONGEST = 1_000  # letters
_WRAPPED = re.compile(
    r"""["'“”„‘’«»「`](?P<quoted>.*)["'“”‘’«»」`]"""
    r"|(?P<mark>\*{1,3}|_{1,3})(?P<stressed>.+?)(?P=mark)"
    r"|<(?P<tag>\w+)>(?P<tagged>.*)</(?P=tag)>"
    r"|\[(?P<bracketed>[^\[\]]*)\]|\((?P<enclosed>[^()]*)\)"
    r"|(?P<ended>.*[^.])[.!。]"
    r"|[-*•] (?P<listed>.*)"
    r"|\**(?:the |final )*(?:answer|category|class|label)(?: is:?|\**:\**) ?(?P<announced>.+)",
    re.I,
)
_STEP = re.compile(r"\s*(?:-+>|=>|>+|::|[›»→/\\|;:]|\s[-–—]\s)\s*")
_CODE_AND_NAME = (
    re.compile(r"(\S+?)[.:)]?\s+(?:[-–—]\s+)?(.+)"),
    re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]"),
)


def unwrapped(text: str) -> Iterator[str]:
    """The text, and what is left as each of its wrappings is taken off.

    >>> list(unwrapped('Answer: "Beef".'))
    ['Answer: "Beef".', 'Answer: "Beef"', '"Beef"', 'Beef']
    """
    yield (text := tidy(text))
    while len(text) <= _LONGEST and (found := _WRAPPED.fullmatch(text)):
        yield (text := found[str(found.lastgroup)].strip())


def bare(text: str) -> str:
    *_, last = unwrapped(text)
    return last


def steps(path: str) -> list[str]:
    return _STEP.split(path)


def _key(name: str) -> str:
    return fold(unicodedata.normalize("NFKC", name).replace("_", " ").replace("’", "'"))


class AnswerLookup:
    """A label must mean one class. An answer may fit several, and then says what they share."""

    def __init__(self, lookup: NodeLookup) -> None:
        self.hierarchy, self._lookup = lookup.hierarchy, lookup
        self._by_name: dict[str, set[int]] = {}
        for node, name in enumerate(self.hierarchy.names):
            self._by_name.setdefault(_key(without_rank(name)), set()).add(node)

    def fits(self, answer: Any) -> Fits:
        """Of a text, or of a number that a spreadsheet may have made of a code."""
        texts = self._codes.fitting(answer) or [cell_text(answer)]
        return frozenset().union(*map(self._fits_text, texts)) - {ROOT}

    def below(self, above: Fits, fits: Fits) -> Fits:
        """Those that are children of one ``above``; or else those that lie further down."""
        parents = self.hierarchy.parents
        children = frozenset(node for node in fits if above.intersection(parents[node]))
        return children or frozenset(n for n in fits if above & (self._ancestors(n) - {n}))

    def shared(self, fits: Fits) -> int:
        """The narrowest class that holds them all. With none, the root, which says nothing."""
        return max(set.intersection(*map(self._ancestors, fits))) if fits else ROOT

    @cached_property
    def _codes(self) -> NumericCodes:
        return NumericCodes((*self.hierarchy.ids, *self.hierarchy.names, *self._lookup.aliases))

    def _ancestors(self, node: int) -> set[int]:
        table = self.hierarchy.ancestors
        return set(table.indices[table.indptr[node] : table.indptr[node + 1]].tolist())

    def _fits_text(self, text: str) -> Fits:
        if len(text) > _LONGEST:
            return frozenset()
        return self._part(text) or self._path(steps(bare(text))) or self._code_and_name(bare(text))

    def _named(self, text: str) -> Fits:
        """A model's letter case tells no two classes apart."""
        if not text:
            return frozenset()
        return frozenset(self._lookup.candidates(text)).union(self._by_name.get(_key(text), ()))

    def _part(self, text: str) -> Fits:
        return next(filter(None, map(self._named, unwrapped(text))), frozenset())

    def _path(self, names: Sequence[str]) -> Fits:
        """It may leave out levels, but each name must lie below the one before."""
        fits = self._part(names[0])
        for name in names[1:]:
            fits = self.below(fits, self._part(name))
        return fits

    def _code_and_name(self, text: str) -> Fits:
        """As in "A00 Cholera" or "Cholera (A00)", if the two agree."""
        for found in filter(None, (pattern.fullmatch(text) for pattern in _CODE_AND_NAME)):
            if _key(found[1]) != _key(found[2]) and (
                both := self._part(found[1]) & self._part(found[2])
            ):
                return both
        return frozenset()
