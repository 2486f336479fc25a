"""Three people's jobs, from end to end."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import lbrm
from lbrm.lesson.steps import STEPS
from tests.browser.driver import LBRM, serve
from tests.conftest import PROJECT, REFERENCE
from tests.synthetic import products


def test_an_analyst_promises_an_accuracy_reports_and_scores_new_rows(visit, tmp_path):
    products(1500).to_excel(tmp_path / "shop.xlsx", index=False)
    new = products(30, seed=1).drop(columns="category").iloc[:, ::-1]
    new.to_csv(tmp_path / "new.csv", index=False)
    study = lbrm.study(lbrm.read(tmp_path / "shop.xlsx", label="category", roles={"shop": "text"}))
    policy = study.promise(0.95)

    tab = (
        visit("Data")
        .upload(tmp_path / "shop.xlsx")
        .sees("6 classes on 3 levels")
        .pick("shop", "text")
    )
    tab.go("Learn").go("Data").sees("Using shop.xlsx")
    tab.click("Train").arrive("Explore").sees("On 240 validation rows")
    tab.go("Decide").tick("Promise an accuracy").sees(str(policy)).sees("with 95% confidence")
    tab.type("Not wrong, at least (%)", 99.5).sees("needs at least 598 validation rows").type(
        "Not wrong, at least (%)", 95
    )
    tab.pick("Group the test rows by", "level 2").type("Target: not wrong (%)", 99.5)
    expect(
        tab.page.get_by_role("group", name="Results by branch").get_by_role("row").nth(1)
    ).to_contain_text("under")

    tab.click("Against another setting", "tab").sees("Rescued").click("Pin this policy").sees(
        f"the pinned {policy}"
    )
    tab.click("Try one row", "tab").type("price", 25).type("weight", 2).type(
        "blurb", "round round"
    ).sees("The answer is Sport")
    assert tab.type("price", "").page.get_by_label("price", exact=True).input_value() == ""
    tab.click("Where it fails", "tab").sees("Under the target of 99.5%")
    tab.click("Answer new rows", "tab").upload(tmp_path / "new.csv")
    answers, expected = (
        pd.read_csv(tab.download("Download 30 answers", tmp_path)),
        lbrm.predict(study, new, policy),
    )
    assert (
        answers[["sku", "answer", "reason"]].to_dict()
        == expected[["sku", "answer", "reason"]].to_dict()
    )

    tab.click("Report and study file", "tab")
    report, saved = (
        tab.download("Download the report", tmp_path),
        tab.download("Download the study", tmp_path),
    )
    assert lbrm.load(saved).policy == policy
    reader = visit(None)
    reader.page.goto(report.as_uri())
    assert reader.sees("with 95% confidence").figures()["ha"] == pytest.approx(
        study.score(policy).ha, abs=5.1e-4
    )

    stranger = visit("Data")
    expect(stranger.page.locator("body")).not_to_contain_text("shop.xlsx")
    stranger.go("Explore").sees("Of 100 foods").go("Data").upload(saved).sees("All 1,500 rows")
    stranger.click("Open the study").arrive("Explore").go("Decide").sees(str(policy)).sees(
        "with 95% confidence"
    )


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_teacher_gives_the_lesson_on_a_projector(visit, theme):
    tab = visit("Learn", size=(1280, 720), theme=theme)
    for step in STEPS:
        pictures = tab.sees(step.title).page.locator(".flipbook")
        for part in (pictures, tab.page.locator(".st-key-story")):
            expect(part).to_be_in_viewport(ratio=1)
        before = pictures.locator(".pictures").inner_html()
        tab.drag(step.controls[-1].label[0], 0.9)
        assert pictures.locator(".pictures").inner_html() != before
        tab.page.mouse.up()
        if step.name == "Score":
            tab.page.get_by_role("button", name="Heart").press("Enter")
            tab.sees("“Heart” is too cautious: 1 step from the truth, at β = 0.2 each")
        tab.click("Next")
    tab.page.get_by_role("link", name="Try it on foods").nth(1).click()
    tab.arrive("Explore").sees("Raise α").drag("α", 0.75)
    tab.release().sees("Be more cautious").click("best").sees("Solved:")
    tab.click("All challenges", "link").reload().sees("You have solved 1 of 4")


def test_a_researcher_gets_table_two_with_a_rule_of_their_own(visit, run, shop_csv, tmp_path):
    """On DD.mat, or on a small table where the public benchmark files are absent."""
    path, options = REFERENCE / "DD.mat", []
    if not path.exists():
        path, options = shop_csv, ["--label", "category"]
    plugin = tmp_path / "margin.py"
    plugin.write_text(
        re.search(r"```python\n(.*?)```", (PROJECT / "docs/architecture.md").read_text(), re.S)[1]
    )
    with serve(*LBRM, "--plugin", plugin) as server:
        tab = visit("Data", server.url).upload(path).click("Train").arrive("Explore")
        tab.page.get_by_label("Stopping rule").select_option("margin")
        tab.sees("Margin answers").go("Compare").click("Repeat over 10 splits").sees(
            "test rows of 10 splits"
        )
        latex = tab.download("LaTeX", tmp_path).read_text()
        for name in (
            "Best at each α",
            "Models",
            "Reliability",
            "Costly confusions",
            "Genetic search",
        ):
            tab.click(name, "tab")
        tab.sees("The search ends at").context.close()
    assert "\nMargin & " in latex
    assert latex == run("evaluate", path, *options, "--runs", 10, "--latex", "--plugin", plugin).out
