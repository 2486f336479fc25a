"""A classification that changes in the midst of a project."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lbrm
from tests.workflows.projects.conftest import CODES, classification
from tests.workflows.review.team import JOBS, TITLES, coded, job_titles, true_class

#: Nurses are split, Doctors renamed, Drivers moved, and Clerks and Managers merged. The code 31
#: is given to a new class.
REVISED = {
    "1": ("", "Health"),
    "13": ("1", "Midwives"),
    "14": ("1", "Other nurses"),
    "12": ("1", "Physicians"),
    "2": ("", "Trades"),
    "21": ("2", "Builders"),
    "23": ("2", "Welders"),
    "3": ("", "Office"),
    "22": ("3", "Drivers"),
    "31": ("3", "Lawyers"),
    "33": ("3", "Office staff"),
}
SWAPPED = CODES | {"11": CODES["12"], "12": CODES["11"]}
TABLE = "Title,New code,Old code\nNurses,13,11\nNurses,14,11\nClerks,33,31\nManagers,33,32\n"
BECOMES = {
    "Health > Nurses": "Health",
    "Health > Doctors": "Health > Physicians",
    "Trades > Builders": "Trades > Builders",
    "Trades > Drivers": "Office > Drivers",
    "Office > Clerks": "Office > Office staff",
    "Office > Managers": "Office > Office staff",
}


def new_class(titles):
    nurses = titles.str.contains("midwife", case=False).map(
        {True: "Midwives", False: "Other nurses"}
    )
    return true_class(titles).map(BECOMES).replace("Health", None).fillna("Health > " + nurses)


def write_revision():
    Path("revised.csv").write_text(classification(REVISED))
    Path("table.csv").write_text(TABLE)
    return "revised.csv", "--correspondence", "table.csv"


def test_every_kind_of_change_accounts_for_every_label(jobs, run):
    revision, before = write_revision(), lbrm.labels(jobs)
    first_round = Path("jobs/round-1.lbrm").read_bytes()
    decided = before.assign(title=before["title"].str.lower().str.split().str.join(" "))
    labels = decided.drop_duplicates("title")["class"].str.split(" > ").str[1].value_counts()
    out_before = lbrm.review(jobs, job_titles(1_500, 1), batch="february", audit=60)[:30]

    refused = run("revise", jobs, "revised.csv")
    assert f"“Health > Nurses” ({labels['Nurses']})" in refused.error
    assert "Nothing was changed" in run("revise", jobs, *revision, "--dry-run").err
    assert lbrm.inspect(jobs).figures()["promise"]
    assert run("revise", jobs, *revision, "--json").json["changes"] == {
        "same": {"classes": 4, "labels": labels["Builders"]},
        "renamed": {"classes": 1, "labels": labels["Doctors"]},
        "moved": {"classes": 1, "labels": labels["Drivers"]},
        "merged": {"classes": 2, "labels": labels["Clerks"] + labels["Managers"]},
        "split": {"classes": 1, "labels": labels["Nurses"]},
        "new": {"classes": 2, "labels": 0},
        "gone": {"classes": 0, "labels": 0},
    }
    found, study = lbrm.inspect(jobs).figures(), lbrm.load(jobs)
    assert (found["decisions"], found["rounds"], found["promise"]) == (labels.sum(), 2, None)
    assert Path("jobs/round-1.lbrm").read_bytes() == first_round
    expected = true_class(study.dataset.features.words["title"]).map(BECOMES)
    assert list(study.hierarchy.paths[study.dataset.labels]) == list(expected)
    january = lbrm.code(jobs, batch="january").table.query("decided_by != ''")
    assert list(january["class"]) == list(before.query("batch == 'january'")["class"].map(BECOMES))
    assert set(january.query("`class` == 'Health'")["source"]) == {"needs review"}
    assert "promise is gone" in run("inspect", jobs).out
    assert lbrm.learn(jobs).policy.promise is None

    # It went out with the old codes, of which 31 now means something else.
    ids = {f"{CODES[up][1]} > {name}": code for code, (up, name) in CODES.items() if up}
    filled = out_before.assign(decision=true_class(out_before["title"]).map(ids))
    assert "31" in set(filled["decision"])
    with pytest.raises(lbrm.InputError, match="another version of the classes"):
        lbrm.check(jobs, filled)
    lbrm.learn(jobs, filled)
    assert "Office > Lawyers" not in set(lbrm.labels(jobs)["class"])
    assert "have been used" not in run("set-aside", jobs).error

    queue = lbrm.review(jobs, job_titles(1_500, 2), batch="march")
    again = queue[queue["earlier_decisions"] != ""]
    assert len(again) == labels["Nurses"] + (filled["decision"] == "11").sum()
    assert set(again["candidate_1"] + again["candidate_2"]) == {
        "Health > MidwivesHealth > Other nurses"
    }
    study = lbrm.learn(jobs, queue.assign(decision=new_class(queue["title"])))
    assert study.policy.promise.accuracy == 0.8
    assert list(study.hierarchy.paths[study.dataset.truth]) == list(
        new_class(study.dataset.features.words["title"])
    )
    after = lbrm.labels(jobs)
    assert list(after["class"]) == list(new_class(after["title"]))
    run("set-aside", jobs)
    while not (error := run("set-aside", jobs).error):
        pass
    assert "have been used since" in error


def test_a_revision_that_nobody_has_used_can_be_set_aside(jobs, run):
    before = lbrm.labels(jobs)
    run("revise", jobs, *write_revision())
    assert lbrm.set_aside(jobs).figures()["promise"]["accuracy"] == 0.8
    pd.testing.assert_frame_equal(lbrm.labels(jobs), before)


def test_the_labels_that_a_project_began_with_are_asked_again_once_for_each_text(jobs):
    rows = job_titles(1_200, 5)
    rows.assign(job=true_class(rows["title"])).to_csv("old.csv", index=False)
    lbrm.new(
        "begun",
        "old.csv",
        label="job",
        hierarchy="classes.csv",
        model="linear",
        roles={"title": "text"},
    )
    write_revision()
    lbrm.revise("begun", "revised.csv", "table.csv")
    queue = lbrm.review("begun")
    nurses = rows["title"][true_class(rows["title"]) == "Health > Nurses"]
    assert len(queue) == nurses.str.lower().str.replace("  ", " ").nunique()
    assert lbrm.inspect("begun").figures()["decisions"] == 0
    study = lbrm.learn("begun", queue.assign(decision=new_class(queue["title"])))
    for labels in (study.dataset.labels, study.dataset.truth):
        assert list(study.hierarchy.paths[labels]) == list(new_class(rows["title"]))


def test_without_ids_classes_match_by_path_also_before_any_round(jobs):
    lbrm.new("paths", list(JOBS))
    with pytest.raises(lbrm.InputError, match="keeps those"):
        lbrm.learn("paths", coded(lbrm.review("paths", pd.DataFrame({"title": TITLES.index[:8]}))))
    used = set(TITLES[:8])
    changes = lbrm.revise("paths", [*used, "Farming > Shepherds"]).changes
    assert changes["gone"]["labels"] == 0 < changes["gone"]["classes"]
    assert set(lbrm.labels("paths")["class"]) == used


def test_ids_that_were_dealt_anew_are_refused(jobs):
    Path("swapped.csv").write_text(classification(SWAPPED))
    with pytest.raises(lbrm.InputError, match="“Health > Nurses” has another id now"):
        lbrm.revise(jobs, "swapped.csv")
    table = pd.DataFrame({"2008": [11, 12], "2028": [12, 11]})
    assert lbrm.revise(jobs, "swapped.csv", table, dry_run=True).changes["same"]["classes"] == 9


def test_a_queue_of_a_revision_that_was_set_aside_is_not_read_by_a_later_one(jobs, run):
    run("revise", jobs, *write_revision())
    assert run("diff", jobs, "--json").json["rows"] == len(lbrm.load(jobs).test)
    queue = lbrm.review(jobs).assign(decision="13")
    lbrm.set_aside(jobs)
    swapped = REVISED | {"13": REVISED["14"], "14": REVISED["13"]}
    Path("revised.csv").write_text(classification(swapped))
    lbrm.revise(jobs, "revised.csv", "table.csv")
    with pytest.raises(lbrm.InputError, match="a revision that was set aside"):
        lbrm.learn(jobs, queue)


SPLIT = {code: each for code, each in CODES.items() if code != "11"} | {
    "13": ("1", "Midwives"),
    "14": ("1", "Other nurses"),
}
TOPS_SWAPPED = {
    {"1": "2", "2": "1"}.get(code[0], "3") + code[1:]: ({"1": "2", "2": "1"}.get(up, up), name)
    for code, (up, name) in CODES.items()
}


@pytest.mark.parametrize(
    ("codes", "table", "changes"),
    [
        (SPLIT, "old,new\n12,12\nex 11,13\nex 11,14", {"same": 8, "split": 1}),
        (SPLIT, "old,new\n12,12\n11*,13\n11 (p),14", {"same": 8, "split": 1}),
        (SPLIT, "old,new\n11,13\n,14\n12,12", {"same": 8, "split": 1}),
        (CODES | {"13": ("1", "Vets")}, "old,new\n11,11\n12,12\n,13", {"same": 9, "new": 1}),
        (
            SPLIT | {"15": ("1", "Vets")},
            "a,b\n11,13\n11,14\n,15",
            {"same": 8, "split": 1, "new": 1},
        ),
        (
            CODES | {"11": CODES["12"], "12": ("1", "Builders"), "21": ("2", "Nurses")},
            "SOC B,SOC A\n11,12\n12,21\n21,11",
            {"same": 7, "moved": 2},
        ),
        (
            CODES | {"11": ("1", "A"), "12": ("1", "B"), "21": ("2", "C")},
            "SOC 2020,SOC 2010\n11,12\n11,21\n12,11\n21,11",
            {"same": 6, "merged": 2, "split": 1},
        ),
        (TOPS_SWAPPED, "old,new\n11,21\n12,22\n21,11\n22,12", {"same": 9}),
    ],
)
def test_correspondence_tables_as_offices_publish_them(jobs, codes, table, changes):
    Path("new.csv").write_text(classification(codes))
    Path("table.csv").write_text(table)
    found = lbrm.revise(jobs, "new.csv", "table.csv", dry_run=True).changes
    assert {kind: each["classes"] for kind, each in found.items() if each["classes"]} == changes


def test_a_correspondence_table_without_a_header_is_refused(jobs):
    Path("new.csv").write_text(classification(SPLIT))
    Path("table.csv").write_text("11,13\n11,14\n12,12")
    with pytest.raises(lbrm.InputError, match="“11” where a header should be"):
        lbrm.revise(jobs, "new.csv", "table.csv")


def test_queues_from_before_and_after_it_cannot_come_back_as_one_file(jobs):
    before = lbrm.review(jobs, job_titles(300, 1), batch="february", limit=10)
    write_revision()
    lbrm.revise(jobs, "revised.csv", "table.csv")
    pasted = pd.concat([before, lbrm.review(jobs, limit=10)]).assign(decision="31")
    with pytest.raises(lbrm.InputError, match="before and after a revision"):
        lbrm.learn(jobs, pasted)


def test_it_keeps_the_totals_and_only_later_audit_rows_earn_the_promise(jobs):
    lbrm.learn(jobs, coded(lbrm.review(jobs, job_titles(1_500, 1), batch="february", limit=150)))
    columns, before = ["share", "low", "high"], lbrm.totals(jobs).table
    Path("new.csv").write_text(classification(CODES | {"11": ("1", "Nursing staff")}))
    lbrm.revise(jobs, "new.csv")
    pd.testing.assert_frame_equal(lbrm.totals(jobs).table[columns], before[columns])

    def promise_after(audit):
        queue = lbrm.review(jobs, audit=audit).query("audit")
        filled = coded(queue).replace({"decision": {"Health > Nurses": "11"}})
        return lbrm.learn(jobs, filled).policy.promise

    assert promise_after(210) is None
    assert promise_after(400).accuracy == 0.8


def test_a_first_label_that_someone_has_corrected_stays_corrected(jobs):
    rows = job_titles(1_200, 5)
    rows.assign(job=true_class(rows["title"])).to_csv("old.csv", index=False)
    options = {"hierarchy": "classes.csv", "model": "linear", "roles": {"title": "text"}}
    lbrm.new("begun", "old.csv", label="job", **options)
    common = TITLES.index[TITLES == "Health > Nurses"][0]
    queue = coded(lbrm.review("begun", job_titles(900, 6), batch="february", audit=900))
    is_common = queue["title"].str.lower().str.replace("  ", " ") == common
    lbrm.learn("begun", queue[is_common].assign(decision="Doctors", decided_by="ann"))
    lbrm.review("begun", pd.DataFrame({"title": [common]}), audit=0, cumulative=False)
    write_revision()
    lbrm.revise("begun", "revised.csv", "table.csv")
    (row,) = lbrm.code("begun").table[["class", "source", "decided_by"]].to_numpy().tolist()
    assert row == ["Health > Physicians", "remembered", "ann"]
    data = lbrm.learn("begun").dataset
    is_common = data.features.words["title"].str.lower() == common
    assert set(data.hierarchy.paths[data.labels[is_common]]) == {"Health > Physicians"}


@pytest.mark.parametrize("reading", [{"probabilities": True}, {"answer": "label_1"}])
def test_an_imported_model_may_go_on_naming_the_old_classes(jobs, reading):
    def output(rows, seed):
        random, leaves = np.random.default_rng(seed), [x for x in CODES if len(x) == 2]
        first, second = np.array([random.permutation(leaves)[:2] for _ in range(rows)]).T
        table = pd.DataFrame({"label_1": first, "score_1": 0.8, "label_2": second, "score_2": 0.1})
        return table.assign(job=np.where(random.random(rows) < 0.9, first, second))

    lbrm.new("theirs", output(600, 0), label="job", hierarchy="classes.csv", **reading)
    batch = output(200, 1).drop(columns="job")
    lbrm.review("theirs", batch, cumulative=False)
    Path("new.csv").write_text(classification(SWAPPED))
    with pytest.raises(lbrm.InputError, match="“11”, “12”, which the revision gives to other"):
        lbrm.revise("theirs", "new.csv", pd.DataFrame({"old": ["11", "12"], "new": ["12", "11"]}))
    merged = {code: each for code, each in CODES.items() if code not in ("31", "32")}
    Path("new.csv").write_text(classification(merged | {"33": ("3", "Staff"), "34": ("3", "Vets")}))
    lbrm.revise("theirs", "new.csv", pd.DataFrame({"old": ["31", "32"], "new": "33"}))
    expected = batch["label_1"].replace({"31": "33", "32": "33"})
    assert list(lbrm.code("theirs").table["class_id"]) == list(expected)


def test_a_stray_first_label_codes_nothing_and_setting_aside_leaves_no_trace(jobs):
    rows = job_titles(1_200, 5)
    labels, plain = true_class(rows["title"]), rows["title"].str.lower().str.replace("  ", " ")
    common = plain[labels != "Health > Nurses"].mode()[0]
    labels[(plain == common).idxmax()] = "Health > Nurses"
    lbrm.new("begun", rows.assign(job=labels), label="job", hierarchy="classes.csv", model="linear")
    lbrm.review("begun", job_titles(300, 6), audit=0)
    before, batches = lbrm.code("begun").table, lbrm.inspect("begun").figures()["batches"]
    write_revision()
    lbrm.revise("begun", "revised.csv", "table.csv")
    assert common not in set(lbrm.labels("begun")["title"].str.lower())
    assert lbrm.set_aside("begun").figures()["batches"] == batches
    pd.testing.assert_frame_equal(lbrm.code("begun").table, before)


def test_a_column_of_titles_is_not_taken_for_codes_that_lost_their_zeros(jobs):
    codes = {f"0{code}": (up and f"0{up}", name) for code, (up, name) in CODES.items()}
    Path("old.csv").write_text(classification(codes))
    Path("new.csv").write_text(classification(codes | {"013": ("01", "Midwives")}))
    pd.DataFrame({"A": 11, "Title": "Nurses", "B": [11, 13]}).to_excel("table.xlsx", index=False)
    lbrm.new("padded", "old.csv")
    assert lbrm.revise("padded", "new.csv", "table.xlsx").in_words() == "8 same, 1 split"


def test_a_class_that_leaves_one_of_its_parents_has_moved(jobs):
    links = [("All", "A"), ("All", "B"), ("A", "a"), ("B", "b"), ("A", "both"), ("B", "both")]
    lbrm.new("dag", lbrm.Hierarchy.from_edges(links))
    assert (
        lbrm.revise("dag", lbrm.Hierarchy.from_edges(links[:-1])).changes["moved"]["classes"] == 1
    )


def test_a_split_classs_new_rows_do_not_go_to_its_sibling(jobs):
    write_revision()
    lbrm.revise(jobs, "revised.csv", "table.csv")
    titles = [f"unheard of {noun}" for noun in JOBS["Health > Nurses"]]
    study = lbrm.load(jobs)
    answers = lbrm.predict(study, pd.DataFrame({"title": titles}), study.choose(alpha=1.5))
    assert set(answers["answer"]) <= {"Health", "All"}
