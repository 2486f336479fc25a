from playwright.sync_api import expect

import lbrm
from tests.synthetic import products

ODD = ["=1+1", "</script><b>", "![x](http://x.invalid/a.png)", "<img src=y.png>", "*a* $b$ :smile:"]


def odd_products():
    classes = [
        f"{ODD[0]} > {ODD[1]}",
        f"{ODD[0]} > {ODD[2]}",
        f"{ODD[3]} > {ODD[4]}",
        f"{ODD[3]} > Plain",
    ]
    return products(400, classes=classes).rename(columns={"price": ODD[2], "weight": ODD[4]})


def assert_only_text(tab, *names):
    for name in names:
        tab.sees(name)
    assert [url for url in tab.requests if url.endswith(("a.png", "y.png"))] == []


def test_names_that_look_like_markup_stay_text_on_every_page(visit, tmp_path):
    odd_products().to_csv(tmp_path / "odd.csv", index=False)
    tab = visit(f"?baseline={ODD[2]}")
    assert_only_text(tab, ODD[2])
    tab.go("Data").upload(tmp_path / "odd.csv")
    assert_only_text(tab, *ODD)
    assert_only_text(tab.click("Train").arrive("Explore"), ODD[0], ODD[3])
    assert_only_text(tab.go("Compare").click("Costly confusions", "tab"), *ODD)
    assert_only_text(tab.go("Decide").pick("Group the test rows by", "level 2"), *ODD)
    assert_only_text(tab.click("Try one row", "tab"), ODD[2], ODD[4])
    assert_only_text(tab.go("Discover").sees("of mistakes stay").idle(), *ODD[1:3])
    assert_only_text(tab.click("Suspect labels", "tab"), *ODD[1:3])
    tab.click("Learn a hierarchy", "tab").click("Learn a hierarchy").sees("Explore this hierarchy")
    assert_only_text(tab.idle(), *ODD[1:3])


def test_the_report_is_live_offline_and_keeps_names_as_text(visit, tmp_path):
    study = lbrm.study(lbrm.read(odd_products(), label="category"))
    lbrm.report(study, tmp_path / "report.html", study.choose())
    tab = visit(None)
    tab.page.goto((tmp_path / "report.html").as_uri())
    tab.page.get_by_role("button", name="Exit").click()
    tab.page.locator(".curves polyline").first.wait_for()
    assert_only_text(tab, *ODD)
    before = tab.figures()
    tab.drag("λ", 0.9)
    assert tab.figures()["ha"] > before["ha"]
    tab.page.mouse.up()
    for name in ("Another row", "a broader one"):
        tab.page.get_by_role("button", name=name).click()
    expect(tab.page.locator(".verdict")).to_have_text("true, but broader")
    assert len(tab.requests) == 1
    tab.page.emulate_media(media="print")
    expect(tab.page.locator("#explorer")).to_be_hidden()
