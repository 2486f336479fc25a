"""The coded file, the totals, and a coding index."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.dataset.split import TRAIN
from lbrm.display.results import as_markup
from lbrm.io.options import Options
from lbrm.project.decisions import Decision
from lbrm.project.project import Project
from lbrm.workflows.projects.coding import Coded
from lbrm.workflows.review.handing_back import hand_back
from lbrm.workflows.review.open_lines import open_lines
from tests.effort import effort
from tests.synthetic import PRODUCTS, products
from tests.workflows.projects.conftest import CODES
from tests.workflows.review.team import (
    JOBS,
    TITLES,
    coded,
    decide,
    job_titles,
    true_class,
    unlabelled,
)


def february(rows=2_000, seed=1):
    random = np.random.default_rng(seed)
    return job_titles(rows, seed).assign(
        region=random.choice(["North", "north ", "South"], rows),
        pay=random.gamma(2, 900, rows).round(2),
        source="007",
    )


def true_shares(paths, weights=None):
    weights = pd.Series(1.0, paths.index) if weights is None else weights
    tops = paths.str.split(" > ").str[0]
    return pd.concat([weights.groupby(each).sum() for each in (paths, tops)]) / weights.sum()


def test_the_coded_file_has_every_row_and_a_person_always_wins(jobs, run):
    february().to_csv("february.csv", index=False, sep=";", decimal=",")
    queue = coded(lbrm.review(jobs, "february.csv", limit=200))
    queue.loc[queue.index[-1], "decision"] = "Office"
    lbrm.learn(jobs, queue.assign(decided_by="ann"))
    found = run("code", jobs, "--out", "coded.csv", "--levels", "--json").json
    table, given = (
        pd.read_csv("coded.csv", dtype=str),
        pd.read_csv("february.csv", sep=";", dtype=str),
    )
    pd.testing.assert_frame_equal(
        table.iloc[:, :4], given.rename(columns={"source": "input source"})
    )
    assert list(table)[4:] == [
        *("class", "class_id", "level_1", "level_2"),
        *("source", "decided_by", "decided_at", "round"),
    ]
    assert table["source"].value_counts().to_dict() == {
        x: n for x, n in found["sources"].items() if n
    }
    assert found["sources"]["person"] == queue["rows"].sum()
    by_people = table["source"].isin(["person", "remembered"])
    is_right = table["class"] == true_class(table["title"])
    assert set(table["class"][by_people & ~is_right]) == {"Office"}
    assert set(table.query("source == 'person'")["decided_by"]) == {"ann"}
    assert list(table["round"].notna()) == list(table["decided_at"].isna()) == list(~by_people)
    assert set(table.query("`class` == 'Health > Nurses'")["class_id"]) == {"11"}

    alone, answers = (
        lbrm.predict(each, "february.csv", levels=True) for each in (lbrm.load(jobs), jobs)
    )
    assert list(answers["answer"].replace("All", "")) == list(table["class"].fillna(""))
    assert list(answers["needs_review"]) == list(table["source"] == "needs review")
    pd.testing.assert_frame_equal(answers[~by_people], alone[~by_people])
    assert list(answers["level_2"][by_people]) == list(table["level_2"][by_people].fillna(""))
    accuracy = found["model_accuracy"]
    assert accuracy["low"] < is_right[table["source"] == "model"].mean() < accuracy["high"]
    assert "Of the rows that the model finished" in run("code", jobs, "--out", "coded.csv").out
    assert not list(Path().glob("coded-edited*"))
    table.assign(**{"class": "mine"}).to_csv("coded.csv", index=False)
    assert "kept as coded-edited-1.csv" in run("code", jobs, "--out", "coded.csv").err
    assert set(pd.read_csv("coded-edited-1.csv")["class"]) == {"mine"}
    assert "would be lost" in run("code", jobs, "--out", "february.csv").error


def test_totals_add_up_by_region_and_by_amount_and_give_the_change(jobs, run):
    rows = february()
    rows.to_csv("february.csv", index=False, sep=";", decimal=",")
    queue = coded(lbrm.review(jobs, "february.csv", audit=300, limit=260))
    assert "--audit 300" in run("totals", jobs, "--out", "totals.csv").error
    lbrm.learn(jobs, queue)
    assert "would halve the margins" in run("totals", jobs, "--out", "totals.csv").out
    table, truth = pd.read_csv("totals.csv").set_index("class"), true_class(rows["title"])
    leaves = table[table["depth"] == 2]
    tops = leaves["share"].groupby(leaves.index.str.split(" > ").str[0]).sum()
    np.testing.assert_allclose(tops, table["share"][tops.index])
    assert tops.sum() == pytest.approx(1)
    assert true_shares(truth)[table.index].between(table["low"], table["high"]).all()
    np.testing.assert_allclose(table["rows"], 2_000 * table["share"])
    classes = lbrm.code(jobs).table["class"]
    assert list(table["counted"]) == [classes.str.startswith(path).sum() for path in table.index]
    january = lbrm.totals(jobs, batch="january").table.set_index("class")
    np.testing.assert_allclose(table["change"], table["share"] - january["share"], atol=1e-12)
    assert (table["change_margin"] > table["high"] - table["share"]).all()

    found = lbrm.totals(jobs, "totals.csv", by="Region", weight="pay")
    assert "no column" in found.notes[-1]
    for region, own in found.table.groupby("Region"):
        is_there = rows["region"].str.strip().str.lower() == region.lower()
        shares = true_shares(truth[is_there], rows["pay"][is_there])[own["class"]]
        assert shares.between(own["low"].to_numpy(), own["high"].to_numpy()).all()
        assert own["rows"][own["depth"] == 1].sum() == pytest.approx(rows["pay"][is_there].sum())
    assert found.table["Region"].nunique() == 2
    assert "a weight is a number" not in run("totals", jobs, "--weight", "source").error
    assert "title" in run("totals", jobs, "--weight", "title").error


def test_intervals_cover_the_truth_when_the_mix_shifts_and_people_decide_the_hard_rows(jobs):
    start, covered = lbrm.load(jobs), []
    for seed in range(0, 20, effort(usual=2, full=1)):
        rows = job_titles(3_000, 10 + seed)
        truth = true_class(rows["title"])
        rows = rows[~truth.str.startswith("Health") | (rows.index % 5 == 0)]
        project = Project.in_memory(start)
        queue = lbrm.review(project, rows, seed=seed, cumulative=False)
        hand_back(project, [coded(queue)[: 150 + 10 * seed]], Options(), Workers(1), [])
        table = lbrm.totals(project).table.set_index("class")
        shares = true_shares(truth[rows.index])[table.index]
        covered.append(shares.between(table["low"] - 1e-12, table["high"] + 1e-12))
    assert np.mean(covered) >= 0.95
    assert (table["high"] - table["low"]).max() < 0.1


def test_totals_on_a_dag_with_groups_and_with_every_row_decided(tmp_path):
    def month(seed):
        return products(600, seed).assign(lot=[f"{seed}-{row % 250}" for row in range(600)])

    paths = [path.split(" > ") for path in month(0)["category"].unique()]
    edges = {pair for path in paths for pair in zip(["All", *path], path, strict=False)}
    other = next(path for path in paths if path[0] != paths[0][0])
    dag = lbrm.Hierarchy.from_edges([*sorted(edges), (other[0], paths[0][-1])])
    first = month(0).assign(category=lambda table: table["category"].str.split(" > ").str[-1])
    lbrm.new(
        shop := tmp_path / "shop",
        first,
        label="category",
        hierarchy=dag,
        group="lot",
        model="linear",
    )
    rows = month(1).assign(category=lambda table: table["category"].str.split(" > ").str[-1])
    lbrm.learn(shop, decide(lbrm.review(shop, unlabelled(rows), audit=150, limit=150), rows))
    truth = [list(dag.names).index(name) for name in rows["category"]]
    shares = (dag.descendants @ np.bincount(truth, minlength=len(dag)))[1:] / 600
    table = lbrm.totals(shop).table
    assert np.mean((table["low"] <= shares) & (shares <= table["high"])) >= 0.9
    lbrm.learn(shop, decide(lbrm.review(shop, audit=600), rows))
    found = lbrm.totals(shop)
    for column in ("share", "low", "high"):
        np.testing.assert_allclose(found.table[column], shares)
    assert found.more_audit_rows == 0


def write_index(wrong=0):
    """Of the commonest titles, in an office's spelling. The first few may have the wrong code."""
    codes = dict(zip(JOBS, ["11", "12", "21", "22", "31", "32"], strict=True))
    listed = TITLES[:200].map(codes)
    listed.iloc[:wrong] = listed.iloc[:wrong].map(lambda code: "32" if code == "11" else "11")
    table = pd.DataFrame({"Code": listed, "Class": TITLES[:200].str.split(" > ").str[1]})
    table["Index entry"] = table.index.str.title().str.replace(" ", ", ", n=1)
    table.loc[TITLES.index[199], "Code"] = "11; 12"
    table.to_csv("index.csv", index=False)


