"""Calibrating imported scores."""

import numpy as np
import pandas as pd
import pytest

import lbrm
from tests.conftest import reference_file
from tests.synthetic import PRODUCTS, known_probabilities

TREE = lbrm.Hierarchy.from_paths(PRODUCTS)
LEAVES = TREE.paths[TREE.leaves]
TRUE, TRUTH = known_probabilities(TREE, 4000, 0)


def scores(kind, factor):
    """The options, and a table whose logits are the true ones times the factor."""
    logits = factor * np.log(TRUE)
    given = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    if kind != "top-k":
        return {kind: True}, pd.DataFrame(logits if kind == "logits" else given, columns=LEAVES)
    order, table = np.argsort(-given, axis=1), {}
    for rank in range(4):
        table[f"label_{rank + 1}"] = LEAVES[order[:, rank]]
        table[f"score_{rank + 1}"] = np.take_along_axis(given, order, axis=1)[:, rank]
    return {"probabilities": True}, pd.DataFrame(table)


def study_of(kind, factor, labels=TREE.paths[TRUTH], **more):
    options, table = scores(kind, factor)
    return lbrm.study(lbrm.read(table, labels, hierarchy=TREE, **options, **more))


@pytest.mark.parametrize("factor", [0.05, 4])
@pytest.mark.parametrize("kind", ["logits", "probabilities", "top-k"])
def test_the_temperature_is_found_saved_and_applied(kind, factor, tmp_path):
    given, study = study_of(kind, factor, calibrate=False), study_of(kind, factor)
    assert given.model.temperature == 1
    assert any("calibrate=True" in str(warning) for warning in given.warnings)
    assert not study.warnings
    assert study.model.temperature == pytest.approx(factor, rel=0.15)
    assert any("temperature" in note for note in study.notes)
    np.testing.assert_array_equal(study.test.rows, given.test.rows)
    assert len(study.validation) + study.model.calibration_rows == len(given.validation)
    for rows in (True, False):
        lbrm.save(study, tmp_path / "s.lbrm", study.choose("likeliest-leaf"), rows=rows)
        found = lbrm.predict(lbrm.load(tmp_path / "s.lbrm"), scores(kind, factor)[1][:50])
        assert found["probability"].tolist() == pytest.approx(TRUE[:50].max(axis=1), abs=0.06)


@pytest.mark.parametrize("kind", ["logits", "probabilities", "top-k"])
def test_good_scores_stay_as_given_unless_forced(kind):
    study, given = study_of(kind, 1), study_of(kind, 1, calibrate=False)
    assert study.model.temperature == 1
    np.testing.assert_array_equal(study.split.parts, given.split.parts)
    assert study_of(kind, 1, calibrate=True).model.calibration_rows


def test_copies_in_a_group_are_no_clear_gain():
    options, table = scores("logits", 1)
    table = table.assign(kind=TREE.paths[TRUTH], patient=range(len(table)))
    for start in range(0, 400, 40):
        copies = pd.concat([table[start : start + 40]] * 30, ignore_index=True)
        study = lbrm.study(lbrm.read(copies, label="kind", group="patient", **options))
        assert study.model.temperature == 1


@pytest.mark.parametrize("calibrate", [None, True])
def test_only_the_rows_set_aside_shape_the_temperature(calibrate):
    part = np.where(np.arange(len(TRUTH)) % 2, "test", "validation")
    table = scores("logits", 0.1)[1].assign(part=part, kind=TREE.paths[TRUTH])
    table.loc[:999, "part"] = "train"  # on which the user's model was trained

    def temperature(table):
        data = lbrm.read(table, label="kind", split="part", logits=True, calibrate=calibrate)
        return lbrm.study(data).model.temperature

    spoilt = table.assign(kind=table["kind"].where(table["part"] == "validation", LEAVES[0]))
    assert temperature(spoilt) == temperature(table) < 0.2


def test_partial_labels_calibrate_and_good_scores_get_no_warning():
    broad = TREE.paths[np.where(np.arange(len(TRUTH)) % 2, TRUTH, TREE.cut(TRUTH, 1))]
    assert study_of("logits", 0.1, broad, calibrate=True).model.temperature == pytest.approx(
        0.1, rel=0.15
    )
    assert not study_of("logits", 1).warnings


def test_the_command_calibrates_scores_and_nothing_else(run, shop_csv, tmp_path):
    scores("logits", 0.05)[1].assign(kind=TREE.paths[TRUTH]).to_csv(tmp_path / "s.csv", index=False)
    command = (
        "fit",
        tmp_path / "s.csv",
        "--label",
        "kind",
        "--logits",
        "--out",
        tmp_path / "s.lbrm",
    )
    for flags, is_calibrated in (((), True), (["--calibrate"], True), (["--no-calibrate"], False)):
        assert not run(*command, *flags).error
        study = lbrm.load(tmp_path / "s.lbrm")
        assert (study.model.temperature < 0.1) == is_calibrated
        assert study.dataset.imported.calibrate is is_calibrated
    assert "--logits" in run("evaluate", shop_csv, "--label", "category", "--calibrate").error


def test_flat_cifar_logits_do_as_well_as_the_published_scores():
    table = pd.read_parquet(reference_file("cifar100_resnet20.parquet"))
    flat = table.assign(**0.05 * np.log(table.drop(columns=["label", "split"]).clip(1e-30)))
    published, calibrated = (
        lbrm.study(lbrm.read(each, label="label", split="split", **options))
        for each, options in (
            (table, {"probabilities": True}),
            (flat, {"logits": True}),
        )
    )
    first, second = (s.score(s.choose(alpha=1.5)).wtie for s in (published, calibrated))
    assert published.model.temperature == 1
    assert second <= 1.03 * first
    assert not any("calibrate" in str(warning) for warning in published.warnings)
