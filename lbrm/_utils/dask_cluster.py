"""Running tasks on a Dask cluster, and noticing when it can no longer run them."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any, TypeVar

from lbrm._utils.errors import InputError, quote
from lbrm._utils.version import VERSION

T = TypeVar("T")

CONNECT_SECONDS = 4
#: How long there may be no worker, since Dask restarts one that has died.
NO_WORKER_SECONDS = 20
_PACKAGE = "lbrm"

connected: ContextVar[Any] = ContextVar("connected", default=None)


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Send the training, repeated runs and scoring of a ``with`` block to a Dask scheduler.

    It needs the extra ``dask``, and the same release on every worker. Results do not change.

    :param address: the address of a scheduler whose workers are running.

    >>> import lbrm
    >>> from distributed import LocalCluster
    >>> rows = lbrm.read([[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20)
    >>> here = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    >>> with LocalCluster(n_workers=1, processes=False, **here) as local:
    ...     with lbrm.cluster(local.scheduler_address):
    ...         study = lbrm.study(rows, model="linear")
    """
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a scheduler needs Dask. Install it with pip install ".[dask]".') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {quote(address)}. Start one with “dask scheduler”, "
            "or work on this machine."
        ) from None
    with client:
        _check_workers(client, address)
        token = connected.set(client)
        try:
            yield
        finally:
            connected.reset(token)


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise InputError(
            f"the scheduler at {quote(address)} has no workers. Start one with “dask worker”."
        ) from None
    for worker, fault in client.run(_release_check()).items():
        _refuse_if_faulty(worker, fault)


def _release_check() -> Callable[[], str]:
    """A function that says what is wrong with the lbrm of the worker that runs it; mostly "".

    A local function travels whole, and so needs no lbrm to arrive.
    """
    package, wanted = _PACKAGE, VERSION

    def fault() -> str:
        try:
            release = import_module(f"{package}._utils.version").VERSION
            import_module(f"{package}.studies.training")
        except Exception as error:  # a broken installation fails in any way
            return f"cannot import lbrm ({error})"
        return "" if release == wanted else f"has lbrm {release}, and this machine has {wanted}"

    return fault


def _refuse_if_faulty(worker: str, fault: str) -> None:
    if fault:
        raise InputError(
            f"the Dask worker at {quote(worker)} {fault}. Install the same release wherever a "
            "worker runs."
        )


def run_on(client: Any, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
    """In order. Data travels inside each task, where Dask can send it again if a worker dies."""
    from distributed import KilledWorker, get_worker
    from distributed.protocol.pickle import dumps, loads

    check = _release_check()

    def run_checked(task: bytes) -> tuple[str, str, Any]:
        """A worker may join at any time, so each task checks its own before it is unpacked."""
        fault = check()
        return get_worker().address, fault, None if fault else loads(task)()

    waiting: deque[Any] = deque()
    try:
        ahead = 2 * sum(client.nthreads().values())
        for task in tasks:
            waiting.append(client.submit(run_checked, dumps(task), pure=False))
            if len(waiting) > ahead:
                yield _result(client, waiting.popleft())
        while waiting:
            yield _result(client, waiting.popleft())
    except KilledWorker:
        raise InputError(
            "a task has ended several Dask workers, most likely for lack of memory. Give them "
            "more, or work on this machine."
        ) from None
    except (OSError, CancelledError):
        raise InputError(
            "the Dask scheduler no longer answers. Start it again, or work on this machine."
        ) from None


def _result(client: Any, future: Any) -> Any:
    last_worker = time.monotonic()
    while time.monotonic() - last_worker < NO_WORKER_SECONDS:
        with suppress(TimeoutError):
            worker, fault, result = future.result(timeout=1)
            _refuse_if_faulty(worker, fault)
            return result
        if client.status != "running":
            raise ConnectionError
        if client.nthreads():
            last_worker = time.monotonic()
    raise InputError(
        f"the Dask cluster has had no worker for {NO_WORKER_SECONDS} seconds. Start one with "
        "“dask worker”, and try again."
    )
