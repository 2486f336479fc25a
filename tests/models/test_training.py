"""Training: against scikit-learn, on awkward data, and without a look at the test labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import lbrm
from lbrm._utils import limits
from lbrm.core.rules import RULES
from lbrm.dataset.split import TEST
from lbrm.models import MODELS, learners, logistic
from lbrm.models.classifiers import Forest
from lbrm.models.design import Design
from tests.synthetic import PRODUCTS, products


def blobs(width):
    random = np.random.default_rng(0)
    classes = np.arange(200) % 4
    return random.normal(size=(200, width)) + random.normal(size=(4, width))[classes] / 2, classes


@pytest.mark.parametrize("width", [5, 80])  # a direct solve, and conjugate gradients
def test_the_logistic_solver_agrees_with_scikit_learn(width):
    inputs, classes = blobs(width)
    targets = sparse.coo_array(np.eye(4)[classes])
    design = Design.of(logistic.with_intercept(inputs), targets)
    weights = logistic.solve(design, targets, 0.5, np.zeros(design.size), tolerance=1e-10)
    expected = (
        LogisticRegression(C=0.5, tol=1e-10, max_iter=5000)
        .fit(inputs, classes)
        .predict_proba(inputs)
    )
    assert special.softmax(design.scores(weights), axis=1) == pytest.approx(expected, abs=1e-3)


def test_a_wide_design_is_the_full_one_without_pairs_that_no_row_holds():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(300, 600)) * (random.random((300, 600)) < 1 / np.arange(1, 601))
    inputs[:, -1], targets = 1, np.eye(50)[np.arange(300) % 50]
    design = Design.of(sparse.csr_array(inputs), sparse.csr_array(targets))
    weights, values = random.normal(size=design.size), random.normal(size=targets.shape)
    matrix = design.matrix(weights).toarray()
    assert design.size < matrix.size / 4
    assert matrix[abs(inputs).T @ targets > 0].all()
    assert design.scores(weights) == pytest.approx(inputs @ matrix)
    assert design.squared.scores(weights) == pytest.approx(inputs**2 @ matrix)
    assert design.transposed(values) == pytest.approx(design.vector(inputs.T @ values))
    assert design.vector(design.matrix(weights)) == pytest.approx(weights)


def test_a_wide_node_of_texts_learns_and_is_stored_whole(tmp_path):
    random = np.random.default_rng(0)
    labels = np.arange(1200) % 60
    texts = [f"own{c} " + " ".join(f"w{w}" for w in random.zipf(1.2, 8)) for c in labels]
    study = lbrm.study(lbrm.read(texts, [f"c{c}" for c in labels]))
    assert sparse.issparse(study.model.routers.by_node[0].classifier.weights)
    lbrm.save(study, tmp_path / "wide.lbrm", policy := lbrm.Policy(RULES["lbrm"], 2.0))
    answer = lbrm.load(tmp_path / "wide.lbrm").predictor().answer(["w1 own7 w2"])
    assert answer == study.predictor(policy).answer(["w1 own7 w2"])
    assert answer.path == "c7"


def test_short_texts_are_as_accurate_as_an_svm_on_letters_when_branches_are_arbitrary():
    random = np.random.default_rng(0)
    stems = ["".join(random.choice(list("abcdefgh"), 5)) for _ in range(40)]
    classes = random.integers(80, size=1500)
    pairs = random.integers(40, size=(80, 2))[classes]
    texts = np.array([f"{stems[a]}{random.integers(99)} {stems[b]}" for a, b in pairs])
    study = lbrm.study(lbrm.read(texts.tolist(), [f"b{c % 4} > c{c}" for c in classes]))
    train, test = study.split.rows("train"), study.split.rows("test")
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    svm = make_pipeline(letters, LinearSVC()).fit(texts[train], classes[train])
    assert study.score(study.choose("std")).ha >= svm.score(texts[test], classes[test]) - 0.02


def test_the_papers_model_is_one_against_the_rest():
    inputs, classes = blobs(5)
    expected = OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(inputs, classes)
    found = learners.liblinear(inputs, sparse.csr_array(np.eye(4)[classes]), 0, None)
    assert found.probabilities(inputs) == pytest.approx(expected.predict_proba(inputs))


def test_trees_as_plain_arrays_agree_with_scikit_learn():
    inputs, classes = blobs(5)
    forest = ExtraTreesClassifier(5, max_depth=6, random_state=0).fit(inputs, classes)
    stored = Forest.join([Forest.from_tree(tree.tree_) for tree in forest.estimators_])
    assert stored.probabilities(inputs) == pytest.approx(forest.predict_proba(inputs))


@pytest.mark.parametrize("model", [*MODELS, GaussianNB(), LinearSVC()], ids=str)
def test_awkward_data_trains(model):
    """A chain of single children, a one-row class, an empty leaf, inner labels and blanks."""
    tree = lbrm.Hierarchy.from_paths([*PRODUCTS, "Toys > Wooden > Trains", "Toys2 > Unsold"])
    table = products(180)
    table.loc[0, "category"] = "Toys > Wooden > Trains"
    table.loc[1:12, "category"] = "Home > Kitchen"
    table.loc[::7, ["price", "shop", "blurb"]] = None
    study = lbrm.study(lbrm.read(table, label="category", hierarchy=tree), model=model)
    (beliefs,) = study.test.beliefs()
    assert beliefs.leaves.sum(axis=1) == pytest.approx(1)
    assert beliefs.mass[:, tree.names.index("Unsold")].max() == 0
    assert any("Unsold" in note for note in study.notes)
    assert study.score(study.choose("best")).wtie < study.score(study.choose("rej-rt")).wtie


@pytest.mark.parametrize("model", MODELS)
def test_test_labels_jobs_and_chunks_change_nothing(model, monkeypatch):
    data = lbrm.read(products(240), label="category")
    data = replace(data, parts=data.split(0).parts)
    first = lbrm.study(data, model=model, jobs=2)
    shuffled = np.where(data.parts == TEST, np.roll(data.labels, 1), data.labels)
    monkeypatch.setattr(limits, "CHUNK_CELLS", 700)
    second = lbrm.study(replace(data, labels=shuffled), model=model, jobs=1)
    for rule in RULES:
        policy = first.choose(rule, alpha=1.3)
        other = second.choose(rule, alpha=1.3)
        assert (other.parameter, *other.rule.learned) == pytest.approx(
            (policy.parameter, *policy.rule.learned), rel=1e-9
        )
        assert np.array_equal(first.test.answers(policy), second.test.answers(other))


def test_frames_arrays_and_sparse_matrices_are_taken_directly():
    inputs, classes = blobs(5)
    labels = np.array(PRODUCTS)[classes]
    frame, array, matrix = (
        lbrm.study(lbrm.read(x, labels))
        for x in (pd.DataFrame(inputs), inputs, sparse.coo_matrix(inputs))
    )
    assert frame.score(frame.choose()) == array.score(array.choose())
    assert matrix.score(matrix.choose("std")).ha == pytest.approx(
        array.score(array.choose("std")).ha, abs=0.1
    )


def test_work_that_cannot_fit_is_refused_beforehand(shop, monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: 1000)
    with pytest.raises(lbrm.InputError, match=r"needs about [\d.]+ .B of memory.*Use fewer rows"):
        lbrm.study(shop.dataset)


def test_raising_in_the_progress_callback_cancels(shop):
    heard = []

    def progress(done, words):
        heard.append(done)
        if done > 0:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        lbrm.study(shop.dataset, progress=progress)
    assert 0 < max(heard) < 0.5
