"""The one error that bad input raises, and the wording that messages share."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Self

_LONGEST_QUOTE = 120
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Option:
    """A setting that would mend the input. The command line, the app and Python each word it."""

    name: str
    #: True for a flag, and None if the user has to supply a value.
    value: str | bool | None = None

    def __str__(self) -> str:
        """As a keyword argument."""
        if self.name == "plugin":
            return "import it"
        if self.name == "roles":
            return f"roles={{column: {self.value!r}}}"
        return f"{self.name}={'…' if self.value is None else repr(self.value)}"


class Message(str):
    """Text that names options. It reads as Python words them, and ``+`` keeps them as data."""

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(each for part in parts for each in parts_of(part))
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)


def option(name: str, value: str | bool | None = None) -> Message:
    """
    >>> print("Pass " + option("keep_na", True) + ".")
    Pass keep_na=True.
    """
    return Message(Option(name, value))


def parts_of(text: str | Option) -> tuple[str | Option, ...]:
    return text.parts if isinstance(text, Message) else (text,)


def worded(text: str, word: Callable[[Option], str]) -> str:
    """The text, with each of its options as ``word`` puts it."""
    return "".join(word(part) if isinstance(part, Option) else part for part in parts_of(text))


class InputError(ValueError):
    """Input that cannot be used. It is a ``ValueError``.

    :param message: names the place, the cause and the mend.

    >>> import lbrm
    >>> try:
    ...     lbrm.read("fods")
    ... except lbrm.InputError as error:
    ...     print("Did you mean “foods”?" in str(error))
    True
    """

    def __init__(self, message: str = "") -> None:
        super().__init__(message)
        self.message = message


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put ``place``, such as a file's name, before any `InputError` raised inside."""
    place = printable(place)
    try:
        yield
    except InputError as error:
        if error.message.startswith(f"{place}:"):
            raise
        raise InputError(f"{place}: " + error.message) from None


def printable(text: str) -> str:
    r"""With escapes in place of the control characters, which a terminal would obey.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return _CONTROL_CHARACTER.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def quote(value: object) -> str:
    """A user's value, marked off from the message around it."""
    text = str(value)
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE] + "…"
    return f"“{printable(text)}”"


def quote_all(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted."""
    shown = [quote(value) for value in islice(values, most + 1)]
    if len(shown) > most:
        shown[most] = "…"
    return ", ".join(shown)


def closest(word: str, known: Iterable[str], likeness: float = 0.75) -> str | None:
    """What ``word`` may be a slip for.

    >>> closest("Dressex", ["Dresses", "Hoses"]), closest("Toasters", ["Dresses", "Hoses"])
    ('Dresses', None)
    >>> closest("Hrose", ["Rose", "Horse"])
    'Horse'
    """
    by_fold, word = {name.casefold(): name for name in known}, word.casefold()
    # Two letters that have changed places are one slip, which difflib counts as two.
    swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    close = (
        [each for each in (word, *swaps) if each in by_fold] if len(word) < _LONGEST_QUOTE else []
    )
    close = close or difflib.get_close_matches(word, by_fold, n=1, cutoff=likeness)
    return by_fold[close[0]] if close else None


def suggest(word: str, known: Iterable[str]) -> str:
    """`` Did you mean …?`` if something known is close to ``word``, else nothing."""
    close = closest(word, known)
    return f" Did you mean {quote(close)}?" if close else ""


def count(number: int, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "row"), count(1200, "class", "classes")
    ('1 row', '1,200 classes')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
