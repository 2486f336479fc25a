"""Each caption of the ready tour says what its own screen shows."""

import re
from dataclasses import replace

import numpy as np
import pytest

import lbrm
from lbrm.core.metrics import Outcome
from lbrm.explorer import own_row, rows
from lbrm.explorer.money import Month
from lbrm.explorer.offline import offline_explorer
from lbrm.explorer.privacy import shown_rows
from lbrm.explorer.ready_tour import ready_tour
from lbrm.explorer.tours import playable, record
from lbrm.explorer.view import View
from lbrm.workflows.report.cost_words import headline
from tests.effort import effort
from tests.synthetic import products

PRICES = {"price_wrong": 10, "price_review": 2}


def study_of(table):
    return lbrm.study(lbrm.read(table, label="category", id="sku"), model="linear")


def saved_without_rows(study, folder):
    lbrm.save(study, folder / "bare.lbrm", study.choose(), rows=False)
    return lbrm.load(folder / "bare.lbrm")


@pytest.fixture
def case(request, shop, tmp_path):
    """A study, and the policy that its tour is about."""
    match request.param:
        case "foods" | "things":
            study = request.getfixturevalue(request.param)
            return study, study.choose(alpha=1.5)
        case "clothes" | "drawings":
            study = lbrm.study(request.param)
            return study, study.choose()
        case "prices":
            return shop, shop.choose("priced", **PRICES)
        case "a promise":
            return shop, shop.promise(0.8, rule="th-tie")
        case "no slider":
            return shop, shop.choose("std")
        case "without rows":
            study = saved_without_rows(shop, tmp_path)
        case "flat":
            study = study_of(products(classes=list("ABCDEF")))
        case "few rows":
            study = study_of(products(90))
        case "weights":
            study = lbrm.study(
                replace(shop.dataset, weights=1.0 + np.arange(600) % 7), model="linear"
            )
        case "pictures":
            study = lbrm.study(replace(shop.dataset, thumbnails=(b"x",) * 600), model="linear")
    return study, study.choose(**PRICES)


@pytest.mark.parametrize(
    "case",
    [
        *("foods", "things", "drawings", *effort(usual=[], full=["clothes"])),
        *("prices", "a promise", "no slider", "without rows"),
        *("flat", "few rows", "weights", "pictures"),
    ],
    indirect=True,
)
def test_each_caption_quotes_its_own_screen(case):
    study, policy = case
    file = offline_explorer(study, policy, "test", ready_tour(study, policy), study.dataset, ())
    guessing, rescue, moving, promise, last = file["tour"]

    def screen(step):
        scene, view = file["tourScenes"][step["scene"]], step["view"]
        (rule,) = (each for each in scene["rules"] if each["id"] == view["rule"])
        sentence = rule["sentences"][rule["parameters"].index(view["parameter"])]
        return re.findall(r"[\d.]*\d", sentence)[-4:]

    def stair(rule, parameter):
        stairs = rescue["example"]["rules"][rule]["stairs"]
        return [each for each in stairs if each["start"] <= parameter][-1]

    assert f"it gets {screen(guessing)[3]} wrong" in guessing["caption"]
    assert screen(guessing)[1] == "0"

    names = study.hierarchy.names
    guess = stair(study.baseline, 0)
    answer = stair(rescue["view"]["rule"], rescue["view"]["parameter"])
    assert guess["outcome"] == Outcome.WRONG
    assert answer["outcome"] in (Outcome.TOO_CAUTIOUS, Outcome.NO_ANSWER)
    assert f"the model says “{names[guess['answer']]}”" in rescue["caption"]
    says = f"says “{names[answer['answer']]}”" if answer["answer"] else "gives no answer"
    assert f"when unsure, it {says}" in rescue["caption"]

    assert moving["view"]["start"] != moving["view"]["parameter"]
    is_refused = promise["caption"].startswith("No accuracy")
    assert is_refused == (len(study.validation) < 29 or study.dataset.weights is not None)
    for step in [moving] if is_refused else [moving, promise]:
        exact, _, _, wrong = screen(step)
        assert re.search(rf"Of 100, {wrong} (is|are) .*wrong.*, and {exact} ", step["caption"])

    if policy.prices:
        before, after = last["view"]["month"]
        assert f"costs {before:,.0f}, and this policy {after:,.0f}" in last["caption"]
        assert ("A broader answer" in last["caption"]) == (study.hierarchy.depth > 1)
    else:
        view = last["view"]
        assert view["alpha"] == policy.alpha
        verdicts = file["tourScenes"][last["scene"]]["verdicts"]["sentences"]
        verdict = verdicts[file["scene"]["alphas"].index(view["alpha"])]
        assert verdict.partition(" At α")[0] in last["caption"]


