"""A study of a language model's log, on logs that are simulated from a real model."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lbrm
from benchmarks.simulated_logs import SHAPES, simulated_log
from lbrm._utils.parallel import Workers
from lbrm.core.metrics import judge
from lbrm.explorer import own_row
from lbrm.explorer.verdict import verdicts
from lbrm.workflows.screening.comparison import edited_study
from lbrm.workflows.screening.edits import Draft
from tests.synthetic import PRODUCTS

CANDIDATES = [f"candidate_{rank}" for rank in (1, 2, 3)]
SHOP = lbrm.Hierarchy.from_paths(PRODUCTS)


def log_of(study, seed=0):
    """Of its held-out rows."""
    parts = (study.validation, study.test)
    leaves = np.vstack([each.leaves for part in parts for each in part.beliefs()])
    truth = np.concatenate([part.truth for part in parts])
    return simulated_log(study.hierarchy, leaves, truth, seed)


def fitted(log, tree, shape="five samples", **options):
    options = {"label": "truth", "id": "id", **SHAPES[shape], **options}
    return lbrm.study(lbrm.read(log, hierarchy=tree, **options), jobs=1)


@pytest.fixture(scope="module")
def log(foods):
    return log_of(foods)


@pytest.fixture(scope="module")
def study(foods, log):
    found = fitted(log, foods.hierarchy, "answer and word")
    return replace(found, policy=found.choose(alpha=1.5))


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_calibrated_at_each_level_and_is_kept_in_a_file(shape, foods, log, tmp_path):
    study = fitted(log, foods.hierarchy, shape)
    tree, policy = study.hierarchy, study.choose(alpha=1.5)
    (beliefs,) = study.test.beliefs()
    for nodes in beliefs.descent.nodes.T[1:]:
        is_right = tree.ancestors[study.test.truth, nodes]
        assert beliefs.probability(nodes).mean() == pytest.approx(is_right.mean(), abs=0.06)

    rows = log.iloc[study.test.rows]
    answers = lbrm.predict(study, rows, policy)
    assert answers["answer"].tolist() == tree.paths[study.test.answers(policy)].tolist()
    for with_rows in (True, False):
        lbrm.save(study, tmp_path / "log.lbrm", policy, rows=with_rows)
        loaded = lbrm.load(tmp_path / "log.lbrm")
        pd.testing.assert_frame_equal(lbrm.predict(loaded, rows), answers)
        assert loaded.score(loaded.policy) == study.score(policy)
    row = {k: json.loads(x) if str(x)[0] == "[" else x for k, x in rows.iloc[0].items()}
    one = loaded.predictor().answer(row)
    assert (one.path, one.probability) == tuple(answers.loc[0, ["answer", "probability"]])


def test_five_samples_have_much_less_error_than_their_vote(foods, log):
    study = fitted(log, foods.hierarchy)
    tree, rows = study.hierarchy, log["samples"].iloc[study.test.rows]
    names = [Counter(json.loads(cell)).most_common(1)[0][0] for cell in rows]
    votes = judge(tree, pd.Index(tree.names).get_indexer(names), study.test.truth)
    assert study.score(study.choose(alpha=1.5)).wtie < 0.7 * votes.wtie(1.5).mean()
    baseline = study.rule(study.baseline)
    (sentence,) = verdicts(study, baseline, baseline, [1.0])
    assert f"own vote is right on {(votes.wrong == 0).mean():.0%}" in sentence


def shop_log(rows=3_000):
    """It always says Pans. Each word has its chances of that leaf, and of the levels above."""
    chances = {"sure": (0.9, 0.95, 1.0), "so-so": (0.5, 0.9, 0.95), "certain": (0.4, 0.5, 0.6)}
    random = np.random.default_rng(0)
    words = random.choice(list(chances), rows)
    missed = (random.random((rows, 1)) > np.array([chances[word] for word in words])).sum(axis=1)
    truth = np.array(PRODUCTS)[np.array([0, 1, 2, 4])[missed]]
    return pd.DataFrame(
        {"id": range(rows), "truth": truth, "answer": "Pans", "word": words}
    ), chances


def levels_of(study, **row):
    answers = lbrm.predict(study, [row], study.choose(), levels=True)
    return [answers.loc[0, f"level_{level}_probability"] for level in (3, 2, 1)]


def test_a_word_gets_the_share_that_is_right_at_each_level():
    log, chances = shop_log()
    study = fitted(log, SHOP, "answer and word")
    for word, expected in chances.items():
        assert levels_of(study, answer="Pans", word=word) == pytest.approx(expected, abs=0.07)
    least = levels_of(study, answer="Pans", word="certain")
    for unseen in ("never said", "", 99):
        assert levels_of(study, answer="Pans", word=unseen) == least


def test_only_training_rows_teach_and_they_count_by_their_weights():
    dataset = fitted(shop_log()[0], SHOP, "answer and word").dataset
    study = lbrm.study(dataset)
    held_out = study.split.parts > 0
    other = lbrm.study(replace(dataset, labels=np.where(held_out, SHOP.leaves[-1], dataset.labels)))
    assert np.array_equal(other.model.weights, study.model.weights)

    weights = np.where(dataset.labels == SHOP.leaves[0], 1.0, 4.0)
    weighted = lbrm.study(replace(dataset, weights=weights))
    assert levels_of(weighted, answer="Pans", word="so-so")[0] == pytest.approx(0.2, abs=0.05)


def test_a_partial_label_teaches_only_the_levels_that_it_knows():
    log, chances = shop_log()
    log.loc[::2, "truth"] = log["truth"].str.split(" > ").str[0]
    study = fitted(log, SHOP, "answer and word")
    assert levels_of(study, answer="Pans", word="sure") == pytest.approx(chances["sure"], abs=0.07)


def test_no_rule_says_more_than_the_log_did(study):
    said = ["Beef", "Red meat", "Tofu pie", ""]
    rows = pd.DataFrame({"answer": said, "word": "high"})
    for rule in study.rules():
        for parameter in {rule.low, min(rule.high, 1e9)}:
            answers = lbrm.predict(study, rows, lbrm.Policy(rule, parameter), levels=True)
            assert "All > Animal foods > Meat > Red meat > Beef".count(answers["answer"][0])
            assert "All > Animal foods > Meat > Red meat".count(answers["answer"][1])
            assert answers["answer"][2:].tolist() == ["All", "All"]
            assert set(answers[CANDIDATES].to_numpy().flat) <= {
                "",
                "Animal foods > Meat > Red meat > Beef",
            }
    assert answers["level_4"].tolist() == ["Beef", "", "", ""]
    assert answers["warning"].str.startswith("no evidence").tolist() == [False, False, True, True]
    inner = study.predictor(study.choose("std")).answer({"answer": "red meat.", "word": "high"})
    assert inner.reason == "It stops at Red meat because the model names no class below it."


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_models_best_few_classes_are_its_only_candidates(ranks, tmp_path):
    table = pd.DataFrame({"label": PRODUCTS * 20})
    for rank, (name, score) in enumerate([("Pans", 0.5), ("Bikes", 0.01)][:ranks], 1):
        table[f"top{rank}_label"], table[f"top{rank}_prob"] = name, score
    study = lbrm.study(lbrm.read(table, label="label", probabilities=True, calibrate=False))
    policy = study.choose("rej-rt")
    answer = study.predictor(policy).answer(table.iloc[0].to_dict())
    assert [each.path for each in answer.candidates] == [PRODUCTS[0], PRODUCTS[4]][:ranks]
    lbrm.save(study, tmp_path / "a.lbrm", policy, rows=False)
    reason = lbrm.load(tmp_path / "a.lbrm").explain(policy, 0).reason
    assert ("Sport" in reason) == (ranks == 2)


def test_two_logs_are_compared_by_their_ids_in_any_order(foods, log, study):
    other = log.sample(frac=1, random_state=0).iloc[5:]
    second = fitted(other, foods.hierarchy, "levels and log-probabilities")
    found = lbrm.diff(study, second, new_policy=second.choose(alpha=1.5))
    assert len(found.rows) >= len(study.test) - 8
    assert found.figures()["difference"] < 0
    bare = fitted(other, foods.hierarchy, "one answer")
    assert lbrm.diff(bare, study, bare.choose(alpha=1.5)).verdict == "better"
    before = lbrm.predict(study, log).set_index("id")["answer"]
    assert found.changes["old"].tolist() == before[found.changes["row"]].tolist()

    renumbered = fitted(other.assign(id=log["id"].iloc[5:].to_numpy()), foods.hierarchy)
    with pytest.raises(lbrm.InputError, match="matched by their ids"):
        lbrm.diff(study, renumbered)


def test_groups_and_repeated_ids_stay_together_in_a_dag(things):
    log = log_of(things).assign(site=lambda rows: rows.index // 4)
    log = pd.concat([log, log.head(20).assign(site=lambda rows: -1 - rows.index)])
    log["truth"] = np.array(things.hierarchy.ids)[
        pd.Index(things.hierarchy.paths).get_indexer(log["truth"])
    ]
    parts = []
    for rows in (log, log.sample(frac=1, random_state=0)):
        study = fitted(rows, things.hierarchy, group="site")
        rows = rows.assign(part=study.split.parts)
        assert all(rows.groupby(by)["part"].nunique().max() == 1 for by in ("site", "id"))
        parts.append(rows.groupby("id")["part"].first())
    assert parts[0].equals(parts[1])
    own, never = (study.score(study.choose(rule, alpha=1.5)) for rule in ("lbrm", "std"))
    assert own.wtie < 0.9 * never.wtie
    assert study.score(study.promise(0.85)).ha > 0.85


def test_given_validation_rows_are_shared_with_learning(foods, log):
    given = np.resize(["validation", "test"], len(log))
    study = fitted(log.assign(part=given), foods.hierarchy, split="part")
    assert np.array_equal(study.test.rows, np.flatnonzero(given == "test"))
    assert len(study.split.rows("train")) == pytest.approx(len(log) / 2 * 3 / 7, abs=2)


def test_a_label_that_is_the_answer_gets_a_warning():
    log = pd.DataFrame({"id": range(120), "truth": PRODUCTS * 20, "answer": PRODUCTS * 20})
    assert "likeliest class in every row" in fitted(log, SHOP, "one answer").warnings[0]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_new_rows_are_checked_reviewed_and_learned_from(ending, foods, log, tmp_path):
    old = log.sample(800, random_state=0)
    new = log.drop(old.index).assign(samples=lambda rows: rows["samples"].map(json.loads))
    new["samples"].iloc[0][:] = ["Tofu pie"] * 5
    first = fitted(old, foods.hierarchy)
    first = replace(first, policy=first.promise(0.85))
    assert lbrm.check(first, new).figures()["labelled_rows"] == len(new)
    assert lbrm.check(first, old).figures()["labelled_rows"] == len(first.test)

    path = tmp_path / f"queue.{ending}"
    queue = lbrm.review(first, new.drop(columns="truth"), audit=200, out=path)
    said = queue["id"].map(new.set_index("id")["samples"])
    for names, (_, candidates) in zip(said, queue[CANDIDATES].iterrows(), strict=True):
        assert {each.split(" > ")[-1] for each in candidates if each} <= set(names)
    filled = pd.read_csv(path) if ending == "csv" else pd.read_excel(path, engine="openpyxl")
    second = lbrm.learn(
        first, filled.assign(decision=filled["id"].map(new.set_index("id")["truth"]))
    )
    added = second.dataset.take(np.arange(len(old), len(second.dataset)))
    again = first.predictor().read(new.set_index("id").loc[added.extras["id"]]).features
    assert len(added) >= 200
    assert np.array_equal(added.features.numbers, again.numbers)
    assert len(lbrm.diff(first, second).rows) == len(second.test)


def test_the_other_operations_take_a_log(study, log, tmp_path):
    lbrm.report(study, tmp_path / "report.html")
    assert "come from a language model’s log" in (tmp_path / "report.html").read_text("utf-8")
    assert len(lbrm.compare(study.dataset, runs=2, jobs=1)) > 5
    suspects = lbrm.audit(study).suspects
    said = log["answer"].iloc[suspects["row"]].map(study.predictor().lookup.named)
    instead = suspects["instead"].map(study.predictor().lookup.named)
    assert len(suspects)
    assert study.hierarchy.ancestors[said.to_numpy(), instead.to_numpy()].all()

    cells = own_row.cells_of(study, 0) | {"answer": "lamb"}
    assert own_row.editable(study, cells) == ["answer", "word"]
    beliefs, _ = own_row.edited_beliefs(study.predictor(), cells)
    assert study.hierarchy.names[beliefs.descent.nodes[0, -1]] == "Lamb"


def test_an_edited_hierarchy_keeps_each_answer_in_its_class(study, log):
    lookup = study.predictor().lookup
    draft = Draft.of(study.hierarchy).merge(lookup.named("Lamb"), lookup.named("Beef"))
    edited = edited_study(study, draft, Workers(1))
    policy = edited.choose()
    answers = lbrm.predict(edited, log.iloc[edited.test.rows], policy)["answer"]
    assert answers.tolist() == edited.hierarchy.paths[edited.test.answers(policy)].tolist()
    assert answers.str.endswith("Beef + Lamb").any()
