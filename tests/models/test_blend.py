"""The blend: its members against slow references, what it keeps, and class names."""

import random
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

import lbrm
from lbrm._utils.parallel import Workers
from lbrm.dataset.split import TEST, TRAIN, VALIDATION
from lbrm.models import blending, kernels, members, train
from lbrm.models.blocks import FoldedRows
from lbrm.models.classifiers import Forest
from lbrm.models.members import Examples
from lbrm.models.names import probabilities_by_name
from tests.synthetic import PRODUCTS, products


def rings(rows, seed=0):
    """Four classes that no line parts, and three columns of noise."""
    inputs = np.random.default_rng(seed).normal(size=(rows, 5))
    return inputs, np.digitize(np.hypot(*inputs.T[:2]), [0.75, 1.2, 1.65])


def accuracy(study):
    return study.score(study.choose("likeliest-leaf")).ha


def centres_of(fitted):
    return fitted.centres.weights.T / (2 * fitted.relevance)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_radial_ridge_is_nystroms_on_its_centres(form):
    (inputs, classes), weights = rings(90), np.linspace(0.5, 2, 90)
    fitted = kernels.radial_ridge(Examples(form(inputs), classes, weights), 0, most_centres=20)
    centres, new = centres_of(fitted), rings(10, seed=1)[0]
    assert 10 < len(centres) <= 20

    def near(rows):
        return np.exp(-((rows[:, None] - centres) ** 2 @ fitted.relevance))

    prior, weighted = np.bincount(classes, weights) / weights.sum(), near(inputs).T * weights
    gram = weighted @ near(inputs) + 0.1 * near(centres)
    gram += kernels._ROUNDING[0] * np.diag(gram.diagonal())
    slopes = np.linalg.solve(gram, weighted @ (np.eye(4)[classes] - prior))
    assert fitted.scores(form(new)) == pytest.approx(prior + near(new) @ slopes, abs=5e-3)


def test_the_fourier_ridge_is_a_weighted_ridge_regression():
    (inputs, classes), weights = rings(60), np.linspace(0.5, 2, 60)
    fitted = kernels.fourier_ridge(Examples(inputs, classes, weights), 0, most_waves=90)
    features, prior = fitted._features(inputs), fitted.output.bias
    theirs = Ridge(0.1, fit_intercept=False).fit(features, np.eye(4)[classes] - prior, weights)
    assert fitted.scores(inputs) == pytest.approx(prior + theirs.predict(features), abs=5e-3)


def test_a_centre_is_the_mean_of_three_distinct_rows_and_never_of_one_groups():
    """Each row has a column of its own, which shows its share of a centre."""
    rows = np.tile(np.arange(30), 3)
    classes, groups = np.digitize(rows, [2, 6]), np.digitize(rows, [1, 2, 6, 14, 22])
    examples = Examples(np.eye(30)[rows], classes, np.ones(90), groups)
    centres = centres_of(kernels.radial_ridge(examples, 0, most_centres=100))
    assert centres.max() == pytest.approx(1 / 3)
    assert all(len(set(groups[:30][centre > 0])) > 1 for centre in centres)
    assert centres.any(axis=0).tolist() == [False] * 6 + [True] * 24


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_the_ridges_take_rows_that_are_nearly_all_alike(noise):
    """Their sums of products are singular but for the rounding."""
    inputs = (np.arange(6_000) < 60)[:, None] + noise * np.random.default_rng(0).random((6_000, 1))
    examples = Examples(inputs, np.arange(6_000) % 2, np.ones(6_000))
    for fitted in (
        kernels.radial_ridge(examples, 0, most_centres=2_000),
        kernels.fourier_ridge(examples, 0, most_waves=500),
    ):
        assert fitted.scores(inputs[::1_000]) == pytest.approx(0.5, abs=0.05)


def test_the_trees_are_as_good_as_scikit_learns():
    (inputs, classes), (new, truth) = rings(800), rings(800, seed=1)
    fitted = members.extra_trees(
        Examples(inputs, classes, np.ones(800)), 0, number=40, most_tries=8
    )
    ours = np.mean(fitted.scores(new).argmax(axis=1) == truth)
    theirs = ExtraTreesClassifier(40, max_features=3, random_state=0).fit(inputs, classes)
    assert ours >= theirs.score(new, truth) - 0.02
    copied = Forest.join([Forest.from_tree(each.tree_) for each in theirs.estimators_])
    assert copied.probabilities(new) == pytest.approx(theirs.predict_proba(new))


