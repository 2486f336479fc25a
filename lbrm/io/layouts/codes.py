"""An official code list: a code and a title a row. A code's parent is its longest listed prefix."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from lbrm._utils.errors import InputError, option, quote
from lbrm._utils.notes import as_warning
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable, is_code, is_section
from lbrm.io.hierarchy_formats.source import HierarchySource
from lbrm.io.layouts.building import Reading, from_titled_links
from lbrm.io.layouts.outlines import depth_column
from lbrm.io.layouts.places import joined, same_classes

_RANGE = re.compile(r"(\w+) ?[-–] ?(\w+)")
_LAST_NUMBER = re.compile(r"(.*?)(\d+)")
_FIRST_PART = re.compile(r"(\D*)(\d+)[-._]\w")
_SHORT_LETTERED = re.compile(r"[A-Z]\d\d\.?\d?")
_PAIRS = re.compile(r"\d\d([. ]?\d\d)*")
#: At least this share of the rows has a code of its own.
_DISTINCT_CODES = 0.8
#: The share of codes that may have neither a parent nor a child.
_MOST_LONE, _MOST_LONE_IN_ORDER = 0.2, 0.5
#: The share of a long list's codes that may be slips of its publisher.
_STRAYS = 0.02
#: Of serial numbers: the share of their range that they fill, and that ends in 6, 7 or 8.
_LEAST_DENSITY, _HIGH_ENDS = 0.2, 0.15
#: Among this many padded serial numbers, one that ends in 0 would have been retired.
_TOO_MANY_FOR_CHANCE = 300
#: Numbers that fill this share of their range are serial numbers, and no codes.
_FILLED_BY_SERIALS = 0.8


def read(source: HierarchySource) -> Reading:
    table = source.table
    at, parents = _most_nested(source)
    source.require(any(parents.values()), "no code starts with another")
    heads = _unlisted_heads(parents)
    _require_order(source, parents | heads)
    is_confirmed = _require_depths(source, at, parents)
    codes, notes = table.columns[at], list[str]()
    if not is_confirmed and _could_be_serial(list(parents)):
        # Sorted as text, or padded with zeros, the two look alike.
        is_like_codes = list(parents) == sorted(parents) and not _have_no_gap(list(parents))
        source.require(is_like_codes, "its codes only count the rows")
        if len(parents) < _TOO_MANY_FOR_CHANCE or len(set(map(len, parents))) > 1:
            advice = "If they only number the classes, pass " + option("layout", "flat") + "."
            notes.append(
                as_warning("The hierarchy’s codes nest, but may do so by chance. ", advice)
            )
    name_at = table.name_column([at], source.options.name_column)
    titles = table.cells(name_at)
    _check_zeros(codes, titles)
    chapter_at, chapters = _chapters(source, at, parents)
    if len(set(chapters.values())) == len(set(heads.values())) and all(
        map(is_code, chapters.values())
    ):
        chapters = {}  # the heads again, as a spreadsheet may have spelt them
    links = [
        (parent or (chapters or heads).get(code, ""), code) for code, parent in parents.items()
    ]
    if same := same_classes(source, at, parents, dict(zip(codes, titles, strict=True))):
        links, codes = joined(links, same, notes), [same.get(code, code) for code in codes]
    reading = replace(from_titled_links(links, codes, titles), aliases=same)
    reading.notes.extend(notes)
    return reading.using(at, name_at, chapter_at, inferred_from="the beginnings of its codes")


def _are_the_last_level(table: ClassTable, at: int) -> bool:
    """Whether the padded codes above them stand in a column of their own, and have no rows."""
    return any(
        1 < len(table.values(other)) < len(table.values(at))
        and table.values(other).isdisjoint(table.values(at))
        and all(
            len(above) == len(code) and code.startswith(above.rstrip("0"))
            for above, code in zip(table.columns[other], table.columns[at], strict=True)
        )
        for other in range(table.width)
    )


def _check_zeros(codes: list[str], titles: list[str]) -> None:
    """A spreadsheet makes one code of 011 and 11, or of 10.2 and 10.20."""
    title_of = dict(zip(codes[::-1], titles[::-1], strict=True))
    twice = {c: t for c, t in zip(codes, titles, strict=True) if c and t and title_of[c] != t}
    numbers = [code for code in twice if re.fullmatch(r"[1-9]\d*(\.\d*[1-9])?", code)]
    has_zeros = any(re.fullmatch(r"0\d.*|\d+\.\d*0", code) for code in title_of)
    is_padded = len({len(code) for code in title_of if is_code(code)}) == 1
    is_one_slip = len(numbers) == 1 and "." not in numbers[0] and codes[0] != "0"
    if numbers and 2 * len(twice) < len(title_of) and not (has_zeros or is_padded or is_one_slip):
        code = numbers[0]
        raise InputError(
            f"the code {quote(code)} stands for both {quote(title_of[code])} and "
            f"{quote(twice[code])}. If a spreadsheet has dropped a leading or trailing zero, store "
            "the column as text, and write the codes in full."
        )


def _unlisted_heads(parents: dict[str, str]) -> dict[str, str]:
    """For each top code, the part before its dot, if all have one: 2654 lies above 2654.1."""
    tops = [code for code, parent in parents.items() if not parent]
    heads = {code: code.partition(".")[0] for code in tops if "." in code.strip(".")}
    has_dotted_links = any(code.startswith(f"{up}.") for code, up in parents.items() if up)
    return heads if has_dotted_links and len(heads) == len(tops) > len(set(heads.values())) else {}


def _most_nested(source: HierarchySource) -> tuple[int, dict[str, str]]:
    """The column of codes, and each code's parent."""
    table = source.table
    given = table.find(source.options.code_column)
    others = table.headed(headers.PARENT, headers.DEPTH)
    columns = [at for at in range(table.width) if at not in others and _may_be_codes(table, at)]
    nestings = {at: _parents(table.columns[at]) for at in (columns if given is None else [given])}
    if not nestings:
        raise MismatchError

    def merit(at: int) -> tuple[bool, bool, bool, int]:
        parents = nestings[at]
        links = sum(map(bool, parents.values()))
        do_nest = not _could_be_serial(list(parents)) and links > 0
        are_addresses = "://" in next(iter(parents), "")
        return do_nest, not are_addresses, _are_in_order(parents) or _are_whole(parents), links

    at = max(nestings, key=merit)
    return at, nestings[at]


