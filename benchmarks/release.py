"""Training ``auto`` on the samples, against the first release, which git supplies."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import PROJECT, Line

_RELEASE = "5e1fe8f"
# The split is drawn here, since the two releases draw theirs differently.
_TRAIN = """
import dataclasses, json, time, numpy, lbrm
found = []
for name in ("foods", "diagnoses", "things", "bacteria", "clothes"):
    data = lbrm.read(name)
    parts = numpy.random.default_rng(0).choice(3, len(data), p=[0.64, 0.16, 0.2])
    start = time.perf_counter()
    study = lbrm.study(dataclasses.replace(data, parts=parts), model="auto")
    found.append((time.perf_counter() - start, study.score(study.choose("best")).wtie))
print(json.dumps(found))
"""


def _train(source: Path | str) -> tuple[float, float]:
    output = subprocess.check_output([sys.executable, "-c", _TRAIN], cwd=source)
    times, errors = zip(*json.loads(output), strict=True)
    return sum(times), statistics.geometric_mean(errors)


def auto() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        ours, theirs = _train(PROJECT), _train(folder)
    baseline = f"Release {_RELEASE}"
    yield Line("Training `auto` on five samples", baseline, ours[0], theirs[0], "s", 0.5)
    yield Line("Its test error, as a geometric mean", baseline, ours[1], theirs[1], "WTIE", 1.02)
