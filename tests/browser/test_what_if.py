import re

import pytest

import lbrm


def losses(tab):
    cells = tab.page.locator("[data-policy]").all()
    return {cell.get_attribute("data-policy"): float(cell.inner_text()) for cell in cells}


def test_the_figures_follow_the_thumb_and_the_retuned_policy_is_adopted(visit, foods):
    policy = foods.choose("priced", price_wrong=10, price_review=2)
    tab = visit("What_if?sample=foods&wrong=10&review=2&rule=priced")
    before, found = losses(tab), lbrm.what_if(foods, policy, mix={"Plant foods": 10})
    expected = found.table["cost"].to_dict()
    tab.drag("Plant foods", 1)
    assert losses(tab)["present"] == pytest.approx(expected["present"], abs=0.0051)
    assert losses(tab) != before
    assert losses(tab.release()) == pytest.approx(expected, abs=0.0051)

    tab.click("New classes turn up", "tab").sees("Where the new classes’ rows land").idle()
    tab.page.locator("[data-part=tree] canvas").press("ArrowLeft")
    rows = int(re.search(r"For their (\d+) test rows", tab.page.locator("body").inner_text())[1])
    tip = tab.sees("go further").page.locator(".tip").inner_text()
    assert sum(map(int, re.findall(r"(\d+) (?:stops? here|go further)", tip))) == rows
    tab.drag("Rows of new classes", 1)
    found = lbrm.what_if(foods, policy, unseen=0.15, row_share=0.5)
    assert losses(tab.release()) == pytest.approx(found.table["cost"].to_dict(), abs=0.0051)
    tab.click("Adopt the retuned policy")
    assert float(tab.address()["lambda"]) == found.retuned.parameter != policy.parameter
