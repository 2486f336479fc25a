"""The ways in which people write a hierarchy, in its own file or in the labels.

Each module holds one idea. A new layout is a function in one of them, and a line here.
"""

from functools import partial

from lbrm.io.choosing import Layout
from lbrm.io.hierarchy_formats import graphs, ncbi, newick, obo, skos
from lbrm.io.hierarchy_formats.source import HierarchySource
from lbrm.io.layouts import codes, edges, levels, lineages, lists, nested, outlines, paths
from lbrm.io.layouts.building import Reading
from lbrm.io.layouts.label_cells import LabelCells, LabelPaths

HIERARCHY_LAYOUTS: tuple[Layout[HierarchySource, Reading], ...] = (
    # The format says what the file is.
    Layout("obo", "an OBO ontology", 1, partial(edges.read_format, obo.read)),
    Layout("newick", "a Newick tree", 1, partial(edges.read_format, newick.read)),
    Layout("ncbi", "NCBI’s taxonomy dump", 1, partial(edges.read_format, ncbi.read)),
    Layout("skos", "SKOS or OWL", 1, partial(edges.read_format, skos.read)),
    Layout("graph", "a graph of nodes and links", 1, partial(edges.read_format, graphs.read)),
    Layout("records", "nested records", 2, nested.read_records),
    Layout("nested", "nested objects", 3, nested.read_objects),
    # The file states each link.
    Layout("outline", "an indented outline", 4, outlines.read_lines),
    Layout("children", "a parent and its children on each line", 5, edges.read_children),
    Layout("edges", "an edge list", 6, edges.read_table),
    Layout("paths", "a list of paths", 7, paths.read_table),
    Layout("stairs", "an outline in columns", 7, outlines.read_stairs),
    # The links follow from the values.
    Layout("codes", "a list of nested codes", 8, codes.read),
    Layout("depths", "a list with a column of levels", 8, outlines.read_depths),
    Layout("indents", "a list with indented names", 9, outlines.read_indents),
    Layout("ranks", "a list with a column of ranks", 10, outlines.read_ranks),
    Layout("levels", "a column for each level", 11, levels.read_table),
    Layout("flat", "a flat list", 12, paths.read_flat_table),
)

LABEL_LAYOUTS: tuple[Layout[LabelCells, LabelPaths], ...] = (
    Layout("lists", "lists of names", 1, lists.read),
    Layout(
        "catalogued",
        "lineages between an identifier and a common name",
        1,
        lineages.read_catalogued,
    ),
    Layout("lineages", "biological lineages", 2, lineages.read),
    Layout("levels", "a column for each level", 3, levels.read_labels),
    Layout("paths", "paths", 3, paths.read_labels),
    Layout("flat", "plain class names", 4, paths.read_flat_labels),
)
