"""Layouts that must read alike, and input that must be refused."""

import csv
import gzip
import shutil
import subprocess
import sys

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import lbrm
from lbrm._utils import limits
from lbrm.app.pages.data.examples import EXAMPLES
from lbrm.dataset.copies import notes_on_copies
from lbrm.dataset.pitfalls import pitfalls
from lbrm.io.writing import to_csv
from tests.conftest import require
from tests.synthetic import PRODUCTS, products

WRITERS = {
    "a.csv.gz": lambda table, path: table.to_csv(path, index=False),
    "a.tsv": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "a.csv": lambda table, path: table.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n"
    ),
    "a.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2),
    "a.parquet": lambda table, path: table.to_parquet(path),
    "a.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_dataset(name, tmp_path):
    table = products(60, classes=[*PRODUCTS, "Café > Crème"])
    WRITERS[name](table, tmp_path / name)
    found = lbrm.read(tmp_path / name, label="category")
    assert found.hierarchy.paths[found.labels].tolist() == table["category"].tolist()
    assert found.features.numbers.tolist() == table[["price", "weight"]].to_numpy().tolist()
    assert found.features.words.to_dict("list") == table[["shop", "blurb"]].to_dict("list")


def test_a_label_merged_across_rows_holds_for_each_in_both_kinds_of_workbook(tmp_path):
    table = products(60).sort_values("category", ignore_index=True)
    table.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=2)
    book, column = openpyxl.load_workbook(tmp_path / "a.xlsx"), list(table).index("category") + 3
    for rows in table.groupby("category").groups.values():
        book.active.merge_cells(None, rows[0] + 4, column, rows[-1] + 4, column)
    book.save(tmp_path / "a.xlsx")
    office = require(shutil.which("soffice"), "LibreOffice is not on the PATH")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    words = [office, profile, "--headless", "--convert-to", "ods", "a.xlsx"]
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    for name in ("a.xlsx", "a.ods"):
        found = lbrm.read(tmp_path / name, label="category")
        assert found.hierarchy.paths[found.labels].tolist() == table["category"].tolist()


def test_a_graph_with_two_parents():
    graph = networkx.DiGraph(
        [("all", "pet"), ("all", "canine"), ("pet", "dog"), ("canine", "dog"), ("pet", "cat")]
    )
    tree = lbrm.read([[0.0], [1.0]], ["dog", "cat"], hierarchy=graph).hierarchy
    assert {tree.names[parent] for parent in tree.parents[tree.names.index("dog")]} == {
        "pet",
        "canine",
    }


def test_na_is_a_class_above_a_filled_level_and_unknown_at_the_end():
    table = pd.DataFrame({"x": [1, 2, 3], "a": ["NA", "EU", "EU"], "b": ["Canada", "NA", "Spain"]})
    for keep, middle in ((False, "EU"), (True, "EU > NA")):
        found = lbrm.read(table, label=["a", "b"], keep_na=keep)
        assert found.hierarchy.paths[found.labels].tolist() == ["NA > Canada", middle, "EU > Spain"]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("x,a,b,c\n1,A,,C\n2,A,B,D\n", {"label": ["a", "b", "c"]}, "line 2.*gap"),
        ("x,y\n1,A > B | C > D\n2,A > E\n", {}, "line 2.*one"),
        ("x,y\n1,A\ninf,B\n", {}, "line 3.*infinite"),
        ("A,B,y\n1.2,-0.2,A\n.5,.5,B\n", {"probabilities": True}, "negative.*logits=True"),
        ("A,B,y\n.2,.2,A\n.5,.5,B\n", {"probabilities": True}, "sum to 0.4"),
        ("A,Z,y\n.5,.5,A\n.5,.5,B\n", {"probabilities": True}, "match no leaf: “Z”"),
        ("PK\x03\x04 and so on", {}, "not the type of file"),
        ("x,y\n1,A\n2,A\n", {}, "only one class"),
    ],
)
def test_refusal(text, options, words, tmp_path):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(lbrm.InputError, match=f"bad.csv.*{words}"):
        lbrm.read(tmp_path / "bad.csv", **{"label": "y"} | options)


def test_logits_are_taken_when_declared():
    logits = pd.DataFrame({"A": [2.0, -1.0] * 5, "B": [0.0, 1.0] * 5})
    study = lbrm.study(lbrm.read(logits, ["A", "B"] * 5, logits=True))
    assert study.explain(study.choose("std"), 0).probability == pytest.approx(1 / (1 + np.exp(-2)))


