"""What is typed or picked means what it was meant to."""

import json

import pandas as pd
import pytest

import lbrm
from lbrm.app.state import price_lines
from lbrm.core.hierarchy import Hierarchy
from lbrm.core.prices import Prices
from tests.synthetic import products

WRONG = "Price of a wrong answer"


@pytest.fixture
def priced(visit):
    return visit("Decide?sample=foods").tick("Put a price on it")


def test_prices_and_counts_are_read_as_meant_or_asked_about(priced):
    tab = priced.type("Price of a review", "2,50").type("Rows a month", "50.000")
    assert (tab.policy.prices.review, tab.policy.prices.monthly_rows) == (2.5, 50_000)
    assert tab.type(WRONG, "1,200").sees("Is “1,200” 1.2 or 1200?").policy.prices.wrong == 10
    assert tab.click("1200").lacks("1,200”").policy.prices.wrong == 1200
    assert tab.type(WRONG, "-3").sees("not a number from 0").policy.prices.wrong == 1200
    assert tab.click("Undo").lacks("not a number").box(WRONG).value == "10"


def test_an_edited_row_takes_decimal_commas_and_probabilities(visit, tmp_path):
    tab = visit("Decide").panel("Try one row").type("protein_g", "3.139")
    paths = [tab.type("fat_g", text).text for text in ("5.5", "55", "5,5")]
    assert paths[0] == paths[2] != paths[1]
    tab.type("sodium_mg", "1,200").sees("Is “1,200” 1.2 or 1200?").lacks("The answer is")
    assert tab.click("1200").sees("The answer is").box("sodium_mg").value == "1200"
    scores = pd.DataFrame({"A": [0.9, 0.2] * 20, "B": [0.1, 0.8] * 20, "y": ["A", "B"] * 20})
    scores.to_csv(tmp_path / "p.csv", index=False)
    tab.go("Data").upload(tmp_path / "p.csv").click("Use these probabilities").finish()
    tab.go("Decide").type("A", 0.3).type("B", 0.9).sees("B 75%, A 25%")
    tab.go("Discover").sees("makes no mistake")
    tab.answer("Learn a hierarchy").sees("needs rows with features")


def test_the_last_price_of_a_confusion_is_in_force(priced):
    tab = priced.pick("Never confuse", "Animal foods").pick("With", "Prepared foods")
    for price in (100, 5, 100):
        tab.type("Price of that mistake", price).click("Add")
        assert [line.price for line in tab.policy.prices.lines] == [price, price]
    policy = tab.policy
    assert tab.type("Price of that mistake", "5,000").click("Add").policy is policy


def test_unmarking_a_branch_unmarks_its_sub_branches():
    edges = ["rA", "rB", "AC", "AD", "BD", "Cx", "Cy", "Dz", "Dw", "Bv"]
    tree = Hierarchy.from_edges(map(tuple, edges))

    def marked(prices, names):
        prices = price_lines.with_free_stops(prices, tree, list(map(tree.names.index, names)))
        return prices, "".join(sorted(tree.names[n] for n in price_lines.free_stops(prices)))

    prices, names = marked(Prices(10, 2), "A")
    assert names == "ACD"
    assert marked(prices, "CD")[1] == ""
    assert marked(prices, "AC")[1] == "AC"
    assert marked(marked(prices, "ABCD")[0], "BCD")[1] == "BD"  # D is B's too


def test_a_currency_is_the_same_on_every_page(priced):
    tab = (
        priced.type("Currency", "€").go("What if").go("Explore").go("Decide").type("Currency", "£")
    )
    assert tab.go("What if").component["loss"] == "Cost of a row (£)"
    tab.go("Explore").move(money=False, rule="lbrm").move(money=True, wrong=20.0)
    assert tab.sees("£20 a wrong answer").address()["currency"] == "£"
    assert json.loads(tab.component["scene"])["prices"]["currency"] == "£"


def test_reading_options_go_with_their_file(visit, shop_csv, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        products(90).to_excel(book, sheet_name="May", index=False)
        products(60).to_excel(book, sheet_name="June", index=False)
    tab = visit("Data").upload(tmp_path / "book.xlsx").type("Sheet", "June").sees("has 60 rows")
    tab.upload(tmp_path / "book.xlsx").sees("is read with “Sheet: June”").sees("has 60 rows")
    tab.type("Picture column", "photo").upload(shop_csv).sees("600 labelled rows")
    tab.click("Train").finish().go("Review").upload(tmp_path / "book.xlsx")
    tab.type("Sheet", "June").go("Decide").panel("Report and study file").tick("Include the rows")
    tab.go("Review").sees("Download 60 answers").upload(shop_csv).sees("600 answers")
    saved = tab.go("Decide").download("Download the study", tmp_path)
    assert not lbrm.load(saved).has_rows


def test_the_layout_is_shown_and_a_mended_table_keeps_its_roles(visit, tmp_path):
    table = products(120, classes=["a/b", "a/c", "d/e"])
    table.to_csv(tmp_path / "first.csv", index=False)
    table[1:].to_csv(tmp_path / "mended.csv", index=False)
    tab = visit("Data").upload(tmp_path / "first.csv").sees("It was read as paths").sees("a > b")
    tab.pick("weight", "ignored").pick("Layout", "flat").sees("read as plain class names")
    tab.upload(tmp_path / "mended.csv").sees("119 labelled rows").sees("3 classes on 1 level")
    tab.click("Train").finish().go("Decide").panel("Try one row")
    assert [box.label for box in tab.app.text_input] == ["blurb", "shop", "price"]


def test_the_blackboard_works_a_typed_row_and_its_link_carries_it(visit):
    tab = visit("Lesson?step=blackboard")
    tab.type("A leaf a line", "Pet > Cat: 0.5\nPet > Dog: 0.3\nFish: 0.2")
    tab.type("How cautious (λ)", "3,0").sees("H = −(0.8 ln 0.8 + 0.2 ln 0.2) = 0.5")
    visit(tab.url).sees("At λ = 3, LBRM answers Pet.")
