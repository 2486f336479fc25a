"""A hierarchy file as columns, and what each of them seems to hold."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from lbrm._utils.errors import InputError, quote, quote_all, suggest
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import BLANKS, fold
from lbrm.io.hierarchy_formats import headers
from lbrm.io.tables.margins import filled

_CODE = re.compile(r"[^\s,;]*\d[^\s,;]*|\d+( \d+)+")
_SECTION = re.compile(r"[A-Z]|[IVX]+")
_NUMBER = re.compile(r"-?[\d.,]+")
_FLAGS = {"yes", "no", "true", "false", "y", "n"}
_INDENT = re.compile(r"[ \t\u00a0│├└─]*")
#: A column holds codes if over this share of its values looks like one.
_CODES_IN_A_CODE_COLUMN = 0.7
#: One title in so many may have a line break, or the separator, as in "Dimension > 2".
_FEW = 10


@dataclass(frozen=True)
class ClassTable:
    #: A name for each column, or "" where there is none.
    header: list[str]
    columns: list[list[str]]
    #: For each row, its line in the file.
    lines: list[int]
    #: The columns as they were typed, with their indents.
    typed: list[list[str]]
    notes: list[str]
    #: The names that the data's labels use, folded.
    labels: Collection[str]

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    def headed(self, *meanings: re.Pattern[str]) -> list[int]:
        """The columns whose header has the first meaning, then those with the next."""
        names = list(enumerate(self.header))
        return [at for meaning in meanings for at, name in names if headers.means(meaning, name)]

    def find(self, name: str | None) -> int | None:
        """The column that the user means, by its header or by its number from 1."""
        if name is None:
            return None
        folded = list(map(fold, self.header))
        if fold(name) in folded:
            return folded.index(fold(name))
        if name.isdigit() and 1 <= int(name) <= self.width:
            return int(name) - 1
        choices = f"Give one of {quote_all(filter(None, self.header))}, or a number"
        if not any(self.header):
            choices = "The file has no header, so give a number"
        raise InputError(
            f"there is no column {quote(name)}.{suggest(name, self.header)} {choices} from 1 to "
            f"{self.width}."
        )

    def title(self, at: int) -> str:
        return self.header[at] or f"column {at + 1}"

    @cached_property
    def _values(self) -> list[set[str]]:
        return [set(column) - {""} for column in self.columns]

    def values(self, at: int) -> set[str]:
        return self._values[at]

    def written(self, at: int) -> list[str]:
        """A column's cells with their line breaks, unless they are codes."""
        return self.columns[at] if self.holds_codes(at) else self.typed[at]

    @cached_property
    def _pairs(self) -> dict[tuple[int, int], set[tuple[str, str]]]:
        return {}

    def pairs(self, one: int, other: int) -> set[tuple[str, str]]:
        if (one, other) not in self._pairs:
            self._pairs[one, other] = set(zip(self.columns[one], self.columns[other], strict=True))
        return self._pairs[one, other]

    @cached_property
    def _labels(self) -> list[set[str]]:
        return [set(map(str.casefold, values)).intersection(self.labels) for values in self._values]

    def labels_in(self, at: int) -> set[str]:
        """Those of a column's values that the data's labels use, folded."""
        return self._labels[at]

    def count_labels(self, at: int) -> int:
        return len(self._labels[at])

    def is_unique(self, at: int) -> bool:
        """Whether every row has a value of its own."""
        return len(self.values(at)) == len(self)

    @cached_property
    def _holding_codes(self) -> list[bool]:
        return [_are_codes(values - {"NA"}) for values in self._values]

    def holds_codes(self, at: int) -> bool:
        return self._holding_codes[at]

    def holds_ids(self, at: int) -> bool:
        return self.holds_codes(at) or at in self.headed(headers.ID)

    def holds_numbers(self, at: int) -> bool:
        return all(_NUMBER.fullmatch(cell) or cell.lower() in BLANKS for cell in self.values(at))

    def is_flag(self, at: int) -> bool:
        return {value.lower() for value in self.values(at)} <= _FLAGS

    def is_aside(self, at: int) -> bool:
        """Whether it says something of a class, as a description, a count or a flag does."""
        worded = self.headed(headers.DESCRIPTION, headers.DESCRIBING, headers.ATTRIBUTE)
        worded += [each for each in self.headed(headers.EXCLUSION) if not self.holds_ids(each)]
        counting = self.headed(headers.MEASURE, headers.DEPTH)
        counts = at in counting and (self.holds_numbers(at) or self.holds_codes(at))
        return at in worded or counts or self.is_flag(at)

    def name_column(self, taken: Sequence[int], given: str | None) -> int | None:
        """Of the other columns, one that has a name for most values of the first ``taken``."""
        if given:
            return self.find(given)
        others = {*taken, *self.headed(headers.PARENT, headers.DEPTH, headers.FORMER)}
        candidates = [at for at in range(self.width) if at not in others and self._has_names(at)]
        classes = {at: len(set(self.columns[taken[0] if taken else at])) for at in candidates}
        # A tariff describes many of its lines alike, as "Other".
        repeats = dict.fromkeys(self.headed(headers.DESCRIPTION), 5)
        candidates = [a for a in candidates if repeats.get(a, 2) * len(self.values(a)) > classes[a]]

        def merit(at: int) -> tuple[bool, ...]:
            return (
                _FEW * sum(SEPARATOR in c for c in self.values(at)) <= len(self.values(at)),
                not self.holds_codes(at),
                2 * self.count_labels(at) > len(self.labels),
                at not in self.headed(headers.ATTRIBUTE, headers.SEVERAL, headers.EXCLUSION),
                _FEW * sum("\n" in cell.strip() for cell in self.typed[at]) <= len(self),
                self._is_headed_as_names(at),
                bool(taken) and at == taken[0] + 1,
            )

        return max(candidates, key=merit, default=None)

    def _is_headed_as_names(self, at: int) -> bool:
        return at in self.headed(headers.NAME) and at not in self.headed(headers.ID)

    def _has_names(self, at: int) -> bool:
        """Names may look like codes, as B737 does. Whatever the header, numbers are no names."""
        is_said = self._is_headed_as_names(at)
        is_worded = (is_said or not self.holds_codes(at)) and not self.holds_numbers(at)
        return is_worded and 2 * filled(self.columns[at]) > len(self)

    def id_column(self, taken: Collection[int], given: str | None) -> int | None:
        """Of the other columns, the one that gives each row a code of its own."""
        if given:
            return self.find(given)
        named = set(self.headed(headers.ID)) - set(self.headed(headers.PARENT))
        counters = set(self.headed(headers.MEASURE, headers.DEPTH)) - named
        candidates = [
            at
            for at in range(self.width)
            if at not in {*taken, *counters}
            and self.is_unique(at)
            and (at in named or self.holds_codes(at))
        ]

        def merit(at: int) -> tuple[bool, bool]:
            labels = self.count_labels(at)
            return labels > 0 and labels >= len(self.labels), at in named

        return max(candidates, key=merit, default=None)

    def cells(self, at: int | None) -> list[str]:
        return [""] * len(self) if at is None else self.columns[at]


def _are_codes(values: set[str]) -> bool:
    codes = sum(map(is_code, values))
    sections = sum(map(is_section, values))
    return codes + min(sections, codes // 2) > _CODES_IN_A_CODE_COLUMN * len(values)


def is_code(cell: str) -> bool:
    return bool(_CODE.fullmatch(cell))


def is_section(cell: str) -> bool:
    return bool(_SECTION.fullmatch(cell))


def indent(line: str) -> int:
    return len(_INDENT.findall(line)[0])
