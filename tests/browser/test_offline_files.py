"""The file for a class and the report, from disk. The same script drives both browsers."""

import json
import re
import shutil

import pandas as pd
import pytest

import lbrm
from lbrm.cli.lesson import lesson as lesson_command
from tests.browser import driver
from tests.browser.firefox import Firefox, firefox
from tests.conftest import require

STUDENT = 2


@pytest.fixture(scope="module")
def folder(tmp_path_factory, foods):
    folder = tmp_path_factory.mktemp("files")
    lbrm.save(foods, folder / "foods.lbrm", foods.choose())
    lbrm.report(foods, folder / "report.html", foods.choose(alpha=1.5))
    files = [str(folder / name) for name in ("foods.lbrm", "class.html", "key.csv")]
    arguments = [files[0], "--out", files[1], "--key", files[2], "--students", "3"]
    lesson_command.main([*arguments, "--noun", "dishes"], standalone_mode=False)
    return folder


class Chromium:
    """With the methods of `Firefox`."""

    def __init__(self, page):
        self.open, self.evaluate = page.goto, page.evaluate

    # Playwright's own way to wait needs eval, which the files forbid.
    wait_for = Firefox.wait_for


@pytest.fixture(params=["Chromium", "Firefox"])
def tab(request, tmp_path):
    if request.param == "Firefox":
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        with firefox(require(program, "Firefox is missing"), tmp_path) as tab:
            yield tab
        return
    visitor = driver.Tab(request.getfixturevalue("browser"), "", (1280, 720))
    visitor.context.set_offline(True)
    yield Chromium(visitor.page)
    visitor.context.close()
    assert visitor.faults == []
    assert [url for url in visitor.requests if not url.startswith(("file:", "data:"))] == []


def act(tab, script):
    """And wait until it is drawn."""
    drawn = "requestAnimationFrame(() => requestAnimationFrame(done))"
    tab.evaluate(f"new Promise(done => {{ {script}; {drawn} }})")


def press(tab, words):
    buttons = "[...document.querySelectorAll('button')]"
    act(tab, f"{buttons}.find(each => each.textContent.endsWith({json.dumps(words)})).click()")


def enter(tab, selector, value):
    act(
        tab,
        f"""const box = document.querySelector({json.dumps(selector)});
        box.value = {json.dumps(str(value))};
        for (const type of ["input", "change"]) box.dispatchEvent(new Event(type))""",
    )


def read(tab, selector, what="textContent"):
    return tab.evaluate(f"document.querySelector({json.dumps(selector)}).{what}")


def test_a_student_solves_a_variant_by_its_key_and_a_director_reads_the_report(tab, folder, foods):
    lesson, key = folder / "class.html", pd.read_csv(folder / "key.csv", dtype=str)
    assert lesson.stat().st_size < 5e6
    tab.open(lesson.as_uri())
    tab.wait_for("document.querySelector('.flipbook')")
    enter(tab, ".flipbook input", 38)
    assert "Sure enough to name the disease" in read(tab, ".moral")
    press(tab, "Challenges")
    enter(tab, ".assignment input", STUDENT)
    assert "Of 100 dishes" in read(tab, ".sentence")
    own = key[key["student"] == str(STUDENT)]
    for line in own.itertuples():
        press(tab, line.challenge)
        enter(tab, "[aria-label^=α]", line.alpha)
        enter(tab, "[aria-label='Stopping rule']", re.search(r"\((.+)\)", line.rule)[1].lower())
        press(tab, "least error")
        assert read(tab, ".solved") == ""
        enter(tab, "[aria-label^='Exact value']", line.solution)
        assert read(tab, ".solved") == "Solved"
    enter(tab, ".why input", "Fewer <mistakes>.")

    tab.open(lesson.as_uri())
    tab.wait_for("document.querySelector('.solved')?.textContent")
    press(tab, "Hand in")
    text = read(tab, ".hand-in textarea", "value")
    assert text.count(": solved") == len(own) == 5
    assert all(line.targets in text and f"= {line.solution}," in text for line in own.itertuples())
    assert "Reasoning: Fewer <mistakes>." in text
    press(tab, "Explore")
    press(tab, "Present")
    assert "Take 100 dishes" in read(tab, ".caption")

    tab.open((folder / "report.html").as_uri())
    tab.wait_for("document.querySelector('.caption p')?.textContent.startsWith('Take 100 foods')")
    press(tab, "Exit")
    tab.wait_for("document.querySelector('.curves polyline')")
    for selector in ("header .lead", "[aria-label^=λ]", "[aria-label^=α]"):
        assert read(tab, selector, "getBoundingClientRect().bottom") < 400
    enter(tab, "[aria-label^=λ]", 0)
    bold = foods.score(foods.choose(parameter=0))
    assert float(read(tab, "[data-metric=ha]")) == pytest.approx(bold.ha, abs=5.1e-4)
    held_out = foods.dataset.titles([*foods.validation.rows, *foods.test.rows])
    enter(tab, "[type=search]", "cheese")
    tab.wait_for("document.querySelector('.found button')")
    found = sum("cheese" in title.lower() for title in held_out)
    assert read(tab, ".listing h2") == f"{found} of the foods match"
    enter(tab, "[type=search]", max(held_out, key=len))
    tab.wait_for("document.querySelector('.listing h2').textContent === '1 of the foods matches'")


def test_two_tabs_of_the_file_for_a_class_share_the_students_work(visit, folder):
    def opened(page):
        (tab := Chromium(page)).open((folder / "class.html").as_uri())
        tab.wait_for("document.querySelector('.flipbook')")
        return tab

    context = visit(None).context
    first, second = opened(context.new_page()), opened(context.new_page())
    key = pd.read_csv(folder / "key.csv", dtype=str)
    line = next(key[key["student"] == str(STUDENT)].itertuples())
    press(first, "Challenges")
    enter(first, ".assignment input", STUDENT)
    enter(first, "[aria-label^=α]", line.alpha)
    enter(first, "[aria-label^='Exact value']", 1.23456)
    assert "The nearest to 1.23456 is" in read(first, ".rule .problem", "innerText")
    enter(first, "[aria-label^='Exact value']", line.solution)
    enter(first, ".why input", "From the first tab.")

    press(second, "Next")
    press(second, "Hand in")
    text = read(opened(context.new_page()), ".hand-in textarea", "value")
    assert (text.count(": solved"), text.count("From the first tab.")) == (1, 1)

    press(second, "Challenges")
    enter(second, ".assignment input", STUDENT)
    assert read(second, ".why input", "value") == "From the first tab."
    press(first, "Hand in")
    enter(second, ".why input", "From the second.")
    first.wait_for("document.querySelector('.hand-in textarea').value.includes('the second')")
