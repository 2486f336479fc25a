"""A study that is saved without its rows spells out nothing that only one row had."""

import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.models.classifiers import Forest
from lbrm.models.rare_terms import _classifier
from lbrm.studies.tour import TourStep
from tests.synthetic import products

PARTS = ["train"] * 200 + ["validation"] * 80 + ["test"] * 80
ROLES = {"blurb": "text", "shop": "category"}


def with_secrets(copies=1):
    table = products(360).assign(part=PARTS, client=np.arange(360) // 2)
    table.loc[:29, "blurb"] += [f" Qxz{chr(0x3B1 + row % 15)}j{row}" for row in range(30)]
    table.loc[0, ["blurb", "shop"]] = "steel Wozniacki", "Kvitfjell"
    return pd.concat([table, *[table.head(1)] * (copies - 1)], ignore_index=True)


def fit(table, model="quick", **options):
    table = table if options else table.drop(columns="client")
    data = lbrm.read(table, label="category", id="sku", split="part", roles=ROLES, **options)
    return lbrm.study(data, model=model)


def saved(study, path, policy=None, rows=False):
    lbrm.save(study, path, policy, rows=rows)
    with zipfile.ZipFile(path) as archive:
        return lbrm.load(path), archive.read("study.json").decode().lower()


@pytest.mark.parametrize(("model", "copies"), [("quick", 1), ("linear", 25), ("auto", 3)])
def test_it_holds_no_word_or_value_of_one_row(model, copies, tmp_path):
    study = fit(with_secrets(copies), model)
    whole, text = saved(study, tmp_path / "whole.lbrm", study.promise(0.8), rows=True)
    assert "wozniacki" in text
    bare, text = saved(whole, tmp_path / "bare.lbrm")
    for secret in ("wozn", "acki", "kvitfjell", "j17", "p0-000"):
        assert secret not in text
    assert "steel" in text
    assert bare.policy.promise == whole.policy.promise
    assert bare.score(bare.policy).wtie < study.score(whole.policy).wtie + 0.1
    rows = study.dataset.features.take(study.test.rows).frame()
    answers = bare.hierarchy.answer_paths[bare.test.answers(bare.policy)]
    assert lbrm.predict(bare, rows)["answer"].tolist() == answers.tolist()
    # Rows that have none of those terms keep their probabilities.
    if model == "linear":
        np.testing.assert_allclose(bare.outputs["test"], study.outputs["test"], atol=1e-5)
    again, _ = saved(bare, tmp_path / "again.lbrm")
    assert again.policy == bare.policy


def test_a_group_counts_as_one_row(tmp_path):
    table = with_secrets()
    table.loc[1, "blurb"] = "green Wozniacki"
    for options, is_held in (({}, True), ({"group": "client"}, False)):
        study = fit(table, "linear", **options)
        assert ("wozniacki" in saved(study, tmp_path / "s.lbrm", study.choose())[1]) == is_held


def test_rows_that_repeat_by_nature_keep_their_values(tmp_path):
    table = pd.DataFrame({"shop": ["north", "south", "web"] * 40, "kind": ["A", "B", "C"] * 40})
    study = lbrm.study(lbrm.read(table, label="kind"))
    bare, _ = saved(study, tmp_path / "s.lbrm", study.choose())
    assert lbrm.predict(bare, table.head(3))["answer"].tolist() == ["A", "B", "C"]


@pytest.mark.parametrize("role", ["category", "text"])
def test_a_model_may_lose_every_term(role, tmp_path):
    names = [chr(0x100 + 2 * row) * 3 for row in range(90)]
    table = pd.DataFrame({"name": names, "kind": ["A", "B", "C"] * 30})
    study = lbrm.study(lbrm.read(table, label="kind", roles={"name": role}))
    bare, _ = saved(study, tmp_path / "s.lbrm", study.choose())
    assert lbrm.predict(bare, table)["probability"].nunique() == 1


def test_a_forest_acts_as_if_the_lost_columns_were_zero():
    from sklearn.tree import DecisionTreeClassifier

    random = np.random.default_rng(0)
    inputs, kept = random.normal(size=(200, 4)), np.array([False, True, False, True])
    forest = Forest.from_tree(DecisionTreeClassifier().fit(inputs, inputs.argmax(axis=1)).tree_)
    np.testing.assert_array_equal(
        _classifier(forest, kept).probabilities(inputs[:, kept]),
        forest.probabilities(inputs * kept),
    )


def test_warnings_and_tours_quote_no_row(tmp_path):
    study = fit(with_secrets(), "linear")
    doubts = ("The column “blurb” has an odd cell: “Halep”.",)
    tour = (TourStep("Wozniacki’s steel, P0-00007, is hard", {"row": "0"}),)
    study = replace(study, dataset=replace(study.dataset, doubts=doubts), tour=tour)
    bare, text = saved(study, tmp_path / "s.lbrm", study.choose())
    assert "halep" not in text
    assert "The column “blurb” has an odd cell: “…”." in bare.warnings
    assert bare.tour[0].caption == "…’s steel, P0-…, is hard"


def test_a_study_that_was_saved_without_rows_before_loses_its_rarest_terms(tmp_path):
    table = with_secrets()
    table.loc[1:12, "shop"] = [f"lane {row}" for row in range(12)]
    study = fit(table, "linear")
    bare, _ = saved(study, tmp_path / "s.lbrm", study.promise(0.8))
    again, text = saved(replace(bare, model=study.model), tmp_path / "again.lbrm")
    assert "wozn" not in text
    assert "kvitfjell" not in text
    assert again.policy.promise is None
    assert any("Fit it again" in note for note in again.notes)


def test_a_copy_in_another_spelling_shares_no_word(tmp_path):
    table = with_secrets(3)
    table.loc[360:, "blurb"] = "STEEL WOZNIACKI", "steel Wozniacki."
    study = fit(table, "linear")
    assert "wozn" not in saved(study, tmp_path / "s.lbrm", study.choose())[1]
