import itertools
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

import lbrm
from tests.browser.firefox import firefox
from tests.conftest import require
from tests.synthetic import PRODUCTS, products

ANSWERED = ".verdict"
OWN_TEXT = "all => all.map(each => each.firstChild.data)"
#: The boxes of texts, without their halos.
LETTERS = "all => all.map(each => DOMRect.fromRect(each.getBBox()).toJSON())"


def snapshot(tab):
    page = tab.page
    return {
        "figures": tab.figures(),
        "tree": page.locator(".tree canvas").evaluate("canvas => canvas.toDataURL()"),
        "wtie marker": page.locator("[data-marker=wtie]").get_attribute("style"),
        "hf marker": page.locator("[data-marker=hf]").get_attribute("style"),
        "answer": page.locator("[data-answer]").inner_text(),
        "risks": page.locator(".go .bar").first.get_attribute("style"),
    }


def assert_as_the_library_has_it(tab, study):
    given = tab.address()
    policy = study.choose(
        given["rule"], alpha=float(given["alpha"]), parameter=float(given["lambda"])
    )
    scores = study.score(policy, given["rows"])
    assert tab.figures() == pytest.approx(
        {"wtie": scores.wtie, "ha": scores.ha, "hf": scores.hf}, abs=5.1e-4
    )
    answer = study.explain(policy, int(given["row"])).answer
    assert tab.page.locator("[data-answer]").inner_text() == answer.split(" > ")[-1]
    return policy


def test_it_opens_where_stopping_wins_and_fits_the_window(visit, foods):
    tab = visit().sees("On 663 test rows, LBRM at its best is better than never stopping")
    assert assert_as_the_library_has_it(tab, foods) == foods.choose(alpha=1.5)
    for part in ("tree", "curves", "path"):
        expect(tab.page.locator(f"[data-part={part}]")).to_be_in_viewport(ratio=1)
    for symbol in "λαβ":
        expect(tab.slider(symbol)).to_be_in_viewport()
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    for share in (0.05, 0.5, 0.99):
        tab.drag("λ", share)
        for part in (".sentence", ".tile:visible", ".tree", ".chart:visible", ".row", ".step"):
            for each in tab.page.locator(part).all():
                expect(each).to_be_in_viewport(ratio=1)
        assert not re.search(r"\de[-+]?\d", tab.page.locator(".explorer").inner_text())
        tab.page.mouse.up()
    expect(tab.page.locator(".why")).to_be_hidden()


def test_it_says_why_a_model_that_knows_nothing_names_nothing(visit, tmp_path):
    table = products(600).assign(category=np.random.default_rng(0).choice(PRODUCTS, 600))
    study = lbrm.study(lbrm.read(table, label="category"), model="linear")
    lbrm.report(study, tmp_path / "report.html", study.choose(alpha=1.8))
    (tab := visit(None)).page.goto((tmp_path / "report.html").as_uri())
    tab.page.get_by_role("button", name="Exit").click()
    wrong = 1 - study.score(study.choose("std"), "test").ha
    expect(tab.page.locator(".why")).to_contain_text(f"the model is wrong on {wrong:.0%} of these")


def test_the_papers_rules_are_named_from_the_start_and_each_is_at_its_own_best(visit, foods):
    tab = visit(size=(1280, 720))
    charts = tab.page.locator(".chart:visible").all()
    assert len(charts) == 2
    paper = {"lbrm", "darts", "th-tie", "th-rej", "std", "rej-rt"}
    for share, alpha in ((0.25, 0.5), (0.9, 1.8), (0.75, 1.5)):
        tab.drag("α", share)
        for chart in charts:
            drawn = chart.locator("[data-rule]").evaluate_all("all => all.map(x => x.dataset.rule)")
            assert set(drawn) == paper | {foods.baseline}
            names = chart.locator(".name").evaluate_all(LETTERS)
            words = " ".join(chart.locator(".name").evaluate_all(OWN_TEXT))
            assert all(rule.upper() in words for rule in paper)
            assert "Never stop" in words
            assert [pair for pair in itertools.combinations(names, 2) if overlap(*pair)] == []
            frame = chart.locator(".stage").bounding_box()
            assert all(overlap(x.bounding_box(), frame) for x in chart.locator("[data-best]").all())
            # The x axis is linear in HA, so two rules' marks say where the third's must be.
            rules = ("darts", "th-tie", "th-rej")
            x = [float(chart.locator(f"[data-best={r}]").get_attribute("cx")) for r in rules]
            ha = [foods.score(foods.choose(r, alpha=alpha), "validation").ha for r in rules]
            assert np.polyval(np.polyfit(ha, x, 1), ha) == pytest.approx(x, abs=0.01)
        tab.page.mouse.up()
    tab.click("Options").tick("Other rules")
    expect(tab.page.locator("[data-rule=climbing]")).to_have_count(2)
    expect(tab.reload().page.locator("[data-rule=climbing]")).to_have_count(2)


