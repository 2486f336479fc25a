"""Small files as people keep them, and the field's benchmark files."""

import csv
import json
import re

import numpy as np
import openpyxl
import pytest

import lbrm
from tests.conftest import INPUTS, reference_file


def cases_in(folder):
    """Many files spell one tree, so classes.json lists each tree once, with its cases."""
    cases = json.loads((folder / "cases.json").read_text(encoding="utf-8"))
    for tree in json.loads((folder / "classes.json").read_text(encoding="utf-8")):
        for name in tree["cases"]:
            cases[name]["classes"] = tree["classes"]
    return {name: case | {"folder": folder} for name, case in cases.items()}


CASES = cases_in(INPUTS) | cases_in(INPUTS.with_name("layouts"))
PUBLISHED = INPUTS.with_name("published")
PUBLISHED_CASES = cases_in(PUBLISHED)
PUBLISHERS = INPUTS.with_name("publishers")
PUBLISHERS_CASES = cases_in(PUBLISHERS)
SAVED_ALREADY = (
    "title row, semicolons, decimal commas, Windows text",
    "a workbook with empty rows on top",
    "an empty file",
)
# Codes such as 01 and 1.10 are kept as text, as a careful user would keep them.
NUMBER = r"-?(0|[1-9]\d*)(\.\d*[1-9])?"


def as_windows_saves(path, folder):
    text = path.read_text(encoding="utf-8").replace("\n", "\r\n")
    (folder / path.name).write_bytes(text.encode("utf-8-sig"))
    return path.name


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream, delimiter="\t" if path.suffix == ".tsv" else ","))


def as_a_european_spreadsheet_saves(path, folder):
    if path.suffix not in (".csv", ".tsv"):
        return as_windows_saves(path, folder)
    rows = [["Saved on 3 March"], [], *rows_of(path)]
    width = max(map(len, rows))
    with (folder / f"{path.stem}.csv").open("w", encoding="cp1252", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows(row + [""] * (width - len(row)) for row in rows)
    return f"{path.stem}.csv"


def as_a_workbook(path, folder):
    if path.suffix not in (".csv", ".tsv"):
        return as_windows_saves(path, folder)
    book = openpyxl.Workbook()
    for row in rows_of(path):
        book.active.append([float(c) if re.fullmatch(NUMBER, c) else c for c in row])
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        cell.data_type = "s"
    book.save(folder / f"{path.stem}.xlsx")
    return f"{path.stem}.xlsx"


@pytest.mark.parametrize("save", [as_windows_saves, as_a_european_spreadsheet_saves, as_a_workbook])
@pytest.mark.parametrize("name", [name for name in CASES if name not in SAVED_ALREADY])
def test_case_saved_another_way(name, save, run, tmp_path, monkeypatch):
    case = CASES[name]
    if (name, save) == ("codes that look like equal numbers", as_a_workbook):
        case = case | {"error_names": ["stored as a number", "“A > 1.1”", "“A > 1.10”"]}
    paths = {word: case["folder"] / word for word in case["args"]}
    words = [save(paths[w], tmp_path) if paths[w].is_file() else w for w in case["args"]]
    monkeypatch.chdir(tmp_path)
    inspect_as_expected(run, words, case)


@pytest.mark.parametrize("name", CASES)
def test_case(name, run, monkeypatch):
    case = CASES[name]
    monkeypatch.chdir(case["folder"])
    inspect_as_expected(run, case["args"], case)


@pytest.mark.parametrize("name", PUBLISHED_CASES)
def test_a_file_shaped_as_a_published_one_is_read_without_a_doubt(name, run, tmp_path, monkeypatch):
    case = PUBLISHED_CASES[name]
    monkeypatch.chdir(PUBLISHED)
    result = inspect_as_expected(run, case["args"], case)
    assert not [each for each in result.json["warnings"] if "hierarchy" in each]
    assert sum(top["rows"] for top in result.json["top_classes"]) == case["expect"]["rows"]
    if "--hierarchy" in case["args"]:
        words = [
            as_a_european_spreadsheet_saves(PUBLISHED / word, tmp_path) if "." in word else word
            for word in case["args"]
        ]
        monkeypatch.chdir(tmp_path)
        inspect_as_expected(run, words, case)


@pytest.mark.parametrize("name", PUBLISHERS_CASES)
def test_a_publishers_file_is_read_without_a_doubt(name, monkeypatch):
    case = PUBLISHERS_CASES[name]
    monkeypatch.chdir(PUBLISHERS)
    data = read_as_the_command_does(case["args"])
    tree, expected = data.hierarchy, case["expect"]
    leaf_names = sorted(tree.names[leaf] for leaf in tree.leaves)
    found = {"rows": len(data), "nodes": len(tree), "depth": tree.depth, "leaf_names": leaf_names}
    assert all(found[key] == expected[key] for key in found.keys() & expected.keys())
    assert classes_of(data) == case["classes"]
    assert not data.doubts


def test_inspect_shows_the_top_of_the_tree(run, monkeypatch):
    monkeypatch.chdir(PUBLISHED)
    lines = run("inspect", "by-name.csv", "--label", "kind", "--hierarchy", "classes.txt").out
    assert (
        "\n66  All\n30    Boats\n18      Sailing (3 leaves)\n12      Rowing (2 leaves)\n" in lines
    )


def inspect_as_expected(run, words, case):
    result = run("inspect", *words, "--json")
    if "error_names" in case:
        assert all(word.lower() in result.error.lower() for word in case["error_names"]), (
            result.error
        )
        return result
    assert {key: result.json[key] for key in case["expect"]} == case["expect"]
    assert classes_of(read_as_the_command_does(words)) == case["classes"]
    return result


def read_as_the_command_does(words):
    options, rest = {"label": []}, iter(words[1:])
    for name in (flag.removeprefix("--").replace("-", "_") for flag in rest):
        if name == "label":
            options[name].append(next(rest))
        else:
            options[name] = name in ("probabilities", "normalise") or next(rest)
    return lbrm.read(words[0], **options)


def classes_of(dataset):
    """A line for each class: its path, any other parents, and the numbers of its rows."""
    tree, lines = dataset.hierarchy, []
    for node, path in enumerate(tree.paths):
        others = sorted(set(tree.parents[node]) - {tree.main_parents[node]})
        parents = "".join(f", also under {tree.paths[parent]}" for parent in others)
        rows = " ".join(map(str, np.flatnonzero(dataset.labels == node)))
        lines.append(f"{path}{parents}: {rows}".strip())
    return sorted(lines, key=lambda line: line.partition(":"))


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
