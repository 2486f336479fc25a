"""Codes that a spreadsheet has turned into numbers."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import lbrm
from lbrm.io.labels.lookup import NodeLookup
from lbrm.io.tables.formats import read_table
from lbrm.studies.queue_file import read_filled_queue

PAIRS = [(110, "0110", "110"), (1.1, "1.10", "1.1"), (1, "1.0", "01")]


def tree(*codes):
    links = [("root", "top"), ("root", "other"), *(("top", code) for code in codes)]
    return lbrm.Hierarchy.from_edges(links, {code: f"Class {code}" for code in codes})


def workbook(folder, cells):
    labels = pd.Series([*cells, "other"] * 20, dtype=object)
    table = pd.DataFrame({"x": np.random.default_rng(0).random(len(labels)), "code": labels})
    table.to_excel(folder / "rows.xlsx", index=False)
    return folder / "rows.xlsx"


def labels_of(source, hierarchy, label="code"):
    data = lbrm.read(source, label=label, hierarchy=hierarchy)
    return [data.hierarchy.names[node] for node in data.labels]


@pytest.mark.parametrize(("number", "first", "second"), PAIRS)
def test_a_number_is_the_one_class_that_it_fits(number, first, second, tmp_path):
    assert labels_of(workbook(tmp_path, [number]), tree(first))[0] == f"Class {first}"
    both = tree(first, second)
    texts = labels_of(workbook(tmp_path, [first, second]), both)
    assert texts[:2] == [f"Class {first}", f"Class {second}"]
    with pytest.raises(lbrm.InputError, match=r"row 3.*stored as a number") as refusal:
        labels_of(workbook(tmp_path, [second, number]), both)
    assert all(f"Class {code} (" in str(refusal.value) for code in (first, second))


def test_without_a_hierarchy_the_text_cells_show_the_codes(tmp_path):
    with pytest.raises(lbrm.InputError, match=r"“0110”.*“110”"):
        labels_of(workbook(tmp_path, ["0110", "110", 110]), None)
    assert "“0110”" in lbrm.read(workbook(tmp_path, ["0110", 110]), label="code").doubts[0]
    assert labels_of(workbook(tmp_path, ["110", 110]), None)[:2] == ["110", "110"]


def test_the_level_above_may_settle_it():
    hierarchy = lbrm.Hierarchy.from_paths(["A > 0110", "B > 110", "B > 1.1", "B > 1.10"])
    table = pd.DataFrame({"x": [1, 2], "top": ["A", "B"], "code": [110, 110]})
    assert labels_of(table, hierarchy, ["top", "code"]) == ["0110", "110"]
    with pytest.raises(lbrm.InputError, match="stored as a number"):
        labels_of(table.assign(code=[110, 1.1]), hierarchy, ["top", "code"])


def test_the_classes_of_a_top_k_log_are_read_likewise():
    table = pd.DataFrame({"label_1": [1.1, 2.5] * 10, "score_1": 0.6})
    table = table.assign(label_2=[2.5, 1.1] * 10, score_2=0.3, truth=["2.5", "other"] * 10)
    with pytest.raises(lbrm.InputError, match="stored as a number"):
        lbrm.read(table, label="truth", hierarchy=tree("1.1", "1.10", "2.5"), probabilities=True)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["１２", "34", "５"], [12, 34, 5]),
        (["１．５", "１，２００．５", "－３"], [1.5, 1200.5, -3]),
        (["５０％", "5%", "１％"], [0.5, 0.05, 0.01]),
        (["٣", "12", "१२"], [3, 12, 12]),
    ],
)
def test_digits_may_be_full_width_or_of_any_script(cells, numbers):
    table = pd.DataFrame({"x": cells, "code": ["１１", "other", "11"]})
    data = lbrm.read(table, label="code", hierarchy=tree("11"))
    assert data.features.numbers[:, 0].tolist() == pytest.approx(numbers)
    assert data.labels[0] == data.labels[2]


def test_long_ids_beside_a_null_keep_their_digits_in_parquet(tmp_path):
    ids = [10**17 + 1, 10**17 + 2, None]
    columns = {"ref": ids, "x": [1, None, 3], "y": ["A", "B", "A"]}
    pq.write_table(pa.table(columns), tmp_path / "rows.parquet")
    data = lbrm.read(tmp_path / "rows.parquet", label="y", id="ref")
    assert data.extras["ref"].tolist() == [str(ids[0]), str(ids[1]), ""]
    np.testing.assert_array_equal(data.features.numbers[:, 0], [1, np.nan, 3])


def test_a_queues_decision_is_read_likewise(tmp_path):
    queue = pd.DataFrame({"x": [1, 2], "audit": False, "decision": ["other", 110]})
    queue.to_excel(tmp_path / "queue.xlsx", index=False)
    table = read_table(tmp_path / "queue.xlsx")
    one = lbrm.Hierarchy.from_paths(["A > 0110", "other"])
    assert one.paths[read_filled_queue(table, NodeLookup(one)).nodes].tolist() == [
        "other",
        "A > 0110",
    ]
    with pytest.raises(lbrm.InputError, match=r"row 3.*Class 0110.*Class 110"):
        read_filled_queue(table, NodeLookup(tree("0110", "110")))
