from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.core.intervals import Weighting, margin_of
from lbrm.models import logistic
from lbrm.workflows.report.failures import by_branch
from tests.synthetic import products


@pytest.fixture(scope="module")
def table():
    return products()


@pytest.fixture(scope="module")
def fivefold(table):
    """Every product five times."""
    repeated = table.assign(product=[f"p{at}" for at in range(len(table))]).loc[
        table.index.repeat(5)
    ]
    return lbrm.study(lbrm.read(repeated, label="category", group="product"))


def test_a_group_stays_in_one_part_and_one_fold(fivefold, tmp_path):
    groups = fivefold.dataset.groups
    assert "product" not in fivefold.spec.columns
    for parts in (fivefold.split.parts, logistic.folds_of(fivefold.dataset.labels, 3, 0, groups)):
        assert pd.Series(parts).groupby(groups).nunique().eq(1).all()
        assert len(set(parts)) == 3
    lbrm.save(fivefold, tmp_path / "s.lbrm", fivefold.choose(), rows=False)
    np.testing.assert_array_equal(lbrm.load(tmp_path / "s.lbrm").test.groups, fivefold.test.groups)


@pytest.mark.parametrize("model", ["linear", "auto"])
def test_every_inner_fold_is_drawn_by_group(table, monkeypatch, model):
    data = lbrm.read(
        table.head(120).assign(pair=np.arange(120) // 2), label="category", group="pair"
    )
    folds_of, calls = logistic.folds_of, []

    def spy(classes, number, seed, groups=None):
        calls.append(groups is not None)
        return folds_of(classes, number, seed)

    monkeypatch.setattr(logistic, "folds_of", spy)
    lbrm.study(data, model=model)
    assert set(calls) == {True}


def test_repeating_rows_narrows_no_interval_and_buys_no_promise(fivefold):
    values = np.random.default_rng(0).normal(size=40)
    grouped = Weighting.of(200, groups=np.arange(40).repeat(5))
    assert grouped.mean(values.repeat(5)).margin == pytest.approx(margin_of(values))
    data, first = fivefold.dataset, np.arange(0, len(fivefold.dataset), 5)
    once = lbrm.Study(
        replace(data.take(first), groups=None),
        replace(fivefold.split, parts=fivefold.split.parts[first]),
        fivefold.model,
        "linear",
        0,
        {},
    )
    policy = fivefold.promise(0.8)
    assert policy.parameter == pytest.approx(once.promise(0.8).parameter)
    columns = ["ha_low", "ha_high", "wtie_margin"]
    pd.testing.assert_frame_equal(
        *(by_branch(s, policy, 0.8, 1)[columns] for s in (fivefold, once))
    )


def test_a_given_split_that_cuts_through_a_group_is_refused(table):
    marked = table.assign(who="one", part=["test"] + ["train"] * (len(table) - 1))
    with pytest.raises(lbrm.InputError, match="its group also has test rows"):
        lbrm.study(lbrm.read(marked, label="category", group="who", split="part"))


@pytest.mark.parametrize("shares", ["80,10,10", "80% / 10% / 10%", (0.8, 0.1, 0.1)])
def test_shares_set_the_sizes(table, shares):
    sizes = np.bincount(lbrm.read(table, label="category", shares=shares).split(0).parts)
    assert sizes == pytest.approx(len(table) * np.array([0.8, 0.1, 0.1]), abs=1)


@pytest.mark.parametrize("shares", ["80,20", "80,20,0", "50,10,10", "a,b,c", "nan,1,1"])
def test_shares_that_make_no_sense_are_refused(table, shares):
    with pytest.raises(lbrm.InputError, match="add up to 100"):
        lbrm.read(table, label="category", shares=shares)


def test_known_rows_keep_their_part_and_the_two_studies_compare(run, table, tmp_path):
    known = len(table) - 100
    old = lbrm.study(lbrm.read(table.head(known), label="category"))
    lbrm.save(old, tmp_path / "old.lbrm", old.choose())
    order = np.random.default_rng(0).permutation(len(table))
    table.iloc[order].to_csv(tmp_path / "more.csv", index=False)
    options = ["--label", "category", "--split-like", tmp_path / "old.lbrm"]
    assert not run("fit", tmp_path / "more.csv", *options, "--out", tmp_path / "new.lbrm").error
    new = lbrm.load(tmp_path / "new.lbrm")
    parts = new.split.parts[np.argsort(order)]
    np.testing.assert_array_equal(parts[:known], old.split.parts)
    assert np.bincount(parts[known:]) == pytest.approx([64, 16, 20], abs=1)
    found = lbrm.diff(old, new)
    assert len(found.rows) == len(new.test) > len(old.test)
    rows, policies = table.iloc[order[new.test.rows]], (old.choose(), new.policy)
    before, after = (
        lbrm.predict(s, rows, p)["answer"] for s, p in zip((old, new), policies, strict=True)
    )
    assert len(found.changes) == (before != after).sum() > 0
