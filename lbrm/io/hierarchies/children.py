"""A parent and then all its children on one line, as benchmarks of text classification have it."""

from lbrm.io.hierarchies import headers
from lbrm.io.hierarchies.building import from_links
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.layouts import MismatchError

#: In an edge list, most of the names after the first are repeats of a few parents.
_DISTINCT_CHILDREN = 0.85


def read(document: Document) -> Found:
    table = document.table()
    if table.width < 3 or not all(table.columns[0]):
        raise MismatchError
    document.require(set(table.headed(headers.PARENT)) <= {0})
    parents = table.columns[0]
    families = [list(filter(None, cells)) for cells in zip(*table.columns[1:], strict=True)]
    children = [child for family in families for child in family]
    document.require(table.is_unique(0))
    document.require(len(set(children)) >= _DISTINCT_CHILDREN * len(children))
    links = [(up, child) for up, family in zip(parents, families, strict=True) for child in family]
    inner = set(parents) & {child for parent, child in links if parent != child}
    # With two levels no parent is a child, and only the labels show that a line lists siblings.
    siblings = sum(len(set(filter(document.is_label, family))) > 1 for family in families)
    document.require(2 * max(len(inner), siblings) > len(parents))
    found = from_links(links + [("", parent) for parent in parents], {}, parents)
    return found.using(*range(table.width))
