"""A file that we write reads back as it was, and numbers read alike wherever they are worded."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.display import assets, numbers
from lbrm.io.cells import as_text, structured, tidy
from lbrm.io.tables.formats import read_table
from lbrm.io.writing import writer_for
from tests.conftest import PROJECT, require
from tests.synthetic import products

FORMATS = ["csv", "tsv", "xlsx", "parquet", "jsonl", "json"]
PIECES = [*"+-=@'\",;|\t\n .5aé語\\", "ve", "NA", "007", "1,5", "-3", "TRUE", "1e3", "#N/A"]
ESCAPES = [
    "_x0041_",
    "_x005F_",
    "_x000D_",
    "_x00e9",
    "x0041_",
    "_",
    "&amp;",
    "<b>",
    "]]>",
    "\\u0041",
]
CONTROLS = [*"\r\x01\x0b\x1a\x1b\x7f\x85\xa0\u2028\ufeff😀", "\r\n", "  "]


@pytest.mark.parametrize("suffix", FORMATS)
def test_any_table_reads_back_as_it_was(suffix, tmp_path):
    random, path = np.random.default_rng(0), tmp_path / f"t.{suffix}"

    def texts():
        return ["".join(random.choice(PIECES, random.integers(4))) for _ in range(30)]

    for _ in range(15):
        floats = random.normal(size=30) * 10.0 ** random.integers(-12, 12, 30)
        table = pd.DataFrame(
            {
                "id": [f"r{row}" for row in range(30)],
                "=text": texts(),
                "mixed": [*texts()[:15], *range(15)],
                "number": np.where(random.random(30) < 0.2, np.nan, floats),
                "vector": list(random.normal(size=(30, 3))),
            }
        )
        with path.open("wb") as stream:
            writer_for(path.name)([table], stream)
        found = read_table(path, expected=list(table.columns), every_row=True).frame
        assert list(found.columns) == list(table.columns)
        for name in ("id", "=text", "mixed"):
            assert list(map(tidy, as_text(found[name]))) == list(map(tidy, as_text(table[name])))
        number = [float(cell or "nan") for cell in as_text(found["number"])]
        np.testing.assert_allclose(number, table["number"], rtol=1e-15)
        np.testing.assert_array_equal(list(map(structured, found["vector"])), list(table["vector"]))


def written_and_read(table, path):
    with path.open("wb") as stream:
        writer_for(path.name)([table], stream)
    return read_table(path, expected=list(table.columns), every_row=True).frame


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("seed", range(4))
def test_awkward_cells_read_back_exactly(suffix, seed, tmp_path):
    random, rows = np.random.default_rng(seed), 60
    pieces = np.array(PIECES + ESCAPES + CONTROLS + ["\0"] * (suffix not in ("csv", "tsv")), object)
    whole = [
        int(n) // 10 ** int(random.integers(6)) for n in random.integers(-(2**63), 2**63, rows)
    ]
    floats = random.normal(size=rows) * 10.0 ** random.integers(-300, 300, rows)
    texts = ["".join(random.choice(pieces, random.integers(5))) for _ in range(rows)]
    table = pd.DataFrame(
        {
            "id": [f"r{row}" for row in range(rows)],
            "_x0041_": texts,
            "whole": whole,
            "with gaps": pd.array([None, *whole[1:]], "Int64"),
            "huge": [number * 10**9 + 1 for number in whole],
            "padded": [f"{number:07}" for number in random.integers(10**5, size=rows)],
            "mixed": [*texts[:20], *whole[:20], *range(20)],
            "float": floats,
        }
    )
    found = written_and_read(table, tmp_path / f"t.{suffix}")
    assert list(found) == list(table)
    for name in table.columns.drop("float"):
        assert as_text(found[name]).tolist() == as_text(table[name]).tolist()
    assert list(map(float, found["float"])) == floats.tolist()


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_text_longer_than_a_cell_reads_back_whole(suffix, tmp_path):
    texts = ["short", "word " * 6_800, "😀" * 17_000, "\x01" * 32_767, "1" * 70_000, ""]
    table = pd.DataFrame({"text": texts, "id": list("abcdef"), "id (continued 1)": "own"})
    found = written_and_read(table, tmp_path / f"t.{suffix}")
    assert found.apply(as_text).to_dict("list") == table.to_dict("list")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_sample_is_checked_as_its_table_is(run, suffix, tmp_path):
    def table(seed):
        rows = products(300, seed)
        signs = np.where(rows["category"].str.startswith("Home"), "+ve", "-ve")
        return rows.assign(test=signs, category="=" + rows["category"])

    study = lbrm.study(lbrm.read(table(0), label="category"), model="linear")
    lbrm.save(study, saved := tmp_path / "s.lbrm", study.choose())
    table(1).to_parquet(rows := tmp_path / "rows.parquet")
    whole = run("check", saved, rows, "--sample", 300, "--out", tmp_path / f"s.{suffix}", "--json")
    assert run("check", saved, tmp_path / f"s.{suffix}", "--json").json == whole.json
    assert "cannot be written" in run("predict", saved, rows, "--out", tmp_path / "a.ods").error


def test_a_category_that_a_model_learned_with_its_apostrophe_is_known_in_a_csv(tmp_path):
    rows = pd.DataFrame({"test": ["'+ve", "'-ve"] * 30, "state": ["Ill", "Well"] * 30})
    study = lbrm.study(lbrm.read(rows, label="state"), model="linear")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    answers = lbrm.predict(study, tmp_path / "rows.csv", study.choose("std"))
    assert answers["answer"].tolist() == rows["state"].tolist()


def test_the_browser_words_numbers_as_python_does():
    require(shutil.which("node"), "node is not on the PATH")
    random = np.random.default_rng(0)
    shares = [0, 1, 0.125, 0.005, 0.995, 1e-5, 1 - 1e-5, *random.beta(0.2, 0.2, 300)]
    values = [0, 0.125, 0.1, -2.5, *(random.normal(size=300) * 10.0 ** random.integers(-7, 7, 300))]
    script = assets.script("display/numbers.js") + (
        f"console.log(JSON.stringify([{json.dumps(shares)}.map((each) => percent(each)),"
        f"{json.dumps(values)}.map((each) => figure(each))]))"
    )
    printed = subprocess.run(["node"], input=script.encode(), capture_output=True, check=True)
    expected = [list(map(numbers.percent, shares)), list(map(numbers.figure, values))]
    assert json.loads(printed.stdout) == expected


def test_a_full_standard_output_gets_one_line(shop, tmp_path):
    require(sys.platform == "linux", "only Linux has /dev/full")
    lbrm.save(shop, saved := tmp_path / "s.lbrm", shop.choose())
    products(3).to_csv(rows := tmp_path / "rows.csv", index=False)
    command = f"{sys.executable} -m lbrm predict {saved} {rows} --out - > /dev/full"
    result = subprocess.run(command, shell=True, cwd=PROJECT, capture_output=True, text=True)
    last = result.stderr.splitlines()[-1]
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert last == "Error: the output cannot be written: No space left on device."


def test_a_checkout_that_is_not_installed_can_save(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.Distribution.discover", lambda **_: ())
    lbrm.save(shop, tmp_path / "s.lbrm", shop.choose())
    assert lbrm.load(tmp_path / "s.lbrm").origin.release


def test_one_row_may_lack_an_optional_field():
    table = products(200)
    sizes = [
        {"price": p, "weight": w} for p, w in zip(table["price"], table["weight"], strict=True)
    ]
    data = lbrm.read(table[["shop", "category"]].assign(size=sizes), label="category")
    study = lbrm.study(data, model="linear")
    predictor = study.predictor(study.choose())
    rows = [{"shop": "web", "size": size} for size in (sizes[0], {"price": 20.0}, {}, None)]
    expected = lbrm.predict(study, rows, predictor.policy)
    assert [predictor.answer(row).probability for row in rows] == pytest.approx(
        expected["probability"]
    )
