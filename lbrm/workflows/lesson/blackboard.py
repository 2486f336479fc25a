"""A typed tree with one row of probabilities, and its risk path with every number filled in."""

import re

import numpy as np
import pandas as pd

from lbrm._utils import limits
from lbrm._utils.errors import InputError, count, quote
from lbrm.core.beliefs import Beliefs, LeafBeliefs
from lbrm.core.explanation import explain, likeliest_children
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.policy import Policy
from lbrm.core.rules import RULES
from lbrm.display.markup import Markup, bullets, join, table, tag
from lbrm.display.rule_names import full_name
from lbrm.explorer.risk_paths import ABOVE_ZERO, VERY_LARGE, risk_paths
from lbrm.io.typed import read_typed
from lbrm.workflows.lesson import patient

EXAMPLE = "\n".join(
    f"{patient.TREE.paths[leaf]}: {chance:.2f}"
    for leaf, chance in zip(
        patient.TREE.leaves, patient.patients(patient.CHANCE).leaves[0], strict=True
    )
)
MOST_LETTERS = 1_500  # so that the link stays one that can be sent

_LINE = re.compile(r"(.*?[^\s:=,;-])[\s:=,;]+?(\d+[.,]\d+|\.?\d+)\s*(%?)")


class Board(LeafBeliefs):
    """One row, whose probabilities are divided by the ``total`` that they were typed with."""

    def __init__(self, tree: Hierarchy, chances: list[float]) -> None:
        super().__init__(tree, np.array([chances]))
        self.total = round(sum(chances), 9)


def read_board(text: str) -> Board:
    """A leaf a line: its path, and then its probability.

    >>> read_board("A > x: 0,5\\nA > y 30%\\n\\nB = .2").mass.round(2).tolist()
    [[1.0, 0.8, 0.5, 0.3, 0.2]]
    """
    limits.at_most(len(text), MOST_LETTERS, "letters", "Use a smaller tree.")
    chances: dict[tuple[str, ...], float] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        found = _LINE.fullmatch(line)
        if not (found and all(path := tuple(name.strip() for name in found[1].split(">")))):
            raise InputError(f"{quote(line)} is not a path and a probability, as in A > B: 0.4.")
        if other := next((p for p in chances if p[: len(path)] == path[: len(p)]), None):
            raise InputError(
                f"{quote(line)} overlaps {quote(' > '.join(other))}. List each leaf once."
            )
        certain = 100 if found[3] else 1
        chances[path] = read_typed(found[2], 0, certain)[0] / certain
    if len(chances) < 2:
        raise InputError("type two leaves at least, each on a line of its own.")
    if abs((total := sum(chances.values())) - 1) > 0.021:
        raise InputError(f"the probabilities add up to {total:.4g}, and must add up to 1.")
    by_id = {" > ".join(path): chance for path, chance in chances.items()}
    tree = Hierarchy.from_named_paths(zip(chances, by_id, strict=True))
    return Board(tree, [by_id[tree.ids[leaf]] for leaf in tree.leaves])


def worked(beliefs: Board, weight: float) -> Markup:
    """LBRM's steps at one λ, and then what each rule answers as its parameter grows."""
    found = explain(Policy(RULES["lbrm"], weight), beliefs)
    steps = (
        _step(beliefs, at, weight, step.precipitance_risk, step.conservative_risk, step.stops)
        for at, step in enumerate(found.steps)
        if step.precipitance_risk is not None and step.conservative_risk is not None
    )
    lead = tag("p", f"At λ = {weight:g}, LBRM answers {found.answer}.", class_="lead")
    if beliefs.total != 1:
        scaled = f"The probabilities add up to {beliefs.total:g}, so each was divided by that."
        lead = join(lead, tag("p", scaled, class_="warning"))
    return join(lead, *steps, tag("h3", "Every rule, on this row"), _every_rule(beliefs))


def _step(
    beliefs: Beliefs, at: int, weight: float, going_on: float, stopping: float, stops: bool
) -> Markup:
    tree, walk = beliefs.hierarchy, beliefs.descent
    node, child = walk.nodes[0, at : at + 2]
    p, entropy, gain = walk.probability[0, at], walk.entropy[0, at], walk.gain[0, at]
    terms = (f"{q:.3g} ln {q:.3g}" for _, q in likeliest_children(beliefs, node) if q)
    sign, verdict = (">", "stops here") if stops else ("≤", f"goes on to {tree.names[child]}")
    leaves = count(int(tree.leaf_counts[node]), "leaf", "leaves")
    lines = [
        f"The chance of {tree.names[child]}, from here: p = {beliefs.mass[0, child]:.3g} / "
        f"{beliefs.mass[0, node]:.3g} = {p:.3g}",
        f"The doubt (entropy): H = −({' + '.join(terms)}) = {entropy:.3g}",
        f"What the step would tell (gain): G = ln({leaves} / "
        f"{tree.leaf_counts[child]}) = {gain:.3g}",
        f"The risk of going on: H × (1 − p) = {entropy:.3g} × {1 - p:.3g} = {going_on:.3g}",
        f"The risk of stopping: G × p = {gain:.3g} × {p:.3g} = {stopping:.3g}",
    ]
    decision = (
        f"λ × {going_on:.3g} = {weight * going_on:.3g} {sign} {stopping:.3g}, so it {verdict}."
    )
    return join(tag("h3", f"At {tree.names[node]}"), bullets(lines), tag("p", tag("b", decision)))


def _every_rule(beliefs: Beliefs) -> Markup:
    """But those that must learn from labelled rows."""
    tree, rules = beliefs.hierarchy, [r for r in RULES.values() if r.tunable and not r.learns]
    by_rule = risk_paths(beliefs, rules)[0]["rules"]
    lines = [
        (
            full_name(rule),
            "; ".join(
                f"{tree.names[stair['answer']]} from {_start(rule.symbol, stair['from'])}"
                for stair in by_rule[rule.id]["stairs"]
            ),
        )
        for rule in rules
    ]
    return table(pd.DataFrame(lines, columns=["Rule", "Its answers"]), "Every rule’s answers")


def _start(symbol: str, value: str) -> str:
    return f"{symbol} {value}" if value in (ABOVE_ZERO, VERY_LARGE) else f"{symbol} = {value}"
