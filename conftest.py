"""Fixtures that the examples in docstrings need too. The others are in tests/conftest.py."""

import gc
from pathlib import Path
from unittest import mock

import pytest

from lbrm import models
from lbrm.core.rules import RULES
from lbrm.studies.origin import data_hash

_train = models.train
_trained = {}


def pytest_collection_finish():
    """Otherwise each full collection of garbage walks through torch and all the other imports."""
    gc.freeze()


def _train_once(model, data, seed, workers):
    key = (model, data_hash(data), seed)
    if key not in _trained:
        _trained[key] = _train(model, data, seed, workers)
    return _trained[key]


@pytest.fixture
def as_a_reader(tmp_path, monkeypatch):
    """An empty folder with the samples in it. Many examples train the same model, so it is kept."""
    monkeypatch.chdir(tmp_path)
    for name in ("sample_data", "examples"):
        (tmp_path / name).symlink_to(Path(__file__).parent / name)
    monkeypatch.setattr(models, "train", _train_once)


@pytest.fixture(autouse=True)
def _examples(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("as_a_reader")


@pytest.fixture(autouse=True)
def _forget_registered_rules():
    with mock.patch.dict(RULES):
        yield
