"""``python -m benchmarks.screening``: how well a screening finds planted faults, and in what time.

It writes into docs/screening.md. It needs cleanlab, which is a peer and no dependency: install that
in a folder of its own, and put the folder on PYTHONPATH.
"""

import time
from dataclasses import replace
from statistics import mean

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores

import lbrm
from benchmarks.measure import markdown, unseen_probabilities, write_section
from lbrm._utils.arrays import Ints
from lbrm._utils.parallel import Workers
from lbrm.workflows.screening.edits import Draft
from lbrm.workflows.screening.predictions import Fold, out_of_fold
from lbrm.workflows.screening.result import Screening, screen_folds

_SEEDS = (0, 1, 2)
_SWAPPED_SHARE, _MOVED, _LISTED = 0.05, 5, 10
_SAMPLES = ("diagnoses", "foods")
_SCORES = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")


def _timed_screening(dataset: lbrm.Dataset, seed: int) -> tuple[Screening, list[Fold], float]:
    """With the CPU time of all of it, the first training included, over that training's."""
    start = time.process_time()
    study = lbrm.study(dataset, seed=seed, jobs=1)
    training = time.process_time() - start
    folds = out_of_fold(study, Workers(1))
    found = screen_folds(study, folds, Workers(1))
    return found, folds, (time.process_time() - start) / training


def _swapped(dataset: lbrm.Dataset, seed: int) -> tuple[lbrm.Dataset, Ints]:
    """Some random rows get any other leaf."""
    random, leaves = np.random.default_rng(seed), dataset.hierarchy.leaves
    rows = random.choice(len(dataset), round(_SWAPPED_SHARE * len(dataset)), replace=False)
    places = np.searchsorted(leaves, dataset.labels)
    places[rows] += random.integers(1, len(leaves), len(rows))
    return replace(dataset, labels=leaves[places % len(leaves)]), rows


def _swap_run(name: str, seed: int) -> list[float]:
    dataset, swapped = _swapped(lbrm.read(name), seed)
    found, folds, ratio = _timed_screening(dataset, seed)
    given = (
        np.searchsorted(dataset.hierarchy.leaves, dataset.labels),
        unseen_probabilities(dataset, folds),
    )
    lists = [
        found.suspects["row"].to_numpy(),
        *(np.argsort(get_label_quality_scores(*given, method=each)) for each in _SCORES),
        find_label_issues(*given, return_indices_ranked_by=_SCORES[0], n_jobs=1),
    ]
    shares = [np.isin(rows[: len(swapped)], swapped).sum() / len(swapped) for rows in lists]
    print(name, seed, np.round(shares, 3), f"{ratio:.2f}", flush=True)
    return [*shares, ratio]


def _suspects() -> str:
    runs = {name: np.array([_swap_run(name, seed) for seed in _SEEDS]) for name in _SAMPLES}
    ways = [
        "`lbrm audit`",
        *(f"cleanlab’s scores, `{each}`" for each in _SCORES),
        "cleanlab’s `find_label_issues`",
    ]
    rows = []
    for at, way in enumerate(ways):
        shares = (each[:, at] for each in runs.values())
        rows.append([way, *(f"{x.mean():.3f} ({x.min():.3f} to {x.max():.3f})" for x in shares)])
    rows.append(["Time, in trainings", *(f"{x[:, -1].mean():.1f}" for x in runs.values())])
    return markdown(("", *runs), rows)


def _move_run(seed: int) -> int:
    """Each leaf goes beside the leaves of some other top-level branch."""
    dataset, random = lbrm.read("foods"), np.random.default_rng(seed)
    tree, draft = dataset.hierarchy, Draft.of(dataset.hierarchy)
    moved, parents = (
        random.choice(tree.leaves, _MOVED, False),
        np.unique(tree.main_parents[tree.leaves]),
    )
    for leaf in moved:
        elsewhere = parents[tree.shared_ancestors(parents, np.full(len(parents), leaf)) == 1]
        parent = random.choice(elsewhere[draft.is_kept[elsewhere]])
        draft = draft.move(int(draft.numbers[leaf]), int(draft.numbers[parent]))
    dataset = replace(dataset, hierarchy=draft.hierarchy, labels=draft.numbers[dataset.labels])
    listed = lbrm.audit(dataset, seed=seed).misplaced["class"].head(_LISTED)
    hits = int(listed.isin(draft.hierarchy.paths[draft.numbers[moved]]).sum())
    print("moved", seed, hits, flush=True)
    return hits


def _misplaced() -> str:
    hits = [_move_run(seed) for seed in range(6)]
    return (
        f"Of five moved leaves, the first ten held **{mean(hits):.1f}** on average over "
        f"{len(hits)} draws, and at least {min(hits)}."
    )


def main() -> None:
    for name, measure in (("suspects", _suspects), ("misplaced", _misplaced)):
        write_section("screening.md", name, measure())


if __name__ == "__main__":
    main()