def overlap(a, b):
    """By more than the air around their letters."""
    sides = (("x", "width"), ("y", "height"))
    return all(min(a[at] + a[by], b[at] + b[by]) - max(a[at], b[at]) > 4 for at, by in sides)


def test_at_each_step_of_a_path_the_shorter_bar_wins(visit):
    tab = visit(size=(1280, 720))
    for share in (0.05, 0.5, 0.95):
        tab.drag("λ", share)
        reached = tab.page.locator(".steps .step:not([data-order='1']):has(.go)").all()
        assert reached
        for step in reached:
            stop, go = (step.locator(f".{side} .bar").bounding_box() for side in ("stop", "go"))
            stops = step.get_attribute("data-order") == "0"
            assert stop["width"] <= go["width"] if stops else go["width"] <= stop["width"]
            expect(step.locator(f".{'go' if stops else 'stop'}.heavier")).to_have_count(1)
        tab.page.mouse.up()


def test_a_word_in_a_number_of_ones_own_row_names_the_field(visit):
    tab = visit().click("Another row").click("Type your own")
    box = tab.page.locator(".boxes label").nth(2)
    box.locator("input").fill("plenty")
    expect(tab.page.locator(".own .problem")).to_have_text(
        f"This cannot be answered: “{box.inner_text()}”: “plenty” is not a number."
    )


def test_an_old_url_keeps_its_meaning_and_claims_no_more_than_test_rows_show(visit, foods):
    tab = visit().open("?lambda=2").sees("shows no clear difference from never stopping")
    assert assert_as_the_library_has_it(tab, foods) == foods.choose(parameter=2)


def test_a_chips_value_gives_the_chips_answer(visit):
    tab = visit().click("Numbers")
    chips = tab.page.locator(".changes .chip").all_inner_texts()
    assert len(chips) > 3
    for _, value, answer in (chip.split(maxsplit=2) for chip in chips):
        tab.type("Exact value of λ", value)
        expect(tab.page.locator("[data-answer]")).to_have_text(answer)


def test_rows_are_listed_and_typed_on_a_projector(visit, things):
    tab = visit("?sample=things", size=(1280, 720))
    canvas, listed = tab.page.locator(".tree canvas"), tab.page.locator(".found button")
    tab.click("Another row").click("Type your own").page.keyboard.type("a breed of hunting dog")
    expect(tab.page.locator(".about h3")).to_have_text("a breed of hunting dog")
    expect(tab.page.locator("[data-answer]")).to_contain_text("dog")
    for key in ("ArrowRight", "ArrowRight"):
        canvas.press(key)
    counted = tab.sees("stop here").page.locator(".tip").inner_text()
    rows = int(re.search(r"(\d+) stop here", counted)[1])
    canvas.press("Enter")
    tab.sees(f"{rows} of the things stop at").sees(f"‹ {things.hierarchy.names[0]}")
    expect(listed).to_have_count(rows)
    expect(listed.first).to_be_in_viewport()
    expect(canvas).to_be_focused()
    listed.nth(2).press("Enter")
    tab.idle()
    expect(listed.nth(2)).to_be_focused()
    expect(listed.nth(2)).to_have_attribute("aria-pressed", "true")


def test_the_dots_stay_on_the_curves(visit):
    tab = visit("?sample=foods", size=(1280, 720))
    for share in (0.3, 0.6, 0.95, 0.1):
        tab.drag("λ", share)
        gaps = tab.page.locator(".curves .stage:visible").evaluate_all(
            """stages => stages.map(stage => {
                const dot = new DOMMatrix(stage.querySelector(".marker").style.transform);
                const { points } = stage.querySelector("polyline.chosen");
                return Math.min(...[...points].map(({x, y}) => Math.hypot(x - dot.e, y - dot.f)));
            })"""
        )
        assert max(gaps) < 1
        tab.page.mouse.up()


def test_everything_follows_the_thumb_in_firefox_too(server, foods, tmp_path):
    program = require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is missing")
    shown = """[
        document.querySelector("[data-metric=ha]").textContent,
        document.querySelector(".tree canvas").toDataURL(),
        document.querySelector("[data-marker=wtie]").style.transform,
        document.querySelector("[data-answer]").textContent,
    ]"""
    with firefox(program, tmp_path) as tab:
        tab.open(f"{server}/?sample=foods")
        tab.wait_for(
            'document.querySelector(".curves polyline") && location.search.includes("row=")'
        )
        before, search = tab.evaluate(shown), tab.evaluate("location.search")
        box = tab.evaluate('document.querySelector("[type=range]").getBoundingClientRect()')
        start, end = (
            {
                "type": "pointerMove",
                "x": int(box["x"] + share * box["width"]),
                "y": int(box["y"] + 10),
            }
            for share in (0.5, 0.95)
        )
        tab.mouse(start, {"type": "pointerDown", "button": 0}, end)
        during = tab.evaluate(shown)
        assert all(old != new for old, new in zip(before, during, strict=True))
        tab.mouse({"type": "pointerUp", "button": 0})
        tab.wait_for(f"location.search !== {search!r}")
        parameter = float(tab.evaluate('new URLSearchParams(location.search).get("lambda")'))
    scores = foods.score(foods.choose(parameter=parameter), "validation")
    assert float(during[0]) == pytest.approx(scores.ha, abs=5.1e-4)


