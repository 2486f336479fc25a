"""A verdict names what got worse, and a cost's range allows for mistakes not yet seen."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.core.intervals import Weighting
from lbrm.core.judged import Judged
from lbrm.core.prices import PriceLine, Prices
from lbrm.core.rules import RULES
from lbrm.explorer.verdict import verdicts
from lbrm.workflows.compare import result as experiments
from lbrm.workflows.report import cost_words as costs
from lbrm.workflows.report.costs import CUT_OFF, NEVER_STOP, THIS_POLICY, compare_costs
from tests import reference
from tests.synthetic import PRODUCTS, imported, known_probabilities

TREE = lbrm.Hierarchy.from_paths(PRODUCTS)


@pytest.fixture(scope="module")
def study():
    return lbrm.study(imported(TREE, *known_probabilities(TREE, 2000, 0)), jobs=1)


def test_a_better_study_is_said_to_be_wrong_more_often(study, run, tmp_path):
    old, new = study.choose(alpha=1.8), study.choose()
    before, after = (1 - study.score(policy).ha for policy in (old, new))
    found = lbrm.diff(study, study, old, new)
    words = f"better than the old one, but is wrong more often ({after:.1%} against {before:.1%})"
    assert words in found.summary()[0].text
    for name, policy in (("old", old), ("new", new)):
        lbrm.save(study, tmp_path / f"{name}.lbrm", policy)
    figures = run("diff", tmp_path / "old.lbrm", tmp_path / "new.lbrm", "--json").json
    assert (figures["verdict"], list(figures["got_worse"])) == ("better", ["wrong"])
    wrong = figures["got_worse"]["wrong"]
    assert (wrong["old"], wrong["new"], wrong["clear"]) == pytest.approx((before, after, True))
    assert list(lbrm.diff(study, study, new, old).got_worse) == ["named_exactly"]
    assert not lbrm.diff(study, study, new, new).got_worse


def test_explore_and_decide_name_what_got_worse(study):
    rule = study.rule("lbrm")
    (bold,) = verdicts(study, rule, study.rule("rej-rt"), [1.0])
    (careful,) = verdicts(study, rule, study.rule("std"), [1.5])
    assert ("is better" in bold, "but is wrong more often" in bold) == (True, True)
    assert ("is better" in careful, "but names fewer exactly" in careful) == (True, True)
    policy = study.choose("priced", prices=Prices(10, 2))
    found = compare_costs(study, policy, policy.prices).table["wrong"]
    assert found[THIS_POLICY] > found[CUT_OFF]
    assert "but is wrong more often" in costs.headline(study, policy, policy.prices)


def test_compare_names_where_the_best_rule_loses(study):
    table = lbrm.compare(study.dataset, runs=1, jobs=1)
    line = table.loc["rej-rt", ["verdict", "worse_in", "better_in"]]
    assert line.tolist() == ["worse", "named_exactly", "wrong"]
    assert "worse, but is wrong less often" in experiments.readable(table)["Verdict"].tolist()
    safer = table["better_in"].str.contains("wrong").sum()
    assert f"is wrong more often than {safer} other rule" in experiments.setbacks_of_best(table)


def test_an_edit_names_what_got_worse(study):
    edited = lbrm.audit(study).edit(merge=[("Pans", "Knives")])
    named = edited.figures()["got_worse"]["named_exactly"]
    assert [named["old"], named["new"]] == edited.table.loc["named_exactly"][:2].tolist()
    assert "names fewer exactly" in edited.verdict_in_words()[0]


@pytest.mark.parametrize(
    ("prices", "dearest"),
    [
        (Prices(1000, 2), 1000),
        (Prices(1000, 0), 1000),
        (Prices(0, 0, (PriceLine(1, 0, 1000),)), 1000),
        (Prices(0, 0), 0),
    ],
)
def test_no_mistake_seen_is_not_no_mistake(prices, dearest):
    truth = np.resize(TREE.leaves, 1326)
    study = lbrm.study(imported(TREE, (truth[:, None] == TREE.leaves) * 1.0, truth), jobs=1)
    policy = study.choose(parameter=0, prices=prices)
    exact = dearest * (1 - 0.025 ** (1 / len(study.test)))
    table = compare_costs(study, policy, prices).table
    for way in (THIS_POLICY, NEVER_STOP):
        assert table.loc[way, "cost":].tolist() == pytest.approx([0, 0, exact], rel=0.01)
    gap = study.test.judged(policy).gap(study.test.judged(study.choose("rej-rt", prices=prices)))
    assert gap.high - gap.value == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("sampling", ["plain", "weights", "groups"])
@pytest.mark.parametrize("review", [0, 2])
@pytest.mark.parametrize("rate", [0.001, 0.005, 0.1])
def test_the_range_of_a_cost_covers_the_true_one(rate, review, sampling):
    """Half of the mistakes have a branch's price. A group's rows share their fate."""
    random, rows, truth = np.random.default_rng(0), 663, TREE.leaves[0]
    answers = np.array([truth, 0, TREE.leaves[1], TREE.leaves[-1]])
    prices = Prices(100, review, (PriceLine(int(answers[-1]), 0, 1000),))
    chances = np.array([0.7 - rate, 0.3, rate / 2, rate / 2])
    true_cost = chances @ [reference.price(TREE, prices, each, truth) for each in answers]
    policy, covered = lbrm.Policy(RULES["lbrm"], 1.0, prices=prices), []
    for _ in range(200):
        groups = random.integers(200, size=rows) if sampling == "groups" else None
        weights = random.lognormal(size=rows) if sampling == "weights" else None
        drawn = random.choice(answers, rows, p=chances)
        drawn = drawn if groups is None else drawn[groups]
        weighting = Weighting.of(rows, weights, groups)
        cost = Judged(policy, TREE, drawn, np.full(rows, truth), weighting).loss
        covered.append(cost.low <= true_cost <= cost.high)
    assert np.mean(covered) >= 0.93


def test_a_wrong_broader_answer_is_reviewed_too():
    """Each row is answered "A", and half of them belong to B."""
    scores = pd.DataFrame([[0.5, 0.5, 0]] * 200, columns=["A > a", "A > b", "B > c"])
    data = lbrm.read(
        scores, ["A > a", "A > b", "B > c", "B > c"] * 50, probabilities=True, calibrate=False
    )
    study = lbrm.study(data, jobs=1)
    policy = study.choose("climbing", parameter=0.9, prices=Prices(10, 2))
    found = compare_costs(study, policy, policy.prices)
    reviewed, wrong = found.table.loc[THIS_POLICY, ["reviewed", "wrong"]]
    assert (reviewed, round(wrong, 1)) == (1, 0.5)
    assert found.saving_at_whole_reviews == pytest.approx(2 - (2 + wrong * 10))
