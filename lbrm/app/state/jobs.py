"""Long work, on a thread of its own, which ends once nobody wants its result."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from lbrm._utils.parallel import Workers

T = TypeVar("T")


class AbandonedError(Exception):
    """Nobody wants the result any more."""


class Job(Generic[T]):
    """Whoever wants it is held weakly, so a visitor who goes away stops their own work."""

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


class Task(Generic[T]):
    """Work that may be done again. Its last result stays until a new one is complete."""

    def __init__(self) -> None:
        self.job: Job[T] | None = None
        self.result: T | None = None
        self.error: Exception | None = None
        #: What the job was started for.
        self.inputs: object = None

    def start(self, work: Callable[[Workers], T], inputs: object = None) -> None:
        self.follow(Job(work, self), inputs)

    def follow(self, job: Job[T], inputs: object = None) -> None:
        if job is not self.job:
            self.cancel()
        self.job, self.error, self.inputs = job, None, inputs

    def cancel(self) -> None:
        if job := self.job:
            job.leave(self)
        self.job = None

    def is_running(self, patience: float = 0.0) -> bool:
        """If the job has ended, this takes over its result or its error."""
        job = self.job
        if job is None or not job.ends_within(patience):
            return job is not None
        self.job = None
        try:
            self.result = job.result()
        except Exception as error:
            self.error = error
        return False


class Tasks(defaultdict[str, Task[Any]]):
    """By name."""

    def __init__(self) -> None:
        super().__init__(Task)

    def cancel(self) -> None:
        for task in list(self.values()):
            task.cancel()
