"""Values worked out apart from this code."""

import numpy as np
import pytest
from hiclass.metrics import f1

import lbrm
from lbrm.core.beliefs import LeafBeliefs
from lbrm.core.metrics import score
from lbrm.core.rules import RULES
from tests.conftest import reference_file

TREE = lbrm.Hierarchy.from_paths(
    [
        "Heart > Angina",
        "Heart > Infarction",
        "Stomach > Ulcer",
        "Stomach > Gastritis",
        "Stomach > Reflux",
    ]
)
PATIENT = LeafBeliefs(TREE, np.array([[0.44, 0.36, 0.10, 0.06, 0.04]]))


def test_the_patients_descent():
    walk = PATIENT.descent
    assert walk.probability[0] == pytest.approx([0.80, 0.55])
    assert walk.entropy[0] == pytest.approx([0.5004, 0.6881], abs=5e-5)
    assert walk.gain[0] == pytest.approx([0.9163, 0.6931], abs=5e-5)


@pytest.mark.parametrize(
    ("rule", "precipitance", "conservative", "critical"),
    [
        ("lbrm", [0.1001, 0.3097], [0.7330, 0.3812], [1.2311, 7.3244]),
        ("lbrm-printed", [0.4003, 0.3785], [0.1833, 0.3119], [0.4578, 0.8241]),
    ],
)
def test_the_patients_risks(rule, precipitance, conservative, critical):
    found = np.ravel(RULES[rule].risks(PATIENT))
    assert found == pytest.approx(precipitance + conservative, abs=5e-5)
    assert RULES[rule].staircase(PATIENT).breakpoints == pytest.approx(critical, abs=5e-5)


@pytest.mark.parametrize(
    ("rule", "answers"),
    [
        ("lbrm", "Angina Angina Heart All"),
        ("lbrm-printed", "All Heart Angina Angina"),
        ("lbrm-reversed", "Angina All All All"),
        ("darts", "Heart Heart Heart All"),
    ],
)
def test_the_patients_answers(rule, answers):
    stairs = RULES[rule].staircase(PATIENT)
    assert [TREE.names[stairs.at(x)[0]] for x in (0, 0.6, 2, 10)] == answers.split()


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Angina", (3, 0, 2 / 3)),
        ("Heart", (0.5, 1, 0.8)),
        ("All", (1, 1, 0.5)),
        ("Ulcer", (6, 0, 1 / 3)),
    ],
)
def test_the_patients_scores(answer, expected):
    nodes = np.array([[TREE.names.index(answer)], [TREE.names.index("Infarction")]])
    found = score(TREE, *nodes, alpha=1.5)
    assert (found.wtie, found.ha, found.hf) == pytest.approx(expected)


def test_pooled_hf_is_hiclasss():
    random = np.random.default_rng(0)
    answers, truth = random.integers(1, len(TREE), 200), random.choice(TREE.leaves, 200)

    def levels(nodes):
        return np.array([[*TREE.paths[node].split(" > "), ""][:2] for node in nodes])

    assert score(TREE, answers, truth).pooled_hf == pytest.approx(
        f1(levels(truth), levels(answers))
    )


@pytest.fixture(scope="module")
def cifar():
    path = reference_file("cifar100_resnet20.parquet")
    return lbrm.study(lbrm.read(path, label="label", split="split", probabilities=True))


@pytest.mark.parametrize(
    ("rule", "parameter", "expected"),
    [
        ("std", 0, (1.0144, 0.6908, 0.8309)),
        ("rej-rt", 0, (2.0, 1.0, 0.5)),
        ("lbrm", 3, (0.9228, 0.7939, 0.8262)),
        ("lbrm-printed", 1, (0.9365, 0.8972, 0.7937)),
        ("lbrm-reversed", 1, (2.0263, 0.8431, 0.5272)),
        ("darts", 1, (0.9771, 0.7426, 0.8307)),
        ("th-rej", 0.5, (0.9399, 0.8006, 0.8178)),
        ("climbing", 0.7, (0.9014, 0.8735, 0.8109)),
    ],
)
def test_cifar_scores(cifar, rule, parameter, expected):
    found = cifar.score(cifar.choose(rule, parameter=parameter))
    assert (found.wtie, found.ha, found.hf) == pytest.approx(expected, abs=5.1e-5)


def test_cifars_least_validation_error(cifar):
    assert cifar.score(cifar.choose(), "validation").wtie == pytest.approx(0.95230, abs=5e-6)


def test_the_papers_model_lands_near_the_prototype(run):
    rules = run("evaluate", "foods", "--model", "paper", "--runs", 2, "--json").json["rules"]
    prototype = {
        "std": 1.70,
        "lbrm": 1.54,
        "lbrm-printed": 1.63,
        "lbrm-reversed": 1.70,
        "darts": 1.51,
        "th-tie": 1.55,
        "th-rej": 1.49,
    }
    assert {rule: rules[rule]["wtie"] for rule in prototype} == pytest.approx(prototype, rel=0.1)
    assert rules["lbrm"]["wtie"] < min(rules["std"]["wtie"], rules["rej-rt"]["wtie"])
