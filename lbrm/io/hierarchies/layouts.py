"""The ways in which hierarchies are written. A new one is a file, and a line here."""

from lbrm.io.hierarchies import (
    children,
    codes,
    depths,
    edges,
    flat,
    graphs,
    levels,
    ncbi,
    nested_objects,
    nested_records,
    newick,
    obo,
    outlines,
    paths,
    skos,
    stairs,
)
from lbrm.io.hierarchies.document import Document, Found
from lbrm.io.layouts import Layout

HIERARCHY_LAYOUTS: tuple[Layout[Document, Found], ...] = (
    # The format says what the file is.
    Layout("obo", "an OBO ontology", 1, obo.read),
    Layout("newick", "a Newick tree", 1, newick.read),
    Layout("ncbi", "NCBI’s taxonomy dump", 1, ncbi.read),
    Layout("skos", "SKOS or OWL", 1, skos.read),
    Layout("graph", "a graph of nodes and links", 1, graphs.read),
    Layout("records", "nested records", 2, nested_records.read),
    Layout("nested", "nested objects", 3, nested_objects.read),
    # The file states each link.
    Layout("outline", "an indented outline", 4, outlines.read),
    Layout("children", "a parent and its children on each line", 5, children.read),
    Layout("edges", "an edge list", 6, edges.read),
    Layout("paths", "a list of paths", 7, paths.read),
    Layout("stairs", "an outline in columns", 7, stairs.read),
    # The links follow from the values.
    Layout("codes", "a list of nested codes", 8, codes.read),
    Layout("depths", "a list with a column of levels", 8, depths.read),
    Layout("indents", "a list with indented names", 9, depths.read_indents),
    Layout("ranks", "a list with a column of ranks", 10, depths.read_ranks),
    Layout("levels", "a column for each level", 11, levels.read),
    Layout("flat", "a flat list", 12, flat.read),
)