def test_an_index_codes_rows_before_any_decision_and_never_judges(jobs, run):
    write_index()
    made = run(
        "new",
        "indexed",
        "classes.csv",
        "--index",
        "index.csv",
        "--model",
        "linear",
        "--accuracy",
        0.8,
    )
    assert "201 entries: the texts in “Index entry”, with the classes in “Code”" in made.err
    rows = pd.concat([job_titles(1_500, 1), pd.DataFrame({"title": TITLES.index[199:200]})])
    is_entry = (
        rows["title"].str.lower().str.split().str.join(" ").isin(TITLES.index[:199]).to_numpy()
    )
    assert (lbrm.predict("indexed", rows)["answer"] == true_class(rows["title"]))[is_entry].all()
    queue = lbrm.review("indexed", rows)
    assert list(lbrm.code("indexed").table["source"] == "index") == list(is_entry)
    assert lbrm.inspect("indexed").figures()["promise"] is None
    study = lbrm.learn("indexed", coded(queue)[:230])
    are_entries = study.dataset.extras["queue_key"].str.startswith("Qindex")
    assert (are_entries.sum(), set(study.split.parts[are_entries])) == (201, {TRAIN})
    assert len(study.validation) + len(study.test) == 200
    predictor = lbrm.load("indexed").predictor()
    for title, path in TITLES[:199:20].items():
        answer = predictor.answer({"title": title.upper() + "."})
        assert (answer.path, answer.probability) == (path, pytest.approx(1))


