"""People's jobs, from end to end."""

import re
from threading import Event

import pandas as pd

import lbrm
from lbrm.app.state import workspace
from tests.conftest import PROJECT
from tests.synthetic import products, swatches, zipped

ACCURACY = "Not wrong, at least (%)"


def test_an_analyst_promises_an_accuracy_reports_and_scores_new_rows(visit, tmp_path):
    products(1500).to_excel(tmp_path / "shop.xlsx", index=False)
    new = products(30, seed=1).drop(columns="category").iloc[:, ::-1]
    new.to_csv(tmp_path / "new.csv", index=False)
    study = lbrm.study(lbrm.read(tmp_path / "shop.xlsx", label="category", roles={"shop": "text"}))
    policy = study.promise(0.95)

    tab = visit("Data").upload(tmp_path / "shop.xlsx").sees("6 classes on 3 levels")
    tab.pick("shop", "text").go("Lesson").go("Data").sees("Using shop.xlsx").click("Train").finish()
    tab.go("Decide").tick("Promise an accuracy").sees(str(policy)).sees("with 95% confidence")
    tab.type(ACCURACY, 99.5).sees("needs at least 598 validation rows").type(ACCURACY, 95)
    tab.pick("Group the test rows by", "level 2").type("Target: not wrong (%)", "99,5 %")

    tab.panel("Against another setting").sees("Rescued").click("Pin this policy")
    tab.sees(f"the pinned {policy}").panel("Try one row").type("price", 25).type("weight", 2)
    tab.type("blurb", "round round").sees("The answer is Sport")
    assert tab.type("price", "").sees("The answer is").box("price").value == ""
    tab.panel("Where it fails").sees("Under the target of 99.5%")
    tab.go("Review").upload(tmp_path / "new.csv")
    answers = pd.read_csv(tab.download("Download 30 answers", tmp_path))
    columns = ["sku", "answer", "reason"]
    assert answers[columns].to_dict() == lbrm.predict(study, new, policy)[columns].to_dict()

    tab.go("Decide").panel("Report and study file")
    report = tab.download("Download the report", tmp_path)
    assert "with 95% confidence" in report.read_text("utf-8")
    saved = tab.download("Download the study", tmp_path)
    stranger = visit("Data").lacks("shop.xlsx").upload(saved).sees("All 1,500 rows")
    assert stranger.click("Open the study").go("Decide").sees("95% confidence").policy == policy


def test_a_product_owner_prices_a_policy_and_takes_the_queue(visit, foods, tmp_path):
    tab = visit("Decide").tick("Put a price on it").type("Price of a wrong answer", 12)
    tab.type("Currency", "€").type("Rows a month", 50_000).pick("Fine to stop here", "Red meat")
    tab.pick("Never confuse", "Animal foods").pick("With", "Prepared foods").click("Add")
    tab.panel("Report and study file")
    policy = lbrm.load(tab.download("Download the study", tmp_path)).policy
    assert (policy.prices.wrong, len(policy.prices.lines)) == (12, 3)
    lead = f"This policy costs €{50_000 * foods.score(policy).cost:,.0f} a month"
    tab.sees(lead).sees("Review everything").sees("€100,000")
    assert lead in tab.download("Download the report", tmp_path).read_text("utf-8")
    pd.read_csv(PROJECT / "sample_data/foods/foods.csv")[::10].to_csv(
        rows := tmp_path / "new.csv", index=False
    )
    tab.go("Review").upload(rows).panel("2. Decide the queue").type("Audit rows", 0)
    file = tab.download("Download the queue", tmp_path)
    queue, tree = pd.read_excel(file, engine="openpyxl"), foods.hierarchy
    prices = dict(zip(tree.paths, policy.prices.stop_prices(tree), strict=True))
    assert queue["answer"].map(prices).is_monotonic_decreasing
    assert not queue["answer"].str.endswith("Red meat").any()


def test_a_researcher_gets_table_two_with_a_rule_of_their_own(visit, run, shop_csv, tmp_path):
    plugin, manual = tmp_path / "margin.py", (PROJECT / "docs/architecture.md").read_text("utf-8")
    plugin.write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    options = ["--label", "category", "--runs", 3, "--latex", "--plugin", plugin]
    expected = run("evaluate", shop_csv, *options).out
    assert "\nMargin & " in expected

    tab = visit("Data").train(shop_csv).move(rule="margin", parameter=0.2).sees("Margin at t = 0.2")
    tab.go("Compare").type("Splits", 3).click("Repeat over").finish().sees("test rows of 3 splits")
    ranked = tab.download("LaTeX", tmp_path).read_text("utf-8")
    assert sorted(ranked.splitlines()) == sorted(expected.splitlines())
    for name in ("Best at each α", "Models", "Reliability", "Costly confusions", "More"):
        assert not tab.panel(name).app.error
    tab.sees("The search ends at")


def test_an_example_of_probabilities_skips_training(visit, tmp_path):
    tab = visit("Data")
    tab.upload(tab.download("A model’s probabilities", tmp_path))
    assert tab.click("Use these probabilities").finish().state.shown.study.dataset.imported


def test_the_other_questions_of_what_if(visit, shop_csv):
    tab = visit("Data").train(shop_csv).go("What if").panel("Fewer or more labels")
    tab.sees("The last doubling").panel("New classes turn up").sees("Where the new classes’ rows")


def test_the_app_opens_on_a_study_without_rows(visit, shop, monkeypatch, tmp_path):
    lbrm.save(shop, tmp_path / "shop.lbrm", shop.promise(0.8, rule="th-tie"), rows=False)
    monkeypatch.setattr(workspace, "opening_study", lbrm.load(tmp_path / "shop.lbrm"))
    tab = visit().sees("TH-TIE at").go("Compare").sees("saved without its rows")
    tab.go("Decide").sees("at least 80%").panel("Try one row").sees("The answer is")
    tab.panel("Report and study file").sees("No row’s id or values.")


def test_a_zip_is_trained_on_and_a_dropped_picture_gets_its_risk_path(visit, tmp_path):
    (tmp_path / "colours.zip").write_bytes(zipped(swatches()))
    (tmp_path / "new.png").write_bytes(swatches()["Cool/Blue/0.png"])
    tab = visit("Data").train(tmp_path / "colours.zip").go("Review")
    tab.upload(tmp_path / "new.png").sees("The answer is Cool")
    assert any('src="data:image/' in each.proto.body for each in tab.app.get("html"))


def test_a_training_opens_its_own_study_and_not_one_whose_notice_is_unanswered(visit, tmp_path):
    for name in ("older", "newer"):
        products(300).to_csv(tmp_path / f"{name}.csv", index=False)
    older, release = lbrm.study(lbrm.read(tmp_path / "older.csv", label="category")), Event()
    tab = visit("Data")
    guest, own = tab.state.visitor, tab.state
    guest.trainings[own.key].start(lambda _: release.wait() and ("older", older), "older.csv")
    own.after_training = "Explore"
    tab.go("Lesson")
    release.set()
    tab.finish().sees("Your study of older.csv is ready").train(tmp_path / "newer.csv")
    assert (own.page, own.shown.study.dataset.card.name) == ("Explore", "newer.csv")
    tab.sees("Your study of older.csv is ready").lacks("newer.csv is ready")
