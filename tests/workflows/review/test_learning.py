"""The next study: its parts, its goal, its promise, and whether it is better."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.cli.diff import diff
from lbrm.core.goal import Goal
from lbrm.core.prices import Prices
from lbrm.core.promise import Promise
from lbrm.dataset.split import SET_ASIDE, TRAIN
from lbrm.io.tables.formats import read_table
from lbrm.studies.handout import Handout
from lbrm.workflows.review.queue import queue_of_own_rows
from tests.synthetic import products, swatches, zipped
from tests.workflows.check.test_verdicts import TREE, scored, shuffled_labels, study_of
from tests.workflows.review.team import decide, unlabelled

NEW = products(900, 1)


@pytest.fixture(scope="module")
def plain():
    return lbrm.study(lbrm.read(products(), label="category"), model="linear")


def month(study, table=NEW, **options):
    return decide(lbrm.review(study, unlabelled(table), **options), table)


def test_audit_rows_are_held_out_and_the_rest_train(plain):
    study = replace(plain, policy=plain.promise(0.85))
    done = month(study)
    learned = lbrm.learn(study, done)
    parts = pd.Series(learned.split.parts, learned.dataset.extras["sku"])
    np.testing.assert_array_equal(parts[:600], study.split.parts)
    assert list(parts[done["sku"]] == TRAIN) == list(~done["audit"])
    assert (str(learned.policy.basis), learned.model_name) == ("150 audit rows", "linear")
    assert lbrm.check(learned, done).figures()["labelled_rows"] == 50


def test_the_goal_stays_unless_an_option_changes_a_term(plain, run, tmp_path):
    goal = Goal("best", 1.3, Prices(9, 2, (), "€"), Promise(0.7, 0.9, each_branch=True))
    lbrm.save(plain, old := tmp_path / "old.lbrm", plain.tune(goal))
    month(lbrm.load(old)).to_csv(queue := tmp_path / "q.csv", index=False)
    for flags, terms in (
        ([], {}),
        (["--price-wrong", 20], {"prices": Prices(20, 2)}),
        (["--confidence", 0.8], {"promise": Promise(0.7, 0.8, each_branch=True)}),
    ):
        assert not run("learn", old, queue, *flags, "--out", tmp_path / "new.lbrm").error
        policy = lbrm.load(tmp_path / "new.lbrm").policy
        assert (policy.goal, policy.prices.currency) == (replace(goal, **terms), "€")
    by_hand = replace(plain, policy=plain.choose(parameter=7.0))
    assert lbrm.learn(by_hand, queue).policy == by_hand.policy
    assert "first round" in run("learn", old, queue, "--id", "sku", "--out", tmp_path / "x").error


def test_a_short_audit_also_uses_the_earlier_validation_rows_and_says_so(plain):
    study = replace(plain, policy=plain.promise(0.85))
    learned = lbrm.learn(study, month(study, audit=40))
    assert (learned.policy.promise, learned.policy.basis.rows) == (study.policy.promise, 126)
    assert "also rests on 96 earlier validation rows" in " ".join(learned.notes)


def test_a_promise_that_needs_more_rows_is_remembered_until_they_come(plain, tmp_path):
    study = replace(plain, policy=plain.choose("climbing"))
    waiting = lbrm.learn(study, month(study, audit=20), accuracy=0.98)
    lbrm.save(waiting, tmp_path / "s.lbrm")
    waiting = lbrm.load(tmp_path / "s.lbrm")
    assert waiting.policy.promise is None
    assert "about 811 more audit rows" in " ".join(waiting.notes)
    assert "One of 98% was wanted" in waiting.warnings[-1]
    later = lbrm.learn(waiting, month(waiting, products(900, 2), audit=811))
    assert later.policy.promise.accuracy == 0.98


def test_skipped_audit_rows_cost_the_promise_until_they_are_decided(plain):
    study = replace(plain, policy=plain.promise(0.85))
    done = month(study)
    half = lbrm.learn(study, done.assign(decision=done["decision"][::2]))
    assert (half.policy.promise, half.rounds[-1].skipped) == (None, 99)
    with pytest.raises(lbrm.InputError, match="Skipped audit rows count as wrong"):
        half.promise(0.85)
    whole = lbrm.learn(half, done)
    assert (whole.policy.promise, whole.rounds[-1].skipped) == (study.policy.promise, 0)


@pytest.mark.parametrize("top_k", [False, True])
def test_an_imported_model_stays_and_its_promise_follows_a_changed_world(top_k):
    def table(rows, seed):
        full = scored(rows, seed).assign(sku=[f"{seed}-{row}" for row in range(rows)])
        if not top_k:
            return full
        scores = full.drop(columns=["label", "sku"]).to_dict("records")
        best = [json.dumps(sorted(row.items(), key=lambda pair: -pair[1])[:4]) for row in scores]
        return full[["sku", "label"]].assign(best=best)

    study = study_of(table(2_000, 0), id="sku")
    study = replace(study, policy=study.promise(0.85, rule="climbing"))
    later, fresh = (shuffled_labels(table(3_000, seed), 0.3) for seed in (1, 2))
    queue = lbrm.review(study, later.drop(columns="label"), audit=400, limit=500)
    done = decide(queue, later, truth="label")
    learned = lbrm.learn(study, done)
    assert learned.model is study.model
    assert np.count_nonzero(learned.split.parts == SET_ASIDE) == 100
    assert (lbrm.check(study, fresh).promise, lbrm.check(learned, fresh).promise) == (
        "broken",
        "held",
    )
    assert lbrm.diff(study, learned).figures()["rows"] == len(learned.test)
    short = lbrm.learn(study, done.assign(decision=done["decision"][:80]))
    assert short.policy.promise is None
    assert "earlier promise is broken" in " ".join(short.notes)


def test_a_group_stays_in_one_part_and_picked_rows_judge_nothing(tmp_path):
    def table(seed):
        return products(900, seed).assign(lot=[f"{seed}-{row // 3}" for row in range(900)])

    study = lbrm.study(lbrm.read(table(0), label="category", group="lot"), model="linear")
    study = replace(study, policy=study.promise(0.7))
    done = month(study, table(1), audit=100)
    assert done["lot"][:100].is_unique
    lbrm.save(lbrm.learn(study, done), tmp_path / "s.lbrm")
    learned = lbrm.load(tmp_path / "s.lbrm")
    rows = learned.dataset.extras.assign(part=learned.split.parts, group=learned.dataset.groups)
    assert rows.groupby("lot")["group"].nunique().eq(1).all()
    assert rows["group"].nunique() == rows["lot"].nunique()
    assert rows[rows["part"] != SET_ASIDE].groupby("lot")["part"].nunique().eq(1).all()
    picked = rows[rows["sku"].isin(done["sku"][100:])]
    assert set(picked["part"]) == {TRAIN, SET_ASIDE}
    with pytest.raises(lbrm.InputError, match="“lot”"):
        lbrm.review(study, unlabelled(NEW))


def test_weights_stay_and_a_study_without_rows_is_refused(plain, tmp_path):
    weights = np.linspace(0.5, 1.5, 600)
    study = replace(plain, dataset=replace(plain.dataset, weights=weights), policy=plain.choose())
    learned = lbrm.learn(study, done := month(study, limit=50))
    np.testing.assert_array_equal(learned.dataset.weights, [*weights, *[1] * 50])
    lbrm.save(study, tmp_path / "bare.lbrm", rows=False)
    assert list(month(lbrm.load(tmp_path / "bare.lbrm"), limit=50)["sku"]) == list(done["sku"])
    with pytest.raises(lbrm.InputError, match="without its rows"):
        lbrm.learn(tmp_path / "bare.lbrm", done)


def test_a_studys_own_labels_are_mended_in_place(plain):
    rows = np.array([plain.split.rows("train")[0], plain.test.rows[0]])
    queue = queue_of_own_rows(plain, rows, "", np.full((2, 3), ""))
    done = queue.rows.frame.assign(decision="Sport")
    learned = lbrm.learn(plain, done)
    assert list(np.flatnonzero(learned.dataset.labels != plain.dataset.labels)) == sorted(rows)
    assert "asked about 1 held-out row" in " ".join(learned.notes)
    other = lbrm.study(lbrm.read(NEW, label="category"), model="linear")
    with pytest.raises(lbrm.InputError, match="another study"):
        lbrm.learn(other, done)


@pytest.mark.parametrize(
    ("source", "out"), [("new", "q.xlsx"), ("new.zip", "q.csv"), ("new.zip", "q.zip")]
)
def test_the_loop_works_for_pictures(run, tmp_path, source, out):
    names = {f"{n}.png": (path, content) for n, (path, content) in enumerate(swatches().items())}
    truth = {name: path.split("/")[1] for name, (path, _) in names.items()}
    (tmp_path / "new").mkdir()
    (tmp_path / "out").mkdir()
    for name, (_, content) in names.items():
        (tmp_path / "new" / name).write_bytes(content)
    (tmp_path / "new.zip").write_bytes(zipped({name: each[1] for name, each in names.items()}))
    start = tmp_path / "classes.txt"
    start.write_text("Warm > Red\nWarm > Yellow\nCool > Blue\n")
    path, rows = tmp_path / "out" / out, tmp_path / source
    for number, limit in enumerate((24, 12)):
        assert not run("review", start, rows, "--rows", limit, "--out", path).error
        table = read_table(path, expected=["decision"])
        done = table.frame.assign(decision=table.frame["picture"].str.split("/").str[-1].map(truth))
        assert (len(done), done.shape[1] < 11) == (limit, True)
        if out == "q.zip":
            Handout(done, "picture", table.folder).save(path := tmp_path / f"done{number}.zip")
        else:
            (done.to_csv if out == "q.csv" else done.to_excel)(path, index=False)
        assert not run("learn", start, path, "--out", tmp_path / f"{number}.lbrm").error
        start = tmp_path / f"{number}.lbrm"
    study = lbrm.load(start)
    assert len(set(study.dataset.thumbnails)) == len(study.dataset) == 36
    assert study.score(study.choose("std")).ha == 1
    assert "would be lost" in run("check", start, rows, "--sample", 5, "--out", path).error
    path = path.with_stem("sample")
    for _ in range(2):
        assert not run("check", start, rows, "--sample", 5, "--out", path).error
    sample = lbrm.predict(study, path)
    assert (len(sample), set(sample["warning"]), sample.shape[1] < 20) == (5, {""}, True)


def test_diff_is_the_paired_difference_on_rows_that_neither_used(plain, run, tmp_path):
    old = replace(plain, policy=plain.choose("rej-rt"))
    new = lbrm.learn(old, month(old, limit=300), rule="lbrm")
    tested = pd.concat([products(), NEW]).set_index("sku").loc[new.dataset.titles(new.test.rows)]
    before, after = (lbrm.predict(each, tested)["answer"] for each in (old, new))

    def errors(answers):
        pairs = zip(answers, tested["category"], strict=True)
        steps = [({*a.split(" > ")} - {"All"}) ^ {*y.split(" > ")} for a, y in pairs]
        return np.array(list(map(len, steps)))

    gaps = errors(after) - errors(before)
    for study, name in ((old, "old"), (new, "new")):
        lbrm.save(study, tmp_path / f"{name}.lbrm")
    files = tmp_path / "old.lbrm", tmp_path / "new.lbrm"
    found = run("diff", *files, "--json", "--fail-if-worse").json
    assert (found["verdict"], found["rows"]) == ("better", 170)
    assert found["difference"] == pytest.approx(gaps.mean())
    assert found["margin"] == pytest.approx(1.974 * gaps.std(ddof=1) / 170**0.5, rel=1e-3)
    assert [each["text"] for each in found["changes"]] == list(tested["blurb"][before != after])
    with pytest.raises(SystemExit, match="1"):
        diff.main([*map(str, files[::-1]), "--fail-if-worse"])
    assert "no clear difference" in run("diff", files[0], files[0]).out


def test_diff_leaves_out_what_either_study_used(plain, tmp_path):
    other = lbrm.study(plain.dataset, model="linear", seed=1)
    assert list(lbrm.diff(plain, other).rows) == list(
        np.intersect1d(plain.test.rows, other.test.rows)
    )
    retuned = lbrm.check(plain, products().iloc[plain.test.rows[:80]], plain.choose()).retune()
    assert len(lbrm.diff(plain, plain, plain.choose(), retuned).rows) == 40
    for study, name in ((plain, "a.lbrm"), (other, "b.lbrm")):
        lbrm.save(study, tmp_path / name, study.choose(), rows=False)
    assert len(lbrm.diff(lbrm.load(tmp_path / "a.lbrm"), plain).rows) == 120
    with pytest.raises(lbrm.InputError, match="no test row in common"):
        lbrm.diff(lbrm.load(tmp_path / "a.lbrm"), lbrm.load(tmp_path / "b.lbrm"))


def test_diff_pairs_two_imported_models_by_their_rows():
    sharp = scored(1_000, 0)
    blunt = sharp.assign(**sharp[list(TREE.paths[TREE.leaves])][::-1].reset_index(drop=True))
    assert lbrm.diff(study_of(sharp), study_of(blunt)).verdict == "worse"


def test_one_answer_has_its_candidates_and_reason_and_still_unpacks(plain):
    predictor, rows = plain.predictor(plain.promise(0.85)), unlabelled(NEW[:30])
    expected = lbrm.predict(plain, rows, predictor.policy)
    for row, own in zip(rows.to_dict("records"), expected.to_dict("records"), strict=True):
        answer = pickle.loads(pickle.dumps(predictor.answer(row)))
        path, _, _, needs_review, _ = answer
        assert (path, answer.reason) == (own["answer"], own["reason"])
        candidates = [own[f"candidate_{rank}"] for rank in (1, 2, 3)]
        assert [each.path for each in answer.candidates] == list(filter(None, candidates))
        assert bool(answer.candidates) == needs_review