def _may_be_codes(table: ClassTable, at: int) -> bool:
    """In a full column, many codes may be alike for having lost their zeros."""
    is_list = table.width <= 2 and all(table.columns[at])
    least = 0.5 if is_list else _DISTINCT_CODES
    are_own = table.holds_codes(at) and len(table.values(at)) > least * len(table)
    are_shares = all(re.fullmatch(r"0[.,]\d+", value) for value in table.values(at))
    return are_own and not are_shares and not _are_the_last_level(table, at)


def _require_order(source: HierarchySource, parents: dict[str, str]) -> None:
    """Arbitrary ids start with each other only by chance."""
    table = source.table
    lone = _lone(parents)
    # Chance does not put each code right below its parent or a sibling's branch.
    follow = all(above.startswith(parents[code]) for above, code in pairwise(parents))
    most = (_MOST_LONE_IN_ORDER if follow else _MOST_LONE) * len(parents)
    source.require(len(lone) <= most, f"{quote(min(lone, default=''))} nests in none")
    others = table.headed(headers.PARENT, headers.DEPTH)
    is_bare = table.width - len(others) <= 2
    is_sure = is_bare or _are_in_order(parents) or _are_whole(parents)
    source.require(is_sure, "codes come before their parents")


def seem_nested(column: list[str]) -> bool:
    """Whether more of its codes start with each other than chance explains."""
    parents = _parents(column)
    return len(_lone(parents)) <= _MOST_LONE * len(parents) and not _could_be_serial(list(parents))


def _lone(parents: dict[str, str]) -> list[str]:
    """The codes that have neither a parent nor a child."""
    above = set(parents.values())
    return [code for code, parent in parents.items() if not parent and code not in above]


def _are_whole(parents: dict[str, str]) -> bool:
    """Whether nearly every code has a parent or a child, though they are no serial numbers."""
    return len(_lone(parents)) <= _STRAYS * len(parents) and not _could_be_serial(list(parents))


def _are_in_order(parents: dict[str, str]) -> bool:
    order = {code: row for row, code in enumerate(parents)}
    return all(order.get(parent, -1) < order[code] for code, parent in parents.items())


def _require_depths(source: HierarchySource, at: int, parents: dict[str, str]) -> bool:
    """A column of levels must bear the codes out. Whether there is one."""
    if (found := depth_column(source.table)) is None:
        return False
    depth_of = dict(zip(source.table.columns[at], found[1], strict=True))
    top = min(depth_of[code] for code in parents)
    misfits = [
        code
        for code, parent in parents.items()
        if not (depth_of[parent] < depth_of[code] if parent else depth_of[code] == top)
    ]
    seen = f"the level of {quote(min(misfits, default=''))} does not fit its prefix"
    source.require(len(misfits) <= _STRAYS * len(parents), seen)
    return True


