import io
import json
import re
import runpy
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import lbrm
from lbrm.models import MODELS
from lbrm.studies import file as study_file
from tests.conftest import PROJECT
from tests.synthetic import PRODUCTS, imported, known_probabilities, products

VERSION_1 = PROJECT / "tests/fixtures/version-1"


@pytest.fixture
def saved(shop, tmp_path):
    lbrm.save(shop, tmp_path / "shop.lbrm", shop.choose())
    return tmp_path / "shop.lbrm"


@pytest.mark.parametrize("model", MODELS)
def test_library_estimator_command_and_file_agree(model, run, tmp_path):
    table, new = products(240), products(40, seed=1).drop(columns="category")
    table.to_csv(tmp_path / "shop.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False)
    study = lbrm.study(lbrm.read(table, label="category"), model=model)
    policy = study.choose("th-tie", alpha=1.5)
    expected = lbrm.predict(study, new, policy)
    assert expected["depth"].nunique() > 1

    options = ["--label", "category", "--model", model, "--rule", "th-tie", "--alpha", 1.5]
    fitted = run(
        "fit", tmp_path / "shop.csv", *options, "--out", tmp_path / "s.lbrm", "--json"
    ).json
    assert (fitted["parameter"], fitted["wtie"]) == (policy.parameter, study.score(policy).wtie)
    assert not run(
        "predict", tmp_path / "s.lbrm", tmp_path / "new.csv", "--out", tmp_path / "a.csv"
    ).error
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "a.csv"), expected.replace("", np.nan), check_dtype=False
    )
    reopened = lbrm.load(tmp_path / "s.lbrm")
    pd.testing.assert_frame_equal(lbrm.predict(reopened, new), expected, check_exact=True)
    assert reopened.choose("best") == study.choose("best")
    estimator = lbrm.LBRMClassifier(model, rule="th-tie", alpha=1.5).fit(
        table.drop(columns="category"), table["category"]
    )
    assert estimator.predict(new).tolist() == expected["answer"].tolist()


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.lbrm")), ids=lambda path: path.stem)
def test_a_version_1_file_still_opens_whole(path):
    """These files are never written again: every later release must read them."""
    runpy.run_path(VERSION_1 / "margin.plugin")
    study, expected = (
        lbrm.load(path),
        json.loads((VERSION_1 / "expected.json").read_text())[path.stem],
    )
    policy = expected["policy"].replace("3.608e+04", "36080")  # the release wrote exponents
    assert (str(study.policy), len(study.dataset)) == (policy, expected["rows"])
    if path.stem == "inner-labels":  # the release counted an answer below such a label as wrong
        assert study.score(study.policy).wtie < expected["wtie"]
    else:
        assert study.score(study.policy).wtie == pytest.approx(expected["wtie"])
    if "promise" in expected:
        promise = study.policy.promise
        assert [promise.accuracy, promise.confidence] == expected["promise"]
    if expected["answers"]:
        answers = lbrm.predict(study, VERSION_1 / expected.get("new_rows", "rows.csv"))
        assert answers["answer"].tolist() == expected["answers"]
        assert answers["probability"].tolist() == pytest.approx(expected["probabilities"], abs=1e-5)


def test_without_rows_it_holds_no_id_and_scores_the_same(shop, tmp_path):
    policy = shop.promise(0.9)
    lbrm.save(shop, tmp_path / "bare.lbrm", policy, rows=False)
    with zipfile.ZipFile(tmp_path / "bare.lbrm") as archive:
        assert not any(b"P0-000" in archive.read(name) for name in archive.namelist())
    bare = lbrm.load(tmp_path / "bare.lbrm")
    assert (bare.policy, bare.score(policy)) == (policy, shop.score(policy))
    assert lbrm.predict(bare, products(9)).equals(lbrm.predict(shop, products(9), policy))


def test_another_model_reopens_but_does_not_predict(shop, tmp_path):
    study = lbrm.study(shop.dataset, model=GaussianNB())
    lbrm.save(study, tmp_path / "other.lbrm", study.choose())
    reopened = lbrm.load(tmp_path / "other.lbrm")
    assert reopened.score(reopened.policy) == study.score(study.choose())
    with pytest.raises(lbrm.InputError, match=r"GaussianNB.*cannot answer new rows"):
        lbrm.predict(reopened, products(3))


