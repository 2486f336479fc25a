import math
from dataclasses import replace

import numpy as np
import pytest

import lbrm
from lbrm.explorer import tours
from lbrm.explorer.view import View
from lbrm.workflows.lesson import blackboard


def test_a_plain_function_is_a_rule(foods):
    @lbrm.register
    def lead(p):
        return p[0] - p[1]

    assert lead([0.75, 0.25]) == 0.5
    policy = foods.choose("lead", parameter=0.3)
    for row in foods.test.rows[:40]:
        *passed, last = foods.explain(policy, row).steps
        leads = [s.children[0][1] - s.children[1][1] for s in passed if len(s.children) > 1]
        assert min(leads, default=1) >= 0.3
        assert not last.children or last.children[0][1] - last.children[1][1] < 0.3
    assert "lead" in lbrm.compare(foods.dataset, runs=1).index


@pytest.mark.parametrize("score", [lambda p: -1, lambda p: p[99], lambda p: math.nan, lambda p: p])
def test_a_function_that_gives_no_score_is_named(shop, score):
    lbrm.register(score)
    with pytest.raises(lbrm.InputError, match="must give a number of 0 or more"):
        shop.choose("<lambda>")


def test_the_blackboard_fills_in_each_formula():
    text = blackboard.worked(blackboard.read_board("A > x 0.5\nA > y: 30%\nB 2, 0,2"), 3)
    entropy = -(0.8 * math.log(0.8) + 0.2 * math.log(0.2))
    assert f"{entropy:.3g} × 0.2 = {0.2 * entropy:.3g}" in text
    assert f"G = ln(3 leaves / 2) = {math.log(1.5):.3g}" in text
    assert "LBRM answers A." in text
    assert "ln(1 leaf / 1)" in blackboard.worked(blackboard.read_board("A > x 0.9\nB 0.1"), 1)


@pytest.mark.parametrize(
    "text",
    [
        "Animal > Cat: 0.6\nAnimal > Dog: 0.4",
        "Life > Animal > Cat: 0.6\nLife > Animal > Dog: 0.4",
        "All > Cat: 1\nAll > Dog: 0",
        "Pet > Cat: 1\nPet > Dog: 0\nFish: 0",
        "Pet > Cat: 0.5\nFish > Cat: 0.25\nFish > Cod: 0.25",
    ],
)
def test_the_blackboard_works_any_tree_in_numbers_that_can_be_read(text):
    worked = blackboard.worked(blackboard.read_board(text), 0)
    assert "Cat." in worked
    assert "e-" not in worked.replace("TH-", "")
    assert "divided" not in worked


def test_the_blackboard_says_when_it_rescales():
    board = blackboard.read_board("A: 0.33\nB: 0.33\nC: 0.33")
    assert "add up to 0.99, so each was divided by that" in blackboard.worked(board, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A: 1", "two leaves"),
        ("A: 0.5\nB: 0.3", "add up to 0.8"),
        ("A: 0.5\nA > x: 0.5", "overlaps"),
        ("A: -0.5\nB: 1.5", "not a path and a probability"),
    ],
)
def test_a_board_that_makes_no_sense_is_refused(text, cause):
    with pytest.raises(lbrm.InputError, match=cause):
        blackboard.read_board(text)


def test_a_tour_keeps_its_row_in_a_study_without_rows(shop, tmp_path):
    row = int(shop.validation.rows[7])
    view = replace(View.of(shop, shop.choose("darts", alpha=1.5)), row=row, zoom=1)
    lbrm.save(
        replace(shop, tour=(tours.record(view, "x"),)),
        tmp_path / "s.lbrm",
        shop.choose(),
        rows=False,
    )
    bare = lbrm.load(tmp_path / "s.lbrm")
    assert tours.playable(bare, bare.tour) == [("x", replace(view, row=bare.validation.rows[7]))]


def test_figures_and_html_show_the_studys_own_numbers(foods):
    policy = foods.choose(alpha=1.5)
    scores = foods.score(policy, "validation")
    assert tuple(np.sum(bars.x) for bars in foods.plot_tree(policy).data) == scores.outcome_counts
    assert foods.plot_curves(policy, metric="hf").data[-1].y == (scores.hf,)
    assert f"{scores.wtie:.4g}" in scores._repr_html_()
    assert str(policy) in policy._repr_html_()
    assert f"{len(foods.test)} test" in foods._repr_html_()
