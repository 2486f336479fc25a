"""One present policy, with Undo, on the real pages."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import lbrm
from lbrm.app.shared.frame import PAGES
from lbrm.app.state.history import Entry
from lbrm.core.prices import PriceLine, Prices
from tests.synthetic import products

ACCURACY = "Not wrong, at least (%)"


def promised(visit, accuracy=90):
    return visit("Decide?sample=foods").tick("Promise an accuracy").type(ACCURACY, accuracy)


def test_every_page_says_what_the_policy_is_and_undo_brings_back_the_one_before(visit, foods):
    tab = visit("Decide?sample=foods").sees("the least error at α = 1, on 530 validation rows")
    assert tab.button("Undo").disabled
    tab.tick("Promise an accuracy").type(ACCURACY, 90)
    for page in ("Explore", "What if", "Decide"):
        tab.go(page).sees(f"{foods.promise(0.9)}: promised 90%, on 530 validation rows. It gives")
    assert tab.click("Undo").policy == foods.promise(0.95)
    assert tab.box(ACCURACY).value == "95"
    assert tab.click("Undo").lacks(ACCURACY).policy == foods.choose()


def test_a_slider_that_drops_a_promise_says_so_until_it_is_back(visit, foods):
    tab = promised(visit).go("Explore").move(zoom=1, follow=False).lacks("drops")
    tab.move(parameter=0.5).sees("set by hand in Explore").sees("This drops the promise of 90%")
    tab.move(parameter=0.7).click("Restore it").lacks("drops")
    assert tab.policy == foods.promise(0.9)


def test_a_promise_that_cannot_be_made_leaves_the_policy(visit, foods):
    tab = promised(visit).type(ACCURACY, 99.9).sees("The policy stays as it was")
    assert tab.policy == foods.promise(0.9)
    assert tab.go("Explore").go("Decide").box(ACCURACY).value == "90"


def test_an_entry_of_the_browsers_history_is_no_link(visit, foods):
    tab = visit("What_if?sample=foods&wrong=10&review=2")
    earlier = tab.url
    tab.go("Decide").tick("Put a price on it").type("Price of a wrong answer", 30)
    policy = tab.tick("Promise an accuracy").policy
    assert (policy.promise.accuracy, policy.prices.wrong) == (0.95, 30)
    assert tab.back_to(earlier).policy is policy
    assert tab.open(earlier).policy is policy
    assert tab.click("Follow the link").sees("drops the promise").policy.prices.wrong == 10


def test_a_link_without_a_usable_setting_changes_no_policy(visit, foods):
    tab = promised(visit).open("?sample=foods&zoom=1&rule=priced")
    tab.sees("Give “Price of a wrong answer” and “Price of a review”.").lacks("price_wrong")
    assert (tab.policy, tab.address()["zoom"]) == (foods.promise(0.9), "1")


def test_a_mangled_url_gets_messages_and_a_working_page(visit, foods):
    tab = visit("?sample=fods&model=%3Cb%3E&rule=x&alpha=7&lambda=nan&rows=all&follow=&challenge=z")
    for words in (
        "Did you mean “foods”?",
        "no model “<b>”",
        "no rule “x”",
        "between 0 and 2",
        "nan is not",
        "validation or test",
        "no challenge",
    ):
        tab.sees(words)
    assert tab.policy == foods.choose()
    visit("?row=99999999").sees("not a validation or test row")


def test_a_second_click_on_adopt_adopts_nothing_else(visit, foods):
    tab = promised(visit).go("What if")
    tab.state.shown.forms.what_if.mix = {foods.hierarchy.names.index("Plant foods"): 4}
    tab.run().sees("Adopting drops the promise").click("Adopt").sees("drops the promise of 90%")
    assert tab.policy == lbrm.what_if(foods, foods.promise(0.9), mix={"Plant foods": 4}).retuned
    assert tab.button("Adopt").disabled
    assert tab.click("Undo").policy == foods.promise(0.9)


def test_an_adopted_policy_says_for_which_world_it_is(visit, foods, tmp_path):
    world = "a mix with “Plant foods” × 4"
    tab = promised(visit).go("What if")
    tab.state.shown.forms.what_if.mix = {foods.hierarchy.names.index("Plant foods"): 4}
    tab.run().click("Adopt").sees(f"retuned for {world}").go("Decide").panel(
        "Report and study file"
    )
    assert f"what-if: {world}" in tab.download("Download the report", tmp_path).read_text()
    assert lbrm.load(tab.download("Download the study", tmp_path)).policy.basis.world == world


def test_the_address_holds_the_volume_and_the_branches_prices(visit, foods, tmp_path):
    (tmp_path / "prices.csv").write_text(
        "answer,truth,price\nPlant foods,,0\nMeat,Plant foods,99.5"
    )
    tab = visit("Decide?sample=foods").tick("Put a price on it").type("Rows a month", 50_000)
    tab.type("Currency", "€").upload(tmp_path / "prices.csv").click("Add its lines")
    (saving,) = re.findall(r"This policy costs .*? It may cost", tab.text)
    other = visit(tab.url).sees(saving)
    assert (other.policy, len(tab.policy.prices.lines)) == (tab.policy, 2)
    assert other.box("Rows a month").value == tab.box("Rows a month").value
    assert visit(re.sub(r"&lambda=[^&]*", "", tab.url)).policy == tab.policy

    many = tuple(PriceLine(1, 2, float(price)) for price in range(1_000))
    tab.state.shown.choose(Entry(replace(tab.policy, prices=Prices(10, 2, many)), "by hand"))
    assert len(tab.run().url) < 500
    visit(tab.url).sees("more prices than an address can hold")
    tab = visit("Decide?wrong=10&review=2&volume=0&prices=9999__1")
    tab.sees("“volume” was ignored").sees("not the price of a branch")


def test_a_list_that_is_cut_says_so(visit, foods, tmp_path):
    tab = visit("Decide?sample=foods&rule=rej-rt").panel("Against another setting")
    changes = pd.read_csv(tab.download("changed rows", tmp_path))["Change"].value_counts()
    tab.pick("Which rows?", changes.idxmax()).sees(f"the first 200 of {changes.max()}.")
    assert changes.min() <= 200
    tab.pick("Which rows?", changes.idxmin()).lacks("the first 200")
    lines = "~".join(f"1_2_{price}" for price in range(21))
    visit(f"Decide?sample=foods&wrong=10&review=2&prices={lines}").sees("the first 20 of 21.")


def test_costs_in_steps_are_a_unit_of_the_one_way_to_state_costs(visit, foods):
    tab = visit("Decide?sample=foods").tick("Put a price on it")
    assert len(tab.app.radio[0].options) == 3
    priced = tab.policy
    tab.tick("State my costs in steps").type("A wrong step costs", 4).lacks("Price of a review")
    assert tab.policy == foods.choose("best", alpha=1.6)
    assert tab.reload().box("A wrong step costs").value == "4"
    assert tab.tick("State my costs in steps").policy.prices == priced.prices


def test_a_policy_retuned_on_checked_rows_outlasts_another_model(visit, shop_csv, tmp_path):
    fresh = products(400, seed=5)
    fresh.assign(price=fresh["price"] + 3).to_csv(tmp_path / "fresh.csv", index=False)
    tab = visit("Data").train(shop_csv).go("Decide").tick("Promise an accuracy").type(ACCURACY, 90)
    study, before = tab.state.shown.study, tab.policy
    tab.go("Review").upload(tmp_path / "fresh.csv").panel("3. Check new rows").click("Retune the")
    retuned = tab.sees("promised 90%, on 400 checked rows").policy
    assert retuned == lbrm.check(study, tmp_path / "fresh.csv", before).retune() != before
    tab.pick("Model", "paper").sees("promised 90%, on 96 validation rows (as for the model quick)")
    assert tab.pick("Model", "quick").policy is retuned
    tab.go("Explore").move(alpha=1.5, follow=False).go("Decide").panel("Report and study file")
    assert str(lbrm.load(tab.download("Download the study", tmp_path)).policy.basis) == (
        "400 checked rows"
    )


def test_a_promise_and_a_pin_outlast_a_reload_a_link_and_another_model(visit, foods):
    tab, policy = promised(visit), foods.promise(0.9)
    tab.panel("Against another setting").click("Pin this policy")
    tab.reload().sees("at least 90%").sees(f"the pinned {policy}")
    visit(tab.url).sees("at least 90%").sees(str(policy))
    tab.go("Explore").move(parameter=500.0).go("Decide")
    tab.sees(f"is worse than the pinned {policy}").sees("changed rows").click("Undo")
    tab.pick("Model", "paper").sees(f"the pinned {policy} of foods (quick)").sees("at least 90%")
    tab.pick("Data", "things").sees("It is kept for when you return there")


def test_the_other_promises_in_plain_words(visit, foods):
    tab = promised(visit, 95).tick("In every top-level branch")
    tab.sees(f"{foods.promise(0.95, each_branch=True)}: promised 95% in every branch")
    tab.tick("In every top-level branch").pick("Among", "named exactly")
    tab.type(ACCURACY, 99).sees("cannot promise 99%").sees("It can promise")
    tab.type(ACCURACY, 70).sees("of the rows that get an exact name, at least 70%")


def test_each_tab_acts_on_what_it_shows(visit, shop_csv, tmp_path):
    first = visit("?sample=foods").move(parameter=2.0)
    second = first.another("?sample=foods").move(parameter=5.0)
    first.type("Caption for this view", "Mine").sees("Another tab has since chosen LBRM at λ = 5")
    (step,) = first.click("Add to tour").click("Add to tour").state.shown.source.tour
    assert (step.caption, step.view["lambda"]) == ("Mine", "2.0")
    assert first.reload().policy.parameter == 2
    assert first.click("Take that one").policy is second.policy

    products(300).to_csv(tmp_path / "other.csv", index=False)
    first.go("Data").upload(shop_csv)
    second.go("Data").lacks("shop.csv").upload(tmp_path / "other.csv")
    assert first.reload().click("Train").finish().state.shown.study.dataset.card.name == "shop.csv"


def test_a_challenge_belongs_to_its_tab_and_its_data(visit):
    tab = visit("Lesson?step=8").follow("Few mistakes").sees("Challenge:")
    tab.another("?sample=foods").lacks("Challenge:")
    tab.another("?sample=things&rule=darts").lacks("Challenge:").lacks("Solved")
    tab.pick("Data", "things").lacks("Challenge:").lacks("Solved")
    assert not tab.state.visitor.solved


def test_a_students_number_gives_the_targets_of_the_teachers_key(visit, tmp_path):
    tab = visit("Lesson?step=8").type("Students", 2)
    key = pd.read_csv(tab.download("The teacher’s key", tmp_path))
    line = key.set_index(["student", "challenge"]).loc[2, "Few mistakes"]
    tab.type("Your number", 2).follow("Few mistakes").sees(line["targets"]).lacks("Solved")
    tab.move(parameter=line["solution"]).reload().sees("Solved")
    visit("?sample=foods&challenge=accuracy&rule=lbrm&lambda=0").sees("Be more cautious")


def test_the_address_of_the_challenges_leads_back_to_them(visit):
    tab = visit("Lesson?step=8&sample=foods").type("Your number", 2)
    other = visit(tab.url).sees("Your turn")
    assert (other.box("Your number").value, other.text) == ("2", tab.text)


def test_the_glossary_has_the_menu(visit):
    app = visit("Glossary").sees("Look up a word").app
    assert [link.label for link in app.get("page_link")] == list(PAGES)
    assert app.markdown[0].value.startswith("## ")


@pytest.mark.parametrize("page", ["Lesson", "Data", "Compare", "What_if", "Decide", "Discover"])
def test_a_page_opens_without_a_complaint(visit, page):
    app = visit(page).app
    assert [*app.error, *app.warning] == []
