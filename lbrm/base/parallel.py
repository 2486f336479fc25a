"""Running independent tasks, on threads or on a Dask cluster, with the same results."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from lbrm.base.errors import InputError, quote
from lbrm.base.process_settings import SharedContext

T = TypeVar("T")

#: Called with the share of work done, from 0 to 1, and a few words. It may raise, to cancel.
Progress: TypeAlias = Callable[[float, str], None]

_CONNECT_SECONDS = 4
_on_cluster = ContextVar("on_cluster", default=False)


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
        return _on_cluster.get() and self.jobs != 1

    @property
    def at_once(self) -> int:
        return self.jobs if self.jobs > 0 else max(1, joblib.cpu_count() + 1 + self.jobs)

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
        # Data travels inside each task, where Dask can send it again if a worker dies.
        calls: Iterator[Any] = ((partial(_run_task, task), (), {}) for task in tasks)
        if self.remote:
            pool = joblib.Parallel(-1, return_as="generator", batch_size=1)
        else:
            jobs = min(self.at_once, max(total, 1))
            pool = joblib.Parallel(jobs, "threading", "generator", pre_dispatch="n_jobs")
        with _task_settings:
            results = pool(calls)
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


def _run_task(task: Callable[[], T]) -> T:
    with _task_settings:
        return task()


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Inside this block, training, repeated runs and scoring go to a Dask scheduler."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a scheduler needs Dask. Install it with pip install ".[dask]".') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {quote(address)}. Start one with “dask scheduler”, "
            "or work on this machine."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler at {quote(address)} has no workers. Start one with “dask worker”."
            ) from None
        token = _on_cluster.set(True)
        try:
            with joblib.parallel_config(backend="dask", client=client):
                yield
        finally:
            _on_cluster.reset(token)
