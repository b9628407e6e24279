"""Stop before memory runs out: FLINT would abort the process, and the kernel would kill it."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from exactdepth2 import limits
from exactdepth2.errors import LimitError

_SECONDS_BETWEEN_LOOKS = 0.02
_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_CGROUP_NAMES = {
    "": ("memory.max", "anon", "shmem"),
    "memory": ("memory.limit_in_bytes", "total_rss", "total_shmem"),
}
"""By controller, for versions 2 and 1: the file with the limit, and the counts of what is used."""

_next_look = 0.0
_last_size = sys.maxsize


class NoRoom(LimitError):
    """A step was refused before it changed anything, for lack of memory or of blocks."""


def require_memory(needed_later: int = 0) -> None:
    """Call this between the steps of long work. It costs next to nothing.

    Only a process that has grown since the last look is refused. Memory that Python has freed
    still counts as used, and other work must be free to use it again.
    """
    global _next_look, _last_size
    if time.monotonic() < _next_look:
        return
    size = psutil.Process().memory_info().rss
    has_grown, _last_size = size > _last_size, size
    _next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
    if has_grown:
        left, limit = room()
        if left < limits.memory_reserve(size) + needed_later:
            raise NoRoom(
                f"memory is running out: {size / 1e6:,.0f} MB are in use, and {limit} leaves "
                f"{max(left, 0) / 1e6:,.0f} MB",
                "allow more, or use a smaller d, fewer columns or fewer rows",
            )


def require_room_for_numpy() -> None:
    """Call this before NumPy may be loaded. Short of memory, its BLAS exits with status 1."""
    if "numpy" not in sys.modules:
        left, limit = room()
        if left < limits.NUMPY_BYTES:
            raise NoRoom(
                f"a search needs {limits.NUMPY_BYTES / 1e6:,.0f} MB of memory to start, and "
                f"{limit} leaves {max(left, 0) / 1e6:,.0f} MB",
                "allow more",
            )


def room() -> tuple[int, str]:
    """The bytes that this process can still take, and the limit that says so."""
    return min([(psutil.virtual_memory().available, "the machine"), *_ulimits(), *_cgroups()])


def _ulimits() -> Iterator[tuple[int, str]]:
    if sys.platform == "linux":  # other systems lack these limits, or do not enforce them
        process = psutil.Process()
        used = process.memory_info()
        sizes = {"v": (psutil.RLIMIT_AS, used.vms), "d": (psutil.RLIMIT_DATA, used.data)}
        for flag, (limit, size) in sizes.items():
            if (most := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
                yield most - size, f"ulimit -{flag}"


def _cgroups() -> Iterator[tuple[int, str]]:
    """Docker and Slurm set these, on the process's own group or on one above it.

    Cached files are not counted as used, because the kernel drops them before it kills. Shared
    memory is, because it cannot.
    """
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, path = line.split(":", 2)
        if names := _CGROUP_NAMES.get(controllers):
            group = Path(path.lstrip("/"))
            for folder in (_CGROUPS / controllers / each for each in (group, *group.parents)):
                with suppress(OSError, ValueError):  # no such file, or the limit is "max"
                    most = int((folder / names[0]).read_text())
                    counts = map(str.split, (folder / "memory.stat").read_text().splitlines())
                    used = sum(int(count) for name, count in counts if name in names[1:])
                    yield most - used, "the cgroup's limit"
