import csv
import json

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm._utils import limits
from lbrm.io.tables.parquet import ParquetNumbers
from tests.synthetic import PRODUCTS, known_probabilities, products


def test_order_extra_columns_unseen_categories_and_blanks(shop):
    new, policy = products(12, seed=1), shop.choose()
    expected = lbrm.predict(shop, new, policy)
    messy = new.iloc[:, ::-1].assign(answer="mine")
    messy.loc[0, "shop"], messy.loc[1, ["price", "weight", "shop", "blurb"]] = "moon", None
    found = lbrm.predict(shop, messy, policy)
    assert found["sku"].tolist() == new["sku"].tolist()
    assert set(found["input answer"]) == {"mine"}
    assert found["probability"].between(0, 1).all()
    assert found[["answer", "probability"]][2:].equals(expected[["answer", "probability"]][2:])


def test_a_missing_column_is_named(shop):
    with pytest.raises(lbrm.InputError, match=r"“weight”\. Did you mean “wieght”"):
        lbrm.predict(shop, products(3).rename(columns={"weight": "wieght"}), shop.choose())


def test_a_formula_stays_text_in_the_answers(run, tmp_path):
    products(200, classes=["=1+1", "</script><b>"]).to_csv(
        table := tmp_path / "odd.csv", index=False
    )
    run("fit", table, "--label", "category", "--rule", "std", "--out", tmp_path / "s.lbrm")
    run("predict", tmp_path / "s.lbrm", table, "--out", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8") as stream:
        assert {row["answer"] for row in csv.DictReader(stream)} == {"'=1+1", "</script><b>"}


def test_parquet_that_stays_on_disk_gives_the_same_results(run, tmp_path, monkeypatch):
    tree, path = lbrm.Hierarchy.from_paths(PRODUCTS), tmp_path / "p.parquet"
    probabilities, truth = known_probabilities(tree, 500, 0)
    frame = pd.DataFrame(probabilities.astype(np.float32), columns=tree.paths[tree.leaves])
    frame.assign(label=tree.paths[truth]).to_parquet(path, row_group_size=130)
    source = [path, "--label", "label", "--probabilities"]
    run("fit", *source, "--out", tmp_path / "s.lbrm")

    def results():
        run("predict", tmp_path / "s.lbrm", path, "--out", tmp_path / "a.csv")
        return run("evaluate", *source, "--json").json, (tmp_path / "a.csv").read_text()

    in_memory = results()
    monkeypatch.setattr(limits, "KEPT_CELLS", 100)
    monkeypatch.setattr(limits, "CHUNK_CELLS", 4_700)
    assert isinstance(
        lbrm.read(path, label="label", probabilities=True).features.numbers, ParquetNumbers
    )
    assert results() == in_memory


def test_long_ids_and_blank_rows_come_back(shop, tmp_path):
    new, policy = products(3), shop.choose()
    (tmp_path / "a.jsonl").write_text(
        "\n".join(
            json.dumps(row | {"sku": sku})
            for row, sku in zip(new.to_dict("records"), [1234567890123456789, None, 7], strict=True)
        )
    )
    assert lbrm.predict(shop, tmp_path / "a.jsonl", policy)["sku"].tolist() == [
        "1234567890123456789",
        "",
        "7",
    ]
    products(3).drop(index=1).reindex(range(3)).to_excel(tmp_path / "a.xlsx", index=False)
    assert lbrm.predict(shop, tmp_path / "a.xlsx", policy)["sku"].tolist() == [
        "P0-00000",
        "",
        "P0-00002",
    ]


def test_codes_that_lost_their_zeros_match_and_unseen_ones_are_noted():
    table = pd.DataFrame({"zip": ["01", "02"] * 20, "y": ["A", "B"] * 20})
    study = lbrm.study(lbrm.read(table, label="y", roles={"zip": "category"}), model="linear")
    found = lbrm.predict(
        study, pd.DataFrame({"zip": [2, 1, 9]}), study.choose("th-rej", parameter=0.8)
    )
    assert found["answer"].tolist() == ["B", "A", "All"]
    assert "has not seen tell it nothing: 1 row, “9”" in found.attrs["notes"][0]
