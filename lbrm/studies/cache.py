"""What has been computed from a study, kept for as long as the study lives."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def put(self, key: Hashable, value: object) -> None:
        self._values.setdefault(key, value)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Two threads may both compute a missing value, but both get the one that is kept."""
        if key not in self._values:
            self.put(key, compute())
        return self._values[key]
