"""What a result says beside its figures: what was repaired or set aside, and what may mislead."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self, TypeAlias

from lbrm._utils.errors import Message, Option, count, quote
from lbrm._utils.stored import Stored

#: A warning says that the input may have been misread, or that the figures may flatter.
Level: TypeAlias = Literal["note", "warning"]
#: Texts that a study file keeps as `Note`s, with their kinds, levels and options.
Notes: TypeAlias = tuple[Annotated[str, Stored("note")], ...]


class Note(Message):
    """It reads as its text. Code tells notes apart by ``kind`` and ``level``, never by words.

    >>> from lbrm._utils.errors import option
    >>> found = Note("NA is read as blank. See ", option("keep_na"), kind="blank-labels")
    >>> found.kind, found.level, found.options[0].name
    ('blank-labels', 'note', 'keep_na')
    """

    kind: str
    level: Level

    def __new__(cls, *parts: str | Option, kind: str = "", level: Level = "note") -> Self:
        made = super().__new__(cls, *parts)
        made.kind, made.level = kind, level
        return made

    @property
    def options(self) -> tuple[Option, ...]:
        return tuple(part for part in self.parts if isinstance(part, Option))


def note(what: str, number: int, noun: str, example: object, plural: str = "") -> Note:
    """Report a repair, always with a count and an example. Its kind is ``what`` happened."""
    shown = f"such as {quote(example)}" if number > 1 else quote(example)
    return Note(what, f": {count(number, noun, plural)}, {shown}.", kind=str(what))


def as_note(text: str) -> Note:
    return text if isinstance(text, Note) else Note(text)


def as_warning(text: str, *more: str) -> Note:
    return Note(text, *more, kind=as_note(text).kind, level="warning")


def at_level(level: Level, notes: Iterable[str]) -> tuple[Note, ...]:
    """In their order, and each once."""
    return tuple(dict.fromkeys(each for each in map(as_note, notes) if each.level == level))
