"""The promised accuracy."""

import numpy as np
import pytest
from scipy import stats

import lbrm
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.metrics import score
from lbrm.core.policy import lower_bound
from lbrm.core.rules import RULES
from lbrm.data.dataset import Dataset, Imported
from lbrm.data.features import Features
from lbrm.data.split import TEST, VALIDATION
from tests.synthetic import PRODUCTS, imported, known_probabilities

TREE = lbrm.Hierarchy.from_paths(PRODUCTS)
RESAMPLES, ACCURACY, CONFIDENCE = 500, 0.85, 0.9


@pytest.mark.parametrize("rule", [*(rule.id for rule in RULES.values() if rule.tunable), "best"])
def test_the_promise_holds_as_often_as_its_confidence_says(rule):
    """Validation rows are drawn from a finite population, on which HA is then known exactly."""
    probabilities, truth = known_probabilities(TREE, 4_000, seed=0)
    population, random = LeafBeliefs(TREE, probabilities), np.random.default_rng(1)
    parts, staircases, outcomes = np.array([VALIDATION] * 300 + [TEST]), {}, []
    for seed in range(RESAMPLES):
        rows = random.integers(len(truth), size=len(parts))
        columns = Imported(tuple(range(len(TREE.leaves))))
        sample = Dataset(
            TREE,
            truth[rows],
            Features.from_numbers(probabilities[rows]),
            parts=parts,
            imported=columns,
        )
        policy = lbrm.study(sample, seed=seed, jobs=1).promise(
            ACCURACY, confidence=CONFIDENCE, rule=rule
        )
        if policy.rule not in staircases:
            staircases[policy.rule] = policy.rule.staircase(population)
        answers = staircases[policy.rule].at(policy.parameter)
        outcomes.append((score(TREE, answers, truth).ha, np.mean(answers != 0)))
    ha, answered = np.array(outcomes).T
    assert np.sum(ha >= ACCURACY) >= stats.binom.ppf(0.001, RESAMPLES, CONFIDENCE)
    assert answered.mean() > 0.25
    assert ha.mean() < ACCURACY + 0.1


def test_the_bound_is_clopper_pearson():
    expected = stats.binomtest(93, 100, alternative="greater").proportion_ci(0.95).low
    assert lower_bound(np.array([93, 0]), 100, 0.95) == pytest.approx([expected, 0])


def test_too_few_rows_are_counted(shop):
    with pytest.raises(
        lbrm.InputError, match="at least 299 validation rows with LBRM, and there are 96"
    ):
        shop.promise(0.99)
    with pytest.raises(lbrm.InputError, match="at least 598 "):
        shop.promise(0.99, rule="th-tie")


def test_choosing_the_rule_too_needs_more_rows(shop):
    shop.promise(0.96, rule="climbing")
    with pytest.raises(lbrm.InputError, match="at least 125 validation rows"):
        shop.promise(0.96, rule="best")


def test_a_rule_that_never_stops_a_sure_row_says_so():
    probabilities, truth = known_probabilities(TREE, 2_000, seed=0)
    sure = np.eye(len(TREE.leaves))[probabilities.argmax(axis=1)]
    with pytest.raises(
        lbrm.InputError, match=r"LBRM cannot promise 95% .* even at its most cautious"
    ):
        lbrm.study(imported(TREE, sure, truth)).promise(0.95)
