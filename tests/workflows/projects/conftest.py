import shutil

import pytest

import lbrm
from tests.workflows.review.team import JOBS, coded, job_titles

#: Each class's code, as an office would publish them.
CODES = {
    "1": ("", "Health"),
    "11": ("1", "Nurses"),
    "12": ("1", "Doctors"),
    "2": ("", "Trades"),
    "21": ("2", "Builders"),
    "22": ("2", "Drivers"),
    "3": ("", "Office"),
    "31": ("3", "Clerks"),
    "32": ("3", "Managers"),
}


def classification(codes=CODES):
    lines = (f"{code},{parent},{name}" for code, (parent, name) in codes.items())
    return "\n".join(["code,parent,name", *lines])


@pytest.fixture(scope="session")
def _after_january(tmp_path_factory):
    here = tmp_path_factory.mktemp("january")
    (here / "classes.csv").write_text(classification())
    lbrm.new(here / "jobs", here / "classes.csv", model="linear", rule="climbing", accuracy=0.8)
    queue = lbrm.review(here / "jobs", job_titles(1_500, 0), batch="january", limit=350)
    assert set(lbrm.learn(here / "jobs", coded(queue)).hierarchy.paths) > set(JOBS)
    return here


@pytest.fixture
def jobs(_after_january, tmp_path, monkeypatch):
    """A project of job titles after its first month, in the working folder."""
    shutil.copytree(_after_january, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return "jobs"
