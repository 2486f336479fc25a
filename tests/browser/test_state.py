"""An impatient visitor loses nothing, and gets nothing of anyone else's."""

import os
import re
from urllib.parse import parse_qs, urlparse

import pandas as pd
import pytest
from playwright.sync_api import expect

import lbrm
from tests.browser.driver import LBRM, serve
from tests.synthetic import products

ACCURACY = "Not wrong, at least (%)"


def train(tab, path):
    return tab.upload(path).click("Train").arrive("Explore")


def press(tab, name):
    """Without waiting for the page."""
    tab.page.get_by_role("button", name=name).first.click()
    return tab


@pytest.fixture
def slow_csv(tmp_path):
    products(3_000).to_csv(tmp_path / "slow.csv", index=False)
    return tmp_path / "slow.csv"


def test_a_download_holds_what_was_typed_without_enter(visit, tmp_path):
    tab = visit("Decide").tick("Promise an accuracy").click("Report and study file", "tab")
    for accuracy in (80, 85, 90):
        tab.page.get_by_label(ACCURACY).fill(str(accuracy))
        saved = lbrm.load(tab.download("Download the study", tmp_path))
        assert saved.policy.promise.accuracy == accuracy / 100
    tab.page.get_by_label(ACCURACY).fill("88")
    assert "at least 88%" in tab.download("Download the report", tmp_path).read_text("utf-8")


def test_a_repeat_takes_what_was_typed_and_a_cancelled_one_leaves_the_last(visit, tmp_path):
    tab = visit("Compare")
    tab.page.get_by_label("Splits").fill("3")
    press(tab, "Repeat over").sees("test rows of 3 splits").type("Splits", 100)
    press(tab, "Repeat over").click("Cancel").sees("test rows of 3 splits")
    table = pd.read_csv(tab.download("CSV", tmp_path))
    assert table["gap"].dtype == float


def test_switches_and_options_outlast_their_tab(visit, shop_csv, tmp_path):
    tab = train(visit("Data"), shop_csv).go("Decide").click("Report and study file", "tab")
    tab.tick("Include the rows").click("Answer new rows", "tab").upload(shop_csv)
    tab.tick("Reading options").type("Decimal mark", ".").click("Report and study file", "tab")
    assert not lbrm.load(tab.download("Download the study", tmp_path)).has_rows
    tab.click("Answer new rows", "tab").tick("Reading options")
    expect(tab.page.get_by_label("Decimal mark")).to_have_value(".")


def test_a_promise_and_a_pin_outlast_a_reload_a_link_and_another_model(visit, foods):
    tab, policy = visit("Decide?sample=foods"), foods.promise(0.9)
    tab.tick("Promise an accuracy").type(ACCURACY, 90).click("Against another setting", "tab")
    tab.click("Pin this policy").reload().sees("at least 90%").sees(f"the pinned {policy}")
    visit("Decide?" + urlparse(tab.page.url).query).sees("at least 90%").sees(str(policy))
    tab.pick("Model", "paper").sees(f"the pinned {policy} of foods (linear)").sees("at least 90%")
    tab.pick("Data", "things").sees("It is kept for when you return there")


def test_a_pin_is_compared_with_where_lambda_was_moved(visit, foods):
    tab = visit("Decide?sample=foods").tick("Promise an accuracy")
    tab.click("Against another setting", "tab").click("Pin this policy").go("Explore")
    tab.type("Exact value of λ", 0.5).go("Decide")
    tab.sees(f"from the pinned {foods.promise(0.95)} to LBRM at λ = 0.5").sees("changed rows")


def test_ones_own_study_comes_back_and_its_link_opens_for_nobody_else(visit, shop_csv):
    tab = train(visit("Data"), shop_csv).type("Exact value of λ", 3)
    figures = tab.figures()
    assert tab.reload().sees("On 96 validation rows").figures() == figures
    assert tab.open().sees("On 96 validation rows").figures() == figures
    (cookie,) = (c["value"] for c in tab.context.cookies() if c["name"] == "lbrm-visitor")
    assert cookie not in tab.page.url
    stranger = visit("?" + urlparse(tab.page.url).query).sees("only in the browser that made it")
    assert stranger.sees("Of 100 foods").address()["lambda"] != "3.0"
    assert "shop" not in stranger.page.locator("body").inner_text()


