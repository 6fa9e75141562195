"""What this machine has to offer, and threads to use it."""

import os
import shutil
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice, product
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from .progress import Advance

Task = TypeVar("Task")
Result = TypeVar("Result")
Held = dict[Any, Any]
"""What a process keeps between one visit and the next."""

_CGROUP = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_MEMORY_FILES = (
    ("memory.max", "memory.current", "file", "shmem"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_cache", "total_shmem"),
)
_SAFE_SHARE = 0.8
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # of mallopt
_LARGEST_KEPT = 1 << 25  # bytes, which is as far as glibc goes by itself


class Resources(NamedTuple):
    """The processes that run a solve's tasks."""

    threads: int
    """Of each."""
    cores: int
    """Of all."""
    memory: int
    """What each may safely use."""
    sharers: int = 1
    """How many are on this machine, and so share `--memory`."""


def _groups(controller: str) -> Iterator[Path]:
    """The control groups whose limits bind us, in either version of them."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(name.lstrip("/"))
                yield from (_CGROUP / controllers / path for path in (own, *own.parents))


def cores() -> int:
    """The cores that this process may use."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for group in _groups("cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                count = min(count or 1, -(-quota // period)) if quota > 0 else count
    return count or 1


def free_memory() -> int:
    import psutil

    free = psutil.virtual_memory().available
    for group, (limit, used, cached, shared) in product(_groups("memory"), _MEMORY_FILES):
        with suppress(OSError, ValueError, KeyError):
            left = int((group / limit).read_text())
            free = min(free, left)
            counts = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
            # Files in a tmpfs count as cache, but cannot be dropped.
            droppable = int(counts[cached]) - int(counts.get(shared, 0))
            free = min(free, left - int((group / used).read_text()) + droppable)
    return free


def safe_memory() -> int:
    """The default of `--memory`."""
    return int(free_memory() * _SAFE_SHARE)


def resident_memory() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def trim() -> None:
    """Hand back to the system what glibc keeps of freed memory."""
    import ctypes

    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def keep_freed_memory() -> None:
    """Dask's workers have glibc hand back each freed array, and then fault its pages in again."""
    import ctypes

    with suppress(OSError, AttributeError, TypeError):
        library = ctypes.CDLL(None)
        library.mallopt(_MMAP_THRESHOLD, _LARGEST_KEPT)
        library.mallopt(_TRIM_THRESHOLD, 2 * _LARGEST_KEPT)


def free_disk(folder: Path, memory: int = 0) -> int:
    """Bytes free where `folder` is, or would be, for a job that also takes so much memory."""
    folder = folder.absolute()
    place = next(path for path in (folder, *folder.parents) if path.exists())
    free = shutil.disk_usage(place).free
    if _is_in_memory(place.resolve()):
        return max(0, min(free, free_memory() - memory))
    return free


@cache
def _is_in_memory(place: Path) -> bool:
    import psutil

    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((kinds[path] for path in (place, *place.parents) if path in kinds), "") == "tmpfs"


class LostWorker(Exception):
    """A process has gone, with all that it held."""


@contextmanager
def deep_stacks() -> Iterator[None]:
    """For the threads that start within it. A search goes deeper than some systems' default."""
    earlier = threading.stack_size(1 << 26)
    try:
        yield
    finally:
        threading.stack_size(earlier)


class Workers:
    """Threads for tasks that release the GIL. Results come in order, whatever the threads."""

    hosts = 1
    """How many processes take tasks from `spread`, `share` and `visit`."""

    def __init__(self, threads: int | None = None, room: int = sys.maxsize) -> None:
        """`room` is the bytes that a pass may hold in each process, beyond its tasks' own."""
        self.threads = threads or cores()
        self.room = room
        self._pool = ThreadPoolExecutor(self.threads)
        self._prepared: tuple[object, Any] = (None, None)
        self._held: Held = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._prepared = (None, None)  # it may hold files that are about to be deleted

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Only a few tasks run ahead of the consumer, which bounds the memory of their results."""
        rest = iter(tasks)
        first = list(islice(rest, 2))
        if self.threads == 1 or len(first) == 1:
            yield from map(work, chain(first, rest))
            return
        running: deque[Future[Result]] = deque()
        for task in chain(first, rest):
            running.append(self._pool.submit(work, task))
            if len(running) > 2 * self.threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def run(self, work: Callable[[Task], object], tasks: Iterable[Task]) -> None:
        for _ in self.map(work, tasks):
            pass

    def spread(
        self,
        prepare: Callable[..., Callable[[Task], Result]],
        setting: tuple[Any, ...],
        tasks: Iterable[Task],
    ) -> Iterator[Result]:
        """As `map` of `prepare(*setting)`, for tasks that may run in other processes, or twice.

        What is prepared stays until the setting changes, or until `forget`.
        """
        if self._prepared[0] != (prepare, setting):
            self._prepared = (None, None)  # or both would be in memory at once
            self._prepared = (prepare, setting), prepare(*setting)
        return self.map(self._prepared[1], tasks)

    def forget(self) -> None:
        """Make room for the next pass."""
        self._prepared = (None, None)
        self._held = {}
        trim()

    def share(
        self,
        work: Callable[[Task, "Workers", Advance], Result],
        tasks: Sequence[Task],
        advance: Advance,
    ) -> Iterator[Result]:
        """For tasks that each take all the threads and all the room of one process."""
        self.forget()
        return (work(task, self, advance) for task in tasks)

    def visit(
        self, work: Callable[[Task, Held, "Workers"], Result], tasks: Mapping[int, Task]
    ) -> dict[int, Result]:
        """As `share`, but until `forget` each number's tasks go to the same process.

        Raises LostWorker, once no task is running, if such a process has gone.
        """
        return {number: work(task, self._held, self) for number, task in tasks.items()}
