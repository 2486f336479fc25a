import base64
import json
import re
from dataclasses import replace

import numpy as np
import pytest

import lbrm
from lbrm.core.metrics import judge
from lbrm.core.rules import RULES
from lbrm.core.staircase import Staircase
from lbrm.explorer import own_row, rows
from lbrm.explorer.messages import Messenger
from lbrm.explorer.offline import offline_explorer
from lbrm.explorer.privacy import shown_rows
from lbrm.explorer.scene import scene
from lbrm.explorer.verdict import verdicts
from lbrm.explorer.view import View
from lbrm.studies.tour import TourStep
from tests.synthetic import imported, known_probabilities, random_hierarchy


def unpacked(arrays):
    return (np.frombuffer(base64.b64decode(text), "<i4") for text in arrays.values())


def test_every_position_has_the_counts_and_the_dots_that_the_rule_gives_there():
    tree = random_hierarchy(np.random.default_rng(3), dag=True)
    study = lbrm.study(imported(tree, *known_probabilities(tree, 120, 0)))
    made = scene(study, study.choose(), "test", RULES, "std")
    sample = [study.test.rows.tolist().index(row) for row in made["sample"]["rows"]]
    assert sorted(sample) == list(range(len(study.test))) != sample
    for sent in made["rules"]:
        offsets, cells, changes = unpacked(sent["stops"])
        dots = Staircase(*unpacked(sent["steps"]))
        for at, parameter in enumerate(sent["parameters"]):
            answers = study.test.answers(study.choose(sent["id"], parameter=parameter))
            judged, end = judge(tree, answers, study.test.truth), offsets[at + 1]
            expected = np.bincount(4 * answers + judged.outcomes, minlength=4 * len(tree))
            assert np.array_equal(np.bincount(cells[:end], changes[:end], len(expected)), expected)
            assert np.array_equal(dots.at(at), (4 * answers + judged.outcomes)[sample])
            assert sent["wrongDistance"][at] == judged.wrong_distance.sum()


def test_only_a_live_explorer_is_sent_the_names_of_its_dots(shop, tmp_path):
    policy = shop.choose()
    view = View.of(shop, policy)
    live = json.loads(Messenger(shop).message(policy, view, {})[1]["scene"])["sample"]
    assert live["titles"] == rows.headings(shop.dataset, np.array(live["rows"]))
    tour = (TourStep("A step", view.to_url()),)
    saved = offline_explorer(shop, policy, "test", tour, shown_rows(shop, with_rows=False))
    assert len(saved["tourScenes"]) == 1
    assert not any(title in json.dumps(saved) for title in live["titles"])

    lbrm.save(shop, tmp_path / "bare.lbrm", policy, rows=False)
    bare = lbrm.load(tmp_path / "bare.lbrm")
    sent = Messenger(bare).message(bare.policy, view, {"wantsTour": True})[1]
    dots = json.loads(sent["scene"])["sample"]
    assert all(re.fullmatch(r"Row \d+", title) for title in dots["titles"])
    assert (len(dots["titles"]), set(dots["pictures"])) == (len(live["titles"]), {""})
    assert not any(title in json.dumps(sent) for title in live["titles"])


def test_a_release_is_not_sent_what_the_browser_has(foods):
    messenger, policy = Messenger(foods), foods.choose()
    view, first = messenger.message(policy, View.of(foods, policy), {})
    report = {"has": first["sceneId"], "hasExample": first["example"]["key"]}
    moved = replace(view, parameter=0.0, query={"kind": "wrong", "value": "", "index": 0})
    _, second = messenger.message(moved.policy(foods), moved, report)
    assert (second["scene"], second["example"], second["listing"]["rows"]) == (None, None, [])
    assert second["listing"]["total"] > 0
    other = replace(view, row=int(foods.test.rows[0]))
    assert second["tour"] is None
    assert messenger.message(policy, other, report)[1]["example"]["row"] == other.row


def test_many_rows_at_once_have_the_paths_that_explain_gives_each():
    tree = random_hierarchy(np.random.default_rng(3), dag=True)
    study = lbrm.study(imported(tree, *known_probabilities(tree, 120, 0)))
    for example in rows.examples(
        study, study.rules(), study.test, np.arange(0, 40, 5), study.dataset
    ):
        assert example == rows.example(study, study.rules(), example["row"], study.dataset)
        for rule in ("lbrm", "darts"):
            for stair in example["rules"][rule]["stairs"]:
                policy = study.choose(rule, parameter=float(stair["from"]))
                found = study.explain(policy, example["row"])
                assert found.answer == tree.answer_paths[stair["answer"]]
                mass = example["nodes"][stair["answer"]]["mass"]
                assert mass == pytest.approx(found.probability, rel=1e-4)


def own_example(study, **own):
    policy = study.choose()
    view = replace(View.of(study, policy), own={"cells": {}, "picture": ""} | own)
    return Messenger(study).message(policy, view, {})[1]["example"]


def test_a_typed_row_gets_the_answer_that_predicting_gives(foods):
    example = own_example(foods, cells={"fat_g": "0,5", "sugars_g": "60"})
    cells = own_row.cells_of(foods, example["row"]) | {"fat_g": 0.5, "sugars_g": 60}
    assert example["truth"] is None
    for stair in example["rules"]["lbrm"]["stairs"][:2]:
        answer = foods.predictor(foods.choose(parameter=float(stair["from"]))).answer(cells)
        assert answer.path == foods.hierarchy.answer_paths[stair["answer"]]
    assert "1.2 or 1200" in own_example(foods, cells={"fat_g": "1,200"})["problem"]
    assert "lots" in own_example(foods, cells={"fat_g": "lots"})["problem"]


def test_a_dropped_picture_of_pixels_is_read_as_its_row_was():
    pixels = np.random.default_rng(0).integers(0, 256, (120, 12)).astype(float)
    data = lbrm.read(pixels, np.where(pixels[:, 1] > 128, "a > b", "a > c"))
    study = lbrm.study(replace(data, card=replace(data.card, picture=(3, 4))), model="linear")
    other = rows.example(study, study.rules(), int(study.test.rows[0]), study.dataset)
    assert own_example(study, picture=other["picture"])["nodes"] == other["nodes"]


def test_a_win_is_not_followed_by_a_warning_that_it_may_not_win(foods):
    sentences = verdicts(foods, foods.rule("lbrm"), foods.rule(foods.baseline), [0.5, 1.5])
    assert "is better" not in sentences[0]
    assert "is better than never stopping" in sentences[1]
    assert sentences[1].endswith("At α\u00a0=\u00a00.5 it has no clear lead.")
