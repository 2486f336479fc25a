"""Rows that are unlike the training rows go to review, by every way of answering."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import lbrm
from lbrm.core.hierarchy import ROOT
from lbrm.core.policy import staircase_of
from lbrm.core.rules import RULES
from lbrm.dataset.features import Features
from lbrm.dataset.spec import TableSpec
from lbrm.models.novelty import Novelty

CLASSES = np.array(["A > X", "A > Y", "B > Z", "B > W"])
COLUMNS = list("abcdefgh")
UNLIKE = "unlike the training rows"


def measurements(rows, seed=0, gaps=0.0):
    random = np.random.default_rng(seed)
    kind = np.arange(rows) % 4
    centres = np.random.default_rng(9).normal(size=(4, 8))
    numbers = np.exp(0.4 * (centres[kind] + random.normal(0, 0.6, (rows, 8))) + np.arange(8))
    numbers[random.random(numbers.shape) < gaps] = np.nan
    return pd.DataFrame(numbers, columns=COLUMNS).assign(kind=CLASSES[kind])


def damaged(table, factor, columns=COLUMNS[::2]):
    return table.assign(**{name: table[name] * factor for name in columns})


@pytest.fixture(scope="module", params=["quick", "linear"])
def study(request):
    return lbrm.study(lbrm.read(measurements(900, gaps=0.03), label="kind"), model=request.param)


@pytest.mark.parametrize("factor", [1000, 0.001, 10, 0.1, 28.35])
def test_half_the_columns_in_another_unit(study, factor):
    found = lbrm.predict(study, damaged(measurements(100, 1), factor), study.promise(0.9))
    assert found["needs_review"].all()
    assert (found["depth"] == 0).all()
    assert found["reason"].str.contains(UNLIKE).all()
    cause = f"{UNLIKE}: too large or too small in" if factor < 1 else "far outside the .*:"
    assert found["warning"].str.match(f"{cause} [aceg]").all()


def test_all_but_one_blank(study):
    rows = damaged(measurements(50, 1), np.nan, COLUMNS[1:])
    found = lbrm.predict(study, rows, study.choose("std"))
    assert found["needs_review"].all()
    assert found["warning"].str.match(f"{UNLIKE}: blank in .* and 4 more").all()


def test_foods_in_another_unit(foods):
    rows = foods.dataset.features.take(foods.test.rows).frame()
    for factor in (1000, 0.001):
        new = damaged(rows, factor, rows.columns[:6])
        assert lbrm.predict(foods, new, foods.promise(0.95))["needs_review"].mean() > 0.98
    assert len(foods.model.unlike(foods.dataset.features.take(foods.test.rows))) < 0.005 * len(rows)


@pytest.mark.parametrize(("gaps", "blank"), [(0, np.nan), (0.6, np.nan), (0.05, -99999)])
def test_ordinary_rows_and_usual_gaps_are_untouched(gaps, blank):
    table, new = (measurements(1500, seed, gaps).fillna(blank) for seed in (0, 1))
    study = lbrm.study(lbrm.read(table, label="kind"), model="linear")
    assert lbrm.predict(study, new, study.choose("std"))["needs_review"].mean() < 0.005


def test_a_total_that_is_not_the_sum_of_its_parts():
    table = measurements(600)
    table["total"] = table["g"] * 3 + table["h"]
    study = lbrm.study(lbrm.read(table, label="kind"), model="linear")
    least, greatest = table["total"].idxmin(), table["total"].idxmax()
    rows = table.loc[[least, least]].assign(total=table["total"][[least, greatest]].tolist())
    found = lbrm.predict(study, rows, study.choose("std"))
    assert found["warning"].tolist() == ["", f"{UNLIKE}: numbers that do not add up"]


def test_a_row_alone_is_answered_as_in_a_batch_and_as_by_a_study_without_rows(study, tmp_path):
    clean = measurements(6, 1)[COLUMNS]
    rows = pd.concat([clean, damaged(clean, 1000), damaged(clean, np.nan, COLUMNS[1:])])
    lbrm.save(study, tmp_path / "s.lbrm", policy := study.choose("std"), rows=False)
    predictor = lbrm.load(tmp_path / "s.lbrm").predictor()
    alone = [predictor.answer(row) for row in rows.to_dict("records")]
    found = lbrm.predict(study, rows, policy)[["answer", "needs_review", "warning", "reason"]]
    assert [
        [a.path, a.needs_review, a.warning, a.reason] for a in alone
    ] == found.to_numpy().tolist()
    assert found["needs_review"].tolist() == [False] * 6 + [True] * 12


@pytest.mark.parametrize("model", ["quick", "linear", GaussianNB()])
def test_held_out_figures_agree_with_predict(model, tmp_path):
    test = pd.concat([measurements(40, 1), damaged(measurements(20, 2), 1000)])
    table = pd.concat([measurements(400).assign(part=""), test.assign(part="test")])
    study = lbrm.study(lbrm.read(table, label="kind", split="part"), model=model)
    lbrm.save(study, tmp_path / "s.lbrm", study.choose(), rows=False)
    bare = lbrm.load(tmp_path / "s.lbrm")
    for policy in map(study.choose, RULES):
        answers = study.test.answers(policy)
        assert (answers[40:] == ROOT).all()
        assert (bare.test.answers(policy) == answers).all()
        found = lbrm.predict(study, test, policy)["answer"]
        assert found.tolist() == study.hierarchy.answer_paths[answers].tolist()


def test_the_other_rows_keep_their_stairs(study):
    (beliefs,) = study.test.beliefs()
    beliefs.unlike = np.array([0, 5, len(beliefs) - 1])
    for parameter in (0, 0.3, 2, 50):
        expected = RULES["lbrm"].staircase(beliefs).at(parameter)
        expected[beliefs.unlike] = ROOT
        assert (staircase_of(RULES["lbrm"], beliefs).at(parameter) == expected).all()


def test_the_queue_and_the_estimator(study):
    rows = damaged(measurements(30, 1), 1000)[COLUMNS]
    assert len(lbrm.review(study, rows, study.choose("std"), audit=0)) == 30
    table = measurements(300)
    classifier = lbrm.LBRMClassifier("linear", rule="std").fit(table[COLUMNS], table["kind"])
    assert set(classifier.predict(rows)) == {classifier.hierarchy_.answer_paths[ROOT]}


@pytest.mark.parametrize("columns", [1, 2, 3, 5])
def test_small_tables_tell_another_unit_from_an_ordinary_row(columns):
    ordinary, other = [], []
    for seed in range(10):
        trained, new = np.random.default_rng(seed).lognormal(size=(2, 60, columns))
        novelty = Novelty.fit(Features.from_numbers(trained), TableSpec())
        ordinary.append(len(novelty.reasons(Features.from_numbers(new))) / 60)
        new[:, : max(1, columns // 2)] *= 1000
        other.append(len(novelty.reasons(Features.from_numbers(new))) / 60)
    assert np.mean(ordinary) < 0.01
    assert np.mean(other) > 0.9


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_counting_first_finds_the_rows_that_scoring_all_would(dtype):
    random = np.random.default_rng(0)
    trained, new = random.lognormal(size=(2, 5_000, 60)).astype(dtype)
    trained[:50, 3] = new[:50, 3] = -999
    new *= np.where(random.random(new.shape) < 0.1 * random.random((5_000, 1)), 1000, 1)
    new[random.random(new.shape) < 0.3 * random.random((5_000, 1))] = np.nan
    novelty, given = Novelty.fit(Features.from_numbers(trained), TableSpec()), new.copy()
    found = novelty.reasons(Features.from_numbers(new))
    np.testing.assert_array_equal(new, given)
    new[new == -999] = np.nan
    is_odd = novelty.magnitudes.scores(new).sum(axis=1) > novelty.magnitudes.limit + 1e-9
    is_gappy = novelty.gaps.scores(np.isnan(new)).sum(axis=1) > novelty.gaps.limit + 1e-9
    assert min((is_odd & ~is_gappy).sum(), is_gappy.sum(), (~is_odd & ~is_gappy).sum()) > 100
    assert sorted(found) == np.flatnonzero(is_odd | is_gappy).tolist()
