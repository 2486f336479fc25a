"""How often totals' intervals hold the truth, and their width: ``python -m benchmarks.totals``.

A model learns from some of a sample's rows. Each month is drawn from the others, with another mix
of classes. A team that knows the labels decides the audit, and then some lines from the top of the
queue. It needs the extra ``benchmarks``, for ``ppi_py``.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci

import lbrm
from benchmarks.measure import markdown, write_section
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.parallel import Workers
from lbrm.dataset.features import Features
from lbrm.io.options import Options
from lbrm.models.model import Model
from lbrm.project.project import Project
from lbrm.workflows.review.handing_back import hand_back

_MONTHS, _AUDIT_ROWS, _MOST_OTHER_LINES = 200, 300, 300


class World(NamedTuple):
    sample: str
    labels: int
    rows: int
    has_repeats: bool

    def __str__(self) -> str:
        repeats = "with repeats" if self.has_repeats else "all different"
        return f"{self.sample}, {self.labels:,} labels; {self.rows:,} rows, {repeats}"


WORLDS = (
    World("diagnoses", 4_000, 2_500, False),
    World("diagnoses", 4_000, 5_000, True),
    World("diagnoses", 250, 2_500, False),
    World("foods", 1_500, 5_000, True),
    World("foods", 200, 5_000, True),
)


class _Memorised(Model):
    """A model's own outputs for the rows from which every month is drawn, worked out once."""

    def __init__(self, study: lbrm.Study, pool: Features) -> None:
        hashes = self._hashes(pool)
        self._known = pd.Index(hashes[~hashes.duplicated()])
        self._kept = study.model.outputs(study.hierarchy, pool)[~hashes.duplicated()]

    @staticmethod
    def _hashes(features: Features) -> "pd.Series[int]":
        return pd.util.hash_pandas_object(features.frame(), index=False)

    def _outputs(self, hierarchy: lbrm.Hierarchy, features: Features) -> Floats:
        return self._kept[[self._known.get_loc(each) for each in self._hashes(features)]]


def _month(world: World, tree: lbrm.Hierarchy, labels: Ints, random: Any) -> Ints:
    """Each top branch is a few times commoner or rarer. With repeats, rows follow Zipf's law."""
    chances = random.lognormal(0, 0.7, len(tree))[tree.cut(labels, 1)]
    if world.has_repeats:
        chances /= 10 + random.permutation(len(labels))
    return random.choice(len(labels), world.rows, world.has_repeats, chances / chances.sum())


def _baselines(truth: Floats, guess: Floats, audit: Ints) -> dict[str, Any]:
    """Rows × nodes. The audit alone gets Wald's interval, which is the narrowest in use."""
    share, others = truth[audit].mean(axis=0), np.setdiff1d(np.arange(len(truth)), audit)
    margin = 1.96 * np.sqrt(share * (1 - share) / len(audit))
    ends = [
        ppi_mean_ci(truth[audit, node], guess[audit, node], guess[others, node], alpha=0.05)
        for node in range(truth.shape[1])
    ]
    return {"alone": (share - margin, share + margin), "ppi_py": np.array(ends)[:, :, 0].T}


def _intervals(world: World, months: int) -> Iterator[pd.DataFrame]:
    data = lbrm.read(world.sample)
    tree, order = data.hierarchy, np.random.default_rng(0).permutation(len(data))
    study = lbrm.study(data.take(np.sort(order[: world.labels])))
    pool = data.take(np.sort(order[world.labels :]))
    study = replace(study, policy=study.choose(), model=_Memorised(study, pool.features))
    frame, paths = pool.features.frame(), tree.paths[pool.labels]
    every_truth = tree.ancestors[pool.labels].toarray()[:, 1:]
    every_guess = study.model.beliefs(tree, pool.features).mass[:, 1:]
    for seed in range(months):
        random = np.random.default_rng(seed)
        rows, project = _month(world, tree, pool.labels, random), Project.in_memory(study)
        batch = frame.iloc[rows].assign(source=rows).reset_index(drop=True)
        queue = lbrm.review(project, batch, audit=_AUDIT_ROWS, seed=seed, cumulative=False)
        done = queue[: queue["audit"].sum() + random.integers(_MOST_OTHER_LINES)]
        hand_back(project, [done.assign(decision=paths[done["source"]])], Options(), Workers(), [])
        found = lbrm.totals(project).table  # type: ignore[arg-type]
        audit = np.argsort(project.batches.identities(project.batches.named(None))["order"])
        truth = every_truth[rows]
        methods = _baselines(truth, every_guess[rows], audit[:_AUDIT_ROWS])
        shares = truth.mean(axis=0)
        for method, (low, high) in (methods | {"ours": (found["low"], found["high"])}).items():
            is_covered = (low - 1e-9 <= shares) & (shares <= high + 1e-9)
            yield found[["class", "depth"]].assign(
                method=method, holds=is_covered, width=high - low
            )


def main(months: int = _MONTHS) -> None:
    lines = []
    for world in WORLDS:
        table = pd.concat(_intervals(world, months))
        top = table[table["depth"] == 1]
        widths = top.groupby("method")["width"].mean()
        for method, name in (
            ("ours", "`lbrm totals`"),
            ("ppi_py", "`ppi_py`"),
            ("alone", "The audit"),
        ):
            own, branches = table[table["method"] == method], top[top["method"] == method]
            worst = branches.groupby("class")["holds"].mean().min()
            figures = own["holds"].mean(), worst, widths[method] / widths["alone"]
            lines.append(
                [str(world) if method == "ours" else "", name, *map("{:.2f}".format, figures)]
            )
            print(*lines[-1], sep=" | ", flush=True)
    if months == _MONTHS:
        header = "Months", "Method", "All classes", "Worst top branch", "Width"
        write_section("results.md", "totals", markdown(header, lines))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
