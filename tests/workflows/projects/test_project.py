"""A project at the terminal and in Python: its batches, decisions and rounds."""

import shutil

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.project.decisions import Decision
from lbrm.project.project import Project
from tests.conftest import PROJECT
from tests.synthetic import PRODUCTS, known_probabilities, products, swatches, zipped
from tests.workflows.review.team import (
    JOBS,
    TITLES,
    coded,
    decide,
    job_titles,
    true_class,
    unlabelled,
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "classes.txt").write_text("\n".join(JOBS))
    for seed, month in enumerate(("january", "february")):
        job_titles(800, seed).to_csv(f"{month}.csv", index=False)


def fill(name="queue.xlsx", lines=None):
    queue = coded(pd.read_excel(name, engine="openpyxl"))[:lines]
    queue.sort_values("title").to_excel("ann.xlsx", index=False)
    return queue


def test_the_loop_at_the_terminal(run):
    assert "0 batches" in run("new", "jobs", "classes.txt", "--model", "linear").out
    assert "no model yet" in run("predict", "jobs", "january.csv", "--out", "a.csv").error
    assert not run("review", "jobs", "january.csv", "--out", "queue.xlsx").error
    january = fill()
    assert run("learn", "jobs", "ann.xlsx", "--accuracy", 0.8, "--json").json["skipped"] == 0
    assert not run("review", "jobs", "february.csv", "--out", "queue.xlsx").error
    february = fill()
    assert run("learn", "jobs", "ann.xlsx", "--json").json["round"] == 2
    found = run("inspect", "jobs", "--json").json
    assert [(each["name"], each["rows"]) for each in found["batches"]] == [
        ("january", 800),
        ("february", 800),
    ]
    assert found["batches"][0]["decided_rows"] == 800
    assert (found["decisions"], found["rounds"]) == (len(january) + len(february), 2)
    assert found["promise"]["accuracy"] == 0.8
    assert "Next, hand in “february”" in run("inspect", "jobs").out
    by_files = run("diff", "jobs/round-1.lbrm", "jobs/round-2.lbrm", "--json").json
    assert run("diff", "jobs", "--json").json == by_files
    assert by_files["rows"] == len(lbrm.load("jobs").test)
    for command in (["predict", "jobs", "january.csv", "--out", "a.csv"], ["audit", "jobs"]):
        assert not run(*command).error

    assert not run("labels", "jobs", "--out", "labels.csv").error
    labels = pd.read_csv("labels.csv")
    assert list(labels["class"]) == list(true_class(labels["title"]))
    assert list(labels["title"][:800]) == list(job_titles(800, 0)["title"])
    assert (set(labels["decided_by"]), labels["decided_at"].notna().all()) == ({"ann"}, True)

    assert run("learn", "jobs", "ann.xlsx", "--json").json["round"] == 2
    assert run("set-aside", "jobs", "--json").json["round"] == 1
    assert "only one round" in run("diff", "jobs").error
    again = run("learn", "jobs", "--json").json
    assert again["round"] == 3
    assert list(lbrm.load("jobs").dataset.labels) == list(
        lbrm.load("jobs/round-2.lbrm").dataset.labels
    )


def test_a_known_batch_goes_on_with_the_same_audit_which_can_only_grow():
    lbrm.new("jobs", "classes.txt", model="linear")
    first = lbrm.review("jobs", "january.csv")
    lbrm.learn("jobs", coded(first)[:60])
    audit = first[first["audit"]]
    shutil.copy("january.csv", "renamed.csv")
    for rows in ("renamed.csv", None):
        rest = lbrm.review("jobs", rows, seed=5, audit=20)
        assert list(rest["title"][rest["audit"]]) == list(audit["title"][60:])
    larger = lbrm.review("jobs", batch="january", audit=400)
    assert list(larger["title"][: len(audit) - 60]) == list(audit["title"][60:])
    learned = lbrm.learn("jobs", coded(larger))
    assert learned.rounds[-1].skipped == 0
    assert len(lbrm.inspect("jobs").figures()["batches"]) == 1
    assert not lbrm.review("jobs")["audit"].any()


def test_another_file_of_a_known_name_is_another_batch():
    lbrm.new("jobs", "classes.txt")
    lbrm.review("jobs", "january.csv")
    shutil.copy("february.csv", "january.csv")
    with pytest.raises(lbrm.InputError, match="has other rows"):
        lbrm.review("jobs", "january.csv", batch="january")
    assert "“january-2”" in " ".join(lbrm.review("jobs", "january.csv").attrs["notes"])


