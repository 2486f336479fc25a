"""Suspect labels, and the tree's fit."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import lbrm
from lbrm.core.beliefs import NodeBeliefs
from lbrm.dataset.dataset import Dataset, Imported
from lbrm.dataset.features import Features
from lbrm.dataset.split import TEST, TRAIN
from lbrm.workflows.screening import likeliest, predictions
from lbrm.workflows.screening.charts import confusions
from lbrm.workflows.screening.exchanges import Pair
from tests.synthetic import PRODUCTS, imported, known_probabilities, products, random_hierarchy
from tests.workflows.screening.blobs import TREE, blobs, screening_of


@pytest.fixture(scope="module")
def found():
    return screening_of(blobs())


def test_swapped_labels_come_first_with_their_level_and_the_truth():
    frame, swapped = blobs(), np.arange(0, 720, 37)
    truth = frame["label"].copy()
    frame.loc[swapped, "label"] = truth[(swapped + 4) % 720].to_numpy()
    first = screening_of(frame).suspects.head(len(swapped))
    hits = first[first["row"].isin(swapped)]
    assert len(hits) >= 0.9 * len(swapped)
    assert set(hits["doubt_level"]) == {1}
    assert [path[0] for path in hits["instead"]] == [path[0] for path in truth[hits["row"]]]
    assert hits["id"].tolist() == [f"r{row}" for row in hits["row"]]


def test_no_model_sees_its_rows_their_groups_or_a_test_row(monkeypatch):
    frame = blobs(240).assign(patient=np.arange(240) // 3)
    study = lbrm.study(lbrm.read(frame, label="label", id="id", group="patient"), model="linear")
    seen, train = {}, predictions.models.train

    def watched(recipe, data, *more):
        model = train(recipe, data, *more)
        seen[id(model)] = [int(name[1:]) for name in data.extras["id"]]
        return model

    monkeypatch.setattr(predictions.models, "train", watched)
    seen[id(study.model)] = study.split.rows("train")
    scorers = [scorer for scorer, _ in predictions.out_of_fold(study, predictions.Workers(1))]
    assert sorted(np.concatenate([each.rows for each in scorers])) == list(range(240))
    for scorer in scorers:
        trained = seen[id(scorer.model)]
        assert not set(frame["patient"][trained]) & set(frame["patient"][scorer.rows])
        assert TEST not in study.split.parts[trained]


def test_the_test_rows_labels_change_nothing_that_is_said_of_the_tree(found):
    study = found.study
    labels, test = study.dataset.labels.copy(), study.split.rows("test")
    labels[test] = labels[test][::-1]
    other = lbrm.audit(replace(study, dataset=replace(study.dataset, labels=labels)))
    for name in ("fit", "misplaced", "pairs"):
        pd.testing.assert_frame_equal(getattr(other, name), getattr(found, name))
    assert len(other.suspects) > len(found.suspects)


def test_what_the_model_says_instead_may_be_an_inner_class():
    tree = lbrm.Hierarchy.from_paths(PRODUCTS)
    cases = [
        ([0, 0, 0, 0, 0.9, 0.1], PRODUCTS[0], 1, "Sport > Bikes"),
        ([0.01, 0, 0.49, 0.48, 0.02, 0], PRODUCTS[0], 2, "Home > Garden"),
        ([0.02, 0.98, 0, 0, 0, 0], PRODUCTS[0], 3, "Home > Kitchen > Knives"),
        ([0.3, 0.2, 0.25, 0.2, 0.05, 0], "Sport", 1, "Home > Kitchen"),
        ([0.1, 0.9, 0, 0, 0, 0], "Home", 0, None),
        ([0.9, 0.1, 0, 0, 0, 0], PRODUCTS[0], 0, None),
    ]
    chances, labels, levels, instead = zip(*cases, strict=True)
    truth = [tree.paths.tolist().index(label) for label in labels]
    suspects = lbrm.audit(imported(tree, np.array(chances), truth)).suspects
    assert suspects["row"].tolist() == [0, 1, 2, 3]
    assert suspects["doubt_level"].tolist() == list(levels[:4])
    assert suspects["instead"].tolist() == list(instead[:4])
    assert suspects["label_probability"].tolist() == pytest.approx([0, 0.01, 0.02, 0.05])


@pytest.mark.parametrize("seed", range(8))
def test_the_fit_and_its_chance_agree_with_counting_every_pair(seed):
    random = np.random.default_rng(seed)
    tree = random_hierarchy(random, dag=seed % 2)
    chances, truth = known_probabilities(tree, 400, seed, sharpness=1)
    weights = random.integers(0, 4, 400).astype(float)
    found = lbrm.audit(replace(imported(tree, chances, truth), weights=weights))
    rows = [row for row in found.study.split.rows("validation") if weights[row]]
    guesses = tree.leaves[chances.argmax(axis=1)]
    wrong, expected = [row for row in rows if guesses[row] != truth[row]], []
    for level in range(1, tree.depth):
        branches = [tree.is_under(node) for node in np.flatnonzero(tree.levels == level)]

        def together(one, other, branches=branches):
            return any(under[one] and under[other] for under in branches)

        pairs = itertools.permutations({*truth[rows], *guesses[rows]}, 2)
        if 0 < (chance := np.mean([together(*pair) for pair in pairs])) < 1:
            stays = [together(truth[row], guesses[row]) for row in wrong]
            expected += [level, np.average(stays, weights=weights[wrong]), chance]
    fit = found.fit[["level", "within_branch", "chance"]]
    assert fit.to_numpy().ravel().tolist() == pytest.approx(expected)


def test_a_true_tree_helps_and_a_shuffled_one_does_not(found):
    assert found.headline().endswith("stay in the right branch; by chance 27% would.")
    assert found.fit["low"][0] > 0.8
    assert found.misplaced.empty
    frame = blobs()
    frame["label"] = [
        f"G{(int(path[-1]) + ord(path[0])) % 4} > {path[-2:]}" for path in frame["label"]
    ]
    assert "gains little" in screening_of(frame).on_fit()


def test_a_moved_class_and_two_twins_are_found_with_examples():
    frame = blobs(2_160, twins=(12, 13)).replace({"label": {"A > A1": "B > A1"}})
    found = screening_of(frame)
    moved, pair = found.misplaced.iloc[0], found.pairs.iloc[0]
    assert (moved["class"], moved["branch"]) == ("B > A1", "A")
    assert {pair["class"], pair["other"]} == {"C > C0", "C > C1"}
    assert pair["error"] == pytest.approx(0.5, abs=0.12)
    assert moved["examples"][0]["label"] == "B > A1"
    assert {frame["label"][each["row"]] for each in pair["examples"]} == {"C > C0", "C > C1"}


def test_a_list_of_cases_that_is_cut_says_so(found):
    def words(cases):
        pairs = [Pair(tuple(TREE.leaves[:2]), 0.5, ())] * cases
        return " ".join(
            getattr(each, "text", "") for each in replace(found, alike=pairs).sections()
        )

    assert "These are the first" not in words(10)
    assert "the first 10 of 11" in words(11)
    assert ("there may be more" in words(19), "there may be more" in words(20)) == (False, True)


def test_the_picture_is_in_the_trees_order_with_a_box_for_each_branch(found):
    shown = found.confusions
    assert TREE.paths[shown.nodes].tolist() == TREE.paths[TREE.leaves].tolist()
    assert shown.shares.sum(axis=1) == pytest.approx(1)
    boxes = [(box.x0, box.x1) for box in confusions(shown).layout.shapes]
    assert boxes == [(-0.5, 3.5), (3.5, 7.5), (7.5, 11.5)]


def test_a_large_tree_is_searched_with_the_same_result_and_drawn_by_its_branches(monkeypatch):
    random = np.random.default_rng(0)
    paths = [f"a{a} > b{b} > c{c}" for a, b, c in np.ndindex(4, 3, 45)]
    tree = lbrm.Hierarchy.from_paths([*paths, "alone", "a0 > shallow"])
    edges = random.dirichlet([0.3] * (len(tree) - 1), 300)
    beliefs, labels = NodeBeliefs.from_edges(tree, edges), random.integers(len(tree), size=300)
    searched = predictions.Predictions.of(beliefs, np.arange(300), labels)
    assert "mass" not in vars(beliefs)
    monkeypatch.setattr(likeliest, "_SEARCHED_FROM", 10**6)
    whole = predictions.Predictions.of(beliefs, np.arange(300), labels)
    assert searched.label_probability == pytest.approx(whole.label_probability)
    assert (searched.leaves[:, :3] == whole.leaves[:, :3]).all()
    assert searched.leaf_probabilities[:, :3] == pytest.approx(whole.leaf_probabilities[:, :3])

    chances, truth = known_probabilities(tree, 900, 0, 1)
    columns = Imported(tuple(range(len(tree.leaves))))
    data = Dataset(tree, truth, Features.from_numbers(chances), imported=columns)
    shown = lbrm.audit(data).confusions
    assert shown.is_coarse
    assert tree.levels[shown.nodes].max() == 2


def test_rows_that_no_model_can_judge_are_left_out_and_counted(tmp_path):
    frame = blobs(240)
    frame.loc[0, "label"] = "A > Rare"
    found = screening_of(frame)
    assert 0 not in found.suspects["row"].tolist()
    assert "no other row of their class: 1 row, “A > Rare”" in found.notes[0]

    study = found.study
    lbrm.save(study, tmp_path / "bare.lbrm", study.choose(), rows=False)
    bare = lbrm.audit(tmp_path / "bare.lbrm")
    assert bare.judged_rows == (study.split.parts != TRAIN).sum()
    for refused in (bare.review, lambda: bare.edit(move={"A0": "B"})):
        with pytest.raises(lbrm.InputError, match="without its rows"):
            refused()

    other = lbrm.study(study.dataset, model=GaussianNB(var_smoothing=0.1))
    assert lbrm.audit(other).judged_rows == 239
    lbrm.save(other, tmp_path / "other.lbrm", other.choose())
    assert "cannot be trained again" in lbrm.audit(tmp_path / "other.lbrm").notes[0]


def test_an_imported_model_is_not_asked_about_the_rows_that_trained_it():
    chances, truth = known_probabilities(TREE, 90, 0)
    frame = pd.DataFrame(chances, columns=TREE.paths[TREE.leaves])
    frame = frame.assign(label=TREE.paths[truth], part=["train", "validation", "test"] * 30)
    found = lbrm.audit(lbrm.read(frame, label="label", split="part", probabilities=True))
    assert (found.judged_rows, found.fitting_rows) == (60, 30)
    assert set(found.suspects["part"]) == {"validation", "test"}


def test_the_rows_that_calibrate_an_imported_model_are_judged_too():
    chances, truth = known_probabilities(TREE, 1_000, 0)
    frame = pd.DataFrame(np.log(chances) / 20, columns=TREE.paths[TREE.leaves])
    found = lbrm.audit(lbrm.read(frame, TREE.paths[truth], logits=True, calibrate=True))
    assert TRAIN in found.study.split.parts
    assert (found.judged_rows, found.notes) == (1_000, ())
    further = found.edit(merge=[("A0", "A1")]).study
    assert further.model.temperature == found.study.model.temperature != 1


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (list("AB"), "makes no mistake"),
        (list("ABC"), "not grouped in branches"),
        (["A > x", "A > y", "B"], "of mistakes stay"),
    ],
)
def test_small_and_flat_data_get_a_sentence_that_is_true(labels, words):
    frame = pd.DataFrame({"x": np.resize([0.0, 9.0], 60), "label": np.resize(labels, 60)})
    found = lbrm.audit(lbrm.read(frame, label="label"), model="linear")
    assert words in found.headline()
    assert len(found.figures()["suspects"]) == len(found.suspects)
    assert confusions(found.confusions).data


def test_labels_above_the_leaves_alone_try_no_tree():
    inner = np.resize(TREE.children[0], 60)
    data = Dataset(TREE, inner, Features.from_numbers(np.random.default_rng(0).random((60, 2))))
    found = lbrm.audit(data, model="linear")
    assert "labelled with a leaf" in found.headline()
    assert set(found.suspects["doubt_level"]) == {1}


def test_progress_rises_and_raising_in_it_cancels():
    data, shares = lbrm.read(products(120), label="category"), []

    def hear(done, words):
        shares.append(done)
        if words.startswith("Fold 3"):
            raise TimeoutError

    with pytest.raises(TimeoutError):
        lbrm.audit(data, model="linear", progress=hear)
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] < 1
