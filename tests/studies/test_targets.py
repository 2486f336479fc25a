"""No writer destroys what cannot be made again, and what will be refused is refused at once."""

import codecs
import io
import ntpath
import os
import shutil
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.io.files import File
from lbrm.io.folders import DiskFolder, ZipFolder
from lbrm.io.tables.formats import read_table
from lbrm.studies.handout import Handout
from lbrm.workflows.review.reviewing import Draw, make_queue
from tests.conftest import PROJECT
from tests.synthetic import PRODUCTS, products, swatches, zipped
from tests.workflows.review.team import decide, unlabelled

TABLE = "old.csv --label category --model linear"
#: Each ends in the option that names its output.
WRITERS = {
    "predict": "predict s.lbrm new.csv --out",
    "sample": "check s.lbrm new.csv --sample 20 --out",
    "review": "review s.lbrm new.csv --rows 20 --out",
    "audit": "audit s.lbrm --out",
    "hierarchy": "audit s.lbrm --drop-level 1 --out-hierarchy",
    "discover": "discover old.csv --label category --jobs 1 --out",
    "key": "lesson s.lbrm --students 1 --out class.html --key",
    "report": "report s.lbrm --out",
    "lesson": "lesson s.lbrm --students 1 --out",
    "fit": f"fit {TABLE} --out",
    "learn": "learn s.lbrm filled.csv --out",
    "retune": "check s.lbrm labelled.csv --retune --out",
    "edited": "audit s.lbrm --out-study",
}
OF_QUEUES, OF_STUDIES = ["review", "audit"], ["fit", "learn", "retune", "edited"]
OF_TABLES = list(WRITERS)[:7]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, old, new = tmp_path_factory.mktemp("files"), products(300), products(200, 1)
    study = lbrm.study(lbrm.read(old, label="category"), model="linear")
    lbrm.save(study, folder / "s.lbrm", study.choose())
    old.to_csv(folder / "old.csv", index=False)
    new.to_csv(folder / "labelled.csv", index=False)
    unlabelled(new).to_csv(folder / "new.csv", index=False)
    queue = lbrm.review(folder / "s.lbrm", unlabelled(new), limit=30)
    decide(queue, new).to_csv(folder / "filled.csv", index=False)
    return folder


@pytest.fixture(autouse=True)
def here(files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def _no_work(monkeypatch):
    def fail(*_, **__):
        raise AssertionError("the work has started")

    monkeypatch.setattr("lbrm.models.train", fail)
    monkeypatch.setattr("lbrm.studies.predictor.Predictor.read", fail)


@pytest.fixture
def _no_encoding(monkeypatch, _no_work):
    monkeypatch.setattr("lbrm.io.source.fit_embeddings", None)
    monkeypatch.setattr("lbrm.io.source.choose_encoders", None)


@pytest.mark.usefixtures("_no_encoding")
@pytest.mark.parametrize("writer", WRITERS)
def test_no_command_replaces_peoples_work_or_what_it_cannot_read(run, here, writer):
    products(20, 5).to_csv("sample.csv", index=False)
    products(20, 5).to_excel("sample.xlsx", index=False)
    shutil.copy("filled.csv", "queue.csv")
    for name in ("study.lbrm", "study.csv"):
        shutil.copy("s.lbrm", name)
    for name in ("cut.lbrm", "cut.xlsx", "cut.csv", "cut.html"):
        (here / name).write_bytes((here / "s.lbrm").read_bytes()[:500])
    names = ["sample.csv", "sample.xlsx", "cut.lbrm", "cut.xlsx", "cut.csv", "cut.html"]
    names += ["queue.csv"] * (writer not in OF_QUEUES)
    names += ["study.lbrm", "study.csv"] * (writer not in OF_STUDIES)
    own_input = WRITERS[writer].split()[1]
    os.link(own_input, linked := f"linked-{own_input}")
    before = {path: path.read_bytes() for path in here.iterdir()}
    for name in [*names, own_input, linked]:
        assert run(*WRITERS[writer].split(), name).error.startswith(f"Error: {name}: ")
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_nor_does_a_public_function(here):
    study, before = lbrm.load("s.lbrm"), (here / "labelled.csv").read_bytes()
    audit = lbrm.audit(study)
    for write in (
        lambda path: lbrm.save(study, path),
        lambda path: lbrm.report(study, path),
        lambda path: lbrm.review(study, "new.csv", out=path),
        lambda path: audit.review(out=path),
        audit.edit(drop_level=1).save_hierarchy,
    ):
        with pytest.raises(lbrm.InputError, match="would be lost"):
            write("labelled.csv")
    assert (here / "labelled.csv").read_bytes() == before
    with pytest.raises(lbrm.InputError, match="also an input"):
        lbrm.review(study, "filled.csv", out="filled.csv")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_command_runs_again_over_its_own_output(run, here, writer):
    (here / "out.csv").touch()
    for _ in range(2):
        assert not run(*WRITERS[writer].split(), "out.csv").error
    assert [path.name for path in here.glob("out*")] == ["out.csv"]
    assert (here / "out.csv").read_bytes().startswith(codecs.BOM_UTF8) == (writer in OF_TABLES)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "jsonl", "json"])
