"""Files that hold earlier rows, that correct a batch, or whose ids start anew."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from tests.workflows.review.team import JOBS, coded, job_titles, true_class


def month(rows, seed):
    random = np.random.default_rng(seed)
    return job_titles(rows, seed).assign(pay=[f"{x:.4f}" for x in random.gamma(2, 900, rows)])


@pytest.mark.parametrize("is_newest_first", [False, True])
def test_a_cumulative_export_without_ids_may_be_in_any_order_and_corrected(jobs, is_newest_first):
    february, march = month(600, 1), month(500, 2)
    lbrm.review(jobs, february, batch="february")
    once = february.index[~february["title"].str.lower().str.replace("  ", " ").duplicated(False)]
    february.loc[once[0], "title"] += "x"
    export = pd.concat([march, february] if is_newest_first else [february, march])
    with pytest.raises(lbrm.InputError, match="599 rows have the same values as rows of the batch"):
        lbrm.review(jobs, export, batch="march")
    lbrm.review(jobs, export, batch="march", cumulative=True)
    assert sorted(lbrm.code(jobs).table["pay"]) == sorted([*march["pay"], february["pay"][once[0]]])


def test_a_file_that_is_said_to_be_cumulative_and_is_not_keeps_its_rows(jobs, run):
    month(3_000, 1).to_csv("february.csv", index=False)
    found = run("review", jobs, "february.csv", "--cumulative", "--out", "q.csv", "--json").json
    assert "No row is left out" in found["warnings"][0]
    assert len(lbrm.code(jobs).table) == 3_000


def test_a_corrected_weight_keeps_the_batch_and_its_audit(jobs, run):
    rows = month(600, 1)
    rows.assign(pay=rows["pay"].mask(rows.index == 40)).to_csv("february.csv", index=False)
    lbrm.learn(jobs, coded(lbrm.review(jobs, "february.csv", limit=100)))
    assert "has none in 1 row" in run("totals", jobs, "--weight", "pay").error
    rows.to_csv("other.csv", index=False)
    with pytest.raises(lbrm.InputError, match="nothing tells whether they are those very rows"):
        lbrm.review(jobs, "other.csv")
    with pytest.raises(lbrm.InputError, match="has other rows"):
        lbrm.review(jobs, rows.drop(columns="pay"), batch="february")
    rows.to_csv("february.csv", index=False)
    assert "takes their cells" in run("review", jobs, "february.csv", "--out", "q.csv").err
    totals = lbrm.totals(jobs, weight="pay").table
    assert totals.query("depth == 1")["rows"].sum() == pytest.approx(
        rows["pay"].astype(float).sum()
    )
    assert [each["name"] for each in lbrm.inspect(jobs).figures()["batches"]][1:] == ["february"]


def log(rows, seed):
    """Its ids start at 0, and its answers are right four times in five."""
    table, random = job_titles(rows, seed), np.random.default_rng(seed)
    guesses = random.choice(list(JOBS), rows)
    answers = true_class(table["title"]).where(random.random(rows) < 0.8, guesses)
    return table.assign(id=np.arange(rows), answer=answers)


@pytest.fixture
def logged(jobs):
    rows = log(600, 0).assign(id=np.arange(600) + 9_000)
    rows["job"] = true_class(rows["title"])
    lbrm.new("logged", rows, label="job", hierarchy="classes.csv", answer="answer", id="id")
    return "logged"


def test_a_logs_decisions_do_not_move_to_next_months_rows_of_the_same_ids(logged):
    lbrm.learn(logged, coded(lbrm.review(logged, log(500, 1), batch="february", audit=500)))
    lbrm.review(logged, log(500, 2), batch="march", cumulative=False)
    remembered = lbrm.code(logged).table.query("source == 'remembered'")
    assert list(remembered["class"]) == list(true_class(remembered["title"]))
    assert len(remembered) < 10


def test_a_logs_answer_is_not_mistaken_for_ours_in_a_file_that_we_wrote(logged):
    rows, study = log(300, 1), lbrm.load(logged)
    cautious = study.choose("climbing", parameter=0.95)
    written = lbrm.predict(study, rows, cautious)
    assert (written["answer"] != written["input answer"]).any()
    again = lbrm.predict(study, written, study.policy)
    assert list(again["answer"]) == list(lbrm.predict(study, rows)["answer"])
