"""Hierarchies kept as tables: edge lists, id and parent columns, level columns or paths."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from lbrm.base.errors import InputError, note, quote
from lbrm.core.hierarchy import SEPARATOR, Hierarchy
from lbrm.display.export import unguard
from lbrm.reading.labels.paths import SEPARATORS, split_path
from lbrm.reading.tables.grid import Row, filled
from lbrm.reading.tables.table import fold, tidy

_PARENT = re.compile(r".*(parent|broader|super|father|ancestor|hypernym).*|source|src|from|is.?a")
_CHILD = re.compile(r".*(child|narrower|sub|hyponym).*|target|dst|to")
_ID = re.compile(r"(.*[ _])?(id|code|key)")
_NAME = re.compile(r"(.*[ _])?(name|label|title)|node|class|category|term")
_LEVEL = re.compile(
    r"\D*\d+|kingdom|phylum|class|order|family|genus|species|department|((sub|super).?)*category"
)
_WEIGHT = re.compile(r"-?\d*\.?\d+")
_NO_PARENT = {"", "na", "n/a", "#n/a", "null", "none", "nan", "-", "\\n"}


def from_rows(rows: Sequence[Row], labels: Collection[str], notes: list[str]) -> Hierarchy:
    """``labels``, folded, are the data's; they settle what the table alone leaves open."""
    rows = [(n, [tidy(unguard(cell)) for cell in cells]) for n, cells in rows if filled(cells)]
    rows = [row for row in rows if not row[1][0].startswith("# ")]
    if not rows:
        raise InputError("the file is empty.")
    for at, (_, cells) in enumerate(rows[:30]):
        if columns := _edge_columns(cells):
            if at:
                notes.append(note("Skipped above the header", at, "line", max(rows[0][1])))
            return _from_headed_edges(rows[at + 1 :], cells, columns, notes)
    used = sorted({at for _, cells in rows for at, cell in enumerate(cells) if cell})
    rows = [(number, [_cell(cells, at) for at in used]) for number, cells in rows]
    for at in range(len(used)):
        if any(SEPARATOR in cells[at] for _, cells in rows):
            return _from_path_column(rows, at)
    headed = all(
        _LEVEL.fullmatch(fold(cell)) and not cell.replace(".", "").isdigit() for cell in rows[0][1]
    )
    stands_apart = all(rows[0][1]) and not any(
        set(rows[0][1]) & set(cells) for _, cells in rows[1:]
    )
    headed = headed and stands_apart and fold(rows[0][1][-1]) not in labels
    last = [cells[-1] for _, cells in rows]
    if len(used) == 3 and all(map(_WEIGHT.fullmatch, last)) and not _in_labels(last, labels):
        notes.append(note("Numbers beside the links were left out", len(last), "cell", last[0]))
        return _from_bare_edges([cells[:2] for _, cells in rows], labels, notes)
    if len(used) == 2 and not headed:
        return _from_bare_edges([cells for _, cells in rows], labels, notes)
    if not headed and stands_apart and len(rows) > 1 and not _in_labels(rows[0][1], labels):
        notes.append(note("Read as a header or a title", 1, "line", ", ".join(rows[0][1])))
        headed = True
    return _from_levels(rows[headed:])


def _in_labels(cells: Sequence[str], labels: Collection[str]) -> bool:
    """Whether any cell is a label, or a name in a label's path."""
    names = {name for label in labels for mark in SEPARATORS for name in split_path(label, mark)}
    return any(fold(cell) in names for cell in cells if cell)


