import numpy as np
import pandas as pd
import pytest

import lbrm
from lbrm.io.samples import sample_source


def test_blank_and_absurd_rows_are_flagged_and_blank_ones_get_the_class_frequencies(foods):
    rows = pd.read_csv(sample_source("foods")[0]).head(3)
    numbers = list(foods.spec.schema.numbers)
    rows.loc[1, list(foods.spec.columns)] = np.nan
    rows.loc[2, numbers[1]] = 9999
    found = lbrm.predict(foods, rows, foods.choose("climbing", alpha=0))
    assert found["warning"].str.partition(":")[0].tolist() == [
        "",
        "no evidence",
        "far outside the training range",
    ]
    assert numbers[1] in found["warning"][2]
    assert "2 rows" in found.attrs["notes"][-1]
    trained = foods.hierarchy.paths[foods.dataset.labels[foods.split.rows("train")]]
    share = np.mean([path.startswith(found["candidate_1"][1]) for path in trained])
    assert found["candidate_1_probability"][1] == pytest.approx(share, abs=1e-5)
    assert found["needs_review"][1]


@pytest.mark.parametrize("model", ["linear", "auto"])
def test_unseen_words_get_no_confident_leaf_in_explore_as_in_predict(model, tmp_path):
    words = {"A > X": "red apple", "A > Y": "green pear", "B > Z": "steel hammer"}
    rows = [(text, kind, "") for kind, text in words.items() for _ in range(30)]
    rows += [("", "A > X", "test"), ("qqzz wwvv", "A > Y", "test"), ("hammer", "B > Z", "test")]
    table = pd.DataFrame(rows, columns=["text", "kind", "part"])
    data = lbrm.read(table, label="kind", split="part", roles={"text": "text"})
    study = lbrm.study(data, model=model)
    lbrm.save(study, tmp_path / "s.lbrm", policy := study.choose("std"))
    found = lbrm.predict(lbrm.load(tmp_path / "s.lbrm"), table.tail(3))
    assert found["warning"].map(bool).tolist() == [True, True, False]
    assert found["needs_review"].tolist() == [True, False, False]  # no training row is blank
    assert found["probability"].iloc[:2].tolist() == pytest.approx([1, 1 / 3], abs=0.02)
    assert found["answer"].tolist() == study.hierarchy.paths[study.test.answers(policy)].tolist()
