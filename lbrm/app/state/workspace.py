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
from lbrm.io.samples import SAMPLES
from lbrm.studies.file import read_study, write_study
from lbrm.studies.study import Study

OPENED = "opened"

#: Set by ``lbrm app``, from STUDY and --workspace.
opening_study: Study | None = None
opening_project: Path | None = None
folder: Path | None = None
#: By a study's file, why its last changes are not in it.
failures: dict[Path | None, str] = {}

_unwritten: dict[Path, list[Callable[[Study], Study]]] = {}
_lock = threading.Lock()
# Writing a large study takes seconds, which no click should wait for.
_writer = ThreadPoolExecutor(1)


def register(study: Study) -> str:
    """A new id for a study, under which it is also saved if there is a folder."""
    key = secrets.token_hex(4)
    if folder:
        key = f"{as_file_name(study.dataset.card.name)}-{key}"
        _write(folder / f"{key}.lbrm", study)
    return key


def as_file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", PurePath(name).stem).strip("-")[:60]


def update(file: Path | None, change: Callable[[Study], Study]) -> None:
    """Change a study's file, if it has one. The rest stays as whoever changed it last left it."""
    if file:
        with _lock:
            _unwritten.setdefault(file, []).append(change)
        _writer.submit(_write_changes, file)


def flush() -> None:
    """Wait until every change so far is written."""
    _writer.submit(lambda: None).result()


def _write_changes(file: Path) -> None:
    with _lock:
        changes = _unwritten.pop(file, [])
    if not (changes and file.exists()):
        return
    try:
        study = read_study(file)
        for change in changes:
            study = change(study)
        _write(file, study)
        failures.pop(file, None)
    except (InputError, OSError, MemoryError) as error:
        failures[file] = error.message if isinstance(error, InputError) else repr(error)
        with _lock:  # they are tried again with the next change
            _unwritten[file] = changes + _unwritten.get(file, [])


def _write(file: Path, study: Study) -> None:
    with atomic(file) as stream:
        write_study(study, study.policy or study.choose(), stream, rows=True)


def files() -> dict[str, Path]:
    """By id, which is the name without its ending, unless that is a sample's."""
    found = sorted(folder.glob("*.lbrm")) if folder else []
    return {path.name if path.stem in (*SAMPLES, OPENED) else path.stem: path for path in found}


def listed() -> dict[str, str]:
    """Each study's id and name."""
    names = {OPENED: opening_study.dataset.card.name} if opening_study else {}
    return names | {key: path.stem for key, path in files().items()}


def load(key: str) -> Study:
    """``key`` must be `listed`."""
    if key == OPENED and opening_study:
        return opening_study
    flush()
    return _read(file := files()[key], file.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _read(path: Path, modified: int) -> Study:
    return read_study(path)
