"""Reading a hierarchy with a column for each level, and proposing a wide table's label."""

import io
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import PROJECT, Line, seconds
from lbrm.io.columns.log_proposal import propose_log
from lbrm.io.columns.proposal import propose
from lbrm.io.columns.roles import propose_role
from lbrm.io.samples import sample_source
from lbrm.io.tables.formats import read_table

#: The last release before each layout had to prove itself.
_RELEASE = "b8c8526"
_READ = """
import sys, time, timeit, lbrm
read = lambda: lbrm.read(sys.argv[1], label="label", hierarchy=sys.argv[2])
assert len(read().hierarchy.leaves) == 20_000
print(min(timeit.repeat(read, "gc.enable()", time.process_time, 5, 1)))
"""


def level_columns() -> Iterator[Line]:
    random = np.random.default_rng(0)
    words = [
        "".join(letters).title() for letters in random.choice(list("aeiklmnost"), (20_000, 16))
    ]
    levels = [np.repeat(np.roll(words, at)[:: 10**at], 10**at) for at in (3, 2, 1, 0)]
    headers = {"Level 1 to 4": [f"Level {at}" for at in range(1, 5)]}
    headers["others"] = ["Bereich", "Gruppe", "Sorte", "Ware"]
    with tempfile.TemporaryDirectory() as folder:
        release = subprocess.check_output(["git", "archive", _RELEASE, "lbrm"], cwd=PROJECT)
        with tarfile.open(fileobj=io.BytesIO(release)) as archive:
            archive.extractall(folder, filter="data")
        rows, classes = Path(folder, "rows.csv"), Path(folder, "classes.csv")
        pd.DataFrame({"x": range(200), "label": words[::100]}).to_csv(rows, index=False)
        for kind, header in headers.items():
            named = [np.char.add(names, " " + "abcd"[at]) for at, names in enumerate(levels[:-1])]
            pd.DataFrame(dict(zip(header, [*named, words], strict=True))).to_csv(
                classes, index=False
            )
            command = [sys.executable, "-c", _READ, str(rows), str(classes)]
            ours, theirs = (
                float(subprocess.check_output(command, cwd=at)) for at in (PROJECT, folder)
            )
            work = f"Reading 20,000 leaves in four columns of levels, whose headers are {kind}"
            yield Line(work, f"Release {_RELEASE}", ours, theirs, "s")


def proposing() -> Iterator[Line]:
    path, _ = sample_source("clothes")
    tables = [read_table(path) for _ in range(7)]  # each remembers what it has found

    def as_the_data_page_does() -> None:
        table = tables.pop()
        propose_log(table, propose(table))
        for name in table.columns:
            propose_role(table, name)

    ours, theirs = seconds(as_the_data_page_does, 7), seconds(lambda: read_table(path), 7)
    yield Line(
        "Proposing the label and the roles of clothes", "Reading its file", ours, theirs, "s"
    )
