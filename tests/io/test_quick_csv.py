"""Arrow's quick ways through a CSV give what the careful reader gives."""

import csv
import random
import re

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.io.tables import delimited, table
from lbrm.io.tables.formats import read_table
from tests.effort import effort

NUMBERS = ["1", "007", "-2", "+3", "1.5", "1.500", "0.125", ".5", "3.", "1e3", "12.345", "1234.567"]
ODD_CELLS = [
    *("", "NA", "n/a", "None", "nan", "NaN", "-", ".", "inf", "-Infinity", "1e999", "0x10", "1_0"),
    *(" 2", "2 ", '"4"', '""', '"1,5"', '"1,500"', '"5', '5"', '"5"6', '"a\nb"', '"a""b"', "5%"),
]
ODD_LINES = ["", " ", ",,", '"","",""', "a,b,y", '"a","b","y"', "1,2", "1,2,A,3", "Total,3,"]


def outcome(path):
    try:
        data = lbrm.read(path, label="y")
    except lbrm.InputError as error:
        return str(error)
    features = data.features
    numbers = np.nan_to_num(features.numbers, nan=-99).tolist()
    return numbers, features.words.to_dict(), data.labels.tolist(), data.notes, repr(data.spec)


@pytest.mark.parametrize("seed", range(effort(usual=30, full=300)))
def test_odd_cells_and_lines_read_the_same_both_ways(monkeypatch, tmp_path, seed):
    draw = random.Random(seed)
    kinds = [draw.sample(NUMBERS, 2) for _ in "ab"]
    rows = [[*map(draw.choice, kinds), draw.choice(["A", '"B"'])] for _ in range(30)]
    for _ in range(draw.randrange(3)):
        rows[draw.choice([0, 10, 25, -1])][draw.randrange(3)] = draw.choice(ODD_CELLS)
    lines = ["a,b,y", *map(",".join, rows)]
    if draw.random() < 0.3:
        lines.insert(draw.choice([1, 25, 31]), draw.choice(ODD_LINES))
    text = draw.choice(["\n", "\r\n"]).join(lines) + draw.choice(["", "\n"])
    (path := tmp_path / "t.csv").write_text(text.replace(",", draw.choice(",;")), newline="")
    quick = outcome(path)
    monkeypatch.setattr(delimited, "_regular_body", lambda *_: None)
    monkeypatch.setattr(table, "plain_columns", lambda _: {})
    assert quick == outcome(path)


def test_quotes_and_blanks_keep_their_values(tmp_path):
    (path := tmp_path / "t.csv").write_text('"a","b","y"\n007,"1.5",A\n1e3,NA,"B, b"\n,-.5,A\n')
    data = lbrm.read(path, label="y")
    np.testing.assert_array_equal(data.features.numbers, [[7, 1.5], [1e3, np.nan], [np.nan, -0.5]])
    assert data.hierarchy.paths[data.labels].tolist() == ["A", "B, b", "A"]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("seed", range(8))
def test_a_valid_file_is_read_as_the_standard_says(tmp_path, delimiter, seed):
    draw = random.Random(seed)
    lines = ["oak, elm", "ash; fir; yew", 'a "big" one, 5" wide', "", "1,2,A", "box\tbay"]
    texts = ["x" + "\n".join(draw.choices(lines, k=draw.randint(1, 6))) + "x" for _ in range(30)]
    rows = [["text", "y"], *([text, "AB"[at % 2]] for at, text in enumerate(texts))]
    with (path := tmp_path / "t.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(row[:: (-1) ** seed] for row in rows)
    assert read_table(path).frame["text"].tolist() == texts


@pytest.mark.parametrize("rest", ["2,elm,B\n3,ash,A\n", '2,elm,B\n3,"ash, fir",A\n', "B\n"])
def test_a_quotation_mark_that_is_never_closed_is_refused(tmp_path, rest):
    (path := tmp_path / "t.csv").write_text(f'a,b,y\n0,"two\nlines",B\n1,"oak,A\n{rest}')
    assert "line 4 opens a quotation mark" in outcome(path)


@pytest.mark.parametrize("cell", ["0", "00", "007", "09", "099.5", "0.5", "0e5", "10", "-01", ".5"])
def test_a_leading_zero_is_found_as_a_pattern_finds_it(cell):
    frame = pd.DataFrame({"x": ["12", "", cell]}, dtype="str")
    plain = table.Table("rows", frame).plain["x"]
    assert plain.has_leading_zero == bool(re.match(r"0\d", cell))
