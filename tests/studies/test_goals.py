"""A term of a goal, a row's weight or its part is never dropped in silence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate

import lbrm
from lbrm.core.goal import Goal
from lbrm.core.prices import PriceLine, Prices
from lbrm.core.promise import Promise
from lbrm.workflows.report import cost_words as costs
from lbrm.workflows.report.costs import REVIEW_ALL, compare_costs
from lbrm.workflows.report.failures import by_branch
from lbrm.workflows.what_if.world import branch_strata
from tests.synthetic import imported, known_probabilities, products

PRICES = Prices(12.75, 2, (PriceLine(1, None, 0.25), PriceLine(1, 8, 1234.5)), "$")


def test_a_goal_checks_itself_and_a_policy_knows_it(shop):
    for terms in ({"alpha": 3}, {"rule": "lbmr"}, {"rule": "priced"}):
        with pytest.raises(lbrm.InputError):
            Goal(**terms)
    goal = Goal("best", 1.5, PRICES, Promise(0.8, 0.9, np.int64(1)))
    policy = shop.tune(goal)
    assert (policy.goal, str(policy.basis)) == (goal, "96 validation rows")
    assert type(policy.promise.depth) is int
    assert shop.choose(parameter=1).basis is None


@pytest.mark.parametrize(
    ("flags", "terms"),
    [
        (["--price-wrong", 40], {"prices": replace(PRICES, wrong=40)}),
        (["--alpha", 1.8], {"alpha": 1.8}),
        (["--rule", "darts"], {"rule": "darts"}),
        (["--accuracy", 0.75], {"promise": Promise(0.75, 0.9, each_branch=True)}),
    ],
)
def test_an_option_of_what_if_changes_only_its_own_term(run, shop, tmp_path, flags, terms):
    goal = Goal("climbing", 1.2, PRICES, Promise(0.7, 0.9, each_branch=True))
    lbrm.save(shop, saved := tmp_path / "s.lbrm", shop.tune(goal))
    found = run("what-if", saved, "--mix", "Sport=2", *flags, "--json").json["policies"]["present"]
    expected = lbrm.what_if(shop, shop.tune(replace(goal, **terms)), mix={"Sport": 2})
    assert found == expected.policies["present"].figures()


def test_a_setting_from_other_rows_outlasts_a_new_alpha(shop):
    retuned = lbrm.check(shop, products(900, 1), shop.promise(0.8)).retune()
    revised = shop.revise(retuned, alpha=1.7)
    assert (revised, revised.basis) == (replace(retuned, alpha=1.7), retuned.basis)
    assert shop.revise(shop.choose(), alpha=1.7) == shop.choose(alpha=1.7)


def test_a_price_beside_a_policys_prices_counts(shop):
    assert shop.choose(price_wrong=99, prices=PRICES).prices == replace(PRICES, wrong=99)


@pytest.mark.parametrize("promise", [None, Promise(0.7, 0.9)])
@pytest.mark.parametrize("rule", ["th-tie", "best"])
def test_an_unchanged_what_if_retunes_to_the_same_setting(shop, rule, promise):
    groups = np.arange(len(shop.dataset)) // 2
    for study in (shop, replace(shop, dataset=replace(shop.dataset, groups=groups))):
        policy = study.tune(Goal(rule, 1.4, None, promise))
        assert lbrm.what_if(study, policy, mix={"Sport": 1}).retuned == replace(
            policy, promise=None
        )


def test_a_mix_reaches_the_rows_that_a_branch_shares():
    tree = lbrm.Hierarchy.from_edges(
        [("All", "A"), ("All", "B"), ("A", "x"), ("A", "both"), ("B", "both"), ("B", "y")]
    )
    study = lbrm.study(imported(tree, *known_probabilities(tree, 300, 0)))
    for gone, left in (("A", "y"), ("B", "x")):
        rows = (np.array(tree.names)[study.test.truth] == left).sum()
        assert lbrm.what_if(study, mix={gone: 0}).effective_rows == pytest.approx(rows)
    members, strata = branch_strata(study, tree.children[0].tolist())
    assert members[:, strata[study.dataset.labels == tree.names.index("both")]].all()


@pytest.fixture(scope="module")
def weighted():
    table = products()
    X, y = table.drop(columns=["sku", "category"]), table["category"]
    return X, y, np.where(y.str.startswith("Sport"), 20.0, 1.0)


def test_compare_and_the_other_tables_honour_weights(weighted):
    study = lbrm.LBRMClassifier("linear").fit(*weighted).study_
    prices = {"price_wrong": 10, "price_review": 2}
    for terms in ({}, prices):
        table = lbrm.compare(study.dataset, model="linear", runs=1, **terms)
        for rule in ("lbrm", "th-tie", "std"):
            scores = study.score(study.choose(rule, **terms))
            assert table.loc[rule, ["wtie", "ha"]].tolist() == pytest.approx(
                [scores.wtie, scores.ha]
            )
    policy = study.choose(**prices)
    scores = study.score(policy)
    assert compare_costs(study, policy, policy.prices).table["cost"].iloc[-1] == scores.cost
    assert by_branch(study, policy, 0.9, 0)["ha"].item() == pytest.approx(scores.ha)


def test_the_scorer_honours_weights_and_takes_a_frozen_classifier(weighted):
    X, y, weights = weighted
    scorer, train, test = lbrm.scorer("wtie"), np.arange(400), np.arange(400, 600)
    fitted = lbrm.LBRMClassifier("linear").fit(X[:400], y[:400], weights[:400])
    expected = scorer(fitted, X[400:], y[400:], weights[400:])
    assert expected != scorer(fitted, X[400:], y[400:])
    assert scorer(FrozenEstimator(fitted), X[400:], y[400:], weights[400:]) == expected
    options = {"scoring": {"wtie": scorer}, "cv": [(train, test)]}
    search = GridSearchCV(fitted, {}, refit=False, **options).fit(X, y, sample_weight=weights)
    assert search.cv_results_["mean_test_wtie"] == [expected]
    with sklearn.config_context(enable_metadata_routing=True):
        routed = sklearn.clone(fitted).set_fit_request(sample_weight=True)
        found = cross_validate(routed, X, y, params={"sample_weight": weights}, **options)
    assert found["test_wtie"] == [expected]
    with pytest.raises(lbrm.InputError, match="not for a LogisticRegression"):
        scorer(FrozenEstimator(LogisticRegression().fit([[0], [1]], [0, 1])), X, y)


@pytest.mark.parametrize("ids", ["stable", "row numbers"])
def test_split_like_keeps_every_row_in_its_part(ids):
    old = products(1_000).assign(serial=np.arange(1_000))
    features = ["shop"] if ids == "stable" else ["price", "weight", "blurb"]
    new = old.sample(frac=1, random_state=0)

    def read(table, **options):
        keys = table["sku"] if ids == "stable" else np.arange(len(table))
        columns = table[[*features, "category", "serial"]].assign(key=keys)
        return lbrm.read(columns, label="category", id="key", ignore="serial", **options)

    study = lbrm.study(read(old), model="linear")
    parts = read(new, split_like=study).parts
    np.testing.assert_array_equal(parts, study.split.parts[new["serial"]])


def test_the_money_headline_compares_with_the_cheapest_other_way():
    leaves = ["A > a", "A > b", "B > c"]
    sure = pd.DataFrame(np.eye(3)[np.arange(300) % 3], columns=leaves)
    labels = np.random.default_rng(0).choice(leaves, 300)
    study = lbrm.study(lbrm.read(sure, labels, probabilities=True))
    policy = study.choose(prices=Prices(50, 1))
    found = compare_costs(study, policy, policy.prices)
    assert found.rival == REVIEW_ALL
    assert found.saving.value == pytest.approx(1 - study.score(policy).cost)
    assert "more than reviewing everything" in costs.comparison(study, policy)[0].text


def test_the_report_quotes_every_price_as_it_was_given(shop, tmp_path):
    lbrm.report(shop, tmp_path / "r.html", shop.choose(prices=PRICES))
    page = (tmp_path / "r.html").read_text("utf-8")
    for words in ("costs $12.75", "Stopping at Home</td><td>$0.25", "for Home</td><td>$1,234.50"):
        assert words in page


def test_a_promise_of_many_nines_is_refused_without_counting_up_to_its_rows(shop):
    with pytest.raises(lbrm.InputError, match=r"99\.9999999999% .* needs at least 2,99"):
        shop.promise(0.999999999999)
