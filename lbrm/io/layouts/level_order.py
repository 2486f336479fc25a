"""Which of a table's columns are levels, and in what order. Their values decide."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby, pairwise, permutations

from lbrm._utils.errors import quote
from lbrm._utils.notes import Note, as_warning
from lbrm.io.layouts.label_cells import UNKNOWN

#: How many parents a level's names may have on average: a few are namesakes.
_NAMESAKES, _MANY_NAMESAKES = 1.05, 1.2
#: One row under another parent is a slip, if names come again on this many rows.
_BESIDE_A_SLIP = 5
#: A level has at least this many names for each name of the level above it.
_LEAST_GROWTH = 0.6
#: A top level with a name for this share of the rows is a list of titles, a few of them alike.
_MOST_TOPS = 0.9
#: A level that fills this share of the rows may be missing from the others.
_WRITTEN_OUT = 0.7
#: A level that another column divides has at least this many rows for each class.
_DIVIDED = 1.3


@dataclass(frozen=True, eq=False)
class Level:
    title: str
    columns: tuple[int, ...]
    names: list[str]
    ids: list[str]
    #: Its header says that it is a level.
    is_headed: bool
    holds_numbers: bool
    #: The labels that it names.
    labels: Set[str]
    #: Its header is a rank of biology, such as "family".
    is_rank: bool

    @cached_property
    def keys(self) -> list[str]:
        return self.ids if any(self.ids) else self.names

    @cached_property
    def known(self) -> list[str]:
        return ["" if key in UNKNOWN else key for key in self.keys]

    @cached_property
    def size(self) -> int:
        return len(set(self.keys) - {""})

    @cached_property
    def rows(self) -> int:
        """Those that it fills."""
        return len(self.keys) - self.keys.count("")

    @property
    def is_written_out(self) -> bool:
        """Whether its names stand on each of their rows, so that a blank repeats nothing."""
        return self.rows >= max(_WRITTEN_OUT * len(self.keys), 2 * self.size)

    @cached_property
    def is_sorted(self) -> bool:
        """Whether each name's rows stand together."""
        return len(list(groupby(filter(None, self.keys)))) == self.size

    @property
    def blanks_repeat(self) -> bool:
        """Whether a blank may stand for the name above it."""
        return not self.is_written_out or (self.is_sorted and not self.is_rank)

    @cached_property
    def _rows_of_pairs(self) -> "dict[Level, Counter[tuple[str, str]]]":
        return {}

    def pairs(self, lower: "Level") -> Counter[tuple[str, str]]:
        """On the rows that fill both."""
        if lower not in self._rows_of_pairs:
            uses = Counter(zip(self.keys, lower.keys, strict=True))
            for pair in [pair for pair in uses if "" in pair]:
                del uses[pair]
            self._rows_of_pairs[lower] = uses
        return self._rows_of_pairs[lower]

    def holds(self, lower: "Level", most: float = _NAMESAKES) -> bool:
        """Whether each lower name has one name above it, but for namesakes or a slip."""
        uses = self.pairs(lower)
        usual = {name: times for (_, name), times in reversed(uses.most_common())}
        strays, repeats = uses.total() - sum(usual.values()), uses.total() - len(usual)
        are_few = len(uses) <= most * len(usual) or (strays == 1 and repeats >= _BESIDE_A_SLIP)
        # Where names seldom come again at all, a few under other parents are no exception.
        return are_few and (bool(lower.labels) or 2 * strays <= repeats)

    def groups(self, lower: "Level") -> bool:
        has_gap = self.pairs(lower).total() < lower.rows
        return (self.is_written_out or not has_gap) and self.holds(lower)

    def growth(self, lower: "Level") -> float:
        """How many lower names there are for each of its own."""
        pairs = self.pairs(lower)
        return len({name for _, name in pairs}) / len({name for name, _ in pairs}) if pairs else 1


def grows(levels: list[Level]) -> bool:
    """The top groups rows, and no level has far fewer values than the one above it."""
    steps = (upper.growth(lower) >= _LEAST_GROWTH for upper, lower in pairwise(levels))
    return all(steps) and levels[0].size < _MOST_TOPS * len(levels[0].names)