@pytest.mark.parametrize("model", ["linear", "quick"])
def test_the_audit_judges_an_index_that_comes_later_and_another_replaces_it(jobs, run, model):
    write_index(wrong=12)
    assert not run("learn", jobs, "--index", "index.csv", "--model", model).error
    queue = coded(lbrm.review(jobs, job_titles(1_500, 1)))
    assert lbrm.check(jobs, queue, lbrm.load(jobs).choose("std")).figures()["ha"] < 0.7
    write_index()
    study = lbrm.learn(jobs, queue, index="index.csv")
    assert study.policy.promise
    first = pd.DataFrame({"title": TITLES.index[:12]})
    assert list(lbrm.predict(study, first)["answer"]) == list(TITLES[:12])
    pd.DataFrame({"text": ["vet", "nurse", "carer"], "code": [99, 11, 11]}).to_csv(
        "index.csv", index=False
    )
    assert (
        "lacks 1 code of the column “code”: “99”"
        in run("learn", jobs, "--index", "index.csv").error
    )


def test_a_broad_decision_leaves_its_leaves_open_and_an_audit_may_reverse_an_earlier_one(jobs, run):
    rows = job_titles(600, 1)
    queue = coded(lbrm.review(jobs, rows, audit=600))
    queue["decision"] = queue["decision"].replace("Health > Nurses", "Health")
    queue.to_csv("queue.csv", index=False)
    assert "“Health” after “Health > Nurses”" in run("learn", jobs, "queue.csv").err
    table, shares = (
        lbrm.totals(jobs).table.set_index("class"),
        true_shares(true_class(rows["title"])),
    )
    ends = table.loc[["Health", "Health > Nurses", "Health > Doctors"], ["low", "high"]]
    health, nurses, doctors = shares[ends.index]
    np.testing.assert_allclose(ends, [[health, health], [0, nurses], [doctors, health]], atol=1e-9)


