import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

import lbrm
from lbrm.models.terms import count_terms
from tests.synthetic import products

TREE = lbrm.Hierarchy.from_paths(["A > a", "A > b", "B > c", "B > d", "B > e"])
PATHS = TREE.paths[TREE.leaves]


@pytest.fixture(scope="module")
def outputs():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.dirichlet([0.4] * 5, 200), columns=PATHS)
    return table.assign(label=[random.choice(PATHS, p=row) for row in table.to_numpy()])


@pytest.fixture
def saved(shop, tmp_path):
    lbrm.save(shop, tmp_path / "s.lbrm", shop.promise(0.8))
    return tmp_path / "s.lbrm"


def test_one_row_is_answered_as_in_bulk(outputs, shop):
    own = lbrm.study(lbrm.read(outputs, label="label", probabilities=True))
    for study, table in ((own, outputs[PATHS][:20]), (shop, products()[:20])):
        predictor = study.predictor(policy := study.choose(alpha=1.5))
        bulk, rows = lbrm.predict(study, table, policy), table.to_dict("records")
        forms = [rows, table.to_numpy(), table.to_numpy().tolist()] if study is own else [rows]
        for form in forms:
            found = pd.DataFrame(map(predictor.answer, form))
            assert found["path"].tolist() == bulk["answer"].tolist()
            assert found["needs_review"].tolist() == bulk["needs_review"].tolist()
            np.testing.assert_allclose(found["probability"], bulk["probability"])
            assert lbrm.predict(study, form, policy)["answer"].equals(bulk["answer"])
            assert study.explain(policy, form[3]).answer == bulk["answer"][3]
        assert lbrm.predict(study, table.to_dict("list"), policy)["answer"].equals(bulk["answer"])


@pytest.mark.parametrize(
    ("row", "cause"),
    [([0.5, 0.5], "needs 5"), ([0.5] * 5, "sum to 2.5"), ({"A > a": 1}, "cannot be found")],
)
def test_a_bad_row_is_refused(outputs, row, cause):
    study = lbrm.study(lbrm.read(outputs, label="label", probabilities=True))
    with pytest.raises(lbrm.InputError, match=cause):
        study.predictor(study.choose()).answer(row)


def test_an_answer_has_its_code():
    edges = pd.DataFrame({"id": ["K1", "K2"], "parent": ["K", "K"], "name": ["Cat", "Dog"]})
    table = pd.DataFrame({"x": [0.0, 1.0] * 20, "y": ["K1", "K2"] * 20})
    study = lbrm.study(lbrm.read(table, label="y", hierarchy=edges), model="linear")
    assert study.predictor(study.choose("std")).answer({"x": 1})[:2] == ("Dog", "K2")
    assert lbrm.predict(study, table, study.choose("std"))["answer_id"].equals(table["y"])


def test_answering_a_text_loads_no_heavy_library(saved):
    code = (
        "import sys, json, lbrm;"
        "lbrm.load(sys.argv[1]).predictor().answer(json.loads(sys.argv[2]));"
        "print(sorted({'streamlit', 'plotly', 'sklearn', 'pygad'} & set(sys.modules)))"
    )
    assert lbrm.load(saved).spec.texts
    row = products().iloc[0].to_json()
    assert subprocess.check_output([sys.executable, "-c", code, saved, row]).strip() == b"[]"


@pytest.mark.parametrize(
    ("analyser", "options"),
    [
        ("words", {}),
        ("phrases", {"token_pattern": r"(?u)\b\w+\b", "ngram_range": (1, 2)}),
        ("letters", {"analyzer": "char_wb", "ngram_range": (2, 5)}),
    ],
)
def test_terms_are_counted_as_scikit_learn_counts_them(analyser, options):
    texts = ["A cat, a Cat's  hat", "", "Ist ÆØ ещё x_1\tab abc abcd"]
    counts, terms = count_terms(texts, analyser)
    theirs = CountVectorizer(**options).fit(texts)
    assert sorted(terms) == list(theirs.get_feature_names_out())
    assert (counts[:, np.argsort(terms)].toarray() == theirs.transform(texts).toarray()).all()


def test_a_frozen_model_is_used_as_it_is(outputs):
    inputs = outputs[PATHS].to_numpy()
    model = LogisticRegression().fit(inputs[:100], outputs["label"][:100])
    fitted = lbrm.LBRMClassifier(FrozenEstimator(model)).fit(inputs[100:], outputs["label"][100:])
    np.testing.assert_allclose(fitted.predict_proba(inputs), model.predict_proba(inputs))


