"""Layouts that state each link between a parent and a child."""

import re
from collections import Counter
from collections.abc import Callable, Set
from dataclasses import replace
from itertools import permutations

from lbrm._utils.errors import InputError, quote
from lbrm._utils.notes import as_warning, note
from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import fold, structured
from lbrm.io.choosing import MismatchError
from lbrm.io.hierarchy_formats import headers
from lbrm.io.hierarchy_formats.class_table import ClassTable
from lbrm.io.hierarchy_formats.source import Edges, HierarchySource
from lbrm.io.layouts.building import Reading, from_links, from_titled_links
from lbrm.io.tables.margins import filled

#: In an edge list, most of the names after the first are repeats of a few parents.
_CHILDREN_LISTED_ONCE = 0.85
_NO_PARENT = {"", "na", "n/a", "#n/a", "null", "none", "nan", "-", "\\n"}
_MOST_UNNAMED_COLUMNS = 20
_BARE_WIDTH = 3  # an id, a parent and a name
#: Under this share of parents that are children too, the columns may be levels and not links.
_PARENTS_THAT_ARE_CHILDREN = 0.5
#: A column of children names another class in over this share of the rows.
_DISTINCT_CHILDREN = 0.8


def read_format(parse: Callable[[HierarchySource], Edges], source: HierarchySource) -> Reading:
    """The format has stated each link, so nothing is left to find out."""
    edges = parse(source)
    reading = from_links(edges.links, edges.names)
    tree = reading.hierarchy
    node_of = {key: node for node, key in enumerate(tree.ids)}
    fields = {
        header: [(node_of[key], text) for key, text in cells if key in node_of]
        for header, cells in edges.fields.items()
    }
    if edges.ids is not None:
        tree = replace(tree, ids=tuple(edges.ids[key] for key in tree.ids))
    return Reading(tree, edges.notes + reading.notes, edges.aliases, fields=fields)


def read_children(source: HierarchySource) -> Reading:
    """A parent and all its children on one line, as benchmarks of text classification have it."""
    table = source.table
    if table.width < 3 or not all(table.columns[0]):
        raise MismatchError
    source.require(set(table.headed(headers.PARENT)) <= {0})
    source.require(table.is_unique(0))
    parents = table.columns[0]
    families = [list(filter(None, cells)) for cells in zip(*table.columns[1:], strict=True)]
    children = [child for family in families for child in family]
    source.require(len(set(children)) >= _CHILDREN_LISTED_ONCE * len(children))
    links = [(up, child) for up, family in zip(parents, families, strict=True) for child in family]
    inner = set(parents) & {child for parent, child in links if parent != child}
    # With two levels no parent is a child, and only the labels show that a line lists siblings.
    siblings = sum(len(set(filter(source.is_label, family))) > 1 for family in families)
    source.require(2 * max(len(inner), siblings) > len(parents))
    reading = from_links(links + [("", parent) for parent in parents], {}, parents)
    return reading.using(*range(table.width))


def read_table(source: HierarchySource) -> Reading:
    """A row for each link: a column of parents, and the column that holds their own rows."""
    table = source.table
    if table.width < 2:
        raise MismatchError
    stated = _named_columns(source)
    parent_at, child_at = stated or _bare_pairs(source) or _columns_by_value(source)
    key_at, name_at = _key_and_name(source, parent_at, child_at)
    keys, titles = table.columns[key_at], table.cells(name_at)
    links = _links(table, parent_at, child_at, keys, has_titles=any(titles))
    how = "" if stated else f"the values of {quote(table.title(parent_at))}, taken as the parents"
    reading = from_titled_links(links, keys, titles)
    if table.width > 2 and table.holds_codes(parent_at):
        by_chance = not stated and table.holds_numbers(parent_at)
        reading.notes.extend(_parents_without_rows(links, keys, by_chance=by_chance))
    former_at = next(iter(table.headed(headers.FORMER)), None)
    reading = replace(reading, aliases=_aliases(table.cells(former_at), keys))
    return reading.using(parent_at, child_at, key_at, name_at, former_at, inferred_from=how)


def _links(
    table: ClassTable, parent_at: int, child_at: int, keys: list[str], *, has_titles: bool
) -> list[tuple[str, str]]:
    parents, children = table.columns[parent_at], table.columns[child_at]
    if parent_at in table.headed(headers.ANCESTRY):
        parents = [cell.rpartition("/")[2] for cell in parents]
    _check_parents_are_unique(parents, children, keys)
    key_of = dict(zip(children[::-1], keys[::-1], strict=True))
    absent = _NO_PARENT | {"0", "-1"} if has_titles else _NO_PARENT
    return [
        (key_of.get(parent) or ("" if fold(parent) in absent else parent), key)
        for cell, key in zip(parents, keys, strict=True)
        for parent in _listed(cell, key_of.keys())
        if key
    ]


