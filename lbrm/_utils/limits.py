"""How much input is accepted, and the check that work fits in memory."""

from pathlib import Path

import psutil

from lbrm._utils.errors import InputError

FILE_BYTES = 1 << 30  # Parquet is read in pieces, and has no such limit
UNPACKED_BYTES = 1 << 30
HIERARCHY_BYTES = 64 << 20
ZIP_BYTES = 20 << 30
PICTURES = 200_000
PICTURE_BYTES = 50 << 20
PICTURE_PIXELS = 80_000_000
ROWS = 10_000_000
COLUMNS = 100_000
NODES = 200_000
DEPTH = 100
ANCESTOR_LINKS = 25_000_000  # pairs of a node and an ancestor; only a dense DAG gets here
#: The advice for a hierarchy that is past a limit.
PRUNE = "Keep only the part of the hierarchy that the labels use."

#: Rows × columns that are scored at once. Results do not depend on it.
CHUNK_CELLS = 4_000_000
#: The most rows × columns of probabilities that a study keeps, in memory or in its file.
KEPT_CELLS = 50_000_000

_CONTAINER_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")


def size(n_bytes: float) -> str:
    """
    >>> size(3 << 29), size(5 << 20), size(900)
    ('1.5 GB', '5.0 MB', '0.9 kB')
    """
    for unit, shift in (("GB", 30), ("MB", 20)):
        if n_bytes >= 1 << shift:
            return f"{n_bytes / (1 << shift):,.1f} {unit}"
    return f"{n_bytes / 1024:.1f} kB"


def at_most(found: int, limit: int, what: str, mend: str) -> None:
    """Refuse a count that is past its limit."""
    if found > limit:
        raise InputError(f"there are more than {limit:,} {what}, which is the limit. {mend}")


def free_memory() -> int:
    """Bytes that this process could still use, within its container's limit if it has one."""
    free = psutil.virtual_memory().available
    for name in _CONTAINER_LIMITS:
        path = Path("/sys/fs/cgroup", name)
        if path.exists() and (limit := path.read_text().strip()).isdigit():
            free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return int(free)


def require_memory(n_bytes: float, work: str, way_out: str) -> None:
    """Refuse work beforehand rather than let the kernel end it."""
    if n_bytes > (free := free_memory()):
        raise InputError(
            f"{work} needs about {size(n_bytes)} of memory, and {size(free)} is free. {way_out}"
        )
