"""The one error that bad input raises, and the wording that messages share."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

_LONGEST_QUOTE = 120


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the mend."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put ``place``, such as a file's name, before any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(place):
            raise
        raise InputError(f"{place}: {error}") from None


def quote(value: object) -> str:
    """A user's value, marked off from the message around it."""
    text = str(value)
    return f"“{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"


def quote_all(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted."""
    shown = [quote(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + ", …" * (len(shown) > most)


def suggest(word: str, known: Iterable[str]) -> str:
    """`` Did you mean …?`` if something known is close to ``word``, else nothing."""
    by_fold = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_fold, n=1)
    return f" Did you mean {quote(by_fold[close[0]])}?" if close else ""


def count(number: int, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "row"), count(1200, "class", "classes")
    ('1 row', '1,200 classes')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def note(what: str, number: int, noun: str, example: object, plural: str = "") -> str:
    """Report a repair, always with a count and an example."""
    return f"{what}: {count(number, noun, plural)}, {'such as ' * (number > 1)}{quote(example)}."
