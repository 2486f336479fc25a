"""Reading is a fitted step: new rows are read as the training rows were."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from tests.synthetic import products


def trained(values, **options):
    table = pd.DataFrame({"x": values * 10, "y": ["A", "B"] * 5 * len(values)})
    return lbrm.study(lbrm.read(table.rename(columns=options), label="y"), model="linear")


def read_as(study, *cells, name="x", **options):
    rows = study.predictor(study.choose("std")).read(pd.DataFrame({name: cells}), **options)
    return rows.features.numbers.ravel().tolist(), rows.notes


def written(rows, seed):
    random, table = np.random.default_rng(seed), products(rows, seed)
    spellings = ["{:,.0f}", "{:,.2f}", "{:.1f}", ""]
    swapped = str.maketrans(",.", ".,")
    grams = (1000 * table["weight"].abs()).round()
    return table.assign(
        price=[random.choice(spellings).format(500 * x).translate(swapped) for x in table["price"]],
        weight=[
            f"{g:.0f} g" if random.random() < 0.4 else f"{g / 1000:.3f} kg".translate(swapped)
            for g in grams
        ],
        shop=random.choice(["None", "Unknown", "web", ""], rows),
        vector=[str(random.normal(size=3).round(3).tolist()) for _ in range(rows)],
    )


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_any_subset_of_rows_in_any_order_gets_the_same_answers(suffix, tmp_path):
    study = lbrm.study(lbrm.read(written(300, 0), label="category"), model="linear")
    lbrm.save(study, tmp_path / "s.lbrm", study.choose(alpha=1.5))
    study, new, random = lbrm.load(tmp_path / "s.lbrm"), written(40, 1), np.random.default_rng(2)
    expected = lbrm.predict(study, new)[["answer", "probability"]]
    for size in [1] * 12 + [2, 3, 5, 8, 20, 40]:
        some, path = new.iloc[random.permutation(40)[:size]], tmp_path / f"new.{suffix}"
        if suffix == "jsonl":
            some.to_json(path, orient="records", lines=True)
        else:
            (some.to_csv if suffix == "csv" else some.to_excel)(path, index=False)
        found = lbrm.predict(study, path)
        assert found["answer"].tolist() == expected["answer"][some.index].tolist()
        assert found["probability"].tolist() == pytest.approx(
            expected["probability"][some.index].tolist()
        )


def test_numbers_follow_the_saved_marks_unless_the_file_proves_others():
    commas, points = trained(["1,5", "2,25"]), trained(["1.5", "2.25"])
    assert read_as(commas, "7.500")[0] == read_as(commas, "7.500", "12,5")[0][:1] == [7500]
    assert read_as(commas, "7.500", decimal=".")[0] == read_as(points, "7.500")[0] == [7.5]
    values, notes = read_as(commas, "7.500", "12.5")
    assert (values, "another decimal mark" in notes[0]) == ([7.5, 12.5], True)
    with pytest.raises(lbrm.InputError, match=r"ambiguous.*decimal="):
        read_as(trained([1.5, 2.25]), "7,500")


def test_a_workbooks_numbers_are_never_given_a_decimal_mark(tmp_path):
    study = trained(["1,5", "2,25"])
    pd.DataFrame({"x": [7.125, "2,5"]}).to_excel(tmp_path / "a.xlsx", index=False)
    rows = study.predictor(study.choose()).read(tmp_path / "a.xlsx")
    assert rows.features.numbers.ravel().tolist() == [7.125, 2.5]


def test_another_unit_is_converted_or_refused():
    kilos = trained(["9 kg", "500 g", "2 kg", "1 kg"])
    assert kilos.dataset.features.numbers[:2, 0].tolist() == [9, 0.5]
    assert read_as(kilos, "9000 g", "9", "1 lb")[0] == pytest.approx([9, 9, 0.45359237])
    assert read_as(trained([1, 2], x="mass (kg)"), "9000 g", name="mass (kg)")[0] == [9]
    for study, cell in (
        (kilos, "9 cm"),
        (trained([1, 2]), "9000 g"),
        (trained(["$1", "$2"]), "€1"),
    ):
        with pytest.raises(lbrm.InputError, match="has another unit"):
            read_as(study, cell)


def test_lists_and_structs_are_the_numbers_that_they_hold(tmp_path):
    numbers, labels = np.random.default_rng(0).normal(size=(20, 3)), ["A", "B"] * 10
    for cells in (list(numbers), [{"a": a, "b": {"c": b, "d": c}} for a, b, c in numbers]):
        pd.DataFrame({"v": cells, "y": labels}).to_parquet(tmp_path / "a.parquet")
        found = lbrm.read(tmp_path / "a.parquet", label="y")
        assert np.array_equal(found.features.numbers, numbers)
    printed = pd.DataFrame({"v": list(map(str, numbers)), "y": labels})
    assert lbrm.read(printed, label="y").features.numbers == pytest.approx(numbers, abs=1e-6)


@pytest.mark.parametrize(
    ("cell", "words"), [("[1, 2]", "has 2 numbers"), ("[1 2 ... 3]", "cut short")]
)
def test_a_broken_vector_is_named(cell, words):
    table = pd.DataFrame({"v": ["[1, 2, 3]"] * 9 + [cell], "y": ["A", "B"] * 5})
    with pytest.raises(lbrm.InputError, match=f"row 10, column “v”.*{words}"):
        lbrm.read(table, label="y")


@pytest.mark.parametrize("values", [["None", "Unknown", "Basic"], ["None", "Unknown"]])
def test_categories_called_none_or_unknown_are_values(values):
    table = pd.DataFrame({"plan": values * 40, "y": [f"of {value}" for value in values] * 40})
    study = lbrm.study(lbrm.read(table, label="y"), model="linear")
    assert lbrm.predict(study, table, study.choose("std"))["answer"].equals(table["y"])


def test_rounding_may_explain_a_sum_but_no_more():
    probabilities = np.random.default_rng(0).dirichlet([0.3] * 80, 80)
    classes = [f"c{at}" for at in range(80)]
    assert np.abs(probabilities.round(2).sum(axis=1) - 1).max() > 0.05
    lbrm.read(pd.DataFrame(probabilities.round(2), columns=classes), classes, probabilities=True)
    with pytest.raises(lbrm.InputError, match="normalise=True"):
        lbrm.read(pd.DataFrame(0.9 * probabilities, columns=classes), classes, probabilities=True)


def test_normalised_scores_are_divided_by_their_sum(tmp_path):
    scores = pd.DataFrame({"A": [0.6, 0.1] * 5, "B": [0.9, 0.1] * 5})
    study = lbrm.study(lbrm.read(scores, ["A", "B"] * 5, probabilities=True, normalise=True))
    lbrm.save(study, tmp_path / "s.lbrm", study.choose("std"))
    found = lbrm.predict(lbrm.load(tmp_path / "s.lbrm"), scores[:2])
    assert found["probability"].tolist() == pytest.approx([0.6, 0.5])
