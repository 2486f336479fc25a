"""What the benchmarks share: clocks, made-up data, and writing tables into the manual."""

import json
import os
import platform
import re
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

import lbrm
from lbrm._utils.arrays import Floats, Ints
from lbrm.dataset.dataset import Dataset, Imported
from lbrm.dataset.features import Features
from lbrm.workflows.screening.predictions import Fold

PROJECT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Line:
    """Our figure over the baseline's, both from this run."""

    work: str
    baseline: str
    ours: float
    theirs: float
    unit: str

    def cells(self) -> list[str]:
        ratio = self.ours / self.theirs
        figures = (
            f"{x:,.0f} {self.unit}" if x >= 100 else f"{x:.3g} {self.unit}"
            for x in (self.ours, self.theirs)
        )
        return [self.work, self.baseline, *figures, f"{ratio:.3g}"]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_turns(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """Each one's CPU seconds on one thread: the best of seven rounds, in which they take turns."""
    with threadpool_limits(1):
        rounds = [
            [timeit.timeit(work, "gc.enable()", time.thread_time, 1) for work in (ours, theirs)]
            for _ in range(7)
        ]
    least = np.min(rounds, axis=0)
    return least[0], least[1]


def watched(*arguments: object) -> tuple[Any, float]:
    """Run Python apart. Gives the JSON that it prints, and the peak MB of it and its children."""
    command, peak = [sys.executable, *map(str, arguments)], 0
    with psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=PROJECT
    ) as process:
        while process.poll() is None:
            try:
                # Proportional sizes, so that memory which processes share counts once.
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            except psutil.Error:
                continue
            time.sleep(0.05)
        if process.returncode:
            raise RuntimeError(f"{command} failed")
        return json.loads(process.stdout.read() or "null"), peak / 1e6


def tree_of(*widths: int) -> lbrm.Hierarchy:
    return lbrm.Hierarchy.from_paths(
        [f"n{'.'.join(map(str, path[: at + 1]))}" for at in range(len(path))]
        for path in np.ndindex(widths)
    )


def guesses(tree: lbrm.Hierarchy, rows: int, seed: int = 0) -> tuple[Floats, Ints]:
    """Leaf probabilities that favour the true leaf and its branch, and the true nodes."""
    random = np.random.default_rng(seed)
    truth = random.choice(tree.leaves, rows)
    evidence = random.standard_normal((len(tree), rows), dtype=np.float32)
    evidence[tree.ancestors[truth].T.nonzero()] += 2.2
    odds = np.exp(1.5 * (tree.leaf_sets.T.astype(np.float32) @ evidence)).T
    return odds / odds.sum(axis=1, keepdims=True), truth


def imported(
    tree: lbrm.Hierarchy, probabilities: Floats, truth: Ints, parts: Ints | None = None
) -> Dataset:
    columns = Imported(tuple(range(len(tree.leaves))))
    return Dataset(tree, truth, Features.from_numbers(probabilities), parts=parts, imported=columns)


def unseen_probabilities(dataset: Dataset, folds: list[Fold]) -> Floats:
    """Each row's, from the model that has not seen it."""
    probabilities = np.zeros((len(dataset), len(dataset.hierarchy.leaves)))
    for scorer, _ in folds:
        probabilities[scorer.rows] = np.concatenate([each.leaves for each in scorer.beliefs()])
    return probabilities


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    cores = len(os.sched_getaffinity(0))
    return (
        f"{cores} cores and {memory:.0f} GB, {platform.system()}, Python "
        f"{platform.python_version()}"
    )


def write_section(page: str, name: str, text: str) -> None:
    """Replace what stands between ``<!-- name -->`` and ``<!-- end -->`` in the manual."""
    path = PROJECT / "docs" / page
    section = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.S)
    changed, found = section.subn(lambda _: text + "\n", path.read_text(encoding="utf-8"), 1)
    if not found:
        raise RuntimeError(f"{page} has no section {name}")
    path.write_text(changed, encoding="utf-8")
