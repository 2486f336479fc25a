"""Running independent tasks, on threads or on a Dask cluster, with the same results."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

from threadpoolctl import ThreadpoolController

from lbrm._utils import dask_cluster
from lbrm._utils.errors import InputError
from lbrm._utils.process_settings import SharedContext

T = TypeVar("T")

#: Called with the share of work done, from 0 to 1, and a few words. It may raise, to cancel.
Progress: TypeAlias = Callable[[float, str], None]

_BEATS_TO_HALFWAY = 12
_on_heartbeat: ContextVar[Callable[[], None] | None] = ContextVar("on_heartbeat", default=None)


@dataclass(frozen=True)
class Workers:
    """How many tasks run at once (-1: one a core), and who hears of their progress."""

    jobs: int = -1
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs == 0:
            raise InputError("the number of jobs must be 1 or more, or -1 for one a core.")

    @property
    def remote(self) -> bool:
        return dask_cluster.connected.get() is not None and self.jobs != 1

    @property
    def at_once(self) -> int:
        from joblib import cpu_count  # slow to import

        return self.jobs if self.jobs > 0 else max(1, cpu_count() + 1 + self.jobs)

    def report(self, done: float, words: str) -> None:
        if self.progress:
            self.progress(min(done, 1.0), words)

    def stage(self, start: float, end: float, prefix: str = "") -> "Workers":
        """The same workers, for a stretch of the whole job."""
        return replace(
            self,
            progress=lambda done, words: self.report(start + done * (end - start), prefix + words),
        )

    def run(self, tasks: Iterable[Callable[[], T]], total: int, words: str) -> Iterator[T]:
        """The tasks' results, in order. Tasks are drawn only as workers come free."""
        self.report(0, words)
        beats = 0

        def creep() -> None:
            nonlocal beats
            beats += 1
            self.report(beats / (beats + _BEATS_TO_HALFWAY), words)

        jobs = min(self.at_once, max(total, 1))
        hook = creep if total == 1 and self.progress and not self.remote else None
        calls = (partial(_run_task, task, hook) for task in tasks)
        if self.remote:
            results: Any = dask_cluster.run_on(dask_cluster.connected.get(), calls)
        else:
            from joblib import Parallel

            pool = Parallel(jobs, "threading", "generator", pre_dispatch="n_jobs")
            results = pool((call, (), {}) for call in calls)
        with _task_settings:
            try:
                for done, result in enumerate(results, 1):
                    self.report(done / max(total, 1), words)
                    yield result
            except BaseException as error:
                results.throw(error)  # stops the pool without its warning about unused results
                raise


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (has its own BLAS, which must be loaded to be found)

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _settings() -> Iterator[None]:
    """One BLAS thread, so that sums do not depend on ``jobs``; and no needless warnings."""
    with _blas().limit(limits=1), warnings.catch_warnings():
        # scikit-learn takes many small classes for a regression problem. Here they are classes.
        warnings.filterwarnings("ignore", "The number of unique classes is greater")
        # A blend's members stop early on purpose, and are weighed by what they then achieve.
        warnings.filterwarnings(
            "ignore", ".*(converge|iterations)", module=r"sklearn\.(svm|neural)"
        )
        yield


_task_settings = SharedContext(_settings)


def _run_task(task: Callable[[], T], on_heartbeat: Callable[[], None] | None) -> T:
    token = _on_heartbeat.set(on_heartbeat)
    try:
        with _task_settings:
            return task()
    finally:
        _on_heartbeat.reset(token)


def heartbeat() -> None:
    """A long task's sign of life. If it runs alone, the bar creeps on and it can be cancelled."""
    if report := _on_heartbeat.get():
        report()