def test_the_promise_is_the_librarys(foods):
    caption, view = playable(foods, ready_tour(foods, foods.choose()))[3]
    assert "at least 95% of answers are not wrong" in caption
    assert view.parameter == foods.promise(0.95).parameter


def test_a_few_wrong_rows_are_not_called_none():
    table = products(2000)
    kinds = np.where(table.index % 299, table.index % 6, 0)
    for kind in range(6):
        table[f"sign {kind}"] = 10 * (kinds == kind) + table["weight"]
    study = study_of(table)
    assert 0 < 1 - study.score(study.choose(study.baseline)).ha < 0.005
    assert re.search(r"it gets 0\.\d wrong", ready_tour(study, study.choose())[0].caption)


def test_a_month_is_counted_as_in_the_reports_headline(foods):
    tree, policy = foods.hierarchy, foods.choose(**PRICES)

    def slowly(policy, review_of, reviews_wrong_ones=False):
        total = 0
        for answer, truth in zip(foods.test.answers(policy), foods.test.truth, strict=True):
            is_wrong = answer not in tree.lineage(truth)
            total += 10 * is_wrong + 2 * review_of(answer) * (reviews_wrong_ones or not is_wrong)
        return 10_000 * total / len(foods.test)

    def levels_left(node):
        return tree.heights[node] / tree.depth

    def whole(node):
        return not tree.is_leaf[node]

    month = Month.of(foods, policy)
    assert month.reviewing == pytest.approx(slowly(foods.choose("th-rej", **PRICES), whole))
    assert month.stopping == pytest.approx(slowly(policy, levels_left))
    assert month.at_worst == pytest.approx(slowly(policy, whole, reviews_wrong_ones=True))
    assert f"costs {month.stopping:,.0f} a month" in headline(foods, policy, policy.prices)


def test_a_step_on_ones_own_row_shows_its_path_in_a_file_but_not_its_words(shop):
    policy, own = shop.choose(), {"cells": {"blurb": "secret steel", "price": "99"}, "picture": ""}
    view = replace(View.of(shop, policy), row=int(shop.test.rows[0]), own=own, others=True)
    tour = (record(view, "Mine"),)
    assert playable(shop, tour) == [("Mine", view)]
    file = offline_explorer(shop, policy, "test", tour, shown_rows(shop, False))
    live = own_row.example(shop, shop.predictor(policy), [policy.rule], view.row, own)
    stairs = file["tour"][0]["example"]["rules"]["lbrm"]
    assert stairs == live["rules"]["lbrm"]
    assert stairs != rows.example(shop, [policy.rule], view.row, shop.dataset)["rules"]["lbrm"]
    assert "secret" not in repr(file)


def test_a_study_saved_without_rows_keeps_nothing_that_was_typed_over_one(shop, tmp_path):
    own = {"cells": {"blurb": "secret steel"}, "picture": ""}
    step = record(replace(View.of(shop, shop.choose()), own=own), "Mine")
    assert "secret" not in repr(saved_without_rows(replace(shop, tour=(step,)), tmp_path).tour)
