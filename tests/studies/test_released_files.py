"""What releases b8c8526 and 51497e9 saved, with what they answered. It is never written again."""

import json
import shutil

import pytest

import lbrm
from lbrm.app.state import workspace
from tests.conftest import PROJECT
from tests.synthetic import PRODUCTS

FIXTURES = PROJECT / "tests/fixtures"
VERSION_3 = FIXTURES / "version-3"
EXPECTED = {
    f"{folder}/{name}": expected
    for folder in ("version-2", "version-3")
    for name, expected in json.loads((FIXTURES / folder / "expected.json").read_text()).items()
}


def facts_of(study):
    policy = study.policy
    promise, prices = policy.promise, policy.prices
    if promise:
        promise = [promise.accuracy, promise.confidence, promise.depth, promise.each_branch]
    if prices:
        lines = [[line.answer, line.truth, line.price] for line in prices.lines]
        prices = [prices.wrong, prices.review, lines]
    return {
        "model": study.model_name,
        "rows": len(study.dataset),
        "rule": policy.rule.id,
        "parameter": policy.parameter,
        "alpha": policy.alpha,
        "promise": promise,
        "prices": prices,
        "captions": [step.caption for step in study.tour],
        "test_answers": study.test.answers(policy).tolist(),
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_study_opens_whole_and_survives_being_saved_again(name, tmp_path):
    expected, opened = EXPECTED[name], lbrm.load(FIXTURES / f"{name}.lbrm")
    lbrm.save(opened, tmp_path / "again.lbrm")
    for study in (opened, lbrm.load(tmp_path / "again.lbrm")):
        facts, scores = facts_of(study), study.score(study.policy)
        assert facts == {key: expected[key] for key in facts}
        for metric, value in expected["scores"].items():
            assert getattr(scores, metric) == pytest.approx(value)
        if expected["new_rows"]:
            answers = lbrm.predict(study, FIXTURES / name.split("/")[0] / expected["new_rows"])
            assert answers["answer"].tolist() == expected["answers"]
            assert answers["probability"].tolist() == pytest.approx(
                expected["probabilities"], abs=1e-5
            )
            if "needs_review" in expected:
                assert answers["needs_review"].tolist() == expected["needs_review"]


def test_a_released_workspace_opens_with_its_policy_and_tour(tmp_path, monkeypatch):
    shutil.copytree(VERSION_3 / "workspace", tmp_path / "workspace")
    monkeypatch.setattr(workspace, "folder", tmp_path / "workspace")
    (key,) = workspace.listed()
    facts, expected = facts_of(workspace.load(key)), EXPECTED[f"version-3/workspace/{key}"]
    assert facts == {name: expected[name] for name in facts}
    assert facts["captions"] == ["Where we stop"]


@pytest.mark.parametrize(
    ("start", "queue", "learned"),
    [
        ("before-queue.lbrm", "queue.csv", "learned.lbrm"),
        ("before-queue.lbrm", "queue.xlsx", "learned.lbrm"),
        ("before-suspects.lbrm", "suspects.csv", "mended.lbrm"),
        (None, "first-queue.csv", "first-round.lbrm"),
    ],
)
def test_a_released_queue_gives_every_row_the_label_that_it_gave(start, queue, learned):
    if start:
        found = lbrm.learn(VERSION_3 / start, VERSION_3 / queue).dataset
    else:
        found = lbrm.learn(PRODUCTS, VERSION_3 / queue, id="sku", model="linear").dataset
    expected = lbrm.load(VERSION_3 / learned).dataset
    assert found.extras["sku"].tolist() == expected.extras["sku"].tolist()
    assert found.labels.tolist() == expected.labels.tolist()
