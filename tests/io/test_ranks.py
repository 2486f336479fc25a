"""A model's best few classes, however its log lays them out."""

import json

import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.explorer.verdict import verdicts
from lbrm.io.columns.proposal import Proposal, propose
from lbrm.io.files import File
from lbrm.io.tables.formats import read_table

NAMES = np.array(["Fox", "Wolf", "Dingo", "Lynx", "Puma", "Snow leopard"])
TREE = {"Dogs": NAMES[:3].tolist(), "Cats": NAMES[3:].tolist()}
random = np.random.default_rng(0)
BEST = np.array([random.permutation(6)[:3] for _ in range(120)])
TRUTH = np.where(random.random(120) < 0.6, BEST[:, 0], BEST[:, 1])
CLASSES = NAMES[BEST]
# In every other row the best two tie.
SCORES = np.array([[0.3, 0.3, 0.15], [0.62, 0.2, 0.1]] * 60)


def in_columns(header, classes=CLASSES, scores=SCORES):
    """The header has a class's and a score's name for each rank."""
    pairs = [each[:, rank] for rank in range(3) for each in (classes, scores)]
    return pd.DataFrame(dict(zip(header.split(), pairs, strict=True)))


USUAL = "label_1 score_1 label_2 score_2 label_3 score_3"
RECORDS = [
    [{"label": name, "score": score} for name, score in zip(*row, strict=True)]
    for row in zip(CLASSES.tolist(), SCORES.tolist(), strict=True)
]
LOGS = {
    "numbers first": in_columns("top1_label top1_prob top2_label top2_prob top3_label top3_prob"),
    "short": in_columns("pred_1 p_1 pred_2 p_2 pred_3 p_3"),
    "from zero": in_columns("k0 w0 k1 w1 k2 w2").iloc[:, [0, 2, 4, 1, 3, 5]],
    "the first bare": in_columns("label score label_2 score_2 label_3 score_3"),
    "alternatives": in_columns("answer sureness alt1 alt1_sureness alt2 alt2_sureness"),
    "in words": in_columns("erste a zweite b dritte c").assign(ms=np.arange(120) % 50),
    "scores first": in_columns("one x two y three z").iloc[:, [1, 0, 3, 2, 5, 4]],
    "side by side": in_columns("one x two y three z").iloc[:, [0, 2, 4, 1, 3, 5]],
    "with the answer again": in_columns(USUAL).assign(predicted=CLASSES[:, 0]),
    "percentages": in_columns(USUAL, scores=(100 * SCORES).round()),
    "percent signs": in_columns(USUAL, scores=np.char.mod("%.0f%%", 100 * SCORES)),
    "parallel lists": pd.DataFrame({"names": CLASSES.tolist(), "p": SCORES.tolist()}),
    "fastText": pd.DataFrame(
        {
            "labels": [str(tuple(f"__label__{n.replace(' ', '_')}" for n in r)) for r in CLASSES],
            "probs": list(map(str, SCORES)),
        }
    ),
    "records": pd.DataFrame({"top": list(map(json.dumps, RECORDS))}),
}


def read(table, **options):
    text = table.assign(truth=NAMES[TRUTH]).to_csv(index=False)
    options = options or {"probabilities": True}
    return lbrm.read(File("log.csv", text.encode()), label="truth", hierarchy=TREE, **options)


def listed_scores(data):
    return np.take_along_axis(data.features.numbers.toarray(), BEST, 1)


@pytest.mark.parametrize("name", LOGS)
def test_ranks_are_found_by_their_values_and_ties_keep_their_order(name):
    data = read(LOGS[name])
    np.testing.assert_allclose(listed_scores(data), SCORES, atol=1e-8)
    assert (data.features.numbers.argmax(axis=1) == BEST[:, 0]).all()


@pytest.mark.parametrize("name", LOGS)
def test_ranks_are_proposed_as_a_models_output(name):
    text = LOGS[name].assign(truth=NAMES[TRUTH]).to_csv(index=False)
    found = propose(read_table(File("log.csv", text.encode())))
    assert found == Proposal(("truth",), None, "probabilities")


def test_classes_may_be_numbers():
    table = in_columns("a b c d e f", classes=BEST).assign(truth=TRUTH)
    data = lbrm.read(table, label="truth", probabilities=True)
    np.testing.assert_allclose(listed_scores(data), SCORES, atol=1e-8)


def test_percentages_leave_the_rest_to_other_classes_also_in_a_saved_study(tmp_path):
    log = LOGS["percentages"]
    study = lbrm.study(data := read(log, normalise=True))
    np.testing.assert_allclose(listed_scores(data), SCORES, atol=1e-8)
    lbrm.save(study, tmp_path / "s.lbrm", study.choose("likeliest-leaf"))
    answers = lbrm.predict(reopened := lbrm.load(tmp_path / "s.lbrm"), log)
    assert [path.split(" > ")[1] for path in answers["answer"]] == CLASSES[:, 0].tolist()
    np.testing.assert_allclose(answers["probability"], SCORES[:, 0], atol=1e-6)
    with pytest.raises(lbrm.InputError, match="were percentages"):
        lbrm.predict(reopened, in_columns(USUAL))


@pytest.mark.parametrize("scores", [SCORES, np.full((120, 3), 0.1)])
def test_never_stopping_is_the_models_own_accuracy_and_explore_says_so(scores):
    study = lbrm.study(read(in_columns(USUAL, scores=scores)))
    own = np.mean((BEST[:, 0] == TRUTH)[study.split.rows("test")])
    assert study.score(study.choose("likeliest-leaf")).ha == pytest.approx(own)
    (sentence,) = verdicts(study, study.rule("lbrm"), study.rule(study.baseline), [1.0])
    assert sentence.startswith(f"Your model alone is right on {own:.0%} of the test rows.")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (in_columns(USUAL).iloc[:, 2:], "the ranks start at “label_2”"),
        (in_columns(USUAL).drop(columns="score_1"), "“label_1” has no partner"),
        (pd.DataFrame({"top": [json.dumps([*row, row[0]]) for row in RECORDS]}), "listed twice"),
        (pd.DataFrame({"top": [json.dumps([*RECORDS[0], RECORDS[0][0]])] * 120}), "listed twice"),
        (LOGS["parallel lists"].assign(p=[[0.5, 0.2], *SCORES[1:].tolist()]), "score is missing"),
        (in_columns(USUAL, scores=10 * SCORES), "more than 1"),
    ],
)
def test_ranks_that_cannot_be_right_are_refused(table, cause):
    with pytest.raises(lbrm.InputError, match=cause):
        read(table)
