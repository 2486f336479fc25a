"""Changing the prices of particular branches."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from lbrm.core.hierarchy import Hierarchy
from lbrm.core.prices import PriceLine, Prices


def with_lines(prices: Prices, added: Iterable[PriceLine]) -> Prices:
    """Each replaces the line for the same answer and truth, and goes last, where it overrules."""
    lines: dict[tuple[int, int | None], PriceLine] = {}
    for line in (*prices.lines, *added):
        lines.pop((line.answer, line.truth), None)
        lines[line.answer, line.truth] = line
    return replace(prices, lines=tuple(lines.values()))


def without_lines(prices: Prices, removed: Collection[PriceLine]) -> Prices:
    return replace(prices, lines=tuple(line for line in prices.lines if line not in removed))


def is_free_stop(line: PriceLine) -> bool:
    return line.truth is None and line.price == 0


def free_stops(prices: Prices) -> list[int]:
    return [line.answer for line in prices.lines if is_free_stop(line)]


def with_free_stops(prices: Prices, tree: Hierarchy, nodes: Collection[int]) -> Prices:
    """Marking a branch marks its sub-branches, and unmarking it unmarks them."""

    def with_sub_branches(tops: Iterable[int]) -> set[int]:
        below = (np.flatnonzero(tree.is_under(top) & ~tree.is_leaf).tolist() for top in tops)
        return set().union(*below)

    before = set(free_stops(prices))
    marked, taken_out = set(nodes) - before, list(before - set(nodes))
    unmarked = with_sub_branches(taken_out).union(taken_out)
    # In a DAG, a sub-branch may also belong to a marked branch beside the unmarked one.
    beside = (node for node in before - unmarked if not tree.is_under(node)[taken_out].any())
    unmarked -= with_sub_branches(beside)
    kept = without_lines(prices, {PriceLine(node, None, 0.0) for node in unmarked})
    added = sorted(with_sub_branches(marked) - set(free_stops(kept)))
    return with_lines(kept, (PriceLine(node, None, 0.0) for node in added))
