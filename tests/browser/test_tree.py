import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import lbrm
from lbrm.core.metrics import judge
from lbrm.display import palette

#: The middle of the topmost dot of a colour, in the window.
_FIND_DOT = """(canvas, colour) => {
    const {width, height} = canvas, box = canvas.getBoundingClientRect();
    const {data} = canvas.getContext("2d").getImageData(0, 0, width, height);
    const wanted = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).concat(255);
    for (let at = 0; at < width * height; at++) {
        if (wanted.every((value, channel) => data[4 * at + channel] === value)) {
            return [box.x + at % width + 1, box.y + Math.floor(at / width) + 2];
        }
    }
}"""


def tree_of(tab):
    return tab.page.locator("[data-part=tree] canvas"), tab.page.locator("[data-part=tree] .tip")


def picture(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


def test_dots_travel_unless_motion_is_reduced_and_the_counts_are_exact(visit, things):
    tab = visit("?sample=things", size=(1280, 720))
    canvas, tip = tree_of(tab)
    assert int(re.search(r"1 dot = (\d+) rows", tab.page.locator(".scale").inner_text())[1]) > 1
    canvas.evaluate(
        """canvas => new MutationObserver(() => {
            window.busyFrames = (window.busyFrames ?? 0) + (canvas.ariaBusy === "true");
        }).observe(canvas, {attributeFilter: ["aria-busy"]})"""
    )
    tab.drag("λ", 0.1)
    expect(canvas).to_have_attribute("aria-busy", "false")
    assert tab.page.evaluate("busyFrames") > 0
    bold = picture(canvas)
    tab.release().page.emulate_media(reduced_motion="reduce")
    frames = tab.page.evaluate("busyFrames")
    tab.drag("λ", 0.6)
    assert picture(canvas) != bold
    assert tab.page.evaluate("busyFrames") == frames

    tree = things.hierarchy
    answers = things.validation.answers(
        things.choose(parameter=float(tab.release().address()["lambda"]))
    )
    canvas.press("ArrowRight")
    expect(tip).to_contain_text(tree.names[1])
    below = [1 in tree.lineage(answer)[:-1] for answer in answers]
    expect(tip).to_contain_text(f"{np.sum(answers == 1)} stop here")
    expect(tip).to_contain_text(f"{np.sum(below)} go further")
    box = tip.bounding_box()
    assert box["y"] + box["height"] <= canvas.bounding_box()["y"] + 0.5, "it covers the tree"


def test_a_dot_names_its_row_and_opens_its_risk_path(visit, foods):
    tab = visit("?sample=foods&lambda=0")
    canvas, tip = tree_of(tab)
    tab.page.mouse.move(*canvas.evaluate(_FIND_DOT, palette.OUTCOMES[3]))
    expect(tip).to_contain_text(": wrong")
    title = tip.locator("b").inner_text()
    tab.page.mouse.down()
    row = int(tab.release().address()["row"])
    assert foods.dataset.titles(np.array([row])) == [title]
    answers = foods.validation.answers(foods.choose(parameter=0))
    wrong = judge(foods.hierarchy, answers, foods.validation.truth).wrong
    assert row in foods.validation.rows[wrong > 0]

    tab.page.mouse.move(0, 0)
    for key in (*["ArrowRight"] * 4, "Space", "Space"):
        canvas.press(key)
    expect(tip).to_contain_text(": named exactly")
    title = tip.locator("b").inner_text()
    canvas.press("Enter")
    expect(tab.page.locator("[data-part=path]")).to_contain_text(title)


def test_a_report_names_no_dot_and_a_folded_line_opens(visit, tmp_path):
    rng = np.random.default_rng(0)
    classes = np.repeat(np.arange(60), 15)
    table = pd.DataFrame(
        {
            "name": [f"secret {number}" for number in range(len(classes))],
            "x": classes + rng.normal(0, 0.3, len(classes)),
            "kind": [f"class {each}" for each in classes],
        }
    )
    study = lbrm.study(lbrm.read(table, label="kind", id="name"), model="linear")
    lbrm.report(study, tmp_path / "report.html", study.choose(parameter=0))
    tab = visit(None)
    tab.page.goto((tmp_path / "report.html").as_uri())
    tab.page.get_by_role("button", name="Exit").click()
    canvas, tip = tree_of(tab)
    expect(canvas).to_have_attribute("aria-busy", "false")
    for key in ("ArrowRight", *["ArrowDown"] * 60):
        canvas.press(key)
    expect(tip).to_contain_text(re.compile(r"class \d+ and \d+ more"))
    canvas.press("Enter")
    expect(tab.page.locator(".crumbs button")).to_have_count(1)
    for key in ("ArrowRight", "Space"):
        canvas.press(key)
    expect(tip.locator("b")).to_have_text(re.compile(r"Row \d+"))
