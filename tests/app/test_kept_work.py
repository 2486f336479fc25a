"""Studies, names, policies and tours are not lost."""

import json
import shutil

import pandas as pd
import pytest

import lbrm
from lbrm.app.state import workspace
from tests.conftest import PROJECT
from tests.synthetic import products

ACCURACY = "Not wrong, at least (%)"


def test_ones_own_study_comes_back_and_its_link_opens_for_nobody_else(visit, shop_csv, tmp_path):
    tab = visit("Data").train(shop_csv).move(parameter=3.0)
    policy, url = tab.sees("set by hand").policy, tab.url
    (tmp_path / "broken.xlsx").write_text("a,b\n1,2\n")
    tab.go("Data").upload(tmp_path / "broken.xlsx").sees("not the type of file that its name says")
    assert tab.go("Explore").policy is tab.reload().policy is tab.open().policy is policy
    assert tab.visitor not in url
    stranger = visit(url).sees("only in the browser that made it").lacks("shop")
    assert (stranger.address()["sample"], stranger.policy.parameter != 3) == ("foods", True)


def test_removing_a_study_can_be_undone(visit, shop_csv):
    tab = visit("Data").train(shop_csv).move(parameter=3.0).click("Add to tour").go("Data")
    tab.run(tab.app.button(key=f"remove {tab.address()['study']}").click())
    tab.sees("Removed shop.csv").lacks("shop.csv: 600 rows").reload().click("Undo").click("Open")
    assert (tab.policy.parameter, len(tab.state.shown.source.tour)) == (3, 1)


def test_two_tabs_train_at_once_and_only_ones_own_is_followed(visit, shop_csv, tmp_path):
    products(300).to_csv(tmp_path / "other.csv", index=False)
    first = visit("Data").upload(shop_csv)
    second = first.another("Data").upload(tmp_path / "other.csv")
    first.click("Train")
    second.click("Train").finish()
    names = [tab.finish().state.shown.study.dataset.card.name for tab in (first, second)]
    assert names == ["shop.csv", "other.csv"]


def test_names_of_groups_and_a_learned_studys_work_are_kept(visit, tmp_path):
    products(400, classes=list("ABCDEFGH")).to_csv(tmp_path / "flat.csv", index=False)
    tab = visit("Data").upload(tmp_path / "flat.csv").click("Train, then discover").finish()
    flat = tab.address()["study"]
    tab.click("Learn a hierarchy").finish().panel("Estimated against true error")
    tab.sees("the correlation is").click("Explore this hierarchy").click("Add to tour")
    policy = tab.go("Decide").tick("Put a price on it").type("Price of a review", 3).policy

    first, second, *_ = tab.go("Discover").panel("Groups and their names").box("Group").options
    tab.pick("Group", second).type("New name", "A").click("Rename").sees("a name of its own")
    for name in ("Cheap things", "Bargains"):
        tab.type("New name", name).click("Rename")
        assert tab.box("Group").options[:2] == [first, name]
    tab.click("Learn a hierarchy").finish().tick("logistic").sees("for the tree classifier")
    assert "Bargains" in set(pd.read_csv(tab.download("Download the edge", tmp_path))["parent"])
    shown = tab.go("Explore").state.shown
    assert "Bargains" in shown.study.hierarchy.names
    assert (shown.policy, len(shown.source.tour)) == (policy, 1)

    tab.go("Data").run(tab.app.button(key=f"remove {flat}").click())
    tab.state.visitor.free_memory(lambda _: True)
    tab.go("Discover").sees("Test error of the ensemble").sees("Bargains")


def test_a_workspace_saves_later_policies_and_tours(visit, folder, shop_csv):
    tab = visit("Data").train(shop_csv).type("Caption for this view", "One").click("Add to tour")
    policy = tab.go("Decide").tick("Promise an accuracy").type(ACCURACY, 90).policy
    later = visit().pick("Data", "Saved: shop").sees("1. One")
    assert later.sees("promised 90%, on 96 validation rows (saved with").policy == policy

    def saved():
        workspace.flush()
        (path,) = folder.iterdir()
        return lbrm.load(path)

    later.move(parameter=0.5).click("Add to tour")  # a colleague tries a slider
    assert (saved().policy, len(saved().tour)) == (policy, 2)
    later.click("Save to the workspace").lacks("Save to the workspace")
    assert saved().policy.parameter == 0.5
    later.click("Undo")
    assert saved().policy == policy


def test_a_workspace_that_cannot_be_written_says_so(visit, folder, shop_csv):
    tab = visit("Data").train(shop_csv)
    (path,) = folder.iterdir()
    content = path.read_bytes()
    path.write_text("damaged")
    tab.move(parameter=0.5)
    workspace.flush()
    tab.run().sees("The workspace lacks your last change")
    path.write_bytes(content)
    tab.click("Add to tour")
    workspace.flush()
    assert tab.run().lacks("lacks your last").policy == lbrm.load(path).policy


FIXTURE = PROJECT / "tests/fixtures/workspace-2"


@pytest.mark.parametrize(
    ("key", "expected"), json.loads((FIXTURE / "expected.json").read_text()).items()
)
def test_a_workspace_of_the_second_release_opens_and_is_left_as_it_is(visit, folder, key, expected):
    shutil.copy(FIXTURE / f"{key}.lbrm", folder)
    shown = visit(f"Decide?study={key}").sees(expected["policy"]).go("Explore").state.shown
    policy = shown.policy
    assert shown.study.test.answers(policy).tolist() == expected["answers"]
    assert (policy.promise and policy.promise.accuracy) == expected["accuracy"]
    assert [step.caption for step in shown.source.tour] == expected["tour"]
    workspace.flush()
    assert (folder / f"{key}.lbrm").read_bytes() == (FIXTURE / f"{key}.lbrm").read_bytes()


def test_a_study_and_its_rows_are_named_for_the_pages_and_the_report(visit, shop_csv, tmp_path):
    tab = visit().train(shop_csv).go("Explore").move(parameter=3.0)
    tab.type("The study’s name", " My  <shop> ").type("Its rows", "wares").type("Its rows", " ")
    assert "Yours: My <shop>" in tab.box("Data").options
    assert tab.policy.parameter == 3
    tab.go("Decide").sees("Of 100 wares").panel("Report and study file")
    report = tab.download("Download the report", tmp_path).read_text("utf-8")
    assert "<h1>My &lt;shop&gt;: how" in report
    assert lbrm.load(tab.download("Download the study", tmp_path)).dataset.card.noun == "wares"
