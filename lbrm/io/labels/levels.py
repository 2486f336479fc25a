"""A column for each level."""

from lbrm.core.hierarchy import SEPARATOR
from lbrm.io.cells import cell_text
from lbrm.io.labels.inputs import Labels, Paths


def read(labels: Labels) -> Paths:
    labels.require(len(labels.columns) > 1)
    return Paths([_names(list(map(cell_text, cells))) for cells in labels.cells])


def _names(cells: list[str]) -> list[str]:
    """A cell may repeat the path so far, as search engines' facets do."""
    pairs = zip(["", *cells], cells, strict=False)
    return [cell.removeprefix(above + SEPARATOR) for above, cell in pairs]
