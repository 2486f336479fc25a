"""Whatever happens, a project stays whole and keeps each decision that it has acknowledged."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import lbrm
from lbrm.project.decisions import Decision
from lbrm.project.project import Project
from tests.conftest import PROJECT
from tests.effort import effort
from tests.project.mishaps import ROWS
from tests.workflows.review.team import JOBS, coded, job_titles

FROZEN = PROJECT / "tests/fixtures/project-1"


@pytest.fixture(autouse=True)
def _jobs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lbrm.new("jobs", list(JOBS), model="linear", rule="climbing")
    lbrm.learn("jobs", coded(lbrm.review("jobs", job_titles(300, 0), audit=30, limit=60)))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it takes fork")
@pytest.mark.parametrize(
    ("mishap", "sizes"),
    [
        ("kill", [*range(1, 150, effort(usual=18, full=9)), 10**6]),
        ("full", [*range(33_000, 400_000, 45_000), 10**8]),
    ],
)
def test_a_kill_or_a_full_disk_at_any_moment_loses_nothing(mishap, sizes):
    command = [sys.executable, "-m", "tests.project.mishaps", "jobs", mishap, *map(str, sizes)]
    paths = os.pathsep.join([str(PROJECT), os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True)
    assert not done.returncode
    assert b"Traceback" not in done.stderr
    reached = set()
    for folder in map(str, sizes):
        steps = Path(folder, "acknowledged").read_text().splitlines()
        project = Project.open(folder)
        assert project.database.value("PRAGMA integrity_check") == "ok"
        by = pd.Series(
            [who for (who,) in project.database.rows("SELECT decided_by FROM decisions")]
        )
        assert (by == "ann").sum() == steps.count("decision")
        assert (by == "bo").sum() in ((27,) if "round" in steps else (0, 27))
        assert len(project.decisions) == len(by)
        assert project.round == 1 + ("round" in steps)
        assert len(lbrm.review(project, ROWS, batch="february", audit=40))
        assert lbrm.code(project).table.shape[0] == 300
        reached.add(len([step for step in steps if not step.startswith("refused")]))
        assert mishap == "kill" or "round" in steps or "refused" in steps[-1]
    assert len(reached) >= 4


def test_a_full_database_refuses_in_words():
    project = Project.open("jobs")
    project.database.rows(f"PRAGMA max_page_count = {project.database.value('PRAGMA page_count')}")
    with pytest.raises(lbrm.InputError, match="the disk is full"):
        lbrm.review(project, job_titles(5_000, 1))
    assert len(list(project.batches)) == 1


def test_the_command_line_and_the_app_write_at_once():
    queue = lbrm.review("jobs", job_titles(900, 1), audit=900)
    coded(queue)[:100].to_csv("bo.csv", index=False)
    project, made = Project.open("jobs"), 0
    lines = project.lines.of_audit(2)[100:]
    with subprocess.Popen([sys.executable, "-m", "lbrm", "learn", "jobs", "bo.csv"]) as command:
        while command.poll() is None:
            project.decisions.add(
                [Decision(lines[made % 150].id, 0, "Office", str(made // 150), True)]
            )
            made += 1
    assert (command.returncode, project.round) == (0, 2)
    assert len(project.decisions) == 60 + 100 + made
    times = project.database.rows("SELECT min(id), max(id) FROM decisions WHERE decided_by = 'bo'")
    assert 61 < times[0][0] < times[0][1] < project.decisions.last


def test_a_newer_project_and_a_damaged_one_are_refused_in_words(run):
    with closing(sqlite3.connect("jobs/project.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    assert "comes from a newer release" in run("inspect", "jobs").error
    Path("jobs/project.sqlite").write_text("not a database, but long enough to be read as one " * 9)
    assert "not a project’s database" in run("code", "jobs", "--out", "coded.csv").error


def test_a_project_of_format_1_opens_whole_and_goes_on():
    folder = shutil.copytree(FROZEN / "jobs", "copied")
    expected = json.loads((FROZEN / "expected.json").read_text("utf-8"))
    found = lbrm.inspect(folder).figures()
    assert {name: found[name] for name in expected["inspect"]} == expected["inspect"]
    for made, name in ((lbrm.code(folder).table, "coded"), (lbrm.labels(folder), "labels")):
        frozen = pd.read_csv(FROZEN / f"{name}.csv", dtype=str, keep_default_na=False)
        pd.testing.assert_frame_equal(made.astype(str).fillna(""), frozen)
    again = lbrm.review(folder, FROZEN / "february.csv")
    assert list(again["queue_key"]) == list(pd.read_csv(FROZEN / "queue.csv")["queue_key"])
    lbrm.learn(folder, FROZEN / "queue.csv")
    assert lbrm.inspect(folder).figures()["disputed"] == 0