def test_ids_tell_an_export_that_grows_and_without_them_the_user_is_asked():
    rows = job_titles(1_000, 0)
    for name, table in (("ids", rows.assign(ref=range(1_000))), ("bare", rows)):
        lbrm.new(name, "classes.txt", **({"id": "ref"} if name == "ids" else {}))
        lbrm.review(name, table[:600])
    lbrm.review("ids", rows.assign(ref=range(1_000)))
    lbrm.review("ids", job_titles(1_000, 1).assign(ref=range(1_000)))  # mere row numbers
    with pytest.raises(lbrm.InputError, match=r"600 rows have the same.*cumulative=True"):
        lbrm.review("bare", rows)
    lbrm.review("bare", rows, cumulative=True)
    lbrm.review("bare", job_titles(1_000, 1))
    for name in ("ids", "bare"):
        sizes = [each["rows"] for each in lbrm.inspect(name).figures()["batches"]]
        assert sizes == [600, 400, 1_000]


def test_an_undone_decision_leaves_the_study_and_an_old_file_undoes_no_correction():
    lbrm.new("jobs", "classes.txt", model="linear")
    queue = coded(lbrm.review("jobs", "january.csv", audit=40))
    queue[:-1].to_csv("ann.csv", index=False)
    before = lbrm.learn("jobs", "ann.csv", queue[-1:])
    project = Project.open("jobs")
    corrected, undone = project.decisions.resolutions()[-2:]
    project.decisions.undo(undone.decision)
    project.decisions.add(
        [Decision(corrected.line.id, 0, "Office", "bo", False, corrected.decision)]
    )
    after = lbrm.learn("jobs", "ann.csv")
    assert len(after.split.rows("train")) == len(before.split.rows("train")) - 1
    assert "Office" in after.hierarchy.paths[after.dataset.labels]
    assert (lbrm.labels("jobs")["class"] == "Office").sum() == corrected.line.rows


@pytest.mark.parametrize("start", ["table", "study"])
def test_a_project_from_labels_with_groups_weights_and_european_numbers(run, start):
    def table(seed):
        return products(450, seed).assign(lot=[f"{seed}-{row // 3}" for row in range(450)])

    table(0).to_csv("old.csv", index=False)
    options = ["--label", "category", "--group", "lot", "--model", "linear", "--accuracy", 0.7]
    if start == "study":
        run("fit", "old.csv", *options, "--out", "s.lbrm")
        assert "has settled it" in run("new", "shop", "s.lbrm", "--id", "sku").error
    made = run(
        "new", "shop", *(["s.lbrm"] if start == "study" else ["old.csv", *options]), "--json"
    )
    assert (made.json["rounds"], made.json["promise"]["accuracy"]) == (1, 0.7)
    assert "project already" in run("new", "shop", "classes.txt").error
    assert "no round" in run("set-aside", "shop").error
    both = unlabelled(pd.concat([table(0), table(1)]))
    both.to_csv("export.csv", sep=";", decimal=",", index=False)
    queue = lbrm.review("shop", "export.csv", audit=100)
    assert set(queue["sku"]) <= set(table(1)["sku"])
    learned = lbrm.learn("shop", decide(queue, table(1)))
    prices = pd.Series(
        learned.dataset.features.number_column("price"), learned.dataset.extras["sku"]
    )
    assert list(prices[queue["sku"]]) == list(table(1).set_index("sku")["price"][queue["sku"]])
    assert lbrm.labels("shop")["price"].str.contains(",").all()


def test_a_project_keeps_its_pictures_and_opens_after_a_move(tmp_path):
    files = {f"{n}.png": content for n, content in enumerate(swatches().values())}
    truth = {f"{n}.png": name.split("/")[1] for n, name in enumerate(swatches())}
    (tmp_path / "new.zip").write_bytes(zipped(files | {"again.png": files["0.png"]}))
    lbrm.new("pictures", ["Warm > Red", "Warm > Yellow", "Cool > Blue"], model="linear")
    lbrm.review("pictures", "new.zip")
    (tmp_path / "new.zip").unlink()
    shutil.move("pictures", "moved")
    queue = lbrm.review("moved", out="queue.csv")
    assert (len(queue), queue["rows"].sum()) == (36, 37)
    assert len(list((tmp_path / "queue-pictures").iterdir())) == 36
    names = queue["picture"].replace("again.png", "0.png")
    study = lbrm.learn("moved", queue.assign(decision=names.map(truth)))
    assert study.score(study.choose("std")).ha == 1