def top_down(levels: list[Level], notes: list[str]) -> list[Level]:
    # The level of the labels is one for sure.
    anchor = max(levels, key=lambda level: (len(level.labels), level.size, level.is_headed))
    candidates = _without_second_names(_without_spares(levels, anchor), anchor)
    candidates = [level for level in candidates if not _is_aside(level, candidates, anchor)]
    order = _best_order(candidates, anchor, notes)
    top = order[0]
    if len(order) > 1 and not (top.is_headed or top.labels):
        rivals = [each for each in candidates if each not in order and 1 < each.size < anchor.size]
        if rivals and len(order) == 2:
            notes.append(_doubt(top, f"{quote(rivals[0].title)} would group the classes as well"))
        elif not all(top.keys) and top.blanks_repeat and order != levels:
            notes.append(_doubt(top, "its blanks were filled from the rows above"))
        elif split := _split_name(top, order[1]):
            notes.append(_doubt(top, f"it puts {quote(split)} under two of its values"))
    return order


def _split_name(upper: Level, lower: Level) -> str:
    """One with two parents, where the names are too few to show that the others nest by design."""
    parents = Counter(name for _, name in upper.pairs(lower))
    are_few = upper.holds(lower) and parents.total() > _MANY_NAMESAKES * len(parents)
    return parents.most_common(1)[0][0] if are_few else ""


def _without_spares(levels: list[Level], anchor: Level) -> list[Level]:
    """Without measures, constants and odd remarks, unless a header or a label vouches for one."""
    kept: list[Level] = []
    for level in levels:
        is_full, rows = all(level.keys), len(level.keys)
        is_measure = level.holds_numbers and is_full and level.size > _LEAST_GROWTH * rows
        is_constant = is_full and level.size == 1 and any(each.size > 1 for each in kept)
        # Merged cells leave blanks too, but not on the first row.
        could_be_deeper = anchor in kept and anchor.size < rows
        is_remark = not could_be_deeper and not level.keys[0] and 2 * level.rows < rows
        is_vouched_for = level.is_headed or level.labels or level is anchor
        if is_vouched_for or not (is_measure or is_constant or is_remark):
            kept.append(level)
    return kept


def _is_aside(level: Level, levels: list[Level], anchor: Level) -> bool:
    """Whether it is a caption or a kind of entry, where two others group the labels' level."""
    if level is anchor or level.labels or level.is_rank or anchor.size < _MOST_TOPS * anchor.rows:
        return False
    above = [e for e in levels if e is not level and e.is_written_out and e.size > 1]
    for upper, lower in permutations(above, 2):
        if upper.size < lower.size and upper.holds(lower) and lower.holds(anchor):
            is_caption = 2 * level.rows < anchor.rows and anchor.size == len(anchor.keys)
            cuts_across = not any(level.holds(e) or e.holds(level) for e in (upper, lower))
            are_surer = (upper.is_rank and lower.is_rank) or (
                _sort_the_file([upper]) and not _sort_the_file([level])
            )
            # Among rows in no order, a blank cannot mean that a merged cell goes on.
            if (are_surer and (cuts_across or is_caption)) or (is_caption and not upper.is_sorted):
                return True
    return False


def attributes(levels: list[Level], are_said: list[Level]) -> list[Level]:
    """The columns below the labels' level, if their values come again under many classes."""
    anchor = max(levels, key=lambda level: (len(level.labels), level not in are_said, -level.size))
    others = [level for level in levels if level is not anchor]
    below = [
        level
        for level in others
        if anchor.labels and not level.is_headed and level.labels <= anchor.labels
        if anchor.rows >= _DIVIDED * anchor.size and _share_divided(anchor, level) > 0
    ]
    said = [level for level in are_said if not (level is anchor and level.labels)]
    are_shared = any(
        _share_divided(anchor, level) > 0.5 and not anchor.holds(level) for level in below
    ) and any(upper.holds(anchor) for upper in others if upper not in below)
    return [level for level in levels if level in said or (level in below and (said or are_shared))]


def _share_divided(upper: Level, lower: Level) -> float:
    """Of the upper level's classes, those that have several of the lower's values."""
    values = Counter(name for name, _ in upper.pairs(lower))
    return sum(number > 1 for number in values.values()) / max(1, len(values))


def _best_order(levels: list[Level], anchor: Level, notes: list[str]) -> list[Level]:
    """As written or backwards, if that makes sense; or else the longest chain that nests."""
    chain = _longest_chain(levels, anchor)
    orders = [_as_far_as_it_divides(each, anchor) for each in (levels, levels[::-1])]
    orders = [
        order for order in orders if _descends(order, anchor) and _rivals(order, chain, anchor)
    ]
    for order in orders:
        if not _scattered(order):
            return order
    if not orders or (len(chain) > 1 and all(level.is_headed for level in chain[:-1])):
        return chain
    strays = _scattered(orders[0])
    notes += [_doubt(level, "its values come again under other classes") for level in strays]
    return orders[0]


