"""An impatient visitor loses nothing: Back, reloads, double clicks, and clicks that race."""

import os
import re
import sys
from urllib.parse import urlparse

import pandas as pd
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import lbrm
from tests.browser.driver import serve
from tests.conftest import PROJECT
from tests.synthetic import products

ACCURACY = "Not wrong, at least (%)"


def press(tab, name):
    """Without waiting for the page."""
    tab.page.get_by_role("button", name=name).first.click()
    return tab


def double_click(tab, name):
    """So slowly that the page is drawn again between the clicks."""
    button = tab.page.get_by_role("button", name=name).first
    button.click()
    tab.idle()
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    return tab.idle()


def has_policy(tab, policy):
    expect(tab.idle().page.locator("[data-part=policy] b")).to_have_text(str(policy))


def test_back_and_a_reload_change_no_policy_but_a_pasted_address_does(visit, foods):
    tab = visit("What_if?sample=foods")
    earlier = tab.page.url
    tab.go("Decide").tick("Promise an accuracy").page.go_back()
    has_policy(tab.arrive("What if"), foods.promise(0.95))
    tab.page.go_forward()
    tab.arrive("Decide").go("Explore").click("Present the tour").page.keyboard.press("ArrowRight")
    tab.sees("2 of 5").page.wait_for_timeout(1_000)  # until it has glided there
    has_policy(tab.idle().reload(), foods.promise(0.95))
    tab.page.goto(earlier)
    has_policy(tab.sees("This drops the promise of 95%"), foods.choose())


def test_a_double_click_acts_once(visit, foods):
    tab = visit("What_if?sample=foods&accuracy=0.9")
    tab.drag("Plant foods", 1)
    press(tab.release(), "Adopt the retuned").sees("This drops the promise of 90%")
    expect(tab.page.get_by_role("button", name="Adopt the retuned")).to_be_disabled()
    has_policy(double_click(tab, "Undo"), foods.promise(0.9))
    tab.go("Explore").type("Caption for this view", "One")
    tab.page.get_by_role("button", name="Add to tour").dblclick()
    double_click(tab.idle().type("Caption for this view", "Two"), "Add to tour").sees("2. Two")
    double_click(tab, "Remove").sees("1. Two")
    expect(tab.page.get_by_role("button", name="Remove")).to_have_count(1)


def test_a_button_takes_what_was_typed_without_enter(visit, tmp_path):
    tab = visit("Decide").tick("Promise an accuracy").click("Report and study file", "tab")
    for typed, accuracy in (("80", 0.8), ("85,5", 0.855)):
        tab.page.get_by_label(ACCURACY).fill(typed)
        saved = lbrm.load(tab.download("Download the study", tmp_path))
        assert saved.policy.promise.accuracy == accuracy
    tab.page.get_by_label(ACCURACY).fill("88")
    tab.go("Compare").page.get_by_label("Splits").fill("2")
    assert tab.address()["accuracy"] == "0.88"
    press(tab, "Repeat over").sees("test rows of 2 splits").type("Splits", 100)
    press(tab, "Repeat over").click("Cancel").sees("test rows of 2 splits")
    assert pd.read_csv(tab.download("CSV", tmp_path))["gap"].dtype == float


def test_the_view_outlasts_a_page_switch_and_travels_in_the_url(visit):
    tab = visit("?sample=foods&alpha=1.2")
    entries = tab.page.evaluate("history.length")
    tab.drag("λ", 0.6)
    canvas = tab.release().page.locator(".tree canvas")
    canvas.press("ArrowRight")
    canvas.press("Enter")
    figures, url = tab.idle().figures(), tab.page.url
    assert (tab.address()["zoom"], tab.page.evaluate("history.length")) == ("1", entries)
    assert tab.go("Explore").page.url == url
    assert tab.go("Lesson").go("Explore").figures() == figures
    assert visit("?" + urlparse(url).query).sees("‹ All").figures() == figures


def test_training_goes_on_elsewhere_and_asks_when_it_ends(visit, tmp_path):
    products(3_000).to_csv(tmp_path / "slow.csv", index=False)
    tab = visit("Data").upload(tmp_path / "slow.csv").tick("auto")
    press(tab, "Train").sees("slow.csv: ")
    tab.page.locator(".st-key-bar").get_by_role("link", name="Lesson").click()
    tab.sees("Heart or stomach?").page.reload()
    tab.sees("Your study of slow.csv is ready").idle().go("Data").sees("Using slow.csv")
    expect(tab.page).to_have_title(re.compile("^Data"))
    tab.click("Open it").arrive("Explore").sees("on 480 validation rows")


def test_a_slow_browsers_request_for_the_progress_bar_does_not_empty_the_next_page(visit, tmp_path):
    ticks, late = [], []

    def relay(browser):
        server = browser.connect_to_server()

        def up(message):
            if BackMsg.FromString(message).rerun_script.is_auto_rerun:
                ticks.append(message)
            server.send(message)

        def down(message):
            title = ForwardMsg.FromString(message).page_config_changed.title
            if title.startswith("Explore") and not late:
                late.append(ticks[-1])
                server.send(ticks[-1])
            browser.send(message)

        browser.on_message(up)
        server.on_message(down)

    products(1_000).to_csv(tmp_path / "slow.csv", index=False)
    tab = visit(None)
    tab.page.route_web_socket(re.compile(r":\d+/_stcore/stream"), relay)
    tab.open("Data").upload(tmp_path / "slow.csv").tick("auto")
    press(tab, "Train").arrive("Explore")
    expect(tab.page.locator("[data-metric=wtie]")).to_be_visible()
    assert late


def test_a_fresh_server_under_a_base_path_keeps_its_cookie_there_and_forgets(visit, shop_csv):
    """Its first request is not for the home page, whose script Streamlit then skips."""
    command = (sys.executable, "-m", "streamlit", "run", "app.py", "--server.baseUrlPath=a/lbrm")
    options = {"cwd": PROJECT, "env": os.environ | {"LBRM_KEEP_SECONDS": "2"}}
    with serve(*command, port_flag="--server.port", path="/a/lbrm", **options) as server:
        tab = visit("Data", server.url).upload(shop_csv).click("Train").arrive("Explore")
        (cookie,) = (each for each in tab.context.cookies() if each["name"] == "lbrm-visitor")
        assert (cookie["path"], cookie["value"] in tab.page.url) == ("/a/lbrm", False)
        url = tab.page.url
        tab.page.wait_for_timeout(3_000)  # an open tab keeps it
        tab.go("Decide").sees("120 test rows").page.goto("about:blank")
        tab.page.wait_for_timeout(3_500)
        tab.page.goto(url)
        tab.sees("until it expires").context.close()
