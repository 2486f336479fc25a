"""A report and a class's file hold nothing of a user's rows, unless that is asked for."""

import base64
import gzip
import re
from dataclasses import replace

import pandas as pd
import pytest

import lbrm
from lbrm._utils.notes import note
from lbrm.studies.naming import called
from lbrm.studies.tour import TourStep
from lbrm.workflows.lesson.class_file import render_lesson
from lbrm.workflows.report import render_report
from tests.app.app import Tab
from tests.conftest import PROJECT
from tests.synthetic import products

FOODS = PROJECT / "sample_data/foods/foods.csv"
SECRETS = ("secretid", "secrettext", "secretshop", "7654", "image/webp;base64")


def unpacked(page):
    """The page, with all that is packed in it, however deep."""
    packets = re.findall(r'(?<=[">])H4sI[\w+/]+=*', page)
    inner = (unpacked(gzip.decompress(base64.b64decode(each)).decode()) for each in packets)
    return " ".join([re.sub(r"H4sI[\w+/]+=*", "", page), *inner])


def secrets_in(page):
    found = re.findall(r"secret[a-z]+|(?<![\d.])7654(?=\d\d\b)|image/webp;base64", unpacked(page))
    return tuple(each for each in SECRETS if each in found)


def private_rows():
    rows = products(120)
    return rows.assign(
        sku="secretid-" + rows["sku"],
        blurb="secrettext " + rows["blurb"],
        shop="secretshop " + rows["shop"],
        price=765_400.001 + rows["price"],
    )


@pytest.fixture(scope="module")
def private():
    data = lbrm.read(private_rows(), label="category", id="sku")
    doubts = (
        note("Odd in “shop”", 2, "row", "“Home” and ” secretshop “"),
        note("Small", 1, "class", "Home"),
    )
    data = replace(data, notes=("A cell of 765412.5 was mended.",), doubts=doubts)
    data = replace(data, thumbnails=(b"a picture",) * len(data))
    study = lbrm.study(data, model="linear")
    step = TourStep("Look", {"row": str(study.test.rows[0])}, tuple(range(len(study.hierarchy))))
    return replace(study, tour=(step,))


def test_rows_go_by_their_number(private):
    """The report plays the user's tour, and the class's file one that is made for it."""
    report = render_report(private, private.choose())
    for page in (report, render_lesson(replace(private, tour=()), 1)):
        assert secrets_in(page) == ()
        for row in (private.test.rows[0], private.validation.rows[-1]):
            assert f'"row":{row},"title":"Row {row + 1}"' in unpacked(page)
    assert "Odd in “shop”: 2 rows, such as “…”." in report
    assert "Small: 1 class, “Home”." in report
    in_order = ('href="#warnings"', 'class="lead"', 'id="explorer"', "Small: 1 class")
    assert sorted(in_order, key=report.index) == list(in_order)


def test_only_a_real_sample_keeps_its_rows(foods, tmp_path):
    def shows_rows(study):
        page = unpacked(render_report(study, study.choose()))
        return f'"title":"Row {study.test.rows[0] + 1}"' not in page

    lbrm.save(called(foods, "Dishes"), tmp_path / "sample.lbrm", foods.choose())
    assert shows_rows(lbrm.load(tmp_path / "sample.lbrm"))
    private_rows().to_csv(tmp_path / "foods.csv", index=False)
    named = lbrm.study(lbrm.read(tmp_path / "foods.csv", label="category"), model="linear")
    assert not shows_rows(called(named, "foods", "foods"))
    own = pd.read_csv(FOODS)[::20]
    own.assign(name="secretid " + own["name"]).to_csv(tmp_path / "own.csv", index=False)
    assert not shows_rows(lbrm.study(lbrm.read("foods", test=tmp_path / "own.csv"), model="linear"))


@pytest.mark.parametrize("command", [["report"], ["lesson", "--students", 1]])
def test_the_flag_puts_the_rows_in(command, private, run, tmp_path):
    lbrm.save(private, tmp_path / "s.lbrm", private.choose())
    for flags, expected in (([], ()), (["--with-rows"], SECRETS)):
        out = tmp_path / f"{len(flags)}.html"
        assert not run(*command, tmp_path / "s.lbrm", "--out", out, *flags).error
        assert secrets_in(out.read_text()) == expected


def test_the_box_puts_the_rows_in(private, tmp_path):
    lbrm.save(private, tmp_path / "s.lbrm", private.choose())
    tab = Tab().go("Data").upload(tmp_path / "s.lbrm").click("Open").finish()

    def check(button):
        assert secrets_in(tab.download(button, tmp_path).read_text()) == ()
        tab.tick("Show the rows’ ids")
        assert secrets_in(tab.download(button, tmp_path).read_text()) == SECRETS

    tab.go("Decide").panel("Report and study file")
    check("Download the report")
    tab.state.lesson_step, tab.state.shown.students = "8", 1
    tab.go("Lesson")
    check("The file for the class")
    tab.close()
