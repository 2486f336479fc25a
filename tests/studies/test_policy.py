"""The promised accuracy."""

import re
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import lbrm
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.intervals import lower_bound
from lbrm.core.metrics import score
from lbrm.core.rules import RULES
from lbrm.dataset.dataset import Dataset, Imported
from lbrm.dataset.features import Features
from lbrm.dataset.split import TEST, VALIDATION
from tests.effort import effort
from tests.synthetic import PRODUCTS, imported, known_probabilities

TREE = lbrm.Hierarchy.from_paths(PRODUCTS)
RESAMPLES = effort(usual=120, full=500)
ACCURACY, CONFIDENCE = 0.85, 0.9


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
        policy = lbrm.study(sample, model="linear", seed=seed, jobs=1).promise(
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


@pytest.mark.parametrize(
    "terms",
    [{"depth": "leaf"}, {"depth": 2}, {"each_branch": True}, {"depth": 2, "each_branch": True}],
    ids=str,
)
def test_the_other_promises_hold_as_often_as_their_confidence_says(terms):
    probabilities, truth = known_probabilities(TREE, 4_000, seed=0, sharpness=4)
    stairs = RULES["climbing"].staircase(LeafBeliefs(TREE, probabilities))
    names, random = [path.split(" > ") for path in TREE.paths], np.random.default_rng(1)
    depth = {"leaf": 3}.get(terms.get("depth"), terms.get("depth"))
    counts = np.array(
        [not depth or TREE.is_leaf[v] or TREE.levels[v] >= depth for v in range(len(TREE))]
    )
    true = np.array(
        [[v == 0 or y[: len(a[:depth])] == a[:depth] for y in names] for v, a in enumerate(names)]
    )
    in_home = np.array([name[0] == "Home" for name in names])[truth]
    branches = [in_home, ~in_home] if terms.get("each_branch") else [in_home | True]
    parts, made, broken = np.array([VALIDATION] * 1_000 * len(branches) + [TEST]), 0, 0
    for _ in range(RESAMPLES):
        rows = random.integers(len(truth), size=len(parts))
        features, columns = Features.from_numbers(probabilities[rows]), Imported(tuple(range(6)))
        study = lbrm.study(
            Dataset(TREE, truth[rows], features, parts=parts, imported=columns),
            model="linear",
            jobs=1,
        )
        with suppress(lbrm.InputError):
            policy = study.promise(ACCURACY, confidence=CONFIDENCE, rule="climbing", **terms)
            answers = stairs.at(policy.parameter)
            made += 1
            broken += any(
                true[answers, truth][counts[answers] & own].mean() < ACCURACY for own in branches
            )
    assert made > RESAMPLES / 2
    assert 0 < broken <= stats.binom.ppf(0.999, RESAMPLES, 1 - CONFIDENCE)


def test_a_promise_at_a_depth_reports_its_rows_and_is_saved(run, shop, shop_csv, tmp_path):
    options = [
        "--label",
        "category",
        "--model",
        "linear",
        "--accuracy",
        0.7,
        "--depth",
        2,
        "--json",
    ]
    fitted = run("fit", shop_csv, *options, "--out", tmp_path / "s.lbrm").json
    policy = lbrm.load(tmp_path / "s.lbrm").policy
    assert policy == shop.promise(0.7, depth=2)
    pairs = zip(
        *(shop.hierarchy.paths[n] for n in (shop.test.answers(policy), shop.test.truth)),
        strict=True,
    )
    deep = [a.split(" > ")[:2] == y.split(" > ")[:2] for a, y in pairs if " > " in a]
    assert (fitted["answered"], fitted["answered_accuracy"]) == pytest.approx(
        (len(deep) / 120, np.mean(deep))
    )


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ({"each_branch": True}, "59 validation rows in each branch.*“Sport” has 32"),
        ({"depth": "leaf"}, "wrong on"),
    ],
)
def test_a_promise_that_cannot_be_made_says_what_can(terms, words, shop):
    with pytest.raises(lbrm.InputError, match=words) as error:
        shop.promise(0.95, **terms)
    possible = int(re.search(r"can promise (\d+)%", str(error.value))[1])
    shop.promise(possible / 100, **terms)
    with pytest.raises(lbrm.InputError):
        shop.promise((possible + 1) / 100, **terms)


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
