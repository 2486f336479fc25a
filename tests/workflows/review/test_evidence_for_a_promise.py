"""What may judge a promise along the loop, and how often."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lbrm
from lbrm.core.looks import Look
from lbrm.core.promise import Promise
from tests.conftest import PROJECT
from tests.effort import effort
from tests.synthetic import PRODUCTS, products
from tests.workflows.review.team import decide, unlabelled


@pytest.mark.parametrize(
    ("accuracy", "confidence", "rows"), [(0.9, 0.95, 200), (0.7, 0.95, 800), (0.95, 0.8, 400)]
)
def test_a_look_after_every_single_label_stays_within_the_risk(accuracy, confidence, rows):
    """Exactly, for a setting whose true accuracy just misses the promise."""

    def chance_to_pass(look_at):
        by_errors, passed = np.ones(1), 0
        for seen in range(1, rows + 1):
            by_errors = np.convolve(by_errors, [accuracy, 1 - accuracy])
            asked = look_at(seen).test_of(Promise(accuracy, confidence))
            passes = (
                stats.binom.cdf(np.arange(seen + 1), seen, 1 - accuracy) <= 1 - asked.confidence
            )
            passed += by_errors[passes].sum()
            by_errors[passes] = 0
        return passed

    assert chance_to_pass(lambda seen: Look.at(seen, rows)) <= 1 - confidence
    assert chance_to_pass(lambda seen: Look()) > 2 * (1 - confidence)


@pytest.fixture(scope="module")
def start():
    study = lbrm.study(lbrm.read(products(900), label="category", id="sku"), model="linear")
    return replace(study, policy=study.promise(0.85))


@pytest.fixture(scope="module")
def audit(start):
    month = products(600, 1)
    return decide(lbrm.review(start, unlabelled(month), audit=400, limit=400), month)


def test_a_part_of_an_audit_gets_a_stricter_test_also_if_the_rest_was_deleted(start, audit):
    blank = audit.assign(decision=audit["decision"].where(audit.index < 200, ""))
    whole = lbrm.check(start, audit).assessment
    assert whole.verdict == whole.judged.verdict(Promise(0.85, 0.96), [])
    for half in (blank, audit[:200]):
        checked = lbrm.check(start, half)
        low = checked.assessment.judged.weighting.proportion(
            checked.assessment.judged.rows.wrong == 0, 0.998
        ).low
        assert checked.assessment.verdict.accuracy.low == pytest.approx(low)
        assert "stricter test" in " ".join(checked.notes)


def test_learning_from_a_part_of_an_audit_gets_the_stricter_test_and_keeps_it(
    start, audit, tmp_path
):
    half = lbrm.learn(start, audit[:200])
    assert half.validation.look.risk == pytest.approx(0.04)
    lbrm.save(half, tmp_path / "half.lbrm")
    assert lbrm.load(tmp_path / "half.lbrm").validation.look == half.validation.look
    as_if_whole = lbrm.learn(start, audit[:200].replace(r"-400-", "-200-", regex=True))
    assert half.policy.promise == as_if_whole.policy.promise
    assert half.policy.parameter > as_if_whole.policy.parameter
    assert lbrm.learn(half, audit).validation.look.risk == 0.8


def test_a_partly_labelled_sample_gets_the_stricter_test(start):
    sample = products(400, 2)
    sample.loc[100:, "category"] = None
    assert lbrm.check(start, sample).labelled.look.risk == pytest.approx(0.02)


def fresh_accuracy(study, fresh):
    answers = lbrm.predict(study, unlabelled(fresh))
    said = answers["answer"].where(answers["depth"] > 0, "")
    return np.mean(
        [true.startswith(each) for each, true in zip(said, fresh["category"], strict=True)]
    )


@pytest.mark.parametrize("kind", ["plain", "groups", "partial labels"])
def test_a_promise_holds_after_the_models_own_suggestions_were_accepted(kind):
    fresh, broken = products(3_000, 99).assign(maker=0), 0
    for seed in range(effort(usual=2, full=3)):
        table = products(1_200, seed).assign(maker=np.arange(1_200) // 2).drop(columns="blurb")
        if kind == "partial labels":
            table.loc[::7, "category"] = table["category"].str.split(" > ").str[0]
        options = {"group": "maker"} if kind == "groups" else {"ignore": "maker"}
        data = lbrm.read(table, label="category", id="sku", **options)
        study = lbrm.study(data, model="linear", seed=seed, jobs=1)
        queue = lbrm.audit(study).review(400)
        learned = lbrm.learn(
            study, queue.assign(decision=queue["answer"]), accuracy=0.9, rule="climbing"
        )
        assert learned.policy.promise
        broken += fresh_accuracy(learned, fresh) < 0.9
    assert not broken


def test_a_doubted_label_is_changed_and_never_judges_in_any_later_study(tmp_path):
    data = lbrm.read(products(), label="category", id="sku")
    study = lbrm.study(replace(data, weights=1.0 + np.arange(600) % 2), model="linear")
    queue = lbrm.audit(study).review(100)
    learned = lbrm.learn(study, queue.assign(decision=queue["answer"]))
    changed = np.flatnonzero(learned.dataset.labels != data.labels)
    assert len(changed) == 100
    assert np.isin(changed, study.test.rows).any()
    assert not learned.warnings

    month = products(60, 3)
    picked = lbrm.review(learned, unlabelled(month), learned.choose(alpha=1.9), audit=0)
    later = lbrm.learn(learned, decide(picked, month))
    lbrm.save(later, tmp_path / "with.lbrm")
    lbrm.save(later, tmp_path / "without.lbrm", rows=False)
    for each in (learned, later, *map(lbrm.load, tmp_path.glob("*.lbrm"))):
        assert np.array_equal(each.test.truth, study.test.truth)
        assert np.array_equal(each.validation.truth, study.validation.truth)
    edited = lbrm.audit(later).edit(move={"Spades": "Sport"}).study
    names = (np.array(each.hierarchy.names)[each.test.truth] for each in (edited, study))
    assert np.array_equal(*names)


def test_no_suggestion_for_a_training_row_depends_on_a_held_out_label():
    data = lbrm.read(products(), label="category", id="sku")
    data = replace(data, parts=data.split(0).parts)
    shuffled = np.where(data.parts == 0, data.labels, np.roll(data.labels, 1))
    found = (lbrm.audit(each, model="linear") for each in (data, replace(data, labels=shuffled)))
    one, other = (each.doubted.take(data.parts[each.doubted.rows] == 0) for each in found)
    assert len(one) > 20
    assert np.array_equal(one.rows, other.rows)
    assert np.array_equal(one.instead_probability, other.instead_probability)


def test_rows_that_helped_an_earlier_release_to_mend_labels_support_no_new_promise():
    released, month = PROJECT / "tests/fixtures/version-3", products(20, 7)
    mended = lbrm.load(released / "mended.lbrm")
    assert mended.policy.promise
    queue = decide(lbrm.review(mended, unlabelled(month), audit=5), month)
    starts = [(mended, queue), (released / "before-suspects.lbrm", released / "suspects.csv")]
    for learned in (lbrm.learn(*each) for each in starts):
        assert not learned.policy.promise
        assert "had a part in mending labels" in " ".join(learned.notes)


def test_a_new_id_never_changes_the_label_of_an_earlier_row_with_its_values(start):
    repeats = products(900)[:3].assign(sku=["new-1", "new-2", "new-3"], category="Sport > Balls")
    month = pd.concat([products(900, 4), repeats], ignore_index=True)
    queue = decide(lbrm.review(start, unlabelled(month), audit=903), month)
    decided = queue[queue["sku"].str.startswith("new") | (queue.index < 20)]
    learned = lbrm.learn(start, decided)
    assert np.array_equal(learned.dataset.labels[:900], start.dataset.labels)
    assert len(learned.dataset) == 900 + len(decided)


@pytest.mark.parametrize("columns", [0, 30])
@pytest.mark.parametrize("place", ["first", "beside the decision", "last", "in an old queue"])
def test_a_column_that_a_reviewer_added_is_no_feature(columns, place, tmp_path):
    month = products(90)
    month = month.assign(**{f"n{n}": month["price"] + n for n in range(columns)})
    queue = decide(lbrm.review(PRODUCTS, unlabelled(month), id="sku"), month)
    at = {"first": 0, "last": queue.shape[1]}.get(place, queue.columns.get_loc("decision") + 1)
    if place == "in an old queue":
        queue["queue_key"] = queue["queue_key"].str.rsplit("-", n=2).str[0]
    one, other = queue[:45].copy(), queue[45:].copy()
    one.insert(at, "initials", np.resize(["AB", "CD"], 45))
    one.insert(at, "minutes", np.arange(45) % 7)
    one.to_csv(tmp_path / "one.csv", index=False)
    learned = lbrm.learn(PRODUCTS, tmp_path / "one.csv", other, id="sku", model="linear")
    assert set(learned.spec.schema.names) == set(month) - {"sku", "category"}
    assert "“minutes”" in " ".join(learned.notes)
