import pandas as pd
import pytest

import lbrm
from tests.conftest import PROJECT
from tests.effort import effort
from tests.workflows.review.team import decide, diagnoses


def test_three_months_from_a_bare_hierarchy(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = diagnoses()
    fresh, start, exact = table[6_000:][:: effort(usual=4, full=1)], "classes.txt", []
    (tmp_path / start).write_text("\n".join(sorted(set(table["truth"]))), encoding="utf-8")
    for month in range(3):
        table[2_000 * month :][:2_000][["phrase"]].to_csv("rows.csv", index=False)
        assert not run("review", start, "rows.csv", "--rows", 600, "--out", "queue.xlsx").error
        queue = decide(pd.read_excel("queue.xlsx", engine="openpyxl"), table, "phrase", "truth")
        queue.sort_values("phrase").to_excel("done.xlsx", index=False)
        goal = [] if month else ["--accuracy", 0.9]
        learned = run(
            "learn", start, "done.xlsx", *goal, "--out", start := f"{month}.lbrm", "--json"
        )
        assert learned.json["added"] == {
            "training": 400,
            "validation": 150,
            "test": 50,
            "set_aside": 0,
        }
        assert "rests on 150 audit rows alone" in " ".join(learned.json["notes"])
        answers = lbrm.predict(lbrm.load(start), fresh[["phrase"]])["answer"]
        pairs = list(zip(answers, fresh["truth"], strict=True))
        not_wrong = sum(a == "All" or f"{y} > ".startswith(f"{a} > ") for a, y in pairs)
        assert learned.json["promise"]["accuracy"] == 0.9 <= not_wrong / len(fresh)
        exact.append((answers == fresh["truth"]).mean())
    assert exact[2] > exact[0]
    assert [each.training_rows for each in lbrm.load(start).rounds] == [400, 800, 1_200]
    assert run("diff", "0.lbrm", start, "--json").json["verdict"] == "better"
    assert run("diff", start, "0.lbrm", "--json").json["rows"] == 50


@pytest.mark.parametrize(("sample", "least"), [("diagnoses", 0.27), ("things", 0.29)])
def test_the_first_candidate_from_names_alone(sample, least):
    data = lbrm.read(sample)
    rows = data.features.words.assign(row=range(len(data)))
    queue = lbrm.review(data.hierarchy, rows, limit=3_000, id="row")
    truth = data.hierarchy.paths[data.labels[queue["row"]]]
    assert (queue["candidate_1"] == truth).mean() >= least
    assert (queue["candidate_1"] == truth)[queue["audit"]].mean() > 0.8 * least
    assert queue["row"].head(200).mean() == pytest.approx(len(data) / 2, rel=0.15)


def test_the_manuals_hierarchy_file_starts_the_loop(run, tmp_path):
    things = PROJECT / "sample_data/things"
    table = pd.read_csv(things / "things.csv").sample(300, random_state=0)
    table[["definition"]].to_csv(rows := tmp_path / "rows.csv", index=False)
    assert not run("review", things / "hierarchy.csv", rows, "--out", tmp_path / "q.csv").error
    queue = decide(
        pd.read_csv(tmp_path / "q.csv"), table.drop_duplicates("definition"), "definition", "kind"
    )
    study = lbrm.learn(things / "hierarchy.csv", queue)
    assert study.hierarchy == lbrm.read("things").hierarchy
    assert [len(study.split.rows(part)) for part in ("train", "validation", "test")] == [
        150,
        113,
        37,
    ]
