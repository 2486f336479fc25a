"""Figures that must stay true on long tails, duplicates, inner labels and stray numbers."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import lbrm
from lbrm.core.curve import sweep
from lbrm.core.metrics import score
from lbrm.core.rules import RULES
from lbrm.dataset.features import Features
from lbrm.dataset.fingerprints import row_hashes
from lbrm.dataset.split import TRAIN, Splitter
from lbrm.display.outcomes import of_hundred
from lbrm.explorer.verdict import verdicts
from lbrm.explorer.view import View
from lbrm.io.samples import sample_source
from tests import reference
from tests.synthetic import PRODUCTS, imported, known_probabilities, products, random_hierarchy


def test_every_row_has_the_same_chance_of_being_held_out():
    labels = np.repeat([0, 1, 2, 3, 4], [1, 2, 3, 12, 32])
    trained = np.mean([Splitter(labels).draw(seed).parts == TRAIN for seed in range(2_000)], axis=0)
    assert trained == pytest.approx(0.64, abs=0.04)


def test_the_promise_holds_for_fresh_long_tailed_rows():
    """The whole pipeline: draw, split, train, promise, and answer fresh rows."""
    random, draws, accuracy, confidence = np.random.default_rng(0), 20, 0.9, 0.9
    common, rare = 8, 600
    paths = np.array([f"b{at % 4} > c{at}" for at in range(common + rare)])
    shares = np.append(np.full(common, 0.85 / common), np.full(rare, 0.15 / rare))
    # A rare class looks much like a common one of its branch.
    centres = random.normal(0, 2, (common, 4))[np.arange(len(paths)) % common]

    def draw(rows):
        classes = random.choice(len(paths), rows, p=shares)
        return centres[classes] + random.normal(size=(rows, 4)), paths[classes]

    fresh, truth = draw(4_000)
    kept = []
    for seed in range(draws):
        study = lbrm.study(lbrm.read(*draw(700)), model="linear", seed=seed, jobs=1)
        policy = study.promise(accuracy, confidence=confidence, rule="climbing")
        answers = lbrm.predict(study, fresh, policy)["answer"]
        true = [a in ("All", t, t.split(" > ")[0]) for a, t in zip(answers, truth, strict=True)]
        kept.append(np.mean(true) >= accuracy)
    assert sum(kept) >= stats.binom.ppf(0.01, draws, confidence)
    labels, trains = study.dataset.labels, study.split.parts == TRAIN
    unseen = np.sum(~np.isin(labels[~trains], labels[trains]))
    assert any(
        f"never saw cannot be named exactly: {unseen} rows" in each for each in study.warnings
    )


def test_duplicates_stay_in_one_part_and_that_is_said(run, tmp_path):
    table = pd.concat([products(300), products(150)], ignore_index=True).drop(columns="sku")
    table[300:] = table[:150].to_numpy()
    table.to_csv(path := tmp_path / "a.csv", index=False)
    study = lbrm.study(lbrm.read(path, label="category"))
    assert list(study.split.parts[300:]) == list(study.split.parts[:150])
    assert study.score(study.choose("std")).ha_without_twins is None
    fitted = run("fit", path, "--label", "category", "--out", tmp_path / "s.lbrm")
    assert "count as one observation with it: 150 rows" in fitted.err


def test_equal_rows_and_no_others_have_equal_hashes():
    numbers = np.random.default_rng(0).integers(-1, 2, (500, 5)).astype(float)
    hashes = row_hashes(Features.from_numbers(numbers))
    assert np.array_equal(hashes, row_hashes(Features.from_numbers(sparse.csr_array(numbers))))
    assert (
        len(set(hashes))
        == len(set(map(tuple, numbers)))
        == len({(h, *n) for h, n in zip(hashes, numbers, strict=True)})
    )


def test_the_likeliest_leaf_is_an_imported_models_own_accuracy(shop):
    tree = lbrm.Hierarchy.from_paths(["A", "B > x", "B > y", "B > z"])
    scores = pd.DataFrame([[0.4, 0.2, 0.2, 0.2], [0, 1, 0, 0]] * 50, columns=["A", "x", "y", "z"])
    labels = ["A", "x"] * 50
    study = lbrm.study(
        lbrm.read(scores, labels, hierarchy=tree, probabilities=True, calibrate=False)
    )
    assert study.score(study.choose("likeliest-leaf")).ha == 1 > study.score(study.choose("std")).ha
    assert [View.of(each, each.choose()).baseline for each in (study, shop)] == [
        "likeliest-leaf",
        "std",
    ]


@pytest.mark.parametrize("dag", [False, True])
def test_labels_above_a_leaf_and_weights_against_the_reference(dag):
    random = np.random.default_rng(0)
    for _ in range(20):
        tree = random_hierarchy(random, dag)
        answers, truth = random.integers(len(tree), size=(2, 60))
        weights = random.random(60)
        by_row = [reference.metrics(tree, a, t, 1.4) for a, t in zip(answers, truth, strict=True)]
        found = score(tree, answers, truth, 1.4, weights)
        assert (found.wtie, found.ha, found.hf) == pytest.approx(np.average(by_row, 0, weights))
        stairs = lbrm.Staircase.from_table(
            random.random((60, 1)), np.column_stack([answers, answers[::-1]])
        )
        totals = sweep(RULES["climbing"], stairs, tree, truth, weights).at(np.array([0.5]))
        assert totals.wtie(1.4) == pytest.approx(
            score(tree, stairs.at(0.5), truth, 1.4, weights).wtie
        )


def test_a_perfect_model_is_perfect_where_labels_are_not_known_further():
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    leaves = np.arange(300) % 6
    truth = np.where(
        np.arange(300) % 5, tree.leaves[leaves], tree.main_parents[tree.leaves[leaves]]
    )
    study = lbrm.study(imported(tree, np.eye(6)[leaves], truth))
    scores = study.score(study.choose("std"))
    assert (scores.wtie, scores.ha, scores.hf, scores.pooled_hf) == (0, 1, 1, 1)
    assert any("inner_labels='other'" in note and "60 rows" in note for note in study.notes)


def test_other_is_learned_and_answered_with_the_inner_name(run, tmp_path):
    labels = ["Home > Pans", "Home", "Home > Hoses", "Sport"] * 30
    pd.DataFrame({"x": list("abcd") * 30, "y": labels}).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    fitted = run(
        "fit",
        path,
        "--label",
        "y",
        "--inner-labels",
        "other",
        "--out",
        tmp_path / "s.lbrm",
        "--json",
    )
    assert (fitted.json["wtie"], "--inner-labels other: 30 rows" in fitted.err) == (0, True)
    found = lbrm.predict(lbrm.load(tmp_path / "s.lbrm"), path)
    assert (found["answer"].tolist(), found["depth"].tolist()[:4]) == (labels, [2, 1, 2, 1])


@pytest.mark.parametrize(
    "columns", [slice(2, 3), slice(10, 11), slice(2, None)], ids=["calories", "sodium", "all"]
)
def test_a_few_codes_for_missing_cost_little_and_are_named(columns, foods):
    table = pd.read_csv(sample_source("foods")[0])
    table = table[["name", "category", *foods.spec.schema.numbers]]
    table.iloc[foods.split.rows("train")[[5, 700, 1500]], columns] = 99999
    study = lbrm.study(lbrm.read(table, label="category", id="name"), model="linear")
    clean = lbrm.study(foods.dataset, model="linear")
    assert study.score(study.choose()).wtie <= 1.05 * clean.score(clean.choose()).wtie
    assert any("codes for a missing value" in note and ": 99999" in note for note in study.notes)


def test_every_value_of_a_category_is_learned():
    merchants = np.arange(15_000) % 2_500
    table = pd.DataFrame(
        {"shop": [f"m{m}" for m in merchants], "y": np.array(PRODUCTS)[merchants * 7 % 6]}
    )
    study = lbrm.study(lbrm.read(table, label="y", roles={"shop": "category"}), model="linear")
    assert study.score(study.choose("std")).ha > 0.98


def test_the_best_rule_is_chosen_on_validation_rows():
    tree, differed = lbrm.Hierarchy.from_paths(PRODUCTS), False
    for seed in range(3):
        table = lbrm.compare(imported(tree, *known_probabilities(tree, 300, seed)), runs=1)
        (best,) = table.index[table["verdict"] == "best"]
        assert table["validation_wtie"][best] == pytest.approx(table["validation_wtie"].min())
        differed |= table["wtie"][best] > table["wtie"].min()
    assert differed


def test_better_is_said_only_of_test_rows_beyond_the_margin(foods):
    level, cautious = verdicts(foods, foods.rule("lbrm"), foods.rule("std"), [1, 1.6])
    assert ("no clear difference" in level, "is better than never stopping" in cautious) == (
        True,
        True,
    )


def test_no_answer_is_counted_on_its_own(foods):
    policy = foods.promise(0.98)
    answers = foods.test.answers(policy)
    assert foods.score(policy).no_answer == np.sum(answers == 0) > 10


def test_a_hundred_rows_sum_to_100_and_agree_with_ha():
    for counts in np.random.default_rng(0).integers(0, 300, (500, 4)):
        whole, exact = np.array(of_hundred(counts)), 100 * counts / counts.sum()
        assert (whole.sum(), whole[3]) == (100, round(exact[3]))
        assert np.abs(whole - exact).max() < 1
