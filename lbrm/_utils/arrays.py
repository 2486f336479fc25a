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

_FEW_CELLS = 500  # which are sorted sooner than searched


def groups(values: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct value, in rising order, with the positions that hold it.

    >>> [(value, at.tolist()) for value, at in groups(np.array([7, 2, 7]))]
    [(2, [1]), (7, [0, 2])]
    """
    if len(values) <= 1:
        yield from ((value, np.arange(1)) for value in values.tolist())
        return
    order = np.argsort(values, kind="stable")
    for positions in np.split(order, np.flatnonzero(np.diff(values[order])) + 1):
        yield int(values[positions[0]]), positions


def greatest(values: Floats, most: int) -> Ints:
    """For each row, the columns of its greatest values in falling order. Ties go to the first.

    >>> greatest(np.array([[0.2, 0.5, 0.2, 0.1]]), 3).tolist()
    [[1, 0, 2]]
    """
    if values.size < _FEW_CELLS:
        return (-values).argsort(axis=1, kind="stable")[:, :most]
    left, rows, found = values.copy(), np.arange(len(values)), []
    for _ in range(min(most, values.shape[1])):
        found.append(left.argmax(axis=1))
        left[rows, found[-1]] = -np.inf
    return np.column_stack(found)


def sorted_with_order(values: Floats) -> tuple[Ints, Floats]:
    """The ``argsort`` of finite values, and the values in that order.

    NumPy sorts several times faster than it finds an order. So each value's last bits make way for
    its position, and only values that differ in no other bits are compared again.

    >>> [each.tolist() for each in sorted_with_order(np.array([0.5, -2.0, 0.25]))]
    [[1, 2, 0], [-2.0, 0.25, 0.5]]
    """
    bits = len(values).bit_length()
    # Floats from 0 up are in the order of their bits.
    keys = np.subtract(values, values.min(initial=0), dtype=np.float64).view(np.int64)
    keys &= -1 << bits
    keys |= np.arange(len(values))
    keys.sort()
    order = keys & ((1 << bits) - 1)
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        keys >>= bits
        like_next = np.append(keys[:-1] == keys[1:], False)
        close = np.flatnonzero(like_next | np.roll(like_next, 1))
        mended = close[ordered[close].argsort()]
        order[close], ordered[close] = order[mended], ordered[mended]
    return order, ordered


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