def test_imported_probabilities_are_answered_in_any_column_order(tmp_path):
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    probabilities, truth = known_probabilities(tree, 300, 0)
    study = lbrm.study(imported(tree, probabilities, truth))
    lbrm.save(study, tmp_path / "p.lbrm", policy := study.choose("climbing", alpha=1.5))
    rows = pd.DataFrame(probabilities, columns=tree.paths[tree.leaves]).iloc[study.test.rows, ::-1]
    assert lbrm.predict(lbrm.load(tmp_path / "p.lbrm"), rows)["answer"].tolist() == list(
        tree.paths[study.test.answers(policy)]
    )


def rewritten(path, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return stream.getvalue()


def pickled(name, content):
    np.save(stream := io.BytesIO(), np.array([{}], dtype=object))
    return stream.getvalue() if name.endswith(".npy") else content


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.read_bytes()[:-200], "cut short"),
        (lambda path: b"a,b\n1,2\n", "not the type of file"),
        (
            lambda path: rewritten(path, lambda _, text: text.replace(b"lbrm-study", b"other")),
            "not an LBRM study",
        ),
        (
            lambda path: rewritten(
                path, lambda _, text: re.sub(rb'"version": \d+', b'"version": 99', text)
            ),
            "newer release",
        ),
        (lambda path: rewritten(path, pickled), "damaged"),
    ],
)
def test_a_bad_file_is_refused(saved, spoil, words):
    saved.write_bytes(spoil(saved))
    with pytest.raises(lbrm.InputError, match=f"shop.lbrm: .*{words}"):
        lbrm.load(saved)


def with_each_field_spoilt(value):
    """Copies of a manifest, each with one value replaced by one of another type."""
    yield 7.5 if value is None or isinstance(value, str) else "7"
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: other} for other in with_each_field_spoilt(item))
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in with_each_field_spoilt(value[0]))


def test_a_field_of_the_wrong_type_is_refused(tmp_path):
    path, refused = tmp_path / "good.lbrm", 0
    lbrm.save(lbrm.load(VERSION_1 / "promise.lbrm"), path)
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("study.json"))
    for spoilt in with_each_field_spoilt(manifest):
        text = json.dumps(spoilt).encode()
        content = rewritten(
            path, lambda name, old, text=text: text if name == "study.json" else old
        )
        (tmp_path / "a.lbrm").write_bytes(content)
        with pytest.raises(lbrm.InputError, match=r"damaged|not an LBRM study"):
            lbrm.load(tmp_path / "a.lbrm")
        refused += 1
    assert refused > 60


def test_a_refusal_names_the_field_in_the_model_that_was_meant(saved):
    def spoil(name, content):
        if name != "study.json":
            return content
        manifest = json.loads(content)
        manifest["study"]["model"]["has_rare_terms"] = 7
        return json.dumps(manifest)

    saved.write_bytes(rewritten(saved, spoil))
    with pytest.raises(lbrm.InputError, match=r"damaged.*Model\.has_rare_terms: .* boolean"):
        lbrm.load(saved)


def test_a_users_own_key_called_type_is_no_record_of_an_old_file(tmp_path):
    def with_alias(name, content):
        return content.replace(b'"aliases": {}', b'"aliases": {"type": "dataset"}')

    old = PROJECT / "tests/fixtures/version-3/linear.lbrm"
    (tmp_path / "a.lbrm").write_bytes(rewritten(old, with_alias))
    assert lbrm.load(tmp_path / "a.lbrm").spec.labels.aliases == {"type": "dataset"}


def test_an_oversized_file_is_refused(saved, monkeypatch):
    monkeypatch.setattr(study_file, "_MOST_BYTES", saved.stat().st_size + 1)
    with pytest.raises(lbrm.InputError, match="unpacks to more than"):
        lbrm.load(saved)


def test_a_killed_save_leaves_the_old_file_whole(saved):
    before = saved.read_bytes()
    program = """
import os, sys, zipfile, lbrm
zipfile.ZipFile.writestr = lambda *_: os.kill(os.getpid(), 9)  # once the arrays are written
study = lbrm.load(sys.argv[1])
lbrm.save(study, sys.argv[1], study.choose("std"))
"""
    assert subprocess.run([sys.executable, "-c", program, saved]).returncode == -signal.SIGKILL
    assert saved.read_bytes() == before
