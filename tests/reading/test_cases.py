"""Small files as people keep them, and the field's benchmark files."""

import json

import pytest

from lbrm.core.rules import RULES
from tests.conftest import INPUTS, reference_file

CASES = json.loads((INPUTS / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_case(name, run, monkeypatch):
    case = CASES[name]
    monkeypatch.chdir(INPUTS)
    result = run("inspect", *case["args"], "--json")
    if "error_names" in case:
        assert all(word.lower() in result.error.lower() for word in case["error_names"]), (
            result.error
        )
        return
    assert {key: result.json[key] for key in case["expect"]} == case["expect"]
    assert list(run("evaluate", *case["args"], "--json").json["rules"]) == list(RULES)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("DD.mat", [], {"rows": 3625, "nodes": 32, "leaves": 27}),
        ("CLEF63.mat", [], {"rows": 9307, "nodes": 88}),
        (
            "ImCLEF07A_Train.arff",
            ["--test", "ImCLEF07A_Test.arff"],
            {"rows": 11006, "nodes": 97, "leaves": 63},
        ),
        (
            "cifar100_resnet20.parquet",
            ["--label", "label", "--split", "split", "--probabilities"],
            {"rows": 10000, "nodes": 121, "leaves": 100},
        ),
    ],
)
def test_reference_file(name, options, expected, run, monkeypatch):
    monkeypatch.chdir(reference_file(name).parent)
    found = run("inspect", name, *options, "--json").json
    assert {key: found[key] for key in expected} == expected
    rules = run("evaluate", name, *options, "--json").json["rules"]
    assert rules["lbrm"]["wtie"] < rules["rej-rt"]["wtie"] / 2


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("foods", (3313, 74, 51, True, 12, 0)),
        ("diagnoses", (9865, 133, 118, True, 0, 1)),
        ("things", (6076, 60, 42, False, 0, 1)),
        ("bacteria", (4307, 157, 86, True, 256, 0)),
        ("clothes", (4000, 17, 10, True, 784, 0)),
    ],
)
def test_sample(name, expected, run):
    found = run("inspect", name, "--json").json
    assert (
        tuple(found[key] for key in ("rows", "nodes", "leaves", "is_tree", "numeric", "text"))
        == expected
    )
