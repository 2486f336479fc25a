"""A verdict, and a retuned policy, rest on the right rows."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.dataset.fingerprints import fingerprints
from lbrm.studies import promise_words as promises
from lbrm.workflows.what_if.learning_curve import smaller_studies
from tests.synthetic import PRODUCTS, known_probabilities, products

TREE = lbrm.Hierarchy.from_paths(PRODUCTS)
LEAVES = list(TREE.paths[TREE.leaves])


def scored(rows, seed, sharpness=2.5):
    """A model's probabilities for some rows, and their labels."""
    probabilities, truth = known_probabilities(TREE, rows, seed, sharpness)
    return pd.DataFrame(probabilities, columns=LEAVES).assign(label=TREE.paths[truth])


def study_of(table, **options):
    data = lbrm.read(table, label="label", hierarchy=TREE, probabilities=True, **options)
    return lbrm.study(data, jobs=1)


def shuffled_labels(table, share, seed=0):
    random = np.random.default_rng(seed)
    spoilt = random.random(len(table)) < share
    return table.assign(label=table["label"].mask(spoilt, random.choice(LEAVES, len(table))))


def patients(groups, seed):
    """One patient in ten has thirty rows, on which the model is sure and often wrong."""
    sizes = np.where(np.arange(groups) % 10 == 0, 30, 1)
    table = scored(sizes.sum(), seed, 4).assign(
        patient=np.repeat([f"{seed}-{at}" for at in range(groups)], sizes)
    )
    is_large = np.repeat(sizes > 1, sizes)
    table.loc[is_large, "label"] = shuffled_labels(table, 0.4, seed)["label"]
    return table


@pytest.fixture(scope="module")
def study():
    return study_of(scored(4_000, 0))


@pytest.fixture(scope="module")
def grouped():
    return study_of(patients(1_500, 0), group="patient")


def assert_undecided(found, words):
    assert found.promise == found.figures()["promise"] == "undecided"
    assert words in " ".join(found.warnings)
    assert words in found.findings()[0] or found.drift
    with pytest.raises(lbrm.InputError, match=words):
        found.retune()


def test_a_branch_without_labels_leaves_a_promise_in_each_branch_undecided(study):
    policy, rows = study.promise(0.8, each_branch=True), scored(3_000, 1, 6)
    assert lbrm.check(study, rows, policy).promise == "held"
    home = rows[rows["label"].str.startswith("Home")]
    assert_undecided(lbrm.check(study, home, policy), "“Sport”")
    wrong = home.assign(label=np.random.default_rng(0).permutation(home["label"]))
    assert lbrm.check(study, wrong, policy).promise == "broken"


def test_a_teams_corrections_are_no_random_draw(study):
    policy, rows = study.promise(0.85), scored(3_000, 1)
    reviewed = lbrm.predict(study, rows, policy)["needs_review"].to_numpy()
    assert_undecided(lbrm.check(study, rows[reviewed], policy), "none of them is automated")
    with_a_few_more = rows["label"].where(reviewed | (rows.index % 20 == 0))
    found = lbrm.check(study, rows.assign(label=with_a_few_more), policy)
    assert_undecided(found, "stop elsewhere")
    found = lbrm.check(study, rows.assign(label=rows["label"].head(500)), policy)
    assert not found.warnings
    assert "assumes that the labelled rows are a random draw" in " ".join(found.findings())


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.sample(frac=1, random_state=0).drop(columns="sku"),
        lambda table: table.assign(sku=table["sku"].to_numpy()[::-1])[table.columns[::-1]],
    ],
    ids=["as it was", "shuffled, without ids", "with other ids"],
)
def test_rows_that_trained_or_tuned_are_left_out(shop, change):
    policy = shop.promise(0.8)
    found = lbrm.check(shop, change(products()), policy)
    assert (found.figures()["left_out"], found.figures()["labelled_rows"]) == (480, 120)
    assert found.figures()["ha"] == pytest.approx(shop.score(policy).ha)
    assert "384 that trained the model, 96 that chose the setting" in found.notes[-1]
    assert "120 new rows" in " ".join(found.findings())


