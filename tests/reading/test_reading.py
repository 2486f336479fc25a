"""Layouts that must read alike, and input that must be refused."""

import gzip
import json

import networkx
import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.analysis.pitfalls import pitfalls
from lbrm.base import limits
from lbrm.display import export
from lbrm.ui.examples import EXAMPLES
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
        ("A,B,y\n1.2,-0.2,A\n.5,.5,B\n", {"probabilities": True}, "negative.*--logits"),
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
    assert pitfalls(clean, clean.split(0)) == []
    table = pd.concat([products(300)] * 2, ignore_index=True).drop(columns="sku")
    table["aisle"] = table["category"].str[-4:]
    table.loc[0, "category"] = "Sport > Kites"
    data = lbrm.read(table, label="category")
    giveaway, duplicates, small = pitfalls(data, data.split(0))
    assert ("“aisle”" in giveaway, "duplicate" in duplicates, "Kites" in small) == (True,) * 3


def test_the_example_files_give_the_samples_labels(foods, tmp_path):
    for name, (_, make) in EXAMPLES.items():
        (tmp_path / name).write_bytes(export.to_csv(make()))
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
        assert found.features.schema == foods.schema


@pytest.mark.parametrize("twin", ["Home.", "Ｈｏｍｅ"])
def test_names_that_look_alike_are_pointed_out(twin):
    (note,) = lbrm.read([[1], [2], [3]], ["Home > Pans", "Sport", f"{twin} > Hoses"]).notes
    assert f"“{twin}” and “Home”" in note


MEAT_AND_FISH = {
    "a.md": "# Meat\n- Beef\n- Lamb\n\n# Fish\n- Cod\n- Tuna\n",
    "blanks.csv": "Meat,Beef\n,Lamb\nFish,Cod\n,Tuna\n",
    "weights.csv": "Meat,Beef,1\nMeat,Lamb,0.5\nFish,Cod,1\nFish,Tuna,2\n",
    "kinds.csv": "parent,child,label\n"
    "Meat,Beef,is_a\nMeat,Lamb,is_a\nFish,Cod,is_a\nFish,Tuna,is_a\n",
    "super.csv": "supercategory,category,subcategory\n"
    "F,Meat,Beef\nF,Meat,Lamb\nF,Fish,Cod\nF,Fish,Tuna\n",
    "header.csv": "group,type,item\nF,Meat,Beef\nF,Meat,Lamb\nF,Fish,Cod\nF,Fish,Tuna\n",
    "parents.json": json.dumps(
        [{"id": "Meat", "parents": [], "children": ["Beef", "Lamb"]}]
        + [{"id": name, "parents": ["Meat"]} for name in ("Beef", "Lamb")]
        + [{"id": name, "parents": ["Fish"]} for name in ("Cod", "Tuna")]
    ),
    "graph.json": json.dumps(
        {
            "nodes": [
                {"id": at, "name": name}
                for at, name in enumerate(["Meat", "Fish", "Beef", "Lamb", "Cod", "Tuna"])
            ],
            "links": [{"source": at // 2 - 1, "target": at} for at in range(2, 6)],
        }
    ),
}


@pytest.mark.parametrize("name", MEAT_AND_FISH)
def test_other_ways_to_write_a_hierarchy(name, tmp_path):
    (tmp_path / name).write_text(MEAT_AND_FISH[name])
    tree = lbrm.read(
        np.eye(4), ["Beef", "Lamb", "Cod", "Tuna"], hierarchy=tmp_path / name
    ).hierarchy
    assert list(tree.paths[1:]) == [
        "Meat",
        "Meat > Beef",
        "Meat > Lamb",
        "Fish",
        "Fish > Cod",
        "Fish > Tuna",
    ]


def test_sparse_and_commented_arff(tmp_path):
    (path := tmp_path / "a.arff").write_text(
        "@attribute x real\n@attribute y {A,'B%'}\n@data\n{0 1}\n{1 'B%'}\n3,A % why\n"
    )
    found = lbrm.read(path, label="y")
    assert list(found.hierarchy.paths[found.labels]) == ["A", "B%", "A"]
    assert found.features.numbers.ravel().tolist() == [1, 0, 3]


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
