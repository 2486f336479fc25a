"""What a hierarchy's file says belongs in each class. What it says does not belong is left out."""

import re
from collections.abc import Iterator

import numpy as np

from lbrm.core.hierarchy import Hierarchy
from lbrm.io.cells import BLANKS, tidy
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.source import Cells, Fields

_BULLET = re.compile(r"^\s*(?:[-–*•·+]|\(?\w\))\s+")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<![Ee]x[ck]l\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\b[A-Z]\.)\s+(?![a-z])"
)
#: The words of a sentence or a heading that says what does not belong.
_EXCLUDES = re.compile(
    r"\b(exclu(de[sd]?\d?|sions?|ye|t|s|sos?)\b|ex[ck]l\.?:"
    r"|(not|n[’']t) (be )?(includ|cover|compris)"
    r"|(classified|coded|included|covered) (elsewhere|in|under|to)\b(?! this| here)|not here\b"
    r"|(do not|don[’']t|never) use|not for\b|see\b|umfasst nicht|nicht enthalten|ausgenommen"
    r"|ne comprend pas|no (incluye|comprende))",
    re.I,
)
#: What only ends a sentence, or stands in brackets.
_EXCEPT = re.compile(
    r",? *\b(except|excluding|exclusive of|with the exception|other than|but not|apart from"
    r"|ex[ck]l\b|à l[’']exclusion|sauf|außer|excepto)[^()]*(\([^()]*\)[^()]*)*(?<!\.)",
    re.I,
)
_BRACKETS = re.compile(r" ?(\([^()]*\)|\[[^][]*\]|\{[^{}]*\})")
_INCLUDES = re.compile(r"[\w ]{0,40}\b(includes?|inclusions?|synonyms?)[\w ]{0,20}:", re.I)


def described(tree: Hierarchy, fields: Fields) -> Hierarchy:
    """With the texts of the fields whose header says that they describe a class."""
    found = []
    for header, cells in fields.items():
        if headers.describes(header):
            is_list = headers.means(headers.SYNONYM, header)
            for node, cell in _owners(tree, cells, headers.means(headers.SEVERAL, header)):
                texts = (t for part in items(cell, is_list) for t in without_exclusions(part))
                found.append((node, [text for text in texts if text != tree.names[node]]))
    return tree.described(found)


def items(cell: str, is_list: bool) -> list[str]:
    return re.split(r"[|;\r\n]", cell) if is_list and not _EXCLUDES.search(cell) else [cell]


def _owners(tree: Hierarchy, cells: Cells, may_be_several: bool) -> Cells:
    """A table of paths repeats a branch's text on the row of each leaf below it.

    Texts that change between the rows of one leaf are about something else, such as its attributes.
    """
    nodes, texts = np.array([node for node, _ in cells], int), [text for _, text in cells]
    is_of_paths = len(set(texts)) < len(texts) and tree.is_leaf[nodes].all()
    for level in range(1 if is_of_paths else tree.depth, tree.depth + 1):
        owners = tree.cut(nodes, level).tolist()
        pairs = dict.fromkeys(zip(owners, texts, strict=True))
        if len(pairs) == len(set(owners)):
            return list(pairs)
    return cells if may_be_several else []


def without_exclusions(note: str) -> Iterator[str]:
    """Its lines, less any part that says what does not belong.

    >>> list(without_exclusions("Grains (except rice). Excludes: flour; bread. Includes: oats"))
    ['Grains. Includes: oats']
    >>> list(without_exclusions("* rye\\nThis class does not include:\\n* flour"))
    ['rye']
    """
    is_excluding = False
    for line in note.splitlines():
        kept = []
        line = _BRACKETS.sub(_unless_excluding, _BULLET.sub("", line))
        for sentence in _SENTENCE_END.split(tidy(line)):
            if found := _EXCLUDES.search(sentence):
                # A heading, unlike a whole sentence, holds for what follows it.
                is_heading = bool(re.search(r":|following|[^.]$", sentence[found.start() :]))
                before = sentence[: found.start()].rpartition(";")[0]
                kept += [] if is_excluding else [before]
                is_excluding |= is_heading or found.start() == 0
            elif not (is_excluding := is_excluding and not _INCLUDES.match(sentence)):
                kept.append(_EXCEPT.sub("", sentence))
                is_excluding = sentence.endswith(":") and kept[-1] != sentence
        text = tidy(" ".join(kept)).strip(",; ")
        if text.lower() not in BLANKS and not text.endswith(":"):
            yield text


def _unless_excluding(brackets: re.Match[str]) -> str:
    return "" if _EXCLUDES.search(brackets[0]) or _EXCEPT.search(brackets[0]) else brackets[0]