def _aliases(cells: list[str], keys: list[str]) -> dict[str, str]:
    """A cell has a list of its class's former labels. One that two classes share means neither."""
    lists = (each if isinstance(each := structured(cell), list) else [] for cell in cells)
    pairs = {(str(label), key) for each, key in zip(lists, keys, strict=True) for label in each}
    owners = Counter(label for label, _ in pairs)
    return {label: key for label, key in sorted(pairs) if owners[label] == 1}


def _parents_without_rows(
    links: list[tuple[str, str]], keys: list[str], *, by_chance: bool
) -> list[str]:
    """A single one is the root, unless other rows say that they have no parent."""
    parents = {parent for parent, _ in links}
    absent, has_top_rows = sorted(parents - {"", *keys}), "" in parents
    if len(absent) < (1 if has_top_rows else 2):
        return []
    if by_chance:
        what = "Numbers were taken for parents, but may be ids by chance. Some have no row"
        return [as_warning(note(what, len(absent), "number", absent[0]))]
    words = note("Parents without a row of their own are top classes", len(absent), "id", absent[0])
    return [as_warning(words, " Check those for slips.") if has_top_rows else words]


def _listed(cell: str, known: Set[str]) -> list[str]:
    """A cell may list several parents."""
    parts = re.split(r"\s*[|;,]\s*", cell)
    return parts if cell not in known and set(parts) <= known else [cell]


def _key_and_name(source: HierarchySource, parent_at: int, child_at: int) -> tuple[int, int | None]:
    """The columns of each row's id and of its name. Parents may be given by either."""
    table, given = source.table, source.options.name_column
    name_at = table.name_column([child_at, parent_at], given)
    if table.holds_codes(child_at):
        return child_at, name_at
    id_at = None if table.holds_ids(child_at) else table.id_column({parent_at, child_at}, None)
    if id_at is not None and id_at in table.headed(headers.ID):
        return id_at, name_at if given else child_at
    # Children that are words are their own names, unless another column is said to hold those.
    is_said = name_at in table.headed(headers.NAME) and child_at not in table.headed(headers.NAME)
    is_keyed = table.holds_ids(child_at) or not any(table.header)
    return child_at, name_at if given or is_said or is_keyed else None


def _check_parents_are_unique(parents: list[str], names: list[str], keys: list[str]) -> None:
    owners = Counter(name for name, _ in set(zip(names, keys, strict=True)))
    if shared := next((parent for parent in parents if parent and owners[parent] > 1), None):
        raise InputError(
            f"the parent {quote(shared)} is the name of {owners[shared]} classes. Give parents "
            "by their ids."
        )


def _held_share(table: ClassTable, parent_at: int, child_at: int) -> float:
    """The share of the parents that are children on another row."""
    if table.values(parent_at).isdisjoint(table.values(child_at)):
        return 0.0
    pairs = table.pairs(parent_at, child_at)
    parents = {
        parent for parent, child in pairs if fold(parent) not in _NO_PARENT and parent != child
    }
    tops = parents - {child for parent, child in pairs if parent != child}
    if len(tops) == 1 and (min(tops), min(tops)) in pairs:  # a root that is its own parent
        return 1.0
    return 1 - len(tops) / len(parents) if parents else 0.0


def _has_inner_class(table: ClassTable, parent_at: int, child_at: int) -> bool:
    """One name such as "Other", under many parents and at the top too, links nothing."""
    pairs = table.pairs(parent_at, child_at)
    uses = Counter(child for _, child in pairs)
    inner = uses.keys() & table.values(parent_at)
    return len(inner) > 1 or any(uses[name] == 1 for name in inner)


def _gives_depths(table: ClassTable, at: int, code_at: int) -> bool:
    """Whether a column has one number for each length of code."""
    pairs = set(zip(table.columns[at], map(len, table.columns[code_at]), strict=True))
    is_numbers = all(re.fullmatch("[1-9]", cell) for cell, _ in pairs)
    return is_numbers and len(pairs) == len({length for _, length in pairs}) > 1