def test_the_limits_lie_above_real_use():
    assert len(lbrm.Hierarchy.from_edges((node // 8, node) for node in range(1, 50_001))) == 50_001
    assert lbrm.Hierarchy.from_edges((node, node + 1) for node in range(64)).depth == 64
    with pytest.raises(lbrm.InputError, match="more than 100 levels"):
        lbrm.Hierarchy.from_edges((node, node + 1) for node in range(5_000))


@pytest.mark.parametrize(
    ("limit", "words"), [("UNPACKED_BYTES", "unpacks to more"), ("ROWS", "more than 100 rows")]
)
def test_past_a_limit(limit, words, tmp_path, monkeypatch):
    (tmp_path / "big.csv.gz").write_bytes(gzip.compress(b"x,y\n" + b"1,A\n2,B\n" * 500))
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(lbrm.InputError, match=words):
        lbrm.read(tmp_path / "big.csv.gz", label="y")


def test_pitfalls_are_found_only_where_they_are():
    clean = lbrm.read(products(), label="category")
    assert pitfalls(clean, clean.split(0)).warnings == ()
    table = pd.concat([products(300)] * 2, ignore_index=True).drop(columns="sku")
    table["blurb"] += " " + table["category"].str.split(" > ").str[-1]
    table.loc[0, "category"] = "Sport > Kites"
    data = lbrm.read(table, label="category")
    giveaway, small = pitfalls(data, data.split(0)).warnings
    assert ("“blurb”" in giveaway, "Kites" in small) == (True, True)
    # Copies stay in one part, so they flatter nothing, and get a note rather than a warning.
    (copies,) = notes_on_copies(data, data.split(0))
    assert "count as one observation with it: 300 rows" in copies


def test_the_example_files_give_the_samples_labels(foods, tmp_path):
    for name, (_, make) in EXAMPLES.items():
        (tmp_path / name).write_bytes(to_csv(make()))
    for found in (
        lbrm.read(tmp_path / "foods-paths.csv", label="category"),
        lbrm.read(
            tmp_path / "foods-levels.csv", label=[f"level {level}" for level in (1, 2, 3, 4)]
        ),
        lbrm.read(
            tmp_path / "foods-names.csv",
            label="category",
            hierarchy=tmp_path / "foods-hierarchy.csv",
        ),
    ):
        assert list(found.hierarchy.paths[found.labels]) == list(
            foods.hierarchy.paths[foods.dataset.labels]
        )
        assert found.features.schema == foods.spec.schema


@pytest.mark.parametrize("twin", ["Home.", "Ｈｏｍｅ"])
def test_names_that_look_alike_are_pointed_out(twin):
    (note,) = lbrm.read([[1], [2], [3]], ["Home > Pans", "Sport", f"{twin} > Hoses"]).notes
    assert f"“{twin}” and “Home”" in note


def test_sparse_and_commented_arff(tmp_path):
    (path := tmp_path / "a.arff").write_text(
        "@attribute x real\n@attribute y {A,'B%'}\n@data\n{0 1}\n{1 'B%'}\n3,A % why\n"
    )
    found = lbrm.read(path, label="y")
    assert list(found.hierarchy.paths[found.labels]) == ["A", "B%", "A"]
    assert found.features.numbers.ravel().tolist() == [1, 0, 3]


def test_arff_escapes_tabs_and_weights(tmp_path):
    (path := tmp_path / "a.arff").write_text(
        "@attribute x real\n@attribute 'the text' string\n@attribute y {A,B}\n@data\n"
        "1,'it\\'s good, 100%',A,{2}\n2\t\"a \\\"b\\\"\"\tB\n{1 'c, d', 2 B}, {0.5}\n?,'?',A\n"
    )
    found = lbrm.read(path, label="y", roles={"the text": "text"})
    assert found.features.words["the text"].tolist() == ["it's good, 100%", 'a "b"', "c, d", "?"]
    assert found.features.numbers.ravel().tolist() == pytest.approx([1, 2, 0, np.nan], nan_ok=True)
    assert "Row weights are not used: 2 lines, such as “line 5”." in found.notes


def test_a_guessed_encoding_is_noted_with_a_word(run, tmp_path):
    (path := tmp_path / "a.csv").write_bytes("x,y\n1,Mięso\n2,Ryby\n".encode("cp1250"))
    assert (
        "Windows-1252. If “Miêso” looks wrong, name its encoding with --encoding."
        in run("inspect", path, "--label", "y").err
    )
    assert "Mięso" in lbrm.read(path, label="y", encoding="cp1250").hierarchy.names


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "x,y\r" + "1,A\r" * 101), ("a.jsonl", "{\n" * 101)]
)
def test_too_many_lines_are_refused_before_any_is_parsed(name, text, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 100)
    monkeypatch.setattr(csv, "reader", None)
    (tmp_path / name).write_text(text, newline="")
    with pytest.raises(lbrm.InputError, match="more than 100 rows"):
        lbrm.read(tmp_path / name, label="y")


def test_a_cells_terminal_escapes_are_not_passed_on(run, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,A\n2,B\n3,A\n4,B\n5,A\n\x1b[2J,B\n")
    assert r"“\x1b[2J” is not a number" in run("inspect", tmp_path / "a.csv", "--label", "y").error


def test_importing_and_reading_change_no_global_state(tmp_path):
    (tmp_path / "a.csv").write_text(f"x,y\n{'a' * 200_000},A\nb,B\n")
    program = """
import csv, sys, warnings, pandas, scipy.optimize, sklearn.svm, sklearn.neural_network, sklearn.tree
before = csv.field_size_limit(), list(warnings.filters)
import lbrm, lbrm.models.auto
lbrm.read(sys.argv[1], label="y")
assert (csv.field_size_limit(), warnings.filters) == before
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "a.csv"], check=True)


def test_npz_class_names_are_not_feature_names(tmp_path):
    np.savez(
        tmp_path / "a.npz",
        labels=["A", "B"],
        class_names=["A", "B"],
        X=np.eye(3, 2),
        y=["A", "B", "A"],
    )
    np.savez(tmp_path / "b.npz", classes=["B", "A"], probabilities=np.eye(2), y=["A", "B"])
    assert lbrm.read(tmp_path / "a.npz").features.schema.numbers == ("x0", "x1")
    assert lbrm.read(tmp_path / "b.npz", probabilities=True).imported.leaves == (1, 0)


def test_words_among_numbers_are_all_counted_in_one_refusal():
    prices = [str(number) for number in range(200)]
    prices[3] = prices[50] = "TBC"
    prices[70] = "ask"
    with pytest.raises(lbrm.InputError, match=r"“TBC” is not a number.* 2 more from row 51 on"):
        lbrm.read(pd.DataFrame({"price": prices, "y": ["a", "b"] * 100}), label="y")
