"""What a layout of labels is shown, and what it gives back."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lbrm._utils.errors import InputError, quote
from lbrm.io.choosing import LayoutInput, MismatchError

#: What tables write for a rank that is not known.
UNKNOWN = frozenset(
    {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "-", "?"}
)
_RANK = re.compile(r"^(?:[a-z]{1,2}|D_\d+)__\s*")


@dataclass(frozen=True)
class LabelCells(LayoutInput):
    """The distinct labels of a table, each as the cells of its label columns."""

    cells: Sequence[Sequence[Any]]
    #: For each label, where its first row is.
    places: Sequence[str]
    columns: Sequence[str] = ()
    #: What joins a path's names, if the user has said.
    separator: str | None = None

    def texts(self) -> list[str]:
        """For the layouts that keep a label in one cell of text."""
        if any(len(cells) > 1 or not isinstance(cells[0], str) for cells in self.cells):
            raise MismatchError
        return [cells[0] for cells in self.cells]

    def several(self, at: int, shown: object) -> InputError:
        return InputError(f"{self.places[at]}: {multi_label(shown)}")


@dataclass(frozen=True)
class LabelPaths:
    """Each label's names, from the top down. A gap is an empty name."""

    names: list[list[str]]
    separator: str | None = None
    #: Whether a name, at the end of a path, says only that the rank is not known.
    is_placeholder: Callable[[str], bool] = lambda name: name in UNKNOWN or name == "na"


def multi_label(label: object) -> str:
    return (
        f"{quote(label)} holds more than one label. Multi-label rows are not supported: keep "
        "one label a row."
    )


def without_rank(name: str) -> str:
    """
    >>> without_rank("g__Bacillus"), without_rank("s__")
    ('Bacillus', '')
    """
    return _RANK.sub("", name)
