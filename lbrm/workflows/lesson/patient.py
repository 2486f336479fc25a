"""The paper's patient, surer and less sure versions of them, and a whole waiting room."""

from functools import cache

import numpy as np

from lbrm._utils.arrays import Floats, Ints
from lbrm.core.beliefs import Beliefs, LeafBeliefs
from lbrm.core.curve import Curve, sweep
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.metrics import judge, new_class_under
from lbrm.core.rules import RULES

TREE = Hierarchy.from_paths(
    [
        "Heart > Angina",
        "Heart > Infarction",
        "Stomach > Ulcer",
        "Stomach > Gastritis",
        "Stomach > Reflux",
    ]
)
NODE = {name: node for node, name in enumerate(TREE.names)}
_LEAVES = np.array([0.44, 0.36, 0.10, 0.06, 0.04])
CHANCE = float(_LEAVES[0])
_POPULATION = 300


def patients(*chances: float) -> Beliefs:
    """The patient's probabilities, raised to the power that gives angina each chance.

    >>> patients(0.44).leaves.round(4).tolist()
    [[0.44, 0.36, 0.1, 0.06, 0.04]]
    """
    powers = np.linspace(0, 30, 30_001)
    power = np.interp(chances, _sharpened(powers)[:, 0], powers)
    return LeafBeliefs(TREE, _sharpened(power))


def _sharpened(powers: Floats) -> Floats:
    weights = _LEAVES ** powers[:, None]
    return weights / weights.sum(axis=1, keepdims=True)


def expected_steps(beliefs: Beliefs, answer: int) -> tuple[float, float]:
    """For the first patient, the expected wrong steps and vague steps of an answer."""
    judged = judge(TREE, np.full(len(TREE.leaves), answer), TREE.leaves)
    chances = beliefs.leaves[0]
    return float(chances @ judged.wrong_distance), float(chances @ judged.cautious_distance)


@cache
def population() -> tuple[Beliefs, Ints]:
    """Made-up patients, whose illnesses are really drawn from their probabilities."""
    random = np.random.default_rng(0)
    logits = random.normal(size=(_POPULATION, len(TREE))) @ TREE.leaf_sets
    beliefs = LeafBeliefs(TREE, np.exp(logits))
    return beliefs, np.array([random.choice(TREE.leaves, p=row) for row in beliefs.leaves])


def outbreak(share: float) -> tuple[Beliefs, Ints]:
    """The same room, where this share has a new disease: it looks like the heart, and no more."""
    beliefs, truth = population()
    new, heart = round(share * _POPULATION), NODE["Heart"]
    signs = np.random.default_rng(1).normal(scale=0.5, size=(new, len(TREE)))
    signs[:, heart] += 2
    leaves = np.vstack([np.exp(signs @ TREE.leaf_sets), beliefs.leaves[new:]])
    truth = np.append(new_class_under(TREE, np.full(new, heart)), truth[new:])
    return LeafBeliefs(TREE, leaves), truth


@cache
def population_curve(rule_id: str) -> Curve:
    beliefs, truth = population()
    rule = RULES[rule_id].fit([beliefs], truth)
    return sweep(rule, rule.staircase(beliefs), TREE, truth)
