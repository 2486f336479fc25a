"""Answers and their sureness in one text, as in "Beef (high)" or "Meat, -0.1, Beef, -0.9"."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from lbrm.io.columns.sureness import fit_words, is_amount, spelling
from lbrm.io.labels.answers import Fits

#: A comma between digits is a decimal mark.
_MARK = re.compile(r"([;|\n\t]|,(?!\d)|(?<!\d),|(?<!confidence): | [-–—] |(?<=\w) (?=\())", re.I)
#: No answer reaches across one of these. They seldom recur, and trying each would be slow.
_PROBABILITY = re.compile(r"[-−]\d|0?[.,]\d")
#: Between the marks: of a text, and of one answer.
_MOST_PARTS, _LONGEST = 300, 12


def taken_apart(text: str, fits: Callable[[str], Fits]) -> tuple[list[str], list[str]]:
    """Its answers, and the sureness after each or "". A name may hold the marks too."""
    pieces = _MARK.split(text, _MOST_PARTS)
    parts = [part.strip() for part in pieces[::2]]

    def joined(start: int, end: int) -> str:
        return "".join(pieces[2 * start : 2 * end - 1]).strip()

    def end_of_answer(start: int) -> int:
        """The longest class that no other follows; or else all up to the next sureness."""
        further = takewhile(
            lambda part: not _PROBABILITY.match(part), parts[start + 1 :][:_LONGEST]
        )
        for end in range(start + 1 + len(list(further)), start, -1):
            is_last = end == len(parts) or is_amount(parts[end]) or not fits(parts[end])
            if is_last and fits(joined(start, end)):
                return end
        last = max(start + 1, len(parts) - 1)
        return next((end for end in range(start + 1, last) if is_amount(parts[end])), last)

    answers, sureness, start = [], [], 0
    while start < len(parts):
        end = end_of_answer(start)
        answer, said = joined(start, end), joined(end, end + 1).strip("()")
        if not start or fits(answer) or (is_amount(said) and not is_amount(answer)):
            answers.append(answer)
            sureness.append(said)
        else:  # further numbers of the same answer, or a remark
            sureness += filter(is_amount, (answer, said))
        start = end + 1
    return answers, sureness


def count_stating(texts: Sequence[str], fits: Callable[[str], Fits]) -> int:
    """How many follow each class with a number, or with one of a few words that are no class."""
    apart = [taken_apart(text, fits) for text in texts if not fits(text)]
    words = fit_words(list(map(spelling, sureness)) for _, sureness in apart)

    def is_stated(answer: str, said: str) -> bool:
        if is_amount(said):  # after a code, it may be another code
            return not (fits(said) and re.search(r"\d", answer))
        return spelling(said) in words and not fits(said)

    return sum(bool(fits(own[0])) and all(map(is_stated, own, said)) for own, said in apart)
