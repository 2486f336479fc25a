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
    #: A remark on how to read the rest, which a page sets paler.
    is_quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Lines:
    """Lines whose spaces matter, as in an outline."""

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
    #: What is said in its place if it has no row.
    empty: str = "There is none."


@dataclass(frozen=True)
class Drawing:
    """Bars, tiles and the like, which a terminal leaves out."""

    markup: Markup
    #: What a terminal shows in its place.
    in_text: "Section | None" = None


@dataclass(frozen=True)
class Chart:
    #: Makes a Plotly figure. Only a page calls it, so nothing else has to import Plotly.
    draw: Callable[[], Any]
    #: The name of its file, when it is saved.
    name: str
    label: str


@dataclass(frozen=True)
class Columns:
    """Sections that a page sets side by side."""

    sections: Sequence["Section"]


Section: TypeAlias = (
    Heading | Paragraph | Bullets | Lines | Facts | Table | Drawing | Chart | Columns
)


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

    def written(self) -> Iterable[str]:
        """A sentence for each file that the operation wrote."""
        return ()


@dataclass(frozen=True)
class Written(Result):
    """Of an operation whose files are all that it has to show."""

    sentences: Sequence[str]
    notes: Sequence[str] = ()

    def figures(self) -> dict[str, Any]:
        return {}

    def sections(self) -> Iterable[Section]:
        return ()

    def written(self) -> Iterable[str]:
        return self.sentences


def as_markup(section: Section, word: Callable[[str], str] = str) -> Markup:
    """``word`` puts the options that a text names in the reader's terms. A chart has no markup."""
    match section:
        case Heading(text):
            return tag("h2", text)
        case Paragraph(text, is_lead=True):
            return tag("p", word(text), class_="lead")
        case Paragraph(text, is_quiet=True):
            return tag("p", word(text), class_="quiet")
        case Paragraph(text):
            return tag("p", word(text))
        case Bullets(lines):
            return markup.bullets(list(map(word, lines)))
        case Lines(lines):
            return tag("pre", "\n".join(lines))
        case Facts(values):
            return markup.bullets([f"{name}: {word(str(x))}" for name, x in values.items()])
        case Table(frame, label, empty):
            return markup.table(frame, label) if len(frame) else tag("p", empty)
        case Drawing(drawn):
            return drawn
        case Columns(sections):
            return markup.join(*(as_markup(each, word) for each in sections))
    return Markup()