def _chapters(
    source: HierarchySource, at: int, parents: dict[str, str]
) -> tuple[int | None, dict[str, str]]:
    """A column that groups the top codes, by its header or the user's word; and their groups."""
    table = source.table
    given = table.find(source.options.parent_column)
    said = table.headed(headers.GROUP, headers.LEVEL)
    for column in sorted(said, key=table.holds_ids) if given is None else [given]:
        of_code = dict(zip(table.columns[at], table.columns[column], strict=True))
        tops = {code: of_code[code] for code in parents if not parents[code]}
        is_inherited = all(of_code[c] in ("", of_code[up]) for c, up in parents.items() if up)
        groups = set(tops.values())
        is_level = is_inherited and 1 < len(groups) < len(tops) and "" not in groups
        if given is not None or is_level:
            # A chapter's number may be a code as well.
            clash = not groups.isdisjoint(parents)
            prefix = f"{table.title(column)} " if clash else ""
            return column, {code: group and prefix + group for code, group in tops.items()}
    return None, {}


def _parents(column: list[str]) -> dict[str, str]:
    """Each code's parent, or "".

    >>> _parents(["31-33", "311", "3111", "42"])
    {'31-33': '', '311': '31-33', '3111': '311', '42': ''}
    """
    codes = list(dict.fromkeys(filter(None, column)))
    # A legend of letters may stand first, with nothing to say which codes lie under each.
    legend = tuple(takewhile(is_section, codes))
    if len(legend) > 2 and not any(code.startswith(legend) for code in codes[len(legend) :]):
        codes = codes[len(legend) :] or codes
    sections = _sections(codes)
    by_prefix = _by_prefix([code for code in codes if code not in sections])
    parents, section = {}, ""
    for code in codes:
        if code in sections:
            parents[code], section = "", code
        else:
            parents[code] = by_prefix[code] or section
    return parents


def _numbers(codes: list[str]) -> list[int]:
    """Their numbers, if nothing else tells them apart."""
    found = [match for code in codes if (match := _LAST_NUMBER.fullmatch(code))]
    is_all = len(found) == len(codes) and len({match[1] for match in found}) == 1
    return [int(match[2]) for match in found] if is_all else []


def _have_no_gap(codes: list[str]) -> bool:
    return all(later - earlier == 1 for earlier, later in pairwise(sorted(_numbers(codes))))


def _could_be_serial(codes: list[str]) -> bool:
    """Serial numbers fill their range, but for retired ones, and end in every digit alike.

    Codes count their few children from 1, so that few of them end in 6, 7 or 8.
    """
    if not (numbers := _numbers(codes)):
        return False
    density = len(numbers) / (max(numbers) - min(numbers) + 1)
    ends = Counter(number % 10 for number in numbers)
    end_alike = ends[0] > 0 and ends[6] + ends[7] + ends[8] >= _HIGH_ENDS * len(numbers)
    return density == 1 or (density >= _LEAST_DENSITY and end_alike)


def _sections(codes: list[str]) -> set[str]:
    """Letters or Roman numerals that each head a run of codes, which need not start with them."""
    heads = {code: after for code, after in pairwise([*codes, ""]) if is_section(code)}
    head_runs = codes[0] in heads and all(map(is_code, heads.values()))
    are_prefixes = all(after.startswith(code) for code, after in heads.items())
    return set(heads) if head_runs and not are_prefixes else set()


def _by_prefix(codes: list[str]) -> dict[str, str]:
    ranges = _ranges(codes)
    stems, step = _stems([code for code in codes if code not in ranges])
    if len(set(map(str.upper, stems.values()))) == len(stems):  # then the case says nothing
        stems = {code: stem.upper() for code, stem in stems.items()}
    code_of = {stem: code for code, stem in stems.items()}
    counted = _counted(list(code_of))
    parents = {}
    for code in codes:
        prefixes = _prefixes(stems[code], counted, step) if code in stems else ()
        listed = next((code_of[prefix] for prefix in prefixes if prefix in code_of), "")
        parents[code] = listed or _narrowest(code, ranges)
    return parents


def _ranges(codes: list[str]) -> dict[str, tuple[str, str]]:
    """Codes such as 31-33 or A00-A09, if all that have a dash are such."""
    found = {code: (m[1], m[2]) for code in codes if (m := _RANGE.fullmatch(code))}
    ordered = all(
        len(low) == len(high) > 1 and low <= high and low[0].isdigit() == high[0].isdigit()
        for low, high in found.values()
    )
    return found if ordered else {}


def _narrowest(code: str, ranges: dict[str, tuple[str, str]]) -> str:
    first, last = ranges.get(code, (code, code))
    holding = [
        (low, high, key)
        for key, (low, high) in ranges.items()
        if key != code and low <= first[: len(low)] and last[: len(low)] <= high
    ]
    latest = max((low for low, _, _ in holding), default="")
    return min(((high, key) for low, high, key in holding if low == latest), default=("", ""))[1]


