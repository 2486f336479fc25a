"""What every operation returns, and the sections in which a terminal, a page or a file shows it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from lbrm._utils.notes import Note, at_level
from lbrm.display import markup
from lbrm.display.markup import Markup, tag


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    #: The answer itself, which a page sets larger.
    is_lead: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Names, each with its value."""

    values: Mapping[str, object]


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    #: Names it for screen readers.
    label: str


@dataclass(frozen=True)
class Chart:
    #: Makes a Plotly figure. Only a page calls it, so nothing else has to import Plotly.
    draw: Callable[[], Any]
    #: The name of its file, when it is saved.
    name: str
    label: str


Section: TypeAlias = Heading | Paragraph | Bullets | Facts | Table | Chart


class Result(ABC):
    """A frozen dataclass that knows what to say of itself. A way in only draws that."""

    if TYPE_CHECKING:  # a subclass has them as a field or as a property

        @property
        def notes(self) -> Sequence[str]:
            """With the warnings."""

    @property
    def warnings(self) -> tuple[Note, ...]:
        return at_level("warning", self.notes)

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """As plain values. ``--json`` prints these, with the notes and the warnings."""

    @abstractmethod
    def sections(self) -> Iterable[Section]:
        """The answer comes first."""


def as_markup(section: Section, word: Callable[[str], str]) -> Markup:
    """``word`` puts the options that a text names in the reader's terms. A chart has no markup."""
    match section:
        case Heading(text):
            return tag("h2", text)
        case Paragraph(text, is_lead=True):
            return tag("p", word(text), class_="lead")
        case Paragraph(text):
            return tag("p", word(text))
        case Bullets(lines):
            return markup.bullets(list(map(word, lines)))
        case Facts(values):
            return markup.bullets([f"{name}: {word(str(x))}" for name, x in values.items()])
        case Table(frame, label):
            return markup.table(frame, label)
    return Markup()
