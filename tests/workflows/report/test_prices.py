"""Prices, the rule that follows them, and the rows that a person must finish."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.core.metrics import judge
from lbrm.core.prices import PriceLine, Prices
from lbrm.core.rules import RULES
from lbrm.core.rules.priced import Priced
from lbrm.workflows.report.costs import CUT_OFF, THIS_POLICY, compare_costs, near_best_range
from tests import reference
from tests.synthetic import beliefs_of, products, random_hierarchy, random_rows

PRICES = {"price_wrong": 10, "price_review": 2}
FLAGS = ["--label", "category", "--price-wrong", 10, "--price-review", 2]


def random_prices(random, tree):
    def line():
        answer, truth = random.integers(len(tree), size=2).tolist()
        return PriceLine(
            answer, truth if random.random() < 0.6 else None, float(random.integers(30))
        )

    return Prices(10, 3, tuple(line() for _ in range(random.integers(5))))


@pytest.mark.parametrize("dag", [False, True])
def test_prices_and_the_priced_rule_against_the_reference(dag):
    random = np.random.default_rng(0)
    for _ in range(25):
        tree = random_hierarchy(random, dag)
        prices, rows = random_prices(random, tree), random_rows(random, tree, 6)
        answers, truth = random.integers(len(tree), size=40), random.choice(tree.leaves, 40)
        expected = [
            reference.price(tree, prices, a, y) for a, y in zip(answers, truth, strict=True)
        ]
        assert judge(tree, answers, truth, prices).cost(prices) == pytest.approx(expected)
        stairs = Priced(prices=prices).staircase(beliefs_of(tree, rows))
        for k in (0.037, 0.41, 1.003, 7.7):
            for row, answer in zip(rows, stairs.at(k), strict=True):
                costs = [
                    reference.expected_price(tree, row, prices, v, k) for v in range(len(tree))
                ]
                assert costs[answer] == pytest.approx(min(costs))


def test_every_rule_is_tuned_exactly_for_the_least_price(shop):
    for rule in (*RULES, "priced"):
        policy = shop.choose(rule, **PRICES)
        settings = shop.curve(policy.rule).parameters[::3]
        costs = [
            shop.score(shop.choose(rule, parameter=x, **PRICES), "validation").cost
            for x in settings
        ]
        assert shop.score(policy, "validation").cost <= min(costs) + 1e-12


def test_library_command_estimator_and_file_agree(run, shop, shop_csv, tmp_path):
    (table := tmp_path / "p.csv").write_text("answer;truth;price\nKitchen;;0\nSport;Home;99,5\n")
    policy = shop.choose("priced", prices=table, **PRICES)
    assert [line.price for line in policy.prices.lines] == [0, 99.5]
    flags = [shop_csv, *FLAGS, "--model", "linear", "--prices", table, "--json"]
    fitted = run("fit", *flags, "--rule", "priced", "--out", tmp_path / "s.lbrm").json
    rules = run("evaluate", *flags).json["rules"]
    assert fitted["cost"] == pytest.approx(rules["priced"]["cost"]) == shop.score(policy).cost
    assert rules["priced"]["validation_cost"] == pytest.approx(
        shop.score(policy, "validation").cost
    )
    (best,) = (rule for rule in rules.values() if rule["verdict"] == "best")
    assert best["validation_cost"] == pytest.approx(
        min(r["validation_cost"] for r in rules.values())
    )
    assert lbrm.load(tmp_path / "s.lbrm").policy == policy
    rows = products()
    estimator = lbrm.LBRMClassifier("linear", rule="priced", prices=table, **PRICES)
    assert estimator.fit(rows.drop(columns="category"), rows["category"]).policy_ == policy
    assert "priced" not in run("evaluate", shop_csv, "--label", "category", "--json").json["rules"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("answer,truth,price\nHome,,1\nSport,Home,-3\n", "p.csv: line 3: a price must be"),
        ("answer,truth,price\nKichen,,1\n", "line 2: there is no class “Kichen”.*“Kitchen”"),
        ("answer,truth,price\nHome,Sport,\n", "line 2: it needs an answer and a price"),
        ("answer,truth,price\n", "empty: line 1 is a header, but no rows follow"),
        ("answer,trutj,price\nHome,Sport,3\n", "no column “truth”"),
    ],
)
def test_a_bad_price_table_is_refused_with_its_line(text, words, shop, tmp_path):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(lbrm.InputError, match=words):
        shop.choose(prices=tmp_path / "p.csv", **PRICES)


def test_the_priced_rule_needs_both_prices(shop):
    for options in ({}, {"price_wrong": 3}):
        with pytest.raises(lbrm.InputError, match="price_wrong=… and price_review=…"):
            shop.choose("priced", **options)


def test_the_comparison_and_its_range_by_hand(foods):
    policy = foods.choose("best", **PRICES)
    costs = compare_costs(foods, policy, policy.prices)
    assert costs.table.loc["Review everything"].tolist() == [0, 1, 0, 2, 2, 2]
    never = foods.score(foods.choose(foods.baseline))
    assert costs.table["cost"]["Never stop"] == pytest.approx(
        (10 * never.wrong + 2 * never.no_answer) / never.rows
    )
    assert costs.saving.value == pytest.approx(
        costs.table["cost"][CUT_OFF] - costs.table["cost"][THIS_POLICY]
    )
    assert costs.saving.value > max(costs.saving.margin, costs.saving_at_whole_reviews)
    low, high = near_best_range(foods, policy, policy.prices, "wrong")
    for wrong, near in ((low / 1.1, False), (low, True), (high, True), (high * 1.1, False)):
        prices = Prices(wrong, 2)
        own = lbrm.Policy(policy.rule, policy.parameter, prices=prices)
        own, best = (
            foods.score(p, "validation").cost for p in (own, foods.choose("best", prices=prices))
        )
        assert (own <= 1.02 * best) == near


def test_answers_list_their_likeliest_leaves_and_levels():
    columns = ["A > a > x", "A > a > y", "A > b", "A > c", "B"]
    given = pd.DataFrame([[0.3, 0.25, 0.35, 0.05, 0.05], [0, 0, 0, 0.1, 0.9]], columns=columns)
    study = lbrm.study(lbrm.read(pd.concat([given] * 5), columns * 2, probabilities=True))
    policy = study.choose("climbing", parameter=0.8)
    unsure, sure = (
        lbrm.predict(study, given, policy, levels=True)
        .drop(columns=["answer_id", "warning"])
        .round(9)
        .to_numpy()[:, 5:]
        .tolist()
    )
    assert unsure == [
        True,
        "A > b",
        0.35,
        "A > a > x",
        0.3,
        "A > a > y",
        0.25,
        "A",
        0.95,
        "a",
        0.55,
        "",
        pytest.approx(np.nan, nan_ok=True),
    ]
    assert (sure[:2], sure[7:10]) == ([False, ""], ["B", 0.9, ""])
    free = pd.DataFrame({"answer": ["A"], "price": [0]})
    policy = study.choose("climbing", parameter=0.8, prices=free, **PRICES)
    assert not lbrm.predict(study, given, policy)["needs_review"].any()
