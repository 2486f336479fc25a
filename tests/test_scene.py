import base64

import numpy as np

import lbrm
from lbrm.core.metrics import judge
from lbrm.core.rules import RULES
from lbrm.explorer.scene import scene
from tests.synthetic import imported, known_probabilities, random_hierarchy


def test_every_position_has_the_counts_that_the_rule_gives_there():
    tree = random_hierarchy(np.random.default_rng(3), dag=True)
    study = lbrm.study(imported(tree, *known_probabilities(tree, 120, 0)))
    for sent in scene(study, study.choose(), "test", RULES, "std")["rules"]:
        offsets, cells, changes = (
            np.frombuffer(base64.b64decode(text), "<i4") for text in sent["stops"].values()
        )
        for at, parameter in enumerate(sent["parameters"]):
            answers = study.test.answers(study.choose(sent["id"], parameter=parameter))
            judged, end = judge(tree, answers, study.test.truth), offsets[at + 1]
            expected = np.bincount(4 * answers + judged.outcomes, minlength=4 * len(tree))
            assert np.array_equal(np.bincount(cells[:end], changes[:end], len(expected)), expected)
            assert sent["wrongDistance"][at] == judged.wrong_distance.sum()