def _rivals(order: list[Level], chain: list[Level], anchor: Level) -> bool:
    """Whether it has the chain's levels, or more: names that repeat are in no chain."""
    reach = [(levels.index(anchor), len(levels)) for levels in (order, chain)]
    return set(order) == set(chain) or reach[0] > reach[1]


def _doubt(level: Level, reason: str) -> Note:
    return as_warning(
        f"The hierarchy’s column {quote(level.title)} was read as a level, but may be none: "
        f"{reason}. If it is none, remove it."
    )


def _without_second_names(levels: list[Level], anchor: Level) -> list[Level]:
    """A column may name a level's classes again: in Latin, or by who is in charge of each."""

    def repeats(level: Level, other: Level) -> bool:
        same_rows = list(map(bool, level.keys)) == list(map(bool, other.keys))
        if not (same_rows and len(level.pairs(other)) == level.size == other.size):
            return False
        could_be_chance = level.size < 3 and not other.is_headed
        is_vouched_for = level.is_headed or level.labels or could_be_chance
        is_translation = level.is_headed and _digits(level.title) == _digits(other.title) != ""
        return level.names == other.names or is_translation or not is_vouched_for

    kept: list[Level] = []
    for level in sorted(levels, key=lambda e: (e is not anchor, -len(e.labels), not e.is_headed)):
        if not any(repeats(level, other) for other in kept):
            kept.append(level)
    return [level for level in levels if level in kept]


def _digits(header: str) -> str:
    return "".join(filter(str.isdigit, header))


def _longest_chain(levels: list[Level], anchor: Level) -> list[Level]:
    """In which each level groups the next. Between equals, the headers decide."""
    related = [
        level
        for level in levels
        if (level.size > 1 or level.is_headed) and (level.groups(anchor) or anchor.groups(level))
    ]
    chains: list[list[Level]] = []

    def merit(chain: list[Level]) -> tuple[bool, int, int]:
        return anchor in chain, len(chain), sum(level.is_headed for level in chain)

    for level in sorted(related, key=lambda level: (level.size, level is anchor)):
        above = [chain for chain in chains if chain[-1].groups(level)]
        chains.append([*max(above, key=merit, default=[]), level])
    return _as_far_as_it_divides(max([[anchor], *chains], key=merit), anchor)


def _as_far_as_it_divides(levels: list[Level], anchor: Level) -> list[Level]:
    """Above the labels' level, a column must group rows. Below it, it must divide classes."""
    at = levels.index(anchor)
    kept = [e for e in levels[:at] if e.size < len(e.keys) or e.is_headed or e.labels] + [anchor]
    for level in levels[at + 1 :]:
        divides = len(set(_paths([*kept, level]))) > len(set(_paths(kept)))
        is_said = (level.is_headed or level.labels) and kept[-1].growth(level) >= 1
        if divides or is_said:
            kept.append(level)
    return kept


def _paths(levels: list[Level]) -> list[tuple[str, ...]]:
    return list(zip(*(level.keys for level in levels), strict=True))


def _descends(levels: list[Level], anchor: Level) -> bool:
    """Whether no level is a broader grouping of one before it."""
    for upper, lower in combinations(levels, 2):
        is_spelt_so = lower is anchor and upper.labels
        if upper.growth(lower) < 1 and lower.groups(upper) and not is_spelt_so:
            return False
    return len(levels) > 1 and (grows(levels) or all(level.is_headed for level in levels))


def _scattered(levels: list[Level]) -> list[Level]:
    """Those that cut across their neighbours, with nothing to show that they are meant to."""
    found = []
    for at, level in enumerate(levels):
        beside = pairwise(levels[max(0, at - 1) : at + 2])
        nests = all(upper.holds(lower, _MANY_NAMESAKES) for upper, lower in beside)
        if not (level.is_headed or level.labels or nests or _sort_the_file(levels[: at + 1])):
            found.append(level)
    return found


def _sort_the_file(levels: list[Level]) -> bool:
    paths = [path for path in _paths(levels) if any(path)]
    return len(list(groupby(paths))) == len(set(paths)) <= len(paths) / 2
