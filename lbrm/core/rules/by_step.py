"""A rule from a plain function of one step."""

import inspect
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from lbrm._utils.arrays import Floats, groups
from lbrm._utils.errors import InputError, quote
from lbrm.core.beliefs import Beliefs
from lbrm.core.rules.rule import Rule
from lbrm.core.staircase import Staircase, descend

#: From the children's probabilities, likeliest first, to a score of 0 or more.
StepScore: TypeAlias = Callable[[Floats], Any]


def rule_from(score: StepScore) -> type[Rule]:
    """It steps to the likeliest child while the score is at least its parameter."""
    name = score.__name__

    class ByStep(Rule):
        id = name.replace("_", "-")
        title = name.replace("_", " ").capitalize()
        summary = inspect.getdoc(score) or "Steps down while its score is at least t."
        stops_because = "the step’s score is below t"
        high = math.inf

        def staircase(self, beliefs: Beliefs) -> Staircase:
            tree, nodes = beliefs.hierarchy, beliefs.descent.nodes
            scores = np.full((len(beliefs), tree.depth), np.inf)
            for step in range(tree.depth):
                for node, rows in groups(nodes[:, step]):
                    if len(tree.children[node]) > 1:
                        ranked = -np.sort(-beliefs.children(node, rows))
                        scores[rows, step] = [_checked(score, row) for row in ranked]
            return descend(nodes, scores)

    return ByStep


def _checked(score: StepScore, probabilities: Floats) -> float:
    try:
        if (value := float(score(probabilities))) >= -1e-12:
            return max(value, 0.0)
        fault = f"gave {value:g}"
    except Exception as error:
        fault = f"failed with {type(error).__name__}: {error}"
    raise InputError(
        f"the rule {quote(score.__name__)} must give a number of 0 or more. For "
        f"{probabilities[:5].round(3).tolist()} it {fault}."
    )