def test_a_project_learns_the_queues_of_a_release():
    released = PROJECT / "tests/fixtures/version-3"
    lbrm.new("shop", released / "before-queue.lbrm")
    learned = lbrm.learn("shop", released / "queue.xlsx")
    assert list(learned.dataset.labels) == list(lbrm.load(released / "learned.lbrm").dataset.labels)
    assert len(lbrm.learn("shop", released / "queue.csv").dataset) == len(learned.dataset)
    assert len(lbrm.review("shop")) == 10


@pytest.mark.parametrize("name", ["rows", "decided_by", "earlier_decisions"])
def test_a_column_named_like_one_of_the_queues_stays_the_rows_own(name):
    table = products(60).rename(columns={"weight": name})
    queue = decide(lbrm.review(PRODUCTS, unlabelled(table)), table)
    old = queue.drop(columns="rows").rename(columns={f"input {name}": name})
    old["queue_key"] = old["queue_key"].str.rsplit("-", n=2).str[0]
    for each in (queue, old):
        data = lbrm.learn(PRODUCTS, each, model="linear").dataset
        assert sorted(data.features.number_column(name)) == sorted(table[name])


def test_too_few_decisions_for_a_first_round_are_kept():
    lbrm.new("jobs", "classes.txt")
    with pytest.raises(lbrm.InputError, match="The project keeps those"):
        lbrm.learn("jobs", coded(lbrm.review("jobs", "january.csv"))[:5])
    assert lbrm.inspect("jobs").figures()["decisions"] == 5


def test_lines_that_a_copy_of_the_project_chose_belong_to_the_same_batch(jobs):
    shutil.copytree(jobs, "copy")
    cautious = lbrm.load(jobs).choose("climbing", parameter=0.999)
    elsewhere = coded(lbrm.review("copy", job_titles(900, 1), cautious, batch="february"))
    assert len(lbrm.review(jobs, job_titles(900, 1), batch="february")) < len(elsewhere)
    lbrm.learn(jobs, elsewhere)
    assert lbrm.code(jobs).sources["person"] == elsewhere["rows"].sum()
    assert len(lbrm.inspect(jobs).figures()["batches"]) == 2


def test_a_panels_next_wave_is_never_left_out_in_silence(run):
    first = pd.DataFrame({"ref": [f"p{at}" for at in range(300)], "title": TITLES.index[:300]})
    first.to_csv("first.csv", index=False)
    first[::-1].to_csv("sorted.csv", index=False)
    first.assign(title=[*TITLES.index[:270], *TITLES.index[300:330]]).to_csv(
        "next.csv", index=False
    )
    run("new", "panel", "classes.txt", "--id", "ref")
    review = ["review", "panel", "--out", "q.csv"]
    run(*review, "first.csv")
    assert "every row came in before" in run(*review, "sorted.csv").error
    assert "use --no-cumulative" in run(*review, "next.csv").error
    for flag in ("--cumulative", "--no-cumulative"):
        run(*review, "next.csv", flag)
    assert [each["rows"] for each in run("inspect", "panel", "--json").json["batches"]] == [
        300,
        30,
        300,
    ]


def test_values_are_remembered_whatever_the_format_and_the_columns_that_no_model_sees():
    rows = pd.DataFrame({"title": TITLES.index[:80], "pay": np.arange(80) + 1000.5, "class": "x"})
    rows["input class"] = "y"
    twice = pd.concat([rows.assign(site="North"), rows.assign(site="South")[:40]])
    twice.to_csv("european.csv", sep=";", decimal=",", index=False)
    lbrm.new("jobs", "classes.txt", model="linear", ignore=["class", "input class"])
    queue = coded(lbrm.review("jobs", "european.csv", audit=30))
    with pytest.raises(lbrm.InputError, match="lacks “title”"):
        lbrm.review("jobs", twice.rename(columns={"title": "job"}))
    more = coded(lbrm.review("jobs", twice[:9].assign(pay=7, extra=1), cumulative=False))
    queue.loc[queue["site"] == "South", "decision"] = "Office"
    lbrm.learn("jobs", queue, more, ignore=["class", "input class", "site"])
    january = lbrm.code("jobs", batch="european").table
    assert list(january["class"] == "Office") == list(january["site"] == "South")
    assert set(january["input class"] + january["input input class"]) == {"yx"}
    rows[40:].to_excel("later.xlsx", index=False)
    assert lbrm.review("jobs", "later.xlsx", audit=0, cumulative=False).empty
    assert lbrm.code("jobs").sources["remembered"] == 40


