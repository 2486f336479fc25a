import signal
import subprocess
from functools import partial

import pytest

import lbrm
from lbrm.app.state import workspace
from tests.browser.driver import LBRM
from tests.synthetic import products


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("evaluate fods", "Did you mean “foods”?"),
        ("evaluate foods --alpha 2.5", "between 0 and 2"),
        ("evaluate foods --alpha nan", "between 0 and 2"),
        ("evaluate foods --runs 0", "between 1 and 100"),
        ("evaluate missing.csv", "no such file"),
        ("fit foods --out s.lbrm --rule lbmr", "Did you mean “lbrm”?"),
        ("fit foods --out s.lbrm --accuracy 95", "such as 0.95"),
        ("fit foods --out s.lbrm --parameter 1 --accuracy .9", "only one of"),
        ("fit foods --out nowhere/s.lbrm", "folder does not exist"),
        ("predict s.lbrm rows.csv --out rows.csv", "would be lost"),
        ("app missing.lbrm", "no such file"),
    ],
)
def test_bad_input_gets_one_message(command, words, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert words in run(*command.split()).error
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_ends_a_command_cleanly(tmp_path):
    command = [*LBRM, "fit", "foods", "--model", "auto", "--out", tmp_path / "s.lbrm"]
    # A test run in the background ignores Ctrl-C, and the command would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        while "Training" not in (line := process.stderr.readline()):
            assert line
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("Stopped.\n", 130)
    assert list(tmp_path.iterdir()) == []


def test_without_rows_the_figures_are_those_of_the_saved_study(run, tmp_path):
    rows = products(400)
    rows["note"] = [
        f"{name} by person{at // 2}x and only{at}x" for at, name in enumerate(rows["shop"])
    ]
    rows.to_csv(table := tmp_path / "t.csv", index=False)
    options = ["--label", "category", "--text", "note", "--model", "linear", "--without-rows"]
    whole = run("fit", table, *options[:-1], "--out", tmp_path / "s.lbrm", "--json").json
    printed = run("fit", table, *options, "--out", tmp_path / "s.lbrm", "--json").json
    saved = lbrm.load(tmp_path / "s.lbrm")
    assert printed["parameter"] == saved.policy.parameter != whole["parameter"]
    assert printed["wtie"] == saved.score(saved.policy).wtie


def test_a_function_gives_what_its_command_prints_and_takes_a_studys_file(run, shop, shop_csv):
    lbrm.save(shop, saved := shop_csv.with_name("s.lbrm"), shop.choose())
    table = lbrm.read(shop_csv, label="category")
    for found, command in (
        (lbrm.inspect(table), ["inspect", shop_csv, "--label", "category"]),
        (lbrm.inspect(saved), ["inspect", saved]),
        (lbrm.check(saved, shop_csv), ["check", saved, shop_csv]),
        (lbrm.diff(saved, saved), ["diff", saved, saved]),
    ):
        printed = run(*command, "--json").json
        assert len(printed.pop("warnings")) == len(found.warnings)
        assert len(printed.pop("notes")) == len(found.notes) - len(found.warnings)
        assert printed == found.figures()
    assert lbrm.predict(saved, shop_csv).equals(lbrm.predict(shop, shop_csv, shop.choose()))
    assert lbrm.inspect(shop).figures()["policy"] is None


@pytest.mark.parametrize("name", ["s.lbrm", "S.LBRM"])
def test_a_bare_study_opens_the_app(name, run, shop, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(workspace, "opening_study", None)
    monkeypatch.setattr(
        "streamlit.web.cli.main.main", lambda *_, **__: opened.append(workspace.opening_study)
    )
    lbrm.save(shop, tmp_path / name, shop.choose(alpha=1.5))
    assert not run(tmp_path / name).error
    assert [study.policy.alpha for study in opened] == [1.5]
