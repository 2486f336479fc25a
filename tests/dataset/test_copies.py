"""Rows with the same values: copies count once, and rows that repeat by nature count as ever."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import lbrm
from lbrm.core.rules import find_rule
from tests.effort import effort
from tests.synthetic import PRODUCTS, known_probabilities, products
from tests.workflows.review.team import job_titles, true_class


def measurements(rows, seed):
    random = np.random.default_rng(seed)
    kind = random.integers(6, size=rows)
    numbers = random.normal(size=(rows, 3)) + np.c_[kind // 4, kind // 2 % 2, kind % 2] * 1.5
    return pd.DataFrame(numbers, columns=list("abc")).assign(category=np.array(PRODUCTS)[kind])


def coarse(rows, seed=0):
    random = np.random.default_rng(seed)
    kind = random.integers(6, size=rows)
    columns = {
        name: np.array(list("pqrs"))[np.where(random.random(rows) < 0.7, truth, other)]
        for name, truth, other in zip(
            "abc", (kind // 2, kind % 2, kind % 3), random.integers(4, size=(3, rows)), strict=True
        )
    }
    return pd.DataFrame(columns).assign(category=np.array(PRODUCTS)[kind])


def parts_of_each(study, keys):
    return pd.Series(study.split.parts).groupby(np.asarray(keys)).nunique()


@pytest.mark.parametrize("kind", ["plain", "groups", "partial labels"])
def test_a_promise_from_a_table_of_triples_holds_on_fresh_rows(kind):
    fresh, broken = measurements(3_000, 99), 0
    seeds = effort(usual=4, full=12)
    for seed in range(seeds):
        table = measurements(700, seed)
        if kind == "partial labels":
            table.loc[::7, "category"] = table["category"].str.split(" > ").str[0]
        table, group = pd.concat([table] * 3, ignore_index=True), None
        if kind == "groups":  # which differ among a row's copies
            table, group = table.assign(maker=np.arange(2_100) // 2), "maker"
        data = lbrm.read(table, label="category", group=group)
        memoriser = KNeighborsClassifier(15, weights=lambda far: 1 / (far + 0.05))
        study = lbrm.study(data, model=memoriser, seed=seed, jobs=1)
        assert parts_of_each(study, table["a"]).max() == 1
        policy = study.promise(0.7, rule="climbing")
        answers = lbrm.predict(study, fresh[list("abc")], policy)
        pairs = zip(answers["answer"], answers["depth"], fresh["category"], strict=True)
        broken += np.mean([not depth or true.startswith(said) for said, depth, true in pairs]) < 0.7
    assert broken <= seeds / 12


def test_copies_count_once_also_with_weights_other_ids_and_other_spellings(tmp_path):
    table = products(300)
    again = table.assign(sku=table["sku"] + "b", blurb=table["blurb"].str.upper() + " ")
    data = lbrm.read(pd.concat([table, again]), label="category", id="sku")
    study = lbrm.study(data, model="linear")
    assert parts_of_each(study, np.arange(600) % 300).max() == 1
    assert not study.warnings
    assert "count as one observation with it: 300 rows" in " ".join(study.notes)
    with pytest.raises(lbrm.InputError, match=r"at least 59 validation rows.*count once"):
        study.promise(0.95)

    weighted = lbrm.study(replace(data, weights=np.full(600, 2.0)), model="linear")
    lbrm.save(weighted, tmp_path / "bare.lbrm", weighted.choose(), rows=False)
    for each in (study, weighted, lbrm.load(tmp_path / "bare.lbrm")):
        assert each.test.weighting.effective_rows == pytest.approx(len(each.test) / 2)


def test_in_a_given_split_copies_of_training_rows_judge_nothing():
    table = products(300).drop(columns="sku")
    test = pd.concat([table[:100], products(60, 1).drop(columns="sku")])
    study = lbrm.study(lbrm.read(table, label="category", test=test), model="linear")
    trained = np.flatnonzero(study.split.parts[:100] == 0)
    assert np.array_equal(study.test.rows, np.setdiff1d(np.arange(300, 460), 300 + trained))
    assert study.score(study.choose()).ha_without_twins is None
    assert f"judge nothing: {len(trained)} rows" in " ".join(study.notes)

    given = pd.concat([table.assign(part="train"), table[:50].assign(part="test")])
    given.iloc[250:300, -1] = "validation"
    with pytest.raises(lbrm.InputError, match="every test row has the same values"):
        lbrm.study(lbrm.read(given, label="category", split="part"), model="linear")


def test_texts_that_many_groups_share_do_not_chain_them_into_one():
    table = products(600).assign(maker=np.arange(600) // 6)[["blurb", "maker", "category"]]
    table.loc[::6, "blurb"] = "no description was given"
    study = lbrm.study(lbrm.read(table, label="category", group="maker"), model="linear")
    held_out = table["blurb"][study.split.parts > 0]
    assert len(held_out) > 100
    assert not held_out.isin(table["blurb"][study.split.parts == 0]).any()


GRID = pd.DataFrame(itertools.product("pqrs", "pqr", "pqrst"), columns=list("abc"))


@pytest.mark.parametrize(
    "table",
    [
        coarse(2_000),
        coarse(400),
        pd.concat([GRID.assign(category=np.resize(PRODUCTS, 60))] * 30),
        coarse(2_000).assign(a=lambda table: table["a"].map(ord), d=lambda table: table["b"]),
    ],
)
def test_rows_of_a_few_categories_are_split_and_counted_one_by_one(table):
    roles = dict.fromkeys(
        table.select_dtypes(exclude="number").columns.drop("category"), "category"
    )
    data = lbrm.read(table, label="category", roles=roles)
    study = lbrm.study(data, model="linear")
    assert np.array_equal(study.split.parts, replace(data, copies=None).split(0).parts)
    assert study.validation.groups is None
    assert study.promise(0.9).promise
    assert not any("cop" in each or "same values" in each for each in study.notes)


def test_a_text_that_stands_three_times_is_a_copy():
    texts = [f"item {number} of kind {number % 6}" for number in range(200)]
    table = pd.DataFrame({"text": texts * 3, "category": list(np.resize(PRODUCTS, 200)) * 3})
    assert len(np.unique(lbrm.read(table, label="category").units)) == 200


def test_imported_scores_count_once_if_the_table_repeats_but_not_if_the_model_is_just_sure():
    tree = lbrm.read(products(12), label="category").hierarchy
    scores, truth = known_probabilities(tree, 400, 0)

    def validation(scores, truth):
        frame = pd.DataFrame(scores, columns=tree.paths[tree.leaves])
        data = lbrm.read(frame, tree.paths[truth], hierarchy=tree, probabilities=True)
        return lbrm.study(data).validation

    thrice = validation(np.tile(scores, (3, 1)), np.tile(truth, 3))
    assert len(thrice.independent()) == len(thrice) / 3
    scores[:200] = np.eye(6)[scores[:200].argmax(axis=1)]
    assert validation(scores, truth).groups is None


def test_a_check_of_a_repeated_table_is_no_surer_than_one_of_the_table(shop):
    policy, new = lbrm.Policy(find_rule("std")), products(120, 5).drop(columns="sku")
    once, thrice = (lbrm.check(shop, pd.concat([new] * n), policy).figures() for n in (1, 3))
    assert thrice["ha_low"] == pytest.approx(once["ha_low"])


def test_texts_that_differ_in_their_stops_are_copies():
    texts = pd.Series([f"item {number} of kind {number % 6}" for number in range(200)])
    table = pd.DataFrame({"text": pd.concat([texts, texts + "."]), "category": PRODUCTS[:2] * 200})
    assert len(np.unique(lbrm.read(table, label="category").units)) == 200


def test_rows_of_small_numbers_that_all_stand_a_dozen_times_are_copies():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(9, size=(200, 6))).add_prefix("x")
    table = table.assign(category=np.resize(PRODUCTS, 200))
    table = table.loc[table.index.repeat(random.integers(8, 16, 200))]
    assert len(np.unique(lbrm.read(table, label="category").units)) == 200


def test_a_check_leaves_out_no_fresh_row_for_having_a_common_text():
    old, new = (job_titles(*each) for each in ((1_500, 0), (100, 1)))
    old, new = (each.assign(job=true_class(each["title"])) for each in (old, new))
    study = lbrm.study(lbrm.read(old, label="job"), model="linear")
    left_out = [lbrm.check(study, x, study.choose()).figures()["left_out"] for x in (new, old)]
    assert left_out == [0, 1_500 - len(study.test)]
