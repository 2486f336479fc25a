"""Which columns a project learns from, and knows its rows by, when nobody names them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.project.project import Project
from tests.workflows.review.team import JOBS, coded, job_titles, true_class

RANDOM = np.random.default_rng(0)
REGIONS = RANDOM.choice(["North", "South", "East"], 400)
CLASSES = pd.Series(RANDOM.choice(list(JOBS), 400))


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("start", ["hierarchy", "labels"])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("person", lambda month: 10_000 * month + np.arange(400)),
        ("case_no", lambda month: RANDOM.choice(10**6, 400, replace=False)),
        ("household_id", lambda month: 10_000 * month + np.arange(400) // 2),
        ("id", lambda month: [f"R{month}-{max(row, 1)}" for row in range(400)]),
        ("month", lambda month: f"2026-0{month}"),
        ("wave", lambda month: month),
    ],
)
def test_a_serial_number_or_a_period_does_not_make_equal_titles_differ(start, name, cells):
    first, second = (job_titles(400, 0).assign(**{name: cells(month)}) for month in (1, 2))
    if start == "labels":
        lbrm.new("jobs", first.assign(job=true_class(first["title"])), label="job", model="linear")
    else:
        lbrm.new("jobs", list(JOBS), model="linear")
        study = lbrm.learn("jobs", coded(lbrm.review("jobs", first)))
        assert study.spec.schema.names == ("title",)
    lbrm.review("jobs", second, audit=0, cumulative=False)
    assert lbrm.code("jobs").sources["remembered"] == 400


def test_serial_numbers_are_learned_from_if_there_is_nothing_else():
    data = lbrm.read(pd.DataFrame({"x": range(400), "job": CLASSES}), label="job")
    assert data.features.schema.names == ("x",)


def test_one_title_for_each_class_stays_beside_columns_that_tell_nothing():
    rows = pd.DataFrame({"title": CLASSES.map(lambda x: JOBS[x][0]), "region": REGIONS})
    rows["age"] = RANDOM.integers(18, 65, 400)
    assert "title" in lbrm.read(rows.assign(job=CLASSES), label="job").features.schema.names


def test_rows_are_no_line_together_if_equal_ones_are_of_other_classes():
    rows = pd.DataFrame({"title": CLASSES, "region": REGIONS})
    lbrm.new("jobs", rows.assign(job=CLASSES), label="job", ignore=["title"], model="linear")
    assert lbrm.review("jobs", rows[:100], cumulative=False)["rows"].max() == 1


def test_codes_with_stems_are_learned_from_and_not_taken_for_ids():
    codes = CLASSES.map(lambda x: JOBS[x][0].upper()) + "-" + CLASSES.index.astype(str)
    lbrm.new("jobs", list(JOBS), model="linear")
    queue = lbrm.review("jobs", pd.DataFrame({"article": codes, "region": REGIONS}))
    assert len(queue) == 400
    decided = queue.assign(decision=queue["article"].map(CLASSES.set_axis(codes)))
    assert lbrm.learn("jobs", decided).spec.schema.texts == ("article",)


def test_labelled_rows_are_not_read_as_a_hierarchy():
    rows = job_titles(400, 0)
    rows.assign(label=true_class(rows["title"])).to_csv("rows.csv", index=False)
    with pytest.raises(lbrm.InputError, match=r"labelled rows.*“label”"):
        lbrm.new("jobs", "rows.csv")


def test_columns_that_part_equal_titles_are_named_and_can_be_ignored():
    rows = job_titles(400, 0).assign(region=REGIONS, weight=RANDOM.random(400))
    for name, ignore in (("all", []), ("titles", ["region", "weight"])):
        lbrm.new(name, list(JOBS), ignore=ignore)
        queue = lbrm.review(name, rows)
        assert ("depend on “region”, “weight”" in " ".join(queue.attrs["notes"])) == (
            len(queue) == 400
        )
    assert len(queue) < 250


def test_codes_at_each_level_of_a_path_stay_and_go_out_with_the_labels():
    Path("classes.txt").write_text(
        "1 Health > 11 Nurses\n1 Health > 12 Doctors\n2 Office > 21 Clerks"
    )
    lbrm.new("jobs", "classes.txt", model="linear")
    queue = lbrm.review("jobs", job_titles(60, 0))
    lbrm.learn("jobs", queue.assign(decision=np.resize(["11", "21"], len(queue))))
    found = lbrm.labels("jobs").groupby("class")["class_id"].first().to_dict()
    assert found == {"1 Health > 11 Nurses": "11", "2 Office > 21 Clerks": "21"}


@pytest.mark.parametrize("name", ["sku", "merchant_id", "amount_paid"])
def test_a_feature_that_is_named_like_an_id_stays(name):
    cells = (
        RANDOM.choice(10**5, 400, replace=False) if name == "amount_paid" else np.arange(400) % 150
    )
    rows = pd.DataFrame({name: cells, "region": REGIONS, "job": CLASSES})
    assert name in lbrm.read(rows, label="job").features.schema.names


def test_a_column_that_had_one_value_at_first_tells_rows_apart_later():
    lbrm.new("jobs", list(JOBS), model="linear")
    rows = job_titles(400, 0)
    lbrm.learn("jobs", coded(lbrm.review("jobs", rows.assign(sector="public"))))
    lbrm.review("jobs", rows.assign(sector=["public", "private"] * 200), cumulative=False)
    assert lbrm.code("jobs").sources["remembered"] == 200


@pytest.mark.parametrize("start", ["hierarchy", "labels"])
def test_next_months_roster_is_a_batch_of_its_own(start):
    rows = job_titles(400, 0).assign(
        id=[f"{town}-{at}" for at, town in enumerate(["AB", "CD", "EF", "GH"] * 100)]
    )
    first = rows.assign(month="2026-01", job=true_class(rows["title"]))
    if start == "labels":
        lbrm.new("jobs", first, label="job", model="linear")
    else:
        lbrm.new("jobs", list(JOBS), model="linear")
    for month in ("2026-02", "2026-03"):
        rows.assign(month=month).to_csv("staff.csv", index=False)
        assert len(lbrm.review("jobs", "staff.csv")) < 250
    assert [each["rows"] for each in lbrm.inspect("jobs").figures()["batches"]] == [400, 400]


def test_a_first_batchs_numbers_are_read_from_all_its_rows_before_anyone_decides():
    rows = job_titles(400, 0).assign(mass=["0.250", *["11.522", "25", "3.125"] * 133])
    lbrm.new("jobs", list(JOBS), model="linear")
    with pytest.raises(lbrm.InputError, match="“refused” is not a number"):
        lbrm.review("jobs", rows.replace("0.250", "refused"), decimal=".")
    queue = coded(lbrm.review("jobs", rows)).query("mass != '0.250'")
    assert set(lbrm.learn("jobs", queue).dataset.features.number_column("mass")) == {
        11.522,
        25,
        3.125,
    }


def test_two_levels_and_a_first_class_without_children_are_a_hierarchy():
    Path("levels.csv").write_text(
        "Category,Item\n" + "".join(f"{x},{x}{y}\n" for x in "AB" for y in "abcdef")
    )
    Path("paths.txt").write_text("Bag\nClothes > Dress\nClothes > Shirt")
    for name, leaves in (("levels.csv", 12), ("paths.txt", 3)):
        lbrm.new(name[:-4], name)
        assert len(Project.open(name[:-4]).classes.hierarchy.leaves) == leaves
