"""What has been computed from a study."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

# Several for each rule. Users' prices make any number of keys, so the least recently used go.
_MOST_KEPT = 128
_lock = threading.Lock()


class Cache:
    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def put(self, key: Hashable, value: T) -> T:
        """Gives the value that is kept, which is an earlier one if two threads computed it."""
        with _lock:
            kept = self._values[key] = self._values.pop(key, value)
            if len(self._values) > _MOST_KEPT:
                del self._values[next(iter(self._values))]
        return kept

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        value = self._values.get(key)
        return self.put(key, compute() if value is None else value)
