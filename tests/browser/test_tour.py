import re

from playwright.sync_api import expect

import lbrm
from lbrm.display.numbers import amount
from lbrm.explorer.money import Month


def caption(tab):
    return tab.page.locator(".caption p")


def settles_at(tab, figures):
    for metric, value in figures.items():
        expect(tab.page.locator(f"[data-metric={metric}]")).to_have_text(f"{value:.3f}")


def plays(tab, steps):
    for words, figures in steps:
        expect(caption(tab)).to_have_text(words)
        settles_at(tab, figures)
        tab.page.keyboard.press("ArrowRight")
    tab.drag("λ", 0.9)
    assert tab.figures() != steps[-1][1]
    expect(tab.page.locator(".tree")).to_be_visible()
    tab.page.mouse.up()
    tab.page.keyboard.press("ArrowLeft")
    settles_at(tab, steps[-2][1])
    expect(tab.page.locator(".tree")).to_be_hidden()
    assert tab.page.locator(".curves .stage").first.bounding_box()["height"] > 300


def test_a_tour_is_recorded_and_plays_in_the_app_and_in_the_report(visit, tmp_path):
    tab, steps = visit(size=(1280, 720)).click("Options"), []
    for words, rule, value in (("<b>Bold</b>", "lbrm", 0.1), ("No", "lbrm", 2), ("Up", "darts", 3)):
        tab.page.get_by_label("Stopping rule").select_option(rule)
        tab.idle().type("Exact value of λ", value).type("Caption for this view", words)
        if words == "Up":
            tab.pick("Its large picture", "The curves")
        steps.append((words, tab.click("Add to tour").figures()))
    tab.page.get_by_role("button", name="Remove").nth(1).click()
    tab.idle().page.get_by_role("button", name="Later").first.click()
    steps = [steps[2], steps[0]]
    plays(tab.idle().click("Present the tour"), steps)
    expect(tab.page.get_by_role("link", name="Decide")).to_be_hidden()
    tab.page.keyboard.press("Escape")
    tab.idle().go("Decide").click("Report and study file", "tab")
    saved = lbrm.load(tab.download("Download the study", tmp_path))
    assert [step.caption for step in saved.tour] == ["Up", "<b>Bold</b>"]
    lbrm.report(saved, tmp_path / "report.html")
    tab.context.set_offline(True)
    tab.page.goto((tmp_path / "report.html").as_uri())
    plays(tab, steps)


def test_a_step_on_ones_own_row_with_other_rules_plays_as_recorded(visit, tmp_path):
    tab = visit().click("Options").tick("Other rules").click("Another row").click("Type your own")
    for box in tab.page.locator(".boxes input").all()[:6]:
        box.fill("0")
    expect(tab.page.locator(".about h3")).to_have_text("Your own values")
    path = tab.idle().page.locator(".steps").text_content()
    tab.click("Add to tour").click("Close").tick("Other rules")
    assert tab.page.locator(".steps").text_content() != path

    def shows_it():
        expect(tab.page.locator(".steps")).to_have_text(path)
        expect(tab.page.locator(".about h3")).to_have_text("Your own values")
        tab.page.get_by_role("button", name="Curves").click()
        expect(tab.page.locator("[data-rule=climbing]")).to_have_count(2)

    tab.click("Present the tour")
    shows_it()
    tab.click("Exit").go("Decide").click("Report and study file", "tab")
    tab.page.goto(tab.download("Download the report", tmp_path).as_uri())
    shows_it()


def agrees_with_its_screen(tab, month):
    """Plays the ready tour from its first step."""
    page = tab.page

    def waits_for_the_captions_figure(pattern):
        wrong = re.search(pattern, caption(tab).inner_text())[1]
        expect(page.locator(".sentence b").last).to_have_text(wrong)

    expect(caption(tab)).to_contain_text("Take 100")
    waits_for_the_captions_figure(r"it gets ([\d.]+) wrong")
    page.keyboard.press("ArrowRight")
    answer = re.search(r"it says “(.+?)”, which is broader", caption(tab).inner_text())[1]
    expect(page.locator("[data-answer]")).to_have_text(answer)
    expect(page.locator("[data-answer]")).to_be_in_viewport()
    clipped = "all => all.filter(x => x.scrollWidth > x.clientWidth).length"
    assert not page.locator(".step > span").evaluate_all(clipped)
    for _ in range(2):
        page.keyboard.press("ArrowRight")
        waits_for_the_captions_figure(r"Of 100, ([\d.]+) ")
    page.keyboard.press("ArrowRight")
    costs = re.search(r"costs (\S+), and this policy (€[\d,]*\d)", caption(tab).inner_text())
    assert costs.groups() == month
    expect(page.locator(".month b")).to_have_text([f"{each} a month" for each in month])


def test_the_ready_tour_is_about_the_present_policy_and_opens_the_report(visit, foods, tmp_path):
    tab = visit("?sample=foods&wrong=10&review=2&currency=€", size=(1280, 720))
    found = Month.of(foods, foods.choose(price_wrong=10, price_review=2))
    month = amount(found.reviewing, "€"), amount(found.stopping, "€")
    starter = tab.page.get_by_role("button", name="Present the tour")
    expect(starter).to_be_in_viewport()
    starter.click()
    agrees_with_its_screen(tab, month)
    tab.click("Curves").sees("Say the most that is likely (DARTS)")
    tab.click("Exit").click("Edit the ready tour").sees("5. For 10,000 foods a month")
    tab.go("Decide").click("Report and study file", "tab")
    tab.page.goto(tab.download("Download the report", tmp_path).as_uri())
    expect(tab.page.locator("header .lead")).to_be_in_viewport()
    agrees_with_its_screen(tab, month)
    tab.page.get_by_role("button", name="Exit").click()
    tab.page.get_by_label("Exact value of λ").fill("1.23456")
    tab.page.keyboard.press("Enter")
    taken = re.compile(
        r"This file holds only the slider’s settings. The nearest to 1.23456 is (.+)\."
    )
    expect(problem := tab.page.locator(".rule .problem")).to_have_text(taken)
    expect(tab.page.get_by_label("Exact value of λ")).to_have_value(
        taken.match(problem.inner_text())[1]
    )


def test_a_figure_saves_as_an_svg_that_names_the_data(visit):
    tab = visit().tick("Show the tree and the curves as figures to save")
    with tab.page.expect_download() as download:
        tab.page.locator(".modebar-btn").first.click()
    assert download.value.suggested_filename == "tree.svg"
    assert "foods" in download.value.path().read_text()