@pytest.mark.parametrize(
    "command",
    [
        "predict s.lbrm filled.csv --levels",
        "check s.lbrm new.csv --sample 20",
        "check s.lbrm labelled.csv --sample 20",
        "check s.lbrm filled.csv --sample 20",
        "review s.lbrm new.csv --rows 20",
        "review s.lbrm old.csv",  # which leaves no row to review
    ],
)
def test_likewise_in_every_format(run, here, command, suffix):
    for _ in range(2):
        assert not run(*command.split(), "--out", f"out.{suffix}").error
    assert len(list(here.glob("out*"))) == 1


@pytest.mark.parametrize(
    ("command", "column"),
    [
        ("check s.lbrm new.csv --sample 20", "category"),
        ("check s.lbrm new.csv --sample 20", "my label"),
        ("check s.lbrm labelled.csv --sample 20", "category"),
        ("predict s.lbrm new.csv", "decision"),
    ],
)
def test_one_typed_label_protects_a_file(run, command, column):
    run(*command.split(), "--out", "out.csv")
    table = pd.read_csv("out.csv", dtype=str)
    table.loc[3, column] = "Home"
    table.to_csv("out.csv", index=False)
    assert "would be lost" in run(*command.split(), "--out", "out.csv").error


@pytest.mark.parametrize(
    ("writer", "column"),
    [
        ("predict", "answer"),
        ("review", "candidate_1"),
        ("hierarchy", "name"),
        ("discover", "parent"),
        ("key", "all solutions"),
    ],
)
def test_an_edited_cell_is_kept_in_a_copy(run, here, writer, column):
    run(*WRITERS[writer].split(), "out.csv")
    table = pd.read_csv("out.csv", dtype=str)
    table.loc[1, column] = "Mine"
    table.to_csv("out.csv", index=False)
    edited = (here / "out.csv").read_bytes()
    again = run(*WRITERS[writer].split(), "out.csv")
    assert "so it is kept as out-edited-1.csv" in again.out + again.err
    assert (here / "out-edited-1.csv").read_bytes() == edited
    assert b"Mine" not in (here / "out.csv").read_bytes()


def test_without_a_cache_every_table_is_kept(run, here, monkeypatch):
    monkeypatch.setenv("LBRM_CACHE", str(here / "old.csv" / "no folder"))
    for _ in range(2):
        assert not run(*WRITERS["predict"].split(), "out.csv").error
    assert (here / "out-edited-1.csv").read_bytes() == (here / "out.csv").read_bytes()


def test_a_column_beside_the_answer_protects_a_file(run):
    run(*WRITERS["predict"].split(), "out.xlsx")
    table = pd.read_excel("out.xlsx", engine="openpyxl")
    table.insert(table.columns.get_loc("depth"), "should be", "Home")
    table.to_excel("out.xlsx", index=False)
    assert "would be lost" in run(*WRITERS["predict"].split(), "out.xlsx").error


def test_a_filled_workbook_with_more_classes_than_rows_is_kept(here):
    classes = [f"Kind > class {number}" for number in range(40)]
    lbrm.review(classes, "new.csv", limit=5, out="q.xlsx")
    book = openpyxl.load_workbook("q.xlsx")
    next(cells for cells in book["Queue"].columns if cells[0].value == "decision")[1].value = "Kind"
    book.save("q.xlsx")
    work = (here / "q.xlsx").read_bytes()
    lbrm.review(classes, "new.csv", limit=5, out="q.xlsx")
    assert (here / "q-decided-1.xlsx").read_bytes() == work

    book = openpyxl.load_workbook("q.xlsx")
    book.copy_worksheet(book["Queue"])
    book.save("q.xlsx")
    with pytest.raises(lbrm.InputError, match="would be lost"):
        lbrm.review(classes, "new.csv", limit=5, out="q.xlsx")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_queue_that_the_last_release_wrote_is_kept(run, here, suffix):
    filled = PROJECT / f"tests/fixtures/version-3/queue.{suffix}"
    shutil.copy(filled, f"q.{suffix}")
    assert "would be lost" in run(*WRITERS["predict"].split(), f"q.{suffix}").error
    assert not run(*WRITERS["review"].split(), f"q.{suffix}").error
    assert (here / f"q-decided-1.{suffix}").read_bytes() == filled.read_bytes()


def test_a_filled_queue_in_a_zip_is_kept(here):
    (here / "pictures.zip").write_bytes(zipped(swatches()))
    queue = lbrm.review(["Warm", "Cool"], "pictures.zip", limit=4, out="q.zip")
    queue.assign(decision="Warm").to_excel(table := io.BytesIO(), index=False)
    lbrm.review(["Warm", "Cool"], "pictures.zip", limit=4, out="q.zip")
    (here / "q.zip").write_bytes(work := zipped({"q.xlsx": table.getvalue()}))
    lbrm.review(["Warm", "Cool"], "pictures.zip", limit=4, out="q.zip")
    assert [path.read_bytes() for path in here.glob("q-decided*")] == [work]


