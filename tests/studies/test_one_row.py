"""The short way for one row, against the way for a table."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lbrm
from lbrm.core.rules import RULES
from lbrm.dataset.spec import CategoryColumn, NumberColumn, TableSpec
from lbrm.io.columns.features import read_features
from lbrm.io.tables.formats import read_table
from lbrm.models.classifiers import Linear
from lbrm.studies.plain_row import plain_row
from tests.conftest import PROJECT
from tests.synthetic import imported, known_probabilities, products, random_hierarchy

FIXTURES = PROJECT / "tests/fixtures"


def assert_as_in_bulk(study, policy, rows):
    predictor, bulk = study.predictor(policy), lbrm.predict(study, rows, policy).fillna(0)
    for row, own in zip(rows, bulk.to_dict("records"), strict=True):
        answer = predictor.answer(row)
        keys = ("answer", "answer_id", "needs_review", "warning", "reason")
        found = answer.path, answer.id, answer.needs_review, answer.warning, answer.reason
        assert found == tuple(own[key] for key in keys)
        assert answer.probability == pytest.approx(own["probability"], abs=1e-6)
        ranks = [rank for rank in (1, 2, 3) if own[f"candidate_{rank}"]]
        assert [(each.path, each.probability) for each in answer.candidates] == [
            (own[f"candidate_{r}"], pytest.approx(own[f"candidate_{r}_probability"], abs=1e-6))
            for r in ranks
        ]
    return bulk


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("version-1/auto-text", "rows"),
        ("version-2/hindi-auto", "hindi-rows"),
        ("version-3/auto", "rows"),
        ("version-3/dag", "rows"),
        ("version-3/linear", "rows"),
        ("version-3/short-texts", "rows"),
        ("version-3/without-rows", "rows"),
    ],
)
def test_the_lines_of_a_csv_get_the_answers_of_a_released_study(name, file):
    path = FIXTURES / f"{name}.lbrm"
    study = lbrm.load(path)
    with (path.parent / f"{file}.csv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines))[:20]
    assert all(plain_row(row, study.spec) is not None for row in rows)
    assert_as_in_bulk(study, study.choose("climbing", parameter=0.8), rows)


def test_with_lone_children_inner_labels_blanks_and_rows_to_warn_of():
    classes = ["A > B > c", "A > B > d", "A > e", "F > G > h", "A > B", "I > j"]
    tree = lbrm.Hierarchy.from_paths([*classes, "I > without rows", "K > l", "K > m"])
    study = lbrm.study(lbrm.read(products(300, 0, classes), label="category", hierarchy=tree))
    rows = products(20, 1).to_dict("records")
    changes = [
        {"price": np.nan},
        {"shop": "unseen"},
        {"shop": " WEB "},
        {"blurb": ""},
        {"blurb": "Stéel 红酒 steel steel"},
        {"price": 1e7},
        {"price": np.nan, "weight": np.nan, "shop": "", "blurb": ""},
    ]
    rows += [rows[0] | change for change in changes]
    bulk = assert_as_in_bulk(study, study.choose(alpha=1.5), rows)
    assert bulk["warning"].nunique() > 2
    assert bulk["depth"].nunique() > 2


def test_with_sparse_weights_such_as_those_of_the_class_names():
    study = lbrm.load(FIXTURES / "version-3/auto.lbrm")
    member = next(each for each in study.model.members if isinstance(each.classifier, Linear))
    weights, bias = member.classifier.weights, member.classifier.bias
    thinned = replace(member, classifier=Linear(sparse.csr_array(weights.clip(0)), bias))
    study = replace(study, model=replace(study.model, members=(thinned,), weights=np.ones((1, 2))))
    assert_as_in_bulk(study, study.policy, products(20, 1).to_dict("records"))


@pytest.mark.parametrize("seed", range(4))
def test_every_rule_on_imported_probabilities(seed):
    tree = random_hierarchy(np.random.default_rng(seed), dag=seed % 2)
    chances, truth = known_probabilities(tree, 200, seed)
    study = lbrm.study(imported(tree, chances, truth))
    # Eighths are often tied, or 0.
    coarse = np.random.default_rng(seed).multinomial(8, chances[:8]) / 8
    rows = pd.DataFrame([*chances[:4], *coarse], columns=tree.paths[tree.leaves])
    for rule in RULES:
        assert_as_in_bulk(study, study.choose(rule, alpha=1.5), rows.to_dict("records"))


@pytest.mark.parametrize(
    "column",
    [
        NumberColumn("x"),
        NumberColumn("x", ",", ""),
        NumberColumn("x", ".", "%"),
        NumberColumn("x", ".", "kg"),
        CategoryColumn("x"),
        CategoryColumn("x", ("none",), width=3),
        "x",
    ],
    ids=str,
)
def test_a_plain_cell_is_read_as_a_table_would_read_it(column):
    kind = {NumberColumn: "numbers", CategoryColumn: "categories", str: "texts"}[type(column)]
    spec, plain = TableSpec(**{kind: (column,)}), 0
    texts = ["", " ", "7", "007", "-1.5", "1.234", "1,234", "5%", "2 g", "٣", "None", " a\u00a0 b"]
    for cell in (*texts, 7, 0.1, np.float32(0.1), np.nan, None, True):
        if (row := plain_row({"x": cell}, spec)) is not None:
            read = read_features(read_table(pd.DataFrame([{"x": cell}])), spec, None, [])
            np.testing.assert_array_equal(row.numbers, read.numbers)
            assert row.words.to_dict("list") == read.words.to_dict("list")
            plain += 1
    assert plain > 4
    assert plain_row({"y": 1}, spec) is None
