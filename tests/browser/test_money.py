import pytest
from playwright.sync_api import expect


def cost(tab):
    return float(tab.page.locator("[data-metric=cost]").inner_text())


def test_explore_counts_in_money_and_follows_the_price_sliders(visit, foods):
    def expected(rule):
        wrong, review = (float(tab.address()[name]) for name in ("wrong", "review"))
        policy = foods.choose(rule, price_wrong=wrong, price_review=review)
        return pytest.approx(foods.score(policy, "validation").cost, abs=5.1e-4)

    tab = visit().click("Options").tick("Count in money").sees("Share of rows automated")
    expect(tab.slider("α")).to_be_hidden()
    assert cost(tab) == expected("lbrm")
    for rule, share in (("lbrm", 0.3), ("priced", 0.6)):
        tab.page.get_by_label("Stopping rule").select_option(rule)
        before = cost(tab.idle())
        tab.drag("Price of a wrong", share)
        during = cost(tab)
        assert before != during == cost(tab.release()) == expected(rule)
    tab.tick("Count in money")
    expect(tab.slider("α")).to_be_visible()
    assert tab.address()["rule"] == "lbrm"