def test_a_few_known_rows_among_many_new_ones_are_found(shop):
    known = products().iloc[shop.split.rows("train")[:3]]
    for columns in (known.columns, known.columns.drop("sku")):
        rows = pd.concat([products(500, 1), known])[columns]
        assert lbrm.check(shop, rows, shop.choose()).figures()["left_out"] == 3


@pytest.mark.parametrize("has_ids", [True, False])
def test_new_rows_that_merely_equal_old_ones_are_kept(has_ids):
    def coarse(seed):
        table = products(900, seed)[["sku", "price", "shop", "category"]].round(0)
        return table if has_ids else table.drop(columns="sku")

    study = lbrm.study(lbrm.read(coarse(0), label="category"), model="linear")
    fresh = lbrm.check(study, coarse(1), study.choose())
    assert fresh.figures()["left_out"] == 0
    assert ("cannot tell" in " ".join(fresh.warnings)) != has_ids
    assert lbrm.check(study, coarse(0), study.choose()).figures()["left_out"] == 720


def test_a_policy_that_was_retuned_on_test_rows_says_so(shop, tmp_path):
    lbrm.report(shop, tmp_path / "r.html", lbrm.check(shop, products(), shop.choose()).retune())
    assert "retuned on 120 of these test rows" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("with_rows", [True, False])
def test_the_rows_that_retuned_a_policy_cannot_judge_it(run, study, tmp_path, with_rows):
    old, new, rows = (tmp_path / name for name in ("old.lbrm", "new.lbrm", "rows.csv"))
    lbrm.save(study, old, study.promise(0.85), rows=with_rows)
    shuffled_labels(scored(1_500, 1), 0.2).to_csv(rows, index=False)
    assert run("check", old, rows).out.startswith("The promise of 85% was broken")
    first = run("check", old, rows, "--retune", "--out", new, "--json").json
    assert ("cannot tell" in " ".join(first["warnings"])) != with_rows
    again = run("check", new, rows, "--json").json
    assert (first["promise"], again["promise"], again["left_out"]) == ("broken", "undecided", 1_500)
    assert "1,500 checked rows" in run("inspect", new).out


def test_fingerprints_are_those_that_saved_studies_hold():
    table = pd.DataFrame(
        {"id": ["a", "b"], "who": "Ann", "x": [0.1, None], "kind": ["p", "q"], "y": ["A", "B"]}
    )
    found = fingerprints(lbrm.read(table, label="y", id="id", group="who"))
    assert found.tolist() == [
        [16695136588407950959, 13950350942979735504, 15203920426015911114],
        [3352511987533841461, 12688059582079114975, 15203920426015911114],
    ]


def partly_labelled(table, share):
    cut = np.random.default_rng(0).random(len(table)) < share
    return table.assign(label=table["label"].mask(cut, table["label"].str.split(" > ").str[0]))


@pytest.mark.parametrize("depth", ["leaf", 2, None])
@pytest.mark.parametrize("share", [0.8, 1.0])
def test_labels_above_the_leaves_buy_no_promise(depth, share):
    study, fresh = study_of(partly_labelled(scored(8_000, 0, 4), share)), scored(8_000, 1, 4)
    if depth and share == 1:
        with pytest.raises(lbrm.InputError, match="whose label goes deep enough"):
            study.promise(0.9, depth=depth)
        return
    policy = study.promise(0.85, depth=depth, rule="climbing")
    assert lbrm.check(study, fresh, policy).assessment.verdict.accuracy.value >= 0.85


def test_labels_above_the_leaves_confirm_no_promise(study):
    rows = scored(2_000, 1, 8)
    leaves = rows["label"].where(rows["label"].str.startswith("Sport"), "Home > Garden > Hoses")
    for depth in ("leaf", None):
        policy = study.promise(0.8, depth=depth)
        assert lbrm.check(study, rows.assign(label=leaves), policy).promise == "broken"
        hidden = partly_labelled(rows.assign(label=leaves), 1.0)
        assert lbrm.check(study, hidden, policy).promise == "undecided"


