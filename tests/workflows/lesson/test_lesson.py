import numpy as np
import pytest

from lbrm.core.metrics import judge
from lbrm.explorer.view import URL_NAMES, View
from lbrm.workflows.lesson.patient import NODE, TREE, expected_steps, outbreak, patients
from lbrm.workflows.lesson.steps import STEPS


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


def test_the_balance_shows_its_p():
    (step,) = (step for step in STEPS if step.name == "Balance")
    assert "Heart, p = 0.55" in step.draw(1)


def test_a_new_disease_is_never_named_and_can_be_stopped_above():
    beliefs, truth = outbreak(0.2)
    new = truth < 0
    assert new.mean() == 0.2
    assert judge(TREE, beliefs.descent.nodes[new, -1], truth[new]).wrong.all()
    assert not judge(TREE, np.full(new.sum(), NODE["Heart"]), truth[new]).outcomes.any()
