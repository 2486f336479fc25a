from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.dataset.split import PARTS, TRAIN, Split
from lbrm.workflows.what_if.learning_curve import smaller_studies
from tests.synthetic import PRODUCTS, imported, known_probabilities, products

PRICES = {"price_wrong": 10, "price_review": 2}


def with_parts(study, table):
    return table.assign(part=np.array(PARTS)[study.split.parts])


def repeated(study, times):
    """The same model, with each row so many times."""
    rows = np.repeat(np.arange(len(times)), times)
    data, split = study.dataset.take(rows), Split(study.split.parts[rows])
    return replace(study, dataset=data, split=split, outputs={})


@pytest.mark.parametrize(
    ("rule", "prices"), [("lbrm", {}), ("darts", {}), ("lbrm", PRICES), ("priced", PRICES)]
)
def test_weights_are_repeated_rows(shop, rule, prices):
    policy = shop.choose(rule, alpha=1.4, **prices)
    found = lbrm.what_if(shop, policy, mix={"Sport": 5, "Home > Garden": 2})
    paths = shop.hierarchy.paths[shop.dataset.labels]
    times = np.array([5 if "Sport" in path else 2 if "Garden" in path else 1 for path in paths])
    brute = repeated(shop, times)
    expected = {
        "present": policy,
        "never_stop": brute.choose("std", alpha=1.4, **prices),
        "retuned": brute.choose(rule, alpha=1.4, **prices),
    }
    assert found.retuned == expected["retuned"]
    for name, each in expected.items():
        scores, figures = brute.score(each), found.policies[name].figures()
        for metric in ("ha", "wtie", "cost"):
            assert figures[metric] == pytest.approx(getattr(scores, metric))
    weights = times[shop.test.rows]
    assert found.effective_rows == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


def test_retuning_never_sees_a_test_label(foods):
    labels = foods.dataset.labels.copy()
    labels[foods.test.rows] = labels[foods.test.rows][::-1]
    spoilt = replace(foods, dataset=replace(foods.dataset, labels=labels))
    for policy in (foods.choose(), foods.promise(0.9)):
        one, other = (lbrm.what_if(s, policy, mix={"Plant foods": 6}) for s in (foods, spoilt))
        assert one.retuned == other.retuned != policy
        assert one.table["ha"]["present"] != other.table["ha"]["present"]


@pytest.mark.parametrize("terms", [{}, {"depth": 1}, {"each_branch": True}, PRICES])
def test_in_an_unchanged_world_a_promise_is_retuned_to_itself(shop, terms):
    policy = shop.promise(0.8, **terms)
    assert lbrm.what_if(shop, policy, mix={"Sport": 1}).retuned.parameter == policy.parameter


def test_new_classes_break_a_promise_that_retuning_mends(foods):
    policy = foods.promise(0.85)
    table = lbrm.what_if(foods, policy, unseen=0.15, row_share=0.5).table
    assert table["promise"]["present"] == "broken" != table["promise"]["retuned"]
    assert table["parameter"]["retuned"] > policy.parameter


@pytest.mark.parametrize(
    ("hidden", "nearest"),
    [(["Hoses"], "Home > Garden"), (["Hoses", "Spades"], "Home"), (["Sport"], "All")],
)
def test_hidden_leaves_are_a_study_trained_without_them(shop, hidden, nearest):
    table = with_parts(shop, products())
    is_new = table["category"].str.contains("|".join(hidden))
    known = [path for path in sorted(PRODUCTS) if not any(name in path for name in hidden)]
    tree = lbrm.Hierarchy.from_paths(f"All > {path}" for path in known)
    brute = lbrm.study(
        lbrm.read(table[~is_new], label="category", split="part", hierarchy=tree), model="linear"
    )
    new_rows = table[is_new & (table["part"] == "test")]

    def on_new_rows(policy):
        answers = lbrm.predict(brute, new_rows, policy)["answer"]
        return answers, np.mean([each == "All" or nearest.startswith(each) for each in answers])

    present = shop.choose(alpha=1.6)
    found = lbrm.what_if(shop, present, hide=hidden, row_share=0.3)
    for rule, row in found.rules.iterrows():
        policy = brute.choose(rule, alpha=1.6)
        assert row.tolist() == pytest.approx([brute.score(policy).ha, on_new_rows(policy)[1]])
    answers, ha = on_new_rows(present)
    assert found.table["ha"]["present"] == pytest.approx(0.7 * brute.score(present).ha + 0.3 * ha)
    landings = found.landings
    assert landings.groupby("answer")["rows"].sum().to_dict() == answers.value_counts().to_dict()
    assert ((landings["outcome"] == "right") == (landings["answer"] == nearest)).all()


