"""Why a row got its answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lbrm._utils.arrays import Floats, Ints, greatest, groups
from lbrm.core.beliefs import Beliefs
from lbrm.core.policy import Policy
from lbrm.core.rules import Rule


@dataclass(frozen=True)
class Step:
    """One node on the way to an answer."""

    node: str
    #: P(v): the probability that this node holds the truth.
    probability: float
    #: Each child's name and its share of that probability, likeliest first.
    children: tuple[tuple[str, float], ...]
    #: R^M, before λ weighs it, and R^G; None for rules that do not weigh risks.
    precipitance_risk: float | None
    conservative_risk: float | None
    stops: bool


@dataclass(frozen=True)
class Explanation:
    answer: str
    probability: float
    reason: str
    steps: tuple[Step, ...]


def reasons(rule: Rule, beliefs: Beliefs, answers: Ints) -> Any:
    """A sentence for each row on why it ends at its answer."""
    sentences = np.empty(len(answers), dtype=object)
    for node, rows in groups(answers):
        sentences[rows] = _reasons_at(rule, beliefs, node, rows)
    sentences[beliefs.unlike] = "It is unlike the training rows, so it is left to a person."
    return sentences


def _reasons_at(rule: Rule, beliefs: Beliefs, node: int, rows: Ints) -> str | list[str]:
    tree = beliefs.hierarchy
    if tree.answer_nodes[node] != node:
        return "It is this class, but none of its children."
    if tree.is_leaf[node]:
        return "It goes all the way to a leaf: nothing on the way made the rule stop."
    shares = named_shares(beliefs, node, rows)
    likeliest = greatest(shares, 2)
    children, shares = (
        tree.children[node][likeliest],
        shares[np.arange(len(rows))[:, None], likeliest],
    )
    opening = f"It stops at {tree.names[node]} because {rule.stops_because}. Next would be "
    ending = f"It stops at {tree.names[node]} because the model names no class below it."
    choices = (
        " or ".join([f"{tree.names[c]} ({p:.0%})" for c, p in zip(*row, strict=True) if p >= 0])
        for row in zip(children.tolist(), shares.tolist(), strict=True)
    )
    return [f"{opening}{each}." if each else ending for each in choices]


def named_shares(beliefs: Beliefs, node: int, rows: Ints) -> Floats:
    """As `Beliefs.child_shares`, with -1 for a child for which the model gives no ground."""
    return beliefs.if_named(
        beliefs.child_shares(node, rows), rows, beliefs.hierarchy.children[node]
    )


def route(beliefs: Beliefs, answer: int) -> list[int]:
    """The nodes from the root to the first row's answer: along its descent, where it lies on it."""
    walk: list[int] = beliefs.descent.nodes[0].tolist()
    return walk[: walk.index(answer) + 1] if answer in walk else beliefs.hierarchy.lineage(answer)


def likeliest_children(beliefs: Beliefs, node: int) -> list[tuple[int, float]]:
    """For the first row, a node's named children and their shares, likeliest first."""
    below = beliefs.hierarchy.children[node]
    if not len(below):
        return []
    shares = named_shares(beliefs, node, np.array([0]))[0]
    order = np.argsort(-shares, kind="stable")
    return [(int(below[at]), float(shares[at])) for at in order if shares[at] >= 0]


def risks_by_node(rule: Rule, beliefs: Beliefs) -> dict[int, tuple[float, float]]:
    """For the first row, the two risks at each inner node of its descent."""
    risks = rule.risks(beliefs)
    if risks is None:
        return {}
    return {
        int(node): (float(risks[0][0, step]), float(risks[1][0, step]))
        for step, node in enumerate(beliefs.descent.nodes[0, :-1])
        if not beliefs.hierarchy.is_leaf[node]
    }


def explain(policy: Policy, beliefs: Beliefs) -> Explanation:
    """For the beliefs of one row."""
    tree, answers = beliefs.hierarchy, policy.answers(beliefs)
    risks = risks_by_node(policy.rule, beliefs)
    steps = tuple(
        Step(
            tree.paths[node],
            float(beliefs.mass[0, node]),
            tuple((tree.names[child], share) for child, share in likeliest_children(beliefs, node)),
            risks[node][0] if node in risks else None,
            risks[node][1] if node in risks else None,
            stops=bool(node == answers[0]),
        )
        for node in route(beliefs, int(answers[0]))
    )
    reason = reasons(policy.rule, beliefs, answers)[0]
    return Explanation(tree.answer_paths[answers[0]], steps[-1].probability, reason, steps)
