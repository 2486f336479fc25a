"""Staircases, curves and the tuner against the row-by-row reference, on random trees and DAGs."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

import lbrm
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.curve import sweep
from lbrm.core.metrics import score
from lbrm.core.rules import RULES
from tests import reference
from tests.effort import effort
from tests.synthetic import (
    PRODUCTS,
    beliefs_of,
    imported,
    known_probabilities,
    random_hierarchy,
    random_rows,
)

every_rule = pytest.mark.parametrize("rule_id", list(RULES))
both_shapes = pytest.mark.parametrize("dag", [False, True], ids=["tree", "dag"])


def cases(rule_id, dag, number, rows):
    for seed in range(number):
        random = np.random.default_rng(seed)
        tree, rule = random_hierarchy(random, dag), RULES[rule_id]
        if rule.learns:
            rule = replace(rule, learned=tuple(random.integers(0, 17, tree.depth) / 16))
        yield random, tree, rule, random_rows(random, tree, rows)


@every_rule
@both_shapes
def test_staircases_match_the_reference(rule_id, dag):
    for random, tree, rule, rows in cases(rule_id, dag, effort(usual=16, full=25), 8):
        stairs = rule.staircase(beliefs_of(tree, rows))
        high = min(rule.high, 6.0)
        # Thresholds can equal a probability exactly. Ratios of logarithms tie only up to rounding.
        exact = [x for x in (-0.5, 0.25, 0.5, 1) if rule.low <= x and rule.high == 1 and not dag]
        for x in [rule.low, *exact, *random.uniform(rule.low, high, 5)]:
            expected = [
                reference.RULES[rule_id](tree, row, x, *[rule.learned] * rule.learns)
                for row in rows
            ]
            assert stairs.at(x).tolist() == expected, (tree.parents, x)


@every_rule
@both_shapes
def test_the_curve_is_exact_and_no_grid_beats_it(rule_id, dag):
    for random, tree, rule, rows in cases(rule_id, dag, effort(usual=5, full=8), 30):
        truth, alpha = random.integers(len(tree), size=len(rows)), random.uniform(0, 2)
        stairs = rule.staircase(beliefs_of(tree, rows))
        curve = sweep(rule, stairs, tree, truth)
        metrics = cache(partial(reference.metrics, tree, alpha=alpha))

        def slowly(x, stairs=stairs, truth=truth, metrics=metrics):
            pairs = zip(stairs.at(x).tolist(), truth.tolist(), strict=True)
            return np.mean([metrics(*pair) for pair in pairs], axis=0)

        grid = np.append(np.linspace(rule.low, min(rule.high, 30), 60), curve.starts)
        expected, found = np.array([slowly(x) for x in grid]), curve.at(grid)
        assert np.column_stack([found.wtie(alpha), found.ha, found.hf]) == pytest.approx(expected)
        assert slowly(curve.best(alpha))[0] <= expected[:, 0].min() + 1e-12


@every_rule
@both_shapes
def test_a_row_scores_the_same_alone_as_in_a_batch(rule_id, dag):
    for _, tree, rule, rows in cases(rule_id, dag, 6, 10):
        batch = rule.staircase(beliefs_of(tree, rows))
        alone = lbrm.Staircase.join([rule.staircase(beliefs_of(tree, [row])) for row in rows])
        assert (alone.starts.tolist(), alone.answers.tolist()) == (
            batch.starts.tolist(),
            batch.answers.tolist(),
        )


def test_of_tied_intervals_the_boldest_is_taken_and_its_middle():
    tree = lbrm.Hierarchy.from_paths(["a", "b"])
    beliefs = LeafBeliefs(tree, np.array([[0.6, 0.4], [0.7, 0.3], [0.8, 0.2]]))
    rule = RULES["th-rej"]
    # Rejecting the first row saves 1, the second costs 1, the third saves 1.
    assert sweep(rule, rule.staircase(beliefs), tree, np.array([2, 1, 2])).best(1) == pytest.approx(
        0.65
    )


def test_no_single_threshold_improves_a_fitted_th_tie():
    for random, tree, rule, rows in cases("th-tie", False, 10, 40):
        beliefs, truth = beliefs_of(tree, rows), random.choice(tree.leaves, len(rows))
        fitted = rule.fit([beliefs], truth)
        errors = []
        for level in range(tree.depth):
            for t in (fitted.learned[level], *beliefs.descent.probability[:, level]):
                trial = replace(
                    rule, learned=(*fitted.learned[:level], t, *fitted.learned[level + 1 :])
                )
                errors.append(score(tree, trial.staircase(beliefs).at(0), truth).wtie)
        assert errors[0] == min(errors)


def test_a_dag_tells_holding_the_truth_from_being_reached():
    tree = lbrm.Hierarchy.from_edges(
        [("all", "pet"), ("all", "canine"), ("pet", "dog"), ("canine", "dog"), ("pet", "cat")]
    )
    beliefs = LeafBeliefs(tree, 1.0 * (tree.leaves == tree.names.index("dog"))[None])
    pet = tree.names.index("pet")
    assert (beliefs.mass[0, pet], beliefs.reach[0, pet]) == (1, 0.5)
    assert tree.names[RULES["lbrm"].staircase(beliefs).at(1e9)[0]] == "dog"


@pytest.mark.parametrize("alpha", [0.5, 1, 1.5])
def test_nothing_beats_expected_cost_on_true_probabilities(alpha):
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    study = lbrm.study(imported(tree, *known_probabilities(tree, 40_000, seed=1)))
    bayes = study.score(study.choose("expected-cost", alpha=alpha, parameter=alpha)).wtie
    others = {rule: study.score(study.choose(rule, alpha=alpha)).wtie for rule in RULES}
    assert bayes <= min(others.values()) + 0.005
    assert bayes < others["rej-rt"] - 0.1


def test_a_built_in_rule_cannot_be_replaced():
    with pytest.raises(lbrm.InputError, match="built-in"):
        lbrm.register(type("Mine", (type(RULES["std"]),), {}))
