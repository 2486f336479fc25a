from collections import Counter

import numpy as np
import pytest
from scipy import stats

import lbrm
from lbrm.studies.genetic import genetic_search
from lbrm.workflows.compare.experiment import UNCLEAR, WORSE
from lbrm.workflows.compare.reliability import reliability
from lbrm.workflows.report import failure_tables as worded
from lbrm.workflows.report import failures
from tests.synthetic import PRODUCTS, imported, known_probabilities, products


@pytest.fixture(scope="module")
def calibrated():
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    return lbrm.study(imported(tree, *known_probabilities(tree, 20_000, 0)))


def rows_of(study, policy):
    """Each test row's answer, truth, and whether it is wrong, from the paths alone."""
    paths = study.hierarchy.paths
    pairs = zip(paths[study.test.answers(policy)], paths[study.test.truth], strict=True)
    return [
        (answer, truth, answer != "All" and not truth.startswith(answer)) for answer, truth in pairs
    ]


@pytest.mark.parametrize("alpha", [0.5, 1, 1.5])
def test_with_true_probabilities_nothing_beats_expected_cost(calibrated, alpha):
    own = calibrated.score(calibrated.choose("expected-cost", alpha=alpha, parameter=alpha)).wtie
    table = lbrm.compare(calibrated.dataset, alpha=alpha, runs=1)
    assert own <= table["wtie"].min() * 1.01
    assert table.loc["rej-rt", "verdict"] == WORSE


def test_runs_are_seeded_splits_and_equal_rules_show_no_clear_difference(shop):
    table = lbrm.compare(shop.dataset, model="linear", alpha=0.1, runs=3)
    studies = [lbrm.study(shop.dataset, model="linear", seed=seed) for seed in range(3)]
    assert table.loc["darts", "wtie"] == pytest.approx(
        np.mean([s.score(s.choose("darts", alpha=0.1)).wtie for s in studies])
    )
    assert table.loc["lbrm-reversed", "verdict"] == UNCLEAR


@pytest.mark.parametrize("sample", ["foods", "things", "bacteria"])
def test_the_genetic_search_ends_within_a_percent_of_the_exact_minimum(sample):
    study = lbrm.study(sample, model="linear")
    search = genetic_search(study, "lbrm", 1.0)
    found, exact = (
        study.score(study.choose(parameter=x), "validation").wtie for x in (search.parameter, None)
    )
    assert exact - 1e-12 <= found <= 1.01 * exact
    assert search.history[-1] == pytest.approx(found)


def test_true_probabilities_are_reliable(calibrated):
    bins = reliability(calibrated).query("rows > 500")
    assert set(bins["level"]) == {1, 2, 3}
    assert bins["observed"].to_numpy() == pytest.approx(bins["stated"].to_numpy(), abs=0.04)


def test_branches_against_a_count_by_hand(foods):
    policy = foods.choose()
    for branch in failures.by_branch(foods, policy, 0.77).itertuples():
        wrong = [
            wrong for _, truth, wrong in rows_of(foods, policy) if truth.startswith(branch.group)
        ]
        interval = stats.binomtest(wrong.count(False), len(wrong)).proportion_ci()
        assert (branch.rows, branch.ha_low, branch.ha_high) == pytest.approx(
            (len(wrong), *interval)
        )
        assert bool(branch.flag) == (1 - np.mean(wrong) < 0.77)


def test_columns_culprits_and_confusions(shop):
    policy = shop.choose()
    rows, shops = rows_of(shop, policy), products()["shop"][shop.test.rows]
    by_shop = failures.by_column(shop, policy, 0.9, "shop").set_index("group")["wrong"]
    assert by_shop.to_dict() == Counter(
        name for name, row in zip(shops, rows, strict=True) if row[2]
    )
    assert (
        failures.by_column(shop, policy, 0.9, "price")["rows"].between(28, 32).tolist()
        == [True] * 4
    )
    culprits = worded.culprits(shop, policy).set_index("Node")
    assert culprits.loc["All", "Wrong turns"] == sum(
        wrong and answer[:4] != truth[:4] for answer, truth, wrong in rows
    )
    for truth, answer, times, _ in worded.confusions(shop, policy).to_numpy():
        assert rows.count((answer, truth, True)) == times


def test_changes_account_for_the_difference_in_wrong_rows(shop):
    bold, cautious = shop.choose("std"), shop.choose(parameter=10)
    there, back = (
        Counter(lbrm.diff(shop, shop, *pair).changes["change"])
        for pair in ((bold, cautious), (cautious, bold))
    )
    assert (
        there["Rescued"] == back["Lost"] == shop.score(bold).wrong - shop.score(cautious).wrong > 0
    )
    assert (
        there["Made vaguer"]
        == back["Made sharper"]
        == shop.score(bold).right - shop.score(cautious).right
    )
