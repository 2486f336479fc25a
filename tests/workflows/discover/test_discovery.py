from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import lbrm
from lbrm.dataset.split import TEST
from lbrm.workflows.discover import LEARNERS
from lbrm.workflows.discover.clustering import CLUSTERINGS
from tests.effort import effort


def planted(groups=4, each=4, rows=40):
    """Groups lie far apart, and the classes within each overlap."""
    random = np.random.default_rng(0)
    classes = np.arange(groups * each * rows) % (groups * each)
    centres = np.column_stack(
        [20 * (classes // each), random.normal(size=(groups * each, 3))[classes]]
    )
    return centres + random.normal(size=centres.shape), np.array(
        [f"g{c // each}c{c % each}" for c in classes]
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_planted_groups_are_found(learner):
    tree = lbrm.discover(lbrm.read(*planted()), learner=learner).hierarchy
    found = {
        frozenset(tree.names[leaf] for leaf in tree.leaves[tree.leaf_sets[[node]].indices])
        for node in tree.children[0]
    }
    assert found == {frozenset(f"g{group}c{one}" for one in range(4)) for group in range(4)}


def test_the_genetic_search_lowers_the_estimated_risk(run, shop_csv, tmp_path):
    table = (shop_csv, "--label", "category", "--out", tmp_path / "edges.csv", "--json")
    bayes, genetic = (run("discover", *table, "--clustering", name).json for name in CLUSTERINGS)
    assert genetic["estimated_risk"] < bayes["estimated_risk"]


def test_on_foods_the_estimates_hold_and_the_ensemble_helps(run, tmp_path):
    bayes = run("discover", "foods", "--out", tmp_path / "bayes.csv", "--json").json
    assert bayes["risk_correlation"] >= 0.85 > bayes["naive_correlation"]
    assert bayes["ensemble_error"] <= 0.75 * bayes["root_error"]
    for name in effort(usual=[], full=["genetic"]):
        searched = run(
            "discover", "foods", "--clustering", name, "--out", tmp_path / "other.csv", "--json"
        ).json
        assert searched["estimated_risk"] <= bayes["estimated_risk"]
    assert (
        run("inspect", "foods", "--hierarchy", tmp_path / "bayes.csv", "--json").json["nodes"]
        == bayes["nodes"]
    )


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_result_is_an_ordinary_study(learner, tmp_path):
    inputs, labels = planted()
    study = lbrm.discover(lbrm.read(inputs, labels), learner=learner).study
    lbrm.save(study, tmp_path / "learned.lbrm", policy := study.choose(alpha=1.5))
    assert lbrm.predict(lbrm.load(tmp_path / "learned.lbrm"), inputs).equals(
        lbrm.predict(study, inputs, policy)
    )
    assert np.array_equal(study.dataset.split(7).rows("test"), study.test.rows)


def test_test_labels_do_not_shape_the_hierarchy():
    data = lbrm.read(*planted())
    data = replace(data, parts=data.split(0).parts)
    shuffled = replace(
        data, labels=np.where(data.parts == TEST, np.roll(data.labels, 5), data.labels)
    )
    assert lbrm.discover(data).hierarchy == lbrm.discover(shuffled).hierarchy


@pytest.mark.parametrize("clustering", CLUSTERINGS)
def test_degenerate_data_ends_with_a_result(clustering):
    for data in (planted(2, 1), planted(5, 1)):  # two classes; a root that makes no error
        found = lbrm.discover(lbrm.read(*data), clustering=clustering)
        assert (found.ensemble_error, found.hierarchy.depth) == (0, 1)
        assert "not grouped" in found.study.notes[0]
    inputs, labels = planted()
    labels[:3] = ["one", "two", "three"]
    assert "two" in lbrm.discover(lbrm.read(inputs, labels), clustering=clustering).hierarchy.names


def test_pure_noise_warns_and_stays_small():
    random = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="not even weak"):
        fitted = lbrm.HierarchicalClassifier(max_depth=20).fit(
            random.normal(size=(1200, 3)), np.arange(1200) % 40
        )
    assert len(fitted.hierarchy_) < 8 * 40
    with pytest.warns(UserWarning, match="not even weak"):
        lbrm.HierarchicalClassifier(DummyClassifier()).fit(*planted())


@pytest.mark.parametrize("label", ["{}/{}", "Top > {} > {}", None])
def test_the_edge_list_fits_the_table_that_it_came_from(label, run, tmp_path):
    inputs, labels = planted()
    table = pd.DataFrame(inputs).assign(
        a=[name[:2] for name in labels], b=[name[2:] for name in labels]
    )
    if label:
        table["a"] = list(map(label.format, table["a"], table.pop("b")))
    table.to_csv(tmp_path / "t.csv", index=False)
    source = [tmp_path / "t.csv", "--label", "a", *["--label", "b"] * (not label), "--json"]
    nodes = run("discover", *source, "--out", tmp_path / "e.csv").json["nodes"]
    assert run("inspect", *source, "--hierarchy", tmp_path / "e.csv").json["nodes"] == nodes
