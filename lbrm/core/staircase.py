"""Each row's answer as a step function of a rule's parameter, and the two ways to build one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from lbrm._utils.arrays import Bools, Floats, Ints
from lbrm.core.hierarchy import ROOT


@dataclass(frozen=True, eq=False)
class Staircase:
    """Each row's answer as a step function of a rule's parameter.

    A stair's answer holds from its start, inclusive, until the row's next start. A row's first
    stair starts at minus infinity. `lbrm.descend` and `Staircase.from_table` make one.

    >>> import lbrm
    >>> import numpy as np
    >>> stairs = lbrm.descend(nodes=np.array([[0, 1, 2]]), limits=np.array([[0.9, 0.6]]))
    >>> stairs.at(0.7).tolist()
    [1]
    """

    #: The stairs of all rows lie end to end: row i has ``offsets[i]`` up to ``offsets[i + 1]``.
    offsets: Ints
    starts: Floats
    answers: Ints

    @classmethod
    def constant(cls, answers: Ints) -> Self:
        """Answers that no parameter moves."""
        return cls.from_table(np.empty((len(answers), 0)), answers[:, None])

    @classmethod
    def from_table(cls, breaks: Floats, answers: Ints) -> Self:
        """Make any staircase from a table of its stairs. Empty stairs are dropped.

        :param breaks: the rising values at which each row's answer changes, as rows × k.
        :param answers: the nodes before, between and after them, as rows × (k + 1).

        >>> import lbrm
        >>> import numpy as np
        >>> stairs = lbrm.Staircase.from_table(np.array([[0.5]]), np.array([[2, 0]]))
        >>> stairs.at(0.4).tolist(), stairs.at(0.5).tolist()
        ([2], [0])
        """
        if len(answers) == 1:
            return cls._from_row(breaks[0].tolist(), answers[0].tolist())
        edge = np.full((len(answers), 1), np.inf)
        starts = np.hstack([-edge, breaks])
        rows, columns = np.nonzero(starts < np.hstack([breaks, edge]))
        return cls._merged(len(answers), rows, starts[rows, columns], answers[rows, columns])

    @classmethod
    def _merged(cls, size: int, rows: Ints, starts: Floats, answers: Ints) -> Self:
        """From each stair's row, start and answer. Neighbours with one answer become one."""
        changes = np.ones(len(rows), dtype=bool)
        changes[1:] = (rows[1:] != rows[:-1]) | (answers[1:] != answers[:-1])
        offsets = np.searchsorted(rows[changes], np.arange(size + 1))
        return cls(offsets, starts[changes], answers[changes].astype(np.int32))

    @classmethod
    def _from_row(cls, breaks: list[float], answers: list[int]) -> Self:
        """The same for one row, where lists are several times faster than arrays."""
        starts: list[float] = []
        kept: list[int] = []
        for (start, end), answer in zip(pairwise([-np.inf, *breaks, np.inf]), answers, strict=True):
            if start < end and [answer] != kept[-1:]:
                starts.append(start)
                kept.append(answer)
        return cls(np.array([0, len(kept)]), np.array(starts), np.array(kept, np.int32))

    @classmethod
    def join(cls, parts: Sequence["Staircase"]) -> Self:
        """The rows of several staircases, in order."""
        lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        starts = np.concatenate([part.starts for part in parts])
        return cls(lengths.cumsum(), starts, np.concatenate([part.answers for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def breakpoints(self) -> Floats:
        """Every parameter value at which some row changes its answer, unsorted."""
        return self.starts.compress(self.starts > -np.inf)

    def held_at_root(self, rows: Ints) -> Self:
        """With one stair for each of these rows, whose answer is the root."""
        if not len(rows):
            return self
        lengths, first = np.diff(self.offsets), self.offsets[rows]
        kept, answers = (
            np.repeat(~np.isin(np.arange(len(self)), rows), lengths),
            self.answers.copy(),
        )
        kept[first], answers[first], lengths[rows] = True, ROOT, 1
        return type(self)(np.append(0, lengths.cumsum()), self.starts[kept], answers[kept])

    def changed(self, change: Callable[[Ints, Ints], Ints]) -> Self:
        """With the answers that ``change`` makes of each stair's row and answer."""
        rows = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        return self._merged(len(self), rows, self.starts, change(rows, self.answers))

    def at(self, parameter: float) -> Ints:
        """Give each row's answer, as a node.

        :param parameter: one value of the rule's parameter.

        >>> import lbrm
        >>> import numpy as np
        >>> stairs = lbrm.descend(np.array([[0, 1], [0, 2]]), np.array([[0.9], [0.6]]))
        >>> stairs.at(0.7).tolist()
        [1, 0]
        """
        first = self.offsets[:-1]
        passed = np.add.reduceat(self.starts <= parameter, first, dtype=np.intp)
        return self.answers[first + passed - 1]


def just_above(values: Floats) -> Floats:
    """The next floats up, so that ``x >= just_above(v)`` says exactly ``x > v``."""
    with np.errstate(over="ignore", under="ignore"):
        return np.nextafter(values, np.inf)


def descend(nodes: Ints, limits: Floats, *, deeper_as_it_grows: bool = False) -> Staircase:
    """Make the `Staircase` of a rule that walks down a path until it refuses a step.

    :param nodes: each row's path from the root, as rows × (k + 1).
    :param limits: rows × k. A step is taken while the parameter is at most its limit.
    :param deeper_as_it_grows: a step is taken while the parameter is at least its limit.

    >>> import lbrm
    >>> import numpy as np
    >>> stairs = lbrm.descend(np.array([[0, 1, 2]]), np.array([[7.3, 1.2]]))
    >>> [int(stairs.at(parameter)[0]) for parameter in (0, 1.2, 2, 10)]
    [2, 2, 1, 0]
    """
    if deeper_as_it_grows:
        return Staircase.from_table(np.maximum.accumulate(limits, axis=1), nodes)
    reachable = np.minimum.accumulate(limits, axis=1)
    return Staircase.from_table(just_above(reachable)[:, ::-1], nodes[:, ::-1])


def envelope(intercepts: Floats, slopes: Floats, ranks: Ints, high: float = np.inf) -> Staircase:
    """For x from 0 to ``high``, the node with the greatest ``intercept + x * slope``.

    Both arrays are rows × nodes, and no node's line may end above the root's (or, if
    ``high`` is infinite, be steeper). Ties go to the node of lowest rank.
    """
    nodes, valid = _contenders(intercepts, slopes, ranks, high)
    intercepts = np.where(valid, np.take_along_axis(intercepts, nodes, 1), -np.inf)
    slopes = np.where(valid, np.take_along_axis(slopes, nodes, 1), -np.inf)
    rows = np.arange(len(nodes))
    # Contenders are in order of rank, so the first of tied columns wins.
    line = intercepts.argmax(axis=1)
    answers, breaks, reached = [nodes[rows, line]], [], np.zeros(len(nodes))
    while True:
        rise = slopes - slopes[rows, line, None]
        with np.errstate(all="ignore"):
            crossings = np.where(
                rise > 0, (intercepts[rows, line, None] - intercepts) / rise, np.inf
            )
        following = crossings.argmin(axis=1)
        crossing = crossings[rows, following]
        moves = np.isfinite(crossing) & (crossing <= high)
        if not moves.any():
            break
        start = np.where(following < line, crossing, just_above(crossing))
        reached = np.where(moves, np.maximum(start, reached), np.inf)
        line = np.where(moves, following, line)
        breaks.append(reached)
        answers.append(nodes[rows, line])
    table = np.array(breaks).reshape(len(breaks), len(nodes)).T
    return Staircase.from_table(table, np.column_stack(answers))


def _contenders(intercepts: Floats, slopes: Floats, ranks: Ints, high: float) -> tuple[Ints, Bools]:
    """The few nodes that can be a row's best, by rank and padded, and which are not padding.

    One line is best just above 0 and the root's is best at the far end, so any other
    must match both where those two cross.
    """
    rows = np.arange(len(intercepts))
    best_at_zero = intercepts == intercepts.max(axis=1, keepdims=True)
    opening = np.where(best_at_zero, slopes, -np.inf).argmax(axis=1)
    lead = intercepts[rows, opening] - intercepts[:, ROOT]
    rise = slopes[:, ROOT] - slopes[rows, opening]
    meeting = np.minimum(np.divide(lead, rise, out=np.zeros_like(lead), where=rise > 0), high)
    heights = intercepts + meeting[:, None] * slopes
    bar = heights[rows, opening]
    kept = heights >= (bar - 1e-9 * (1 + np.abs(bar)))[:, None]
    kept[rows, np.where(best_at_zero, ranks, len(ranks)).argmin(axis=1)] = True
    by_rank = np.argsort(ranks)
    row, place = np.nonzero(kept[:, by_rank])
    counts = np.bincount(row, minlength=len(rows))
    valid = np.arange(counts.max(initial=1)) < counts[:, None]
    nodes = np.zeros(valid.shape, dtype=np.intp)
    nodes[valid] = by_rank[place]
    return nodes, valid