def test_a_queue_without_its_keys_and_our_own_copy_of_it_are_the_same_work(jobs):
    queue = coded(lbrm.review(jobs, job_titles(900, 1), batch="february", audit=150))
    for name in ("q.csv", "q-decided-1.csv"):
        queue.drop(columns="queue_key").to_csv(name, index=False)
        study = lbrm.learn(jobs, name)
    found = lbrm.inspect(jobs).figures()
    assert [each["open_audit_lines"] for each in found["batches"]] == [0, 0]
    assert (found["agreement"], study.rounds[-1].skipped) == (None, 0)
    assert lbrm.totals(jobs).audit_rows == 150


def test_a_code_that_lost_its_zero_in_a_csv_does_not_land_in_the_group_of_that_code(tmp_path):
    classes = "0,,Forces\n011,0,Officers\n021,0,Sergeants\n1,,Managers\n11,1,Chiefs\n111,11,Mayors"
    (tmp_path / "codes.csv").write_text(f"code,parent,name\n{classes}")
    lbrm.new("jobs", "codes.csv", model="linear")
    queue = lbrm.review("jobs", pd.DataFrame({"title": TITLES.index[:30]}))
    queue.assign(decision=[11, 21, 111] * 10).to_csv("saved.csv", index=False)
    lbrm.learn("jobs", "saved.csv")
    assert set(lbrm.labels("jobs")["class_id"]) == {"011", "021", "111"}


def test_no_column_of_a_batch_gives_away_a_label_that_came_later(tmp_path):
    random = np.random.default_rng(0)
    classes = pd.Series(random.choice(list(JOBS), 400))
    rows = pd.DataFrame({"code": "J" + classes.map(list(JOBS).index).astype(str)})
    rows["title"] = classes.str.split(" > ").str[1] + " in town " + rows.index.astype(str)
    lbrm.new(tmp_path / "jobs", lbrm.Hierarchy.from_paths(list(JOBS)), model="linear")
    queue = lbrm.review(tmp_path / "jobs", rows, batch="january")
    decided = queue.assign(decision=[list(JOBS)[int(code[1:])] for code in queue["code"]])
    study = lbrm.learn(tmp_path / "jobs", decided)
    assert set(study.spec.schema.names) == {"code", "title"}
    assert not any("label away" in each for each in study.pitfalls.warnings)


@pytest.mark.parametrize(("titles", "rows"), [(40, 600), (300, 5_000), (3_000, 100)])
def test_fresh_rows_of_common_titles_are_new_and_a_growing_export_is_asked_about(titles, rows):
    random, chances = np.random.default_rng(0), 1 / np.arange(1, titles + 1)
    old, new = (
        pd.DataFrame({"title": random.choice(TITLES.index[:titles], n, p=chances / chances.sum())})
        for n in (1_000, rows)
    )
    lbrm.new("jobs", old.assign(job=true_class(old["title"])), label="job", model="linear")
    with pytest.raises(lbrm.InputError, match="1,000 rows have the same values"):
        lbrm.review("jobs", pd.concat([old, new]))
    lbrm.review("jobs", new)
    assert lbrm.inspect("jobs").figures()["batches"][0]["rows"] == rows


def test_an_imported_models_rows_are_known_by_their_texts_and_not_by_a_region():
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    scores, truth = known_probabilities(tree, 700, 0)
    table = pd.DataFrame(scores, columns=tree.paths[tree.leaves])
    table = table.assign(sku=range(700), category=tree.paths[truth])
    lbrm.new("theirs", table[:500], label="category", id="sku", probabilities=True)
    rows = unlabelled(table[500:]).assign(title=TITLES.index[:200], region="North")
    queue = decide(lbrm.review("theirs", rows, audit=50), table)
    lbrm.learn("theirs", queue, keep_round=True)
    reasons = lbrm.predict("theirs", rows.drop(columns="region"))["reason"]
    assert reasons.str.startswith("decided by").sum() == len(queue)
    with pytest.raises(lbrm.InputError, match="lacks “title”"):
        lbrm.predict("theirs", rows.drop(columns="title"))


def test_decisions_of_one_class_are_kept_and_a_project_is_no_table(run):
    lbrm.new("jobs", "classes.txt")
    queue = lbrm.review("jobs", "january.csv", limit=20).assign(decision="Nurses")
    with pytest.raises(lbrm.InputError, match=r"all of one class.*keeps those"):
        lbrm.learn("jobs", queue)
    assert "it is a project" in run("evaluate", "jobs").error
