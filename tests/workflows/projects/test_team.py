"""Several people on one queue: their shares, their disputes and their agreement."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.core.metrics import judge
from lbrm.dataset.split import TRAIN
from lbrm.project.project import Project
from lbrm.studies.queue_keys import learned_keys
from tests.conftest import require
from tests.workflows.review.team import JOBS, coded, job_titles, true_class

SIBLING = dict(zip(JOBS, np.array(list(JOBS)).reshape(3, 2)[:, ::-1].ravel().tolist(), strict=True))


def read(name):
    return pd.read_excel(name, engine="openpyxl", keep_default_na=False)


def test_a_split_queue_is_dealt_out_with_an_overlap_and_comes_back_whole(jobs, run):
    job_titles(1_500, 1).to_csv("february.csv", index=False)
    arguments = ["--out", "q.xlsx", "--split", 3, "--overlap", 20, "--rows", 200, "--json"]
    made = run("review", jobs, "february.csv", *arguments).json
    shares = [read(name) for name in made["files"]]
    times = pd.concat(shares)["queue_key"].value_counts()
    assert (made["files"], len(times)) == (["q-1.xlsx", "q-2.xlsx", "q-3.xlsx"], made["rows"])
    assert times.value_counts().to_dict() == {1: made["rows"] - 20, 3: 20}
    assert np.ptp([share["audit"].sum() for share in shares]) <= 1
    for name, share in zip(made["files"], shares, strict=True):
        coded(share).to_excel(name, index=False)
    assert run("check", jobs, *made["files"], "--json").json["labelled_rows"] == 200
    learned = run("learn", jobs, *made["files"], "--json").json
    assert (learned["skipped"], learned["disputed"]) == (0, 0)
    agreement = run("inspect", jobs, "--json").json["agreement"]
    assert (agreement["lines"], agreement["levels"][1]["value"]) == (20, 1)
    assert agreement["levels"][1]["low"] == pytest.approx(0.025 ** (1 / 20))
    assert "goes with --split" in run("review", jobs, "--out", "q.xlsx", "--overlap", 5).error


def test_a_dispute_teaches_nothing_counts_as_wrong_and_comes_first_until_it_is_settled(jobs):
    cautious = lbrm.load(jobs).choose("climbing", parameter=0.99)
    ann = coded(lbrm.review(jobs, job_titles(1_500, 1), cautious, batch="february", limit=200))
    bo, once = ann.copy(), ann.index[ann["audit"] & (ann["rows"] == 1)]
    disputed = [*once[:40], ann.index[-1]]
    bo.loc[disputed, "decision"] = ann["decision"][disputed].map(SIBLING)
    bo.loc[once[40], "decision"] = ann["decision"][once[40]].split(" > ")[0]
    bo["comment"] = np.where(bo.index == once[0], "not sure", "")
    for name, copy in (("ann", ann), ("bo", bo)):
        Path(name).mkdir()
        copy.to_csv(f"{name}/queue.csv", index=False)
    copies = ["ann/queue.csv", "bo/queue.csv"]
    alone, both = (lbrm.check(jobs, each).labelled for each in (copies[0], copies))
    assert (np.sum(alone.truth < 0), np.sum(both.truth < 0), len(both)) == (0, 40, 200)

    study = lbrm.learn(jobs, *copies)
    data, tree = study.dataset, study.hierarchy
    rows = np.flatnonzero(
        data.features.words["title"].isin(ann["title"][disputed].str.replace("  ", " "))
    )
    rows = [row for row in rows if learned_keys(data)[row].queue in ann["queue_key"][0]]
    assert len(rows) == 41
    assert TRAIN not in study.split.parts[rows]
    for cut, wrong in ((2, 41), (1, 0)):
        leaves = [list(tree.paths).index(x) for x in true_class(data.features.words["title"][rows])]
        assert judge(tree, tree.cut(np.array(leaves), cut), data.truth[rows]).wrong.sum() == wrong
    assert study.rounds[-1].skipped == 0
    assert lbrm.code(jobs).sources["disputed"] == ann["rows"][disputed].sum()
    found = lbrm.inspect(jobs)
    levels = found.figures()["agreement"]["levels"]
    assert [each["value"] for each in levels] == [1, pytest.approx(1 - 41 / 199)]
    assert "higher than the team’s own agreement" in found.warnings[-1]
    assert sum(each["lines"] for each in found.figures()["agreement"]["confused"]) == 41
    lbrm.report(jobs, "report.html", with_rows=True)
    lbrm.save(study, "bare.lbrm", rows=False)
    assert np.sum(lbrm.load("bare.lbrm").dataset.truth < 0) == 40

    march = lbrm.review(jobs, job_titles(900, 2), batch="march", audit=150)
    assert set(march["title"][:41]) == set(ann["title"][disputed])
    assert (march["earlier_decisions"][41:] == "").all()
    said = f"queue: {ann['decision'][once[0]]} | queue (2): {bo['decision'][once[0]]}"
    assert f"{said} (comment: not sure)" in set(march["earlier_decisions"])
    assert lbrm.check(jobs, coded(march)).figures()["labelled_rows"] == 150
    study = lbrm.learn(jobs, coded(march).assign(decided_by="cy"), *copies)
    assert lbrm.inspect(jobs).figures()["disputed"] == 0
    assert (study.dataset.truth >= 0).all()
    assert study.split.parts[rows[-1]] == TRAIN
    labels = lbrm.labels(jobs)
    assert list(labels["class"]) == list(true_class(labels["title"]))
    assert lbrm.inspect(jobs).figures()["agreement"]["levels"] == levels


def test_copies_that_disagree_do_not_stop_a_plain_study_or_a_first_round(jobs, run):
    for start in ("classes.csv", "jobs/round-1.lbrm"):
        ann = coded(lbrm.review(start, job_titles(900, 1), limit=200))
        bo = ann.assign(decision=ann["decision"].mask(ann.index % 20 == 0, "?"))
        pd.concat([ann, bo]).to_csv("pasted.csv", index=False)
        learned = run(
            "learn", start, "pasted.csv", "--model", "linear", "--out", "s.lbrm", "--json"
        )
        assert (learned.json["disputed"], learned.json["skipped"]) == (len(ann[::20]), 0)


def test_a_line_that_cannot_be_coded_is_remembered_and_any_class_is_wrong(jobs):
    rows = job_titles(1_500, 1)
    rows.loc[::10, "title"] = [f"nurse unknown {at % 40}" for at in range(150)]
    queue = coded(lbrm.review(jobs, rows, batch="february")).fillna({"decision": "?"})
    study = lbrm.learn(jobs, queue)
    is_none = study.dataset.features.words["title"].str.contains("unknown").to_numpy()
    assert study.rounds[-1].skipped == 0
    assert TRAIN not in study.split.parts[is_none]
    held_out = study.validation.judged(study.choose("std"))
    assert set(held_out.rows.wrong[is_none[study.validation.rows]]) == {1}
    uncodable = queue[queue["decision"] == "?"]
    assert lbrm.code(jobs).sources["cannot be coded"] == uncodable["rows"].sum() > 0
    later = lbrm.review(jobs, rows[::5].assign(other=1), batch="march", audit=0, cumulative=False)
    assert set(later["title"]).isdisjoint(uncodable["title"])
    answers = lbrm.predict(jobs, uncodable[["title"]])
    assert (set(answers["depth"]), answers["needs_review"].any()) == ({0}, False)
    table = lbrm.totals(jobs, batch="february").table.set_index("class")
    assert table.loc["cannot be coded", "low"] <= 0.1 <= table.loc["cannot be coded", "high"]
    assert table["share"][table["depth"] == 1].sum() == pytest.approx(1)


def test_a_queue_comes_back_as_libreoffice_saves_it(jobs, tmp_path):
    import openpyxl

    office = require(shutil.which("soffice"), "LibreOffice is not on the PATH")
    queue = coded(lbrm.review(jobs, job_titles(600, 1), limit=150, out="queue.xlsx"))
    ids = dict(zip(*(getattr(lbrm.load(jobs).hierarchy, x) for x in ("paths", "ids")), strict=True))
    workbook = openpyxl.load_workbook("queue.xlsx")
    sheet = workbook["Queue"]
    column = [cell.value for cell in sheet[1]].index("decision") + 1
    sheet.cell(1, len(queue.columns) + 1, "Decided by")
    sheet.cell(len(queue) + 3, 1, "All done by Friday")
    for row, path in enumerate(queue["decision"], 2):
        sheet.cell(row, column, [path, int(ids[path]), path.split(" > ")[1].lower()][row % 3])
        sheet.cell(row, len(queue.columns) + 1, '="Zo"&"ë"')
    workbook.save("queue.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
    subprocess.run([*command, "queue.xlsx"], check=True, capture_output=True)
    before = len(Project.open(jobs).decisions)
    assert lbrm.learn(jobs, "saved/queue.xlsx").rounds[-1].skipped == 0
    assert len(Project.open(jobs).decisions) == before + len(queue)
    table = lbrm.code(jobs).table.query("source == 'person'")
    assert list(table["class"]) == list(true_class(table["title"]))
    assert set(table["decided_by"]) == {"Zoë"}
    assert len(lbrm.inspect(jobs).figures()["batches"]) == 2


def hand_in(jobs, run, **copies):
    """Each as queue.csv, in a folder of that name."""
    for folder, copy in copies.items():
        Path(folder).mkdir(exist_ok=True)
        copy.to_csv(f"{folder}/queue.csv", index=False)
    assert not run("learn", jobs, *(f"{x}/queue.csv" for x in copies), "--keep-round").error
    return lbrm.inspect(jobs).figures()["disputed"]


def with_a_slip(queue):
    return queue.assign(decision=queue["decision"].mask(queue.index == 0, "?"))


def test_two_files_of_one_name_stay_two_peoples_in_any_order(jobs, run):
    ann = coded(lbrm.review(jobs, job_titles(600, 1), batch="february", limit=40))
    bo = with_a_slip(ann)
    assert hand_in(jobs, run, ann=ann, bo=bo[:20]) == 1
    assert hand_in(jobs, run, bo=bo) == 1
    assert hand_in(jobs, run, bo=bo, ann=ann) == 1
    assert lbrm.inspect(jobs).figures()["agreement"]["lines"] == 40


def test_a_later_file_of_one_name_corrects_unless_it_is_another_share(jobs, run):
    ann = coded(lbrm.review(jobs, job_titles(600, 1), batch="february", limit=40))
    assert hand_in(jobs, run, ann=with_a_slip(ann)[:25]) == 0
    assert hand_in(jobs, run, ann=ann[:1]) == 0
    assert lbrm.code(jobs).sources["cannot be coded"] == 0
    assert hand_in(jobs, run, bo=with_a_slip(ann).drop(range(5, 25))) == 1


def test_neither_a_new_remark_nor_a_names_case_makes_a_dispute(jobs, run):
    ann = coded(lbrm.review(jobs, job_titles(600, 1), batch="february", limit=40))
    bo = with_a_slip(ann).assign(decided_by="Bo")
    assert hand_in(jobs, run, ann=ann.assign(decided_by="Ann"), bo=bo) == 1
    assert hand_in(jobs, run, cy=coded(lbrm.review(jobs, limit=1)).assign(decided_by="Cy")) == 0
    assert hand_in(jobs, run, bo=bo.assign(initials="BK")) == 0
    assert "initials: BK" in set(lbrm.labels(jobs)["remarks"])
    bo.loc[1, "decision"] = "?"
    assert hand_in(jobs, run, bo=bo) == 1
    assert hand_in(jobs, run, bo=ann[1:].assign(decided_by="bo")) == 0


def test_a_remark_on_an_old_file_undoes_no_later_batchs_decision(jobs, run):
    ann = coded(lbrm.review(jobs, job_titles(600, 1), batch="february", limit=40))
    common = ann["rows"] == ann["rows"].max()
    ann = ann.assign(decision=ann["decision"].mask(common, "?"), decided_by="Ann")
    hand_in(jobs, run, ann=ann)
    hand_in(jobs, run, bo=coded(lbrm.review(jobs, job_titles(600, 2), batch="march", limit=40)))
    hand_in(jobs, run, ann=ann.assign(checked="yes"))
    rows = ann.loc[common, ["title"]]
    assert list(lbrm.predict(jobs, rows)["answer"]) == list(true_class(rows["title"]))


def test_keeping_the_round_tells_of_disputes_too(jobs, run):
    ann = coded(lbrm.review(jobs, job_titles(600, 1), limit=20))
    ann.to_csv("ann.csv", index=False)
    with_a_slip(ann).to_csv("bo.csv", index=False)
    found = run("learn", jobs, "ann.csv", "bo.csv", "--keep-round", "--json").json
    assert (found["new_decisions"], found["disputed"]) == (40, 1)


def test_a_broad_decision_in_another_branch_disagrees_at_every_level(jobs, run):
    ann = lbrm.review(jobs, job_titles(600, 1), limit=20).assign(decision="Nurses")
    hand_in(jobs, run, ann=ann, bo=ann.assign(decision=["Office"] * 5 + ["Nurses"] * 15))
    levels = lbrm.inspect(jobs).figures()["agreement"]["levels"]
    assert [each["value"] for each in levels] == pytest.approx([0.75, 0.75])