def test_price_lines_and_thresholds_follow_a_smaller_hierarchy(shop):
    def cost(*lines):
        prices = pd.DataFrame(lines, columns=["answer", "truth", "price"])
        policy = shop.choose("priced", parameter=1, prices=prices, **PRICES)
        return lbrm.what_if(shop, policy, hide="Hoses").table["cost"]["never_stop"]

    assert (
        cost(("Hoses", "Sport", 500)) == cost(("Sport", "Home", 10)) < cost(("Sport", "Home", 99))
    )
    assert lbrm.what_if(shop, shop.choose("th-tie"), hide="Home").retuned.rule.id == "th-tie"


def test_the_learning_curve_is_studies_of_fewer_rows(shop):
    policy, table = shop.choose(alpha=1.3), with_parts(shop, products())
    curve = lbrm.what_if(shop, policy, labels=True)
    assert list(curve.sizes) == [48, 96, 192, 384]
    assert curve.table["wtie"][384, "present"] == pytest.approx(shop.score(policy).wtie)
    half = smaller_studies(shop, shop.seed, Workers())[-1]
    kept = table["sku"].isin(half.dataset.extras["sku"])
    assert kept[shop.split.parts != TRAIN].all()
    brute = lbrm.study(lbrm.read(table[kept], label="category", split="part"), model="linear")
    assert curve.sizes[192].retuned == brute.choose(alpha=1.3)
    assert curve.last_gain.value == pytest.approx(
        brute.score(policy).wtie - shop.score(policy).wtie
    )


def test_imported_probabilities_can_only_be_reweighted():
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    study = lbrm.study(imported(tree, *known_probabilities(tree, 300, 0)))
    assert lbrm.what_if(study, mix={"Sport": 3}).effective_rows < len(study.test)
    for question in ({"unseen": 0.2}, {"labels": True}):
        with pytest.raises(lbrm.InputError, match="cannot be retrained"):
            lbrm.what_if(study, **question)


def test_the_command_gives_the_same(run, shop, shop_csv, tmp_path):
    table = (shop_csv, "--label", "category", "--model", "linear")
    found = run("what-if", *table, "--unseen", 0.2, "--json").json
    assert found["rules"] == lbrm.what_if(shop, unseen=0.2).rules.to_dict("index")
    lbrm.save(shop, saved := tmp_path / "shop.lbrm", policy := shop.promise(0.8), rows=False)
    expected = lbrm.what_if(shop, policy, mix={"Sport": 3}).policies["retuned"].figures()
    assert (
        run("what-if", saved, "--mix", "Sport=3", "--json").json["policies"]["retuned"] == expected
    )
    assert "without its rows" in run("what-if", saved, "--labels").error
    assert "is for a table" in run("what-if", saved, "--labels", "--id", "sku").error


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "ask one question"),
        ("--labels --unseen 0.2", "ask one question"),
        ("--unseen 20", "such as 0.2"),
        ("--unseen 0.9", "Hide fewer"),
        ("--unseen 0.2 --row-share 2", "between 0 and 1"),
        ("--mix Sport", "BRANCH=WEIGHT"),
        ("--mix Sprot=2", "Did you mean “Sport”?"),
        ("--mix Sport=-1", "between 0 and"),
        ("--mix Sport=nan", "between 0 and"),
        ("--mix Sport=0 --mix Home=0", "leaves no validation row"),
    ],
)
def test_bad_questions(run, shop_csv, options, words):
    assert words in run("what-if", shop_csv, "--label", "category", *options.split()).error
