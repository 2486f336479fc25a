"""``lbrm audit``, and the way from its queue through ``lbrm learn``."""

import json

import numpy as np
import pandas as pd
import pytest

import lbrm
from tests.synthetic import known_probabilities, products
from tests.workflows.screening.blobs import TREE, blobs

OPTIONS = ("--label", "label", "--id", "id", "--model", "linear")
SWAPPED = np.arange(0, 360, 17)


@pytest.fixture
def table(tmp_path):
    frame = blobs(360)
    frame.loc[SWAPPED, "label"] = frame["label"][(SWAPPED + 4) % 360].to_numpy()
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def test_the_command_and_the_function_give_the_same(run, table):
    edits = ("--move", "A1", "B", "--merge", "C0", "C1")
    printed = run("audit", table, *OPTIONS, "--rows", 7, "--json", *edits).json
    found = lbrm.audit(lbrm.read(table, label="label", id="id"), model="linear")
    further = found.edit(move={"A1": "B"}, merge=[("C0", "C1")])
    figures = json.loads(json.dumps(found.figures(7) | {"edited": further.figures()}))
    assert {name: printed[name] for name in figures} == figures
    assert len(printed["suspects"]) == 7
    assert (
        "% of mistakes stay in the right branch" in run("audit", table, *OPTIONS).out.split("\n")[0]
    )


@pytest.mark.parametrize("way", ["study", "table, then fit", "table, with --out-study"])
def test_a_queue_of_suspects_mends_the_labels_but_not_those_that_judge(run, table, tmp_path, way):
    study, queue, mended = (tmp_path / name for name in ("s.lbrm", "q.xlsx", "next.lbrm"))
    if way != "table, with --out-study":
        assert not run("fit", table, *OPTIONS, "--out", study).error
    source = [study] if way == "study" else [table, *OPTIONS]
    more = ["--out-study", study] if way.endswith("study") and way != "study" else []
    assert (
        "Wrote 30 suspect labels" in run("audit", *source, "--out", queue, "--rows", 30, *more).err
    )

    rows, truth = pd.read_excel(queue, engine="openpyxl"), blobs(360).set_index("id")["label"]
    assert (rows["candidate_1"] == rows["present label"]).all()
    assert rows["id"].tolist() == lbrm.audit(study).suspects["id"][:30].tolist()
    rows.assign(decision=truth[rows["id"]].to_numpy()).sample(frac=1).to_excel(queue, index=False)
    learned = run("learn", study, queue, "--out", mended, "--json").json
    assert learned["relabelled"] == len(SWAPPED)
    before, after = lbrm.load(study), lbrm.load(mended)
    assert after.hierarchy.paths[after.dataset.labels].tolist() == truth.tolist()
    assert (after.split.parts == before.split.parts).all()
    for study in (after, lbrm.audit(after).edit(drop_level=1).study):
        assert (study.dataset.truth != study.dataset.labels).sum() == len(SWAPPED)
    assert (after.dataset.truth == before.dataset.labels).all()


def test_an_imported_models_labels_are_mended_too():
    chances, truth = known_probabilities(TREE, 120, 0)
    frame = pd.DataFrame(chances, columns=TREE.paths[TREE.leaves]).assign(
        text=products(120)["blurb"]
    )
    study = lbrm.study(lbrm.read(frame, TREE.paths[truth], probabilities=True, ignore="text"))
    found = lbrm.audit(study)
    queue = found.review(5)
    texts = frame["text"][found.suspects["row"][:5]].tolist()
    assert queue["text"].tolist() == found.suspects["text"][:5].tolist() == texts
    after = lbrm.learn(study, queue.assign(decision=queue["candidate_2"]))
    assert np.flatnonzero(after.dataset.labels != truth).tolist() == sorted(
        found.suspects["row"][:5]
    )


def test_a_queue_of_pictures_brings_them_along(tmp_path):
    drawings = lbrm.read("drawings")
    found = lbrm.audit(drawings.take(np.arange(0, 300, 2)), model="linear")
    data, row = found.study.dataset, found.suspects["row"][0]
    found.review(3, tmp_path / "q.csv")
    written = pd.read_csv(tmp_path / "q.csv")
    assert (tmp_path / written.iloc[0, 0]).read_bytes() == data.thumbnails[row]
    assert found.suspects["id"][0] in written.iloc[0].tolist()
    written.assign(decision=written["candidate_2"]).to_csv(tmp_path / "q.csv", index=False)
    after = lbrm.learn(found.study, tmp_path / "q.csv")
    assert after.hierarchy.paths[after.dataset.labels[row]] == written["candidate_2"][0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--out", "rows.csv"], "also an input"),
        (["--drop-level", "1", "--out-hierarchy", "rows.csv"], "also an input"),
        (["--out", "q.csv", "--out-study", "q.csv"], "also an input"),
        (["--out", "q.xls"], "cannot be written"),
        (["--out-hierarchy", "h.csv"], "needs an edit"),
        (["--move", "A1", "Z"], "no class “Z”"),
    ],
)
def test_what_cannot_work_is_refused_before_any_training(run, table, monkeypatch, arguments, words):
    monkeypatch.chdir(table.parent)
    result = run("audit", table, *OPTIONS, *arguments)
    assert words in result.error
    assert "Training" not in result.err
