import io
import zipfile

import numpy as np
import pytest

import lbrm
from tests.conftest import PROJECT

FIXTURES = PROJECT / "tests/fixtures/version-2"


@pytest.mark.parametrize("name", ["linear", "groups", "weights", "without-rows", "top-k"])
@pytest.mark.parametrize("cut", [np.s_[:-1], np.s_[..., None]], ids=["short", "another axis"])
def test_a_study_with_any_one_array_in_the_wrong_shape_is_refused(name, cut, tmp_path):
    with zipfile.ZipFile(FIXTURES / f"{name}.lbrm") as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    arrays = {n: np.load(io.BytesIO(members[n])) for n in members if n.endswith(".npy")}
    for member in (each for each, array in arrays.items() if len(array) > 2):
        np.save(spoilt := io.BytesIO(), arrays[member][cut])
        with zipfile.ZipFile(tmp_path / "s.lbrm", "w") as archive:
            for each, content in (members | {member: spoilt.getvalue()}).items():
                archive.writestr(each, content)
        with pytest.raises(lbrm.InputError, match="damaged"):
            lbrm.load(tmp_path / "s.lbrm")
