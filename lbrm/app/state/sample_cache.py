"""The samples' studies, which all visitors share."""

import threading
from functools import partial
from typing import Any

from lbrm._utils.parallel import Workers
from lbrm.app.state.jobs import Job
from lbrm.dataset.dataset import Dataset
from lbrm.dataset.split import Split
from lbrm.io.samples import read_sample
from lbrm.studies.study import Study
from lbrm.studies.training import build_study

_MOST_KEPT = 6
_kept: dict[tuple[str, str], Job[Study]] = {}  # the least recently asked for first
_lock = threading.Lock()


def sample_job(sample: str, model: str, wanted_by: Any) -> Job[Study]:
    """Visitors who ask for the same sample and model wait for one training."""
    with _lock:
        job = _kept.pop((sample, model), None)
        if job is None or not job.join(wanted_by):
            job = Job(partial(_train, sample, model), wanted_by)
        _kept[sample, model] = job
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
        return job


def _train(sample: str, model: str, workers: Workers) -> Study:
    workers.report(0, "Reading the rows")
    return trained(read_sample(sample), model, 0, None, workers)


def trained(
    dataset: Dataset, model: str, seed: int, split: Split | None, workers: Workers
) -> Study:
    """With all that Explore needs first, so that it is part of the wait that shows progress."""
    study = build_study(dataset, model, seed, workers.stage(0, 0.95), split)
    study.validation.prepare(study.rules(), workers.stage(0.95, 1))
    return study