def test_an_index_finds_the_column_whose_words_are_like_its_own(jobs):
    write_index()
    lbrm.new("indexed", "classes.csv", index="index.csv", model="linear")
    employers = [f"big firm number {at} limited" for at in range(150)]
    queue = lbrm.review("indexed", pd.DataFrame({"employer": employers, "job": TITLES.index[:150]}))
    assert "The index is compared with the column “job”." in queue.attrs["notes"]
    study = lbrm.learn("indexed", queue.assign(decision=true_class(queue["job"])))
    assert study.model.evidence.index.column == "job"


def test_a_month_can_be_finished_without_another_round(jobs, run):
    lbrm.learn(jobs, coded(lbrm.review(jobs, job_titles(1_500, 1), limit=150)), accuracy=0.9)
    assert lbrm.inspect(jobs).figures()["batches"][1]["open_review_lines"] is None
    assert "review it again" in run("inspect", jobs).out
    coded(rest := lbrm.review(jobs)).to_csv("rest.csv", index=False)
    assert lbrm.code(jobs).sources["needs review"] == rest["rows"].sum() > 0
    assert "would change it" in run("learn", jobs, "rest.csv", "--keep-round", "--alpha", 1).error
    assert f"Kept {len(rest)} new" in run("learn", jobs, "rest.csv", "--keep-round").err
    assert (lbrm.code(jobs).sources["needs review"], lbrm.code(jobs).round) == (0, 2)


def test_remembered_rows_are_judged_and_a_blank_text_is_never_remembered(jobs):
    rows = job_titles(1_200, 5).assign(site=np.resize(["North", "South"], 1_200))
    rows["job"] = true_class(rows["title"]).replace("Health > Nurses", "Health > Doctors")
    rows.loc[0, "title"] = ""
    options = {"hierarchy": "classes.csv", "model": "linear", "roles": {"title": "text"}}
    lbrm.new("begun", rows, label="job", **options)
    batch = job_titles(2_000, 6).assign(site="North")
    batch.loc[0, "title"] = ""
    queue = lbrm.review("begun", batch, audit=400)
    table = lbrm.code("begun").table
    assert table["source"].iloc[0] != "remembered"
    lbrm.learn("begun", coded(queue.query("audit")).fillna({"decision": "?"}))
    found = lbrm.code("begun")
    remembered, share = found.table.query("source == 'remembered'"), found.figures()
    is_right = remembered["class"] == true_class(remembered["title"])
    assert share["remembered_accuracy"]["low"] < is_right.mean()
    assert is_right.mean() < share["remembered_accuracy"]["high"] < 0.98


def test_the_code_that_begins_a_name_is_a_decision_and_a_class_id(jobs):
    named = {
        f"{CODES[up][1]} > {name}": f"{up} {CODES[up][1]} > 0{code} {name}"
        for code, (up, name) in CODES.items()
        if up
    }
    lbrm.new("named", list(named.values()))
    queue = lbrm.review("named", job_titles(200, 1))
    leaves = true_class(queue["title"]).map(named).str.split(" > ").str[1]
    typed = [
        [x[:3], int(x[:3]), x[4:], x.replace(" ", " - ")][at % 4] for at, x in enumerate(leaves)
    ]
    lbrm.learn("named", queue.assign(decision=pd.Series(typed, dtype=object)), model="linear")
    table = lbrm.code("named").table
    assert list(table["class"]) == list(true_class(table["title"]).map(named))
    assert list(table["class_id"]) == list(table["class"].str.split(" > ").str[1].str[:3])


