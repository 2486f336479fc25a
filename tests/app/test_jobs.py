import gc
import threading

import pytest

from lbrm.app.state import sample_cache
from lbrm.app.state.jobs import AbandonedError, Job


class Visitor:
    pass


def test_work_goes_on_while_anyone_wants_it_and_no_longer():
    first, second, proceed, reported = (
        Visitor(),
        Visitor(),
        threading.Semaphore(0),
        threading.Semaphore(0),
    )

    def work(workers):
        while proceed.acquire():
            workers.report(0.5, "Working")
            reported.release()

    job = Job(work, first)
    assert job.join(second)
    job.leave(first)
    proceed.release()
    assert reported.acquire(timeout=30)
    del second
    gc.collect()
    proceed.release()
    with pytest.raises(AbandonedError):
        job.result()
    assert not job.join(first)


def test_the_cache_shares_studies_and_forgets_old_ones(monkeypatch):
    monkeypatch.setattr(sample_cache, "_kept", {})
    monkeypatch.setattr(sample_cache, "_train", lambda *_: object())
    first = sample_cache.sample_job("foods", "linear", visitor := Visitor())
    assert sample_cache.sample_job("foods", "linear", visitor) is first
    for other in range(10):
        sample_cache.sample_job(str(other), "linear", visitor)
    assert sample_cache.sample_job("foods", "linear", visitor) is not first
