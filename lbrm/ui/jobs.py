"""Long work, on a thread of its own, which ends once nobody wants its result."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar
from weakref import WeakSet

from lbrm.base.parallel import Workers

T = TypeVar("T")


class AbandonedError(Exception):
    """Nobody wants the result any more."""


class Job(Generic[T]):
    """Whoever wants it is held weakly, so a session that goes away stops its own work."""

    def __init__(self, work: Callable[[Workers], T], wanted_by: object) -> None:
        self.progress = (0.0, "Starting")
        self._wanted_by = WeakSet([wanted_by])
        self._abandoned = False
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._error: Exception | None = None
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Workers], T]) -> None:
        try:
            self._result = work(Workers(progress=self._report))
        except Exception as error:
            self._error = error
        finally:
            self._ended.set()

    def _report(self, done: float, words: str) -> None:
        self.progress = (done, words)
        with self._lock:
            self._abandoned = not self._wanted_by
        if self._abandoned:
            raise AbandonedError

    def join(self, who: object) -> bool:
        """Want it too. False if it is too late, and the work must be started anew."""
        with self._lock:
            if self._abandoned or self._error:
                return False
            self._wanted_by.add(who)
            return True

    def leave(self, who: object) -> None:
        with self._lock:
            self._wanted_by.discard(who)

    def ends_within(self, seconds: float) -> bool:
        return self._ended.wait(seconds)

    def result(self) -> T:
        self._ended.wait()
        if self._error:
            raise self._error
        return self._result