def test_everything_follows_the_thumb_before_it_is_released(visit, foods):
    tab = visit("?sample=foods")
    before, url = snapshot(tab), tab.page.url
    tab.drag("λ", 0.97)
    during = snapshot(tab)
    assert [name for name in before if before[name] == during[name]] == []
    assert tab.page.url == url
    tab.release()
    assert tab.figures() == during["figures"]
    assert_as_the_library_has_it(tab, foods)


def test_alpha_and_beta_are_linked_and_lambda_can_follow(visit, foods):
    tab = visit("?sample=foods")
    tab.drag("α", 0.75)
    assert tab.slider("β").input_value() == "0.5"
    assert assert_as_the_library_has_it(tab.release(), foods) == foods.choose(alpha=1.5)
    tab.click("Options").tick("Keep λ at its best").drag("β", 0.8)
    assert tab.slider("α").input_value() == "0.4"
    assert (
        assert_as_the_library_has_it(tab.release(), foods).parameter
        == foods.choose(alpha=1.5).parameter
    )


def test_other_rules_exact_values_test_rows_and_the_keyboard(visit, foods):
    tab = visit("?sample=foods")
    assert (
        assert_as_the_library_has_it(tab.type("Exact value of λ", "3,217"), foods).parameter
        == 3.217
    )
    tab.type("Exact value of λ", "1,200").sees("Is that 1.2 or 1200?")
    tab.type("Exact value of λ", "-1").sees("Type a number from 0 upwards.")
    tab.slider("λ").press("ArrowRight")
    assert assert_as_the_library_has_it(tab.idle(), foods).parameter > 3.217
    tab.click("Verdict").tick("Show the test rows").sees("663 test rows (against").click("Options")
    for rule in ("darts", "th-tie", "expected-cost", "rej-rt"):
        tab.page.get_by_label("Stopping rule").select_option(rule)
        assert assert_as_the_library_has_it(tab.idle(), foods) == foods.choose(rule)


def test_play_sweeps_and_pauses(visit, foods):
    tab = visit("?sample=foods")
    safer = tab.figures()["ha"] + 0.02
    tab.page.get_by_role("button", name="Sweep").click()
    tab.page.wait_for_function(f"document.querySelector('[data-metric=ha]').textContent > {safer}")
    assert (
        assert_as_the_library_has_it(tab.click("Pause"), foods).parameter > foods.choose().parameter
    )


def test_rows_are_found_by_kind_by_search_and_from_the_tree(visit):
    tab = visit("?sample=foods")
    expect(tab.click("Another row").click("a wrong one").page.locator(ANSWERED)).to_have_text(
        "wrong"
    )
    tab.page.locator(".found").evaluate(
        """list => new MutationObserver(() => {
            window.firstListed ??= list.querySelector("button")?.textContent;
        }).observe(list, {childList: true})"""
    )
    tab.page.get_by_role("searchbox").fill("cheddar")
    tab.page.locator(".found button").first.click()
    assert "cheddar" in tab.page.evaluate("firstListed").lower(), "the last query's rows were shown"
    expect(tab.page.locator(".about h3")).to_contain_text("cheddar", ignore_case=True)
    canvas = tab.page.locator(".tree canvas")
    canvas.press("ArrowRight")
    expect(tab.page.locator(".tip")).to_contain_text("Animal foods")
    canvas.press("Enter")
    tab.sees("stop at Animal foods").click("‹ All")
    expect(tab.page.locator(".crumbs button")).to_have_count(0)


def test_a_picture_and_a_dag(visit, things):
    tab = visit("?sample=clothes")
    expect(tab.page.get_by_role("img", name="The row’s picture")).to_be_visible()
    tab.pick("Data", "things").sees("Of 100 things").sees("to be reached").idle()
    assert_as_the_library_has_it(tab, things)


def test_training_shows_progress_can_be_cancelled_and_freezes_nobody(visit):
    tab, other = visit(), visit()
    tab.page.get_by_role("combobox", name="Model").click()
    tab.page.get_by_role("option", name="auto").click()
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    other.click("Another row").click("a wrong one")
    expect(other.page.locator(ANSWERED)).to_have_text("wrong")
    tab.click("Cancel")
    assert tab.address()["model"] == "quick"
    assert tab.figures() == other.figures()
