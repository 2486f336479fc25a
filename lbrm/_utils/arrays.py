"""Names for the kinds of array that the library passes around, and grouping by value."""

from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lbrm._utils.stored import Stored

Floats: TypeAlias = Annotated[NDArray[np.floating[Any]], Stored("floats")]
Ints: TypeAlias = Annotated[NDArray[np.integer[Any]], Stored("integers")]
Bools: TypeAlias = Annotated[NDArray[np.bool_], Stored("booleans")]
#: A NumPy array or a SciPy CSR array, rows × columns.
Matrix: TypeAlias = Annotated[Any, Stored("matrix")]


def groups(values: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct value, in rising order, with the positions that hold it.

    >>> [(value, at.tolist()) for value, at in groups(np.array([7, 2, 7]))]
    [(2, [1]), (7, [0, 2])]
    """
    if len(values) == 0:
        return
    order = np.argsort(values, kind="stable")
    for positions in np.split(order, np.flatnonzero(np.diff(values[order])) + 1):
        yield int(values[positions[0]]), positions


def leading_true_count(flags: Bools) -> int:
    """
    >>> leading_true_count(np.array([True, True, False, True]))
    2
    """
    return len(flags) if flags.all() else int(flags.argmin())


def first_of_each(numbers: Ints) -> Ints:
    """For each position, the first that has its number.

    >>> first_of_each(np.array([7, 3, 7])).tolist()
    [0, 1, 0]
    """
    _, first, of_position = np.unique(numbers, return_index=True, return_inverse=True)
    return first[of_position]