def test_the_counts_follow_later_decisions_as_a_new_count_would(jobs):
    for seed in (1, 2):
        february(400, seed).to_csv(f"month-{seed}.csv", index=False)
        lbrm.review(jobs, f"month-{seed}.csv")
    project, random = Project.open(jobs), np.random.default_rng(0)
    other, batch = list(project.batches)[-2:]
    lines = [x.line for each in (batch, batch, other) for x in open_lines(project, each, 12)]
    known, made, followed = Coded.of(project, batch, Workers()), [], 0
    for _ in range(40):
        if made and random.random() < 0.25:
            project.decisions.undo(made.pop())
        else:
            line = lines[random.integers(len(lines))]
            path, name = random.choice([*list(JOBS)[:2], "?"]), random.choice(["ann", "bo"])
            made.append(project.decisions.add([Decision(line.id, 0, str(path), str(name), True)]))
        anew = Coded.of(project, batch, Workers(), known.answered)
        if sources := known.sources_now():
            assert sources == anew.sources
            followed += 1
        else:
            known = anew
    assert 25 < followed < 40


def test_the_bars_of_all_regions_have_one_scale(jobs):
    lbrm.learn(jobs, coded(lbrm.review(jobs, february(300), limit=200)))
    found = lbrm.totals(jobs, by="region")
    drawn = "".join(map(as_markup, found.sections()))
    widths = sorted(map(float, re.findall(r'class="share" style="[^"]*width:([\d.]+)', drawn)))
    shares = found.table["share"] / found.table["high"].max()
    assert widths == pytest.approx(sorted(100 * shares), abs=0.01)


def test_an_index_goes_when_its_round_is_set_aside(jobs):
    rows = pd.DataFrame({"title": TITLES.index[:12]})
    for wrong in (0, 12):
        write_index(wrong=wrong)
        lbrm.learn(jobs, index="index.csv")
    lbrm.set_aside(jobs)
    assert list(lbrm.predict(lbrm.learn(jobs), rows)["answer"]) == list(TITLES[:12])


def test_weights_with_marks_for_thousands_wait_for_the_decimal_mark(jobs):
    rows = february(300).assign(pay=lambda x: x["pay"].round())
    written = rows["pay"].map("{:,.0f}".format).str.replace(",", ".")
    rows.assign(pay=written).to_csv("february.csv", index=False, sep=";")
    lbrm.learn(jobs, coded(lbrm.review(jobs, "february.csv")), keep_round=True)
    with pytest.raises(lbrm.InputError, match=r"ambiguous.*reviewing the batch’s file again"):
        lbrm.totals(jobs, weight="pay")
    lbrm.review(jobs, "february.csv", decimal=",")
    table = lbrm.totals(jobs, weight="pay").table
    assert table["rows"][table["depth"] == 1].sum() == pytest.approx(rows["pay"].sum())


def test_the_audit_speaks_for_groups_that_were_met_before(tmp_path):
    old = products(600).assign(lot=np.arange(600) // 2)
    new = products(900, 1).assign(lot=np.arange(900) // 2)
    is_drifted = (new["lot"] < 300) & new["category"].str.startswith("Sport")
    new.loc[is_drifted, "category"] = PRODUCTS[0]
    lbrm.new(shop := tmp_path / "shop", old, label="category", group="lot", model="linear")
    queue = lbrm.review(shop, unlabelled(new), limit=200)
    lbrm.learn(shop, decide(queue, new))
    sport = lbrm.totals(shop).table.set_index("class").loc["Sport"]
    assert sport["low"] <= new["category"].str.startswith("Sport").mean() <= sport["high"]
