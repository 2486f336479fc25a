"""The Review page, but for its keys, which tests/browser/test_review.py presses."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

import lbrm
from lbrm.app.pages.discover.screening import EDITS
from lbrm.app.pages.review.page import ANSWER, CHECK, CLASSES, DECIDE, HAND_IN, LEARN
from lbrm.app.shared.session import visitors
from lbrm.app.state import projects, workspace
from tests.synthetic import PRODUCTS, products, swatches, zipped
from tests.workflows.review.team import JOBS, coded, job_titles, true_class

NEW = products(500, 1)
LEARN_BUTTON = "Learn from the decisions"


def press(tab, action="decide", path=None, name="ann"):
    """As the browser reports it."""
    shown = tab.component
    node = path and (0 if path == "?" else shown["classes"]["paths"].index(path))
    step = {"turn": shown["turn"], "classesKey": shown["classesKey"], "name": name}
    return tab.step(step | {"action": action, "node": node})


def of_product(line):
    return NEW.set_index("sku")["category"][dict(line["facts"])["sku"]]


def of_title(line):
    return true_class(pd.Series(line["texts"]))[0]


def decide(tab, lines, truth):
    """The first as the browser would; the others at the desk, which takes far less time."""
    press(tab, path=truth(tab.component["line"]))
    desk, cards = tab.state.desk, tab.state._memos["cards"][1]
    for _ in range(lines - 1):
        desk.decide(
            truth(cards.card(desk.line, desk.opened.project.classifications.present)), "ann"
        )
        desk.refresh()
    return tab.run()


def restart(tab, address=""):
    """The server forgets all, and the browser keeps its cookie."""
    tab.close()
    visitors()._forget(tab.visitor)
    projects._open.clear()
    return tab.another(address)


def test_a_month_from_new_rows_to_the_next_round_and_a_coded_file(visit, shop_csv, tmp_path):
    NEW.to_csv(rows := tmp_path / "may.csv", index=False)
    tab = visit("Data").train(shop_csv).go("Decide").tick("Promise an accuracy")
    policy = tab.type("Not wrong, at least (%)", 85).go("Review").sees("Expect to review").policy
    study = tab.upload(rows).sees("Of 500 rows, the policy finishes").state.shown.study
    queue = tab.panel(DECIDE).download("Download the queue", tmp_path)
    assert "category" not in dict(tab.component["line"]["facts"])
    assert not tab.state.visitor.private_folder.exists()
    folder = decide(tab, 230, of_product).state.project.project.folder
    tab.sees(f"kept in the project “{shop_csv.stem}”, in {folder}").sees("Of the 500 rows of “may”")
    tab.reload().panel(CHECK).sees("The promise of 85%").sees("Of 200 labelled rows")
    filled = pd.read_excel(queue, engine="openpyxl").assign(decision=lambda x: x["category"])
    expected = lbrm.learn(replace(study, policy=policy), filled[:230])
    tab.panel(LEARN).sees("has 230 decisions").click(LEARN_BUTTON).finish()
    tab.sees("Round 2 promises 85%").sees("the round before").sees("Added 230 rows")
    assert tab.policy == expected.policy == tab.go("Explore").go("Review").policy
    assert tab.button(LEARN_BUTTON).disabled
    assert "This round" in tab.app.get("plotly_chart")[0].proto.spec
    exact = re.search(r"Of 100 rows, (\d+) are named exactly", tab.go("Decide").text)[1]
    tab.sees(f"of those are right, so {exact}% are named exactly").go("Review")
    tab.panel(CHECK).sees("This is round 1 on the batch “may”").panel(HAND_IN).sees("Totals")
    file = pd.read_csv(tab.download("Download the coded file", tmp_path))
    assert (list(file["sku"]), (file["source"] == "person").sum()) == (list(NEW["sku"]), 230)
    workbook = tab.tick("As a workbook").download("Download the coded file", tmp_path)
    assert list(pd.read_excel(workbook, engine="openpyxl")["class"]) == list(file["class"])
    assert tab.download("Download the totals", tmp_path).name == "may-totals.xlsx"
    tab.tick("As CSV")
    totals = pd.read_csv(tab.pick("For each", "shop").download("Download the totals", tmp_path))
    assert totals.query("depth == 1")["rows"].sum().round(6) == 500
    assert len(pd.read_csv(tab.download("Download all decided rows", tmp_path))) == 230
    tab.panel(LEARN).click("Set this round aside").sees("Round 1 promises 85%")

    stranger = visit(f"Review?study={tab.state.project.key}").sees("someone’s own")
    assert not stranger.state.visitor.projects()
    tab = restart(tab).sees("Your decisions are kept").click(shop_csv.stem).go("Review")
    tab.sees("Of the 500 rows of “may”").click("Delete it").lacks("kept in the project")
    assert not folder.exists()


def test_three_months_of_repeating_texts_half_in_the_app_with_a_restart(visit, tmp_path):
    (classes := tmp_path / "jobs.txt").write_text("\n".join(JOBS))
    months = [tmp_path / f"{name}.csv" for name in ("january", "february", "march")]
    for seed, month in enumerate(months):
        job_titles(1_200, seed).to_csv(month, index=False)
    tab = visit("Data").upload(months[0], "A table").upload(classes, "Hierarchy file")
    tab.click("Label rows on the Review page").sees("There is no round yet").reload()
    decisions = 0
    for month in months:
        if month != months[0]:
            tab.panel(ANSWER).upload(month).click("Add it as a batch")
        decide(tab, 30, of_title)
        key = tab.state.project.key
        if month == months[1]:
            tab = restart(tab, f"Review?study={key}").sees("of “february”")
            assert tab.component["decided"] == 30
        tab.type("People", 2).type("Lines, at most", 150)
        with zipfile.ZipFile(tab.download("Download the queue", tmp_path)) as archive:
            shares = {
                x: pd.read_excel(io.BytesIO(archive.read(x)), engine="openpyxl")
                for x in archive.namelist()
            }
        for name, share in shares.items():
            coded(share).sort_values("title").to_excel(tmp_path / name, index=False)
        decisions += 30 + (new := sum(map(len, shares.values())))
        tab.upload([tmp_path / name for name in shares], "filled copies").sees(f"Kept {new} new")
        tab.panel(LEARN).click(LEARN_BUTTON).finish().lacks("Skipped")
        if month == months[0]:
            tab.go("Decide").tick("Promise an accuracy").type("Not wrong, at least (%)", 80)
            tab.go("Review")
        tab.sees(f"Round {months.index(month) + 1} promises 80%")
    folder = tab.state.project.project.folder
    found, labels = lbrm.inspect(folder).figures(), lbrm.labels(folder)
    assert (found["decisions"], found["rounds"]) == (decisions, 3)
    assert [(x["rows"], x["open_audit_lines"]) for x in found["batches"]] == [(1_200, 0)] * 3
    assert list(labels["class"]) == list(true_class(labels["title"]))
    assert set(labels["decided_by"]) == {"ann", "queue-1", "queue-2"}
    assert [each.skipped for each in lbrm.load(folder).rounds] == [0, 0, 0]

    tab.panel(CLASSES).tick("Rename one").pick("Class", "Nurses").type("Name", "Carers")
    assert tab.text.index("promise is gone") < tab.text.index("Such as")
    tab.sees("8 same, 1 renamed").click("Revise the project’s classes").finish()
    for page in ("Review", "Explore", "Decide"):
        tab.go(page).sees("the promise is gone")
    tab.go("Review").panel(LEARN).sees("Set this round aside, with its revision")
    tab.go("Review").panel(CLASSES).tick("Add a class").pick("Under", "Trades").type(
        "Name", "Cooks"
    )
    tab.click("Revise the project’s classes").finish().go("Discover").answer(EDITS)
    tab.tick("Merge two").pick("Class", "Clerks").pick("Merge it into", "Managers").click("Try it")
    tab.finish().click("Revise the project’s classes").go("Review").finish()
    now = {"Health > Nurses": "Health > Carers"}
    now |= dict.fromkeys(["Office > Clerks", "Office > Managers"], "Office > Managers + Clerks")
    assert list(lbrm.labels(folder)["class"]) == list(labels["class"].replace(now))
    assert "Cooks" in lbrm.load(folder).hierarchy.names
    tab.panel(LEARN).click("Set this round aside").sees("Its revision is taken back")
    assert "Clerks" in lbrm.load(folder).hierarchy.names


def test_people_get_different_lines_which_come_back_and_a_step_counts_once(
    visit, folder, monkeypatch
):
    lbrm.new(folder / "jobs", list(JOBS))
    titles = list(lbrm.review(folder / "jobs", job_titles(300, 0))["title"])
    ann, bo = (visit("Review").pick("Data", "Project: jobs").go("Review") for _ in range(2))
    assert [tab.component["line"]["texts"] for tab in (ann, bo)] == [titles[:1], titles[1:2]]
    late = {"action": "decide", "node": 2, "name": "ann"} | ann.component
    press(ann, path="?").step(late)
    assert (ann.component["decided"], ann.component["line"]["texts"]) == (1, titles[2:3])
    assert press(ann, "skip").component["line"]["texts"] == titles[3:4]
    assert press(press(ann, "undo"), "undo").component["decided"] == 0
    assert ann.component["line"]["texts"] == titles[:1]
    assert press(ann, path="Office", name=" ").component["decided"] == 0
    monkeypatch.setattr(projects, "CLAIM_SECONDS", 0)
    assert press(ann, path="Office").component["line"]["texts"] == titles[1:2]
    assert bo.run().component["decided"] == 1
    bo.lacks("Delete it")


def test_lines_that_a_workbook_decided_are_neither_held_nor_skipped(visit, folder, tmp_path):
    lbrm.new(folder / "jobs", list(JOBS))
    queue = lbrm.review(folder / "jobs", job_titles(3, 0).assign(title=["nurse", "clerk", "cook"]))
    ann, bo = (visit("Review").pick("Data", "Project: jobs").go("Review") for _ in range(2))
    press(press(ann, "skip"), path="Office")
    assert (ann.component["skipped"], ann.component["isRestHeld"]) == (1, True)
    queue[:2].assign(decision="Health").to_csv(tmp_path / "cy.csv", index=False)
    shown = ann.upload([tmp_path / "cy.csv"], "filled copies").panel(DECIDE).component
    assert [shown[x] for x in ("decided", "skipped", "people", "isRestHeld")] == [3, 0, 0, False]
    assert bo.run().component["line"] is None


def test_answers_are_shown_with_their_text_and_without_empty_columns(visit, shop_csv, tmp_path):
    NEW[:3].drop(columns="category").to_csv(rows := tmp_path / "may.csv", index=False)
    tab = visit("Data").train(shop_csv).go("Review").upload(rows).sees(NEW["blurb"][0])
    tab.sees("How likely").lacks("Its code").lacks("answer_id").lacks("Warning")
    tab.move(rule="rej-rt", parameter=0.0).sees("No answer").lacks("How likely")


def test_a_saved_study_with_a_samples_name_is_itself(visit, folder, shop_csv):
    study = lbrm.study(lbrm.read(shop_csv, label="category"), model="linear")
    lbrm.save(study, folder / "foods.lbrm", study.choose())
    content = (folder / "foods.lbrm").read_bytes()
    tab = visit().click("Add to tour").pick("Data", "Saved: foods")
    workspace.flush()
    assert tab.state.shown.study.hierarchy == study.hierarchy
    assert (folder / "foods.lbrm").read_bytes() == content


def test_practice_keeps_nothing_and_filled_queues_start_a_project(visit, shop_csv, tmp_path):
    tab = visit("Data").train(shop_csv).go("Review").move(parameter=50.0).panel(DECIDE)
    assert press(tab.sees("To practise on"), path=PRODUCTS[0]).component["decided"] == 1
    assert not tab.state.visitor.projects()
    queue = lbrm.review(tab.state.shown.study, NEW, tab.policy, limit=60)
    for name, lines in (("ann", queue[:40]), ("bo", queue[30:])):
        lines.assign(decision=lines["category"]).to_csv(tmp_path / f"{name}.csv", index=False)
        tab.panel(ANSWER).upload(tmp_path / f"{name}.csv").sees(f"Kept {len(lines)} new decisions")
    tab.panel(LEARN).sees("has 70 decisions").sees("Two people agree on 100")
    tab.panel(HAND_IN).sees("totals need all the rows")


def test_a_queue_of_pictures_is_a_zip_and_can_be_learned_from(visit, tmp_path):
    pictures = list(swatches().items())
    files = {f"{at}.png": content for at, (_, content) in enumerate(pictures)}
    (rows := tmp_path / "new.zip").write_bytes(zipped(files))
    (classes := tmp_path / "classes.txt").write_text("Warm > Red\nWarm > Yellow\nCool > Blue\n")
    tab = visit("Data").upload(rows, "A table").upload(classes, "Hierarchy file")
    tab.click("Label rows on the Review page").go("Review")
    assert tab.component["line"]["picture"].startswith("data:image/webp")
    with zipfile.ZipFile(tab.download("Download the queue", tmp_path)) as archive:
        sheet = pd.read_excel(io.BytesIO(archive.read("queue.xlsx")), engine="openpyxl")
        assert set(sheet["picture"]) == set(archive.namelist()) - {"queue.xlsx"}

    def truth(line):
        number = int(Path(dict(line["facts"])["picture"]).stem)
        return pictures[number][0].rpartition("/")[0].replace("/", " > ")

    study = decide(tab, 36, truth).panel(LEARN).click(LEARN_BUTTON).finish().state.shown.study
    assert len(study.dataset.thumbnails) == 36


def test_every_page_shows_a_round_whose_held_out_rows_are_disputed_or_have_no_class(visit, folder):
    lbrm.new(jobs := folder / "jobs", list(JOBS), model="linear", accuracy=0.7)
    queue = coded(lbrm.review(jobs, job_titles(900, 0), limit=300))
    other = queue[2:120:4].assign(decision=["?", "Doctors", "Nurses"] * 10)
    assert (lbrm.learn(jobs, queue, other).test.truth < 0).any()
    tab = visit().pick("Data", "Project: jobs")
    for page in ("Compare", "What if", "Decide", "Discover", "Explore"):
        tab.go(page).finish()
        for panel in [each.label for each in tab.app.tabs]:
            opened = tab.answer(panel) if page == "Discover" and "?" in panel else tab.panel(panel)
            assert not opened.finish().app.error, panel
    assert tab.state.shown.source.round == 1


def test_rows_that_may_be_the_studys_own_are_left_out_only_when_the_user_says_so(visit, tmp_path):
    old = job_titles(500, 0)
    old.assign(category=true_class(old["title"])).to_csv(tmp_path / "old.csv", index=False)
    pd.concat([old, job_titles(100, 1)]).to_csv(tmp_path / "may.csv", index=False)
    tab = visit("Data").train(tmp_path / "old.csv").go("Review").upload(tmp_path / "may.csv")
    tab.finish().panel(DECIDE).finish().sees("Many rows of may.csv equal earlier ones")
    tab.click("They are those very rows: leave them out").finish()
    tab.sees("Left out, as the study has their labels: 500 rows")


def test_nothing_can_be_undone_unseen_once_it_is_learned(visit, shop_csv, tmp_path):
    NEW.to_csv(rows := tmp_path / "may.csv", index=False)
    tab = visit("Data").train(shop_csv).go("Review").upload(rows).finish().panel(DECIDE).finish()
    assert decide(tab, 12, of_product).finish().component["last"]
    tab.panel(LEARN).click(LEARN_BUTTON).finish().panel(DECIDE).finish()
    assert (press(tab, "undo").component["last"], tab.component["decided"]) == (None, 12)
