"""Rows' ways down the tree, at every setting of every rule. ``types.js`` calls one an Example."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from lbrm._utils.arrays import Ints, groups
from lbrm._utils.plain_numbers import LARGEST, SMALLEST
from lbrm.core.beliefs import Beliefs
from lbrm.core.metrics import judge
from lbrm.core.policy import staircase_of
from lbrm.core.rules import Rule

#: In place of the start of a stair that is too small or too large to write out.
ABOVE_ZERO, VERY_LARGE = "just above 0", "over a trillion"
_CHILDREN = 3


def risk_paths(
    beliefs: Beliefs, rules: Sequence[Rule], truth: Ints | None = None
) -> list[dict[str, Any]]:
    """One for each row. Without a ``truth``, no answer has an outcome."""
    tree = beliefs.hierarchy
    descents = [list(dict.fromkeys(nodes)) for nodes in beliefs.allowed_descent.tolist()]
    stairs = {rule.id: _stairs(beliefs, rule, truth) for rule in rules}
    risks = {rule.id: rule.risks(beliefs) for rule in rules}
    paths: list[dict[str, Any]] = []
    visits = []
    for row, descent in enumerate(descents):
        answers = {stair["answer"] for each in stairs.values() for stair in each[row]}
        aside = (node for answer in answers.difference(descent) for node in tree.lineage(answer))
        visits += [(row, node) for node in {*descent, *aside}]
        by_rule = {
            name: {"stairs": stairs[name][row], "risks": _risks(risks[name], row, descent)}
            for name in stairs
        }
        paths.append(
            {"truth": None, "trueNodes": [], "descent": descent, "nodes": {}, "rules": by_rule}
        )
    for row, path in enumerate(paths):
        path["isUnlike"] = row in beliefs.unlike
    if truth is not None:
        above = tree.ancestors[truth].tolil().rows
        for path, node, nodes in zip(paths, (truth % len(tree)).tolist(), above, strict=True):
            path |= {"truth": node, "trueNodes": list(map(int, nodes))}
    _add_beliefs(beliefs, paths, *np.array(visits).T)
    return paths


def _stairs(beliefs: Beliefs, rule: Rule, truth: Ints | None) -> list[list[dict[str, Any]]]:
    """For each row, the stairs within the rule's range."""
    stairs = staircase_of(rule, beliefs)
    outcomes = [None] * len(stairs.answers)
    if truth is not None:
        of_stair = np.repeat(truth, np.diff(stairs.offsets))
        outcomes = judge(beliefs.hierarchy, stairs.answers, of_stair).outcomes.tolist()
    starts = np.maximum(stairs.starts, rule.low)
    ends = np.append(starts[1:], math.inf)
    ends[stairs.offsets[1:] - 1] = math.inf
    rows = np.repeat(np.arange(len(stairs)), np.diff(stairs.offsets))
    by_row: list[list[dict[str, Any]]] = [[] for _ in range(len(stairs))]
    columns = (each.tolist() for each in (rows, starts, ends, stairs.answers))
    for row, start, end, answer, outcome in zip(*columns, outcomes, strict=True):
        if start < end and start <= rule.high:
            stair = {"start": start, "answer": answer, "outcome": outcome}
            by_row[row].append(stair | {"from": typed_start(start, end)})
    return by_row


def _risks(risks: Any, row: int, descent: list[int]) -> dict[int, list[float]]:
    """Of going on and of stopping, at each inner node."""
    if risks is None:
        return {}
    return {
        node: [_rounded(side[row, step]) for side in risks]
        for step, node in enumerate(descent[:-1])
    }


def _add_beliefs(beliefs: Beliefs, paths: list[dict[str, Any]], rows: Ints, nodes: Ints) -> None:
    """At each node that a row visits: its probability, its likeliest children and the true one."""
    tree = beliefs.hierarchy
    for node, among in groups(nodes):
        visitors, below = rows[among], tree.children[node]
        place = {child: at for at, child in enumerate(below.tolist())}
        shares = beliefs.child_shares(node, visitors) if len(below) else np.empty((len(among), 0))
        is_named = beliefs.named[np.ix_(visitors, below)]
        ranks = np.argsort(np.where(is_named, -shares, 1), axis=1, kind="stable")
        for row, own, ranked in zip(visitors.tolist(), shares, ranks.tolist(), strict=True):
            true = [place[each] for each in paths[row]["trueNodes"] if each in place]
            named = (at for at in ranked[:_CHILDREN] if beliefs.named[row, below[at]])
            shown = dict.fromkeys([*named, *true])
            paths[row]["nodes"][int(node)] = {
                "mass": _rounded(beliefs.mass[row, node]),
                "reach": None if tree.is_tree else _rounded(beliefs.reach[row, node]),
                "children": [(int(below[at]), _rounded(own[at])) for at in shown],
            }
            if len(below) and not beliefs.named[row, below].any():
                paths[row]["nodes"][int(node)]["isLastNamed"] = True


def _rounded(value: float) -> float:
    """To more digits than are shown. What is nearly 1 stays short of it."""
    short = float(f"{value:.5g}")
    return 0.99999 if short == 1 and value < 1 - 1e-11 else short


def typed_start(start: float, end: float) -> str:
    """The start of a stair in few digits, rounded up, so that typing it gives the stair's answer.

    >>> typed_start(1.1423, 7.0), typed_start(1.1423, 1.145), typed_start(17_650_001.0, math.inf)
    ('1.15', '1.143', '17700000')
    """
    if 0 < start < SMALLEST:
        return ABOVE_ZERO
    if start > LARGEST:
        return VERY_LARGE
    for digits in range(3, 18):
        value = Context(digits, ROUND_CEILING).create_decimal(repr(start))
        if float(value) < end:
            break
    return f"{value.normalize():f}"
