import numpy as np
import pandas as pd
import pytest
from scipy import stats
from threadpoolctl import threadpool_limits

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.core.intervals import Weighting
from lbrm.core.judged import Judged
from lbrm.core.promise import Promise
from lbrm.workflows.check import drift
from lbrm.workflows.what_if.new_classes import hide_classes, random_leaves
from tests.effort import effort
from tests.synthetic import products


def alarm_rates(study, seed, shares, draws):
    """With a seventh of the leaves hidden: over draws of 300 rows, for each share of theirs."""
    hidden = random_leaves(study, 1 / 7, seed)
    known = hide_classes(study, hidden.tolist(), Workers()).known
    before, seen = (
        np.concatenate([each.leaves for each in part.beliefs()])
        for part in (known.validation, known.test)
    )
    features = study.dataset.features.take(np.flatnonzero(np.isin(study.dataset.labels, hidden)))
    unseen = known.model.beliefs(known.hierarchy, features).leaves
    random = np.random.default_rng(seed)

    def alarm(new):
        rows = random.permutation(unseen)[:new], random.permutation(seen)[: 300 - new]
        return drift.p_value(before, np.concatenate(rows)) <= drift.LEVEL

    with threadpool_limits(1):
        return [np.mean([alarm(round(300 * share)) for _ in range(draws)]) for share in shares]


@pytest.mark.parametrize("sample", effort(usual=["foods"], full=["foods", "bacteria"]))
def test_the_alarms_rates(sample):
    draws = effort(usual=60, full=200)
    unchanged, changed = alarm_rates(lbrm.study(sample, model="linear"), 0, (0, 0.4), draws)
    assert unchanged <= 0.05
    assert changed >= 0.75


def test_the_alarm_keeps_its_level_on_independent_rows():
    random = np.random.default_rng(0)
    found = [drift.p_value(*random.dirichlet(np.ones(6), (2, 40))) for _ in range(400)]
    assert stats.kstest(found, "uniform").pvalue > 0.01


def test_a_branch_that_grew_is_named(shop):
    rows, policy = products(900, 1), shop.choose(alpha=1.5)
    assert not lbrm.check(shop, rows, policy).drift
    rows = rows[rows["category"].str.startswith("Sport") | (rows.index < 90)]
    found = lbrm.check(shop, rows.drop(columns="category"), policy)
    assert (found.drift, found.promise, "ha" in found.figures()) == (True, None, False)
    assert found.shift.branches.loc[0, ["branch", "change"]].tolist() == ["Sport", "grew"]
    depths = lbrm.predict(shop, rows, policy)["depth"]
    assert found.shift.stops["new"].tolist() == [(depths == each).mean() for each in range(4)]


def test_labelled_rows_score_as_test_rows_do(shop):
    policy = shop.choose("priced", price_wrong=10, price_review=2)
    rows = products().assign(truth=lambda table: table.pop("category"))
    rows.loc[rows.index.difference(shop.test.rows), "truth"] = ""
    figures, scores = lbrm.check(shop, rows, policy, label="truth").figures(), shop.score(policy)
    assert (figures["ha"], figures["cost"]) == pytest.approx((scores.ha, scores.cost))
    exact = stats.binomtest(scores.rows - scores.wrong, scores.rows).proportion_ci()
    assert (figures["ha_low"], figures["ha_high"]) == pytest.approx(tuple(exact))


def test_a_new_class_is_right_only_at_its_nearest_known_class(shop):
    rows, policy = products(120, 2).assign(category="Home > Garden > Rakes"), shop.choose(alpha=1.7)
    answers = lbrm.predict(shop, rows, policy)["answer"]
    found = lbrm.check(shop, rows, policy)
    assert 0 < found.figures()["ha"] == answers.isin(["All", "Home", "Home > Garden"]).mean()
    assert "Rakes" in found.notes[-1]
    with pytest.raises(lbrm.InputError, match="no label is in"):
        lbrm.check(shop, rows, policy, label="shop")


@pytest.mark.parametrize(
    ("wrong", "each_branch", "word"),
    [(5, False, "held"), (18, False, "undecided"), (40, False, "broken"), (20, True, "broken")],
)
def test_the_verdict_on_a_promise(shop, wrong, each_branch, word):
    tree = shop.hierarchy
    truth = np.repeat(tree.leaves[[0, -1]], 100)
    answers = np.where(np.arange(200) < wrong, tree.leaves[1], truth)
    promise = Promise(0.9, 0.95, each_branch=each_branch)
    judged = Judged(shop.choose(), tree, answers, truth, Weighting.of(200))
    assert judged.verdict(promise, shop.test.branches).word == word


@pytest.mark.parametrize("rule", ["lbrm", "th-tie"])
def test_retuning_on_the_validation_rows_changes_nothing(shop, rule):
    rows = products().iloc[shop.validation.rows]
    for policy in (shop.choose(rule, alpha=1.4), shop.promise(0.8, rule=rule)):
        assert lbrm.check(shop, rows, policy).retune() == policy


def test_from_a_sample_to_a_renewed_promise(run, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lbrm.save(shop, "old.lbrm", shop.promise(0.85), rows=False)
    rows = products(4000, 3).assign(weight=lambda table: table["weight"] + 1.5)
    rows.drop(columns="category").to_csv("new.csv", index=False)
    rows.to_csv("truth.csv", index=False)
    assert "needs labels" in run("check", "old.lbrm", "new.csv", "--retune", "--out", "g").error
    assert "needs it" in run("check", "old.lbrm", "new.csv", "--retune").error
    assert "Drift" in run("check", "old.lbrm", "new.csv", "--sample", 400, "--out", "s.csv").out
    assert run("check", "old.lbrm", "s.csv", "--json").json["labelled_rows"] == 0
    sample = pd.read_csv("s.csv")
    assert sample["sku"].nunique() == 400
    sample["category"] = sample["sku"].map(rows.set_index("sku")["category"])
    sample.to_csv("s.csv", index=False)
    found = run("check", "old.lbrm", "s.csv", "--retune", "--out", "new.lbrm", "--json").json
    assert found["promise"] == "broken"
    assert run("check", "new.lbrm", "truth.csv", "--json").json["promise"] == "held"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_sample_reads_as_its_table_did(run, tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    rows = products(200).assign(price=lambda table: -table["price"])
    if suffix == "csv":
        rows.to_csv("rows.csv", sep=";", decimal=",", index=False)
    else:
        rows.assign(vector=list(rows[["price", "weight"]].to_numpy())).to_parquet("rows.parquet")
    run("fit", f"rows.{suffix}", "--label", "category", "--out", "s.lbrm")
    whole = run("check", "s.lbrm", f"rows.{suffix}", "--sample", 999, "--out", "s.csv", "--json")
    assert run("check", "s.lbrm", "s.csv", "--json").json == whole.json
