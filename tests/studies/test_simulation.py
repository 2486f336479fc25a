"""Every kind of promise, with groups, partial labels and retuning, against a known population.

Groups are drawn from a finite population, so each policy's true accuracy is known. It is worked out
here from paths alone, on the full labels, which the policies never see.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import lbrm
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.goal import Goal
from lbrm.core.policy import Basis
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise
from lbrm.dataset.dataset import Dataset, Imported
from lbrm.dataset.features import Features
from lbrm.dataset.split import TEST, VALIDATION
from lbrm.studies.tuning import retune
from tests.effort import effort
from tests.synthetic import PRODUCTS, known_probabilities

TREE = lbrm.Hierarchy.from_paths(PRODUCTS)
NAMES = [[] if node == 0 else path.split(" > ") for node, path in enumerate(TREE.paths)]
CONFIDENCE, DRAWS = 0.9, 60


class Population:
    """A tenth of its groups has eight rows, which are alike and more often mislabelled."""

    def __init__(self, noise, grouped, partial):
        random = np.random.default_rng(0)
        self.sizes = np.where(grouped & (np.arange(3_000) % 10 == 0), 8, 1)
        self.starts, self.grouped, self.partial = self.sizes.cumsum() - self.sizes, grouped, partial
        self.group = np.repeat(np.arange(3_000), self.sizes)
        probabilities, truth = known_probabilities(TREE, 3_000, seed=0, sharpness=4)
        spoilt = random.random(3_000) < np.where(self.sizes > 1, 0.3, noise)
        self.probabilities = probabilities[self.group]
        self.truth = np.where(spoilt, random.choice(TREE.leaves, 3_000), truth)[self.group]
        self.beliefs, self.staircases = LeafBeliefs(TREE, self.probabilities), {}

    def draw(self, number, random):
        chosen = random.integers(len(self.sizes), size=number)
        groups = np.repeat(np.arange(number), self.sizes[chosen])
        rows = (
            self.starts[chosen][groups] + np.arange(len(groups)) - np.searchsorted(groups, groups)
        )
        labels = self.truth[rows]
        labels = np.where(random.random(len(rows)) < self.partial, TREE.cut(labels, 1), labels)
        return Dataset(
            TREE,
            labels,
            Features.from_numbers(self.probabilities[rows]),
            parts=np.where(groups == 0, TEST, VALIDATION),
            imported=Imported(tuple(range(len(TREE.leaves)))),
            groups=groups if self.grouped else None,
        )

    def keeps(self, policy):
        if policy.rule not in self.staircases:
            self.staircases[policy.rule] = policy.rule.staircase(self.beliefs)
        answers, promise = self.staircases[policy.rule].at(policy.parameter), policy.promise
        depth = 3 if promise.depth == "leaf" else promise.depth
        counts = np.array([not depth or len(a) >= depth for a in NAMES]) | TREE.is_leaf
        right = np.array([[y[: len(a[:depth])] == a[:depth] for y in NAMES] for a in NAMES])
        weights = counts[answers] / self.sizes[self.group]
        in_home = np.array([name[:1] == ["Home"] for name in NAMES])[self.truth]
        return all(
            (weights * right[answers, self.truth])[rows].sum()
            >= promise.accuracy * weights[rows].sum()
            for rows in ([in_home, ~in_home] if promise.each_branch else [slice(None)])
        )


@pytest.mark.parametrize(
    ("grouped", "partial"), effort(usual=[(True, 0.3)], full=[(False, 0.6), (True, 0.3)])
)
@pytest.mark.parametrize(
    ("terms", "rule", "prices"),
    [
        ({}, "th-tie", None),
        ({}, "priced", Prices(3, 2)),
        ({"depth": "leaf"}, "climbing", None),
        ({"each_branch": True}, "lbrm", None),
        ({"accuracy": 0.72, "depth": 2, "each_branch": True}, "darts", None),
    ],
    ids=["plain", "priced", "leaf", "each branch", "level 2 in each branch"],
)
def test_promises_and_verdicts_fail_no_more_often_than_they_allow(
    terms, rule, prices, grouped, partial
):
    terms = {"accuracy": 0.8, "confidence": CONFIDENCE} | terms
    goal = Goal(rule, 1.0, prices, Promise(**terms))
    today, later = Population(0, grouped, partial), Population(0.1, grouped, partial)
    random, made, failed = np.random.default_rng(1), Counter(), Counter()

    def count(event, has_failed):
        made[event] += 1
        failed[event] += bool(has_failed)

    for seed in range(DRAWS):
        study = lbrm.study(today.draw(1_200, random), model="linear", seed=seed, jobs=1)
        new = later.draw(1_200, random)
        checked = study.new_part(Basis("checked", len(new)), new, np.arange(len(new)))
        try:
            policy = study.tune(goal)
            count("promise", not today.keeps(policy))
            word = checked.judged(policy).verdict(goal.promise, checked.branches).word
            count("held", word == "held" and not later.keeps(policy))
            count("broken", word == "broken" and later.keeps(policy))
            count("retuned promise", not later.keeps(retune(policy, checked)))
        except lbrm.InputError:
            continue
    assert made["retuned promise"] > DRAWS / 2
    for event, times in failed.items():
        assert times <= stats.binom.ppf(0.999, DRAWS, 1 - CONFIDENCE), event
    # The simulation can tell: the same policy, made as bold as it can be, breaks its promise.
    boldest = study.curve(policy.rule).parameters[study.curve(policy.rule).boldest_first[0]]
    assert not later.keeps(replace(policy, parameter=boldest))
