"""A project after a year's work against a new one, and ten people on one queue."""

import json
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lbrm
from benchmarks.measure import Line, watched
from lbrm._utils.parallel import Workers
from lbrm.io.options import Options
from lbrm.project.project import Project
from lbrm.workflows.review.handing_back import hand_back
from tests.browser.driver import LBRM, Tab, chromium, serve

_BATCHES, _ROWS, _DECISIONS = 12, 100_000, 50_000
_PEOPLE, _TIMES = 10, 25
# Decides line after line, with a pause to read each. Gives each wait for the next, in milliseconds.
_DECIDE = """(root, [times, pause]) => { window.waits = (async () => {
    const waits = [];
    while (waits.length < times) {
        await new Promise(done => setTimeout(done, pause * (0.5 + Math.random())));
        const start = performance.now();
        dispatchEvent(new KeyboardEvent("keydown", {key: "1"}));
        await new Promise(done => new MutationObserver((_, observer) => {
            observer.disconnect();
            done();
        }).observe(root, {attributeFilter: ["aria-busy"]}));
        waits.push(performance.now() - start);
    }
    return waits;
})(); }"""


def _months(folder: Path, batches: int, rows: int) -> Iterator[pd.DataFrame]:
    """It makes the project first. A row is a diagnosis with a remark, and many repeat."""
    data, random = lbrm.read("diagnoses"), np.random.default_rng(0)
    study = lbrm.study(data)
    lbrm.save(study, folder / "start.lbrm", study.promise(0.9))
    lbrm.new(folder / "new", folder / "start.lbrm")
    phrases, paths = data.features.words["phrase"].to_numpy(), data.hierarchy.paths[data.labels]
    for _ in range(batches):
        drawn, remarks = random.integers(len(data), size=rows), random.zipf(1.2, rows) % 10_000
        yield pd.DataFrame(
            {"phrase": phrases[drawn] + " " + remarks.astype(str), "y": paths[drawn]}
        )


def _open_review(browser: Any, url: str, name: str) -> tuple[Tab, float]:
    tab = Tab(browser, url)
    tab.context.add_init_script(f"localStorage.setItem('lbrm-name', {json.dumps(name)})")
    start = time.perf_counter()
    tab.page.goto(f"{url}/Review", wait_until="commit")
    tab.page.locator("[data-part=row] .text").wait_for()
    return tab, time.perf_counter() - start


def _waits(tabs: list[Tab], pause: int) -> float:
    for tab in tabs:
        tab.idle().page.locator(".deciding").evaluate(_DECIDE, [_TIMES, pause])
    return statistics.median(wait for tab in tabs for wait in tab.page.evaluate("window.waits"))


def _timed(*command: object) -> tuple[float, float]:
    start = time.perf_counter()
    _, memory = watched("-m", "lbrm", *command, "--json")
    return time.perf_counter() - start, memory


def long_project() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        *earlier, last = _months(folder, _BATCHES, _ROWS)
        old = Project.open(shutil.copytree(folder / "new", folder / "old"))
        unsure = lbrm.load(folder / "start.lbrm").choose("climbing", parameter=1.0)
        for rows in earlier:  # that policy leaves enough lines to decide
            queue = lbrm.review(old, rows, unsure, limit=_DECISIONS // len(earlier) + 1)
            hand_back(old, [queue.assign(decision=queue["y"])], Options(), Workers(), [])
        assert len(old.decisions) >= _DECISIONS
        lbrm.learn(old)
        last[["phrase"]].to_csv(batch := folder / "december.csv", index=False)
        predicting, _ = _timed("predict", old.file(2), batch, "--out", folder / "answers.csv")
        taking, opening, deciding = {}, {}, {}
        for each in ("new", "old"):
            taking[each] = _timed("review", folder / each, batch, "--out", folder / "queue.csv")
            with serve(*LBRM, folder / each) as server:
                tab, opening[each] = _open_review(browser, server.url, "Ann")
                deciding[each] = _waits([tab], 100)
                tab.context.close()
    work = "A project’s twelfth batch of 100,000 rows, after 50,000 decisions"
    yield Line(work, "`lbrm predict` on it", taking["old"][0], predicting, "s")
    yield Line("Its peak memory", "A new project", taking["old"][1], taking["new"][1], "MB")
    yield Line("Opening Review on it", "A new project", opening["old"], opening["new"], "s")
    yield Line(
        "A decision, until the next line", "A new project", deciding["old"], deciding["new"], "ms"
    )


def team() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        (rows,) = _months(Path(name), 1, 10_000)
        lbrm.review(folder := Path(name, "new"), rows[["phrase"]])
        with serve(*LBRM, folder) as server:
            tabs = [_open_review(browser, server.url, f"Person {at}")[0] for at in range(_PEOPLE)]
            alone, together = _waits(tabs[:1], 1000), _waits(tabs, 1000)
        decisions = Project.open(folder).decisions
        if not decisions.last == decisions.lines_decided(1) == _TIMES * (_PEOPLE + 1):
            sys.exit("A decision was lost, or a line was given twice.")
    yield Line("Ten people each decide a line a second", "One person", together, alone, "ms")
