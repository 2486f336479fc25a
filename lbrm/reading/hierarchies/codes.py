"""An official code list: a code and a title a row. A code's parent is its longest listed prefix."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lbrm.base.errors import quote
from lbrm.reading.hierarchies import headers
from lbrm.reading.hierarchies.building import from_links
from lbrm.reading.hierarchies.depths import depth_column
from lbrm.reading.hierarchies.evidence import Document, Found
from lbrm.reading.hierarchies.sheet import is_code, is_section
from lbrm.reading.layouts import MismatchError

_RANGE = re.compile(r"(\w+) ?[-–] ?(\w+)")
_LAST_NUMBER = re.compile(r"(.*?)(\d+)")
_FIRST_PART = re.compile(r"(\D*)(\d+)[-._]\w")
_SHORT_LETTERED = re.compile(r"[A-Z]\d\d\.?\d?")
_PAIRS = re.compile(r"\d\d([. ]?\d\d)*")


def read(document: Document) -> Found:
    sheet = document.sheet()
    given = sheet.find(document.options.code_column)
    others = sheet.headed(headers.PARENT) + sheet.headed(headers.DEPTH)
    columns = [
        at
        for at in range(sheet.width)
        if at not in others and sheet.holds_codes(at) and len(sheet.values(at)) > 0.9 * len(sheet)
    ]
    nestings = {at: _parents(sheet.columns[at]) for at in (columns if given is None else [given])}
    if not nestings:
        raise MismatchError
    at = max(nestings, key=lambda at: sum(map(bool, nestings[at].values())))
    parents = nestings[at]
    document.require(any(parents.values()), "no code starts with another")
    document.require(not _are_serial(list(parents)), "its codes only count the rows")
    # Arbitrary ids start with each other only by chance.
    linked = {code for pair in parents.items() if pair[1] for code in pair}
    lone = [code for code in parents if code not in linked]
    document.require(
        len(lone) <= 0.2 * len(parents), f"{quote(min(lone, default=''))} nests in none"
    )
    order = {code: row for row, code in enumerate(parents)}
    in_order = all(order[parent] < order[code] for code, parent in parents.items() if parent)
    document.require(in_order or sheet.width - len(others) <= 2, "codes come before their parents")
    if (depths := depth_column(sheet)) is not None:
        depth_of = dict(zip(sheet.columns[at], depths[1], strict=True))
        for code, parent in parents.items():
            fits = depth_of[parent] < depth_of[code] if parent else depth_of[code] == min(depths[1])
            document.require(fits, f"the level of {quote(code)} does not fit its prefix")
    titles = sheet.cells(sheet.name_column([at], document.options.name_column))
    names = dict(zip(sheet.columns[at], titles, strict=True))
    notes = list(sheet.notes)
    return Found(from_links([(p, code) for code, p in parents.items()], names, notes), notes)


def _parents(column: list[str]) -> dict[str, str]:
    """Each code's parent, or "".

    >>> _parents(["31-33", "311", "3111", "42"])
    {'31-33': '', '311': '31-33', '3111': '311', '42': ''}
    """
    codes = list(dict.fromkeys(filter(None, column)))
    sections = _sections(codes)
    by_prefix = _by_prefix([code for code in codes if code not in sections])
    parents, section = {}, ""
    for code in codes:
        if code in sections:
            parents[code], section = "", code
        else:
            parents[code] = by_prefix[code] or section
    return parents


def _are_serial(codes: list[str]) -> bool:
    """Whether they count on without a gap, as 100, 101, 102 do."""
    numbers = [found for code in codes if (found := _LAST_NUMBER.fullmatch(code))]
    steps = (a[1] == b[1] and int(b[2]) - int(a[2]) == 1 for a, b in pairwise(numbers))
    return len(numbers) == len(codes) and all(steps)


def _sections(codes: list[str]) -> set[str]:
    """Letters or Roman numerals that each head a run of codes, which need not start with them."""
    heads = {code: after for code, after in pairwise([*codes, ""]) if is_section(code)}
    head_runs = codes[0] in heads and all(map(is_code, heads.values()))
    are_prefixes = all(after.startswith(code) for code, after in heads.items())
    return set(heads) if head_runs and not are_prefixes else set()


def _by_prefix(codes: list[str]) -> dict[str, str]:
    ranges = _ranges(codes)
    stems, step = _stems([code for code in codes if code not in ranges])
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
    ordered = all(len(low) == len(high) > 1 and low <= high for low, high in found.values())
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
    # Codes of one length are padded with zeros: 11-1000 lies above 11-1010.
    bare = [re.sub(r"(?<=\d{8})-\d$", "", code) for code in codes]  # less any check digit
    zeros = [len(code) - len(code.rstrip("0")) for code in bare]
    # Where a level takes two digits, they start at 01. With one, a 0 ends the code.
    in_pairs = any(re.fullmatch(r"(\d\d)+0[1-9](\d\d)*", code) for code in bare)
    step = 2 if in_pairs else 1
    listed = set(bare)
    top = next(
        length
        for length in range(step, len(bare[0]) + 1, step)
        if all(code[:length] + re.sub(r"\d", "0", code[length:]) in listed for code in bare)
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
    return {start for start, length in lengths if length == 1 and (start, 2) in lengths} | {
        start
        for start, texts in numbers.items()
        if not any(text.startswith("0") and len(text) > 1 for text in texts)
        and {"9", "10"} <= texts
        and len(texts) >= 0.8 * max(map(int, texts))
    }


def _prefixes(stem: str, counted: set[str], step: int) -> Iterator[str]:
    """Longest first, and never cutting a number that counts."""
    for end in range(len(stem) - step, 0, -step):
        inside_number = stem[end - 1].isdigit() and stem[end].isdigit()
        if not (inside_number and stem[:end].rstrip("0123456789") in counted):
            yield stem[:end]
