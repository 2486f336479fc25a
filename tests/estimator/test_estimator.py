import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import lbrm
from tests.effort import effort
from tests.synthetic import PRODUCTS, products

ANSWERED_WITH_THE_ROOT = (
    "check_classifier_data_not_an_array",
    "check_classifiers_train",
    "check_estimators_pickle",
    "check_fit_idempotent",
    "check_supervised_y_2d",
)
SPLIT = "the rows are split at random, so a weight is not the same as a repeated row"
ROOT = "an unsure row is answered with the root, and the check knows of no answer but a class"


def checks_that_cannot_hold(estimator):
    if isinstance(estimator, lbrm.HierarchicalClassifier):
        return {}
    weights = {
        f"check_sample_weight_equivalence_on_{kind}_data": SPLIT for kind in ("dense", "sparse")
    }
    return weights | (
        {} if estimator.rule == "std" else dict.fromkeys(ANSWERED_WITH_THE_ROOT, ROOT)
    )


@pytest.mark.filterwarnings("ignore:The learner is not even weak", "ignore:y is the numbers from 0")
@parametrize_with_checks(
    [
        lbrm.LBRMClassifier(),
        lbrm.LBRMClassifier(effort(usual="linear", full="quick"), rule="std"),
        lbrm.HierarchicalClassifier(),
    ],
    expected_failed_checks=checks_that_cannot_hold,
    xfail_strict=True,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def shop(rows=300):
    table = products(rows)
    return table[["price", "weight"]], table["category"]


SPELLINGS = {
    "slashes": lambda y: (y.str.replace(" > ", "/"), None),
    "names": lambda y: (y.str.split(" > ").str[-1], lbrm.Hierarchy.from_paths(PRODUCTS)),
    "ids": lambda y: (
        y.map({path: 16 - at for at, path in enumerate(PRODUCTS)}),
        lbrm.Hierarchy.from_edges([(0, 1), (0, 2), *((1 + (n < 13), n) for n in range(11, 17))]),
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_scikit_learns_own_scores_are_right_in_any_spelling(spelling):
    inputs, paths = shop()
    y, tree = SPELLINGS[spelling](paths)
    own = lbrm.LBRMClassifier(rule="likeliest-leaf", hierarchy=tree, output="labels").fit(inputs, y)
    assert own.classes_.tolist() == np.unique(y).tolist()
    assert (
        own.predict(inputs).tolist() == own.classes_[own.predict_proba(inputs).argmax(1)].tolist()
    )
    assert get_scorer("accuracy")(own, inputs, y) > 0.55
    with pytest.warns(UserWarning, match='output="labels"'):
        default = clone(own).set_params(output="paths").fit(inputs, y)
    assert all(" > " in answer for answer in default.predict(inputs))
    for estimator in (own, default):
        assert get_scorer("roc_auc_ovr")(estimator, inputs, y) > 0.85


def test_a_broad_answer_is_spelt_as_y_would_spell_it():
    inputs, paths = shop()
    expected = lbrm.LBRMClassifier(alpha=1.6).fit(inputs, paths).predict(inputs)
    assert "Home > Kitchen" in expected
    estimator = lbrm.LBRMClassifier(alpha=1.6, output="labels")
    found = estimator.fit(inputs, paths.str.replace(" > ", "/")).predict(inputs)
    assert found.tolist() == [path.replace(" > ", "/") for path in expected]
    found = estimator.fit(inputs, paths.str.split(" > ").tolist()).predict(inputs)
    assert found.tolist() == [[] if path == "All" else path.split(" > ") for path in expected]
    assert estimator.score(inputs, paths.str.split(" > ").tolist()) > 0.7


def test_cross_val_predict_is_flat_only_with_a_warning():
    inputs, paths = shop()
    with pytest.warns(UserWarning, match="the model is flat"):
        cross_val_predict(lbrm.LBRMClassifier(), inputs, paths, cv=2, method="predict_proba")
    folds = list(StratifiedKFold(2).split(inputs, paths))
    found = cross_val_predict(
        lbrm.LBRMClassifier(),
        inputs,
        paths,
        cv=folds,
        method="predict_proba",
        params={"paths": paths},
    )
    train, test = folds[0]
    alone = lbrm.LBRMClassifier().fit(inputs.iloc[train], paths[train])
    assert found[test] == pytest.approx(alone.predict_proba(inputs.iloc[test]))


@pytest.mark.parametrize("model", ["linear", "paper", "auto"])
def test_weights_count_in_training_and_in_the_score(model):
    inputs, paths = shop(240)
    weights = np.where(paths == PRODUCTS[1], 20, 1)
    plain, weighted = (
        lbrm.LBRMClassifier(model, rule="std").fit(inputs, paths, each) for each in (None, weights)
    )
    shares = [np.mean(each.predict(inputs) == PRODUCTS[1]) for each in (plain, weighted)]
    assert shares[1] > 1.5 * shares[0]
    repeated = inputs.index.repeat(weights)
    assert plain.score(inputs, paths, weights) == pytest.approx(
        plain.score(inputs.loc[repeated], paths[repeated])
    )


def test_a_class_that_fit_never_saw_is_scored_where_it_would_lie():
    inputs, paths = shop()
    estimator = lbrm.LBRMClassifier(rule="std").fit(inputs, paths)
    (answer,) = estimator.predict(inputs[:1])
    sibling = answer.rpartition(" > ")[0] + " > New"
    assert lbrm.scorer("wtie")(estimator, inputs[:1], [sibling]) == -2


def test_in_a_pipeline_and_a_search():
    table = products(300)
    inputs, labels = table[["price", "weight"]], table["category"]
    scoring = {name: lbrm.scorer(name) for name in ("wtie", "ha", "hf")}
    pipeline = make_pipeline(StandardScaler(), lbrm.LBRMClassifier())
    search = GridSearchCV(
        pipeline,
        {"lbrmclassifier__rule": ["rej-rt", "lbrm"]},
        scoring=scoring,
        refit="wtie",
        cv=3,
        error_score="raise",
    )
    search.fit(inputs, labels)
    at_root = [search.cv_results_[f"mean_test_{name}"][0] for name in scoring]
    assert at_root == pytest.approx([-16 / 6, 1, (4 * 2 / 5 + 2 * 2 / 4) / 6], abs=0.01)
    assert search.best_params_ == {"lbrmclassifier__rule": "lbrm"}
    assert np.mean(search.classes_[search.predict_proba(inputs).argmax(axis=1)] == labels) > 0.5