@pytest.mark.parametrize("theirs", [MultinomialNB(alpha=0.01), ComplementNB(alpha=0.2)], ids=str)
def test_naive_bayes_agrees_with_scikit_learn(theirs):
    (inputs, classes), weights = rings(60), np.linspace(0.5, 2, 60)
    counts, complement = sparse.csr_array(abs(inputs)), "Compl" in str(theirs)
    ours = members.naive_bayes(Examples(counts, classes, weights), 0, complement=complement)
    logs = theirs.fit(counts, classes, weights).feature_log_prob_
    assert pytest.approx(logs - logs.mean(axis=0), abs=1e-5) == ours.weights.T


@pytest.mark.parametrize("is_large", [False, True])
def test_members_are_added_only_where_they_pay(is_large, monkeypatch):
    if is_large:  # then they are first tried on a sample
        monkeypatch.setattr(blending, "_is_large_table", lambda _: True)
        monkeypatch.setattr("lbrm.models.blocks.SAMPLED_ROWS", 100)
    inputs, classes = rings(600)
    labels = np.array(PRODUCTS)[classes]
    curved, straight = (
        lbrm.read(x, labels) for x in (inputs, inputs[:, 2:] + np.eye(4, 3)[classes])
    )
    assert accuracy(lbrm.study(curved)) > accuracy(lbrm.study(curved, model="linear")) + 0.3
    assert lbrm.study(straight).model.per_edge


