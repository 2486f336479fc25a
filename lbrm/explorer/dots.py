"""What the tree draws: exact counts at each node, and the staircases of a sample of rows.

``types.js`` describes the results.
"""

import base64
from typing import Any

import numpy as np
from scipy import sparse

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import Outcome
from lbrm.core.staircase import Staircase
from lbrm.dataset.dataset import Dataset
from lbrm.explorer.rows import headings
from lbrm.explorer.thumbnails import has_pictures, picture_url

#: More than the whole tree shows, so that a branch has dots enough after a zoom.
_MOST_SAMPLED = 2_000
_MOST_WITH_PICTURES = 500
_MOST_LETTERS = 120


def shuffled(size: int, seed: int) -> Ints:
    """Positions among a part, of which any first few are a sample."""
    return np.random.default_rng(seed).permutation(size)


def sampled(data: Dataset, size: int, seed: int) -> Ints:
    """The positions of the rows that can be dots."""
    return shuffled(size, seed)[: _MOST_WITH_PICTURES if has_pictures(data) else _MOST_SAMPLED]


def named(data: Dataset, rows: Ints) -> dict[str, list[str]]:
    """What pointing at these rows' dots shows. A file that is handed out does not get it."""
    return {
        "titles": [title[:_MOST_LETTERS] for title in headings(data, rows)],
        "pictures": [picture_url(data, row) for row in rows.tolist()],
    }


def outline(tree: Hierarchy, nodes: Ints) -> dict[str, Any]:
    """The hierarchy, which unfolds where the most of these rows' ``nodes`` lie."""
    rows = np.bincount(nodes % len(tree), minlength=len(tree))  # a new class's truth is negative
    return {
        "names": tree.names,
        "parents": tree.parents,
        "mainParents": tree.main_parents.tolist(),
        "truths": (tree.descendants @ rows).astype(int).tolist(),
    }


def stops_and_steps(
    tree: Hierarchy, stairs: Staircase, outcomes: Ints, parameters: Floats, sample: Ints
) -> dict[str, dict[str, str]]:
    """At each of a slider's ``parameters``. There is one of the ``outcomes`` for each stair.

    The stops say how the count of each (node, outcome) cell changes from one position to the
    next. The steps are the sampled rows' stairs, but for those that lie between two positions.
    """
    cells = stairs.answers * len(Outcome) + outcomes
    enters = np.searchsorted(parameters, stairs.starts)
    leaves = np.append(enters[1:], 0)
    leaves[stairs.offsets[1:] - 1] = len(parameters)
    changes = sparse.csr_array(
        (np.repeat([1, -1], len(cells)), (np.append(enters, leaves), np.tile(cells, 2))),
        shape=(len(parameters) + 1, len(tree) * len(Outcome)),
    )[:-1]
    changes.eliminate_zeros()
    by_row = (np.arange(*stairs.offsets[row : row + 2]) for row in sample)
    reached = [own[enters[own] < leaves[own]] for own in by_row]
    steps = np.concatenate(reached)
    return {
        "stops": _packed(offsets=changes.indptr, cells=changes.indices, changes=changes.data),
        "steps": _packed(
            offsets=np.cumsum([0, *map(len, reached)]), starts=enters[steps], cells=cells[steps]
        ),
    }


def _packed(**arrays: Ints) -> dict[str, str]:
    return {
        name: base64.b64encode(values.astype("<i4").tobytes()).decode()
        for name, values in arrays.items()
    }