def _stems(codes: list[str]) -> tuple[dict[str, str], int]:
    """Each code without what only pads it; and how many characters a level takes at least."""
    # Letters may pad a code as zeros do: 03-XX lies above 03Bxx.
    bare = {code: re.sub(r"(?<=\w)[-.]?(xx+|XX+)$", "", code) for code in codes}
    if any(code != bare[code] for code in codes):
        uses = Counter(bare.values())
        return {code: stem if uses[stem] == 1 else code for code, stem in bare.items()}, 1
    if tops := _wholes_with_a_point(codes):
        return {code: code.removesuffix(".0") if code in tops else code for code in codes}, 1
    if all(map(_PAIRS.fullmatch, codes)) and len(set(map(len, codes))) != 1:
        # A tariff groups its digits only for the eye: 01.01 lies above 0101.21.
        return {code: re.sub(r"\D", "", code) for code in codes}, 2
    if all(map(str.isdigit, codes)) and codes != sorted(codes):
        # A spreadsheet has made 101 of 0101, if the list is in order with the zeros put back.
        restored = [code.zfill(len(code) + len(code) % 2) for code in codes]
        if restored == sorted(restored):
            return dict(zip(codes, restored, strict=True)), 2
    # In a short code that starts with a letter, a zero is a digit like any other: A01 follows A00.
    if len(set(map(len, codes))) > 1 or all(map(_SHORT_LETTERED.fullmatch, codes)):
        return {code: code.rstrip(".") for code in codes}, 1
    return _without_padding(codes)


def _wholes_with_a_point(codes: list[str]) -> set[str]:
    """A table of floats has 10.0 above 10.1 and 10.11. A true 10.0 would have 10.01 below it."""
    tops = {code.partition(".")[0] + ".0" for code in codes}
    below = set(codes) - tops
    has_levels = any(code[:-1].rstrip(".") in below for code in below)
    are_childless = all(re.fullmatch(r"\d+\.[1-9].*", code) for code in below)
    return tops if tops <= set(codes) and has_levels and are_childless else set()


def _without_padding(codes: list[str]) -> tuple[dict[str, str], int]:
    """Codes of one length are padded with zeros: 11-1000 lies above 11-1010."""
    bare = [re.sub(r"(?<=\d{8})-\d$", "", code) for code in codes]  # less any check digit
    zeros = [len(code) - len(code.rstrip("0")) for code in bare]
    # Where a level takes two digits, they start at 01. With one, a 0 ends the code.
    in_pairs = any(re.fullmatch(r"(\d\d)+0[1-9](\d\d)*", code) for code in bare)
    step = 2 if in_pairs else 1
    listed = set(bare)
    top = next(
        length
        for length in range(step, len(bare[0]) + 1, step)
        if sum(code[:length] + re.sub(r"\d", "0", code[length:]) not in listed for code in bare)
        <= _STRAYS * len(bare)
    )
    ends = (max(top, len(c) - z // step * step) for c, z in zip(bare, zeros, strict=True))
    return {code: c[:end] for code, c, end in zip(codes, bare, ends, strict=True)}, step


def _counted(stems: list[str]) -> set[str]:
    """Beginnings after which the numbers simply count, so that 1.10 follows 1.9, not 1.1."""
    numbers: dict[str, set[str]] = {}
    for found in filter(None, map(_LAST_NUMBER.fullmatch, stems)):
        numbers.setdefault(found[1], set()).add(found[2])
    # Before a mark, a number is whole: beside T1-1 and T10-1, T10 follows T1.
    lengths = {(found[1], len(found[2])) for found in filter(None, map(_FIRST_PART.match, stems))}
    whole = {start for start, length in lengths if length == 1 and (start, 2) in lengths}
    # Where one digit stands between dots, each dot starts a level: 7.12 does not lie under 7.1.
    if any(re.search(r"\.\d\.\d", stem) for stem in stems):
        whole |= {stem[: dot.end()] for stem in stems for dot in re.finditer(r"\.", stem)}
    return whole | {
        start
        for start, texts in numbers.items()
        if not any(text.startswith("0") and len(text) > 1 for text in texts)
        and {"9", "10"} <= texts
        and len(texts) >= _FILLED_BY_SERIALS * max(map(int, texts))
    }


def _prefixes(stem: str, counted: set[str], step: int) -> Iterator[str]:
    """Longest first, and never cutting a number that counts."""
    for end in range(len(stem) - step, 0, -step):
        inside_number = stem[end - 1].isdigit() and stem[end].isdigit()
        if not (inside_number and stem[:end].rstrip("0123456789") in counted):
            yield stem[:end]
