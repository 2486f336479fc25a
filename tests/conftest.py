import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import lbrm
from lbrm.cli import main
from tests.synthetic import products

PROJECT = Path(__file__).parent.parent
INPUTS = PROJECT / "tests/fixtures/inputs"
REFERENCE = PROJECT.parent / "shared/reference"


def require(found, complaint):
    """A test that lacks a program is skipped, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(complaint)
    return found


def reference_file(name):
    path = REFERENCE / name
    if not path.exists():
        pytest.skip("the public benchmark files are not in ../shared/reference")
    return path


@dataclass
class Result:
    error: str
    out: str
    err: str

    @property
    def json(self):
        assert not self.error
        return json.loads(self.out)


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs the command line in this process. Anything but a clean exit raises."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lbrm", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        code = ending.value.code
        return Result(code if isinstance(code, str) else err * bool(code), out, err)

    return run


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LBRM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("LBRM_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def foods():
    return lbrm.study("foods")


@pytest.fixture(scope="session")
def things():
    return lbrm.study("things")


@pytest.fixture(scope="session")
def shop():
    return lbrm.study(lbrm.read(products(), label="category"), model="linear")


@pytest.fixture
def shop_csv(tmp_path):
    products().to_csv(tmp_path / "shop.csv", index=False)
    return tmp_path / "shop.csv"
