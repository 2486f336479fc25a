import numpy as np
import pytest

import lbrm
from lbrm.explorer.ready_tour import ready_tour
from lbrm.workflows.lesson.challenges import KINDS, Challenges
from lbrm.workflows.lesson.class_file import answer_key
from tests.synthetic import imported, known_probabilities, random_hierarchy


@pytest.fixture(scope="module", params=["foods", "a DAG"])
def challenges(request, foods):
    if request.param == "foods":
        return Challenges(foods)
    tree = random_hierarchy(np.random.default_rng(3), dag=True)
    return Challenges(lbrm.study(imported(tree, *known_probabilities(tree, 600, 0))))


def test_no_best_setting_solves_one_but_a_fair_range_does(challenges):
    study = challenges.study
    for number in range(4):
        variant = challenges.variant(number)
        assert list(variant) == list(KINDS)
        for challenge in variant.values():
            easy = [study.choose(rule.id, alpha=challenge.alpha) for rule in study.rules()]
            easy.append(study.choose(alpha=challenge.alpha, parameter=0))
            assert not any(challenges.check(challenge, policy)[0] for policy in easy)
            solving = np.concatenate(challenge.solutions(challenge.slider))
            assert 0.06 < len(solving) / len(challenge.slider.parameters) <= 0.25


def test_the_hints_lead_to_a_solution(challenges):
    challenge = challenges.variant(1)["accuracy"]
    for slider in map(challenges.sliders.get, ("lbrm", "lbrm-printed", "std")):
        settings = slider.parameters[:: 5 if slider.rule.deeper_as_it_grows else -5]
        checks = [challenges.check(challenge, lbrm.Policy(slider.rule, x)) for x in settings]
        solved = [done for done, _ in checks]  # from the most cautious to the boldest
        for at, (_, hint) in enumerate(checks):
            if any(solved):
                assert "Be bolder" not in hint or any(solved[at:])
                assert "more cautious" not in hint or any(solved[:at])
            assert slider.rule.tunable or "another stopping rule" in hint


def test_the_keys_solutions_reach_its_targets_by_the_librarys_own_scores(foods):
    key = answer_key(foods, 6)
    assert key.groupby("challenge")["targets"].nunique().min() >= 5
    assert key[key["student"] <= 2].equals(answer_key(foods, 2))
    for line in key[key["challenge"] == "Few mistakes"].itertuples():
        exact, wrong = (float(word[:-1]) for word in line.targets.split() if word.endswith("%"))
        for parameter in (line.solution, line.lowest, line.highest):
            scores = foods.score(foods.choose(parameter=float(parameter)), "validation")
            assert round(100 * scores.right / scores.rows, 1) >= exact
            assert round(100 * scores.wrong / scores.rows, 1) <= wrong


def test_a_model_that_is_never_wrong_still_gives_a_challenge_and_a_tour():
    tree = lbrm.Hierarchy.from_paths(["a > b", "a > c", "d > e", "d > f"])
    places = np.arange(80) % 4
    sure = np.eye(4)[places] * np.linspace(3, 30, 80)[:, None] + 1
    study = lbrm.study(imported(tree, sure / sure.sum(axis=1, keepdims=True), tree.leaves[places]))
    assert "workload" in Challenges(study).variant(1)
    assert "accuracy" not in Challenges(study).variant(1)
    assert answer_key(study, 2)["student"].nunique() == 2
    assert len(ready_tour(study, study.choose())) == 5
