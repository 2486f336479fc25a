"""Studies that all visitors see: the one that the server was started with, and a folder's."""

import re
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path, PurePath

from lbrm._utils.atomic import atomic
from lbrm._utils.errors import InputError
from lbrm.studies.file import read_study, write_study
from lbrm.studies.study import Study

OPENED = "opened"

#: Set by ``lbrm app``, from STUDY and --workspace.
opening_study: Study | None = None
folder: Path | None = None
#: By a study's id, why its last changes are not in its file.
failures: dict[str, str] = {}

_unwritten: dict[str, list[Callable[[Study], Study]]] = {}
_lock = threading.Lock()
# Writing a large study takes seconds, which no click should wait for.
_writer = ThreadPoolExecutor(1)


def register(study: Study) -> str:
    """A new id for a study, under which it is also saved if there is a folder."""
    key = secrets.token_hex(4)
    if folder:
        name = re.sub(r"[^\w-]+", "-", PurePath(study.dataset.card.name).stem).strip("-")[:60]
        _write(key := f"{name}-{key}", study)
    return key


def holds(key: str) -> bool:
    return bool(folder) and _path(key).exists()


def update(key: str, change: Callable[[Study], Study]) -> None:
    """Change a study's file, if it has one. The rest stays as whoever changed it last left it."""
    if holds(key):
        with _lock:
            _unwritten.setdefault(key, []).append(change)
        _writer.submit(_write_changes, key)


def flush() -> None:
    """Wait until every change so far is written."""
    _writer.submit(lambda: None).result()


def _write_changes(key: str) -> None:
    with _lock:
        changes = _unwritten.pop(key, [])
    if not (changes and holds(key)):
        return
    try:
        study = read_study(_path(key))
        for change in changes:
            study = change(study)
        _write(key, study)
        failures.pop(key, None)
    except (InputError, OSError, MemoryError) as error:
        failures[key] = error.message if isinstance(error, InputError) else repr(error)
        with _lock:  # they are tried again with the next change
            _unwritten[key] = changes + _unwritten.get(key, [])


def _write(key: str, study: Study) -> None:
    with atomic(_path(key)) as stream:
        write_study(study, study.policy or study.choose(), stream, rows=True)


def _path(key: str) -> Path:
    assert folder
    return folder / f"{key}.lbrm"


def listed() -> dict[str, str]:
    """Each study's id and name."""
    names = {OPENED: opening_study.dataset.card.name} if opening_study else {}
    return names | {
        path.stem: path.stem for path in sorted(folder.glob("*.lbrm") if folder else ())
    }


def load(key: str) -> Study:
    """``key`` must be `listed`."""
    if key == OPENED and opening_study:
        return opening_study
    flush()
    return _read(_path(key), _path(key).stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(path: Path, modified: int) -> Study:
    return read_study(path)
