import signal
import subprocess
from functools import partial

import pytest

import lbrm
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