def test_training_goes_on_elsewhere_and_asks_when_it_ends(visit, slow_csv):
    tab = visit("Data").upload(slow_csv).tick("auto")
    press(tab, "Train").sees("slow.csv: ")
    tab.page.locator(".st-key-bar").get_by_role("link", name="Learn").click()
    tab.sees("Heart or stomach?").page.reload()
    tab.sees("Your study of slow.csv is ready").idle().go("Data")
    expect(tab.page).to_have_title(re.compile("^Data"))
    tab.click("Open it").arrive("Explore").sees("On 480 validation rows")


def test_discover_keeps_its_result_and_adds_a_study(visit, tmp_path):
    products(800, classes=list("ABCDEFGH")).to_csv(tmp_path / "flat.csv", index=False)
    tab = visit("Data").upload(tmp_path / "flat.csv").click("Train, then discover")
    tab.arrive("Discover").click("Learn a hierarchy").sees("Test error of the ensemble")
    tab.click("Estimated against true", "tab").sees("the correlation is")
    tab.click("Groups and their names", "tab")
    tab.page.get_by_role("combobox", name="Group").click()
    group = tab.page.get_by_role("option").nth(1)
    old = group.inner_text()
    group.click()
    tab.idle().type("New name", "A").click("Rename").sees("needs a name of its own")
    tab.page.get_by_label("New name").fill("Cheap things")
    tab.click("Rename").tick("logistic").sees("These results are for the tree classifier")
    press(press(tab, "Learn a hierarchy"), "Cancel").idle().pick("Model", "paper")
    tab.click("Explore this hierarchy").arrive("Explore")
    expect(tab.page.locator(".tree canvas")).to_have_attribute("data-rows", "128")
    parents = set(pd.read_csv(tab.go("Discover").download("Download the edge", tmp_path))["parent"])
    assert ("Cheap things" in parents, old in parents) == (True, False)
    tab.go("Data").tick("Your studies (2)").sees("flat.csv, learned")


def test_the_menu_and_a_reload_keep_the_url_with_its_zoom(visit):
    tab = visit("?sample=foods&alpha=1.2")
    canvas = tab.page.locator(".tree canvas")
    canvas.press("ArrowRight")
    canvas.press("Enter")
    url = tab.idle().page.url
    assert parse_qs(urlparse(url).query)["zoom"] == ["1"]
    assert tab.go("Explore").page.url == url
    visit("?" + urlparse(url).query).sees("‹ All")


def test_what_has_expired_goes_with_no_other_visitor_coming(visit, shop_csv):
    with serve(*LBRM, env=os.environ | {"LBRM_KEEP_SECONDS": "2"}) as server:
        tab = train(visit("Data", server.url), shop_csv)
        url = tab.page.url
        tab.page.wait_for_timeout(3_000)  # an open tab keeps it
        tab.go("Decide").sees("120 test rows").page.goto("about:blank")
        tab.page.wait_for_timeout(4_000)
        tab.page.goto(url)
        tab.sees("until it expires").context.close()


def test_a_workspace_lists_its_studies_after_a_restart(visit, shop_csv, tmp_path):
    with serve(*LBRM, "--workspace", tmp_path / "kept") as server:
        train(visit("Data", server.url), shop_csv).context.close()
    with serve(*LBRM, "--workspace", tmp_path / "kept") as server:
        visit("", server.url).pick("Data", "Saved: shop").sees("On 96 validation").context.close()


def test_an_edited_row_takes_decimal_commas_and_probabilities(visit, foods, tmp_path):
    tab = visit("Decide").click("Try one row", "tab")
    paths = [
        tab.type("fat_g", text).page.get_by_role("group", name="risk path").inner_text()
        for text in ("5.5", "55", "5,5")
    ]
    assert paths[0] == paths[2] != paths[1]
    scores = pd.DataFrame({"A": [0.9, 0.2] * 20, "B": [0.1, 0.8] * 20, "y": ["A", "B"] * 20})
    scores.to_csv(tmp_path / "p.csv", index=False)
    tab.go("Data").upload(tmp_path / "p.csv").click("Use these probabilities").arrive("Explore")
    tab.go("Decide").type("A", 0.3).type("B", 0.9).sees("B 75%, A 25%")