def _cell(cells: Sequence[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""


def _edge_columns(header: Sequence[str]) -> tuple[int, int, int | None] | None:
    """The parent's, the child's and the child's name's column, if this row is such a header."""
    names = [fold(cell) for cell in header]

    def first(pattern: re.Pattern[str], *taken: int | None) -> int | None:
        found = (at for at, name in enumerate(names) if at not in taken and pattern.fullmatch(name))
        return next(found, None)

    parent = first(_PARENT)
    if parent is None or (len(names) > 2 and all(map(_LEVEL.fullmatch, names))):
        return None
    for pattern in (_CHILD, _ID, _NAME):
        if (child := first(pattern, parent)) is not None:
            name = first(_NAME, parent, child)
            return parent, child, None if name is None or _PARENT.fullmatch(names[name]) else name
    return None


def _from_headed_edges(
    rows: Sequence[Row], header: list[str], columns: tuple[int, int, int | None], notes: list[str]
) -> Hierarchy:
    parent_at, child_at, name_at = columns
    edges, names = [], {}
    for number, cells in rows:
        if filled(cells[len(header) :]):
            raise InputError(
                f"line {number} has more cells than the header. Put quotes round names that hold "
                "the separator."
            )
        parent, child = _cell(cells, parent_at), _cell(cells, child_at)
        if cells == header:
            continue
        if not child:
            notes.append(note("Skipped for having no child", 1, "line", parent or f"line {number}"))
            continue
        edges.append((parent, child))
        if name_at is not None and _cell(cells, name_at):
            names[child] = cells[name_at]
    apart = {(parent, names.get(child, child)) for parent, child in edges}
    if names and name_at is not None and 3 * len(apart) <= 2 * len(set(edges)):
        notes.append(
            note("Not used as names, since siblings share its values", 1, "column", header[name_at])
        )
        names = {}
    children = {child for _, child in edges}
    id_of = {name: key for key, name in names.items()}
    edges = [(p if p in children else id_of.get(p, p), child) for p, child in edges]
    # A top node has no parent, a placeholder such as 0 or NULL, or itself.
    absent = _NO_PARENT | ({"0", "-1"} if names else set())
    edges = [("" if p not in children and fold(p) in absent else p, child) for p, child in edges]
    return link(edges, names, notes)


def _from_bare_edges(
    pairs: list[list[str]], labels: Collection[str], notes: list[str]
) -> Hierarchy:
    uses = Counter(fold(name) for pair in pairs for name in pair)
    while len(pairs) > 1 and all(
        not name or (uses[fold(name)] == 1 and fold(name) not in labels) for name in pairs[0]
    ):
        notes.append(note("Read as a header or a title", 1, "line", ", ".join(pairs[0])))
        pairs = pairs[1:]
    firsts, repeated = {first for first, _ in pairs}, []
    for above, pair in pairwise(pairs):
        if above[0] and not pair[0] and pair[1] not in firsts:  # and so is not a top, on its own
            pair[0] = above[0]
            repeated.append(pair[1])
    if repeated:
        notes.append(
            note("A blank first cell was read as the one above", len(repeated), "line", repeated[0])
        )
    left, right = ({fold(pair[side]) for pair in pairs} for side in (0, 1))
    # Leaves appear as children only: they are what the labels name, and outnumber the tops.
    ends = [
        (sum(name in labels for name in only), len(only)) for only in (left - right, right - left)
    ]
    if ends[0] > ends[1]:
        notes.append(
            note(
                "With no header, links were read child first",
                len(pairs),
                "link",
                ", ".join(pairs[0]),
            )
        )
        pairs = [pair[::-1] for pair in pairs]
    return link([(parent, child) if child else ("", parent) for parent, child in pairs], {}, notes)


def link(edges: Sequence[tuple[str, str]], names: Mapping[str, str], notes: list[str]) -> Hierarchy:
    """From (parent, child) pairs, with "" for no parent. Ids that differ in case are merged."""
    spellings: dict[str, Counter[str]] = {}
    for key in (key for edge in edges for key in edge if key):
        spellings.setdefault(key.casefold(), Counter())[key] += 1
    usual = {key: found.most_common(1)[0][0] for found in spellings.values() for key in found}
    if names:  # these are codes with names of their own, and their case may matter
        usual = {key: key for key in usual}
    if merged := [key for key in usual if usual[key] != key]:
        notes.append(
            note(
                "Names that differ only in letter case were merged", len(merged), "name", merged[0]
            )
        )
    links = [(usual[parent], usual[child]) for parent, child in edges if parent]
    has_parent = {child for parent, child in links if parent != child}
    links = [(parent, child) for parent, child in links if parent != child or child in has_parent]
    return Hierarchy.from_edges(links, {key: names.get(key, key) for key in usual.values()})


def _from_path_column(rows: Sequence[Row], at: int) -> Hierarchy:
    """Paths in one column, and their ids in the first other one."""
    if SEPARATOR not in rows[0][1][at] and not any(
        cells[at].startswith(rows[0][1][at]) for _, cells in rows[1:]
    ):
        rows = rows[bool(_NAME.fullmatch(fold(rows[0][1][at])) or "path" in fold(rows[0][1][at])) :]
    return Hierarchy.from_named_paths(
        (cells[at], _cell(cells, int(at == 0))) for _, cells in rows if cells[at]
    )


def _from_levels(rows: Sequence[Row]) -> Hierarchy:
    """A path in each row. Blanks at the start of a row repeat the row above, as in an outline."""
    numbered = all(cells[0].isdigit() for _, cells in rows) and len({c[0] for _, c in rows}) == len(
        rows
    )
    paths: list[tuple[list[str], str]] = []
    for number, cells in rows:
        path = cells[numbered:]
        above = paths[-1][0] if paths else []
        start = next((at for at, cell in enumerate(path) if cell), 0)
        path[:start] = above[:start] if start <= len(above) else path[:start]
        while path and not path[-1]:
            path.pop()
        if "" in path:
            raise InputError(
                f"line {number} has a gap above {quote(path[-1])}. Fill in each level."
            )
        paths.append((path, cells[0] * numbered))
    return Hierarchy.from_named_paths(paths)