def test_new_pictures_do_not_replace_those_of_an_earlier_queue(here):
    frame = pd.DataFrame({"file": ["1.png"], "audit": True, "decision": ""})
    for content in (b"first", b"first", b"second"):
        folder = ZipFolder(File("p.zip", zipped({"1.png": content})))
        Handout(frame, "file", folder).save("q.csv")
    assert (here / "q-pictures/1.png").read_bytes() == b"first"
    assert (here / pd.read_csv("q.csv")["file"][0]).read_bytes() == b"second"


@pytest.mark.usefixtures("_no_encoding")
@pytest.mark.parametrize("writer", OF_TABLES)
@pytest.mark.parametrize("name", ["x.sql", "x.zip"])
def test_an_unknown_ending_is_refused_at_once(run, writer, name):
    assert "files cannot be written" in run(*WRITERS[writer].split(), name).error


@pytest.mark.usefixtures("_no_work")
@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"fit {TABLE} --accuracy 0.8 --depth 7 --out x.lbrm", "levels, not 7"),
        ("learn s.lbrm filled.csv --accuracy 0.8 --depth 7 --out x.lbrm", "levels, not 7"),
        (f"fit {TABLE} --accuracy 0.99 --out x.lbrm", "at least 299 validation rows"),
        (f"fit {TABLE} --accuracy 0.93 --each-branch --out x.lbrm", "in each branch"),
        (f"fit {TABLE} --accuracy 0.93 --rule best --out x.lbrm", "needs at least"),
        (f"what-if {TABLE} --labels --accuracy 0.99", "at least 299 validation rows"),
    ],
)
def test_an_impossible_promise_is_refused_before_training(run, command, words):
    assert words in run(*command.split()).error


@pytest.mark.usefixtures("_no_encoding")
@pytest.mark.parametrize(("depth", "words"), [(1, "at least 59"), (3, "levels, not 3")])
def test_and_before_encoding(run, here, depth, words):
    (here / "p.zip").write_bytes(zipped(swatches()))
    assert words in run("fit", "p.zip", "--accuracy", 0.95, "--depth", depth, "--out", "x").error


def test_a_promise_that_the_rows_just_allow_is_made(run):
    table = pd.DataFrame({"x": [0, 9] * 60, "y": ["a", "b"] * 60, "part": "train"})
    table["x"] += table.index / 1_000
    for rows, words in ((29, ""), (28, "at least 29 validation rows, and there are 28")):
        table["part"] = ["validation"] * rows + ["test"] * 10 + ["train"] * (110 - rows)
        table.to_csv("t.csv", index=False)
        command = "fit t.csv --label y --split part --model linear --accuracy 0.9 --out x.lbrm"
        error = run(*command.split()).error
        assert words in error if words else not error


def test_a_long_text_is_downloaded_in_a_queue_and_learned_whole(here):
    rows = products(60).assign(note=[f"row {number} of a few words" for number in range(60)])
    rows.loc[7, "note"] = long = "one more word " * 2_500 + "end"
    queue = lbrm.review(PRODUCTS, unlabelled(rows), roles={"note": "text"})
    study = lbrm.learn(PRODUCTS, decide(queue, rows), model="linear", roles={"note": "text"})
    new = products(5, 3).assign(note=["a", "b", long + " again", "c", "d"])
    drawn = make_queue(study, unlabelled(new), Draw(audit=5), {}, Workers(1))
    download = replace(drawn, rows=drawn.rows.assign({"decision": PRODUCTS[0]})).as_file()
    assert (
        long + " again"
        in read_table(File("q.xlsx", download), expected=["audit"]).frame["note"].tolist()
    )
    (here / "q.xlsx").write_bytes(download)
    assert long + " again" in lbrm.learn(study, "q.xlsx").dataset.features.words["note"].tolist()


def test_standard_output_has_no_byte_order_mark(run):
    assert run("predict", "s.lbrm", "new.csv", "--out", "-").out.startswith("sku,")


def test_pictures_on_another_drive_are_named_in_full(here, monkeypatch):
    (here / "1.png").write_bytes(b"picture")
    with monkeypatch.context() as patch:
        patch.setattr("os.path.relpath", lambda *_: ntpath.relpath("D:\\pictures", "C:\\work"))
        rows = Handout(pd.DataFrame({"file": ["1.png"]}), "file", DiskFolder(here))
        (name,) = rows.frame_in_place(here / "elsewhere")["file"]
    with DiskFolder(here / "elsewhere").reader() as read:
        assert read(name) == b"picture"


@pytest.mark.usefixtures("_no_work")
def test_the_estimator_refuses_an_impossible_promise_before_training():
    rows = products(100)
    with pytest.raises(lbrm.InputError, match="at least 299"):
        lbrm.LBRMClassifier(accuracy=0.99).fit(unlabelled(rows), rows["category"])