def test_a_groups_other_rows_do_not_make_a_member_look_good():
    """The labels are noise, which a member could only learn from a row's twins."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(100, 5)), columns=list("abcde"))
    table = table.assign(kind=random.choice(PRODUCTS, 100), who=[f"p{n}" for n in range(100)])
    study = lbrm.study(lbrm.read(pd.concat([table] * 5), label="kind", group="who"))
    assert next(study.test.beliefs()).leaves.max() < 0.6


def test_saved_without_rows_it_holds_no_rows_numbers(tmp_path):
    inputs, classes = rings(300)
    study = lbrm.study(lbrm.read(inputs, np.array(PRODUCTS)[classes]))
    assert len(study.model.members) > 1
    lbrm.save(study, tmp_path / "s.lbrm", study.choose(), rows=False)
    forms = [inputs, *(block.encode(study.dataset.features) for block in study.model.blocks)]
    rows = {tuple(np.float32(row).round(3)) for form in forms for row in form}
    with zipfile.ZipFile(tmp_path / "s.lbrm") as archive:
        arrays = [np.load(archive.open(name)) for name in archive.namelist() if "npy" in name]
    lines = [line for each in arrays if each.ndim == 2 for line in (*each, *each.T)]
    assert rows.isdisjoint(tuple(np.float32(line).round(3)) for line in lines if len(line) == 5)


@pytest.mark.parametrize(("sample", "alone"), [("things", 0.29), ("diagnoses", 0.27)])
def test_names_alone_rank_leaves_and_lift_a_model_of_100_rows(sample, alone):
    data = lbrm.read(sample)
    data = data.take(np.random.default_rng(0).permutation(len(data))[:2000])
    likeliest = probabilities_by_name(data.hierarchy, data.features).argmax(axis=1)
    assert np.mean(data.hierarchy.leaves[likeliest] == data.labels) >= alone
    few = replace(data, parts=np.repeat([TRAIN, VALIDATION, TEST], [100, 100, 1800]))
    assert accuracy(lbrm.study(few)) >= accuracy(lbrm.study(few, model="linear")) + 0.1


ANIMALS = ["Cats > lion", "Cats > tiger", "Birds > eagle", "Birds > sparrow", "Birds > penguin"]


def sightings(names):
    """Texts name the animal, and none is of the last."""
    kinds, random = np.arange(160) % 4, np.random.default_rng(0)
    words = np.array(["lion", "tiger", "eagle", "sparrow"])[kinds]
    texts = [f"saw {random.choice(['one', 'some', 'two'])} {word} today" for word in words]
    table = pd.DataFrame({"text": texts, "kind": np.array(names)[kinds]})
    tree = lbrm.Hierarchy.from_paths(names)
    return lbrm.read(table, label="kind", hierarchy=tree, roles={"text": "text"})


@pytest.mark.parametrize("model", ["quick", "auto"])
def test_a_leaf_without_rows_is_answered_by_its_name(model, tmp_path):
    study = lbrm.study(sightings(ANIMALS), model=model)
    lbrm.save(study, tmp_path / "s.lbrm", study.choose("likeliest-leaf"), rows=False)
    new = pd.DataFrame({"text": ["penguin", "saw two tiger today"]})
    found = lbrm.predict(lbrm.load(tmp_path / "s.lbrm"), new)
    assert found["answer"].tolist() == ["Birds > penguin", "Cats > tiger"]
    assert not found["warning"].any()
    assert not any("probability 0" in note for note in study.notes)


def test_names_that_are_codes_count_for_nothing():
    study = lbrm.study(sightings(["A > A1", "A > A2", "B > B1", "B > B2", "B > B3"]))
    assert study.model.per_edge
    assert any("probability 0" in note for note in study.notes)


SCRIPTS = {
    "Hindi": ("नया सस्ता बड़ा छोटा बढ़िया बिक्री आज सबसे अच्छा मुफ्त जल्दी घर", "केला कीमा धोती जूता", " "),
    "Korean": ("새로운 저렴한 오늘 좋은 무료 빠른 판매 가격 크다 작다", "배 소 옷 신", " "),
    "Chinese": ("新的 便宜 今天 最好 免费 很快 出售 价格 大号 小号", "香蕉 牛肉 衬衫 鞋", ""),
    "Thai": ("ใหม่ ถูก วันนี้ ดี ฟรี เร็ว ขาย ราคา ใหญ่ เล็ก", "กล้วย เนื้อ เสื้อ รองเท้า", ""),
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_words_are_words_in_every_script(script):
    filler, cues, gap = SCRIPTS[script]
    draw = random.Random(0).sample
    rows = [
        (" ".join([*draw(filler.split(), 8), gap.join([*draw(filler.split(), 4), cue])]), kind)
        for kind, cue in zip(PRODUCTS, cues.split(), strict=False)
        for _ in range(50)
    ]
    data = lbrm.read(pd.DataFrame(rows, columns=["title", "kind"]), label="kind")
    assert accuracy(lbrm.study(data, model="linear")) == 1


def test_categories_in_another_case_or_width_are_one_value_with_a_note():
    clean = products(120)
    respelt = {"north": "NORTH", "web": "ｗｅｂ", "south": "south"}
    mixed = clean.assign(shop=clean["shop"].where(clean.index % 5 > 0, clean["shop"].map(respelt)))
    one, other = (
        lbrm.study(lbrm.read(t, label="category"), model="linear") for t in (clean, mixed)
    )
    np.testing.assert_array_equal(one.outputs["test"], other.outputs["test"])
    (added,) = set(other.dataset.notes) - set(one.dataset.notes)
    assert "case or width" in added


def test_weights_count_for_a_classifier_that_takes_none():
    labels = np.array(["A", "B"] * 200)
    data = lbrm.read(np.random.default_rng(0).normal(size=(400, 1)), labels)
    weighted = replace(data, weights=np.where(labels == "A", 1.6, 0.4))
    study = lbrm.study(weighted, model=KNeighborsClassifier(100))
    assert next(study.test.beliefs()).leaves[:, 0].mean() == pytest.approx(0.8, abs=0.03)


def test_a_held_rows_own_class_size_does_not_weigh_the_members():
    """Two rows a class, and equal chances: to prefer a class for its size is to be misled."""
    random = np.random.default_rng(0)
    centres, kinds = random.normal(size=(200, 12)), random.integers(200, size=3_400)
    numbers = centres[kinds] + random.normal(0, 0.7, (len(kinds), 12))
    labels = [f"Branch {kind // 10} > Leaf {kind}" for kind in kinds]
    data = lbrm.read(numbers, labels)
    trained, fresh = data.take(np.arange(400)), data.take(np.arange(400, len(kinds)))
    rows = FoldedRows.of(trained, 0)
    helds = rows.held(3, 0)
    for held, found in zip(np.concatenate(helds), rows.log_sizes_outside(helds), strict=True):
        sizes = np.bincount(rows.class_of_row[rows.fold != rows.fold[held]], minlength=len(found))
        np.testing.assert_allclose(found[sizes > 0], np.log(sizes[sizes > 0]))
    beliefs = train("quick", trained, 0, Workers(1)).beliefs(data.hierarchy, fresh.features)
    is_right = data.hierarchy.leaves[beliefs.leaves.argmax(axis=1)] == fresh.labels
    assert is_right.mean() > 0.39  # 0.36 where the sizes count the held rows
