"""The ways in which labels are written. A new one is a file, and a line here."""

from lbrm.io.labels import catalogued, flat, levels, lineages, lists, paths
from lbrm.io.labels.inputs import Labels, Paths
from lbrm.io.layouts import Layout

LABEL_LAYOUTS: tuple[Layout[Labels, Paths], ...] = (
    Layout("lists", "lists of names", 1, lists.read),
    Layout("catalogued", "lineages between an identifier and a common name", 1, catalogued.read),
    Layout("lineages", "biological lineages", 2, lineages.read),
    Layout("levels", "a column for each level", 3, levels.read),
    Layout("paths", "paths", 3, paths.read),
    Layout("flat", "plain class names", 4, flat.read),
)
