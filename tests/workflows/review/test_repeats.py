"""Rows with the same values: one line, one decision, and an audit that stays random."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.dataset.split import TRAIN
from lbrm.studies.queue_keys import Key, audit_sample, learned_keys
from tests.effort import effort
from tests.workflows.review.team import JOBS, TITLES, coded, job_titles, true_class


def plain(titles):
    return titles.str.lower().str.split().str.join(" ")


@pytest.fixture
def jobs(tmp_path):
    """After a first month."""
    lbrm.new(folder := tmp_path / "jobs", list(JOBS), model="linear", rule="climbing")
    queue = lbrm.review(folder, job_titles(1_500, 0), batch="january", limit=350)
    lbrm.learn(folder, coded(queue), accuracy=0.85)
    return folder


def test_a_line_stands_for_all_its_rows_and_the_audit_counts_each_draw():
    rows = job_titles(1_500, 0)
    queue = lbrm.review(list(JOBS), rows)
    sizes = plain(rows["title"]).value_counts()
    assert dict(zip(plain(queue["title"]), queue["rows"], strict=True)) == sizes.to_dict()
    keys = [Key.parse(each) for each in queue["queue_key"]]
    drawn = {
        draw: title for key, title in zip(keys, queue["title"], strict=True) for draw in key.draws
    }
    expected = rows["title"].iloc[np.random.default_rng(0).permutation(1_500)[:200]]
    assert list(plain(pd.Series(drawn).sort_index())) == list(plain(expected))
    assert list(queue["queue_key"]) == sorted(queue["queue_key"])
    assert queue["rows"][~queue["audit"]].is_monotonic_decreasing


def test_a_team_that_stops_early_has_the_draws_up_to_there():
    first, second = Key("q", True, 1, "s", 0, rows=9, later_draws=(3, 7)), Key("q", True, 2, "s", 1)
    assert [key.place for _, key in audit_sample([first, second])] == [1, 3, 2]


@pytest.mark.parametrize("has_project", [True, False])
def test_a_decided_audit_of_repeats_has_no_skips_and_no_drift(jobs, has_project):
    start, rows = jobs if has_project else lbrm.load(jobs), job_titles(1_500, 1)
    queue = lbrm.review(start, rows)
    assert not any("Left out" in each for each in queue.attrs["notes"])
    checked = lbrm.check(lbrm.load(jobs), coded(queue)).figures()
    assert (checked["labelled_rows"], checked["left_out"]) == (200, 0)
    earlier = len(lbrm.load(jobs).dataset)
    learned = lbrm.learn(start, coded(queue))
    assert learned.rounds[-1].skipped == 0
    assert np.count_nonzero(learned.split.parts[earlier:] > TRAIN) == 200
    assert learned.policy.promise
    assert learned.policy.basis.origin == "audit"


def test_a_decision_is_remembered_but_an_audit_asks_again_blind(jobs):
    decided = set(plain(lbrm.labels(jobs)["title"]))
    rows = job_titles(1_500, 1)
    queue = lbrm.review(jobs, rows, batch="february")
    is_known = plain(queue["title"]).isin(decided)
    assert is_known[queue["audit"]].any()
    assert not is_known[~queue["audit"]].any()
    assert set(queue["answer"][queue["audit"]]) == {""}
    february = lbrm.inspect(jobs).figures()["batches"][1]
    assert february["decided_rows"] == plain(rows["title"]).isin(decided).sum() > 700


def test_a_text_trains_only_if_it_was_chosen_from_the_other_rows_too(jobs):
    study, rows = lbrm.load(jobs), job_titles(3_000, 1)
    queue = lbrm.review(jobs, rows, study.choose("rej-rt"), batch="february", audit=600)
    keys = pd.Series([Key.parse(each) for each in queue["queue_key"]])
    ranks = keys.map(lambda key: key.rank if key.is_audit else key.place)
    learned = lbrm.learn(jobs, coded(queue)[queue["audit"] | (ranks <= 100)])
    parts = learned.split.parts
    trained = {key.row for row, key in learned_keys(learned.dataset).items() if parts[row] == TRAIN}
    trains = keys.map(lambda key: key.row in trained)
    assert trains[ranks.between(1, 100)].all()
    assert (queue["audit"] & ranks.between(1, 100)).any()
    assert (queue["audit"] & (ranks > 120)).any()
    assert not trains[(ranks == 0) | (ranks > 120)].any()


def test_a_batch_that_was_repeated_whole_is_audited_once(jobs):
    once = pd.DataFrame({"title": TITLES.index[2_000:2_400]})
    queue = lbrm.review(jobs, pd.concat([once] * 3), batch="thrice")
    assert queue["audit"].sum() == 200
    learned = lbrm.learn(jobs, coded(queue))
    titles = learned.dataset.features.words["title"]
    assert titles[len(lbrm.load(jobs / "round-1.lbrm").dataset) :].is_unique


def test_a_promise_holds_on_rows_as_people_draw_them_over_seeds_and_rounds(tmp_path):
    chances = 1 / np.arange(1, len(TITLES) + 1)
    everything, accuracies = pd.DataFrame({"title": TITLES.index}), []
    seeds = effort(usual=3, full=6)
    for seed in range(seeds):
        folder = tmp_path / str(seed)
        lbrm.new(folder, list(JOBS), model="linear", rule="climbing", accuracy=0.9, seed=seed)
        for month in range(3):
            rows = job_titles(1_200, 100 * seed + month)
            queue = lbrm.review(folder, rows, batch=str(month), limit=300, seed=seed)
            study = lbrm.learn(folder, coded(queue))
            answers = lbrm.predict(study, everything)
            said = answers["answer"].where(answers["depth"] > 0, "")
            right = list(map(str.startswith, true_class(everything["title"]), said))
            if study.policy.promise:
                accuracies.append(np.average(right, weights=chances))
    assert len(accuracies) >= 2.5 * seeds
    assert np.count_nonzero(np.array(accuracies) < 0.9) <= seeds / 3


def test_texts_that_the_model_has_learned_raise_no_drift_alarm_and_new_classes_do():
    false = true = 0
    for seed in range(draws := effort(usual=5, full=20)):
        rows = job_titles(1_500, seed)
        rows["job"] = true_class(rows["title"])
        study = lbrm.study(lbrm.read(rows, label="job", roles={"title": "text"}), model="linear")
        new, policy = job_titles(600, 100 + seed), study.choose()
        false += lbrm.check(study, new, policy).drift
        new.loc[::4, "title"] = [f"farmer {number}" for number in range(150)]
        true += lbrm.check(study, new, policy).drift
    assert (false <= draws / 5, true) == (True, draws)
    known = pd.DataFrame({"title": [TITLES.index[0]] * 30})
    assert not lbrm.check(study, known, policy).drift