def test_top_k_output_equals_its_filled_in_matrix(outputs, tmp_path):
    values = outputs[PATHS].to_numpy()
    best = np.argsort(-values)[:, :2]
    scores = np.take_along_axis(values, best, 1)
    filled = np.repeat((1 - scores.sum(axis=1, keepdims=True)) / 3, 5, axis=1)
    np.put_along_axis(filled, best, scores, 1)
    names = np.array(TREE.names)[TREE.leaves][best]
    pairs = {f"label_{k + 1}": names[:, k] for k in (0, 1)}
    pairs |= {f"score_{k + 1}": scores[:, k] for k in (0, 1)}
    records = [
        json.dumps([{"label": n, "score": s} for n, s in zip(*row, strict=True)])
        for row in zip(names, scores, strict=True)
    ]
    found = []
    for table in (
        pd.DataFrame(filled, columns=PATHS),
        pd.DataFrame(pairs),
        pd.DataFrame({"top": records}),
    ):
        data = lbrm.read(
            table.assign(y=outputs["label"]), label="y", hierarchy=TREE, probabilities=True
        )
        study = lbrm.study(data)
        lbrm.save(study, tmp_path / "s.lbrm", study.choose(parameter=2))
        reopened = lbrm.load(tmp_path / "s.lbrm")
        found.append(lbrm.predict(reopened, table)[["answer", "probability"]])
        pd.testing.assert_frame_equal(found[0], found[-1])
        assert reopened.predictor().answer(table.iloc[0].to_dict()).path == found[0]["answer"][0]
    assert f"{1 - scores.sum(axis=1).mean():.3f} on average" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("second", "score", "cause"),
    [("a", 0.1, "twice"), ("z", 0.1, "no leaf"), ("b", 0.9, "more than 1"), ("b", None, "missing")],
)
def test_top_k_output_that_cannot_be_right_is_refused(second, score, cause):
    table = pd.DataFrame({"y": ["a", "b"], "label_1": "a", "score_1": 0.5, "label_2": second})
    with pytest.raises(lbrm.InputError, match=cause):
        lbrm.read(table.assign(score_2=score), label="y", hierarchy=TREE, probabilities=True)


def test_answers_are_written_in_the_format_of_their_name(run, saved, tmp_path):
    products()[:30].assign(note="=1+1").to_csv(rows := tmp_path / "rows.csv", index=False)
    printed = pd.read_csv(io.StringIO(run("predict", saved, rows, "--out", "-").out))
    readers = {
        "parquet": pd.read_parquet,
        "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
        "jsonl": lambda path: pd.read_json(path, lines=True),
    }
    for suffix, read in readers.items():
        summary = run("predict", saved, rows, "--out", tmp_path / f"a.{suffix}", "--json").json
        found = read(tmp_path / f"a.{suffix}")
        assert found["answer"].tolist() == printed["answer"].tolist()
        assert set(found["note"]) == {"=1+1"}
        assert summary["rows_by_depth"] == printed["depth"].astype(str).value_counts().to_dict()
    (tmp_path / "a.xlsx").chmod(0o444)
    assert "read-only" in run("predict", saved, "no rows", "--out", tmp_path / "a.xlsx").error


def test_inspect_says_what_a_study_is(run, saved, foods, tmp_path):
    found = run("inspect", saved, "--json").json
    assert (found["model"], found["promise"]["accuracy"]) == ("linear", 0.8)
    assert found["release"] in run("inspect", saved).out
    lbrm.save(lbrm.load(saved), tmp_path / "bare.lbrm", rows=False)
    lbrm.save(foods, tmp_path / "foods.lbrm", foods.choose())
    bare, other = (run("inspect", tmp_path / f"{n}.lbrm", "--json").json for n in ("bare", "foods"))
    assert bare["data_hash"] == found["data_hash"] != other["data_hash"]


def test_one_wide_node_reports_progress_as_it_trains():
    heard, random = [], np.random.default_rng(0)
    data = lbrm.read(random.normal(size=(300, 20)), random.choice(list("abcdefghijkl"), 300))
    lbrm.study(
        data,
        model="linear",
        progress=lambda done, words: heard.append(done) if "node" in words else None,
    )
    assert len(set(heard)) > 5
    assert heard == sorted(heard)