def _named_columns(source: HierarchySource) -> tuple[int, int] | None:
    """The parents' column and the children's, if the user or the header names the first."""
    table, options = source.table, source.options
    given, code = table.find(options.parent_column), table.find(options.code_column)
    parents = table.headed(headers.PARENT)
    if table.headed(headers.TARGET):
        parents += table.headed(headers.SOURCE)
    if given is not None:
        parents = [given]
    elif table.width > 2 and len(table.headed(headers.LEVEL)) == table.width:
        return None
    others = [at for at in range(table.width) if at not in parents]
    # Parents may be given by a key of the file's own, and not by the codes.
    keyed = {at for at in others if code is not None and _holds_any(table, parents, at)}
    if code is not None and (code in keyed or not keyed):
        others = [code]
    if not parents or not others:
        return None

    def merit(pair: tuple[int, int]) -> tuple[object, ...]:
        parent, child = pair
        meanings = (headers.CHILD, headers.TARGET, headers.NAME, headers.ID)
        return (
            round(_held_share(table, parent, child), 1),
            len(table.values(child)) > len(table) / 2,
            parent in table.headed(headers.ID),
            *(child in table.headed(meaning) for meaning in meanings),
            -child,
        )

    parent, child = max(((parent, child) for parent in parents for child in others), key=merit)
    source.require(given is not None or not _says_more(table, parent, child))
    source.require(
        len(others) == 1 or _held_share(table, parent, child) or any(merit((parent, child))[3:-1]),
        f"no other column holds the values of {quote(table.header[parent])}",
    )
    return parent, child


def _holds_any(table: ClassTable, parents: list[int], at: int) -> bool:
    return any(_held_share(table, each, at) > _PARENTS_THAT_ARE_CHILDREN for each in parents)


def _says_more(table: ClassTable, parent_at: int, child_at: int) -> bool:
    """Whether the parents are whole paths; or only a coarse group, beside the full ranks."""
    if any(SEPARATOR in cell for cell in table.values(parent_at) - table.values(child_at)):
        return True
    ranks = set(table.headed(headers.LEVEL)) - {parent_at, child_at}
    return len(ranks) > 1 and _held_share(table, parent_at, child_at) < _PARENTS_THAT_ARE_CHILDREN


def _has_names_of_its_own(table: ClassTable, at: int) -> bool:
    """Whether its numbers are those of groups, which another column names and no row is."""
    worded = [other for other in range(table.width) if not table.holds_codes(other)]
    for other in worded:
        pairs = table.pairs(at, other)
        is_one_to_one = len(pairs) == len(table.values(at)) == len(table.values(other)) < len(table)
        are_rows = any(table.values(other) & table.values(each) for each in worded if each != other)
        if is_one_to_one and not are_rows:
            return True
    return False


def _bare_pairs(source: HierarchySource) -> tuple[int, int] | None:
    """With no header, a name and then a label on each line are a parent and its only child."""
    table = source.table
    is_bare = table.width == 2 and not any(table.header) and not table.holds_codes(0)
    if not (is_bare and table.is_unique(0) and table.is_unique(1)):
        return None
    first, second = table.count_labels(0), table.count_labels(1)
    return (0, 1) if second and not first and not _held_share(table, 1, 0) else None


def _columns_by_value(source: HierarchySource) -> tuple[int, int]:
    table = source.table
    source.require(len(table.headed(headers.LEVEL)) < 2)
    others = table.headed(headers.DEPTH, headers.MEASURE)
    columns = [at for at in range(table.width) if at not in others][:_MOST_UNNAMED_COLUMNS]
    groups = [at for at in columns if table.holds_numbers(at) and _has_names_of_its_own(table, at)]

    def merit(pair: tuple[int, int]) -> tuple[int, int, int]:
        """Leaves are children only: they are what labels name, and they outnumber the tops."""
        leaves = table.values(pair[1]) - table.values(pair[0])
        return sum(map(source.is_label, leaves)), len(leaves), -pair[0]

    def is_linked(pair: tuple[int, int]) -> bool:
        if table.values(pair[0]).isdisjoint(table.values(pair[1])):
            return False
        if table.width > 2 and (pair[0] in groups or _gives_depths(table, *pair)):
            return False
        if table.width == 2 or (table.width == 3 and set(pair) == {0, 1}):
            tall = len(table.values(max(pair, key=lambda at: len(table.values(at)))))
            return _held_share(table, *pair) > 0 and (
                table.width == 2 or tall > _DISTINCT_CHILDREN * len(table)
            )
        if 2 * filled(table.columns[pair[0]]) < len(table) and table.width > _BARE_WIDTH:
            return False  # a cross-reference
        # Counts may be ids by chance, but then neither come again as parents do, nor all fit.
        come_again = 2 * len(table.values(pair[0])) <= len(table)
        least = 0.5 if come_again or not table.holds_numbers(pair[0]) else 0.9
        return table.is_unique(pair[1]) and _held_share(table, *pair) >= least

    pairs = [pair for pair in permutations(columns, 2) if is_linked(pair)]
    source.require(pairs, "no column’s values come again as children in another")
    parent, child = max(pairs or [(0, 1), (1, 0)], key=merit)
    source.require(_has_inner_class(table, parent, child))
    return parent, child
