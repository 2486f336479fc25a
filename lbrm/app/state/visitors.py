"""The server's visitors, by the key that their browser keeps. Those who stay away are forgotten."""

import gc
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import psutil

from lbrm._utils import limits
from lbrm._utils.errors import InputError
from lbrm.app.state.projects import private_folder
from lbrm.app.state.visitor import Visitor

KEEP_SECONDS = float(os.environ.get("LBRM_KEEP_SECONDS", 3600))
MOST_VISITORS = 200
MOST_BYTES = psutil.virtual_memory().total // 4
# Streamlit would keep a closed tab's session until another closes, so it is closed here.
_SESSION_SECONDS = min(60.0, KEEP_SECONDS)


@dataclass
class _Entry:
    visitor: Visitor
    seen: float = 0.0
    #: When each of the visitor's tabs was last connected, by its session's id.
    sessions: dict[str, float] = field(default_factory=dict)


class Visitors:
    def __init__(
        self,
        is_connected: Callable[[str], bool],
        close_session: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._is_connected, self._close_session, self._clock = is_connected, close_session, clock
        self._entries: dict[str, _Entry] = {}
        self._lock = threading.RLock()

    def visit(self, key: str, session: str) -> Visitor:
        with self._lock:
            if not (entry := self._entries.get(key)):
                entry = self._entries[key] = _Entry(Visitor(private_folder=private_folder(key)))
            entry.seen = entry.sessions[session] = self._clock()
            return entry.visitor

    def require_room(self, n_bytes: int) -> None:
        """For something new, if need be by forgetting those who have left."""
        with self._lock:
            if self._trim(n_bytes):
                return
            for entry in self._entries.values():
                entry.visitor.free_memory(self._is_connected)
        if not self._trim(n_bytes):
            raise InputError(
                f"the server keeps at most {limits.size(MOST_BYTES)} for all its visitors, and is "
                "full. Remove a study or a file of yours, or try again later."
            )

    def sweep(self) -> None:
        now, before = self._clock(), len(self._entries)
        with self._lock:
            for key, entry in list(self._entries.items()):
                for session, seen in list(entry.sessions.items()):
                    if self._is_connected(session):
                        entry.seen = entry.sessions[session] = now
                    elif now - seen >= _SESSION_SECONDS:
                        self._close_session(session)
                        del entry.sessions[session]
                if now - entry.seen >= KEEP_SECONDS:
                    self._forget(key)
            self._trim(0)
        if len(self._entries) < before:
            gc.collect()  # studies and their sources refer to each other

    def sweep_forever(self) -> None:
        while True:
            time.sleep(min(5.0, KEEP_SECONDS / 4))
            self.sweep()

    def _trim(self, wanted: int) -> bool:
        """Whether the limits hold, once the visitors who left longest ago are forgotten."""
        with self._lock:
            sizes = {key: entry.visitor.size for key, entry in self._entries.items()}
            for key in sorted(sizes, key=lambda key: self._entries[key].seen):
                too_many = len(sizes) > MOST_VISITORS
                too_large = sizes[key] and sum(sizes.values()) + wanted > MOST_BYTES
                is_here = any(map(self._is_connected, self._entries[key].sessions))
                if (too_many or too_large) and not is_here:
                    self._forget(key)
                    del sizes[key]
            return sum(sizes.values()) + wanted <= MOST_BYTES

    def _forget(self, key: str) -> None:
        entry = self._entries.pop(key)
        entry.visitor.cancel()
        for session in entry.sessions:
            self._close_session(session)
