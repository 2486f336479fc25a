import numpy as np
import pytest

import lbrm
from lbrm.core.metrics import judge
from lbrm.explorer.scene import positions
from lbrm.explorer.view import URL_NAMES, View
from lbrm.lesson.challenges import CHALLENGES
from lbrm.lesson.patient import NODE, TREE, expected_steps, outbreak, patients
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


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_starts_unsolved_and_its_hints_lead_to_its_target(name):
    challenge = CHALLENGES[name]
    study = lbrm.study(challenge.sample)
    assert not challenge.check(study, opened(study, challenge.start).policy(study))[0]
    solvable = []
    for rule in map(study.rule, ("lbrm", "lbrm-printed", "darts", "climbing", "th-rej", "std")):
        settings = positions(study, rule, "validation")[:: 1 if rule.deeper_as_it_grows else -1]
        checks = [
            challenge.check(study, lbrm.Policy(rule, x, challenge.alpha or 1)) for x in settings
        ]
        solved = [done for done, _ in checks]  # from the most cautious to the boldest
        for at, (done, hint) in enumerate(checks):
            assert "Be bolder" not in hint or any(solved[at:])
            assert "more cautious" not in hint or any(solved[:at])
            assert ("another stopping rule" in hint) == (not done and not any(solved))
        solvable += solved
    assert 0 < sum(solvable) < len(solvable) / 3


def test_a_challenge_asks_for_what_the_best_rule_can_do(foods):
    totals = [foods.curve(rule).totals for rule in foods.rules()]
    most = max(each.outcome_counts[each.ha >= 0.95, 0].max(initial=0) for each in totals)
    target = CHALLENGES["accuracy"].target(foods)
    assert 0.9 * most <= target <= most
    assert f"The target is {target:.0f} exact answers" in CHALLENGES["accuracy"].stated(foods)


def test_the_balance_shows_its_p():
    (step,) = (step for step in STEPS if step.name == "Balance")
    assert "Heart, p = 0.55" in step.draw(1)


def test_a_new_disease_is_never_named_and_can_be_stopped_above():
    beliefs, truth = outbreak(0.2)
    new = truth < 0
    assert new.mean() == 0.2
    assert judge(TREE, beliefs.descent.nodes[new, -1], truth[new]).wrong.all()
    assert not judge(TREE, np.full(new.sum(), NODE["Heart"]), truth[new]).outcomes.any()
