"""The Data page's say in what is learned from, and in calibrating."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from tests.conftest import PROJECT
from tests.synthetic import PRODUCTS, known_probabilities, products

AGAINST = "Against another setting"


def test_a_giveaway_shows_as_ignored_until_it_is_given_a_role(visit, tmp_path):
    table = products(120).assign(aisle=lambda rows: rows["category"].str[-4:])
    table.to_csv(tmp_path / "rows.csv", index=False)
    tab = visit("Data").upload(tmp_path / "rows.csv")
    tab.pick("Split", "At random").sees("“aisle” gives the label away")
    assert {box.label: box.value for box in tab.app.selectbox}["aisle"] == "ignored"
    tab.pick("aisle", "category").lacks("gives the label away")
    tab.click("Train").finish().go("Decide").panel("Try one row")
    assert "aisle" in [box.label for box in tab.app.text_input]


@pytest.mark.parametrize("when", [None, "Never"])
def test_flat_scores_are_calibrated_unless_that_is_turned_off(when, visit, tmp_path):
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    true, truth = known_probabilities(tree, 600, 0)
    table = pd.DataFrame(0.05 * np.log(true), columns=tree.paths[tree.leaves])
    table.assign(label=tree.paths[truth]).to_csv(tmp_path / "rows.csv", index=False)
    tab = visit("Data").upload(tmp_path / "rows.csv")
    tab.pick("The other columns hold", "A model’s logits")
    if when:
        tab.tick(when)
    tab.click("Use these probabilities").finish()
    assert (tab.state.shown.study.model.temperature < 0.1) == (when is None)


def test_two_logs_are_proposed_as_such_and_compared_on_decide(visit, tmp_path):
    log = pd.read_csv(PROJECT / "examples/simulated-log.csv").head(400)
    log.drop(columns="samples").to_csv(tmp_path / "one.csv", index=False)
    log[["id", "truth", "samples"]][::-1].to_csv(tmp_path / "five.csv", index=False)
    tab = visit("Data").upload(tmp_path / "one.csv").sees("one answer a row, and a sureness")
    tab.click("Use this log").finish().go("Decide").panel(AGAINST).click("Pin this policy")
    tab.go("Data").upload(tmp_path / "five.csv").sees("5 sampled answers a row")
    tab.click("Use this log").finish().go("Decide").panel(AGAINST)
    tab.sees("of one.csv (log)").sees("on 120 test rows")
    for page in ("What if", "Compare", "Review", "Discover"):
        assert not tab.go(page).finish().app.error
