"""Each caption of a sample's tour says what its own screen shows."""

import pytest

import lbrm
from lbrm.explorer.tours import playable


@pytest.mark.parametrize("sample", ["foods", "drawings"])
def test_each_caption_quotes_its_own_screen(sample, foods):
    study = foods if sample == "foods" else lbrm.study(sample)
    captions, views = zip(*playable(study, ()), strict=True)
    shown = [study.score(view.policy(study), view.part) for view in views]
    for step in (0, 1, 2, 5):
        assert f" {1 - shown[step].ha:.0%} " in captions[step]
    assert shown[0].ha < shown[1].ha < shown[2].ha < shown[5].ha

    answer = study.explain(views[3].policy(study), views[3].row).answer.rpartition(" > ")[2]
    assert captions[3].endswith(f"it says “{answer}”.")
    assert captions[3].count(f"“{answer}”") == 1
    assert f"“{study.hierarchy.names[views[4].zoom]}”" in captions[4]
    assert views[4].zoom in study.part(views[4].part).answers(views[4].policy(study))
    assert f"just {shown[5].right / shown[5].rows:.0%} are" in captions[5]

    last = views[6]
    baseline = study.score(study.choose(last.baseline, alpha=last.alpha), last.part)
    assert last.part == "test"
    assert f"On {shown[6].rows:,} " in captions[6]
    assert f"from {baseline.wtie:.2f} to {shown[6].wtie:.2f}" in captions[6]
