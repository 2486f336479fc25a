import numpy as np
import pytest

import lbrm
from lbrm.explorer.scene import positions
from lbrm.explorer.view import URL_NAMES, View
from lbrm.lesson.challenges import CHALLENGES
from lbrm.lesson.patient import NODE, expected_steps, patients
from lbrm.lesson.steps import STEPS


def test_the_patients_expected_steps():
    found = [expected_steps(patients(0.44), NODE[name]) for name in ("Angina", "Heart", "All")]
    assert np.array(found) == pytest.approx(
        np.array([(0.36 * 2 + 0.2 * 4, 0), (0.2 * 3, 0.8), (0, 2)])
    )


def test_the_balance_tips_at_the_critical_values():
    (step,) = (step for step in STEPS if step.name == "Balance")
    for weight, answer in ((1.23, "Angina"), (1.24, "Heart"), (7.32, "Heart"), (7.33, "All")):
        assert f"the answer is “{answer}”" in step.draw(weight)


def opened(study, link):
    view = View.of(study, study.choose())
    for name in filter(link.__contains__, URL_NAMES):
        view = view.with_url_value(study, name, link[name])
    return view


def test_the_links_open_the_state_that_they_name(foods):
    for _, link in (step.link for step in STEPS):
        given = opened(foods, link).to_url()
        assert all(given[name].removesuffix(".0") == link[name] for name in given.keys() & link)


@pytest.mark.parametrize(
    ("name", "rule", "alpha"),
    [("accuracy", "lbrm", 1), ("costs", "lbrm", 1.5), ("rule", "best", 1), ("root", "climbing", 1)],
)
def test_a_challenge_starts_unsolved_and_few_slider_positions_solve_it(name, rule, alpha):
    challenge = CHALLENGES[name]
    study = lbrm.study(challenge.sample)
    assert not challenge.check(study, opened(study, challenge.start).policy(study))[0]
    rule = study.choose(rule).rule
    solved = [
        challenge.check(study, lbrm.Policy(rule, x, alpha))[0]
        for x in positions(study, rule, "validation")
    ]
    assert 3 <= sum(solved) < len(solved) / 3