def test_rows_without_their_groups_decide_nothing(grouped):
    rows, policy = scored(320, 1, 8), grouped.promise(0.8)
    for table in (rows, rows.assign(patient="")):
        assert_undecided(lbrm.check(grouped, table, policy), "“patient”")
    eight = rows.assign(patient=[f"new {at % 8}" for at in range(320)])
    assert lbrm.check(grouped, eight, policy).promise == "undecided"


def test_new_rows_of_a_known_group_are_left_out(grouped):
    known = grouped.dataset.extras["patient"].iloc[grouped.validation.rows[0]]
    rows = scored(50, 1).assign(patient=[known.upper()] * 5 + list(map(str, range(45))))
    assert lbrm.check(grouped, rows, grouped.choose()).figures()["left_out"] == 5


def test_a_promise_its_sentence_and_its_verdict_all_count_groups(grouped):
    policy, rows = grouped.promise(0.9, confidence=0.999, rule="climbing"), patients(3_000, 1)
    found = lbrm.check(grouped, rows, policy)
    answers = lbrm.predict(grouped, rows, policy)["answer"]
    right = [a == "All" or y.startswith(a) for a, y in zip(answers, rows["label"], strict=True)]
    by_patient = pd.Series(right).groupby(rows["patient"]).mean().mean()
    assert found.figures()["ha"] < 0.9 < by_patient
    assert found.assessment.verdict.accuracy.value == pytest.approx(by_patient)
    assert found.promise != "broken"
    for words in (promises.statement(grouped, policy), found.findings()[0]):
        assert "each “patient” counted once" in words


def test_a_sample_draws_groups_and_a_draw_of_rows_is_told_from_it(grouped):
    policy, rows = grouped.promise(0.9, rule="climbing"), patients(2_000, 1)
    sample = lbrm.check(grouped, rows.drop(columns="label"), policy).sample(600)
    assert sample["patient"].is_unique
    assert sample["patient"].map(rows["patient"].value_counts()).mean() == pytest.approx(4, abs=1)
    by_rows = rows.assign(label=rows["label"].sample(600, random_state=0))
    assert_undecided(lbrm.check(grouped, by_rows, policy), "large groups")


def test_the_drift_alarm_keeps_its_level_on_groups():
    def tenfold(groups, seed):
        table = scored(groups, seed).assign(patient=[f"{seed}-{at}" for at in range(groups)])
        return table.loc[table.index.repeat(10)]

    study = study_of(tenfold(150, 0), group="patient")
    policy = study.choose()
    found = [lbrm.check(study, tenfold(40, seed), policy) for seed in range(1, 41)]
    assert sum(each.drift for each in found) <= 5
    assert sum(each.shift.branches["change"].ne("").any() for each in found) <= 5


def test_the_learning_curve_draws_whole_groups():
    table = products(300).assign(batch=np.arange(300) // 5)
    study = lbrm.study(lbrm.read(table, label="category", group="batch"), model="linear")
    for smaller in smaller_studies(study, 0, Workers(1)):
        assert set(pd.Series(smaller.dataset.groups).value_counts()) == {5}


def test_a_promise_says_how_much_is_named_exactly(run, shop, shop_csv, tmp_path):
    options = ["--label", "category", "--accuracy", 0.85, "--out", saved := tmp_path / "s.lbrm"]
    figures = run("fit", shop_csv, *options, "--json").json
    rows = products().iloc[shop.test.rows]
    answers = lbrm.predict(lbrm.load(saved), rows)["answer"]
    named = answers.isin(PRODUCTS)
    expected = named.mean(), (answers == rows["category"])[named].mean()
    assert (figures["named"], figures["named_accuracy"]) == pytest.approx(expected)
    words = "exact name to {:.0%} of .*, and {:.1%} of those are right".format(*expected)
    for command in (
        ("fit", shop_csv, *options),
        ("inspect", saved),
        ("check", saved, shop_csv),
        ("what-if", saved, "--mix", "Sport=1"),
    ):
        assert pd.Series([run(*command).out]).str.contains(words).item()
    silent = shop.promise(0.9, rule="rej-rt")
    assert "None of the test rows is named exactly" in promises.statement(shop, silent)
