"""The Review page, but for its keys, which tests/browser/test_review.py presses."""

import io
import zipfile
from dataclasses import replace

import pandas as pd

import lbrm
from lbrm.app.state.review import SKIPPED
from tests.synthetic import PRODUCTS, products, swatches, zipped

NEW = products(500, 1)
DECIDE, CHECK, LEARN = "2. Decide the queue", "3. Check new rows", "4. Learn"


def present(tab):
    return list(tab.state.visitor.reviews.values())[-1]


def decide(tab, places, truth=None):
    """As the browser reports it."""
    review = present(tab)
    truth = (
        truth or review.queue.rows.frame["sku"].map(NEW.set_index("sku")["category"]).__getitem__
    )
    nodes = {path: node for node, path in enumerate(review.queue.hierarchy.paths)}
    review.take_steps({"id": f"s{at}", "place": at, "node": nodes[truth(at)]} for at in places)
    return tab.run()


def test_a_month_from_new_rows_to_the_next_study(visit, shop_csv, tmp_path):
    NEW.drop(columns="category").to_csv(rows := tmp_path / "may.csv", index=False)
    tab = visit("Data").train(shop_csv).go("Decide").tick("Promise an accuracy")
    policy = tab.type("Not wrong, at least (%)", 85).go("Review").sees("Expect to review").policy
    study = tab.upload(rows).sees("Of 500 rows, the policy finishes").state.shown.study
    decide(tab.panel(DECIDE), range(230))
    tab.reload().panel(CHECK).sees("The promise of 85%").sees("Of 200 labelled rows")
    queue = tab.panel(DECIDE).download("Download the queue", tmp_path)
    expected = lbrm.learn(replace(study, policy=policy), queue)
    tab.panel(LEARN).sees("230 rows decided").click("Learn from these").finish()
    tab.sees("promised 85%, on 150 audit rows").sees("the one before").sees("Added 230 rows")
    assert tab.policy == expected.policy
    assert (len(tab.state.visitor.own_studies), len(tab.app.get("plotly_chart"))) == (2, 1)
    tab.upload(queue).panel(LEARN).click("Learn from these").finish()
    tab.sees("already has every one of these decisions")
    assert len(tab.state.visitor.own_studies) == 2
    saved = tab.go("Decide").panel("Report and study file").download("Download the study", tmp_path)
    assert saved.name == f"{shop_csv.stem} (2).lbrm"

    stranger = visit("Data").train(shop_csv).go("Review").upload(queue).panel(LEARN)
    assert stranger.sees("230 rows decided").panel(DECIDE)
    assert present(stranger).upcoming(1) == [230]


def test_decisions_outlast_another_policy_and_are_in_every_tab(visit, shop_csv, tmp_path):
    NEW.to_csv(rows := tmp_path / "may.csv", index=False)
    tab = visit("Data").train(shop_csv).go("Review").upload(rows).panel(DECIDE)
    review = present(tab.type("Audit rows", 50))
    assert (review.queue.audit_rows, review.hidden) == (50, ("category",))
    decide(tab, [0, 60])
    review.take_steps([{"id": "skip", "place": 1, "node": SKIPPED}] * 2)
    review.take_steps(
        [{"id": "undo", "place": 60, "node": None}, {"id": "s60", "place": 60, "node": 3}]
    )
    assert (review.decided, review.skipped) == (1, 1)
    tab.go("Explore").move(parameter=0.0).go("Review").panel(DECIDE)
    assert tab.box("Audit rows").disabled
    other = tab.another("Review").upload(rows).panel(DECIDE).click("Return to the 1 skipped row")
    assert present(other) is review
    assert review.upcoming(1) == [1]


def test_a_table_without_labels_leads_to_a_first_study(visit, tmp_path):
    NEW.drop(columns="category").to_csv(rows := tmp_path / "rows.csv", index=False)
    (classes := tmp_path / "classes.txt").write_text("\n".join(PRODUCTS))
    tab = visit("Data").upload(rows, "A table").upload(classes, "Hierarchy file")
    assert not tab.sees("No column names a class").app.error
    tab.click("Label rows on the Review page").sees("There is no model yet").reload()
    queue = decide(tab, range(120)).download("Download the queue", tmp_path)
    tab = visit("Data").upload(queue, "A table").upload(classes, "Hierarchy file")
    tab.click("Label rows on the Review page").click("Learn from these").finish()
    study = tab.sees("With 60 training rows").state.shown.study
    assert (len(study.dataset), study.spec.columns) == (120, ("price", "weight", "shop", "blurb"))
    NEW.to_csv(rows, index=False)
    tab.go("Data").upload(rows, "A table").lacks("No column names a class").sees(
        "500 labelled rows"
    )


def test_a_queue_of_pictures_is_a_zip_that_can_be_learned_from(visit, tmp_path):
    pictures = list(swatches().items())
    files = {f"{at}.png": content for at, (_, content) in enumerate(pictures)}
    (rows := tmp_path / "new.zip").write_bytes(zipped(files))
    (classes := tmp_path / "classes.txt").write_text("Warm > Red\nWarm > Yellow\nCool > Blue\n")
    tab = visit("Data").upload(rows, "A table").upload(classes, "Hierarchy file")
    review = present(tab.click("Label rows on the Review page"))
    names = review.queue.rows.frame["picture"].str.removesuffix(".png").astype(int)
    decide(tab, range(36), lambda at: pictures[names[at]][0].rpartition("/")[0].replace("/", " > "))
    assert review.picture(0).startswith("data:image/webp")
    with zipfile.ZipFile(tab.download("Download the queue", tmp_path)) as archive:
        sheet = pd.read_excel(io.BytesIO(archive.read("queue.xlsx")), engine="openpyxl")
        assert set(sheet["picture"]) == set(archive.namelist()) - {"queue.xlsx"}
    study = tab.click("Learn from these").finish().state.shown.study
    assert len(study.dataset.thumbnails) == 36
