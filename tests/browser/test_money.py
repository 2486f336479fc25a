import pandas as pd
import pytest
from playwright.sync_api import expect

import lbrm


def cost(tab):
    return float(tab.page.locator("[data-metric=cost]").inner_text())


def test_explore_counts_in_money_and_follows_the_price_sliders(visit, foods):
    def expected(rule):
        wrong, review = (float(tab.address()[name]) for name in ("wrong", "review"))
        policy = foods.choose(rule, price_wrong=wrong, price_review=review)
        return pytest.approx(foods.score(policy, "validation").cost, abs=5.1e-4)

    tab = visit().tick("Count in money, not steps").sees("Share of rows automated")
    expect(tab.slider("α")).to_be_hidden()
    assert cost(tab) == expected("lbrm")
    for rule, share in (("lbrm", 0.3), ("priced", 0.6)):
        tab.page.get_by_label("Stopping rule").select_option(rule)
        before = cost(tab.idle())
        tab.drag("Price of a wrong", share)
        during = cost(tab)
        assert before != during == cost(tab.release()) == expected(rule)
    tab.tick("Count in money, not steps").sees("LBRM answers")
    expect(tab.slider("α")).to_be_visible()


def test_a_product_owner_prices_a_policy_and_takes_the_queue(visit, foods, tmp_path):
    tab = visit("Decide").tick("Put a price on it").type("Price of a wrong answer", 12)
    tab.type("Currency", "€").type("Rows a month", 50_000).tick("Branches with prices of their own")
    tab.pick("Fine to stop here", "Red meat").page.keyboard.press("Escape")
    tab.pick("Never confuse", "Animal foods").type("With", "Prepared foods").click("Add")
    tab.click("Report and study file", "tab")
    policy = lbrm.load(tab.download("Download the study", tmp_path)).policy
    assert (policy.prices.wrong, len(policy.prices.lines)) == (12, 3)
    lead = f"This policy costs €{50_000 * foods.score(policy).cost:,.0f} a month"
    tab.sees(lead).sees("Review everything").sees("€100,000").sees("2%")
    assert lead in tab.download("Download the report", tmp_path).read_text("utf-8")
    queue = pd.read_csv(tab.click("Review queue", "tab").download("Download the queue", tmp_path))
    assert queue["review_price"].is_monotonic_decreasing
    assert not queue["answer"].str.endswith("Red meat").any()


def test_the_other_promises_in_plain_words(visit, foods):
    tab = visit("Decide?sample=foods").tick("Promise an accuracy").tick("In every top-level branch")
    tab.sees(str(foods.promise(0.95, each_branch=True))).sees("these in every top-level branch")
    tab.tick("In every top-level branch").pick("Among", "named exactly").sees("It can promise")
    tab.type("Not wrong, at least (%)", 70).sees("of the rows that are named exactly, at least 70%")
